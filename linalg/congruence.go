package linalg

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
)

// Congruence sets dst = M·A·Mᵀ, where M is k×d and A is d×d. dst may be a.
func (w *Workspace) Congruence(dst *mat.SymDense, m mat.Matrix, a mat.Symmetric) error {
	defer w.release(w.mark())
	k, _ := m.Dims()
	return w.congruence(symmetricResult(dst, k, a), w.general(m), w.symmetric(a)).err()
}

// CongruenceBatch is Congruence by one M for every matrix of a batch. Errors are
// as in ApplyBatch.
func (w *Workspace) CongruenceBatch(ctx context.Context, dst *Batch, m mat.Matrix, a *Batch) error {
	defer w.release(w.mark())
	k, d := m.Dims()
	need(dst.n == a.n && dst.d == k && a.d == d)
	return w.runItems(ctx, itemBatch{dst: dst, src: a, by: w.general(m), each: func(w *Workspace, b *itemBatch, i int) *flaw {
		return w.congruence(b.dst.view(i), b.by, b.src.view(i))
	}})
}

func (w *Workspace) congruence(dst, m, a view) *flaw {
	defer w.release(w.mark())
	k, d := m.Dims()
	half, result := w.temp(k, d), w.temp(k, k)
	w.k.Mul(half, 1, m, w.full(a), 0)
	w.k.Mul(result.Upper(), 1, half, m.T(), 0)
	if math.IsNaN(w.largest(result, true)) {
		if math.IsNaN(w.largest(a, true)) {
			return notFinite
		}
		return overflow
	}
	w.k.Copy(dst, result)
	w.k.Mirror(dst)
	return nil
}

// GeneralizedEigenvalues stores in values, ascending, the λ of A·x = λ·B·x. B must
// be positive definite; A need not be.
func (w *Workspace) GeneralizedEigenvalues(values []float64, a, b mat.Symmetric) error {
	defer w.release(w.mark())
	need(len(values) == a.SymmetricDim() && len(values) == b.SymmetricDim())
	whiten, f := w.whitener(Float64, w.symmetric(b))
	if f != nil {
		return f.err()
	}
	return w.whitenedValues(values, whiten, w.symmetric(a)).err()
}

// GeneralizedEigenvaluesBatch is GeneralizedEigenvalues for every matrix of a
// against one B, which is factored once. values holds n×d numbers. An error about
// B has index −1; the others are as in ApplyBatch.
func (w *Workspace) GeneralizedEigenvaluesBatch(ctx context.Context, values []float64, a *Batch, b mat.Symmetric) error {
	defer w.release(w.mark())
	need(len(values) == a.n*a.d && b.SymmetricDim() == a.d)
	argument.Apart(values, a.data)
	whiten, f := w.whitener(Float64, w.symmetric(b))
	if f != nil {
		return f.err()
	}
	return w.runSpectra(ctx, spectralBatch{src: a, whiten: whiten, values: values})
}

func (w *Workspace) whitenedValues(values []float64, whiten, a view) *flaw {
	defer w.release(w.mark())
	c := w.temp(a.Dims())
	if f := w.congruence(c, whiten, a); f != nil {
		return f
	}
	return w.sortedEigen(values, view{}, c)
}
