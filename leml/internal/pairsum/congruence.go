package pairsum

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Congruences returns M·T·Mᵀ for every item. One in the low-rank form is not
// expanded: the result is a·M·Mᵀ + (U·Mᵀ)ᵀ·S·(U·Mᵀ).
func Congruences(ctx context.Context, w *linalg.Workspace, m *mat.Dense, items linalg.Collection) (*linalg.Batch, error) {
	rank, _ := m.Dims()
	if err := memory.Check(fmt.Sprintf("mapping the matrices to order %d", rank), items.Len(), rank, rank); err != nil {
		return nil, fmt.Errorf("%w; give a smaller rank", err)
	}
	dst := linalg.MakeBatch(items.Len(), rank)
	low, ok := items.(linalg.LowRanks)
	if !ok {
		return dst, w.CongruenceBatch(ctx, dst, m, items.(*linalg.Batch))
	}
	by, gram, stacks := kernels.ViewOf(m), kernels.ViewOf(mat.NewDense(rank, rank, nil)), newStacks(w)
	w.Kernels().Gram(gram, by)
	return dst, w.Each(ctx, len(low), func(w *linalg.Workspace, i int) error {
		k, buf, out := w.Kernels(), stacks.of(w), stored(dst, i)
		a, s, u := factors(low[i])
		p, sp := borrow(buf, len(s), rank), borrow(buf, len(s), rank)
		k.Mul(p, 1, u, by.T(), 0)
		scaleRows(k, sp, s, p)
		k.Copy(out, gram)
		k.Mul(out.Upper(), 1, p.T(), sp, a)
		k.Mirror(out)
		return nil
	})
}
