package lanes

import (
	"math"
	"slices"

	"github.com/spdkit/spdkit/internal/single"
)

// Rotations of pairs of rows err in each column by ε times that column's own size, so they keep the
// small singular values of a badly scaled matrix. They cost about six times as much as a reduction.

// orthogonalize turns the rows of x, whose entries are at most about 1, until they are orthogonal in
// the given lanes. It returns their squared lengths, and the lanes in which it has.
func (g *Group) orthogonalize(x []float64, lanes laneSet, floor float64) (squares Vector, done laneSet) {
	const mostSweeps = 40
	live := g.NewVector(1)
	g.mark(live, lanes)
	for sweeps := 0; sweeps < mostSweeps && slices.Contains(live, 1); sweeps++ {
		g.set.LaneJacobi(g.n, x, live, g.work, floor)
	}
	squares = g.NewVector(g.n)
	for i := range g.n {
		row := x[i*g.n*g.lanes:][:g.n*g.lanes]
		g.set.LaneDot(squares[i*g.lanes:], row, row)
	}
	for lane, unsettled := range live {
		lanes &^= laneSet(unsettled) << lane
	}
	return squares, lanes &^ g.notFinite(squares)
}

// mark sets a number to 1 in the given lanes, and to 0 in the others.
func (g *Group) mark(x Vector, lanes laneSet) {
	for lane := range x {
		x[lane] = float64(lanes >> lane & 1)
	}
}

// rotatedSpectrum finds the eigenvalues and, in rows, the eigenvectors of a definite matrix in unlike
// units. It returns those of the lanes in which it has. Once the rows of a Cholesky factor are orthogonal,
// they are √λ times the eigenvectors.
func (g *Group) rotatedSpectrum(dom single.Domain, a Matrix, lanes laneSet) (values Vector, z []float64, done laneSet) {
	n, size := g.n, g.lanes
	order := g.Falling(g.diagonal) // With the large units first, few sweeps are needed.
	sorted, unit := g.Permuted(a, order), g.NewVector(1)
	for lane := range unit {
		most, least := sorted.x[lane], sorted.x[(n*n-1)*size+lane]
		unit[lane] = 1 / single.Binade(most)
		if !(least > 0x1p-300*most && most > 0x1p-700 && most < 0x1p1000) {
			lanes &^= 1 << lane
		}
	}
	if !dom.Restricted() {
		sorted.precision = single.Float64
	}
	u, failed := g.cholesky(g.Scale(sorted, unit))
	if n >= turnFirstFrom {
		u = g.roughlyOrthogonal(u)
	}
	values, done = g.orthogonalize(u.x, lanes&^failed, 0)
	for rest := done; rest != 0; rest &= rest - 1 {
		lane := rest.first()
		for i := range n {
			square := &values[i*size+lane]
			from, to, shrink := u.x[i*n*size+lane:], a.x[i*n*size+lane:], 1/math.Sqrt(*square)
			for j, column := range order[lane*n:][:n] {
				to[column*size] = from[j*size] * shrink
			}
			*square /= unit[lane]
		}
	}
	return values, a.x, done
}

// turnFirstFrom is the least order at which roughlyOrthogonal spares more sweeps than it costs.
const turnFirstFrom = 8

// roughlyOrthogonal returns V·U, for the eigenvectors V of U·Uᵀ. Any orthogonal V keeps the digits of every column,
// and this one leaves the rotations little to do. Rows in units far apart are nearly orthogonal already. Their
// inner products are dropped, which splits the eigenproblem into one for each unit, solved at its own scale.
func (g *Group) roughlyOrthogonal(u Matrix) Matrix {
	n, lanes, inner := g.n, g.lanes, g.Gram(u.T())
	squares := g.Diagonal(inner)
	for i := range n {
		row, own := inner.x[i*n*lanes:][:len(squares)], squares[i*lanes:][:lanes]
		for at := (i + 1) * lanes; at < len(row); at++ {
			if square := own[at&(lanes-1)]; squares[at] < 0x1p-26*square && row[at]*row[at] < 0x1p-20*square*squares[at] {
				row[at] = 0
			}
		}
	}
	g.set.LaneScale(n, inner.x, g.lo, squares)
	g.set.LaneReduce(n, inner.x, squares, g.e, g.tau, g.work)
	v := g.basis(&inner)
	g.set.LaneQL(n, squares, g.e, v.x)
	return g.product(Matrix{x: inner.x, form: whole}, v, u)
}

// SingularValues returns those of m, and overwrites it. If its rows fall in size, or its columns, each
// is right to ε times its own size. Those under floor times the norm are right only to that much.
func (g *Group) SingularValues(m Matrix, floor float64) Vector {
	unit := g.Inner(m, m)
	for lane, square := range unit {
		if !(square > 0x1p-900 && square < 0x1p900) {
			g.Refuse(lane)
		}
		unit[lane] = 1 / single.Binade(math.Sqrt(square))
	}
	var squares Vector
	squares, g.open = g.orthogonalize(g.Scale(m, unit).x, g.open, floor*floor)
	for i, square := range squares {
		squares[i] = math.Sqrt(square) / unit[i&(g.lanes-1)]
	}
	return squares
}
