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
	squares = g.rowSquares(x)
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
	// The rows of a sorted factor that lie in units far apart are nearly orthogonal already.
	u = g.roughlyOrthogonal(u, 0x1p-16, 0x1p36)
	values, done = g.orthogonalize(u.x, lanes&^failed, 0)
	for rest := done; rest != 0; rest &= rest - 1 {
		lane := rest.first()
		rank, scale := order[lane*n:][:n], 1/unit[lane]
		for i := range n {
			square := values[i*size+lane]
			from, to, shrink := u.x[i*n*size+lane:], a.x[i*n*size+lane:], 1/math.Sqrt(square)
			for j, column := range rank {
				to[column*size] = from[j*size] * shrink
			}
			values[i*size+lane] = square * scale
		}
	}
	return values, a.x, done
}

// turnFirstFrom is the least order at which roughlyOrthogonal spares more sweeps than it costs.
const turnFirstFrom = 10

// roughlyOrthogonal returns V·U, for the eigenvectors V of U·Uᵀ, which leaves the rotations little to do.
//
// The rows form groups, each turned by itself and at its own scale. A new one starts at a row whose squared
// length is under gap times the least of the group before. If those within a group span more than wide, V is
// the identity. Any orthogonal V keeps the digits of every column, and up to a span of 2⁵² of every row too.
func (g *Group) roughlyOrthogonal(u Matrix, gap, wide float64) Matrix {
	if g.n < turnFirstFrom {
		return u
	}
	n, lanes, squares := g.n, g.lanes, g.rowSquares(u.x)
	starts, turned := g.w.Ints(len(squares)), g.open // the first row of each row's group
	for lane := range lanes {
		var start int
		least, most := math.Inf(1), 0.0
		for i := range n {
			square := squares[i*lanes+lane]
			if square < gap*least {
				start, least, most = i, square, square
			}
			if square > 0 {
				least, most = min(least, square), max(most, square)
			}
			if most > wide*least {
				turned &^= 1 << lane
			}
			starts[i*lanes+lane] = start
		}
	}
	if turned == 0 {
		return u
	}
	inner := g.Gram(u.T())
	for at, start := range starts {
		if !turned.has(at % lanes) {
			start = at / lanes
		}
		for i := range start {
			inner.x[i*n*lanes+at] = 0
		}
	}
	g.set.LaneScale(n, inner.x, g.lo, squares)
	g.set.LaneReduce(n, inner.x, squares, g.e, g.tau, g.work, g.ahead(inner.x))
	v := g.basis(&inner)
	g.set.LaneQL(n, squares, g.e, v.x)
	return g.product(Matrix{x: inner.x, form: whole}, v, u)
}

// rowSquares returns the squared lengths of the rows of x.
func (g *Group) rowSquares(x []float64) Vector {
	squares, size := g.NewVector(g.n), g.n*g.lanes
	for i := range g.n {
		g.set.LaneDot(squares[i*g.lanes:], x[i*size:][:size], x[i*size:])
	}
	return squares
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
	squares, g.open = g.orthogonalize(g.roughlyOrthogonal(g.Scale(m, unit), 0, 0x1p52).x, g.open, floor*floor)
	for i, square := range squares {
		squares[i] = math.Sqrt(square) / unit[i&(g.lanes-1)]
	}
	return squares
}
