package compare

import (
	"context"
	"fmt"
	"math"

	"github.com/spdkit/spdkit/classify/kernel"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/linalg"
)

const dccIterations = 5

var (
	// dccSpaces choose how many principal directions of the gallery to work in.
	dccSpaces = []func(subspace) int{
		func(s subspace) int { return min(150, len(s.energy)) },
		func(s subspace) int { return s.holding(0.95) },
	}
	// dccShares are the shares of these that the transformation keeps.
	dccShares = []float64{0.75, 0.5, 0.9}
)

// dcc is discriminant canonical correlations (Kim, Kittler and Cipolla, 2007): it
// learns a linear map after which the subspaces of one class are close in angle.
func dcc(ctx context.Context, w *linalg.Workspace, t *method.Training) (distance, error) {
	best, err := tune(ctx, w, t, func(w *linalg.Workspace, fold partition.Fold) ([][]int, error) {
		predicted := make([][]int, len(dccSpaces)*len(dccShares))
		principal, err := principalDirections(ctx, w, t.Data, partition.Pick(t.Items, fold.Train))
		if err != nil || len(principal.energy) == 0 {
			return predicted, err
		}
		pairs := pairing.All(partition.Pick(t.Labels, fold.Train))
		for s, size := range dccSpaces {
			bases, err := projectedBases(ctx, w, t.Data, t.Items, top(principal.basis, size(principal)))
			if err != nil {
				return nil, err
			}
			for f, share := range dccShares {
				transform, err := fitDCC(ctx, w, partition.Pick(bases, fold.Train), pairs, share)
				if err != nil {
					return nil, err
				}
				m, err := correlations(ctx, w, bases, transform)
				if err == nil {
					predicted[s*len(dccShares)+f], err = m.nearest(ctx, w, fold.Held, fold.Train, t.Labels)
				}
				if err != nil {
					return nil, err
				}
			}
		}
		return predicted, nil
	})
	if err != nil {
		return nil, err
	}

	principal, err := principalDirections(ctx, w, t.Data, t.Items)
	if err != nil {
		return nil, err
	}
	if len(principal.energy) == 0 {
		return nil, kernel.ErrInseparable
	}
	space, share := top(principal.basis, dccSpaces[best/len(dccShares)](principal)), dccShares[best%len(dccShares)]
	t.Choose("dimensions", float64(height(space)))
	t.Choose("share", share)
	bases, err := projectedBases(ctx, w, t.Data, t.Items, space)
	if err != nil {
		return nil, err
	}
	pairs := t.Pairs
	if t.Labels != nil {
		pairs = pairing.All(t.Labels)
	}
	transform, err := fitDCC(ctx, w, bases, pairs, share)
	return func(ctx context.Context, w *linalg.Workspace, items []int) (measure, error) {
		bases, err := projectedBases(ctx, w, t.Data, items, space)
		if err != nil {
			return nil, err
		}
		return correlations(ctx, w, bases, transform)
	}, err
}

func fitDCC(ctx context.Context, w *linalg.Workspace, bases []matrix, pairs []pair, share float64) (matrix, error) {
	count := max(1, int(math.RoundToEven(share*float64(width(bases[0])))))
	return learnCanonical(ctx, w, newFrames(w, bases, subspaceDim(count)), pairs, count, dccIterations)
}

// correlations measures the canonical correlations, negated, between the
// transformed bases.
func correlations(ctx context.Context, w *linalg.Workspace, bases []matrix, transform matrix) (measure, error) {
	phi, _, err := newFrames(w, bases, subspaceDim(height(transform))).through(ctx, w, transform)
	return phi.dissimilarity, err
}

// projectedBases returns the singular directions of each set, after its images are
// projected on the rows of space. No mean is subtracted.
func projectedBases(ctx context.Context, w *linalg.Workspace, d *method.Data, items []int, space matrix) ([]matrix, error) {
	return collect(ctx, w, len(items), func(w *linalg.Workspace, i int) (matrix, error) {
		s, err := subspaceOf(w, product(w, images(d, items[i]), space.T()))
		return clone(w, top(s.basis, subspaceDim(height(space)))), overflow(err, fmt.Sprint("set ", items[i]))
	})
}
