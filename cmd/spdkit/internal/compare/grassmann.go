package compare

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/linalg"
)

// A subspaceCost is a function of the span of some orthonormal rows.
type subspaceCost interface {
	value(w *linalg.Workspace, at matrix) (float64, error)
	// gradient returns the ordinary gradient with respect to the rows.
	gradient(w *linalg.Workspace, at matrix) (matrix, error)
}

const (
	armijo       = 0.1   // the share of the predicted decrease that a step must give
	shortestStep = 1e-10 // of a direction of unit length
)

// minimise takes up to the given number of Polak-Ribière+ conjugate gradient
// steps on the Grassmann manifold, and returns where they end. It stops early
// when no step lowers the cost.
func minimise(w *linalg.Workspace, cost subspaceCost, at matrix, iterations int) (matrix, error) {
	value, err := cost.value(w, at)
	if err != nil {
		return matrix{}, err
	}
	var direction, previous matrix
	step := 1.0
	for iteration := range iterations {
		gradient, err := cost.gradient(w, at)
		if err != nil {
			return matrix{}, err
		}
		gradient = tangent(w, at, gradient)
		square := mats.Inner(w.Kernels(), gradient, gradient)
		if square == 0 {
			break
		}
		if iteration > 0 {
			beta := (square - mats.Inner(w.Kernels(), gradient, previous)) / mats.Inner(w.Kernels(), previous, previous)
			direction = combine(w, -1, gradient, max(beta, 0), tangent(w, at, direction))
		}
		if iteration == 0 || mats.Inner(w.Kernels(), gradient, direction) >= 0 {
			direction = combine(w, -1, gradient, 0, gradient)
		}
		previous = gradient
		length := math.Sqrt(mats.Inner(w.Kernels(), direction, direction))
		slope := mats.Inner(w.Kernels(), gradient, direction) / length

		for first := true; ; first, step = false, step/2 {
			if step < shortestStep {
				return at, nil
			}
			next, err := retract(w, combine(w, 1, at, step/length, direction))
			if err != nil {
				return matrix{}, err
			}
			lower, err := cost.value(w, next)
			if err != nil {
				return matrix{}, err
			}
			if lower <= value+armijo*step*slope {
				at, value = next, lower
				if first {
					step *= 2
				}
				break
			}
		}
	}
	return at, nil
}

// tangent returns x without its part in the span of at.
func tangent(w *linalg.Workspace, at, x matrix) matrix {
	t := clone(w, x)
	w.Kernels().Mul(t, -1, product(w, x, at.T()), at, 1)
	return t
}

// retract returns the orthonormal rows nearest to z: (Z·Zᵀ)^(−1/2)·Z.
func retract(w *linalg.Workspace, z matrix) (matrix, error) {
	root := mat.NewSymDense(height(z), nil)
	w.Kernels().Gram(viewOfSym(root), z)
	if err := w.Apply(root, linalg.InvSqrt, root); err != nil {
		return matrix{}, err
	}
	return product(w, viewOfSym(root), z), nil
}
