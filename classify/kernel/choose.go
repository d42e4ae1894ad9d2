package kernel

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/neighbors"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/linalg"
)

// chooseRidge returns a relative ridge for FitLDA, by the accuracy of the nearest
// neighbour over up to five folds. The default, 10⁻⁶, all but interpolates the labels, which
// suits image sets and fails on noisy data. Accuracy is a noisy guide too, so the
// best of 0.01, 1, 100 and 10⁴ replaces it only when a paired sign test finds that
// one better by more than two standard errors.
func chooseRidge(ctx context.Context, w *linalg.Workspace, gram mat.Matrix, labels []int, seed uint64) (float64, error) {
	ridges := []float64{defaultRidge, 1e-2, 1, 1e2, 1e4}
	wins, losses := make([]float64, len(ridges)), make([]float64, len(ridges)) // against the default
	for _, fold := range tuningFolds(labels, seed) {
		train, rows := sub(gram, fold.Train, fold.Train), sub(gram, fold.Held, fold.Train)
		trainLabels, predicted := partition.Pick(labels, fold.Train), make([][]int, len(ridges))
		err := w.Each(ctx, len(ridges), func(w *linalg.Workspace, r int) error {
			m, err := discriminate(ctx, w, train, trainLabels, ridges[r], false)
			if err != nil {
				return err
			}
			rule, _ := neighbors.New(trainLabels, 1)
			predicted[r], err = rule.Among(ctx, w.Kernels(), nil, m.Apply(w, rows), m.Apply(w, train))
			return err
		})
		if errors.Is(err, ErrInseparable) {
			continue // this fold says nothing; the whole may still be separable
		}
		if err != nil {
			return 0, err
		}
		for r := range ridges {
			for j, i := range fold.Held {
				switch right, byDefault := predicted[r][j] == labels[i], predicted[0][j] == labels[i]; {
				case right && !byDefault:
					wins[r]++
				case byDefault && !right:
					losses[r]++
				}
			}
		}
	}
	best, most := defaultRidge, 0.0
	for r, ridge := range ridges {
		if gain := wins[r] - losses[r]; gain > most && gain > 2*math.Sqrt(wins[r]+losses[r]) {
			best, most = ridge, gain
		}
	}
	return best, nil
}

// tuningFolds returns five folds, or only the first few if they already hold out
// 500 items: more would cost much and tell little.
func tuningFolds(labels []int, seed uint64) []partition.Fold {
	folds, held := partition.Folds(labels, 5, seed), 0
	for j, fold := range folds {
		if held += len(fold.Held); held >= 500 {
			return folds[:j+1]
		}
	}
	return folds
}
