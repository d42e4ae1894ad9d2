package spd

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// MeanOptions configure Mean and Median. The zero value is the default.
type MeanOptions struct {
	Engine *kernels.Engine // nil means the default
	// Weights has one number for each matrix; none is negative and not all are zero.
	// They are normalised to sum to 1. Nil means equal weights.
	Weights []float64
	// Tol is the residual at which an iteration stops. Zero means 10⁻¹⁰. An iteration
	// whose residual has stopped falling, at the rounding level of its data, has converged too.
	Tol float64
	// MaxIterations bounds the passes over the matrices. Zero means 500.
	MaxIterations int
	// Progress, if set, is told the passes done out of MaxIterations.
	Progress func(done, total int)
}

// Convergence says how an iteration ended. It is zero for a closed form.
type Convergence struct {
	// Iterations counts the passes over the matrices.
	Iterations int
	// Residual is the length of the step that remains, relative to the result. For
	// the Riemann mean C it is ‖Σ wᵢ·log(C^−½·Aᵢ·C^−½)‖, which bounds the distance
	// from the exact mean.
	Residual float64
}

// Mean sets dst to the weighted mean of a: the matrix that minimises the weighted
// sum of squared distances. That is the Karcher mean for Riemann, the arithmetic
// mean for Euclid and the harmonic mean for Harmonic.
//
// For KL and Jeffreys it minimises the sum of the divergences from the matrices,
// which gives the arithmetic mean, and the Riemann midpoint of that and the
// harmonic mean. Thompson has no mean.
//
// If an iteration stops short of the tolerance, dst holds its last estimate and
// the error wraps [linalg.ErrNoConvergence].
func Mean(ctx context.Context, dst *mat.SymDense, m Metric, a linalg.Collection, opts MeanOptions) (Convergence, error) {
	g, err := m.geometryWith("mean", func(g *geometry) bool { return g.mean != nil })
	if err != nil {
		return Convergence{}, err
	}
	return iterate(m, a, "mean", opts, func(w *linalg.Workspace, it *iteration) error { return g.mean(ctx, w, g, dst, a, it) })
}

// iteration is the weights and the stopping rule of a mean or median.
type iteration struct {
	Convergence
	weights     []float64
	tol, enough float64 // the residual aimed for, and the one accepted after a stall
	limit       int
	progress    func(done, total int)
	best        float64
	stalls      int // passes since the best residual
}

// iteration checks the options that say when to stop.
func (opts MeanOptions) iteration() (*iteration, error) {
	it := &iteration{tol: cmp.Or(opts.Tol, 1e-10), enough: 1e-6, limit: cmp.Or(opts.MaxIterations, 500), progress: opts.Progress, best: math.Inf(1)}
	switch {
	case !(it.tol > 0):
		return it, badOption("the tolerance is %g; it must be positive", it.tol)
	case it.limit < 0:
		return it, badOption("the iteration limit is %d; it must be positive", it.limit)
	}
	return it, nil
}

// roundingLevel tells the iteration about how much rounding moves its residual.
func (it *iteration) roundingLevel(noise float64) { it.enough = max(it.enough, min(4*noise, 0.01)) }

// iterate checks the options, runs f, and reports how its iteration ended.
func iterate(m Metric, a linalg.Collection, what string, opts MeanOptions, f func(*linalg.Workspace, *iteration) error) (Convergence, error) {
	it, err := opts.iteration()
	if argument.Len(a) == 0 {
		err = ErrEmpty
	}
	if err == nil {
		it.weights, err = normalized(opts.Weights, a.Len())
	}
	// Under Euclid, dense matrices need less room than they take themselves, and asking for it would be much of the work.
	if _, dense := a.(*linalg.Batch); err == nil && !(dense && m == Euclid) {
		err = memory.Check(fmt.Sprintf("a %s of order %d", what, a.Dim()), 6, a.Dim(), a.Dim())
	}
	if err == nil {
		err = linalg.With(opts.Engine, func(w *linalg.Workspace) error { return f(w, it) })
	}
	if err == nil && !it.converged() {
		advice := "allow more iterations or a larger tolerance"
		if it.stalls >= patience {
			advice = "it has stopped falling, so the matrices are too nearly singular to fix one; estimate them with shrinkage, or allow a larger tolerance"
		}
		err = fmt.Errorf("the %v %s %w: the residual is %.3g after %d iterations, and the tolerance %g; %s",
			m, what, linalg.ErrNoConvergence, it.Residual, it.Iterations, it.tol, advice)
	}
	return it.Convergence, err
}

// done counts a pass that ended with the given residual, and reports whether to stop.
func (it *iteration) done(residual float64) bool {
	it.Iterations++
	it.Residual = residual
	if it.stalls++; residual < it.best {
		it.best, it.stalls = residual, 0
	}
	if it.progress != nil {
		it.progress(it.Iterations, it.limit)
	}
	return it.converged() || it.Iterations >= it.limit
}

// patience is how many passes without a better residual show that it has stopped.
const patience = 6

func (it *iteration) converged() bool {
	return it.Residual <= it.tol || it.stalls >= patience && it.Residual <= it.enough
}

// normalized returns n weights that sum to 1.
func normalized(weights []float64, n int) ([]float64, error) {
	need(weights == nil || len(weights) == n)
	most := 0.0
	for i, x := range weights {
		if !(x >= 0 && x <= math.MaxFloat64) {
			return nil, badOption("weight %d is %g; weights must be finite and not negative", i, x)
		}
		most = max(most, x)
	}
	if weights != nil && most == 0 {
		return nil, badOption("all the weights are zero")
	}
	result, sum := make([]float64, n), 0.0
	for i := range result {
		if result[i] = 1; weights != nil {
			result[i] = weights[i] / most
		}
		sum += result[i]
	}
	for i := range result {
		result[i] /= sum
	}
	return result, nil
}
