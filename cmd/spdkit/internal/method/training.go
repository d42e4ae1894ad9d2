package method

import (
	"github.com/spdkit/spdkit/internal/memo"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/internal/progress"
	"github.com/spdkit/spdkit/pipeline"
)

// Training is one split or fold, as the methods that run on it in turn see it.
type Training struct {
	Data *Data
	// Splits is the number of splits or folds that the experiment runs on Data.
	Splits int

	// Items are the distinct training items, as indices into Data: the gallery,
	// or those that Pairs mention.
	Items []int
	// Targets index Items, not Data. Identification has labels, and verification pairs of both kinds.
	pipeline.Targets

	// Progress, if set, may be told how far the method's training is, and then its test.
	Progress progress.Func
	// Report is for the running method to fill, and so is Steps if it chose among several.
	Report pipeline.Report
	Steps  string

	memos map[string]*memo.Table // By the name of the steps before.
}

// Choose records the value that a parameter took.
func (t *Training) Choose(name string, value float64) {
	if t.Report.Parameters == nil {
		t.Report.Parameters = map[string]float64{}
	}
	t.Report.Parameters[name] = value
}

// Warn records something that the user should know.
func (t *Training) Warn(message string) {
	t.Report.Warnings = append(t.Report.Warnings, message)
}

// SetPairs sets Items and Pairs from pairs that index Data.
func (t *Training) SetPairs(pairs []pairing.Pair) { t.Items, t.Pairs = pairing.Compact(pairs) }
