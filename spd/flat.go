package spd

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/linalg"
)

// flat reports whether m is the Frobenius distance between images of the matrices.
// Means and geodesics are then those of the images, mapped back.
func (m Metric) flat() bool { return m == Euclid || m == LogEuclid || m == LogChol || m == Harmonic }

// flatten checks the matrices of c and returns their images under a flat metric.
// The result may be c itself.
func flatten(ctx context.Context, w *linalg.Workspace, m Metric, c linalg.Collection) (linalg.Collection, error) {
	switch m {
	case Euclid:
		return c, validate(ctx, w, m, c)
	case LogEuclid:
		return w.ApplyAll(ctx, linalg.Log, c)
	case Harmonic:
		return w.ApplyAll(ctx, linalg.Inv, c)
	}
	// The factor is held as a symmetric matrix, whose norm counts the entries off
	// the diagonal twice.
	k, d := w.Kernels(), c.Dim()
	if b, ok := c.(*linalg.Batch); ok && b.Precision() != linalg.Float64 {
		if err := validate(ctx, w, m, c); err != nil {
			return nil, err
		}
	}
	images := linalg.MakeBatch(c.Len(), d)
	err := w.Each(ctx, c.Len(), func(w *linalg.Workspace, i int) error {
		return w.Cholesky(mat.NewTriDense(d, mat.Upper, item(images, i)), c.Matrix(i))
	})
	for i := range c.Len() {
		u := viewOf(images, i)
		for p := range d {
			row := u.Row(p)[p:]
			row[0] = math.Log(row[0])
			k.Scale(row[1:], 1/math.Sqrt2, row[1:])
		}
		k.Mirror(u)
	}
	return images, err
}

// unflatten sets dst to the matrix with the given image, which it overwrites.
func unflatten(w *linalg.Workspace, dst *mat.SymDense, m Metric, image *mat.SymDense) (err error) {
	switch m {
	case Euclid:
		return storeFinite(w, dst, image)
	case LogEuclid:
		err = w.Apply(image, linalg.Exp, image)
	case Harmonic:
		err = w.Apply(image, linalg.Inv, image)
	case LogChol:
		d := image.SymmetricDim()
		u := mat.NewDense(d, d, nil)
		for p := range d {
			row := symView(image).Row(p)[p:]
			w.Kernels().Scale(u.RawRowView(p)[p:], math.Sqrt2, row)
			u.Set(p, p, math.Exp(row[0]))
		}
		image = gramOf(w, u)
	}
	if err != nil {
		return named("the result", err)
	}
	return store(w, dst, image)
}

// flatDistances sets dst to the distances between the images, or to their squares.
func (o *operands) flatDistances(ctx context.Context, w *linalg.Workspace, dst *mat.Dense, squared bool) error {
	err := w.SqDistances(ctx, dst, o.a, o.second())
	if err != nil && !errors.Is(err, linalg.ErrOverflow) {
		return err
	}
	w.Progress = nil
	return each(ctx, w, o.a.Len(), func(w *linalg.Workspace, s *stack, i int) error {
		row := dst.RawRowView(i)
		for j, square := range row {
			if inRange(square) || o.same && i == j {
				if o.same && i == j {
					row[j] = 0
				} else if !squared {
					row[j] = math.Sqrt(square)
				}
			} else if row[j] = o.flatDistance(ctx, w, s, i, j); squared {
				row[j] *= row[j]
			}
		}
		return overflowIn(w, row)
	})
}

// flatDistance returns the distance between two images without forming its square.
func (o *operands) flatDistance(ctx context.Context, w *linalg.Workspace, s *stack, i, j int) float64 {
	defer s.Release(s.Mark())
	a, errA := w.Dense(ctx, o.a.Range(i, i+1))
	b, errB := w.Dense(ctx, o.b.Range(j, j+1))
	if errA != nil || errB != nil { // only if ctx has ended, which the caller reports
		return math.NaN()
	}
	k, gap := w.Kernels(), s.Take(len(a.Data()))
	copy(gap, a.Data())
	k.AddScaled(gap, -1, b.Data())
	k.Mirror(square(a.Dim(), gap))
	return norm(k, gap)
}
