package lanes

import (
	"math"
	"slices"

	"github.com/spdkit/spdkit/internal/chebyshev"
	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/internal/single"
)

// gradedExponents returns the open lanes of a reduced matrix whose exponential is in unlike units.
func (g *Group) gradedExponents() (graded laneSet) {
	for lane, scale := range g.scale {
		if !(scale <= 4) && g.scales(lane).Graded(single.Exponents) {
			graded |= 1 << lane
		}
	}
	return graded & g.open
}

// bySeries returns the exponentials of reduced matrices, and those of the lanes that it has done.
func (g *Group) bySeries(a *Matrix, lanes laneSet) (result Matrix, done laneSet) {
	n, factor := g.n, g.lo
	result = g.newMatrix(whole)
	mark := g.w.Mark()
	d, e := append(g.NewVector(n)[:0], g.d...), append(g.NewVector(n)[:0], g.e...)
	copy(factor, g.scale)
	_, failed := chebyshev.Exp(g.set, n, n, result.x, d, e, factor, g.NewVector(n*n), g.work)
	g.w.Release(mark)
	g.set.LaneRestore(n, result.x, a.x, g.tau, g.work, g.ahead(a.x))
	g.set.LaneMirror(n, micro.Lower, result.x, factor, g.zeros)
	return result, lanes &^ laneSet(failed)
}

// bySquaring returns exp(A/2ᵏ) squared k times, and those of the lanes that it has done. A product does not
// depend on the units of its rows and columns, so even the smallest entries keep their digits.
func (g *Group) bySquaring(a Matrix, lanes laneSet) (result Matrix, done laneSet) {
	centre, step := g.Trace(a), g.NewVector(1)
	g.set.Scale(centre, 1/float64(g.n), centre)
	b := g.Filled(g.Add(1, a, 1, g.Scale(g.Identity(-1), centre)))
	square := g.Filled(g.SymmetricProduct(b, b))
	var squarings [micro.MaxLanes]int
	for lane, sum := range g.Inner(square, square) {
		if !(sum < 0x1p64) {
			lanes &^= 1 << lane
		} else if lanes.has(lane) { // No eigenvalue of B is over the fourth root of that sum.
			_, squarings[lane] = math.Frexp(math.Sqrt(math.Sqrt(sum)) / single.TaylorReach)
		}
		step[lane] = math.Ldexp(1, -squarings[lane])
	}
	g.Scale(b, step)
	g.Scale(g.Scale(square, step), step)
	cube := g.Filled(g.SymmetricProduct(square, b))
	fourth := g.Filled(g.SymmetricProduct(cube, b))
	// Taylor's series is summed as a polynomial in B⁴ whose coefficients are cubics in B.
	result = g.Identity(0)
	spare, terms := g.newMatrix(half), &single.TaylorTerms
	for k := len(terms) - 4; k >= 0; k -= 4 {
		if k < len(terms)-4 {
			result, spare.x = g.product(spare, result, fourth), result.x
		}
		g.set.Axpy2(result.x, terms[k+1], b.x, terms[k+2], square.x)
		result = g.Filled(g.Shift(g.Add(1, result, terms[k+3], cube), terms[k]))
	}
	g.set.Times(centre, step)
	g.set.Exp(g.Finite(centre))
	g.Scale(result, centre)
	for k := range slices.Max(squarings[:]) {
		next := g.Filled(g.product(spare, result, result))
		for lane, count := range squarings[:g.lanes] {
			if count <= k && lanes.has(lane) {
				g.blend(next.x, result.x, 1<<lane)
			}
		}
		result, spare.x = next, result.x
	}
	return result, lanes & g.open &^ g.notFinite(result.x)
}
