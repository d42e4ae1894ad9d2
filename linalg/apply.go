package linalg

import (
	"context"

	"gonum.org/v1/gonum/mat"
)

// Apply sets dst = f(a). dst may be a.
func (w *Workspace) Apply(dst *mat.SymDense, f Func, a mat.Symmetric) error {
	defer w.release(w.mark())
	result := symmetricResult(dst, a.SymmetricDim(), a)
	if low, ok := a.(*LowRank); ok {
		image, err := w.ApplyLowRank(f, low)
		if err == nil {
			w.expand(result, image)
			w.k.Mirror(result)
		}
		return err
	}
	v, n := w.symmetric(a), order(result)
	if b := &w.single; 2*n <= 3*w.limits.single {
		if w.applying(b, f, n); (n <= w.limits.single || b.rule != nil) && w.inOneLane(result, v) {
			return nil
		}
	}
	return w.apply(result, f, Float64, v).err()
}

// ApplyBatch sets each matrix of dst to f of the same matrix of a. dst may be a.
// A matrix that fails does not stop the others: its result is NaN, and the error
// lists it. If ctx ends, it returns ctx.Err() with dst partly written.
func (w *Workspace) ApplyBatch(ctx context.Context, dst *Batch, f Func, a *Batch) error {
	w.ready()
	need(dst.n == a.n && dst.d == a.d)
	defer dst.overwrite(a).reset(is(f, Log))
	b := job{src: a, dst: dst, alone: func(w *Workspace, b *job, i int) *flaw {
		return w.apply(b.dst.view(i), b.f, b.src.precision, b.src.view(i))
	}}
	if w.applying(&b, f, a.d); b.rule != nil {
		return w.run(ctx, a.d <= w.limits.lanes, b) // however few, so that no result depends on the others
	}
	return w.run(ctx, w.suitsLanes(a.n, a.d, w.limits.lanes), b)
}

// applying makes b the job of f on matrices of order n.
func (w *Workspace) applying(b *job, f Func, n int) {
	if b.f, b.within, b.rule, b.inLanes = f, f.domain(), w.ruleFor(f, n), applyInLanes; is(f, Inv) {
		b.inLanes = invertInLanes
	}
}

func (w *Workspace) apply(dst view, f Func, p Precision, a view) *flaw {
	if is(f, Inv) {
		return w.invert(dst, p, a)
	}
	defer w.release(w.mark())
	var t reduced
	if r := w.ruleFor(f, order(a)); r != nil && w.set.Library == nil {
		if d := w.diagonalOf(a); d.low > 0 && !d.graded(definite) {
			// λ_min(C) ≥ λ_min(A)/max aᵢᵢ
			if t = w.reduceFor(a); w.applyByPoles(dst, r, &t, p.ceiling(t.n)*d.most) {
				return nil
			}
		}
	}
	values, z, bad := w.spectrumFrom(t, f.domain(), p, a, true)
	if bad == nil {
		bad = w.mapValues(values, f)
	}
	if bad == nil {
		w.compose(dst, values, z)
		w.k.Mirror(dst)
	}
	return bad
}

func is(f Func, name named) bool {
	own, ok := f.(named)
	return ok && own == name
}

// compose sets the upper triangle of dst to Zᵀ·diag(weights)·Z.
func (w *Workspace) compose(dst view, weights []float64, z view) {
	mark := w.mark()
	weighted := w.temp(z.Dims())
	for i, weight := range weights {
		w.set.Scale(weighted.Row(i), weight, z.Row(i))
	}
	w.k.Mul(dst.Upper(), 1, z.T(), weighted, 0)
	w.release(mark)
}
