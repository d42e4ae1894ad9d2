package fixedrank

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Metric is the squared distance ‖F·(a − b)‖², and the map x ↦ F·(x − c) after
// which it is Euclidean. Its methods take items as rows. A destination that is
// empty is resized; after an error its content is arbitrary.
type Metric struct {
	engine *kernels.Engine
	centre []float64
	factor *mat.Dense
	report Report
}

// NewMetric returns the metric of the r×d factor F and the centre c, both of
// which it copies. A nil centre is the origin, and a nil e the default engine.
func NewMetric(center []float64, factor mat.Matrix, e *kernels.Engine) (*Metric, error) {
	r, d := factor.Dims()
	if r < 1 || d < 1 {
		return nil, fmt.Errorf("%w: the factor is empty", ErrRank)
	}
	if center == nil {
		center = make([]float64, d)
	}
	if len(center) != d {
		return nil, fmt.Errorf("%w: the centre has %d variables and the factor %d", ErrDim, len(center), d)
	}
	m := &Metric{engine: e, centre: slices.Clone(center), factor: mat.DenseCopyOf(factor)}
	if !allFinite(m.centre) {
		return nil, fmt.Errorf("the centre %w", linalg.ErrNotFinite)
	}
	if !allFinite(m.factor.RawMatrix().Data) {
		return nil, fmt.Errorf("the factor %w", linalg.ErrNotFinite)
	}
	return m, nil
}

func allFinite(x []float64) bool {
	return !slices.ContainsFunc(x, func(v float64) bool { return !finite(v) })
}

// Dims returns r and d.
func (m *Metric) Dims() (rank, dim int) { return m.factor.Dims() }

// Center returns a copy of c.
func (m *Metric) Center() []float64 { return slices.Clone(m.centre) }

// Factor returns a copy of F.
func (m *Metric) Factor() *mat.Dense { return mat.DenseCopyOf(m.factor) }

// Report says how the fit went. It is zero for a metric from [NewMetric].
func (m *Metric) Report() Report { return m.report }

// Transform sets row i of dst, which is n×r, to F·(xᵢ − c).
func (m *Metric) Transform(ctx context.Context, dst *mat.Dense, x mat.Matrix) error {
	n, d := x.Dims()
	rank, dim := m.Dims()
	if d != dim {
		return fmt.Errorf("%w: they have %d variables, and the metric takes %d", ErrDim, d, dim)
	}
	resize(dst, n, rank)
	return linalg.With(m.engine, func(w *linalg.Workspace) error {
		// Centring comes first, a few rows at a time: F·x − F·c would cancel.
		k, height := w.Kernels(), min(n, 64)
		block := kernels.ViewOf(mat.NewDense(height, d, nil))
		for lo := 0; lo < n; lo += height {
			if err := ctx.Err(); err != nil {
				return err
			}
			hi := min(lo+height, n)
			for i := lo; i < hi; i++ {
				k.AddScaled(mat.Row(block.Row(i-lo), i, x), -1, m.centre)
			}
			k.Mul(kernels.ViewOf(dst).Slice(lo, hi, 0, rank), 1, block.Slice(0, hi-lo, 0, d), kernels.ViewOf(m.factor).T(), 0)
			for i := lo; i < hi; i++ {
				// With 4‖y‖² finite, so is the distance between any two rows.
				if y := dst.RawRowView(i); finite(4 * k.Dot(y, y)) {
					continue
				}
				if allFinite(mat.Row(nil, i, x)) {
					return fmt.Errorf("item %d %w", i, linalg.ErrOverflow)
				}
				return fmt.Errorf("item %d %w", i, linalg.ErrNotFinite)
			}
		}
		return nil
	})
}

// SqDistances sets element (i, j) of dst to the squared distance between row i of a
// and row j of b. A nil b means a.
func (m *Metric) SqDistances(ctx context.Context, dst *mat.Dense, a, b mat.Matrix) error {
	ya := new(mat.Dense)
	if err := m.Transform(ctx, ya, a); err != nil {
		return err
	}
	if argument.Nil(b) {
		return m.between(dst, ya, ya)
	}
	yb := new(mat.Dense)
	if err := m.Transform(ctx, yb, b); err != nil {
		return err
	}
	return m.between(dst, ya, yb)
}

// between is SqDistances for items already transformed.
func (m *Metric) between(dst, a, b *mat.Dense) error {
	resize(dst, a.RawMatrix().Rows, b.RawMatrix().Rows)
	return linalg.With(m.engine, func(w *linalg.Workspace) error {
		w.Kernels().SqDistances(kernels.ViewOf(dst), kernels.ViewOf(a), kernels.ViewOf(b))
		return nil
	})
}

// PairSqDistances stores in dst the squared distance of each pair of rows of x.
func (m *Metric) PairSqDistances(ctx context.Context, dst []float64, x mat.Matrix, pairs []Pair) error {
	if len(dst) != len(pairs) {
		panic(mat.ErrShape)
	}
	n, _ := x.Dims()
	for i, p := range pairs {
		if min(p.I, p.J) < 0 || max(p.I, p.J) >= n {
			return fmt.Errorf("%w: pair %d is (%d, %d), but the items run from 0 to %d", ErrPairs, i, p.I, p.J, n-1)
		}
	}
	var y mat.Dense
	if err := m.Transform(ctx, &y, x); err != nil {
		return err
	}
	return linalg.With(m.engine, func(w *linalg.Workspace) error {
		for i, p := range pairs {
			dst[i] = w.Kernels().SqDistance(y.RawRowView(p.I), y.RawRowView(p.J))
		}
		return nil
	})
}
