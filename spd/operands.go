package spd

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// operands are two collections that are known to suit the metric, or for a
// flat metric their images.
type operands struct {
	*geometry
	a, b     linalg.Collection
	same     bool
	ofA, ofB []float64 // from prepare: log-determinants or ranks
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

// distances fills dst with all the distances, or with their squares.
func (o *operands) distances(ctx context.Context, w *linalg.Workspace, dst *mat.Dense, squared bool, progress func(done, total int)) error {
	if o.flat != nil {
		w.Progress = progress
		return o.flatDistances(ctx, w, dst, squared)
	}
	err := o.table(o, ctx, w, dst, progress)
	if w.Progress = nil; err != nil {
		return err
	}
	return w.Each(ctx, o.a.Len(), func(w *linalg.Workspace, i int) error { return o.finish(w, dst.RawRowView(i), squared) })
}

// second returns b as package linalg takes it.
func (o *operands) second() linalg.Collection {
	if o.same {
		return nil
	}
	return o.b
}

// rowFunc sets dst[k] to the raw value for matrix i of a and matrix first+k of b.
type rowFunc func(ctx context.Context, w *linalg.Workspace, s *stack, dst []float64, i, first int) error

// pairFunc returns the raw value for matrix i of a and matrix j of b.
type pairFunc func(w *linalg.Workspace, s *stack, i, j int) (float64, error)

func (f pairFunc) row(ctx context.Context, w *linalg.Workspace, _ *stack, dst []float64, i, first int) error {
	return each(ctx, w, len(dst), func(w *linalg.Workspace, s *stack, k int) (err error) {
		dst[k], err = f(w, s, i, first+k)
		return err
	})
}

// rowFunc chooses the method, and expands the low-rank form if that needs it.
func (o *operands) rowFunc(ctx context.Context, w *linalg.Workspace) (rowFunc, error) {
	if o.flat != nil {
		return func(ctx context.Context, w *linalg.Workspace, _ *stack, dst []float64, i, j int) error {
			return w.SqDistances(ctx, mat.NewDense(1, 1, dst), o.a.Range(i, i+1), o.b.Range(j, j+1)) // for listed pairs only
		}, nil
	}
	if o.ratios != nil && o.reductionPays() {
		return pairFunc(o.reduced).row, nil
	}
	p, err := o.dense(ctx, w)
	return func(ctx context.Context, w *linalg.Workspace, s *stack, dst []float64, i, first int) error {
		return o.row(p, ctx, w, s, dst, i, first)
	}, err
}

func (o *operands) dense(ctx context.Context, w *linalg.Workspace) (p densePairs, err error) {
	p.operands = o
	if p.x, err = w.Dense(ctx, o.a); err != nil || o.same {
		p.y = p.x
		return p, err
	}
	p.y, err = w.Dense(ctx, o.b)
	return p, err
}

// densePairs is operands in dense form.
type densePairs struct {
	*operands
	x, y *linalg.Batch
}

// turned fills dst for a symmetric metric from the table of b against a.
func (o *operands) turned(ctx context.Context, w *linalg.Workspace, dst *mat.Dense, progress func(done, total int)) error {
	turned := mat.NewDense(o.b.Len(), o.a.Len(), nil)
	err := o.table(&operands{o.geometry, o.b, o.a, false, o.ofB, o.ofA}, ctx, w, turned, progress)
	w.Kernels().Copy(kernels.ViewOf(dst), kernels.ViewOf(turned).T())
	return err
}

// byRows fills dst for a symmetric metric. A row is one matrix against many, so
// the rows are taken from the smaller collection.
func (o *operands) byRows(ctx context.Context, w *linalg.Workspace, dst *mat.Dense, progress func(done, total int)) error {
	if o.a.Len() > o.b.Len() {
		return o.turned(ctx, w, dst, progress)
	}
	row, err := o.rowFunc(ctx, w)
	if err != nil {
		return err
	}
	// Few rows are taken one at a time, and each is spread over the workers.
	n, step := o.a.Len(), o.a.Len()
	if n < 4*w.Kernels().Workers() {
		step = 1
	}
	for lo := 0; lo < n; lo += step {
		if progress != nil {
			w.Progress = func(done, _ int) { progress(lo+done, n) }
		}
		err := each(ctx, w, step, func(w *linalg.Workspace, s *stack, k int) error {
			i, first := lo+k, 0
			if o.same {
				dst.Set(i, i, 0)
				first = i + 1
			}
			if first == o.b.Len() {
				return nil
			}
			return row(ctx, w, s, dst.RawRowView(i)[first:], i, first)
		})
		if err != nil {
			return named("a pair", unindexed(err))
		}
	}
	if o.same {
		w.Kernels().Mirror(kernels.ViewOf(dst))
	}
	return nil
}

// cancelled reports whether a divergence that was taken as a difference of the given
// log-determinants, of order d, has lost too many digits to keep.
func cancelled(divergence float64, d int, a, b float64) bool {
	return !(divergence > 1e-5*(float64(d)+math.Abs(a)+math.Abs(b)))
}
