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
	failed           [micro.MaxLanes]bool
	anyFailed        bool
}

func (b *spectralBatch) spanInLanes(w *Workspace, l *loop, lo, hi int) {
	defer w.release(w.mark())
	n, lanes := b.src.d, w.set.Lanes
	matrix, vector := n*n*lanes, n*lanes
	g := group{
		set: w.set, n: n, lanes: lanes, a: w.floats.Take(matrix), z: w.floats.Take(matrix),
		d: w.floats.Take(vector), e: w.floats.Take(vector), tau: w.floats.Take(vector), spare: w.floats.Take(vector),
		scale: w.floats.Take(lanes), rank: w.ints.Take(n),
	}
	if order(b.whiten) > 0 {
		g.whiten, g.ones = w.floats.Take(matrix), w.floats.Take(vector)
		g.broadcast(b.whiten)
	}
	within := b.within
	if b.f != nil {
		within = b.f.domain()
	}
	for first := lo; first < hi; first += lanes {
		count := min(lanes, hi-first)
		g.load(b.src.data[first*n*n:], count)
		g.diagonalize(b.f != nil || b.vectors != nil)
		g.check(l, first, count, within)
		if b.f != nil {
			g.mapValues(l, first, count, b.f)
			g.compose()
			g.store(b.dst.data[first*n*n:], count)
			continue
		}
		if b.logDets != nil {
			g.storeLogDets(b.logDets[first:][:count])
		}
		for lane := 0; lane < count && b.values != nil; lane++ {
			if !g.failed[lane] {
				g.storeEigen(b, first+lane, lane)
			}
		}
	}
}

// load puts count consecutive matrices into lanes. Idle lanes repeat the first,
// so that a caller's function meets no value of our making.
func (g *group) load(src []float64, count int) {
	size := g.n * g.n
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

// check undoes the scaling, and notes the lanes that have no usable eigenvalues.
func (g *group) check(l *loop, first, count int, within domain) {
	n, lanes := g.n, g.lanes
	for i := range n {
		values := g.d[i*lanes:][:lanes]
		for lane, scale := range g.scale[:lanes] {
			values[lane] *= scale
		}
	}
	g.failed, g.anyFailed = [micro.MaxLanes]bool{}, false
	trouble := g.set.MaxAbs(g.e) != 0 || math.IsNaN(g.set.MaxAbs(g.d))
	for lane := range lanes {
		var err error
		switch {
		case !trouble:
		case math.IsNaN(g.scale[lane]):
			err = fault(ErrNotFinite)
		case g.laneMax(g.e, lane) != 0:
			err = fault(ErrNoConvergence)
		case !(g.laneMax(g.d, lane) <= math.MaxFloat64):
			err = fault(ErrOverflow)
		}
		if err == nil {
			err = within.admit(g.d[lane:], lanes, n)
		}
		if err != nil {
			g.fail(l, err, first, count, lane)
		}
	}
}

func (g *group) laneMax(vector []float64, lane int) (most float64) {
	for i := lane; i < len(vector); i += g.lanes {
		most = max(most, math.Abs(vector[i]))
	}
	return most
}

// fail takes a lane out of the results, and gives it harmless eigenvalues.
func (g *group) fail(l *loop, err error, first, count, lane int) {
	if lane < count && !g.failed[lane] {
		l.note(err, first+lane)
	}
	g.failed[lane], g.anyFailed = true, true
	for i := lane; i < len(g.d); i += g.lanes {
		g.d[i] = 1
	}
}

func (g *group) mapValues(l *loop, first, count int, f Func) {
	if f.eval(g.set, g.d); !math.IsNaN(g.set.MaxAbs(g.d)) {
		return
	}
	for lane := range g.lanes {
		if !(g.laneMax(g.d, lane) <= math.MaxFloat64) {
			g.fail(l, fault(ErrOverflow), first, count, lane)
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

func (g *group) store(dst []float64, count int) {
	size := g.n * g.n
	if !g.anyFailed {
		g.set.Transpose(dst, size, g.a, g.lanes, size, count)
		return
	}
	for lane := range count {
		if !g.failed[lane] {
			g.set.Transpose(dst[lane*size:], size, g.a[lane:], g.lanes, size, 1)
		}
	}
}

func (g *group) storeLogDets(dst []float64) {
	g.set.Log(g.d)
	for i := 1; i < g.n; i++ {
		g.set.Axpy(g.d[:g.lanes], 1, g.d[i*g.lanes:])
	}
	for lane := range dst {
		if !g.failed[lane] {
			dst[lane] = g.d[lane]
		}
	}
}

// storeEigen writes a lane's eigenpairs, ascending, as matrix i of the results.
func (g *group) storeEigen(b *spectralBatch, i, lane int) {
	n, lanes := g.n, g.lanes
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
