package compare

import (
	"context"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

const (
	spdmlOrder      = 20 // of the reduced matrices, or half the original if that is less
	spdmlNeighbours = 2  // of other classes, that each item pushes away
	spdmlIterations = 50
)

// spdml is SPD manifold learning (Harandi, Salzmann and Hartley, 2014): it finds
// the W that minimises a [reduction], and compares the W·X·Wᵀ. The metric and d
// are the same distance.
func spdml(metric spd.Metric, d divergence) learner {
	return func(ctx context.Context, w *linalg.Workspace, t *method.Training) (distance, error) {
		x, err := definiteMatrices(ctx, w, t.Data)
		if err != nil {
			return nil, err
		}
		pairs := t.Pairs
		if t.Labels != nil {
			all, err := t.Data.SqDistances(ctx, metric)
			if err != nil {
				return nil, err
			}
			pairs = neighbourPairs(submatrix(kernels.ViewOf(all), t.Items, t.Items), t.Labels, len(t.Items), spdmlNeighbours)
		}
		order := min(spdmlOrder, (x.Dim()+1)/2)
		t.Choose("order", float64(order))
		at, err := minimise(w, newReduction(ctx, d, linalg.Select(x, t.Items), pairs), identity(order, x.Dim()), spdmlIterations)
		return func(ctx context.Context, w *linalg.Workspace, items []int) (measure, error) {
			y, err := reduceAll(ctx, w, at, linalg.Select(x, items))
			return func(w *linalg.Workspace, i, j int) (sum float64, err error) {
				values := make([]float64, order)
				err = w.GeneralizedEigenvalues(values, y.At(i), y.At(j))
				for _, v := range values {
					sum += d.phi(v)
				}
				return sum, err
			}, err
		}, method.Renumber(err, t.Items)
	}
}

// definiteMatrices returns the matrices of d, once those given directly have
// proved positive definite. A reduction could hide that they are not.
func definiteMatrices(ctx context.Context, w *linalg.Workspace, d *method.Data) (linalg.Collection, error) {
	if given, ok := d.SPD.(*linalg.Batch); ok {
		return method.Shared(ctx, d, "check of definiteness", func(ctx context.Context) (linalg.Collection, error) {
			return given, w.LogDetBatch(ctx, nil, given)
		})
	}
	return d.Matrices(ctx)
}
