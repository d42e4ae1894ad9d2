package linalg

import (
	"context"
	"math"
)

// job is an operation on every matrix of a batch. It takes one of two paths: a matrix to
// each SIMD lane, or a matrix at a time. Its functions capture nothing, so that starting
// one allocates nothing.
type job struct {
	// inLanes, if set, does a loaded group, and returns the lanes that it leaves to alone.
	inLanes func(g *group, b *job) laneSet
	// alone does matrix i by itself, and finds what is wrong with it.
	alone func(w *Workspace, b *job, i int) *flaw

	src    *Batch
	within domain // that the matrices must lie in
	f      Func
	rule   *rule // of f, if it has one
	by     congruent
	bases  *Batch
	shared derivativePoint

	// The results. Those that are nil are not wanted.
	dst                      *Batch
	values, vectors, logDets []float64
}

// suitsLanes reports whether so many matrices of order d go to lanes, given the order up
// to which a full group is the quicker way. A group costs the same however many of its
// lanes are filled.
func (w *Workspace) suitsLanes(count, d, limit int) bool {
	return d <= min(limit, w.limits.single) || d <= limit && min(count, w.set.Lanes)*limit >= w.set.Lanes*d
}

// run does a job, in lanes if it may and can.
func (w *Workspace) run(ctx context.Context, inLanes bool, b job) error {
	chunk := chunkFor(b.src.d)
	if !inLanes {
		b.inLanes = nil
	} else {
		chunk = roundUp(chunk, w.set.Lanes)
	}
	w.job = b
	err := w.looping.do(ctx, w, b.src.n, chunk, &w.job)
	w.job = job{}
	return err
}

func (b *job) span(w *Workspace, l *loop, lo, hi int) {
	if b.inLanes == nil {
		for i := lo; i < hi; i++ {
			b.one(w, l, i)
		}
		return
	}
	for g := w.group(b.src.d); lo < hi; lo += g.lanes {
		g.load(b.src, lo, min(g.lanes, hi-lo))
		left := b.inLanes(g, b)
		for lane := 0; left != 0 && lane < g.count; lane++ {
			if left.has(lane) {
				b.one(w, l, lo+lane)
			}
		}
	}
}

// one does matrix i by itself. If it fails, its results are NaN.
func (b *job) one(w *Workspace, l *loop, i int) {
	var f *flaw
	// Volumes are often half zeros, so those take no longer than the rest.
	switch a := b.src.item(i); {
	case !b.within.restricted() || a[0] != 0 || w.set.MaxAbs(a) != 0:
		mark := w.mark()
		f = b.alone(w, b, i)
		w.release(mark)
	case b.within == definite:
		f = zeroMatrix
	case b.dst != nil:
		clear(b.dst.item(i))
	}
	if f == nil {
		return
	}
	l.note(f, i)
	d, nan := b.src.d, math.NaN()
	if b.dst != nil {
		fill(b.dst.item(i), nan)
	}
	if b.values != nil {
		fill(b.values[i*d:][:d], nan)
	}
	if b.vectors != nil {
		fill(b.vectors[i*d*d:][:d*d], nan)
	}
	if b.logDets != nil {
		b.logDets[i] = nan
	}
}

// inOneLane tries the job in w.single on one small matrix, and reports whether that did
// it. The result, if the job has a matrix for one, goes to dst.
func (w *Workspace) inOneLane(dst, a view) bool {
	n, b, src, result := order(a), &w.single, &w.singles[0], &w.singles[1]
	g := w.group(n)
	src.n, src.d, src.data = 1, n, g.spare[:n*n]
	result.n, result.d, result.data = 1, n, g.spare[n*n:][:n*n]
	w.k.Copy(src.view(0), a)
	b.src, b.dst = src, result
	g.load(src, 0, 1)
	done := !b.inLanes(g, b).has(0)
	if done && order(dst) > 0 {
		w.k.Copy(dst, matrix(n, n, n, result.data))
	}
	return done
}
