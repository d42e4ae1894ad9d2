package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/linalg"
)

type applyCmd struct {
	Function string   `arg:"" enum:"log,exp,sqrt,invsqrt,inv,pow" help:"One of log, exp, sqrt, invsqrt, inv and pow."`
	Input    string   `arg:"" help:"One symmetric matrix, or a batch."`
	Power    *float64 `placeholder:"P" help:"The exponent of pow."`
	outputFlag
	keepGoingFlag
	dataFlags `group:"Reading data:"`
}

func (applyCmd) Help() string {
	return examples("apply log covariances.npy -o logs.npy", "apply pow matrix.csv --power -0.25")
}

func (c *applyCmd) Run(a *app) error {
	f, err := c.function()
	if err != nil {
		return err
	}
	if err := c.check(); err != nil {
		return err
	}
	failed, err := a.loadFallible(c.Input, c.dataFlags, c.labelOptions(a), c.keepGoingFlag)
	if err != nil {
		return err
	}
	d := failed.data
	return a.compute(c.Function, d, func(w *linalg.Workspace) error {
		return a.saveParts(c.Output, d, []dataset.Output{perItem("X", d, nil, d.Dim, d.Dim)}, func(lo, hi int) ([][]float64, error) {
			batch, err := failed.batch(lo, hi)
			if err != nil {
				return nil, err
			}
			return [][]float64{batch.Data()}, failed.add(w.ApplyBatch(a.ctx, batch, f, batch), from(lo))
		}, func() error { return failed.settle(a) })
	})
}

func (c *applyCmd) function() (linalg.Func, error) {
	named := map[string]linalg.Func{"log": linalg.Log, "exp": linalg.Exp, "sqrt": linalg.Sqrt, "invsqrt": linalg.InvSqrt, "inv": linalg.Inv}
	switch f, ok := named[c.Function]; {
	case ok && c.Power == nil:
		return f, nil
	case ok:
		return nil, fmt.Errorf("--power goes with pow, not %s", c.Function)
	case c.Power == nil:
		return nil, errors.New("pow needs its exponent, as in --power 0.5")
	case math.IsNaN(*c.Power) || math.IsInf(*c.Power, 0):
		return nil, fmt.Errorf("--power %v: give a finite number", *c.Power)
	}
	return linalg.Pow(*c.Power), nil
}
