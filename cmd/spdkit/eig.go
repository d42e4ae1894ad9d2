package main

import (
	"errors"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/linalg"
)

type eigCmd struct {
	Input      string `arg:"" help:"One symmetric matrix, or a batch."`
	Output     string `short:"o" placeholder:"FILE" help:"A .npz or .mat file, which gets values (ascending) and vectors (in columns)."`
	ValuesOnly bool   `help:"Leave out the vectors. This is faster, and can go to .npy, .csv or standard output."`
	keepGoingFlag
	dataFlags `group:"Reading data:"`
}

func (eigCmd) Help() string {
	return examples("eig covariances.npy -o eigen.npz", "eig matrix.csv --values-only")
}

func (c *eigCmd) Run(a *app) error {
	if !c.ValuesOnly && !dataset.HoldsSeveral(c.Output) {
		return errors.New("values and vectors are two arrays; give -o a .npz or .mat file, or add --values-only")
	}
	if err := (outputFlag{c.Output}).check(); err != nil {
		return err
	}
	a.ignore("eig uses no labels", "labels")
	failed, err := a.loadFallible(c.Input, c.dataFlags, dataset.Options{SkipLabels: true}, c.keepGoingFlag)
	if err != nil {
		return err
	}
	d := failed.data
	arrays := []dataset.Output{perItem("values", d, nil, d.Dim)}
	if !c.ValuesOnly {
		arrays = append(arrays, perItem("vectors", d, nil, d.Dim, d.Dim))
	}
	return a.compute("eig", d, func(w *linalg.Workspace) error {
		return a.saveParts(c.Output, d, arrays, func(lo, hi int) ([][]float64, error) {
			batch, err := failed.batch(lo, hi)
			if err != nil {
				return nil, err
			}
			results := [][]float64{make([]float64, (hi-lo)*d.Dim), nil}
			if !c.ValuesOnly {
				results[1] = batch.Data() // Each matrix gives way to its vectors.
			}
			return results, failed.add(w.EigenBatch(a.ctx, results[0], results[1], batch), from(lo))
		}, func() error { return failed.settle(a) })
	})
}
