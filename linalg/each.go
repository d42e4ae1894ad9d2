package linalg

import (
	"context"
	"sync"
	"sync/atomic"
)

// Each calls f for every i from 0 to n−1 across the workers, and hands it a
// workspace that no other running call has. If calls fail, it starts no more and
// returns the error of the lowest i, with i as its Index if that is a
// MatrixError about a single matrix. If ctx ends first, it returns ctx.Err().
// A panic in f, on whichever worker, is raised again on the caller's goroutine.
func (w *Workspace) Each(ctx context.Context, n int, f func(w *Workspace, i int) error) error {
	l := &loop{stopAtError: true}
	return l.do(ctx, w, n, 1, eachItem(f))
}

type eachItem func(w *Workspace, i int) error

func (f eachItem) span(w *Workspace, l *loop, i, _ int) { l.note(f(w, i), i) }

// spanner does the items lo to hi−1 of a loop, and notes their errors in it.
type spanner interface {
	span(w *Workspace, l *loop, lo, hi int)
}

// loop spreads the items of a batch over the workers in chunks, and gathers
// their errors and progress.
type loop struct {
	ctx         context.Context
	body        spanner
	n, chunk    int
	stopAtError bool
	failedAt    atomic.Int64 // the lowest index with an error, or n

	mu       sync.Mutex
	err      error
	done     int
	progress func(done, total int)
}

func (l *loop) do(ctx context.Context, w *Workspace, n, chunk int, body spanner) error {
	l.ctx, l.body, l.n, l.chunk, l.err, l.done = ctx, body, n, chunk, nil, 0
	l.failedAt.Store(int64(n))
	// Only the outermost loop reports.
	l.progress, w.Progress = w.Progress, nil
	defer func() { w.Progress, l.ctx, l.body = l.progress, nil, nil }()
	w.parallel(ceilDiv(n, chunk), l)
	if err := ctx.Err(); err != nil {
		return err
	}
	return l.err
}

func (l *loop) run(w *Workspace, piece int) {
	lo := piece * l.chunk
	if l.ctx.Err() != nil || l.stopAtError && l.failedAt.Load() < int64(lo) {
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

// note records the outcome of item i.
func (l *loop) note(err error, i int) {
	if err == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if int64(i) < l.failedAt.Load() {
		l.failedAt.Store(int64(i))
		l.err = atIndex(err, i)
	}
}

// chunkFor returns how many d×d matrices make a piece of work long enough to
// hide its hand-over and short enough to share out and to cancel.
func chunkFor(d int) int { return max(1, 4096/(d*d)) }

// itemBatch is a batch operation that needs no more than one call a matrix.
type itemBatch struct {
	dst, src *Batch
	f        Func
	shared   derivativePoint
	bases    *Batch
	by       view
	each     func(w *Workspace, b *itemBatch, i int) error
}

func (b *itemBatch) span(w *Workspace, l *loop, lo, hi int) {
	for i := lo; i < hi; i++ {
		l.note(b.each(w, b, i), i)
	}
}

func (w *Workspace) runItems(ctx context.Context, b itemBatch) error {
	w.items = b
	err := w.looping.do(ctx, w, b.src.n, chunkFor(b.src.d), &w.items)
	w.items = itemBatch{}
	return err
}
