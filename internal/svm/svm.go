// Package svm trains support vector machines: by the dual problem for any kernel, and in time
// linear in the items for the inner product.
package svm

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/progress"
	"github.com/spdkit/spdkit/kernels"
)

// tolerance bounds the violation of the optimality condition, in units of the margin
// or, if that is less, of the most that one point can add to a decision value.
// Differences of unit-length images add a thousandth of the margin, and an absolute
// bound would stop before their support vectors are known.
const tolerance = 1e-5

var errNoConvergence = errors.New("the support vector machine did not converge; scale the data down, or lower its cost")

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
func (p Problem) Solve(ctx context.Context, k *kernels.Workspace, tell progress.Func) (c []float64, bias float64, err error) {
	n, diagonal := len(p.Y), p.Diagonal
	c, low, high := make([]float64, n), make([]float64, n), make([]float64, n)
	for i, y := range p.Y {
		low[i], high[i] = min(0, p.Cost[i]*y), max(0, p.Cost[i]*y)
	}
	tol := max(tolerance*min(1, slices.Max(p.Cost)*slices.Max(diagonal)), 1e-13)
	residual := slices.Clone(p.Y) // y − K·c
	for iteration := range 10_000_000 + 200*n {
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
		if iteration%256 == 0 {
			tell.Digits(most-residual[down], tol)
		}
		step = min(step, high[up]-c[up], c[down]-low[down])
		c[up], c[down] = min(c[up]+step, high[up]), max(c[down]-step, low[down])
		k.AddScaled(residual, -step, row)
		k.AddScaled(residual, step, p.Row(down))
	}
	return nil, 0, errNoConvergence
}

// kernelValues bounds the kernel values that a problem holds: 128 MB.
var kernelValues = 1 << 24

// OnRows returns the problem of the rows of x under [Kernel]. A kernel matrix too large to hold is
// computed a row at a time, and the oldest rows make room.
func OnRows(k *kernels.Workspace, x kernels.Matrix, gamma float64, y, cost []float64) Problem {
	n, d := x.Dims()
	height := n
	if n > kernelValues/n {
		height = 1
	}
	blocks, diagonal := map[int]kernels.Matrix{}, slices.Repeat([]float64{1}, n)
	var held []int
	for i := 0; i < n && gamma == 0; i++ {
		diagonal[i] = k.Dot(x.Row(i), x.Row(i))
	}
	return Problem{Diagonal: diagonal, Y: y, Cost: cost, Row: func(i int) []float64 {
		first := i - i%height
		block, ok := blocks[first]
		if !ok {
			if len(held) > kernelValues/n {
				delete(blocks, held[0])
				held = held[1:]
			}
			block = mats.Zeros(height, n)
			Kernel(k, block, x.Slice(first, first+height, 0, d), x, gamma)
			blocks[first], held = block, append(held, first)
		}
		return block.Row(i - first)
	}}
}

// Kernel sets dst to exp(−γ·‖a − b‖²) for the rows of a and b, or to their inner products if γ is 0.
func Kernel(k *kernels.Workspace, dst, a, b kernels.Matrix, gamma float64) {
	if gamma == 0 {
		k.Mul(dst, 1, a, b.T(), 0)
		return
	}
	k.SqDistances(dst, a, b)
	rows, _ := dst.Dims()
	for i := range rows {
		for j, v := range dst.Row(i) {
			dst.Row(i)[j] = math.Exp(-gamma * v)
		}
	}
}

// OnGram returns the problem of a whole kernel matrix.
func OnGram(gram kernels.Matrix, y, cost []float64) Problem {
	diagonal := make([]float64, len(y))
	for i := range diagonal {
		diagonal[i] = gram.Row(i)[i]
	}
	return Problem{gram.Row, diagonal, y, cost}
}
