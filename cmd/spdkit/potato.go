package main

import (
	"cmp"
	"io"
	"math"

	"github.com/spdkit/spdkit/classify"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/spd"
)

type potatoCmd struct {
	Data      string   `arg:"" help:"SPD matrices or sets."`
	Train     string   `placeholder:"FILE" help:"Learn what is clean from this file. The default is the data itself."`
	Threshold *float64 `placeholder:"Z" help:"The z-score from which an item is an artefact. The default is 3."`
	Metric    string   `default:"riemann" placeholder:"NAME" choices:"${metrics}" help:"One of ${metrics}, except thompson. The default is the first."`
	Output    string   `short:"o" placeholder:"FILE" help:"Write to a .csv, .npz or .mat file. The default is CSV on standard output."`
	sourceFlags
}

func (potatoCmd) Help() string {
	return examples("potato trials.npy --plain --estimator oas -o clean.csv", "potato today.npy --train calibration.npy --threshold 2.5")
}

func (c *potatoCmd) Run(a *app) error {
	metric, err := spd.ParseMetric(c.Metric)
	if err = cmp.Or(err, positive("threshold", c.Threshold), checkTable(c.Output, "z-scores and verdicts")); err != nil {
		return err
	}
	a.ignore("potato uses no labels", "labels")
	judged, err := a.loadSource(c.Data, c.sourceFlags, dataset.Options{SkipLabels: true}, nil)
	calibration := judged
	if err == nil && c.Train != "" {
		calibration, err = a.loadSource(c.Train, c.sourceFlags, dataset.Options{SkipLabels: true}, nil)
		judged.reference = calibration
	}
	if err != nil {
		return err
	}
	x, err := judged.all()
	usual := x
	if err == nil && c.Train != "" {
		usual, err = calibration.all()
	}
	if err != nil {
		return err
	}
	d, training := judged.data, calibration.data
	potato, err := classify.FitPotato(a.ctx, usual, classify.PotatoOptions{Engine: a.engine, Metric: metric, Threshold: valueOf(c.Threshold)})
	if err != nil {
		return blame(cmp.Or(c.Train, c.Data), training, err)
	}
	result := struct {
		Output   string  `json:"output,omitempty"`
		Z        numbers `json:"z"`
		Clean    []bool  `json:"clean"`
		Rejected []int   `json:"rejected"`
	}{Output: c.Output, Rejected: []int{}}
	if result.Z, result.Clean, err = potato.Scores(a.ctx, x); err != nil {
		return blame(c.Data, d, err)
	}
	names, verdicts := make([]string, d.N), make([]float64, d.N)
	for i, clean := range result.Clean {
		if names[i], result.Z[i] = d.Name(i), max(result.Z[i], -math.MaxFloat64); clean {
			verdicts[i] = 1
		} else {
			result.Rejected = append(result.Rejected, i)
		}
	}
	a.note("%d of %d are artefacts", len(result.Rejected), d.N)
	err = a.saveTable(c.Output, []string{"item", "z", "clean"}, rowsOf(d.N, func(i int) ([]string, []float64) { return names[i : i+1], []float64{result.Z[i], verdicts[i]} }),
		dataset.Strings("item", names), dataset.Numbers("z", result.Z, d.N), dataset.Numbers("clean", verdicts, d.N))
	if err != nil {
		return err
	}
	return a.print(result, func(io.Writer) {})
}
