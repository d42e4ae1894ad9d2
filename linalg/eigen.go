package linalg

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/kernels"
)

const epsilon = 0x1p-52

// Eigen stores the eigenvalues of a in values, ascending, and its orthonormal
// eigenvectors in the columns of vectors. With nil vectors it finds the values
// only, which is several times faster.
func (w *Workspace) Eigen(values []float64, vectors *mat.Dense, a mat.Symmetric) error {
	defer w.release(w.mark())
	n := a.SymmetricDim()
	need(len(values) == n)
	var v view
	if vectors != nil {
		v = denseResult(vectors, n, n)
	}
	return w.sortedEigen(values, v, w.symmetric(a))
}

// EigenBatch is Eigen for every matrix of a batch. values holds n×d numbers, and
// vectors, unless it is nil, n×d×d in row-major order; it may be a's own array.
// Errors are as in ApplyBatch.
func (w *Workspace) EigenBatch(ctx context.Context, values, vectors []float64, a *Batch) error {
	need(len(values) == a.n*a.d && (vectors == nil || len(vectors) == len(a.data)))
	return w.runSpectra(ctx, spectralBatch{src: a, values: values, vectors: vectors})
}

// sortedEigen is Eigen on views; an empty view asks for no vectors.
func (w *Workspace) sortedEigen(values []float64, vectors, a view) error {
	defer w.release(w.mark())
	n, wanted := len(values), order(vectors) > 0
	unsorted, z, err := w.decompose(a, wanted)
	if err != nil {
		return err
	}
	rank := w.ints.Take(n)
	for i := range rank {
		rank[i] = i
	}
	slices.SortFunc(rank, func(i, j int) int { return cmp.Compare(unsorted[i], unsorted[j]) })
	for i, j := range rank {
		values[i] = unsorted[j]
	}
	if !wanted {
		return nil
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
	return nil
}

// decompose borrows the eigenvalues of a, in no order, and if wanted its
// eigenvectors, in the matching rows of z. The matrix is first scaled to a norm
// near 1, so that no later step needs to guard against overflow.
func (w *Workspace) decompose(a view, vectors bool) (values []float64, z view, err error) {
	n, most := order(a), w.largest(a, true)
	if math.IsNaN(most) {
		return nil, z, fault(ErrNotFinite)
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
		return nil, z, fault(ErrNoConvergence)
	}
	if w.set.Scale(values, scale, values); math.IsNaN(w.set.MaxAbs(values)) {
		return nil, z, fault(ErrOverflow)
	}
	return values, z, nil
}
