package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/pipeline"
)

type transformCmd struct {
	Model string `arg:"" help:"A model saved by fit."`
	Data  string `arg:"" help:"Items like those that it was fitted to."`
	Rank  *int   `placeholder:"K" help:"LEML: map to K×K matrices. The default is the rank of the fit, or else their own size; beyond 2048, that of the training span."`
	Log   bool   `help:"LEML: write the logarithms of the mapped matrices."`
	outputFlag
	groupsFlag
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
	d, err := a.loadFor(m, c.Data, c.dataFlags, c.with(c.labelOptions(a)))
	if err != nil {
		return err
	}
	if !m.Has(pipeline.GivesLogs) {
		a.ignore("only LEML maps to matrices", "log")
	}
	var values []float64
	var shape []int // Of one result.
	err = a.inParts("transforming", d, func(first int, part model.Data) error {
		mapped, err := m.Transform(a.ctx, part, model.TransformOptions{Rank: valueOf(c.Rank), Log: c.Log})
		if err != nil {
			return err
		}
		var results []float64
		var n int
		if mapped.Sets != nil {
			return fmt.Errorf("%w: the steps end in sets, which cannot be written; add cov or gaussian", model.ErrMethod)
		} else if mapped.SPD != nil {
			var batch *linalg.Batch
			if err := linalg.With(a.engine, func(w *linalg.Workspace) (err error) { batch, err = w.Dense(a.ctx, mapped.SPD); return err }); err != nil {
				return err
			}
			results, n, shape = batch.Data(), batch.Len(), []int{batch.Dim(), batch.Dim()}
		} else {
			raw := mapped.Vectors.RawMatrix()
			results, n, shape = flat(mapped.Vectors), raw.Rows, []int{raw.Cols}
		}
		if first == 0 {
			if err := cmp.Or(fits(append([]int{d.N}, shape...)...), memory.Check("holding the result", d.N, len(results)/n)); err != nil {
				return err
			}
			values = slices.Grow(results, len(results)/n*(d.N-n))
		} else {
			values = append(values, results...)
		}
		return nil
	})
	if err != nil {
		return blameUse(c.Model, c.Data, d, err)
	}
	return a.save(c.Output, append([]dataset.Output{perItem("X", d, values, shape...)}, labelsOf(d)...)...)
}
