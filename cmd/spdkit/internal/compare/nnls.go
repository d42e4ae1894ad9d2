package compare

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// nnlsTol bounds the duality gap, as a share of the largest squared length.
const nnlsTol = 1e-12

// nnls minimises ‖z‖² for z = Σ xᵢ·pᵢ over x ≥ 0, where the weights of the rows
// of points before split add up to 1, and so do those of the rest. At the
// minimum every row in use has the least pᵢᵀ·z of its side.
//
// It is Lawson and Hanson's method with the two sums held exactly. The factor is
// that of pᵢᵀ·pⱼ plus a constant for rows of one side, which changes nothing
// while the sums hold and makes the matrix definite.
type nnls struct {
	k       *kernels.Workspace
	points  matrix
	split   int
	scale   float64 // the largest squared length, and that constant
	rows    []int   // those in use
	weights []float64
	factor  *factor
}

// nearestPoints solves the problem of nnls, and returns x and z.
func nearestPoints(k *kernels.Workspace, points matrix, split int) (x, z []float64, err error) {
	n, dim := points.Dims()
	s := nnls{k: k, points: points, split: split, factor: newFactor(k, min(n, dim+2))}
	for i := range n {
		s.scale = max(s.scale, k.Dot(points.Row(i), points.Row(i)))
	}
	if s.scale == 0 {
		s.scale = 1
	}
	s.admit(0, 1)
	s.admit(split, 1)
	x, z = make([]float64, n), make([]float64, dim)
	slopes := make([]float64, n)
	for range 100 * n {
		clear(x)
		clear(z)
		for a, i := range s.rows {
			x[i] = s.weights[a]
			k.AddScaled(z, x[i], points.Row(i))
		}
		k.MulVec(slopes, points, z)
		first, firstGap := steepest(slopes[:split], x[:split])
		second, secondGap := steepest(slopes[split:], x[split:])
		if secondGap > firstGap {
			first = split + second
		}
		if firstGap+secondGap <= nnlsTol*s.scale || !s.admit(first, 0) {
			return x, z, nil
		}
		if s.settle(); !slices.Contains(s.rows, first) {
			return x, z, nil // what was left to gain is lost in rounding
		}
	}
	return nil, nil, fmt.Errorf("the search for the nearest points of two hulls %w", linalg.ErrNoConvergence)
}

// steepest returns the row of least slope, and how far that lies below the
// weighted mean.
func steepest(slopes, weights []float64) (row int, gap float64) {
	row = floats.MinIdx(slopes)
	return row, floats.Dot(slopes, weights) - slopes[row]
}

func (s *nnls) side(row int) int {
	if row < s.split {
		return 0
	}
	return 1
}

// admit puts row j in use, unless it depends on those that are.
func (s *nnls) admit(j int, weight float64) bool {
	p, column := s.points.Row(j), make([]float64, len(s.rows))
	for a, i := range s.rows {
		column[a] = s.k.Dot(s.points.Row(i), p)
		if s.side(i) == s.side(j) {
			column[a] += s.scale
		}
	}
	pivot := s.factor.reduce(column, s.k.Dot(p, p)+s.scale)
	if pivot <= 1e-14*s.scale || s.factor.n == height(s.factor.u) {
		return false
	}
	s.factor.add(column, pivot)
	s.rows, s.weights = append(s.rows, j), append(s.weights, weight)
	return true
}

// settle minimises over the rows in use, dropping those whose weight reaches zero.
func (s *nnls) settle() {
	for {
		best := s.unsigned()
		step, at := math.Inf(1), -1
		for a, x := range s.weights {
			if best[a] < 0 && x/(x-best[a]) < step {
				step, at = x/(x-best[a]), a
			}
		}
		if at < 0 {
			s.weights = best
			return
		}
		for a, x := range s.weights {
			s.weights[a] = max(0, x+step*(best[a]-x))
		}
		s.factor.remove(at)
		s.rows, s.weights = slices.Delete(s.rows, at, at+1), slices.Delete(s.weights, at, at+1)
	}
}

// unsigned returns the best weights of any sign: H⁻¹·E·μ, where E marks the
// sides and the two multipliers μ make the sums 1.
func (s *nnls) unsigned() []float64 {
	var solved [2][]float64
	var sums [2][2]float64 // Eᵀ·H⁻¹·E
	for side := range solved {
		y := make([]float64, len(s.rows))
		for a, i := range s.rows {
			if s.side(i) == side {
				y[a] = s.scale
			}
		}
		s.factor.solve(y)
		for a, i := range s.rows {
			sums[s.side(i)][side] += y[a]
		}
		solved[side] = y
	}
	det := sums[0][0]*sums[1][1] - sums[0][1]*sums[1][0]
	s.k.Scale(solved[0], (sums[1][1]-sums[0][1])/det, solved[0])
	s.k.AddScaled(solved[0], (sums[0][0]-sums[1][0])/det, solved[1])
	return solved[0]
}
