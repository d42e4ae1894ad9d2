package main

import (
	"cmp"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/internal/neighbors"
	"github.com/spdkit/spdkit/internal/partition"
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
	Top     *int    `placeholder:"K" help:"Give only the K nearest of B to each item of A, with their indices."`
	outputFlag
	groupsFlag
	sourceFlags
}

func (distCmd) Help() string {
	return examples("dist covariances.npy --metric logeuclid -o distances.npy", "dist probes/ gallery/ --model model.npz -o distances.csv",
		"dist queries.npy gallery.npy --top 10 -o nearest.npz")
}

func (c *distCmd) Run(a *app) error {
	err := c.check()
	if c.Top != nil {
		err = cmp.Or(positive("top", c.Top), checkTable(c.Output, "indices and distances"))
	}
	if err != nil {
		return err
	}
	a.ignore("dist uses no labels", "labels")
	if c.B == "" && c.VarB != nil {
		c.B = c.A
	}
	if c.Model != "" {
		return c.byModel(a)
	}
	a.ignore("only a model can use groups", "groups")
	return c.byMetric(a)
}

// table writes all the distances, which measure finds.
func (c *distCmd) table(a *app, rows, columns *dataset.Data, measure func(dst *mat.Dense) error) error {
	if err := fits(rows.N, columns.N); err != nil {
		return err
	}
	var distances mat.Dense
	if err := measure(&distances); err != nil {
		return err
	}
	return a.save(c.Output, dataset.Numbers("X", flat(&distances), rows.N, columns.N))
}

func (c *distCmd) byMetric(a *app) error {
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
	measure, opts := spd.Distances, spd.Options{Engine: a.engine, Progress: a.bar.track("distances")}
	if c.Squared {
		measure = spd.SqDistances
	}
	blame := func(err error) error {
		return c.blame(rowData, columnData, err, func(i int) error { return metric.Check(a.ctx, rows.Range(i, i+1), a.engine) })
	}
	if c.Top == nil {
		return c.table(a, rowData, columnData, func(dst *mat.Dense) error { return blame(measure(a.ctx, dst, metric, rows, columns, opts)) })
	}
	return c.nearest(a, rowData, columnData, func(ids []int, distances []float64) error {
		index, err := spd.NewIndex(a.ctx, metric, cmp.Or(columns, rows), opts)
		if err == nil {
			err = a.bar.spin("searching", func() error { return index.NearestAll(a.ctx, ids, distances, rows) })
		}
		return blame(err)
	})
}

func (c *distCmd) byModel(a *app) error {
	if c.Metric != "" {
		return errors.New("a model has its own metric; drop --metric or --model")
	}
	a.ignore("the model embeds sets as when it was fitted", embedFlagNames...)
	m, err := a.loadModel(c.Model, c.imageFlags)
	if err != nil {
		return err
	}
	rowData, rows, err := a.loadFor(m, c.A, c.dataFlags, c.with(dataset.Options{SkipLabels: true}))
	if err != nil {
		return err
	}
	columnData, columns := rowData, model.Data{}
	if c.B != "" {
		if columnData, columns, err = a.loadFor(m, c.B, c.flagsOfB().dataFlags, c.with(dataset.Options{SkipLabels: true})); err != nil {
			return err
		}
	}
	measure := m.Distances
	if c.Squared && c.Top == nil {
		measure = m.SqDistances
	}
	// Each call embeds and maps every column, so they are few.
	between := func(dst *mat.Dense, lo, hi int, columns model.Data) error {
		err := a.bar.spin("distances", func() error { return measure(a.ctx, dst, rows.Range(lo, hi), columns) })
		if lo > 0 {
			err = linalg.Renumber(err, func(i int) int { return lo + i })
		}
		return c.blame(rowData, columnData, err, func(i int) error { return measure(a.ctx, new(mat.Dense), rows.Range(i, i+1), model.Data{}) })
	}
	if c.Top == nil {
		return c.table(a, rowData, columnData, func(dst *mat.Dense) error { return between(dst, 0, rowData.N, columns) })
	}
	if c.B == "" {
		columns = rows
	}
	return c.nearest(a, rowData, columnData, func(ids []int, distances []float64) error {
		k, height := *c.Top, max(1, 1<<24/columnData.N)
		if rows.Groups != nil {
			height = rowData.N
		}
		var block mat.Dense
		for lo := 0; lo < rowData.N; lo += height {
			block.Reset()
			if err := between(&block, lo, min(lo+height, rowData.N), columns); err != nil {
				return err
			}
			for i := lo; i < min(lo+height, rowData.N); i++ {
				row := block.RawRowView(i - lo)
				copy(ids[i*k:], neighbors.Smallest(nil, nil, row, k))
				copy(distances[i*k:], partition.Pick(row, ids[i*k:][:k]))
			}
		}
		return nil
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
