package spd

import (
	"fmt"
	"math"

	"github.com/spdkit/spdkit/internal/shrink"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Estimator is a way to estimate a covariance from n samples of d features. Below,
// C is the sample covariance about the mean, with divisor n − 1.
type Estimator int

const (
	// Ridge is C + a·tr(C)·I, with a = 10⁻³ by default, as in the LEML paper.
	Ridge Estimator = iota
	// Sample is C itself, which is singular unless n > d.
	Sample
	// Shrinkage is (1 − a)·C + a·(tr C/d)·I, with a = 0.1 by default.
	Shrinkage
	// LedoitWolf is Shrinkage with a chosen for each set by the rule of Ledoit and
	// Wolf, and with divisor n, as in scikit-learn.
	LedoitWolf
	// OAS is like LedoitWolf, by the rule of oracle approximating shrinkage.
	OAS
	// Empirical is Sample with divisor n, the estimate of maximum likelihood.
	Empirical
)

var estimators = enum{"estimator", []string{"ridge", "sample", "shrinkage", "ledoit-wolf", "oas", "empirical"}}

// ParseEstimator returns the estimator named ridge, sample, shrinkage,
// ledoit-wolf, oas or empirical.
func ParseEstimator(name string) (Estimator, error) {
	i, err := estimators.parse(name)
	return Estimator(i), err
}

// String returns the name that ParseEstimator takes.
func (e Estimator) String() string { return estimators.name(int(e)) }

// regularises reports whether e adds to the sample covariance.
func (e Estimator) regularises() bool { return e != Sample && e != Empirical }

// amount checks the a given for e, and fills in the default.
func (e Estimator) amount(a float64) (float64, error) {
	switch {
	case a == 0 && e == Ridge:
		return 1e-3, nil
	case a == 0 && e == Shrinkage:
		return 0.1, nil
	case a == 0:
		return 0, estimators.check(int(e))
	case e != Ridge && e != Shrinkage:
		return 0, badOption("the %v estimator takes no amount", e)
	case e == Shrinkage && !(a > 0 && a <= 1):
		return 0, badOption("the shrinkage is %g; it must be above 0 and at most 1", a)
	case !(a > 0 && a <= math.MaxFloat64):
		return 0, badOption("the ridge is %g; it must be positive and finite", a)
	}
	return a, nil
}

// moments is what the estimators need to know of a set of n samples.
type moments struct {
	n, d  int
	mean  []float64
	rows  kernels.Matrix // Y, (n−1)×d, for which YᵀY is the scatter about the mean
	trace float64        // of the scatter
	// kurtosis is Σ (‖xᵢ − mean‖²/trace)².
	kurtosis float64
}

// measure fills rows from the samples in x.
//
// The centred samples cᵢ sum to zero, so the n − 1 rows cᵢ − cₙ/(√n + 1) have the
// same scatter. They are reached through differences from the last sample, which
// are exactly zero for a constant feature and lose nothing to a large offset.
func measure(k *kernels.Workspace, s *stack, rows kernels.Matrix, x []float64) (moments, error) {
	n, d := rows.Dims()
	n++
	need(len(x) == n*d)
	m := moments{n: n, d: d, mean: s.Zeros(d), rows: rows}
	last, shift, squares := x[(n-1)*d:], m.mean, s.Take(n)
	for i := range n - 1 {
		row := rows.Row(i)
		copy(row, x[i*d:])
		k.AddScaled(row, -1, last)
		k.AddScaled(shift, 1/float64(n), row)
	}
	root := math.Sqrt(float64(n))
	for i := range n - 1 {
		squares[i] = k.SqDistance(rows.Row(i), shift)
		k.AddScaled(rows.Row(i), -root/(root+1), shift)
	}
	squares[n-1] = k.Dot(shift, shift)
	k.AddScaled(m.mean, 1, last)
	for _, square := range squares {
		m.trace += square
	}
	if !(m.trace > 0x1p-900 && m.trace < 0x1p900) {
		return m, unusable(x, d)
	}
	k.Scale(squares, 1/m.trace, squares)
	m.kurtosis = k.Dot(squares, squares)
	return m, nil
}

// scatter is measure without the rows: it sets the upper triangle of dst to their scatter,
// divided by its trace.
func (e Estimator) scatter(k *kernels.Workspace, s *stack, dst kernels.Matrix, x []float64) (moments, error) {
	d, _ := dst.Dims()
	m := moments{n: len(x) / d, d: d, mean: s.Take(d)}
	k.Scatter(dst, m.mean, kernels.View(m.n, d, d, x))
	for p := range d {
		m.trace += dst.Row(p)[p]
	}
	if !(m.trace > 0x1p-900 && m.trace < 0x1p900) {
		return m, unusable(x, d)
	}
	scaleAndShift(k, dst, 1/m.trace, 0)
	for i := 0; i < m.n && e == LedoitWolf; i++ {
		share := k.SqDistance(x[i*d:][:d], m.mean) / m.trace
		m.kurtosis += share * share
	}
	return m, nil
}

// unusable says why the variance of the samples in x is out of range.
func unusable(x []float64, d int) error {
	identical := true
	for i, v := range x {
		if math.IsNaN(0 * v) {
			return fault(linalg.ErrNotFinite, fmt.Sprintf("feature %d of sample %d is %g", i%d, i/d, v))
		}
		identical = identical && v == x[i%d]
	}
	if identical {
		return fault(ErrNoVariance, "all its samples are identical")
	}
	return fault(linalg.ErrOverflow, "its variance is too large or too small for float64; rescale the data")
}

// estimate returns the α and δ of the covariance α·YᵀY + δ·I. The upper triangle of
// gram is that of YᵀY or of Y·Yᵀ, which have the same norm, divided by the trace.
func (e Estimator) estimate(k *kernels.Workspace, a float64, m *moments, gram kernels.Matrix) (alpha, delta float64) {
	n, d := float64(m.n), float64(m.d)
	alpha = 1 / (n - 1)
	switch e {
	case Ridge:
		return alpha, a * alpha * m.trace
	case Empirical:
		return 1 / n, 0
	case LedoitWolf:
		alpha, a = 1/n, shrink.LedoitWolf(m.n, m.d, sqNormUpper(k, gram), m.kurtosis)
	case OAS:
		alpha, a = 1/n, shrink.OAS(m.n, m.d, sqNormUpper(k, gram))
	}
	return (1 - a) * alpha, a * alpha * m.trace / d
}

// sqNormUpper returns ‖A‖² for the symmetric matrix in the upper triangle of a.
func sqNormUpper(k *kernels.Workspace, a kernels.Matrix) (sum float64) {
	n, _ := a.Dims()
	for i := range n {
		row := a.Row(i)[i:]
		sum += 2*k.Dot(row, row) - row[0]*row[0]
	}
	return sum
}
