package main

import (
	"cmp"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/spd"
)

type repairCmd struct {
	Input       string   `arg:"" help:"One symmetric matrix, or a batch."`
	Correlation bool     `help:"Find the nearest correlation matrix, which also has a unit diagonal."`
	Floor       *float64 `placeholder:"F" help:"The least eigenvalue, as a share of the largest, or with --correlation of 1. The default is 1e-8."`
	outputFlag
	dataFlags `group:"Reading data:"`
}

func (repairCmd) Help() string {
	return examples("repair covariance.csv -o repaired.csv", "repair correlations.npy --correlation -o valid.npy")
}

func (c *repairCmd) Run(a *app) error {
	if err := cmp.Or(positive("floor", c.Floor), c.check()); err != nil {
		return err
	}
	load := c.labelOptions(a)
	load.Axes = true
	d, batch, err := a.loadBatch(c.Input, c.dataFlags, load)
	if err != nil {
		return err
	}
	opts := spd.NearestOptions{Engine: a.engine, Floor: valueOf(c.Floor), Correlation: c.Correlation, Progress: a.bar.track("repair")}
	if err := spd.Nearest(a.ctx, batch, batch, opts); err != nil {
		return blame(c.Input, d, err)
	}
	return a.save(c.Output, append([]dataset.Output{perItem("X", d, batch.Data(), d.Dim, d.Dim)}, labelsOf(d)...)...)
}
