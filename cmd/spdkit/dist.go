package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/internal/neighbors"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/pipeline"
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

func (c *distCmd) byMetric(a *app) error {
	metric, err := spd.ParseMetric(cmp.Or(c.Metric, "riemann"))
	if err != nil {
		return err
	}
	rows, err := a.loadSource(c.A, c.sourceFlags, dataset.Options{SkipLabels: true}, nil)
	if err != nil {
		return err
	}
	columns := rows
	if c.B != "" {
		if columns, err = a.loadSource(c.B, c.flagsOfB(), dataset.Options{SkipLabels: true, Columns: rows.data.Columns}, nil); err != nil {
			return err
		}
		rows.reference = columns
		if rows.side() != columns.side() {
			return fmt.Errorf("%s holds %s and %s holds %s; distances need matrices of one size", c.A, describe(rows.data), c.B, describe(columns.data))
		}
		if p, q := rows.data.Preprocessing, columns.data.Preprocessing; p.Scale != q.Scale && rows.data.Kind == columns.data.Kind && !(p.Height > 0 && q.Height > 0 && min(p.Scale, q.Scale) > 1) {
			return fmt.Errorf("%s would be divided by %g and %s by %g, as only one holds 8-bit pixels; choose with --scale", c.A, p.Scale, c.B, q.Scale)
		}
	}
	for _, s := range []*source{rows, columns} {
		if !s.data.OnDisk() { // It is embedded once.
			if _, _, err := s.part(0, s.data.N); err != nil {
				return err
			}
		}
	}
	// An error about matrices is found again in each file, where it has its place.
	blame := func(err error) error {
		if _, named := errors.AsType[readError](err); err == nil || named {
			return err
		}
		for _, s := range []*source{rows, columns} {
			if itemFault(err) != nil || err == errFailed {
				if err := cmp.Or(s.check(metric), s.settle(a)); err != nil {
					return err
				}
			}
		}
		return fmt.Errorf("%s: %w", strings.TrimSuffix(c.A+" against "+c.B, " against "), err)
	}
	part := func(s *source, lo, hi int) (linalg.Collection, error) {
		matrices, _, err := s.part(lo, hi)
		if s.first != nil {
			err = errFailed
		}
		return matrices, err
	}
	measure, opts := spd.Distances, spd.Options{Engine: a.engine, Progress: a.bar.track("distances")}
	if c.Squared {
		measure = spd.SqDistances
	}
	if c.Top == nil {
		return c.table(a, rows.data, columns.data, c.B == "" && metric != spd.KL, func(dst *mat.Dense, lo, hi, left, right int) error {
			var y linalg.Collection
			x, err := part(rows, lo, hi)
			if err == nil && (c.B != "" || lo != left || hi != right) {
				y, err = part(columns, left, right)
			}
			if err == nil {
				err = measure(a.ctx, dst, metric, x, y, opts)
			}
			return blame(err)
		})
	}
	return c.nearest(a, rows.data, columns.data, func(ids []int, distances []float64) error {
		var index *spd.Index
		gallery, err := part(columns, 0, columns.data.N)
		if err == nil {
			index, err = spd.NewIndex(a.ctx, metric, gallery, opts)
		}
		for lo, hi := range rows.spans() {
			var queries linalg.Collection
			if k := *c.Top; err == nil {
				if queries, err = part(rows, lo, hi); err == nil {
					err = a.bar.spin("searching", func() error { return index.NearestAll(a.ctx, ids[lo*k:hi*k], distances[lo*k:hi*k], queries) })
				}
			}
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
	load := func(path string, flags dataFlags) (d *dataset.Data, items model.Data, err error) {
		if d, err = a.loadFor(m, path, flags, c.with(dataset.Options{SkipLabels: true})); err == nil {
			items, err = itemsOf(path, d)
		}
		return d, items, err
	}
	rowData, rows, err := load(c.A, c.dataFlags)
	columnData, columns := rowData, rows
	if c.B != "" && err == nil {
		columnData, columns, err = load(c.B, c.flagsOfB().dataFlags)
	}
	if err != nil {
		return err
	}
	measure := m.Distances
	if c.Squared && c.Top == nil {
		measure = m.SqDistances
	}
	// Each call embeds and maps every column, so they are few.
	between := func(dst *mat.Dense, lo, hi, left, right int) error {
		var some model.Data
		if c.B != "" || lo != left || hi != right {
			some = columns.Range(left, right)
		}
		err := a.bar.spin("distances", func() error { return measure(a.ctx, dst, rows.Range(lo, hi), some) })
		// If the error gives an index that both have, the row is tried alone.
		switch e := itemFault(err); {
		case err == nil || c.B == "" && e == nil:
			return blame(c.A, rowData, err)
		case e == nil || errors.Is(e, linalg.ErrOverflow): // It may take an item of each.
			return fmt.Errorf("%s against %s: %w", c.A, cmp.Or(c.B, c.A), err)
		case some.Kind() == "" || lo+e.Index < hi && measure(a.ctx, new(mat.Dense), rows.Range(lo+e.Index, lo+e.Index+1), model.Data{}) != nil:
			return blame(c.A, rowData, e.Renumbered(from(lo)))
		default:
			return blame(cmp.Or(c.B, c.A), columnData, e.Renumbered(from(left)))
		}
	}
	if c.Top == nil {
		return c.table(a, rowData, columnData, c.B == "" && !m.Has(pipeline.Asymmetric), between)
	}
	return c.nearest(a, rowData, columnData, func(ids []int, distances []float64) error {
		k, height := *c.Top, max(1, 1<<24/columnData.N)
		if rows.Groups != nil {
			height = rowData.N
		}
		var block mat.Dense
		for lo := 0; lo < rowData.N; lo += height {
			block.Reset()
			if err := between(&block, lo, min(lo+height, rowData.N), 0, columnData.N); err != nil {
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
