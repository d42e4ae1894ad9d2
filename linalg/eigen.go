package linalg

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/kernels"
)

// Eigen stores the eigenvalues of a in values, ascending, and its orthonormal
// eigenvectors in the columns of vectors. With nil vectors it finds the values
// only, which is several times faster. If the rows of a are in unlike units, the
// small eigenvalues keep their relative accuracy.
func (w *Workspace) Eigen(values []float64, vectors *mat.Dense, a mat.Symmetric) error {
	defer w.release(w.mark())
	n := a.SymmetricDim()
	need(len(values) == n)
	var v view
	if vectors != nil {
		v = denseResult(vectors, n, n)
	}
	return w.sortedEigen(values, v, w.symmetric(a)).err()
}

// EigenBatch is Eigen for every matrix of a batch. values holds n×d numbers, and
// vectors, unless it is nil, n×d×d in row-major order; it may be a's own array.
// Errors are as in ApplyBatch.
func (w *Workspace) EigenBatch(ctx context.Context, values, vectors []float64, a *Batch) error {
	need(len(values) == a.n*a.d && (vectors == nil || len(vectors) == len(a.data)))
	argument.Apart(values, a.data)
	argument.Apart(values, vectors)
	argument.SameOrApart(vectors, a.data)
	return w.runSpectra(ctx, spectralBatch{src: a, values: values, vectors: vectors})
}

// sortedEigen is Eigen on views; an empty view asks for no vectors.
func (w *Workspace) sortedEigen(values []float64, vectors, a view) *flaw {
	defer w.release(w.mark())
	unsorted, z, f := w.spectrum(anySymmetric, Float64, a, order(vectors) > 0)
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
	if values, z, f = w.decompose(a, vectors); f != nil || dom.settles(values, 1, n, p, d) {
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
// The matrix is first scaled to a norm near 1, so that no later step needs to guard
// against overflow.
func (w *Workspace) decompose(a view, vectors bool) (values []float64, z view, f *flaw) {
	n, most := order(a), w.largest(a, true)
	if math.IsNaN(most) {
		return nil, z, notFinite
	}
	scale, converged := binade(most), false
	values = w.floats.Take(n)
	if lib := w.set.Library; lib != nil {
		data := w.floats.Take(n * n)
		z = kernels.View(n, n, n, data)
		for i := range n {
			w.set.Scale(z.Row(i)[i:], 1/scale, a.Row(i)[i:])
		}
		converged = lib.Eigen(values, micro.Operand{Data: data, Stride: n}, vectors)
	} else {
		if vectors {
			z = w.temp(n, n)
		}
		mark := w.mark()
		e := w.floats.Take(n)
		v := w.tridiagonalize(values, e, a, scale)
		converged = w.divideAndConquer(values, e, z, v)
		w.release(mark)
	}
	if !converged {
		return nil, z, noConvergence
	}
	if w.set.Scale(values, scale, values); math.IsNaN(w.set.MaxAbs(values)) {
		return nil, z, overflow
	}
	return values, z, nil
}
