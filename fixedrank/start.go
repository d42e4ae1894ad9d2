package fixedrank

import (
	"cmp"
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

const (
	defaultRank = 10
	// exactOrder is the greatest min(n, d) for which a fit decomposes the data.
	exactOrder = 1024
	// whitenFrom items for each dimension estimate the covariance well enough to
	// whiten by it, which frees the fit from the units of single variables. With
	// fewer, the directions of least variance are noise, and must stay small.
	whitenFrom = 5
)

// principalStart returns the coordinates to fit in, and the leading principal
// directions in them as orthonormal rows. Every gradient lies in the span of
// the data, so a basis of that span loses nothing. If min(n, d) exceeds exact,
// finding one would cost more than it saves.
func principalStart(ctx context.Context, w *linalg.Workspace, x mat.Matrix, opts Options, exact int) (*span, *mat.Dense, error) {
	whole, err := centredSpan(w.Kernels(), x)
	if err != nil {
		return nil, nil, err
	}
	rank := cmp.Or(opts.Rank, defaultRank)
	var directions *mat.Dense
	if min(whole.coords.Dims()) > exact {
		directions, err = sketch(ctx, w, whole.coords, rank, opts.Seed)
	} else if whole, err = whole.principal(w, 0); err == nil {
		n, k := whole.coords.Dims()
		if n >= whitenFrom*k {
			whole.whiten()
		}
		directions = mats.Eye(min(rank, k), k)
	}
	if err != nil {
		return nil, nil, err
	}
	if found, _ := directions.Dims(); found < opts.Rank {
		return nil, nil, fmt.Errorf("%w: the data spans %d dimensions, not %d", ErrRank, found, opts.Rank)
	}
	return whole, directions, nil
}

// sketch approximates up to rank principal directions of the centred rows of z
// by subspace iteration, in O(n·d·rank) steps.
func sketch(ctx context.Context, w *linalg.Workspace, z *mat.Dense, rank int, seed uint64) (*mat.Dense, error) {
	const oversampling, rounds = 10, 6
	n, d := z.Dims()
	k, view := w.Kernels(), kernels.ViewOf(z)
	q := RandomFactor(d, min(rank+oversampling, n, d), seed)
	for range rounds {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		q = mats.Product(k, view.T(), kernels.ViewOf(mats.Product(k, view, kernels.ViewOf(q))))
		if err := w.QR(q, nil, q); err != nil {
			return nil, err
		}
	}
	within, err := (&span{coords: mats.Product(k, view, kernels.ViewOf(q))}).principal(w, 0)
	if err != nil {
		return nil, err
	}
	_, found := within.coords.Dims()
	leading := within.lift(k, mats.Eye(min(rank, found), found))
	return mats.Product(k, kernels.ViewOf(leading), kernels.ViewOf(q).T()), nil
}
