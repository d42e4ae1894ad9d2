package spd

import (
	"context"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/internal/scratch"
	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

const epsilon = 0x1p-52

type stack = scratch.Stack[float64]

var stacks = sync.Pool{New: func() any { return new(stack) }}

// each is Workspace.Each with scratch memory for every call.
func each(ctx context.Context, w *linalg.Workspace, n int, f func(w *linalg.Workspace, s *stack, i int) error) error {
	return w.Each(ctx, n, func(w *linalg.Workspace, i int) error {
		s := stacks.Get().(*stack)
		defer stacks.Put(s)
		defer s.Release(0)
		return f(w, s, i)
	})
}

// phase reports one of several passes over the same items as its share of the whole.
func phase(progress func(done, total int), index, phases int) func(done, total int) {
	if progress == nil {
		return nil
	}
	return func(done, total int) { progress((index*total+done)/phases, total) }
}

// square views n·n numbers as a matrix.
func square(n int, data []float64) kernels.Matrix { return kernels.View(n, n, n, data) }

// item returns the storage of matrix i.
func item(b *linalg.Batch, i int) []float64 {
	size := b.Dim() * b.Dim()
	return b.Data()[i*size:][:size]
}

// viewOf returns matrix i as the kernels take it.
func viewOf(b *linalg.Batch, i int) kernels.Matrix { return square(b.Dim(), item(b, i)) }

// symView returns a view of a's storage.
func symView(a *mat.SymDense) kernels.Matrix {
	raw := a.RawSymmetric()
	return kernels.View(raw.N, raw.N, raw.Stride, raw.Data)
}

// scaleAndShift sets A = α·A + δ·I on the upper triangle.
func scaleAndShift(k *kernels.Workspace, a kernels.Matrix, alpha, delta float64) {
	n, _ := a.Dims()
	for i := range n {
		row := a.Row(i)[i:]
		k.Scale(row, alpha, row)
		row[0] += delta
	}
}

// resize gives an empty dst the shape, and panics if dst has another.
func resize(dst *mat.Dense, rows, cols int) {
	if dst.IsEmpty() {
		dst.ReuseAs(rows, cols)
	}
	r, c := dst.Dims()
	need(r == rows && c == cols)
}

// store sets both triangles of dst from the upper one of src, unless that is not
// positive definite. An empty dst is resized.
func store(w *linalg.Workspace, dst, src *mat.SymDense) error {
	if _, err := w.LogDet(src); err != nil {
		return named("the result", err)
	}
	return storeFinite(w, dst, src)
}

// storeFinite is store for a result that may be singular.
func storeFinite(w *linalg.Workspace, dst, src *mat.SymDense) error {
	if !storeTriangle(core(w), dst, symView(src)) {
		return named("the result", fault(linalg.ErrOverflow, ""))
	}
	return nil
}

// storeTriangle sets both triangles of dst from the upper one of src, if that is finite, and reports whether it is.
func storeTriangle(w *single.Workspace, dst *mat.SymDense, src view) bool {
	if dst.IsEmpty() {
		dst.ReuseAsSym(rowsOf(src))
	}
	need(dst.SymmetricDim() == rowsOf(src))
	if math.IsNaN(w.Largest(src, true)) {
		return false
	}
	w.Kernels().Copy(symView(dst), src)
	w.Kernels().Mirror(symView(dst))
	return true
}

// inRange reports whether a sum of squares has lost nothing to overflow or underflow.
func inRange(square float64) bool { return square >= 0x1p-900 && square <= math.MaxFloat64 }

// norm returns the length of x, even where its square is out of range.
func norm(k *kernels.Workspace, x []float64) float64 {
	if square := k.Dot(x, x); inRange(square) {
		return math.Sqrt(square)
	}
	return floats.Norm(x, 2)
}

func fill(x []float64, value float64) {
	for i := range x {
		x[i] = value
	}
}

// core returns the methods of w that take views, and that other modules do not see.
func core(w *linalg.Workspace) *single.Workspace { return (*single.Workspace)(w).Ready() }

// vectorKernels gives the vectorised logarithm and its like.
func vectorKernels(w *linalg.Workspace) *micro.Set { return core(w).Set() }

type (
	view   = kernels.Matrix
	arrays = [3]lanes.Array
)

// arrayOf returns b as an operand.
func arrayOf(b *linalg.Batch) lanes.Array {
	a := lanes.Of(b.Dim(), b.Dim(), b.Data())
	a.Precision = single.Precision(b.Precision())
	return a
}

func rowsOf(a view) int {
	rows, _ := a.Dims()
	return rows
}

// combine sets A = α·A + β·B on the upper triangle.
func combine(w *single.Workspace, alpha float64, a view, beta float64, b view) {
	for i := range rowsOf(a) {
		row := a.Row(i)[i:]
		if alpha != 1 {
			w.Set().Scale(row, alpha, row)
		}
		w.Set().Axpy(row, beta, b.Row(i)[i:])
	}
}

// copyOf borrows a copy of a.
func copyOf(w *single.Workspace, a view) view {
	c := w.Temp(a.Dims())
	w.Kernels().Copy(c, a)
	return c
}

// The functions that the formulas use.
var (
	logarithm   = single.Func{Kind: single.Log}
	exponential = single.Func{Kind: single.Exp}
	squareRoot  = single.Func{Kind: single.Sqrt}
	inversion   = single.Func{Kind: single.Inv}
)

// gramOf returns ZᵀZ in an upper triangle.
func gramOf(w *linalg.Workspace, z *mat.Dense) *mat.SymDense {
	x := mat.NewSymDense(z.RawMatrix().Cols, nil)
	w.Kernels().SymRankK(symView(x), 1, kernels.ViewOf(z).T(), 0)
	return x
}

// product returns A·B.
func product(w *linalg.Workspace, a, b kernels.Matrix) *mat.Dense {
	rows, _ := a.Dims()
	_, cols := b.Dims()
	c := mat.NewDense(rows, cols, nil)
	w.Kernels().Mul(kernels.ViewOf(c), 1, a, b, 0)
	return c
}

// apply returns f(a).
func apply(w *linalg.Workspace, f linalg.Func, a mat.Symmetric) (*mat.SymDense, error) {
	var image mat.SymDense
	return &image, w.Apply(&image, f, a)
}

var idleBatches sync.Pool

// borrow returns a batch of arbitrary content, to go to giveBack. A fresh one would cost as
// much as the cheaper operations on it.
func borrow(n, d int) *linalg.Batch {
	if b, ok := idleBatches.Get().(*linalg.Batch); ok && b.Dim() == d && b.Len() == n {
		return b
	}
	return linalg.MakeBatch(n, d)
}

// giveBack ends the use of a collection that was made from source, unless it is source.
func giveBack(made, source linalg.Collection) {
	const most = 1 << 22 // numbers worth keeping
	if b, ok := made.(*linalg.Batch); ok && b != nil && made != source && len(b.Data()) <= most {
		idleBatches.Put(b)
	}
}

// applyAll is Workspace.ApplyAll into a borrowed batch.
func applyAll(ctx context.Context, w *linalg.Workspace, f linalg.Func, c linalg.Collection) (linalg.Collection, error) {
	if b, ok := c.(*linalg.Batch); ok {
		images := borrow(b.Len(), b.Dim())
		return images, w.ApplyBatch(ctx, images, f, b)
	}
	return w.ApplyAll(ctx, f, c)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// whitening returns the U with A = UᵀU, and U⁻ᵀ.
func whitening(w *linalg.Workspace, a mat.Symmetric) (u, whitener *mat.Dense, err error) {
	d := a.SymmetricDim()
	u, whitener = mat.NewDense(d, d, nil), mat.NewDense(d, d, nil)
	if err := w.Cholesky(mat.NewTriDense(d, mat.Upper, u.RawMatrix().Data), a); err != nil {
		return nil, nil, err
	}
	w.Kernels().InvertLower(kernels.ViewOf(whitener), kernels.ViewOf(u).Upper().T())
	return u, whitener, nil
}
