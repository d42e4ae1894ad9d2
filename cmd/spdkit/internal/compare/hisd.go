package compare

import (
	"context"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/linalg"
)

// byHulls makes AHISD or CHISD (Cevikalp and Triggs, 2010), which learn nothing.
// A split needs up to half of all pairs, so three or more share a table of them.
// Verification needs few.
func byHulls(name, kind string, sqDist func(w *linalg.Workspace, a, b hull) (float64, error)) method.Method {
	between := func(hulls []hull) measure {
		return func(w *linalg.Workspace, i, j int) (float64, error) { return sqDist(w, hulls[i], hulls[j]) }
	}
	m := byDistance(name, onSets, func(ctx context.Context, w *linalg.Workspace, t *method.Training) (distance, error) {
		hulls, err := perSet(ctx, w, t.Data, "hulls", newHull)
		if err != nil {
			return nil, err
		}
		return func(ctx context.Context, w *linalg.Workspace, items []int) (measure, error) {
			if t.Labels == nil || t.Splits <= 2 {
				return between(partition.Pick(hulls, items)), nil
			}
			all, err := method.Shared(ctx, t.Data, kind+" hull distances", func(ctx context.Context) (matrix, error) {
				return between(hulls).square(ctx, w, len(hulls))
			})
			return func(_ *linalg.Workspace, i, j int) (float64, error) { return all.Row(items[i])[items[j]], nil }, err
		}, nil
	})
	m.HoldOut = false
	return m
}
