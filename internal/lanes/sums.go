package lanes

import (
	"math"
	"slices"

	"github.com/spdkit/spdkit/internal/single"
)

// MostForSums is the largest order that SumLogSquares and SumRoots take, since a determinant must stay in range.
const MostForSums = 100

// LogRatios returns the logarithms of the eigenvalues of y, which it overwrites. It passes the lanes in
// which they span more than wide, or are all so close to 1 that their rounding shows.
func (g *Group) LogRatios(y Matrix, wide float64) Vector {
	g.reduce(&y)
	g.pass(g.logEigenvalues(&y, math.Log(wide)))
	return append(g.NewVector(g.n)[:0], g.d...)
}

// logEigenvalues leaves those of a reduced matrix in g.d and the sums of their squares in g.lo. It
// returns the lanes in which they are close, or span more than wide.
func (g *Group) logEigenvalues(y *Matrix, wide float64) (failed laneSet) {
	_, failed = g.diagonalize(y, false)
	failed |= g.small(0, false)
	g.set.Log(g.d)
	g.set.LaneDot(g.lo, g.d, g.d)
	for lane, sum := range g.lo {
		if sum < float64(g.n)*single.CloseRatio*single.CloseRatio {
			failed |= 1 << lane
		} else if sum > wide*wide/2 {
			if logs := g.own(g.work, g.d, lane); slices.Max(logs)-slices.Min(logs) > wide || !(g.scale[lane] > 0x1p-900) {
				failed |= 1 << lane
			}
		}
	}
	return failed
}

// sumByPoles returns the sum of LaneLogSquares under a rule, and Σ log λ, for a reduced matrix divided by
// its new scale. It also returns the lanes that have an eigenvalue under least, after that division.
func (g *Group) sumByPoles(rule *single.Rule, least float64) (sum, logDet Vector, failed laneSet) {
	g.set.LaneBounds(g.n, g.d, g.e, g.r, g.scale, g.lo, g.work)
	for lane, lo := range g.lo {
		if !(lo > least && single.InPoleRange(g.scale[lane])) {
			failed, g.lo[lane] = failed|1<<lane, 1
		}
	}
	sum, logDet = g.NewVector(1), g.r[:g.lanes]
	g.set.LaneLogSquares(g.n, rule.Store(g.poles, g.weights, g.lo), g.d, g.e, g.poles, g.weights, sum, logDet, g.work)
	return sum, logDet, failed
}

// SumLogSquares returns Σ log² λ over the eigenvalues of y, which it overwrites. It passes lanes
// as LogRatios does.
func (g *Group) SumLogSquares(y Matrix) Vector {
	const wide = 7 * math.Ln10 // log WideRatio
	g.reduce(&y)
	if g.n <= 3 {
		g.pass(g.logEigenvalues(&y, wide))
		return append(g.NewVector(1)[:0], g.lo...)
	}
	sum, logDet, failed := g.sumByPoles(single.LogRule(), 0.25/single.WideRatio) // the bound is low by about that
	g.pass(failed)
	copy(g.shift, g.scale)
	g.set.Log(g.shift)
	var small laneSet
	for lane, shift := range g.shift {
		sum[lane] += shift * (2*logDet[lane] + float64(g.n)*shift)
		// The sum has an absolute error, which would show in a small result.
		if !(sum[lane] > float64(g.n)/32) {
			small |= 1 << lane
		}
	}
	if again := small & g.open; again != 0 {
		g.pass(again & g.logEigenvalues(&y, wide))
		g.blend(sum, g.lo, again)
	}
	return sum
}

// SumRoots returns Σ √λ over the eigenvalues of a semidefinite y, which it overwrites, and about how
// much that errs. Rows of zeros cost no digits, but any other small eigenvalue does.
//
// With φ(t) = Σ log((λ + t)/(1 + t)), Σ (√λ − 1) = ∫ φ(t)/√t dt/2π. That is φ(0)/2, plus a quarter of what
// LaneLogSquares sums when it is given the poles of the root.
func (g *Group) SumRoots(y Matrix) (sum, noise Vector) {
	const epsilon = 0x1p-52
	n, extra := float64(g.n), g.Trace(y)
	// A row of zeros gets the mean eigenvalue instead, whose root is taken off at the end.
	for lane, trace := range extra {
		extra[lane] = 0
		for i := len(y.x) - g.lanes + lane; i >= 0 && y.x[i] == 0; i -= (g.n + 1) * g.lanes {
			y.x[i] = trace / n
			extra[lane] += math.Sqrt(trace / n)
		}
	}
	g.reduce(&y)
	noise = g.NewVector(1)
	if g.n <= 3 {
		_, failed := g.diagonalize(&y, false)
		g.pass(failed | g.small(0, false))
		for i, value := range g.d {
			g.d[i] = math.Sqrt(value)
		}
		sum = g.Sum(g.d)
		for lane, scale := range g.scale {
			if !single.InPoleRange(scale) {
				g.Pass(lane)
			}
			sum[lane], noise[lane] = sum[lane]-extra[lane], 2*epsilon*scale/slices.Min(g.own(g.work, g.d, lane))
		}
		return sum, noise
	}
	sum, logDet, failed := g.sumByPoles(single.SqrtRule(), single.Resolved(g.n))
	g.pass(failed)
	for lane, scale := range g.scale {
		root := math.Sqrt(scale)
		sum[lane] = root*(n+logDet[lane]/2+sum[lane]/4) - extra[lane]
		noise[lane] = epsilon * root * (4*n + 0.5/math.Sqrt(g.lo[lane]))
	}
	return sum, noise
}
