package linalg

import (
	"math"

	"github.com/spdkit/spdkit/internal/micro"
)

// factor sets z to the Cholesky factor of a with its diagonal stretched, and r to the
// reciprocals of its diagonal. It returns the lanes that have none.
func (g *group) factor(stretch float64) (left laneSet) {
	g.set.LaneCholesky(g.n, g.z, g.a, g.r, stretch)
	for lane, last := range g.r[(g.n-1)*g.lanes:] {
		if !(last > 0 && last <= math.MaxFloat64) {
			left |= 1 << lane
		}
	}
	return left
}

// checkInLanes leaves the matrices that are not clearly in the job's restricted domain. On a
// unit diagonal, C − τ·I has a factor just if every eigenvalue of C is above τ.
func checkInLanes(g *group, b *job) laneSet {
	if b.within == semidefinite {
		return g.factor(b.src.precision.lift(g.n))
	}
	return g.factor(1 - 2*b.src.precision.ceiling(g.n))
}

func logDetInLanes(g *group, b *job) laneSet {
	left := checkInLanes(g, b) | g.factor(1)
	g.set.Log(g.r)
	g.set.LaneRow(1, g.n, g.lo, g.ones, g.ones, 0, g.r, 1)
	g.set.Scale(b.logDets[g.first:][:g.count], -2, g.lo)
	return left
}

func choleskyInLanes(g *group, b *job) laneSet {
	left := checkInLanes(g, b) | g.factor(1)
	for i := 1; i < g.n; i++ {
		clear(g.z[i*g.n*g.lanes:][:i*g.lanes])
	}
	g.store(b.dst, g.z, ^left)
	return left
}

// invertInLanes takes A⁻¹ = Vᵀ·diag(r)²·V, where diag(r)·V = U⁻ᵀ and V has a unit diagonal.
func invertInLanes(g *group, b *job) laneSet {
	left := checkInLanes(g, b) | g.factor(1)
	n, lanes, v := g.n, g.lanes, g.y
	for i, r := range g.r {
		g.e[i], g.d[i] = -r, r*r
	}
	// A pivot that is its own diagonal entry needs no root, so a diagonal matrix is inverted exactly.
	for i := range n {
		for lane, entry := range g.a[i*(n+1)*lanes:][:lanes] {
			if d := &g.d[i*lanes+lane]; entry**d < 1+0x1p-50 {
				*d = 1 / entry
			}
		}
	}
	setIdentity(v, n, lanes)
	for i := 1; i < n; i++ {
		g.set.LaneRow(i, i, v[i*n*lanes:], g.e, g.z[i*lanes:], n, v, n)
	}
	g.gram(g.a, g.d, v, micro.Lower)
	left |= g.notFinite(g.a)
	g.store(b.dst, g.a, ^left)
	return left
}
