package linalg

import (
	"math"

	"github.com/spdkit/spdkit/internal/micro"
)

// maxGroups is the most groups in a bundle, and bundleElements bounds the numbers in
// their matrices, which should stay in L1.
const maxGroups, bundleElements = 16, 1152

// bundle is groups whose storage is consecutive. A step on tiny matrices is too short
// to hide its latency or its call, so it is taken on a whole bundle where it can be.
type bundle struct {
	groups     [maxGroups]group
	a, z, d, e []float64
}

func (w *Workspace) borrowBundle(u *bundle, n int, whiten view) (groups []group) {
	lanes := w.set.Lanes
	matrix, vector := n*n*lanes, n*lanes
	count := min(max(bundleElements/matrix, 1), maxGroups)
	u.a, u.z = w.floats.Take(count*matrix), w.floats.Take(count*matrix)
	u.d, u.e = w.floats.Take(count*vector), w.floats.Take(count*vector)
	scales := w.floats.Take(count * lanes)
	g := group{set: w.set, n: n, lanes: lanes, tau: w.floats.Take(vector), spare: w.floats.Take(vector), rank: w.ints.Take(n)}
	if order(whiten) > 0 {
		g.whiten, g.ones = w.floats.Take(matrix), w.floats.Take(vector)
		g.broadcast(whiten)
	}
	for i := range count {
		g.a, g.z = u.a[i*matrix:][:matrix], u.z[i*matrix:][:matrix]
		g.d, g.e, g.scale = u.d[i*vector:][:vector], u.e[i*vector:][:vector], scales[i*lanes:][:lanes]
		u.groups[i] = g
	}
	return u.groups[:count]
}

func (b *spectralBatch) spanInLanes(w *Workspace, l *loop, lo, hi int) {
	defer w.release(w.mark())
	var u bundle
	n, lanes, within := b.src.d, w.set.Lanes, b.within
	if b.f != nil {
		within = b.f.domain()
	}
	for groups := w.borrowBundle(&u, n, b.whiten); lo < hi; {
		groups = groups[:min(len(groups), ceilDiv(hi-lo, lanes))]
		for i := range groups {
			g := &groups[i]
			g.first, g.count, lo = lo, min(lanes, hi-lo), lo+lanes
			g.aside, g.zero = 0, 0
			if g.load(b.src); n != 3 {
				g.diagonalize(b.f != nil || b.vectors != nil)
			}
		}
		if n == 3 {
			u.jacobi(groups)
		}
		for i := range groups {
			groups[i].unscale()
		}
		values := u.d[:len(groups)*n*lanes]
		trouble := w.set.MaxAbs(u.e[:len(values)]) != 0 || math.IsNaN(w.set.MaxAbs(values))
		for i := range groups {
			groups[i].check(b.src, within, trouble)
		}
		if b.f != nil {
			b.f.eval(w.set, values)
			trouble = math.IsNaN(w.set.MaxAbs(values))
		}
		for i := range groups {
			b.deliver(w, l, &groups[i], trouble)
		}
	}
}

// deliver stores a group's results, and does alone the matrices that were set aside.
// With trouble, its images may not be finite.
func (b *spectralBatch) deliver(w *Workspace, l *loop, g *group, trouble bool) {
	switch {
	case b.f != nil:
		if trouble {
			g.checkImages()
		}
		if g.aside|g.zero != 1<<g.lanes-1 {
			g.compose()
			g.store(b.dst)
		}
	case b.logDets != nil:
		g.storeLogDets(b.logDets[g.first:][:g.count])
	case b.values != nil:
		for lane := range g.count {
			if !g.aside.has(lane) {
				g.storeEigen(b, lane)
			}
		}
	}
	for lane := 0; lane < g.count && g.aside|g.zero != 0; lane++ {
		if g.zero.has(lane) {
			b.fail(l, zeroMatrix, g.first+lane)
		} else if g.aside.has(lane) {
			b.alone(w, l, g.first+lane)
		}
	}
}

// rotations are the arguments of LaneRotate for one sweep.
var rotations = [3]struct{ p, q, rp, rq int }{{0, 1, 2, 5}, {0, 2, 1, 5}, {1, 2, 1, 2}}

// jacobi is diagonalize for 3×3 matrices, by cyclic rotations. It takes about four
// sweeps, and converges quadratically on any finite matrix.
func (u *bundle) jacobi(groups []group) {
	set, lanes := groups[0].set, groups[0].lanes
	size, count := 9*lanes, len(groups)
	clear(groups[0].z)
	for i := range 3 {
		fill(groups[0].z[4*i*lanes:][:lanes], 1)
	}
	set.Copy(u.z[size:], size, groups[0].z, 0, count-1, size)
	for i := range groups {
		set.LaneScale(3, groups[i].a, groups[i].scale)
	}
	for step, idle := 0, 0; idle < 3 && step < 3*micro.SweepsPerValue; step++ {
		r := rotations[step%3]
		if idle++; set.LaneRotate(u.a[:count*size], u.z, r.p, r.q, r.rp, r.rq) {
			idle = 1 // the element just rotated is zero
		}
	}
	for i, off := range [...]int{1, 2, 5} {
		set.Copy(u.d[i*lanes:], 3*lanes, u.a[4*i*lanes:], size, count, lanes)
		set.Copy(u.e[i*lanes:], 3*lanes, u.a[off*lanes:], size, count, lanes)
	}
}
