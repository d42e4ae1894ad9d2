package main

import (
	"cmp"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/spd"
)

type distCmd struct {
	A       string  `arg:"" help:"SPD matrices or sets. Each gets a row."`
	B       string  `arg:"" optional:"" help:"Each of these gets a column. The default is A again."`
	Metric  string  `placeholder:"NAME" choices:"${metrics}" help:"One of ${metrics}. The default is the first."`
	Model   string  `placeholder:"FILE" help:"Use the metric that this model has learned."`
	VarB    *string `placeholder:"NAME" help:"The array of B, if it is not the one that --var names."`
	Squared bool    `help:"Square the distances."`
	outputFlag
	sourceFlags
}

func (distCmd) Help() string {
	return examples("dist covariances.npy --metric logeuclid -o distances.npy", "dist probes/ gallery/ --model model.npz -o distances.csv")
}

func (c *distCmd) Run(a *app) error {
	if err := c.check(); err != nil {
		return err
	}
	a.ignore("dist uses no labels", "labels")
	if c.B == "" && c.VarB != nil {
		c.B = c.A
	}
	measure := c.byMetric
	if c.Model != "" {
		measure = c.byModel
	}
	var distances mat.Dense
	if err := measure(a, &distances); err != nil {
		return err
	}
	return a.save(c.Output, dataset.Numbers("X", flat(&distances), distances.RawMatrix().Rows, distances.RawMatrix().Cols))
}

func (c *distCmd) byMetric(a *app, dst *mat.Dense) error {
	metric, err := spd.ParseMetric(cmp.Or(c.Metric, "riemann"))
	if err != nil {
		return err
	}
	rowData, rows, err := a.loadMatrices(c.A, c.sourceFlags, dataset.Options{SkipLabels: true})
	if err != nil {
		return err
	}
	columnData, columns := rowData, linalg.Collection(nil)
	if c.B != "" {
		if columnData, columns, err = a.loadMatrices(c.B, c.flagsOfB(), dataset.Options{SkipLabels: true}); err != nil {
			return err
		}
		if rows.Dim() != columns.Dim() {
			return fmt.Errorf("%s holds %s and %s holds %s; distances need matrices of one size", c.A, describe(rowData), c.B, describe(columnData))
		}
		if p, q := rowData.Preprocessing.Scale, columnData.Preprocessing.Scale; p != q && rowData.Kind == columnData.Kind {
			return fmt.Errorf("%s would be divided by %g and %s by %g, as only one holds 8-bit pixels; choose with --scale", c.A, p, c.B, q)
		}
	}
	if err := fits(rowData.N, columnData.N); err != nil {
		return err
	}
	measure := spd.Distances
	if c.Squared {
		measure = spd.SqDistances
	}
	err = measure(a.ctx, dst, metric, rows, columns, spd.Options{Engine: a.engine, Progress: a.bar.track("distances")})
	return c.blame(rowData, columnData, err, func(i int) error {
		return measure(a.ctx, new(mat.Dense), metric, linalg.Select(rows, []int{i}), nil, spd.Options{Engine: a.engine})
	})
}

func (c *distCmd) byModel(a *app, dst *mat.Dense) error {
	if c.Metric != "" {
		return errors.New("a model has its own metric; drop --metric or --model")
	}
	a.ignore("the model embeds sets as when it was fitted", embedFlagNames...)
	m, err := a.loadModel(c.Model, c.imageFlags)
	if err != nil {
		return err
	}
	rowData, rows, err := a.loadFor(m, c.A, c.dataFlags, dataset.Options{SkipLabels: true})
	if err != nil {
		return err
	}
	columnData, columns := rowData, model.Data{}
	if c.B != "" {
		if columnData, columns, err = a.loadFor(m, c.B, c.flagsOfB().dataFlags, dataset.Options{SkipLabels: true}); err != nil {
			return err
		}
	}
	if err := fits(rowData.N, columnData.N); err != nil {
		return err
	}
	measure := m.Distances
	if c.Squared {
		measure = m.SqDistances
	}
	// Working in parts would embed and map every column again for each part.
	err = a.bar.spin("distances", func() error { return measure(a.ctx, dst, rows, columns) })
	return c.blame(rowData, columnData, err, func(i int) error {
		return measure(a.ctx, new(mat.Dense), partOf(rows, i, i+1), model.Data{})
	})
}

func (c *distCmd) flagsOfB() sourceFlags {
	flags := c.sourceFlags
	if c.VarB != nil {
		flags.Var = *c.VarB
	}
	return flags
}

// blame names the file that an error is about. If it gives an index that both files
// have, the item of A is tried alone.
func (c *distCmd) blame(rows, columns *dataset.Data, err error, alone func(row int) error) error {
	switch e := itemFault(err); {
	case err == nil || c.B == "":
		return blame(c.A, rows, err)
	case e == nil || errors.Is(e, linalg.ErrOverflow): // It may take an item of each.
		return fmt.Errorf("%s against %s: %w", c.A, c.B, err)
	case e.Index < rows.N && alone(e.Index) != nil:
		return blame(c.A, rows, e)
	default:
		return blame(c.B, columns, e)
	}
}
