package single

import (
	"math"
	"sync/atomic"
)

// division is Cuppen's divide and conquer on a symmetric tridiagonal matrix.
//
// The matrix is cut into a power of two of leaves, each cut leaving a rank-one
// term. The leaves are solved by QL, one to a SIMD lane, and then merged in
// pairs, level by level. A solved node has its eigenvalues in its part of d, in
// no order, their ascending order in its part of rank, and its eigenvectors in
// its rows of z. When only values are wanted, z keeps just the first and last
// element of each vector, which is all that a merge reads.
type division struct {
	d, e     []float64
	rank     []int
	z        view
	endsOnly bool
	wanted   int // how many of the largest eigenvalues need their vectors
	leaves   int
	width    int // leaves in a node of the level being made
	failed   atomic.Bool
}

// divideAndConquer replaces d by the eigenvalues of the tridiagonal matrix (d, e),
// whose entries are at most about 1. Unless z is empty, its row i becomes the
// eigenvector of d[i], carried back through the reflectors v. It reports convergence.
//
// With wanted < n, only so many of the largest are found, and go to the top of d and z.
func (w *Workspace) divideAndConquer(d, e []float64, z, v view, wanted int) bool {
	defer w.Release(w.Mark())
	n, t, vectors := len(d), &w.dividing, order(z) > 0
	var y view
	if vectors {
		y = w.prepareReflectors(v, w.limits.Reflectors)
	} else {
		z = w.Temp(n, 2)
	}
	t.d, t.e, t.rank, t.z, t.endsOnly, t.leaves = d, e, w.ints.Take(n), z, !vectors, 1
	t.wanted = wanted
	t.failed.Store(false)
	// Idle lanes are free, so smaller leaves pay until the lanes are full.
	for n > t.leaves*w.limits.Leaf || t.leaves < w.set.Lanes && 2*n > t.leaves*w.limits.Leaf {
		if 2*t.leaves > n {
			break
		}
		t.leaves *= 2
	}
	for leaf := 1; leaf < t.leaves; leaf++ {
		cut := t.start(leaf)
		d[cut-1] -= math.Abs(e[cut-1])
		d[cut] -= math.Abs(e[cut-1])
	}
	threaded := n >= threadedOrder
	w.parallelIf(threaded, ceilDiv(t.leaves, w.set.Lanes), (*leafLevel)(t))
	for t.width = 2; t.width <= t.leaves; t.width *= 2 {
		if t.width == t.leaves && vectors && wanted == n {
			v, y = w.reflectHalf(z, v, y, t.start(t.leaves/2))
		}
		w.parallelIf(threaded, t.leaves/t.width, t)
	}
	if wanted < n {
		values, rows := w.floats.Take(wanted), w.Temp(wanted, n)
		for i, at := range t.rank[n-wanted:] {
			values[i] = d[at]
			copy(rows.Row(i), z.Row(at))
		}
		copy(d, values)
		z = z.Slice(0, wanted, 0, n)
		w.k.Copy(z, rows)
	}
	if vectors {
		w.applyReflectors(z, v, y)
	}
	t.d, t.z = nil, view{}
	return !t.failed.Load()
}

// reflectHalf applies the reflectors that act right of column mid, and returns the
// others. Before the last merge, only the rows from mid on reach those columns, which
// halves that work; and the merge, which mixes rows, reads none of them.
func (w *Workspace) reflectHalf(z, v, y view, mid int) (_, _ view) {
	count, n := v.Dims()
	k := roundUp(mid, w.limits.Reflectors)
	if k >= count {
		return v, y
	}
	w.applyReflectors(z.Slice(mid, n, k, n), v.Slice(k, count, k, n), y.Slice(k, count, k, n))
	return v.Slice(0, k, 0, n), y.Slice(0, k, 0, n)
}

func (t *division) start(leaf int) int { return leaf * len(t.d) / t.leaves }

// run makes one node from its two halves.
func (t *division) run(w *Workspace, node int) {
	first := node * t.width
	w.mergeHalves(t, t.start(first), t.start(first+t.width/2), t.start(first+t.width))
}

// leafLevel solves the leaves, one group of lanes to a piece. A leaf shorter than
// the longest is padded with an uncoupled zero, and each is laid out in reverse: the
// reduction gathers the large eigenvalues in the rows that it reaches first, while QL is
// quickest and most accurate with them last.
type leafLevel division

func (l *leafLevel) run(w *Workspace, group int) {
	defer w.Release(w.Mark())
	t, lanes := (*division)(l), w.set.Lanes
	m, first := ceilDiv(len(t.d), t.leaves), group*lanes
	count := min(lanes, t.leaves-first)
	d, e := w.floats.Zeros(m*lanes), w.floats.Zeros(m*lanes)
	for lane := range count {
		lo, hi := t.start(first+lane), t.start(first+lane+1)
		for i := range hi - lo {
			d[(m-1-i)*lanes+lane] = t.d[lo+i]
			if lo+i+1 < hi {
				e[(m-2-i)*lanes+lane] = t.e[lo+i]
			}
		}
	}
	var z []float64
	if t.leaves > 1 || !t.endsOnly {
		z = w.floats.Zeros(m * m * lanes)
		for i := range m {
			fill(z[(i*m+m-1-i)*lanes:][:lanes], 1)
		}
	}
	w.set.LaneQL(m, d, e, z)
	if w.set.MaxAbs(e) != 0 {
		t.failed.Store(true)
	}
	for lane := range count {
		lo, hi := t.start(first+lane), t.start(first+lane+1)
		for i := range hi - lo {
			t.d[lo+i], t.rank[lo+i] = d[(m-1-i)*lanes+lane], i
			if z == nil {
				continue
			}
			row, vector := t.z.Row(lo+i), z[(m-1-i)*m*lanes+lane:]
			if t.endsOnly {
				row[0], row[1] = vector[0], vector[(hi-lo-1)*lanes]
				continue
			}
			clear(row)
			for j := range row[lo:hi] {
				row[lo+j] = vector[j*lanes]
			}
		}
		SortByValue(t.rank[lo:hi], t.d[lo:hi])
	}
}

// SortByValue orders indices by their values. It is an insertion sort, for lists
// that are short or nearly in order.
func SortByValue(indices []int, values []float64) {
	for i, index := range indices {
		for ; i > 0 && values[indices[i-1]] > values[index]; i-- {
			indices[i] = indices[i-1]
		}
		indices[i] = index
	}
}
