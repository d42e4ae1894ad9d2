package compare

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// svmTol bounds the violation of the optimality condition, in units of the margin
// or, if that is less, of the most that one point can add to a decision value.
// Differences of unit-length images add a thousandth of the margin, and an absolute
// bound would stop before their support vectors are known.
const svmTol = 1e-5

// trainSVM returns cᵢ = αᵢ·yᵢ for the soft-margin machine with a bias, given
// labels y of ±1. It minimises ½·cᵀ·K·c − yᵀ·c subject to Σc = 0 and
// 0 ≤ αᵢ ≤ cost, two coefficients at a time: the one that most wants to rise,
// and the partner whose fall gains most.
func trainSVM(ctx context.Context, k *kernels.Workspace, gram matrix, y []float64, cost float64) ([]float64, error) {
	n := len(y)
	c, low, high, diagonal := make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
	for i := range n {
		low[i], high[i], diagonal[i] = min(0, cost*y[i]), max(0, cost*y[i]), gram.Row(i)[i]
	}
	tol := max(svmTol*min(1, cost*slices.Max(diagonal)), 1e-13)
	residual := slices.Clone(y) // y − K·c
	for range 100_000 + 200*n {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		up, most := 0, math.Inf(-1)
		for i, r := range residual {
			if r > most && c[i] < high[i] {
				up, most = i, r
			}
		}
		row, down, gain, step := gram.Row(up), -1, 0.0, 0.0
		for j, r := range residual {
			if slope := most - r; slope > tol && c[j] > low[j] {
				curvature := max(diagonal[up]+diagonal[j]-2*row[j], 1e-300)
				if slope*slope > gain*curvature {
					down, gain, step = j, slope*slope/curvature, slope/curvature
				}
			}
		}
		if down < 0 {
			return c, nil
		}
		step = min(step, high[up]-c[up], c[down]-low[down])
		c[up], c[down] = min(c[up]+step, high[up]), max(c[down]-step, low[down])
		k.AddScaled(residual, -step, row)
		k.AddScaled(residual, step, gram.Row(down))
	}
	return nil, fmt.Errorf("the support vector machine %w", linalg.ErrNoConvergence)
}
