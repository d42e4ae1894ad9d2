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
		factors, err := factorsOf(ctx, w, x)
		defer giveBack(factors, nil)
		return failed.add(err) && failed.add(t.wassersteinLog(ctx, w, dst, factors))
	},
	exp: func(ctx context.Context, w *linalg.Workspace, t *TangentSpace, step func(error) bool, v *linalg.Batch) {
		step(t.wassersteinExp(ctx, w, v))
	},
}

// wassersteinLog sets each matrix to (Z − U)ᵀ·U + Uᵀ·(Z − U), for its aligned factor Z. It overwrites the factors.
func (t *TangentSpace) wassersteinLog(ctx context.Context, w *linalg.Workspace, dst, factors *linalg.Batch) error {
	base, err := factorsOf(ctx, w, t.base)
	if err != nil {
		return unindexed(err)
	}
	failed := alignAll(ctx, w, factors, viewOf(base, 0), factors) // Those stay NaN.
	return cmp.Or(w.Each(ctx, dst.Len(), func(w *linalg.Workspace, i int) error {
		k := w.Kernels()
		k.AddScaled(item(factors, i), -1, base.Data())
		k.SymRank2K(viewOf(dst, i), 1, viewOf(factors, i).T(), viewOf(base, 0).T(), 0)
		k.Mirror(viewOf(dst, i))
		return nil
	}), failed)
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
