package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/spd"
)

type tangentCmd struct {
	Input  string `arg:"" help:"SPD matrices or sets."`
	Metric string `default:"riemann" placeholder:"NAME" choices:"${tangents}" help:"One of ${tangents}. The default is the first."`
	Base   string `placeholder:"FILE" help:"One matrix to use as the base point, such as the mean of the training data."`
	outputFlag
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
	d, matrices, err := a.loadMatrices(c.Input, c.sourceFlags, c.labelOptions(a))
	if err != nil {
		return err
	}
	side := matrices.Dim()
	if err := fits(d.N, side*(side+1)/2); err != nil {
		return err
	}
	var base mat.Symmetric
	if c.Base != "" {
		base, err = c.loadBase(a, side)
	} else {
		base, err = a.centre(metric, matrices, false)
		err = blame(c.Input, d, err)
	}
	if err != nil {
		return err
	}
	space, err := spd.NewTangentSpace(metric, base, a.engine)
	if err != nil {
		return fmt.Errorf("%s: %w", cmp.Or(c.Base, c.Input), err)
	}
	var vectors mat.Dense
	if err := a.bar.spin("tangent vectors", func() error { return space.Vectors(a.ctx, &vectors, matrices) }); err != nil {
		return blame(c.Input, d, err)
	}
	return a.save(c.Output, withLabels(perItem("X", d, flat(&vectors), vectors.RawMatrix().Cols), d)...)
}

func (c *tangentCmd) loadBase(a *app, side int) (mat.Symmetric, error) {
	d, batch, err := a.loadBatch(c.Base, dataFlags{}, dataset.Options{SkipLabels: true})
	if err != nil {
		return nil, err
	}
	if d.N != 1 || d.Dim != side {
		return nil, fmt.Errorf("%s: holds %s; --base needs one of %d×%d", c.Base, describe(d), side, side)
	}
	return batch.At(0), nil
}
