package linalg

import (
	"math"

	"github.com/spdkit/spdkit/internal/micro"
)

// group is the scratch for one matrix in each SIMD lane. Element (i, j) of lane
// l's matrix is at [(i·n+j)·lanes+l], and element i of its vector at [i·lanes+l].
type group struct {
	set      *micro.Set
	n, lanes int

	a, z             []float64 // matrices
	d, e, tau, spare []float64 // vectors
	scale            []float64
	whiten, ones     []float64 // Wᵀ in every lane, and a vector of ones
	rank             []int
	first, count     int     // the matrices of the batch that it holds
	aside            laneSet // to be done alone, which also finds what is wrong with them
	zero             laneSet // known to be zero where they must be definite
}

// laneSet has a bit for each lane.
type laneSet uint

func (s laneSet) has(lane int) bool { return s>>lane&1 != 0 }

// load puts its matrices into lanes. Idle lanes repeat the first,
// so that a caller's function meets no value of our making.
func (g *group) load(b *Batch) {
	size, count := g.n*g.n, g.count
	src := b.data[g.first*size:]
	g.set.Transpose(g.a, g.lanes, src, size, count, size)
	for lane := count; lane < g.lanes; lane++ {
		g.set.Transpose(g.a[lane:], g.lanes, src, size, 1, size)
	}
	if g.whiten != nil {
		g.applyWhitening()
	}
}

func (g *group) broadcast(whiten view) {
	for i := range g.n {
		for j, x := range whiten.Row(i) {
			fill(g.whiten[(j*g.n+i)*g.lanes:][:g.lanes], x)
		}
	}
	fill(g.ones, 1)
}

// applyWhitening sets the upper triangle of A to that of Rᵀ·(A·R) for the upper
// triangular R = Wᵀ, which needs only the upper triangle of A·R.
func (g *group) applyWhitening() {
	n, lanes := g.n, g.lanes
	g.mirror()
	for i := range n {
		diagonal := (i*n + i) * lanes
		g.set.LaneRow(n-i, n, g.z[diagonal:], g.ones, g.a[i*n*lanes:], 1, g.whiten[i*lanes:], n)
		g.set.LaneRow(n-i, i+1, g.a[diagonal:], g.ones, g.whiten[i*lanes:], n, g.z[i*lanes:], n)
	}
}

func (g *group) mirror() {
	n, lanes := g.n, g.lanes
	for i := range n - 1 {
		g.set.Copy(g.a[((i+1)*n+i)*lanes:], n*lanes, g.a[(i*n+i+1)*lanes:], lanes, n-1-i, lanes)
	}
}

// diagonalize leaves the eigenvalues of A/scale in d and, if wanted, the
// eigenvectors in the rows of z.
//
// The reduction gathers the large eigenvalues in the rows that it reaches first,
// while QL is quickest and most accurate with them last. So the tridiagonal
// matrix, and with it the rows of z, are laid out in reverse.
func (g *group) diagonalize(vectors bool) {
	s, n, lanes, a := g.set, g.n, g.lanes, g.a
	s.LaneScale(n, a, g.scale)
	for k := range n - 2 {
		u, rest := a[(k*n+k+1)*lanes:], a[(k+1)*(n+1)*lanes:]
		s.LaneReflector(n-1-k, u, g.e[(n-2-k)*lanes:], g.tau[k*lanes:])
		s.LaneSimilar(n-1-k, rest, n, u, g.tau[k*lanes:], g.spare)
	}
	for k := range n {
		copy(g.d[(n-1-k)*lanes:][:lanes], a[k*(n+1)*lanes:])
	}
	if n > 1 {
		copy(g.e[:lanes], a[(n*n-n-1)*lanes:])
	}
	clear(g.e[(n-1)*lanes:])
	if !vectors {
		s.LaneQL(n, g.d, g.e, nil)
		return
	}
	reversedIdentity(g.z, n, lanes)
	for k := n - 3; k >= 0; k-- {
		s.LaneReflect(n-1-k, g.z[(k+1)*lanes:], n, a[(k*n+k+1)*lanes:], g.tau[k*lanes:])
	}
	s.LaneQL(n, g.d, g.e, g.z)
}

