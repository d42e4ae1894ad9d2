package linalg

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/micro"
)

// Eigen stores the eigenvalues of a in values, ascending, and its orthonormal
// eigenvectors in the columns of vectors. With nil vectors it finds the values
// only, which is several times faster. If the rows of a are in unlike units, the
// small eigenvalues keep their relative accuracy.
func (w *Workspace) Eigen(values []float64, vectors *mat.Dense, a mat.Symmetric) error {
	return w.eigen(anySymmetric, values, vectors, a)
}

// NormwiseEigen is for package accel. It is Eigen with the promise of LAPACK's: each eigenvalue
// errs by about ε·‖A‖, whatever the units, and no matrix takes longer than another.
func (w *Workspace) NormwiseEigen(_ micro.Access, values []float64, vectors *mat.Dense, a mat.Symmetric) error {
	return w.eigen(normwise, values, vectors, a)
}

func (w *Workspace) eigen(dom domain, values []float64, vectors *mat.Dense, a mat.Symmetric) error {
	defer w.release(w.mark())
	n := a.SymmetricDim()
	need(len(values) == n)
	var v view
	if vectors != nil {
		v = denseResult(vectors, n, n)
	}
	source := w.symmetric(a)
	if n <= w.limits.single {
		b := &w.single
		b.within, b.inLanes, b.values, b.vectors = dom, eigenInLanes, values, nil
		if vectors != nil {
			b.vectors = w.group(n).spare[n*n:][:n*n]
		}
		done := w.inOneLane(v, source)
		if b.values = nil; done {
			return nil
		}
	}
	return w.sortedEigen(dom, values, v, source).err()
}

// EigenLargest is Eigen for the k = len(values) largest eigenvalues, where 1 ≤ k ≤ d. They
// ascend, and vectors, unless it is nil, is d×k. For a few of many it takes about half the time.
func (w *Workspace) EigenLargest(values []float64, vectors *mat.Dense, a mat.Symmetric) error {
	defer w.release(w.mark())
	n, k, source := a.SymmetricDim(), len(values), w.symmetric(a)
	need(1 <= k && k <= n)
	var result, all view
	if vectors != nil {
		result, all = denseResult(vectors, n, k), w.temp(n, n)
	}
	if vectors == nil || k == n || w.set.Library != nil || w.diagonalOf(source).graded(anySymmetric) {
		every := w.floats.Take(n)
		if f := w.sortedEigen(anySymmetric, every, all, source); f != nil {
			return f.err()
		}
		if copy(values, every[n-k:]); vectors != nil {
			w.k.Copy(result, all.Slice(0, n, n-k, n))
		}
		return nil
	}
	t := w.reduce(source, false)
	if math.IsNaN(t.scale) {
		return notFinite.err()
	}
	if f := w.unscale(t.d[:k], t.scale, w.divideAndConquer(t.d, t.e, all, t.v, k)); f != nil {
		return f.err()
	}
	copy(values, t.d)
	w.k.Copy(result, all.Slice(0, k, 0, n).T())
	return nil
}

// EigenBatch is Eigen for every matrix of a batch. values holds n×d numbers, and
// vectors, unless it is nil, n×d×d in row-major order; it may be a's own array.
// Errors are as in ApplyBatch.
func (w *Workspace) EigenBatch(ctx context.Context, values, vectors []float64, a *Batch) error {
	w.ready()
	need(len(values) == a.n*a.d && (vectors == nil || len(vectors) == len(a.data)))
	argument.Apart(values, a.data)
	argument.Apart(values, vectors)
	argument.SameOrApart(vectors, a.data)
	b := job{src: a, values: values, vectors: vectors, inLanes: eigenInLanes, alone: func(w *Workspace, b *job, i int) *flaw {
		d, vectors := b.src.d, view{}
		if b.vectors != nil {
			vectors = square(d, b.vectors[i*d*d:])
		}
		return w.sortedEigen(anySymmetric, b.values[i*d:][:d], vectors, b.src.view(i))
	}}
	return w.run(ctx, w.suitsLanes(a.n, a.d, w.limits.lanes), b)
}

// sortedEigen is Eigen on views; an empty view asks for no vectors.
func (w *Workspace) sortedEigen(dom domain, values []float64, vectors, a view) *flaw {
	defer w.release(w.mark())
	unsorted, z, f := w.spectrum(dom, Float64, a, order(vectors) > 0)
	if f == nil {
		w.sortEigen(values, vectors, unsorted, z)
	}
	return f
}

