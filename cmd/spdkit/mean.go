package main

import (
	"cmp"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/spd"
)

type meanCmd struct {
	Input         string   `arg:"" help:"SPD matrices or sets."`
	Metric        string   `default:"riemann" placeholder:"NAME" choices:"${metrics}" help:"One of ${metrics}, except thompson. The default is the first."`
	Median        bool     `help:"Find the geometric median, which outliers move less."`
	Tol           *float64 `placeholder:"T" help:"The residual at which an iteration stops. The default is 1e-10."`
	MaxIterations *int     `placeholder:"N" help:"The most passes over the matrices. The default is 500."`
	outputFlag
	keepGoingFlag
	sourceFlags
}

func (meanCmd) Help() string {
	return examples("mean covariances.npy --metric riemann -o mean.npy")
}

func (c *meanCmd) Run(a *app) error {
	metric, err := spd.ParseMetric(c.Metric)
	if err = cmp.Or(err, c.check(), positive("tol", c.Tol), positive("max-iterations", c.MaxIterations)); err != nil {
		return err
	}
	a.ignore("mean uses no labels", "labels")
	if !c.Median && metric != spd.Riemann && metric != spd.Stein && metric != spd.Wasserstein {
		a.ignore(fmt.Sprintf("the %s mean needs no iteration", metric), "tol", "max-iterations")
	}
	s, err := a.loadSource(c.Input, c.sourceFlags, dataset.Options{SkipLabels: true}, &c.keepGoingFlag)
	if err != nil {
		return err
	}
	s.remedy = "leaving out"
	mean, err := s.centre(metric, c.Median, spd.MeanOptions{Tol: valueOf(c.Tol), MaxIterations: valueOf(c.MaxIterations)})
	if err == nil {
		err = s.settle(a)
	}
	if err != nil {
		return err
	}
	return a.save(c.Output, dataset.Numbers("X", flat(mat.DenseCopyOf(mean)), s.side(), s.side()))
}
