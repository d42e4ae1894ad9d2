package leml

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/leml/internal/span"
	"github.com/spdkit/spdkit/linalg"
)

// spanObjective returns the objective of a map, in the span of the items where that is less work, and the
// function that takes its Wᵀ back to their coordinates.
//
// Outside the span every item is a multiple of I, so a W that starts in it stays in it. W₀ does,
// unless fewer than k directions of the span vary more than those multiples. The span then gets k
// more directions for W₀ to take.
func spanObjective(ctx context.Context, w *linalg.Workspace, logs linalg.Collection, terms []term, rank, iterations int) (*mapObjective, func(*mat.Dense) *mat.Dense, error) {
	var used []int
	for _, t := range terms {
		used = append(used, t.items...)
	}
	k := w.Kernels()
	var items linalg.LowRanks
	if low, ok := logs.(linalg.LowRanks); ok {
		items = linalg.Select(low, used)
	}
	r, d := span.Order(items), logs.Dim()
	worthwhile := items != nil && r+1 < d && (d > compactOrder || mapSpanPays(r, d, rank, iterations))

	if worthwhile && r >= rank {
		basis, err := span.NewImplicit(k, items)
		if err != nil {
			return nil, nil, err
		}
		if basis != nil {
			f, err := newMapObjective(ctx, w, placed(basis.Items, used, logs.Len()), terms, rank)
			lift := func(rows *mat.Dense) *mat.Dense { return basis.Lift(k, kernels.ViewOf(rows)) }
			if err != nil || orthonormal(k, lift(mat.NewDense(rank, f.d, f.start))) {
				return f, lift, err
			}
		}
	}
	if worthwhile && r+rank < d {
		inside, basis, err := span.Orthonormal(k.Engine(), items, rank)
		if err != nil {
			return nil, nil, err
		}
		f, err := newMapObjective(ctx, w, placed(inside, used, logs.Len()), terms, rank)
		return f, func(rows *mat.Dense) *mat.Dense {
			return mats.Product(k, kernels.ViewOf(rows), kernels.ViewOf(basis).T())
		}, err
	}
	f, err := newMapObjective(ctx, w, logs, terms, rank)
	return f, func(rows *mat.Dense) *mat.Dense { return rows }, err
}

// mapSpanPays compares the operations of a map's fit at order d with those at order r and of finding the span.
func mapSpanPays(order, dim, rank, iterations int) bool {
	r, d := float64(order), float64(dim)
	fit := func(n float64) float64 {
		spread, eigenvectors, steps := 2*r*n*n+n*n*n, 4*n*n*n/3, 4*r*n*float64(rank)*float64(iterations)
		return spread + eigenvectors + steps
	}
	return fit(r)+r*r*(d+r/3) < fit(d)
}

// orthonormal reports whether the rows are so, to eight digits.
func orthonormal(k *kernels.Workspace, rows *mat.Dense) bool {
	n, _ := rows.Dims()
	gram := mats.Zeros(n, n)
	k.Gram(gram, kernels.ViewOf(rows))
	mats.AddDiagonal(gram, -1)
	return math.Sqrt(mats.Inner(k, gram, gram)) <= 1e-8
}
