package lanes

import (
	"math"
	"math/bits"

	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/internal/poles"
	"github.com/spdkit/spdkit/internal/scratch"
	"github.com/spdkit/spdkit/internal/single"
)

// Group is a few items of a call, one in each SIMD lane. No lane's result depends on another's.
//
// Its methods compute in every lane. One that cannot serve a lane closes it, and what follows in that
// lane is garbage that is never stored. Matrices and vectors last until the operation returns or retries.
type Group struct {
	*Args
	w            *single.Workspace
	set          *micro.Set
	n, lanes     int
	first, count int

	open, passed, done laneSet
	start              single.Mark
	fetched            int  // the arrays that ahead has been through
	metGraded          bool // in the group before; it changes no result

	// What the reduction of one matrix leaves, and the work of the kernels.
	d, e, tau, r, diagonal []float64 // vectors
	scale, lo, shift       []float64 // numbers
	poles, weights, work   []float64
	ones, zeros            []float64 // as many as a matrix has elements, and a number
	storage                []float64
}

// Vector is numbers in lanes: element i of lane l is at [i·lanes+l]. One element is a number
// for each lane.
type Vector = []float64

// Matrix is a square matrix in lanes: element (i, j) of lane l is at [(i·n+j)·lanes+l].
//
// It must stay within four fields and four words. The compiler then keeps it in registers, without
// which operations at order 3 take half as long again.
type Matrix struct {
	x         []float64
	form      form
	precision single.Precision
	narrow    float32
}

type form int8

const (
	half     form = iota // symmetric, and held in the upper triangle
	whole                // any matrix, with every element held
	triangle             // upper triangular, with its zeros held

	turned form = 4 // is added to whole or triangle, for the transpose
)

// T returns the transpose of m, as an operand of Product or Gram.
func (m Matrix) T() Matrix {
	if m.form != half {
		m.form ^= turned
	}
	return m
}

// Narrow marks a matrix that has been computed, and whose small eigenvalues therefore have few digits.
// Apply closes the lanes in which they span more than wide, unless the units of the rows explain that.
func (m Matrix) Narrow(wide float64) Matrix {
	m.narrow = float32(1 / wide)
	return m
}

// laneSet has a bit for each lane.
type laneSet uint

func (s laneSet) has(lane int) bool { return s>>lane&1 != 0 }

func (s laneSet) first() int { return bits.TrailingZeros(uint(s)) }

// run does count items from first on, and returns the lanes that are left.
func (g *Group) run(w *single.Workspace, op *Op, args *Args, first, count int) laneSet {
	if g.n != args.In[0].Cols {
		g.layOut(w, args.In[0].Cols)
	}
	g.Args, g.first, g.count, g.start = args, first, count, w.Mark()
	g.open, g.passed, g.done, g.fetched = g.held(), 0, 0, 0
	op.Fast(g)
	w.Release(g.start)
	return g.held() &^ (g.done | g.open)
}

func (g *Group) layOut(w *single.Workspace, n int) {
	g.w, g.set, g.n, g.lanes = w, w.Set(), n, w.Set().Lanes
	parts := [...]struct {
		to       *[]float64
		elements int
	}{
		{&g.scale, 1}, {&g.lo, 1}, {&g.shift, 1}, {&g.zeros, 1}, {&g.d, n}, {&g.e, n}, {&g.tau, n}, {&g.r, n}, {&g.diagonal, n},
		{&g.work, 11 * (n + 2)}, {&g.poles, poles.Most}, {&g.weights, poles.Most}, {&g.ones, n * n},
	}
	total := 0
	for _, part := range parts {
		total += part.elements * g.lanes
	}
	if len(g.storage) < total {
		g.storage = scratch.Aligned[float64](total)
	}
	rest := g.storage
	for _, part := range parts {
		*part.to, rest = rest[:part.elements*g.lanes], rest[part.elements*g.lanes:]
	}
	fill(g.ones, 1)
	clear(g.zeros)
}

// held returns the lanes that hold items. The others repeat the first, so that a caller's
// function meets no value of our making.
func (g *Group) held() laneSet { return 1<<g.count - 1 }

// Order returns that of the matrices.
func (g *Group) Order() int { return g.n }

// Lanes returns the number of lanes.
func (g *Group) Lanes() int { return g.lanes }

// Workspace returns that of the group, whose Mark and Release serve its matrices too.
func (g *Group) Workspace() *single.Workspace { return g.w }

// Index returns the item that a lane holds.
func (g *Group) Index(lane int) int {
	if lane >= g.count {
		return g.first
	}
	return g.first + lane
}

// Idle reports whether no lane is still being computed.
func (g *Group) Idle() bool { return g.open == 0 }

// Refuse closes a lane, and leaves it to the careful side.
func (g *Group) Refuse(lane int) { g.open &^= 1 << lane }

// Pass closes a lane until the next Retry.
func (g *Group) Pass(lane int) { g.pass(1 << lane) }

func (g *Group) pass(lanes laneSet) {
	g.passed |= lanes & g.open
	g.open &^= lanes
}

// Reopen counts the open lanes as done, and opens those that were passed. It reports whether there are any.
func (g *Group) Reopen() bool {
	g.done, g.open, g.passed = g.done|g.open, g.passed, 0
	return g.open != 0
}

// Retry is Reopen for a fresh attempt by another method. It ends the life of all matrices and vectors.
func (g *Group) Retry() bool {
	g.w.Release(g.start)
	return g.Reopen()
}

// RetryClosed is Retry for all the lanes that are not done, whether they were passed or refused.
func (g *Group) RetryClosed() bool {
	g.passed = g.held() &^ (g.done | g.open)
	return g.Retry()
}

// NewVector returns n elements of arbitrary content.
func (g *Group) NewVector(n int) Vector { return g.w.Floats(n * g.lanes) }

func (g *Group) newMatrix(f form) Matrix { return Matrix{x: g.NewVector(g.n * g.n), form: f} }

// Finite closes the lanes in which an element of x is not finite, and returns x.
func (g *Group) Finite(x Vector) Vector {
	g.open &^= g.notFinite(x)
	return x
}

func (g *Group) notFinite(x []float64) (lanes laneSet) {
	if !math.IsNaN(g.set.MaxAbs(x)) {
		return 0
	}
	for i, v := range x {
		if math.IsNaN(0 * v) {
			lanes |= 1 << (i & (g.lanes - 1))
		}
	}
	return lanes
}

// blend copies some lanes of src into dst.
func (g *Group) blend(dst, src []float64, lanes laneSet) {
	for ; lanes != 0; lanes &= lanes - 1 {
		for i := lanes.first(); i < len(dst); i += g.lanes {
			dst[i] = src[i]
		}
	}
}

// own returns one lane of a vector as plain numbers, in the given room.
func (g *Group) own(room []float64, x Vector, lane int) []float64 {
	room = room[:len(x)/g.lanes]
	for i := range room {
		room[i] = x[i*g.lanes+lane]
	}
	return room
}
