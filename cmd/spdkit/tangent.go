package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

type tangentCmd struct {
	Input  string `arg:"" help:"SPD matrices or sets."`
	Metric string `default:"riemann" placeholder:"NAME" choices:"${tangents}" help:"One of ${tangents}. The default is the first."`
	Base   string `placeholder:"FILE" help:"One matrix to use as the base point, such as the mean of the training data."`
	outputFlag
	keepGoingFlag
	sourceFlags
}

var tangentMetrics = []string{"riemann", "logeuclid", "wasserstein", "euclid"}

func (tangentCmd) Help() string {
	return examples("tangent train.npy --metric riemann -o vectors.npy", "tangent test.npy --base train-mean.npy -o vectors.csv")
}

func (c *tangentCmd) Run(a *app) error {
	if !slices.Contains(tangentMetrics, strings.ToLower(c.Metric)) {
		return fmt.Errorf("--metric %s has no tangent vectors; choose from %s", c.Metric, strings.Join(tangentMetrics, ", "))
	}
	metric, err := spd.ParseMetric(c.Metric)
	if err = cmp.Or(err, c.check()); err != nil {
		return err
	}
	opts := c.labelOptions(a)
	opts.Axes = c.Base != ""
	s, err := a.loadSource(c.Input, c.sourceFlags, opts, &c.keepGoingFlag)
	if err != nil {
		return err
	}
	d, width := s.data, s.side()*(s.side()+1)/2
	if err := fits(d.N, width); err != nil {
		return err
	}
	var base mat.Symmetric
	if c.Base != "" {
		base, err = c.loadBase(a, s)
	} else if base, err = s.centre(metric, false, spd.MeanOptions{}); err == nil && d.N-len(s.indices()) == 1 {
		err = fmt.Errorf("%s: one matrix is its own mean, where its tangent vector is zero; give a base point with --base, such as the mean of the training data", c.Input)
	}
	if err != nil {
		return err
	}
	space, err := spd.NewTangentSpace(metric, base, a.engine)
	if err != nil {
		return fmt.Errorf("%s: %w", cmp.Or(c.Base, c.Input), err)
	}
	return a.saveParts(c.Output, d, []dataset.Output{perItem("X", d, nil, width)}, func(lo, hi int) ([][]float64, error) {
		values, err := s.mapped(lo, hi, width, func(matrices linalg.Collection) ([]float64, error) {
			vectors := make([]float64, matrices.Len()*width)
			return vectors, space.Vectors(a.ctx, mat.NewDense(matrices.Len(), width, vectors), matrices)
		})
		return [][]float64{values}, err
	}, func() error { return s.settle(a) })
}

func (c *tangentCmd) loadBase(a *app, s *source) (mat.Symmetric, error) {
	side := s.side()
	d, batch, err := a.loadBatch(c.Base, dataFlags{}, dataset.Options{SkipLabels: true, Columns: s.data.Columns})
	if err != nil {
		return nil, err
	}
	if d.N != 1 || d.Dim != side {
		return nil, fmt.Errorf("%s: holds %s; --base needs one of %d×%d", c.Base, describe(d), side, side)
	}
	if !strings.EqualFold(c.Metric, "euclid") {
		err = blame(c.Base, d, spd.Validate(a.ctx, batch, spd.Options{Engine: a.engine})) // At the file's precision.
	}
	return batch.At(0), err
}
