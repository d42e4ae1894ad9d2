package main

import (
	"cmp"

	"github.com/spdkit/spdkit/model"
)

type transformCmd struct {
	Model string `arg:"" help:"A model saved by fit."`
	Data  string `arg:"" help:"Items like those that it was fitted to."`
	Rank  *int   `placeholder:"K" help:"LEML: map to K×K matrices. The default keeps their size."`
	Log   bool   `help:"LEML: write the logarithms of the mapped matrices."`
	outputFlag
	dataFlags  `group:"Reading data:"`
	imageFlags `group:"Images (the model's settings apply):"`
}

func (transformCmd) Help() string {
	return examples("transform model.npz objects/ --rank 20 -o small.npz")
}

func (c *transformCmd) Run(a *app) error {
	if err := cmp.Or(positive("rank", c.Rank), c.check()); err != nil {
		return err
	}
	m, err := a.loadModel(c.Model, c.imageFlags)
	if err != nil {
		return err
	}
	d, items, err := a.loadFor(m, c.Data, c.dataFlags, c.labelOptions(a))
	if err != nil {
		return err
	}
	if side := min(cmp.Or(valueOf(c.Rank), d.Dim), d.Dim); items.Sets != nil {
		if err := fits(d.N, side, side); err != nil {
			return err
		}
	}
	mapped, err := m.Transform(a.ctx, items, model.TransformOptions{Rank: valueOf(c.Rank), Log: c.Log})
	if err != nil {
		return blame(c.Data, d, err)
	}
	if mapped.SPD != nil {
		return a.saveMatrices(c.Output, d, mapped.SPD)
	}
	return a.saveVectors(c.Output, d, mapped.Vectors)
}
