package single

import (
	"math"
	"sync/atomic"
)

const mostStrips = 16

// sweeper makes the passes of tridiagonalize over a matrix held as Set.Sweep takes it. A large
// one is cut into strips of equal area, by its size alone. Each strip has sums of its own, which
// are added in order, so the result is the same for any number of workers.
type sweeper struct {
	a             []float64
	n, ld, block  int
	v, w, u       []float64 // v is nil if there is no update
	cols, rows    []float64
	strips, round int
	cuts          [mostStrips + 1]int
	workers       int
	taken         [mostStrips]struct {
		round atomic.Int64
		_     [56]byte // a cache line each
	}
}

func (t *sweeper) start(w *Workspace, a []float64, n, ld int) {
	t.a, t.n, t.ld, t.block, t.workers = a, n, ld, w.set.Block, w.k.Workers()
	t.cols, t.rows = w.floats.Take(w.stripsFor(n)*ld), w.floats.Take(n)
}

func (w *Workspace) stripsFor(rows int) (strips int) {
	for strips = 1; strips < mostStrips && rows >= strips*w.limits.StripFrom; {
		strips *= 2
	}
	return strips
}

// mirrorBlocks completes the diagonal blocks from row first on.
func (t *sweeper) mirrorBlocks(first int) {
	for i := first; i < t.n; i++ {
		for j := i &^ (t.block - 1); j < i; j++ {
			t.a[i*t.ld+j] = t.a[j*t.ld+i]
		}
	}
}

// sweep subtracts v·pᵀ + p·vᵀ, unless v is nil, and returns A·u from the block of row first on, and uᵀ·A·u.
func (t *sweeper) sweep(w *Workspace, first int, v, p, u []float64) ([]float64, float64) {
	start := first &^ (t.block - 1)
	t.v, t.w, t.u, t.strips = v, p, u, w.stripsFor(t.n-first)
	t.cuts[0], t.cuts[t.strips] = first, t.n
	for i := 1; i < t.strips; i++ {
		left := float64(t.n-first) * math.Sqrt(1-float64(i)/float64(t.strips))
		t.cuts[i] = max(t.cuts[i-1], (t.n-int(left)+t.block/2)&^(t.block-1))
	}
	t.round++
	if pieces := min(t.workers, t.strips); pieces > 1 {
		w.parallel(pieces, t)
	} else {
		// Going back and forth meets first what the cache still holds.
		for i := range t.strips {
			t.strip(w, i^(t.strips-1)&-(first&1))
		}
	}
	product := t.cols[start:t.n]
	for i := 1; i < t.strips; i++ {
		from := t.cuts[i] &^ (t.block - 1)
		w.set.Axpy(t.cols[from:t.n], 1, t.cols[i*t.ld+from:])
	}
	clear(t.rows[start:first])
	return product, w.set.AxpyDot(product, 1, t.rows[start:], u[start:])
}

// run starts with the strips that this worker had last time, which are in its cache, and
// then takes any that are left.
func (t *sweeper) run(w *Workspace, _ int) {
	pieces := min(t.workers, t.strips)
	own := w.k.Index() % pieces * t.strips / pieces
	for k := range t.strips {
		i := (own + k) % t.strips
		if taken := &t.taken[i].round; taken.Load() != int64(t.round) && taken.Swap(int64(t.round)) != int64(t.round) {
			t.strip(w, i)
		}
	}
}

func (t *sweeper) strip(w *Workspace, i int) {
	from, to, cols := t.cuts[i], t.cuts[i+1], t.cols[i*t.ld:][:t.n]
	switch clear(cols[from&^(t.block-1):]); {
	case from == to:
	case t.v == nil:
		w.set.SweepProduct(t.n, from, to, t.a, t.ld, t.u, cols, t.rows)
	default:
		w.set.Sweep(t.n, from, to, t.a, t.ld, t.v, t.w, t.u, cols, t.rows)
	}
}
