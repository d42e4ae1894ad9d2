package learner

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/itml"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// findMap returns Wᵀ = Λ^¼·Vᵀ for the leading eigenpairs of Q.
func (l *Learner) findMap() (m *mat.Dense, err error) {
	err = linalg.With(l.Engine, func(w *linalg.Workspace) error {
		values, vectors, err := itml.Spectrum(w, mat.DenseCopyOf(l.LEML.Q()))
		if err != nil {
			return err
		}
		rank := cmp.Or(l.Rank, len(values))
		m = mat.NewDense(rank, len(values), nil)
		for i := range rank {
			w.Kernels().Scale(m.RawRowView(i), math.Pow(values[i], 0.25), vectors.RawRowView(i))
		}
		return nil
	})
	return m, err
}

// mapped returns WᵀTW for each T of x, or x itself if there is no map.
func (l *Learner) mapped(ctx context.Context, x linalg.Collection) (linalg.Collection, error) {
	if l.Map == nil {
		return x, nil
	}
	rank, _ := l.Map.Dims()
	dst, m := linalg.MakeBatch(x.Len(), rank), kernels.ViewOf(l.Map)
	return dst, linalg.With(l.Engine, func(w *linalg.Workspace) error {
		low, ok := x.(linalg.LowRanks)
		if !ok {
			return w.CongruenceBatch(ctx, dst, l.Map, x.(*linalg.Batch))
		}
		// Wᵀ·(a·I + Uᵀ·S·U)·W = a·WᵀW + Bᵀ·S·B, with B = U·W.
		square := kernels.ViewOf(itml.Product(w.Kernels(), m, m.T()))
		return w.Each(ctx, len(low), func(w *linalg.Workspace, i int) error {
			k := w.Kernels()
			a, weights, basis := low[i].Parts()
			b := itml.Product(k, kernels.ViewOf(basis), m.T())
			weighted := mat.NewDense(len(weights), rank, nil)
			for j, s := range weights {
				k.Scale(weighted.RawRowView(j), s, b.RawRowView(j))
			}
			out := kernels.View(rank, rank, rank, dst.Slice(i, i+1).Data())
			k.Copy(out, square)
			k.Mul(out.Upper(), 1, kernels.ViewOf(b).T(), kernels.ViewOf(weighted), a)
			k.Mirror(out)
			return nil
		})
	})
}
