package single

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
)

// Each is linalg.Workspace.Each.
func (w *Workspace) Each(ctx context.Context, n int, f func(w *Workspace, i int) error) error {
	return new(Loop).Do(ctx, w, n, 1, eachItem(f))
}

type eachItem func(w *Workspace, i int) error

func (f eachItem) Span(w *Workspace, l *Loop, i, _ int) {
	err := f(w, i)
	if err == nil {
		return
	}
	if m, ok := err.(*Error); ok && m.Index < 0 && m.Noun == "" {
		l.markFailed(i)
	} else {
		l.stopped.Store(true)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if int64(i) < l.first.Load() {
		l.first.Store(int64(i))
		l.err = err
	}
}

// Spanner does the items lo to hi−1 of a loop, and notes their failures in it.
type Spanner interface {
	Span(w *Workspace, l *Loop, lo, hi int)
}

// Loop spreads the items of a batch over the workers in chunks, and gathers
// their failures and progress.
type Loop struct {
	ctx      context.Context
	body     Spanner
	n, chunk int
	failed   []uint32     // a bit for each item
	first    atomic.Int64 // the lowest item that failed, or n
	stopped  atomic.Bool  // no item after first is to start

	mu       sync.Mutex
	flaw     Flaw  // of the first, …
	err      error // … unless this is set
	done     int
	progress func(done, total int)
}

// Do runs body over n items. It returns ctx.Err(), or the error that lists those that failed.
func (l *Loop) Do(ctx context.Context, w *Workspace, n, chunk int, body Spanner) error {
	l.ctx, l.body, l.n, l.chunk, l.done = ctx, body, n, chunk, 0
	l.failed = slices.Grow(l.failed[:0], ceilDiv(n, 32))[:ceilDiv(n, 32)]
	clear(l.failed)
	l.first.Store(int64(n))
	l.stopped.Store(false)
	l.err = nil
	// Only the outermost loop reports.
	l.progress, w.Progress = w.Progress, nil
	defer func() { w.Progress, l.ctx, l.body = l.progress, nil, nil }()
	w.parallel(ceilDiv(n, chunk), l)
	if err := ctx.Err(); err != nil || l.first.Load() == int64(n) {
		return err
	}
	m, ok := cmp.Or(l.err, l.flaw.Err()).(*Error)
	if l.err != nil && (!ok || m.Index >= 0 || m.Noun != "") {
		return l.err
	}
	all := *m
	all.Indices = l.indices()
	all.Index = all.Indices[0]
	return &all
}

func (l *Loop) indices() []int {
	count := 0
	for _, word := range l.failed {
		count += bits.OnesCount32(word)
	}
	indices := make([]int, 0, count)
	for at, word := range l.failed {
		for ; word != 0; word &= word - 1 {
			indices = append(indices, 32*at+bits.TrailingZeros32(word))
		}
	}
	return indices
}

func (l *Loop) run(w *Workspace, piece int) {
	lo := piece * l.chunk
	if l.ctx.Err() != nil || l.stopped.Load() && l.first.Load() < int64(lo) {
		return
	}
	hi := min(lo+l.chunk, l.n)
	outer := w.ctx
	defer func() { w.ctx = outer }()
	w.ctx = l.ctx
	l.body.Span(w, l, lo, hi)
	if l.progress != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.done += hi - lo
		l.progress(l.done, l.n)
	}
}

func (l *Loop) markFailed(i int) { atomic.OrUint32(&l.failed[i/32], 1<<(i%32)) }

// Note records that item i has a flaw.
func (l *Loop) Note(f *Flaw, i int) {
	if l.markFailed(i); int64(i) > l.first.Load() {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if int64(i) < l.first.Load() {
		l.first.Store(int64(i))
		l.flaw, l.err = *f, nil
	}
}

// ChunkFor returns how many d×d matrices make a piece of work long enough to
// hide its hand-over and short enough to share out and to cancel.
func ChunkFor(d int) int { return max(1, 4096/(d*d)) }

// Stopped reports whether the loop that w is working for has been cancelled. A large matrix
// asks between its phases.
func (w *Workspace) Stopped() bool { return w.ctx != nil && w.ctx.Err() != nil }
