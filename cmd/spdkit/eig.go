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
	batch, failed, err := a.loadFallible(c.Input, c.dataFlags, dataset.Options{SkipLabels: true}, c.keepGoingFlag)
	if err != nil {
		return err
	}
	d := failed.data
	values := make([]float64, d.N*d.Dim)
	arrays := []dataset.Output{perItem("values", d, values, d.Dim)}
	var vectors []float64
	if !c.ValuesOnly {
		vectors = batch.Data() // Each matrix gives way to its vectors.
		arrays = append(arrays, perItem("vectors", d, vectors, d.Dim, d.Dim))
	}
	err = a.compute("eig", func(w *linalg.Workspace) error { return w.EigenBatch(a.ctx, values, vectors, batch) })
	if err := failed.settle(a, err); err != nil {
		return err
	}
	return a.save(c.Output, arrays...)
}
