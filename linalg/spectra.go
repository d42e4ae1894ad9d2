package linalg

import (
	"context"
	"math"

	"github.com/spdkit/spdkit/kernels"
)

// spectralBatch is a batch operation that diagonalises each matrix. It takes
// one of two paths: a matrix to each SIMD lane, or a matrix at a time.
type spectralBatch struct {
	src    *Batch
	whiten view // if not empty, a lower triangular W: the matrices are W·A·Wᵀ

	// Either f of each matrix goes to dst, …
	f   Func
	dst *Batch
	// … or its eigenvalues, which must lie in within, go to values and its
	// eigenvectors to vectors. Each is dropped if its slice is nil.
	within          domain
	values, vectors []float64
	logDets         []float64

	inLanes bool
}

// choleskyFrom is the order from which a Cholesky factor, one matrix at a time,
// is cheaper than eigenvalues in lanes, for the results that either can give.
const choleskyFrom = 14

func (w *Workspace) runSpectra(ctx context.Context, b spectralBatch) error {
	n, d, lanes := b.src.n, b.src.d, w.set.Lanes
	// A group costs the same however many of its lanes are filled. At the limit
	// a full group breaks even, and smaller matrices need proportionally fewer.
	b.inLanes = d <= w.limits.lanes && min(n, lanes)*w.limits.lanes >= lanes*d
	if d >= choleskyFrom && (is(b.f, Inv) || b.within == definite) {
		b.inLanes = false
	}
	chunk := chunkFor(d)
	if b.inLanes {
		if order(b.whiten) > 0 {
			chunk = max(chunk, 6*lanes) // each chunk spreads W over the lanes
		}
		chunk = roundUp(chunk, lanes)
	}
	w.spectra = b
	err := w.looping.do(ctx, w, n, chunk, &w.spectra)
	w.spectra = spectralBatch{}
	return err
}

func (b *spectralBatch) span(w *Workspace, l *loop, lo, hi int) {
	if b.inLanes {
		b.spanInLanes(w, l, lo, hi)
		return
	}
	for i := lo; i < hi; i++ {
		b.alone(w, l, i)
	}
}

// alone does matrix i by itself.
func (b *spectralBatch) alone(w *Workspace, l *loop, i int) {
	if f := b.one(w, i); f != nil {
		b.fail(l, f, i)
	}
}

// fail notes the flaw of matrix i, and makes its results NaN.
func (b *spectralBatch) fail(l *loop, f *flaw, i int) {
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

func (b *spectralBatch) one(w *Workspace, i int) *flaw {
	defer w.release(w.mark())
	a, d := b.src.view(i), b.src.d
	switch {
	case b.f != nil:
		return w.apply(b.dst.view(i), b.f, b.src.precision, a)
	case b.within == definite:
		logDet, f := w.logDet(b.src.precision, a)
		if b.logDets != nil {
			b.logDets[i] = logDet
		}
		return f
	case order(b.whiten) > 0:
		return w.whitenedValues(b.values[i*d:][:d], b.whiten, a)
	}
	var vectors view
	if b.vectors != nil {
		vectors = kernels.View(d, d, d, b.vectors[i*d*d:])
	}
	return w.sortedEigen(b.values[i*d:][:d], vectors, a)
}
