package learner

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/method"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// Features are items as some stage of a method sees them. One field is set.
type Features struct {
	Matrices linalg.Collection
	Points   *mat.Dense // A row for each item.
}

// Len returns the number of items.
func (f Features) Len() int {
	switch {
	case f.Points != nil:
		return f.Points.RawMatrix().Rows
	case f.Matrices != nil:
		return f.Matrices.Len()
	}
	return 0
}

// Inputs returns the given items of d as the method takes them: a copy, or with nil
// items all of d's own.
func (s Spec) Inputs(ctx context.Context, d *method.Data, items []int) (f Features, err error) {
	switch s.Input {
	case Vectors:
		if items == nil {
			return Features{Points: d.Vectors}, nil
		}
		f.Points = mat.NewDense(len(items), d.Vectors.RawMatrix().Cols, nil)
		for i, item := range items {
			f.Points.SetRow(i, d.Vectors.RawRowView(item))
		}
		return f, nil
	case Logs:
		f.Matrices, err = d.Logs(ctx)
	default:
		f.Matrices, err = d.Matrices(ctx)
	}
	if err == nil && items != nil {
		f.Matrices = linalg.Select(f.Matrices, items)
	}
	return f, err
}

// Features returns the given items of d, or all if items is nil, after every
// learned map.
func (l *Learner) Features(ctx context.Context, d *method.Data, items []int) (Features, error) {
	f, err := l.Inputs(ctx, d, items)
	if err != nil {
		return f, err
	}
	if l.Linear != nil {
		points := &mat.Dense{}
		return Features{Points: points}, l.Linear.Transform(ctx, points, f.Points)
	}
	if f.Matrices, err = l.mapped(ctx, f.Matrices); err != nil || l.Basis == nil {
		return f, err
	}
	basis, err := l.mappedBasis.get(func() (linalg.Collection, error) { return l.mapped(ctx, l.Basis) })
	if err != nil {
		return f, err
	}
	var points *mat.Dense
	err = linalg.With(l.Engine, func(w *linalg.Workspace) error {
		rows := mat.NewDense(f.Len(), basis.Len(), nil)
		if err := w.Gram(ctx, rows, f.Matrices, basis); err != nil {
			return err
		}
		points = l.Kernel.Apply(w, rows)
		return nil
	})
	return Features{Points: points}, err
}

// SqDistances sets dst, which has the right shape, to the squared distances from the
// features a to b, or to a if b is empty.
func (l *Learner) SqDistances(ctx context.Context, dst *mat.Dense, a, b Features) error {
	switch {
	case a.Points != nil:
		if b.Points == nil {
			b = a
		}
		return linalg.With(l.Engine, func(w *linalg.Workspace) error {
			w.Kernels().SqDistances(kernels.ViewOf(dst), kernels.ViewOf(a.Points), kernels.ViewOf(b.Points))
			for i := range a.Len() {
				if err := checkRange(dst.RawRowView(i)); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	case l.UsesLEML && l.Rule == "":
		return l.LEML.SqDistances(ctx, dst, a.Matrices, b.Matrices)
	case l.Input == Logs:
		return linalg.With(l.Engine, func(w *linalg.Workspace) error { return w.SqDistances(ctx, dst, a.Matrices, b.Matrices) })
	}
	return spd.SqDistances(ctx, dst, l.Metric, a.Matrices, b.Matrices, spd.Options{Engine: l.Engine})
}

func checkRange(sqDists []float64) error {
	if floats.HasNaN(sqDists) || math.IsInf(floats.Max(sqDists), 1) {
		return errors.New("the squared distances overflow; scale the data down")
	}
	return nil
}
