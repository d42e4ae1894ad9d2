package linalg

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/micro"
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
	defer dst.overwrite(a).reset(false)
	b := job{dst: dst, src: a, by: w.congruentOf(w.general(m)), inLanes: congruenceInLanes, alone: func(w *Workspace, b *job, i int) *flaw {
		return w.congruence(b.dst.view(i), b.by.view(b.src.d), b.src.view(i))
	}}
	return w.run(ctx, k <= d && w.suitsLanes(a.n, d, w.limits.lanes), b)
}

// congruent is the k×d M of M·A·Mᵀ, as Set.LaneCongruence takes it.
type congruent struct {
	m       []float64
	k, side int
}

// congruentOf borrows a copy of m, and sees whether it is lower triangular.
func (w *Workspace) congruentOf(m view) congruent {
	k, d := m.Dims()
	by := congruent{m: w.floats.Take(k * d), k: k, side: micro.Lower}
	w.k.Copy(matrix(k, d, d, by.m), m)
	for i := 0; i < k && by.side == micro.Lower; i++ {
		if k != d || w.set.MaxAbs(by.m[i*d:][i+1:d]) != 0 {
			by.side = micro.Whole
		}
	}
	return by
}

func (by *congruent) view(d int) view {
	if by.side == micro.Lower {
		return square(d, by.m).Lower()
	}
	return matrix(by.k, d, d, by.m)
}

// congruence sets the upper triangle of dst to that of M·A·Mᵀ, for a whole A. It overwrites z.
func (g *group) congruence(dst []float64, by *congruent, a []float64) {
	g.set.LaneCongruence(by.k, g.n, by.side, dst, by.m, a, g.z)
}

func congruenceInLanes(g *group, b *job) laneSet {
	k := b.by.k
	g.mirror(g.n, micro.Upper, g.a)
	g.congruence(g.a, &b.by, g.a)
	g.mirror(k, micro.Upper, g.a)
	left := g.notFinite(g.a[:k*k*g.lanes])
	g.store(b.dst, g.a, ^left)
	return left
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
	whitened := job{src: a, by: w.congruentOf(whiten), values: values, inLanes: eigenInLanes, alone: func(w *Workspace, b *job, i int) *flaw {
		return w.whitenedValues(b.values[i*b.src.d:][:b.src.d], b.by.view(b.src.d), b.src.view(i))
	}}
	return w.run(ctx, w.suitsLanes(a.n, a.d, w.limits.lanes), whitened)
}

func (w *Workspace) whitenedValues(values []float64, whiten, a view) *flaw {
	defer w.release(w.mark())
	c := w.temp(a.Dims())
	if f := w.congruence(c, whiten, a); f != nil {
		return f
	}
	return w.sortedEigen(anySymmetric, values, view{}, c)
}
