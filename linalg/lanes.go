package linalg

import (
	"math"

	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/internal/poles"
	"github.com/spdkit/spdkit/internal/scratch"
)

// group is the scratch for one matrix in each SIMD lane. Element (i, j) of lane
// l's matrix is at [(i·n+j)·lanes+l], and element i of its vector at [i·lanes+l].
type group struct {
	set          *micro.Set
	n, lanes     int
	first, count int // the matrices of the batch that it holds

	a, z, y              []float64 // matrices
	d, e, tau, r, ones   []float64 // vectors
	s, w                 []float64 // poles and their weights
	scale, lo, shift, no []float64 // numbers; no is zero
	work, spare          []float64
	rank                 []int
	storage              []float64
}

// laneSet has a bit for each lane.
type laneSet uint

func (s laneSet) has(lane int) bool { return s>>lane&1 != 0 }

// held returns the lanes that hold matrices of the batch.
func (g *group) held() laneSet { return 1<<g.count - 1 }

// group returns the workspace's one group, laid out for order n.
func (w *Workspace) group(n int) *group {
	g, lanes := &w.lanes, w.set.Lanes
	if g.n == n {
		return g
	}
	parts := [...]struct {
		to       *[]float64
		elements int
	}{
		{&g.scale, 1}, {&g.lo, 1}, {&g.shift, 1}, {&g.no, 1}, {&g.d, n}, {&g.e, n}, {&g.tau, n}, {&g.r, n}, {&g.ones, n},
		{&g.work, 11 * (n + 2)}, {&g.s, poles.Most}, {&g.w, poles.Most}, {&g.a, n * n}, {&g.z, n * n}, {&g.y, n * n}, {&g.spare, 2 * n * n},
	}
	total := 0
	for _, part := range parts {
		total += part.elements * lanes
	}
	if len(g.storage) < total {
		g.storage, g.rank = scratch.Aligned[float64](total), make([]int, n)
	}
	rest := g.storage
	for _, part := range parts {
		*part.to, rest = rest[:part.elements*lanes], rest[part.elements*lanes:]
	}
	g.set, g.n, g.lanes, g.rank = w.set, n, lanes, g.rank[:n]
	fill(g.ones, 1)
	clear(g.no)
	return g
}

// load puts count matrices into a. Idle lanes repeat the first, so that a caller's
// function meets no value of our making.
func (g *group) load(b *Batch, first, count int) {
	g.first, g.count = first, count
	size := g.n * g.n
	src := b.data[first*size:]
	if count < g.lanes {
		if g.set.Transpose(g.a, g.lanes, src, 0, g.lanes, size); count == 1 {
			return
		}
	}
	g.set.Transpose(g.a, g.lanes, src, size, count, size)
}

// store copies the given lanes of a matrix to their places in b.
func (g *group) store(b *Batch, matrix []float64, lanes laneSet) {
	size := b.d * b.d
	dst := b.data[g.first*size:]
	if lanes&g.held() == g.held() {
		g.set.Transpose(dst, size, matrix, g.lanes, size, g.count)
		return
	}
	for lane := range g.count {
		if lanes.has(lane) {
			g.set.Transpose(dst[lane*size:], size, matrix[lane:], g.lanes, size, 1)
		}
	}
}

// mirror copies the Upper or Lower triangle of an n×n matrix onto the other.
func (g *group) mirror(n, side int, matrix []float64) {
	g.set.LaneMirror(n, side, matrix, g.ones, g.no)
}

// reduce divides the upper triangle of a by scale, and makes it tridiagonal.
func (g *group) reduce() {
	g.set.LaneScale(g.n, g.a, g.scale)
	g.set.LaneReduce(g.n, g.a, g.d, g.e, g.tau, g.work)
}

// gram sets both triangles of dst to Xᵀ·diag(weights)·X. With side Lower, X is lower triangular.
func (g *group) gram(dst, weights, x []float64, side int) {
	n, lanes := g.n, g.lanes
	for i := range n {
		first := 0
		if side == micro.Lower {
			first = i
		}
		rows := x[first*n*lanes:]
		g.set.LaneRow(i+1, n-first, dst[i*n*lanes:], weights[first*lanes:], rows[i*lanes:], n, rows, n)
	}
	g.mirror(n, micro.Lower, dst)
}

// notFinite returns the lanes in which an element of x is not finite.
func (g *group) notFinite(x []float64) (lanes laneSet) {
	if !math.IsNaN(g.set.MaxAbs(x)) {
		return 0
	}
	for lane := range g.lanes {
		if !(g.laneMax(x, lane) <= math.MaxFloat64) {
			lanes |= 1 << lane
		}
	}
	return lanes
}

func (g *group) laneMax(vector []float64, lane int) (most float64) {
	for i := lane; i < len(vector); i += g.lanes {
		most = max(most, math.Abs(vector[i]))
	}
	return most
}

// diagonal returns that of a lane's matrix as it was given.
func (g *group) diagonal(src *Batch, lane int) diagonal {
	return diagonalOf(src.item(g.first+lane), g.n, g.n+1)
}

// setIdentity sets every lane of the n×n matrix z to the identity.
func setIdentity(z []float64, n, lanes int) {
	clear(z)
	for i := range n {
		fill(z[i*(n+1)*lanes:][:lanes], 1)
	}
}

func fill(x []float64, value float64) {
	for i := range x {
		x[i] = value
	}
}
