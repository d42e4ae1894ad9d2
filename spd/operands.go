package spd

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// operands are two collections that are known to suit the metric, in the form that it prepares.
type operands struct {
	*geometry
	a, b     linalg.Collection
	same     bool
	ofA, ofB []float64 // from prepare: log-determinants or traces
}

func prepare(ctx context.Context, w *linalg.Workspace, g *geometry, a, b linalg.Collection) (o *operands, err error) {
	o = &operands{geometry: g, same: b == nil}
	if o.a, o.ofA, err = g.prepare(ctx, w, g, a); err != nil || o.same {
		o.b, o.ofB = o.a, o.ofA
		return o, err
	}
	o.b, o.ofB, err = g.prepare(ctx, w, g, b)
	if _, ok := err.(*linalg.MatrixError); ok {
		err = fmt.Errorf("second collection: %w", err)
	}
	return o, err
}

// second returns b as package linalg takes it.
func (o *operands) second() linalg.Collection {
	if o.same {
		return nil
	}
	return o.b
}

// distances fills dst with all the distances, or with their squares. The metric's table has most
// of them, and the pairs that it leaves are found one by one.
func (o *operands) distances(ctx context.Context, w *linalg.Workspace, dst *mat.Dense, squared bool, progress func(done, total int)) error {
	n, symmetric, quick := o.a.Len(), o.same && !o.directed(), !o.reduces() || o.divergence || o.flat != nil
	w.Progress = progress
	var err error
	if quick {
		err, progress = o.table(o, ctx, w, dst), nil
	}
	w.Progress = nil
	var failed error
	var rows, columns []int
	for i := 0; i < n && err == nil; i++ {
		row, first := dst.RawRowView(i), 0
		if symmetric {
			first = i + 1
		}
		if !quick {
			fill(row, math.NaN())
		}
		for j := first; j < len(row); j++ {
			switch raw := row[j]; {
			case o.same && j == i:
			case !inRange(raw):
				rows, columns = append(rows, i), append(columns, j)
			case o.divergence && squared:
				row[j] = raw * raw
			case !o.divergence && !squared:
				row[j] = math.Sqrt(raw)
			}
		}
		if o.same {
			row[i] = 0
		}
		if len(rows) > 1<<14 || len(rows) > 0 && (i == n-1 || progress != nil && len(rows) > 64) {
			failed = cmp.Or(failed, o.fillPairs(ctx, w, dst, squared, rows, columns))
			rows, columns, err = rows[:0], columns[:0], ctx.Err()
		}
		if progress != nil {
			progress(i+1, n)
		}
	}
	if symmetric {
		w.Kernels().Mirror(kernels.ViewOf(dst))
	}
	if err != nil || failed != nil || !squared {
		return cmp.Or(err, failed)
	}
	return w.Each(ctx, n, func(w *linalg.Workspace, i int) error { return overflowIn(w, dst.RawRowView(i)) })
}

func (g *geometry) directed() bool { return g.ratios != nil && g.ratios.directed }

// fillPairs sets the listed elements of dst.
func (o *operands) fillPairs(ctx context.Context, w *linalg.Workspace, dst *mat.Dense, squared bool, rows, columns []int) error {
	found := make([]float64, len(rows))
	err := o.listedDistances(ctx, w, found, rows, columns)
	for k, distance := range found {
		if squared {
			distance *= distance
		}
		dst.Set(rows[k], columns[k], distance)
	}
	if m, ok := err.(*linalg.MatrixError); ok {
		bad := fault(m.Err, m.Detail)
		bad.Noun = fmt.Sprintf("the pair (%d, %d)", rows[m.Index], columns[m.Index])
		return bad
	}
	return err
}

// listedDistances sets dst[k] to the distance from matrix rows[k] of a to matrix columns[k] of b.
func (o *operands) listedDistances(ctx context.Context, w *linalg.Workspace, dst []float64, rows, columns []int) error {
	if o.reduces() {
		return o.lowRankDistances(ctx, w, dst, rows, columns)
	}
	x, y, err := o.batches(ctx, w)
	if err != nil {
		return err
	}
	args := lanes.Args{In: arrays{arrayOf(x).Listed(rows), arrayOf(y).Listed(columns)}, Out: arrays{lanes.Numbers(dst)}}
	g := o.geometry
	if g.flat != nil {
		g = &euclid
	}
	return lanes.Map(ctx, core(w), cmp.Or(g.prepared, g.pair), len(dst), g.ready(&args))
}

// batches returns the collections as batches, and keeps them so.
func (o *operands) batches(ctx context.Context, w *linalg.Workspace) (x, y *linalg.Batch, err error) {
	progress := w.Progress
	defer func() { w.Progress = progress }()
	w.Progress = nil
	if x, err = w.Dense(ctx, o.a); err != nil {
		return nil, nil, err
	}
	if o.same {
		o.b = x
	}
	if y, err = w.Dense(ctx, o.b); err == nil {
		o.a, o.b = x, y
	}
	return x, y, err
}
