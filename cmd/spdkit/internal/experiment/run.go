package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/progress"
	"github.com/spdkit/spdkit/leml"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/pipeline"
)

// Options configure an experiment.
type Options struct {
	// Methods holds names, or "all". A named method that does not
	// apply or fails is an error; one that "all" brought in is only left out.
	Methods []string
	// Pipelines run after them.
	Pipelines []string
	// Model holds the parameters of the methods.
	Model model.Options
	// Warn, if set, is told each distinct warning once.
	Warn func(message string)
	// Progress, if set, is told the running method and how far the whole run is.
	Progress func(method string, done, total int)
}

// Run is how one method did over the splits or folds.
type Run struct {
	Method   string    `json:"method"`
	Accuracy float64   `json:"accuracy"` // The mean of Splits, in percent.
	Std      float64   `json:"std"`      // Their sample standard deviation; 0 for one.
	Splits   []float64 `json:"splits"`

	// See Summary.Timing.
	FitSeconds     float64 `json:"fit_seconds"`
	PredictSeconds float64 `json:"predict_seconds"`
	SharedSeconds  float64 `json:"shared_seconds"`

	Parameters []map[string]float64 `json:"parameters,omitempty"` // For each split.
	Chosen     []string             `json:"chosen,omitempty"`     // For each split, the steps that were taken from lists.
	History    []leml.Step          `json:"history,omitempty"`    // Of the first split.
	Warnings   []string             `json:"warnings,omitempty"`
}

// Summary is what holds for an experiment as a whole.
type Summary struct {
	Omitted []Omitted      `json:"omitted,omitempty"`
	Shared  []method.Piece `json:"shared,omitempty"`
	Timing  string         `json:"timing"` // How time is counted.
}

const timing = "Fit and predict times are means for one split, tuning included. " +
	"Shared time is work without labels that is done once for all splits and methods, and is shown for each method that uses it."

// entry is a method's place in a running experiment.
type entry struct {
	Run
	method method.Method
	named  bool
	failed bool
	shared []method.Piece

	confusion [][]int
	recalls   partition.Recalls
	areas     []float64 // The AUC of each split or fold that has one.
	curves    []curve
}

// runner runs every method on one split before the next, so that what they share
// on a split is soon released.
type runner struct {
	Options
	Summary
	data    *method.Data
	entries []*entry
	splits  int
	unit    string // "split" or "fold"
}

func newRunner(d *method.Data, splits int, pairs bool, opts Options) (r *runner, err error) {
	r = &runner{Options: opts, Summary: Summary{Timing: timing}, data: d, splits: splits, unit: "split"}
	if pairs {
		r.unit = "fold"
	}
	r.entries, r.Omitted, err = opts.choose(d.Kind(), pairs)
	return r, err
}

func (r *runner) training() *method.Training {
	return &method.Training{Data: r.data, Splits: r.splits}
}

func (r *runner) warn(message string) {
	if r.Warn != nil {
		r.Warn(message)
	}
}

// each calls f for every method that has not failed. f returns the accuracy.
func (r *runner) each(ctx context.Context, split int, f func(e *entry, progress func(done, total int)) (float64, error)) error {
	const parts = 1000 // Of the progress, for one method on one split.
	for i, e := range r.entries {
		if e.failed {
			continue
		}
		tell := func(done, total int) {
			if r.Progress != nil && total > 0 {
				r.Progress(e.Method, (split*len(r.entries)+i)*parts+min(parts, parts*done/total), r.splits*len(r.entries)*parts)
			}
		}
		tell(0, 1)
		accuracy, err := f(e, tell)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			e.failed = true
			if e.named || !slices.ContainsFunc(r.entries, func(e *entry) bool { return !e.failed }) {
				if item, ok := errors.AsType[*linalg.MatrixError](err); ok && item.Index >= 0 {
					return fmt.Errorf("%s: %w", e.Method, err) // The index is in the data, not the split.
				}
				return fmt.Errorf("%s, %s %d: %w", e.Method, r.unit, split, err)
			}
			r.Omitted = append(r.Omitted, Omitted{e.Method, fmt.Sprintf("it failed on %s %d: %v", r.unit, split, err)})
			continue
		}
		e.Splits = append(e.Splits, accuracy)
		tell(1, 1)
	}
	return nil
}

// measure runs fit and then predict, and records their times and t's report.
func (r *runner) measure(ctx context.Context, e *entry, t *method.Training, tell progress.Func, fit, predict func(context.Context) error) error {
	t.Report, t.Steps, t.Progress = pipeline.Report{}, "", tell.Part(0, 2)
	fitCost, err := method.Measure(ctx, fit)
	if err != nil {
		return err
	}
	t.Progress = tell.Part(1, 2)
	predictCost, err := method.Measure(ctx, predict)
	if err != nil {
		return err
	}
	e.FitSeconds += fitCost.Own.Seconds() / float64(r.splits)
	e.PredictSeconds += predictCost.Own.Seconds() / float64(r.splits)
	e.shared = method.Merge(method.Merge(e.shared, fitCost.Shared), predictCost.Shared)
	if t.Steps != "" {
		e.Chosen = append(e.Chosen, t.Steps)
	}
	if len(t.Report.Parameters) > 0 {
		e.Parameters = append(e.Parameters, t.Report.Parameters)
	}
	if len(e.Splits) == 0 {
		e.History = t.Report.History
	}
	for _, w := range t.Report.Warnings {
		if !slices.Contains(e.Warnings, w) {
			e.Warnings = append(e.Warnings, w)
			r.warn(e.Method + ": " + w)
		}
	}
	return nil
}

// finish returns the entries that ran to the end, with their totals.
func (r *runner) finish() []*entry {
	entries := slices.DeleteFunc(r.entries, func(e *entry) bool { return e.failed })
	for _, e := range entries {
		e.Accuracy, e.Std = meanStd(e.Splits)
		for _, p := range e.shared {
			e.SharedSeconds += p.Seconds
		}
		r.Shared = method.Merge(r.Shared, e.shared)
	}
	return entries
}

func meanStd(x []float64) (mean, std float64) {
	if len(x) == 1 {
		return x[0], 0
	}
	return stat.MeanStdDev(x, nil)
}
