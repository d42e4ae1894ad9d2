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
	return w.apply(result, f, Float64, w.symmetric(a)).err()
}

// ApplyBatch sets each matrix of dst to f of the same matrix of a. dst may be a.
// A matrix that fails does not stop the others: its result is NaN, and the error
// lists it. If ctx ends, it returns ctx.Err() with dst partly written.
func (w *Workspace) ApplyBatch(ctx context.Context, dst *Batch, f Func, a *Batch) error {
	need(dst.n == a.n && dst.d == a.d)
	defer dst.overwrite(a).reset(is(f, Log))
	return w.runSpectra(ctx, spectralBatch{src: a, f: f, dst: dst})
}

func (w *Workspace) apply(dst view, f Func, p Precision, a view) *flaw {
	if is(f, Inv) {
		return w.invert(dst, p, a)
	}
	defer w.release(w.mark())
	values, z, bad := w.spectrum(f.domain(), p, a, true)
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
