// Package svm solves the dual problem of a support vector machine.
package svm

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/spdkit/spdkit/kernels"
)

// tolerance bounds the violation of the optimality condition, in units of the margin
// or, if that is less, of the most that one point can add to a decision value.
// Differences of unit-length images add a thousandth of the margin, and an absolute
// bound would stop before their support vectors are known.
const tolerance = 1e-5

// Problem is a soft-margin machine with a bias.
type Problem struct {
	// Row returns a row of the kernel matrix K. The last two that it returned must stay valid.
	Row      func(i int) []float64
	Diagonal []float64
	// Y holds the labels, ±1, and Cost the bound on each αᵢ.
	Y, Cost []float64
}

// Solve returns cᵢ = αᵢ·yᵢ and the bias. It minimises ½·cᵀ·K·c − yᵀ·c subject to Σc = 0 and
// 0 ≤ αᵢ ≤ costᵢ, two coefficients at a time: the one that most wants to rise,
// and the partner whose fall gains most.
func (p Problem) Solve(ctx context.Context, k *kernels.Workspace) (c []float64, bias float64, err error) {
	n, diagonal := len(p.Y), p.Diagonal
	c, low, high := make([]float64, n), make([]float64, n), make([]float64, n)
	for i, y := range p.Y {
		low[i], high[i] = min(0, p.Cost[i]*y), max(0, p.Cost[i]*y)
	}
	tol := max(tolerance*min(1, slices.Max(p.Cost)*slices.Max(diagonal)), 1e-13)
	residual := slices.Clone(p.Y) // y − K·c
	for range 10_000_000 + 200*n {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		up, most := 0, math.Inf(-1)
		for i, r := range residual {
			if r > most && c[i] < high[i] {
				up, most = i, r
			}
		}
		row, down, gain, step := p.Row(up), -1, 0.0, 0.0
		for j, r := range residual {
			if slope := most - r; slope > tol && c[j] > low[j] {
				curvature := max(diagonal[up]+diagonal[j]-2*row[j], 1e-300)
				if slope*slope > gain*curvature {
					down, gain, step = j, slope*slope/curvature, slope/curvature
				}
			}
		}
		if down < 0 {
			// The bias lies between the residuals that can rise and those that can fall.
			least := math.Inf(1)
			for j, r := range residual {
				if c[j] > low[j] {
					least = min(least, r)
				}
			}
			return c, (most + least) / 2, nil
		}
		step = min(step, high[up]-c[up], c[down]-low[down])
		c[up], c[down] = min(c[up]+step, high[up]), max(c[down]-step, low[down])
		k.AddScaled(residual, -step, row)
		k.AddScaled(residual, step, p.Row(down))
	}
	return nil, 0, errors.New("the support vector machine did not converge; scale the data down, or lower its cost")
}

// OnGram returns the problem of a whole kernel matrix.
func OnGram(gram kernels.Matrix, y, cost []float64) Problem {
	diagonal := make([]float64, len(y))
	for i := range diagonal {
		diagonal[i] = gram.Row(i)[i]
	}
	return Problem{gram.Row, diagonal, y, cost}
}
