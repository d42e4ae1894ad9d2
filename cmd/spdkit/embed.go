package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/pipeline"
	"github.com/spdkit/spdkit/spd"
)

// embedFlags say how a set becomes an SPD matrix.
type embedFlags struct {
	Estimator string   `placeholder:"NAME" choices:"${estimators}" help:"The covariance estimator: ${estimators}. The default is the first."`
	Amount    *float64 `placeholder:"A" help:"The amount of ridge (0.001 by default) or of shrinkage (0.1)."`
	Plain     bool     `help:"Use the covariance alone, not the Gaussian embedding that also holds the mean."`
	OneUnit   bool     `help:"Regularise all features alike, even if their variances suggest unlike units."`
}

var embedFlagNames = []string{"estimator", "amount", "plain", "one-unit"}

func (f embedFlags) options(a *app) (spd.EmbedOptions, error) {
	estimator, err := spd.ParseEstimator(cmp.Or(f.Estimator, "ridge"))
	switch {
	case err != nil:
	case f.Amount != nil && estimator != spd.Ridge && estimator != spd.Shrinkage:
		err = fmt.Errorf("--amount goes with the estimators ridge and shrinkage, not %s", estimator)
	default:
		err = positive("amount", f.Amount)
	}
	opts := spd.EmbedOptions{Engine: a.engine, Estimator: estimator, Amount: valueOf(f.Amount), Plain: f.Plain, Progress: a.bar.track("embedding")}
	if f.OneUnit {
		opts.Units = []float64{1}
	}
	return opts, err
}

const unlikeUnits = "note: the features are in unlike units, so they are standardised for the estimator; --one-unit treats them alike"

// fitting returns the options with which a model would fit its steps to data of a preprocessing. Pixels share one unit.
func (a *app) fitting(embedding spd.EmbedOptions, p model.Preprocessing) pipeline.Options {
	if embedding.Units == nil && (p.EightBit || p.Height > 0) {
		embedding.Units = []float64{1}
	}
	return pipeline.Options{Engine: a.engine, Embedding: embedding, Width: p.Width, Seed: a.Seed}
}

// unitsOf returns the units of all the sets in d, in memory or not, and says if they are unlike.
func (a *app) unitsOf(opts spd.EmbedOptions, d *dataset.Data) ([]float64, error) {
	opts = a.fitting(opts, d.Preprocessing).Embedding
	units, err := spd.UnitsOfParts(a.ctx, func(yield func(spd.Sets, error) bool) {
		for lo, hi := range d.Spans(d.Dim) {
			part, err := d.Part(lo, hi)
			if err != nil {
				yield(nil, readError{err})
				return
			}
			// A set of one sample has no variances. It is reported when it is embedded.
			usable := slices.DeleteFunc(partition.Range(0, hi-lo), func(i int) bool { n, _ := part.Sets().Dims(i); return n < 2 })
			if len(usable) > 0 && !yield(pipeline.Items{Sets: part.Sets()}.Select(usable).Sets, nil) {
				return
			}
		}
	}, opts)
	if _, unread := errors.AsType[readError](err); unread || a.ctx.Err() != nil {
		return nil, err
	}
	if len(units) > 1 {
		a.note(unlikeUnits)
	}
	return units, nil // Embed repeats any other error, and names its sets.
}

// units returns those by which every part of the sets is embedded.
func (s *source) units() (_ []float64, err error) {
	if r := s.reference; r != nil && r.data.Kind == dataset.Sets && r.data.Dim == s.data.Dim {
		return r.units()
	}
	if s.embedding.Units == nil {
		s.embedding.Units, err = s.a.unitsOf(s.embedding, s.data)
	}
	return s.embedding.Units, err
}

// embed returns the matrices of some of the sets.
func (s *source) embed(sets spd.Sets) (_ linalg.Collection, err error) {
	opts := s.embedding
	if opts.Units, err = s.units(); err != nil {
		return nil, err
	}
	return spd.Embed(s.a.ctx, sets, opts)
}

// noteUnits says if named methods, which embed by the flags, or any of the pipelines will standardise the sets in d.
func (a *app) noteUnits(embedding spd.EmbedOptions, d *dataset.Data, methods bool, pipelines []string) {
	if d.Kind != dataset.Sets {
		return
	}
	if methods {
		if units, _ := a.unitsOf(embedding, d); len(units) > 1 { // The fit repeats any error.
			return
		}
	}
	opts := a.fitting(embedding, d.Preprocessing)
	for _, text := range pipelines {
		p, _ := pipeline.Parse(text) // It has been checked, and the fit repeats any error of Split.
		if head, _, err := p.Split(a.ctx, pipeline.Items{Sets: d.Sets()}, false, opts); err == nil && head.Shape().Units != nil {
			a.note(unlikeUnits)
			return
		}
	}
}

// sourceFlags say how to get from a file of any kind to SPD matrices.
type sourceFlags struct {
	dataFlags  `group:"Reading data:"`
	imageFlags `group:"Images:"`
	embedFlags `group:"From sets to matrices:"`
}

type embedCmd struct {
	Data string `arg:"" help:"Sets of images or vectors: a folder or a file."`
	Log  bool   `help:"Write the logarithms of the matrices."`
	outputFlag
	sourceFlags
}

func (embedCmd) Help() string {
	return examples("embed faces/ --size 20x20 -o matrices.npz", "embed trials.npy --plain --estimator oas -o covariances.npy")
}

func (c *embedCmd) Run(a *app) error {
	embedding, err := c.options(a)
	if err = cmp.Or(err, c.check()); err != nil {
		return err
	}
	opts := c.labelOptions(a)
	opts.Prefer, opts.Plain, opts.InParts, embedding.Log = dataset.Sets, c.Plain, true, c.Log
	d, err := a.load(c.Data, c.dataFlags, c.imageFlags, opts)
	if err != nil {
		return err
	}
	if d.Kind != dataset.Sets {
		return fmt.Errorf("%s: holds %s, not sets; if they are sets, add --kind sets", c.Data, describe(d))
	}
	s := &source{a: a, failures: &failures{strict: true, path: c.Data, data: d}, embedding: embedding}
	return a.compute("expanding", d, func(w *linalg.Workspace) error {
		return a.saveParts(c.Output, d, []dataset.Output{perItem("X", d, nil, s.side(), s.side())}, func(lo, hi int) ([][]float64, error) {
			values, err := s.mapped(lo, hi, s.side()*s.side(), func(matrices linalg.Collection) ([]float64, error) {
				batch, err := w.Dense(a.ctx, matrices)
				if err != nil {
					return nil, err
				}
				return batch.Data(), nil
			})
			return [][]float64{values}, err
		}, func() error { return s.settle(a) })
	})
}
