package compare

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify/kernel"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// gda is Grassmann discriminant analysis (Hamm and Lee, 2008): kernel LDA on the
// subspaces of the sets.
func gda(ctx context.Context, w *linalg.Workspace, t *method.Training) (distance, error) {
	all, err := projectionKernel(ctx, w, t.Data)
	if err != nil {
		return nil, err
	}
	gram := mats.Sub(all, t.Items, t.Items)
	var features kernel.Map
	if t.Labels != nil {
		features, _, err = kernel.FitLDA(ctx, w, gram, t.Labels, kernel.LDAOptions{Ridge: 0.01, Absolute: true})
	} else {
		features, err = kernel.FitPairLDA(ctx, w, gram, t.Pairs, 0)
	}
	return func(_ context.Context, w *linalg.Workspace, items []int) (measure, error) {
		return euclidean(kernels.ViewOf(features.Apply(w, mats.Sub(all, items, t.Items)))), nil
	}, err
}

// projectionKernel returns ‖Yᵢ·Yⱼᵀ‖² for all pairs of sets, where Y holds the
// leading singular directions of the images, not centred.
func projectionKernel(ctx context.Context, w *linalg.Workspace, d *method.Data) (*mat.Dense, error) {
	return method.Shared(ctx, d, "projection kernel", func(ctx context.Context) (*mat.Dense, error) {
		bases, err := perSet(ctx, w, d, "subspaces", func(w *linalg.Workspace, x matrix) (matrix, error) {
			s, err := subspaceOf(w, x)
			return clone(w, top(s.basis, subspaceDim(width(x)))), err
		})
		if err != nil {
			return nil, err
		}
		all, err := measure(func(w *linalg.Workspace, i, j int) (float64, error) {
			cosines := product(w, bases[i], bases[j].T())
			return mats.Inner(w.Kernels(), cosines, cosines), nil
		}).square(ctx, w, len(bases))
		return dense(w, all), err
	})
}
