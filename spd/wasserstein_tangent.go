package spd

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

var wassersteinTangent = tangentMaps{
	start: func(w *linalg.Workspace, t *TangentSpace) error {
		_, err := w.LogDet(t.base.At(0))
		return err
	},
	log: func(ctx context.Context, w *linalg.Workspace, t *TangentSpace, failed *failures, dst, x *linalg.Batch) bool {
		dst.SetPrecision(x.Precision())
		copy(dst.Data(), x.Data())
		for _, i := range failed.indices {
			copy(item(dst, i), t.base.Data())
		}
		return failed.add(t.wassersteinLog(ctx, w, dst))
	},
	exp: func(ctx context.Context, w *linalg.Workspace, t *TangentSpace, step func(error) bool, v *linalg.Batch) {
		step(t.wassersteinExp(ctx, w, v))
	},
}

func wassersteinGeodesic(w *linalg.Workspace, a, b mat.Symmetric, t float64) (*mat.SymDense, error) {
	u, order, err := factorOf(w, a)
	if err != nil {
		return nil, err
	}
	end, err := linalg.BatchOf(b)
	if err != nil {
		return nil, err
	}
	factors, err := align(context.Background(), w, u, order, end)
	if err != nil {
		return nil, err
	}
	z := mat.NewDense(end.Dim(), end.Dim(), factors.RawRowView(0))
	z.Scale(t, z)
	w.Kernels().AddScaled(z.RawMatrix().Data, 1-t, u.RawMatrix().Data)
	return gramOf(w, z), nil
}

// wassersteinLog replaces each matrix by (Z − U)ᵀ·U + Uᵀ·(Z − U), for its aligned factor Z.
func (t *TangentSpace) wassersteinLog(ctx context.Context, w *linalg.Workspace, dst *linalg.Batch) error {
	x, _, err := withRanks(ctx, w, dst)
	if err != nil {
		return err
	}
	u, order, err := factorOf(w, t.base.At(0))
	if err != nil {
		return err
	}
	factors, err := align(ctx, w, u, order, x)
	if err != nil {
		return err
	}
	return w.Each(ctx, x.Len(), func(w *linalg.Workspace, i int) error {
		k, z := w.Kernels(), factors.RawRowView(i)
		k.AddScaled(z, -1, u.RawMatrix().Data)
		k.SymRank2K(viewOf(dst, i), 1, square(x.Dim(), z).T(), kernels.ViewOf(u).T(), 0)
		k.Mirror(viewOf(dst, i))
		return nil
	})
}

// wassersteinExp replaces V by (I + L)·C·(I + L), where L·C + C·L = V. In the basis
// of C's eigenvectors, L is V with entry (p, q) divided by λₚ + λ_q.
func (t *TangentSpace) wassersteinExp(ctx context.Context, w *linalg.Workspace, v *linalg.Batch) error {
	d := v.Dim()
	values, vectors := make([]float64, d), &mat.Dense{}
	if err := w.Eigen(values, vectors, t.base.At(0)); err != nil {
		return err
	}
	failed := w.CongruenceBatch(ctx, v, vectors.T(), v) // Those stay NaN.
	return cmp.Or(each(ctx, w, v.Len(), func(w *linalg.Workspace, s *stack, i int) error {
		k, x, z := w.Kernels(), viewOf(v, i), square(d, s.Take(d*d))
		for p, value := range values {
			row := x.Row(p)
			for q := range row {
				row[q] /= value + values[q]
			}
			row[p]++
			k.Scale(row, math.Sqrt(value), row)
		}
		k.Mul(z, 1, x, kernels.ViewOf(vectors).T(), 0)
		k.Gram(x, z.T())
		return nil
	}), failed)
}
