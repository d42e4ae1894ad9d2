package main

import (
	"cmp"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

type meanCmd struct {
	Input  string `arg:"" help:"SPD matrices or sets."`
	Metric string `default:"riemann" placeholder:"NAME" choices:"${metrics}" help:"One of ${metrics}, except thompson. The default is the first."`
	Median bool   `help:"Find the geometric median, which outliers move less."`
	outputFlag
	sourceFlags
}

func (meanCmd) Help() string {
	return examples("mean covariances.npy --metric riemann -o mean.npy")
}

func (c *meanCmd) Run(a *app) error {
	metric, err := spd.ParseMetric(c.Metric)
	if err = cmp.Or(err, c.check()); err != nil {
		return err
	}
	a.ignore("mean uses no labels", "labels")
	d, matrices, err := a.loadMatrices(c.Input, c.sourceFlags, dataset.Options{SkipLabels: true})
	if err != nil {
		return err
	}
	mean, err := a.centre(metric, matrices, c.Median)
	if err != nil {
		return blame(c.Input, d, err)
	}
	return a.save(c.Output, dataset.Numbers("X", flat(mat.DenseCopyOf(mean)), matrices.Dim(), matrices.Dim()))
}

// centre returns the mean of some matrices, or their median.
func (a *app) centre(metric spd.Metric, matrices linalg.Collection, median bool) (*mat.SymDense, error) {
	find := spd.Mean
	if median {
		find = spd.Median
	}
	var centre mat.SymDense
	_, err := find(a.ctx, &centre, metric, matrices, spd.MeanOptions{Engine: a.engine, Progress: a.bar.track("mean")})
	return &centre, err
}