// sortEigen stores what spectrum found, ascending, with the vectors in columns.
func (w *Workspace) sortEigen(values []float64, vectors view, unsorted []float64, z view) {
	n := len(values)
	rank := w.ints.Take(n)
	for i := range rank {
		rank[i] = i
	}
	slices.SortFunc(rank, func(i, j int) int { return cmp.Compare(unsorted[i], unsorted[j]) })
	for i, j := range rank {
		values[i] = unsorted[j]
	}
	if order(vectors) == 0 {
		return
	}
	// The rows are gathered a few at a time, and turned while they are in cache.
	const few = 32
	gathered := w.temp(min(few, n), n)
	for lo := 0; lo < n; lo += few {
		hi := min(lo+few, n)
		for i, j := range rank[lo:hi] {
			copy(gathered.Row(i), z.Row(j))
		}
		w.k.Copy(vectors.Slice(0, n, lo, hi), gathered.Slice(0, hi-lo, 0, n).T())
	}
}

// spectrum borrows the eigenvalues of a, in no order, and if wanted its eigenvectors,
// in the matching rows of z. It refuses a matrix outside the domain, and for a
// semidefinite one makes zero the eigenvalues that are rounding noise.
func (w *Workspace) spectrum(dom domain, p Precision, a view, vectors bool) (values []float64, z view, f *flaw) {
	return w.spectrumFrom(reduced{}, dom, p, a, vectors)
}

// spectrumFrom is spectrum where a may have been reduced to t already.
func (w *Workspace) spectrumFrom(t reduced, dom domain, p Precision, a view, vectors bool) (values []float64, z view, f *flaw) {
	n, d, mark := order(a), w.diagonalOf(a), w.mark()
	if dom.restricted() && !(d.low > 0) {
		if f := w.screen(dom, a); f != nil {
			return nil, z, f
		}
	}
	if d.graded(dom) {
		if values, z, f = w.gradedSpectrum(dom, p, a); f != noConvergence || dom.restricted() {
			return values, z, f
		}
		w.release(mark)
	}
	if t.width == 1 {
		values, z, f = w.diagonalize(&t, vectors)
	} else {
		values, z, f = w.decompose(a, vectors)
	}
	if f != nil || dom.settles(values, 1, n, p, d) {
		return values, z, f
	}
	nullity, f := w.nullity(dom, p, a)
	if f != nil {
		return nil, z, f
	}
	// The eigenvalues at hand serve if just as many of them are noise.
	noise := spreadOf(values, 1, n, p).noise
	for i, v := range values {
		if v <= noise {
			values[i] = 0
			nullity--
		}
	}
	if nullity == 0 {
		return values, z, nil
	}
	w.release(mark)
	return w.gradedSpectrum(dom, p, a)
}

// decompose is spectrum with an error of ε·‖A‖ in every eigenvalue, and no domain.
func (w *Workspace) decompose(a view, vectors bool) (values []float64, z view, f *flaw) {
	if w.set.Library == nil {
		t := w.reduce(a, !vectors && order(a) >= w.limits.band)
		return w.diagonalize(&t, vectors)
	}
	n, most := order(a), w.largest(a, true)
	if math.IsNaN(most) {
		return nil, z, notFinite
	}
	values, data, scale := w.floats.Take(n), w.floats.Take(n*n), binade(most)
	for i := range n {
		w.set.Scale(data[i*n:][i:n], 1/scale, a.Row(i)[i:])
	}
	converged := w.set.Library.Eigen(values, micro.Operand{Data: data, Stride: n}, vectors)
	return values, square(n, data), w.unscale(values, scale, converged)
}

// diagonalize is decompose from a reduced form, which for eigenvectors is tridiagonal.
func (w *Workspace) diagonalize(t *reduced, vectors bool) (values []float64, z view, f *flaw) {
	if math.IsNaN(t.scale) {
		return nil, z, notFinite
	}
	if vectors {
		z = w.temp(t.n, t.n)
	}
	if t.width > 1 {
		t.d, t.e = w.floats.Take(t.n), w.floats.Take(t.n)
		w.chase(t.d, t.e, t)
	}
	return t.d, z, w.unscale(t.d, t.scale, w.divideAndConquer(t.d, t.e, z, t.v, t.n))
}

func (w *Workspace) unscale(values []float64, scale float64, converged bool) *flaw {
	if !converged {
		return noConvergence
	}
	if w.set.Scale(values, scale, values); math.IsNaN(w.set.MaxAbs(values)) {
		return overflow
	}
	return nil
}
