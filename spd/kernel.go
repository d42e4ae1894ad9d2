package spd

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/linalg"
)

// LogEuclidKernel sets element (i, j) of dst to tr(log Aᵢ·log Bⱼ). A nil b means a.
func LogEuclidKernel(ctx context.Context, dst *mat.Dense, a, b linalg.Collection, opts Options) error {
	b, err := optionalSecond(a, b)
	if err != nil {
		return err
	}
	return linalg.With(opts.Engine, func(w *linalg.Workspace) error {
		logs, err := prepare(ctx, w, &logEuclid, a, b)
		if err != nil {
			return err
		}
		w.Progress = opts.Progress
		return w.Gram(ctx, dst, logs.a, logs.second())
	})
}

// GaussianKernel sets element (i, j) of dst to exp(−β·d²), for the distance d from
// Aᵢ to Bⱼ and β > 0. A nil b means a. A usual β is 1 over the mean of d².
//
// The kernel is positive definite at every β for LogEuclid, LogChol, Euclid and
// Harmonic. For Stein, on matrices of order n, that is sure only when β is a
// multiple of ½ or above (n − 1)/2. For the other metrics it need not be.
func GaussianKernel(ctx context.Context, dst *mat.Dense, m Metric, a, b linalg.Collection, beta float64, opts Options) error {
	if !(beta > 0 && beta <= math.MaxFloat64) {
		return badOption("β is %g; it must be positive and finite", beta)
	}
	if err := SqDistances(ctx, dst, m, a, b, opts); err != nil {
		return err
	}
	for i := range a.Len() {
		row := dst.RawRowView(i)
		for j, square := range row {
			row[j] = math.Exp(-beta * square)
		}
	}
	return nil
}
