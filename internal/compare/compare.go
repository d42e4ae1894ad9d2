// Package compare holds the methods that the LEML paper compares with and that
// the library does not offer: they run in experiments, and have no saved models.
// docs/comparison.md defines them.
package compare

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/spdkit/spdkit/internal/method"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// Methods returns the twelve methods, in the order of the paper's Table 1.
func Methods() []method.Method {
	return []method.Method{
		byDistance("spdml-aim", onMatrices, spdml(spd.Riemann, squaredAIM)),
		byDistance("spdml-stein", onMatrices, spdml(spd.Stein, steinDivergence)),
		bySparseCode("rsr", steinKernels),
		bySparseCode("lek-kp", polynomialKernels),
		bySparseCode("lek-ke", exponentialKernels),
		bySparseCode("lek-kg", gaussianKernels),
		byDistance("itml-lem", onMatrices, itmlLEM),
		byDistance("dcc", onSets, dcc),
		byDistance("gda", onSets, gda),
		byHulls("ahisd", "affine", affineSqDist),
		byHulls("chisd", "convex", convexSqDist),
		byDistance("ssdml", onSets, ssdml),
	}
}

var (
	onMatrices = []method.Kind{method.SPD, method.Sets}
	onSets     = []method.Kind{method.Sets}
)

// A learner fits a distance to t's labels or, if it has none, to its pairs.
type learner func(ctx context.Context, w *linalg.Workspace, t *method.Training) (distance, error)

// A distance prepares some items of the data, and returns the measure between
// them by their places in that list.
type distance func(ctx context.Context, w *linalg.Workspace, items []int) (measure, error)

// byDistance makes a method that labels a probe as its nearest gallery item, and
// scores a pair by its distance.
func byDistance(name string, kinds []method.Kind, learn learner) method.Method {
	fit := func(ctx context.Context, t *method.Training) (distance, error) {
		return with(t, func(w *linalg.Workspace) (distance, error) { return learn(ctx, w, t) })
	}
	return method.Method{
		Name:    name,
		Kinds:   kinds,
		HoldOut: true,
		Train: func(ctx context.Context, t *method.Training) (method.Classifier, error) {
			d, err := fit(ctx, t)
			if err != nil {
				return nil, err
			}
			return func(ctx context.Context, probes []int) ([]int, error) {
				return with(t, func(w *linalg.Workspace) ([]int, error) {
					n := len(t.Items)
					m, err := d(ctx, w, append(t.Items[:n:n], probes...))
					if err != nil {
						return nil, err
					}
					places := sequence(n + len(probes))
					return m.nearest(ctx, w, places[n:], places[:n], t.Labels)
				})
			}, nil
		},
		TrainPairs: func(ctx context.Context, t *method.Training) (method.Verifier, error) {
			d, err := fit(ctx, t)
			if err != nil {
				return nil, err
			}
			return func(ctx context.Context, pairs []pair) ([]float64, error) {
				if len(pairs) == 0 {
					return nil, nil
				}
				return with(t, func(w *linalg.Workspace) ([]float64, error) {
					items, local := method.Compact(pairs)
					m, err := d(ctx, w, items)
					if err != nil {
						return nil, err
					}
					return m.along(ctx, w, local)
				})
			}, nil
		},
	}
}

// nearest returns the label of each probe's nearest gallery item. Probes, gallery
// and labels all go by the measure's numbering.
func (m measure) nearest(ctx context.Context, w *linalg.Workspace, probes, gallery, labels []int) ([]int, error) {
	table, err := m.table(ctx, w, probes, gallery)
	if err != nil {
		return nil, err
	}
	predicted := make([]int, len(probes))
	for i := range predicted {
		predicted[i] = labels[gallery[floats.MinIdx(table.Row(i))]]
	}
	return predicted, nil
}

// with lends f a workspace on the engine of t's data.
func with[T any](t *method.Training, f func(w *linalg.Workspace) (T, error)) (result T, err error) {
	err = linalg.With(t.Data.Engine, func(w *linalg.Workspace) error {
		result, err = f(w)
		return err
	})
	return result, err
}

// collect returns f of 0 to n−1, computed across the workers.
func collect[T any](ctx context.Context, w *linalg.Workspace, n int, f func(w *linalg.Workspace, i int) (T, error)) ([]T, error) {
	results := make([]T, n)
	return results, w.Each(ctx, n, func(w *linalg.Workspace, i int) (err error) {
		results[i], err = f(w, i)
		return err
	})
}
