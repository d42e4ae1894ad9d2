package spd

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// FrechetDistance returns the squared Fréchet distance between Gaussians fitted to two sets of samples,
// which are the rows of x and y: ‖m_x − m_y‖², plus the squared Wasserstein distance between their
// covariances, with the divisor n − 1. On the features of an Inception network, that is the FID.
//
// A set with no more samples than features is used as it stands, and no covariance is formed. Each needs two
// samples, and both the same features. In an error, x has index 0 and y index 1.
func FrechetDistance(ctx context.Context, x, y mat.Matrix, opts Options) (distance float64, err error) {
	_, d := x.Dims()
	var means [2][]float64
	var factors [2]view
	err = linalg.With(opts.Engine, func(w *linalg.Workspace) error {
		defer core(w).Release(core(w).Mark())
		for i, samples := range [...]mat.Matrix{x, y} {
			// Each lets a long computation see the context.
			err := w.Each(ctx, 1, func(w *linalg.Workspace, _ int) (err error) {
				means[i], factors[i], err = gaussianOf(w, samples, d)
				return err
			})
			if err != nil {
				return named("set", linalg.Renumber(err, func(int) int { return i }))
			}
		}
		return unindexed(w.Each(ctx, 1, func(w *linalg.Workspace, _ int) error {
			raw, f := bures(core(w), factors[0], factors[1])
			distance = raw + w.Kernels().SqDistance(means[0], means[1])
			return cmp.Or(f.Err(), overflowIn(w, []float64{distance}))
		}))
	})
	if err != nil {
		return math.NaN(), named("the pair of sets", err)
	}
	return distance, nil
}

// gaussianOf returns the mean of the rows, and borrows a factor of their covariance.
func gaussianOf(w *linalg.Workspace, samples mat.Matrix, features int) (mean []float64, factor view, err error) {
	c, k := core(w), w.Kernels()
	n, d := samples.Dims()
	switch {
	case d != features:
		return nil, factor, fault(ErrFeatures, fmt.Sprintf("it has %d, and the first has %d", d, features))
	case n < 2:
		return nil, factor, fault(ErrTooFewSamples, fmt.Sprintf("it has %d, and a covariance needs 2", n))
	}
	if err := memory.Check("the Fréchet distance", 8, min(n, d), d); err != nil {
		return nil, factor, err
	}
	stored, ok := samples.(*mat.Dense)
	if !ok {
		stored = mat.DenseCopyOf(samples)
	}
	x, mean := kernels.ViewOf(stored), make([]float64, d)
	if math.IsNaN(c.Largest(x, false)) {
		return nil, factor, fault(linalg.ErrNotFinite, "")
	}
	if n > d {
		covariance := c.Temp(d, d)
		k.Scatter(covariance, mean, x)
		scaleAndShift(k, covariance, 1/float64(n-1), 0)
		factor, f := c.Factor(single.Float64, covariance)
		if f == single.NotFinite {
			f = single.Overflow
		}
		return mean, factor, f.Err()
	}
	// The n centred samples have rank n − 1. With δᵢ = xᵢ − x₀, the rows δᵢ − Σδ/(n + √n) for i ≥ 1
	// have the same scatter.
	factor = c.Temp(n-1, d)
	for i := range n - 1 {
		floats.SubTo(factor.Row(i), x.Row(i+1), x.Row(0))
		k.AddScaled(mean, 1/float64(n), factor.Row(i))
	}
	root := math.Sqrt(float64(n))
	for i := range n - 1 {
		k.AddScaled(factor.Row(i), -root/(root+1), mean)
		k.Scale(factor.Row(i), 1/math.Sqrt(float64(n-1)), factor.Row(i))
	}
	k.AddScaled(mean, 1, x.Row(0))
	return mean, factor, nil
}
