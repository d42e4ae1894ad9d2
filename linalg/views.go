package linalg

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/kernels"
)

type view = kernels.Matrix

// symmetric returns a view whose upper triangle is that of a. It borrows scratch
// for a type that does not show its storage.
func (w *Workspace) symmetric(a mat.Symmetric) view {
	n := a.SymmetricDim()
	if n == 0 {
		panic(mat.ErrZeroLength)
	}
	if raw, ok := a.(mat.RawSymmetricer); ok {
		if s := raw.RawSymmetric(); s.Uplo == blas.Upper {
			return kernels.View(n, n, s.Stride, s.Data)
		}
	}
	v := w.temp(n, n)
	if low, ok := a.(*LowRank); ok {
		w.expand(v, low)
		return v
	}
	for i := range n {
		for j := i; j < n; j++ {
			v.Row(i)[j] = a.At(i, j)
		}
	}
	return v
}

// general returns a view of a, borrowing scratch as symmetric does.
func (w *Workspace) general(a mat.Matrix) view {
	switch a := a.(type) {
	case *mat.Dense:
		return kernels.ViewOf(a)
	case mat.Transpose:
		return w.general(a.Matrix).T()
	case *mat.SymDense:
		return w.core().Full(w.symmetric(a))
	}
	rows, cols := a.Dims()
	v := w.temp(rows, cols)
	for i := range rows {
		for j := range cols {
			v.Row(i)[j] = a.At(i, j)
		}
	}
	return v
}

// symmetricResult returns a view of dst, resized to n×n if it is empty. It panics if
// dst overlaps a source that it is not.
func symmetricResult(dst *mat.SymDense, n int, sources ...mat.Symmetric) view {
	if dst.IsEmpty() {
		dst.ReuseAsSym(n)
	}
	s := dst.RawSymmetric()
	need(s.N == n)
	for _, source := range sources {
		if a, ok := source.(*mat.SymDense); ok && !a.IsEmpty() {
			raw := a.RawSymmetric()
			argument.SquaresSameOrApart(s.Data, n, s.Stride, raw.Data, raw.N, raw.Stride)
		}
	}
	return kernels.View(n, n, s.Stride, s.Data)
}

// triangularResult returns a view of dst, resized to an n×n upper triangle if it is empty.
func triangularResult(dst *mat.TriDense, n int) view {
	if dst.IsEmpty() {
		dst.ReuseAsTri(n, mat.Upper)
	}
	raw := dst.RawTriangular()
	need(raw.N == n && raw.Uplo == blas.Upper)
	return kernels.View(n, n, raw.Stride, raw.Data)
}

// denseResult returns a view of dst, resized to rows×cols if it is empty.
func denseResult(dst *mat.Dense, rows, cols int) view {
	if dst.IsEmpty() {
		dst.ReuseAs(rows, cols)
	}
	r, c := dst.Dims()
	need(r == rows && c == cols)
	return kernels.ViewOf(dst)
}

// UpperAt returns the upper triangle of matrix i, sharing b's storage. It is the way to read a
// factor from [Workspace.CholeskyBatch], which [Batch.At] would mirror.
func (b *Batch) UpperAt(i int) *mat.TriDense { return mat.NewTriDense(b.d, mat.Upper, b.item(i)) }

func need(shapesFit bool) {
	if !shapesFit {
		panic(mat.ErrShape)
	}
}

func order(a view) int {
	n, _ := a.Dims()
	return n
}

func square(n int, data []float64) view { return kernels.View(n, n, n, data) }

func fill(x []float64, value float64) {
	for i := range x {
		x[i] = value
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
