package linalg

import (
	"math"

	"github.com/spdkit/spdkit/internal/micro"
)

// eigenInLanes stores eigenvalues and, if wanted, eigenvectors.
func eigenInLanes(g *group, b *job) (left laneSet) {
	whitened := b.by.m != nil
	if whitened {
		g.mirror(g.n, micro.Upper, g.a)
		g.congruence(g.a, &b.by, g.a)
	}
	left = g.diagonalize(b.vectors != nil)
	if whitened {
		left |= g.small(0x1p-26, true) // its diagonal is gone, so only half the digits are kept
	} else {
		left |= g.outside(b, ^left)
	}
	for lane := range g.count {
		if !left.has(lane) {
			g.storeEigen(b, lane)
		}
	}
	return left
}

// diagonalize leaves the eigenvalues of the upper triangle of a in d and, if wanted, the
// eigenvectors in the rows of z. It returns the lanes in which that failed.
func (g *group) diagonalize(vectors bool) laneSet {
	if g.n == 3 {
		g.set.LaneScale(3, g.a, g.scale)
		g.set.LaneEigen3(g.a, g.d, g.z)
		return g.unscale()
	}
	g.reduce()
	return g.iterate(vectors)
}

// iterate is the rest of diagonalize after reduce.
func (g *group) iterate(vectors bool) (failed laneSet) {
	n, lanes, z := g.n, g.lanes, g.z[:0]
	if vectors {
		z = g.z
		setIdentity(z, n, lanes)
		for i := 2; i < n; i++ {
			g.set.LaneReflect(i, z, n, g.a[i*n*lanes:], g.tau[i*lanes:])
		}
	}
	if g.set.LaneQL(n, g.d, g.e, z); g.set.MaxAbs(g.e) != 0 {
		for lane := range lanes {
			if g.laneMax(g.e, lane) != 0 {
				failed |= 1 << lane
			}
		}
	}
	return failed | g.unscale()
}

// unscale multiplies the eigenvalues by their scales, and returns the lanes where that may
// overflow or the matrix was not finite.
func (g *group) unscale() (failed laneSet) {
	g.set.LaneRow(g.n, 1, g.d, g.ones, g.scale, 0, g.d, 0)
	for lane, scale := range g.scale {
		if !(scale < 0x1p1000) {
			failed |= 1 << lane
		}
	}
	return failed
}

// small returns the lanes with an eigenvalue, or with signed its size, of at most bound·scale.
func (g *group) small(bound float64, signed bool) (lanes laneSet) {
	var sign uint64
	if signed {
		sign = 1 << 63
	}
	for lane, scale := range g.scale {
		for i := lane; i < len(g.d); i += g.lanes {
			if math.Float64frombits(math.Float64bits(g.d[i])&^sign) <= bound*scale {
				lanes |= 1 << lane
			}
		}
	}
	return lanes
}

// outside returns those of the lanes whose eigenvalues may be inaccurate or outside the
// domain. No entry reaches twice the scale, and a graded matrix has a small eigenvalue, so
// most need no second look.
func (g *group) outside(b *job, lanes laneSet) (left laneSet) {
	switch p := b.src.precision; b.within {
	case exponents:
		for lane, scale := range g.scale {
			if scale <= 2 {
				lanes &^= 1 << lane
			}
		}
	case normwise:
		return 0
	case anySymmetric:
		lanes &= g.small(64/gradedRatio, true)
	default:
		lanes &= g.small(2*max(1/gradedRatio, p.ceiling(g.n)), false)
	}
	for lane := 0; lanes != 0 && lane < g.lanes; lane++ {
		switch {
		case !lanes.has(lane):
		case lane >= g.count || b.within.restricted() && g.scale[lane] <= 0x1p-1022:
			left |= 1 << lane
		default:
			if d := g.diagonal(b.src, lane); d.graded(b.within) || !b.within.settles(g.d[lane:], g.lanes, g.n, b.src.precision, d) {
				left |= 1 << lane
			}
		}
	}
	return left
}

// applyToValues stores f of the diagonalised matrices but for the lanes that are left, and
// returns those with any others that it could not do.
func (g *group) applyToValues(b *job, left laneSet) laneSet {
	if left |= g.outside(b, ^left); left&g.held() == g.held() {
		return left
	}
	for lane := 0; left != 0 && lane < g.lanes; lane++ {
		for i := lane; left.has(lane) && i < len(g.d); i += g.lanes {
			g.d[i] = 1
		}
	}
	if b.f.eval(g.set, g.d); !is(b.f, Log) {
		left |= g.notFinite(g.d)
	}
	g.gram(g.a, g.d, g.z, micro.Whole)
	g.store(b.dst, g.a, ^left)
	return left
}

// storeEigen writes a lane's eigenpairs, ascending.
func (g *group) storeEigen(b *job, lane int) {
	n, lanes, i := g.n, g.lanes, g.first+lane
	for j := range n {
		g.rank[j] = j*lanes + lane
	}
	sortByValue(g.rank, g.d)
	for j, at := range g.rank {
		b.values[i*n+j] = g.d[at]
		if b.vectors == nil {
			continue
		}
		column, vector := b.vectors[i*n*n+j:], g.z[(at-lane)*n+lane:]
		for p := range n {
			column[p*n] = vector[p*lanes]
		}
	}
}