// unscale multiplies the eigenvalues by their matrices' scales.
func (g *group) unscale() {
	for i := range g.n {
		values := g.d[i*g.lanes:][:len(g.scale)]
		for lane, scale := range g.scale {
			values[lane] *= scale
		}
	}
}

// check sets aside the lanes whose eigenvalues may be inaccurate or outside the domain.
// Without trouble, all are known to have converged to finite ones.
func (g *group) check(src *Batch, within domain, trouble bool) {
	n, lanes := g.n, g.lanes
	doubtful := g.doubtful(within, src.precision)
	for lane := 0; lane < lanes && (trouble || doubtful != 0); lane++ {
		switch {
		case trouble && (math.IsNaN(g.scale[lane]) || g.laneMax(g.e, lane) != 0 || !(g.laneMax(g.d, lane) <= math.MaxFloat64)):
			g.drop(&g.aside, lane)
		case !doubtful.has(lane):
		case within == definite && g.d[lane] == 0 && g.laneMax(g.d, lane) == 0:
			g.drop(&g.zero, lane)
		case g.whiten != nil || lane >= g.count:
			g.drop(&g.aside, lane)
		default:
			d := diagonalOf(src.data[(g.first+lane)*n*n:], n, n+1)
			if d.graded(within) || !within.settles(g.d[lane:], lanes, n, src.precision, d) {
				g.drop(&g.aside, lane)
			}
		}
	}
}

// doubtful returns the lanes that may be graded or near the border of the domain. No
// entry reaches twice the scale, and a graded matrix has a small eigenvalue.
func (g *group) doubtful(within domain, p Precision) (lanes laneSet) {
	if within == exponents {
		for lane, scale := range g.scale {
			if scale > 2 {
				lanes |= 1 << lane
			}
		}
		return lanes
	}
	bound, sign := 2*max(1/gradedRatio, p.ceiling(g.n)), uint64(0)
	if within == anySymmetric {
		if bound, sign = 64/gradedRatio, 1<<63; g.whiten != nil {
			bound = 0x1p-26 // its diagonal is gone, so only half the digits are kept
		}
	}
	for i := range g.n {
		values := g.d[i*g.lanes:][:len(g.scale)]
		for lane, scale := range g.scale {
			if math.Float64frombits(math.Float64bits(values[lane])&^sign) <= bound*scale {
				lanes |= 1 << lane
			}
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

// drop moves a lane to a set, and gives it harmless eigenvalues.
func (g *group) drop(to *laneSet, lane int) {
	*to |= 1 << lane
	for i := lane; i < len(g.d); i += g.lanes {
		g.d[i] = 1
	}
}

// checkImages sets aside the lanes in which a function has left a value that is not finite.
func (g *group) checkImages() {
	for lane := range g.lanes {
		if !(g.laneMax(g.d, lane) <= math.MaxFloat64) {
			g.drop(&g.aside, lane)
		}
	}
}

// compose sets A = Zᵀ·diag(d)·Z.
func (g *group) compose() {
	n, lanes := g.n, g.lanes
	for i := range n {
		column := g.z[i*lanes:]
		g.set.LaneRow(n-i, n, g.a[(i*n+i)*lanes:], g.d, column, n, column, n)
	}
	g.mirror()
}

func (g *group) store(b *Batch) {
	size, count := g.n*g.n, g.count
	dst := b.data[g.first*size:]
	if g.aside == 0 {
		g.set.Transpose(dst, size, g.a, g.lanes, size, count)
		return
	}
	for lane := range count {
		if !g.aside.has(lane) {
			g.set.Transpose(dst[lane*size:], size, g.a[lane:], g.lanes, size, 1)
		}
	}
}

func (g *group) storeLogDets(dst []float64) {
	g.set.Log(g.d)
	for i := 1; i < g.n; i++ {
		g.set.Axpy(g.d[:g.lanes], 1, g.d[i*g.lanes:])
	}
	copy(dst, g.d)
}

// storeEigen writes a lane's eigenpairs, ascending.
func (g *group) storeEigen(b *spectralBatch, lane int) {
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

// reversedIdentity sets every lane of z to the identity with its rows reversed.
func reversedIdentity(z []float64, n, lanes int) {
	clear(z)
	for i := range n {
		fill(z[(i*n+n-1-i)*lanes:][:lanes], 1)
	}
}

func fill(x []float64, value float64) {
	for i := range x {
		x[i] = value
	}
}
