package linalg

import (
	"context"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
)

// Each calls f for every i from 0 to n−1 across the workers, and hands it a
// workspace that no other running call has.
//
// A call that returns a *MatrixError about a single, unnamed matrix does not stop the others:
// Each returns that of the lowest i, with all such i as its Indices. After any other
// error it starts no more calls, and returns the error of the lowest i. If ctx ends
// first, it returns ctx.Err(). A panic in f, on whichever worker, is raised again on
// the caller's goroutine.
func (w *Workspace) Each(ctx context.Context, n int, f func(w *Workspace, i int) error) error {
	w.ready()
	return new(loop).do(ctx, w, n, 1, eachItem(f))
}

type eachItem func(w *Workspace, i int) error

func (f eachItem) span(w *Workspace, l *loop, i, _ int) {
	err := f(w, i)
	if err == nil {
		return
	}
	if m, ok := err.(*MatrixError); ok && m.Index < 0 && m.Noun == "" {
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

// spanner does the items lo to hi−1 of a loop, and notes their failures in it.
type spanner interface {
	span(w *Workspace, l *loop, lo, hi int)
}

// loop spreads the items of a batch over the workers in chunks, and gathers
// their failures and progress.
type loop struct {
	ctx      context.Context
	body     spanner
	n, chunk int
	failed   []uint32     // a bit for each item
	first    atomic.Int64 // the lowest item that failed, or n
	stopped  atomic.Bool  // no item after first is to start

	mu       sync.Mutex
	flaw     flaw  // of the first, …
	err      error // … unless this is set
	done     int
	progress func(done, total int)
}

func (l *loop) do(ctx context.Context, w *Workspace, n, chunk int, body spanner) error {
	l.ctx, l.body, l.n, l.chunk, l.done = ctx, body, n, chunk, 0
	l.failed = slices.Grow(l.failed[:0], ceilDiv(n, 32))[:ceilDiv(n, 32)]
	clear(l.failed)
	l.first.Store(int64(n))
	// Only the outermost loop reports.
	l.progress, w.Progress = w.Progress, nil
	defer func() { w.Progress, l.ctx, l.body = l.progress, nil, nil }()
	w.parallel(ceilDiv(n, chunk), l)
	if err := ctx.Err(); err != nil || l.first.Load() == int64(n) {
		return err
	}
	err := l.err
	if err == nil {
		err = l.flaw.err()
	}
	m, ok := err.(*MatrixError)
	if !ok || m.Index >= 0 || m.Noun != "" {
		return err
	}
	all := *m
	all.Indices = l.indices()
	all.Index = all.Indices[0]
	return &all
}

func (l *loop) indices() []int {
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

func (l *loop) run(w *Workspace, piece int) {
	lo := piece * l.chunk
	if l.ctx.Err() != nil || l.stopped.Load() && l.first.Load() < int64(lo) {
		return
	}
	hi := min(lo+l.chunk, l.n)
	l.body.span(w, l, lo, hi)
	if l.progress != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.done += hi - lo
		l.progress(l.done, l.n)
	}
}

func (l *loop) markFailed(i int) { atomic.OrUint32(&l.failed[i/32], 1<<(i%32)) }

// note records that item i has a flaw.
func (l *loop) note(f *flaw, i int) {
	if l.markFailed(i); int64(i) > l.first.Load() {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if int64(i) < l.first.Load() {
		l.first.Store(int64(i))
		l.flaw = *f
	}
}

// chunkFor returns how many d×d matrices make a piece of work long enough to
// hide its hand-over and short enough to share out and to cancel.
func chunkFor(d int) int { return max(1, 4096/(d*d)) }
