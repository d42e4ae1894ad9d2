package compare

import (
	"context"
	"slices"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/linalg"
)

// A trial trains every candidate setting on a fold's Train, and returns each
// one's labels for its Held, or nil for one that is out of the running.
type trial func(w *linalg.Workspace, fold partition.Fold) ([][]int, error)

// tune returns the candidate that labels most gallery items rightly over five
// folds, the first of equals. That is the first of all if there are no labels, or
// no class has an item to spare.
func tune(ctx context.Context, w *linalg.Workspace, t *method.Training, try trial) (int, error) {
	if t.Labels == nil {
		return 0, nil
	}
	folds := partition.Folds(t.Labels, 5, 0)
	if len(folds) == 0 {
		t.Warn("every class has one gallery item, so parameters are not cross-validated")
		return 0, nil
	}
	w.Progress = t.Progress
	defer func() { w.Progress = nil }()
	results, err := collect(ctx, w, len(folds), func(w *linalg.Workspace, f int) ([][]int, error) { return try(w, folds[f]) })
	if err != nil {
		return 0, err
	}
	right := make([]int, len(results[0]))
	for f, candidates := range results {
		for c, predicted := range candidates {
			for h, label := range predicted {
				if label == t.Labels[folds[f].Held[h]] {
					right[c]++
				}
			}
		}
	}
	return slices.Index(right, slices.Max(right)), nil
}
