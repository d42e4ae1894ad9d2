package compare

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/spdkit/spdkit/classify/kernel"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// steinKernels are those of Riemannian sparse representation (Harandi, Sanderson,
// Hartley and Lovell, 2012): exp(−β·S), for the Stein divergence S.
//
// Such a kernel need not be positive definite unless 2β is whole. A β that leaves
// the gallery's indefinite is raised to the next such value.
func steinKernels(ctx context.Context, w *linalg.Workspace, t *method.Training) (kernelFamily, error) {
	f, err := radialKernels(ctx, t, spd.Stein)
	if err != nil {
		return f, err
	}
	gallery, spectrum := f.against(t.Items), make([]float64, len(t.Items))
	for i, beta := range f.values {
		if err := w.Eigen(spectrum, nil, denseSym(w, f.apply(beta, gallery))); err != nil {
			return f, err
		}
		if spectrum[0] < -negligible*spectrum[len(spectrum)-1] {
			f.values[i] = math.Ceil(2*beta) / 2
		}
	}
	return f, ctx.Err()
}

// radialKernels returns exp(−β·d²) for five β around the reciprocal of the mean d²
// between gallery items.
func radialKernels(ctx context.Context, t *method.Training, metric spd.Metric) (kernelFamily, error) {
	all, err := t.Data.SqDistances(ctx, metric)
	if err != nil {
		return kernelFamily{}, err
	}
	f := kernelFamily{
		against:   func(items []int) matrix { return submatrix(kernels.ViewOf(all), items, t.Items) },
		parameter: "beta",
		values:    []float64{1, 0.5, 2, 0.25, 4},
		kernel:    func(beta, sqDist float64) float64 { return math.Exp(-beta * sqDist) },
	}
	gallery, n, sum := f.against(t.Items), len(t.Items), 0.0
	for i := range n {
		sum += floats.Sum(gallery.Row(i))
	}
	if sum <= 0 {
		return f, kernel.ErrInseparable
	}
	floats.Scale(float64(n*(n-1))/sum, f.values)
	return f, nil
}
