package lanes

import (
	"math"
	"slices"

	"github.com/spdkit/spdkit/internal/single"
)

// reduce divides a by a power of two, and makes it tridiagonal unless its order is 2 or 3. That takes
// its lower triangle and its diagonal, of which a copy is kept.
func (g *Group) reduce(a *Matrix) {
	g.set.LaneScale(g.n, a.x, g.scale, g.diagonal)
	for lane := 0; a.narrow > 0 && lane < g.lanes; lane++ {
		if !(g.scale[lane] > 0x1p-900) { // It may have lost digits to underflow.
			g.Refuse(lane)
		}
	}
	if g.n != 2 && g.n != 3 {
		g.set.LaneReduce(g.n, a.x, g.d, g.e, g.tau, g.work, g.ahead(a.x))
	}
}

// original returns a copy of a reduced matrix as it was before.
func (g *Group) original(a *Matrix) Matrix {
	copied := g.Copy(*a)
	copied.form = half
	g.set.Copy(copied.x, (g.n+1)*g.lanes, g.diagonal, g.lanes, g.n, g.lanes)
	return copied
}

// scales summarises the diagonal that a lane's reduced matrix had.
func (g *Group) scales(lane int) single.Scales { return single.ScalesOf(g.diagonal[lane:], g.lanes) }

// basis returns the Qᵀ of a reduced matrix A = Q·T·Qᵀ.
func (g *Group) basis(a *Matrix) Matrix {
	z := g.Identity(1).x
	for i := 2; i < g.n; i++ {
		g.set.LaneReflect(i, z, g.n, a.x[i*g.n*g.lanes:], g.tau[i*g.lanes:])
	}
	return Matrix{x: z, form: whole}
}

// diagonalize leaves the eigenvalues of a reduced matrix in g.d, and returns its eigenvectors in
// rows, if they are wanted, with the lanes in which that failed.
func (g *Group) diagonalize(a *Matrix, vectors bool) (z []float64, failed laneSet) {
	n, lanes := g.n, g.lanes
	switch n {
	case 2:
		z = g.NewVector(4)
		g.set.LaneEigen2(a.x, g.d, z)
	case 3:
		z = g.NewVector(9)
		g.set.LaneEigen3(a.x, g.d, z)
	default:
		if vectors {
			z = g.basis(a).x
		}
		g.set.LaneQL(n, g.d, g.e, z)
		if g.set.MaxAbs(g.e) != 0 {
			for i, e := range g.e {
				if e != 0 {
					failed |= 1 << (i % lanes)
				}
			}
		}
	}
	g.set.LaneRow(n, 1, g.d, g.ones, g.scale, 0, g.d, 0)
	for lane, scale := range g.scale {
		if !(scale < 0x1p1000) { // an eigenvalue may overflow, or the matrix was not finite
			failed |= 1 << lane
		}
	}
	return z, failed
}

// small returns the lanes with an eigenvalue, or with signed its size, of at most bound·scale.
func (g *Group) small(bound float64, signed bool) (lanes laneSet) {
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

// clear returns the share of its scale above which an eigenvalue shows a matrix to be definite
// and not graded. No entry reaches twice the scale, and none on the diagonal is under the eigenvalue.
func (g *Group) clear(a *Matrix) float64 { return 2 * max(1/single.GradedRatio, g.ceiling(a)) }

// trusted looks at lanes that may have small eigenvalues, of which least gives a lower bound. It
// returns those in which the reduction has kept enough digits, and a matrix that must be definite is.
func (g *Group) trusted(dom single.Domain, a *Matrix, lanes laneSet, least func(lane int) float64) laneSet {
	var doubtful laneSet
	for rest := lanes; rest != 0; rest &= rest - 1 {
		lane := rest.first()
		switch d, least := g.scales(lane), least(lane); {
		case d.Graded(dom), dom.Restricted() && d.Floor() > 0 && least <= d.Floor():
			lanes &^= 1 << lane
		case dom != single.Definite:
		case !(least > max(float64(a.narrow), single.Resolved(g.n))*g.scale[lane]):
			lanes &^= 1 << lane
		case !(least > g.ceiling(a)*d.Most):
			doubtful |= 1 << lane
		}
	}
	if doubtful != 0 {
		given := g.original(a)
		lanes &^= doubtful & g.outside(dom, &given)
	}
	return lanes
}

// accepted returns those of the diagonalised lanes whose eigenvalues are accurate and in the
// domain. In a semidefinite one it makes zero those that are noise. Most need no second look.
func (g *Group) accepted(dom single.Domain, a *Matrix, lanes laneSet) laneSet {
	var suspect laneSet
	switch dom {
	case single.Exponents:
		return lanes &^ g.gradedExponents()
	case single.Symmetric:
		suspect = g.small(64/single.GradedRatio, true)
	case single.Definite, single.Semidefinite:
		suspect = g.small(g.clear(a), false)
	}
	if suspect &= lanes; suspect == 0 {
		return lanes
	}
	good := g.trusted(dom, a, suspect, func(lane int) float64 { return slices.Min(g.own(g.work, g.d, lane)) })
	for rest := good; rest != 0 && dom == single.Semidefinite; rest &= rest - 1 {
		lane := rest.first()
		values := g.own(g.work, g.d, lane)
		if !single.DropNoise(values, g.n, a.precision) {
			good &^= 1 << lane
		}
		g.set.Transpose(g.d[lane:], g.lanes, values, 0, 1, g.n)
	}
	return lanes&^suspect | good
}

// Eigen returns the eigenvalues of a, in no order, and if they are wanted its eigenvectors, in the
// matching rows. It overwrites a, and closes the lanes that are not clearly in the domain.
func (g *Group) Eigen(dom single.Domain, a Matrix, vectors bool) (values Vector, z Matrix) {
	g.reduce(&a)
	z.x, g.open = g.spectrum(dom, &a, vectors, g.open, g.open)
	z.form = whole
	return append(g.NewVector(g.n)[:0], g.d...), z
}

// spectrum finds the eigenvalues of a reduced matrix, in g.d, and returns the lanes in which it has.
// It tries the tridiagonal form in the plain lanes, and then rotations in those wanted lanes that
// are left and badly scaled.
func (g *Group) spectrum(dom single.Domain, a *Matrix, vectors bool, plain, wanted laneSet) (z []float64, done laneSet) {
	// One graded matrix is seldom alone. The plain way would only refuse the next, so it is spared them.
	var graded laneSet
	rotates := g.n <= g.w.Limits().RotateMax
	for rest := plain & wanted; rest != 0 && g.metGraded && dom.Restricted() && rotates; rest &= rest - 1 {
		if d := g.scales(rest.first()); d.Low > 0 && d.Graded(dom) {
			graded |= 1 << rest.first()
		}
	}
	plain &^= graded
	if plain != 0 {
		var failed laneSet
		z, failed = g.diagonalize(a, vectors)
		done = g.accepted(dom, a, plain&^failed)
	}
	for rest := wanted &^ done &^ graded; rest != 0 && rotates; rest &= rest - 1 {
		lane := rest.first()
		if d := g.scales(lane); dom != single.Exponents && d.Low > 0 && d.Floor() > 0 {
			graded |= 1 << lane
		}
	}
	g.metGraded = graded != 0
	if graded == 0 {
		return z, done
	}
	values, rows, graded := g.rotatedSpectrum(dom, g.original(a), graded)
	if done == 0 {
		copy(g.d, values)
		return rows, graded
	}
	g.blend(g.d, values, graded)
	g.blend(z, rows, graded)
	return z, done | graded
}
