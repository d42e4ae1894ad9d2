// Package compare holds the methods that the LEML paper compares with and that
// the library does not offer: they run in experiments, and have no saved models.
// docs/comparison.md defines them.
package compare

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/neighbors"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/pipeline"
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

func onMatrices(kind pipeline.Kind, _ bool) error {
	if kind == pipeline.Vectors {
		return errors.New("it needs SPD matrices or sets, and the data holds vectors")
	}
	return nil
}

func onSets(kind pipeline.Kind, _ bool) error {
	if kind != pipeline.Sets {
		return errors.New("it needs sets, and the data holds " + kind.Noun())
	}
	return nil
}

// A learner fits a distance to t's labels or, if it has none, to its pairs.
type learner func(ctx context.Context, w *linalg.Workspace, t *method.Training) (distance, error)

// A distance prepares some items of the data, and returns the measure between
// them by their places in that list.
type distance func(ctx context.Context, w *linalg.Workspace, items []int) (measure, error)

// byDistance makes a method that labels a probe as its nearest gallery item, and
// scores a pair by its distance.
func byDistance(name string, check func(pipeline.Kind, bool) error, learn learner) method.Method {
	fit := func(ctx context.Context, t *method.Training) (distance, error) {
		return with(t, func(w *linalg.Workspace) (distance, error) { return learn(ctx, w, t) })
	}
	return method.Method{
		Name:    name,
		Check:   check,
		HoldOut: true,
		Train: func(ctx context.Context, t *method.Training) (method.Classifier, error) {
			d, err := fit(ctx, t)
			if err != nil {
				return nil, err
			}
			return func(ctx context.Context, probes []int) ([]int, *mat.Dense, error) {
				scores := mat.NewDense(len(probes), slices.Max(t.Labels)+1, nil)
				labels, err := with(t, func(w *linalg.Workspace) ([]int, error) {
					n := len(t.Items)
					m, err := d(ctx, w, append(t.Items[:n:n], probes...))
					if err != nil {
						return nil, err
					}
					places := partition.Range(0, n+len(probes))
					return m.scored(ctx, w, scores, places[n:], places[:n], t.Labels)
				})
				return labels, scores, err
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
					items, local := pairing.Compact(pairs)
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
	return m.scored(ctx, w, nil, probes, gallery, labels)
}

// scored is nearest that also stores the scores of the classes.
func (m measure) scored(ctx context.Context, w *linalg.Workspace, scores *mat.Dense, probes, gallery, labels []int) ([]int, error) {
	rule, _ := neighbors.New(partition.Pick(labels, gallery), 1)
	return rule.Predict(ctx, scores, len(probes), func(dst *mat.Dense, lo, hi int) error {
		table, err := m.table(ctx, w, probes[lo:hi], gallery)
		w.Kernels().Copy(kernels.ViewOf(dst), table)
		return err
	})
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
