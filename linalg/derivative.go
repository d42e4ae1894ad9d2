package linalg

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"
)

// Derivative sets dst to the derivative of f at A in the direction H, the limit
// of (f(A + t·H) − f(A))/t. It panics unless f is Log or Exp. dst may be a or h.
func (w *Workspace) Derivative(dst *mat.SymDense, f Func, a, h mat.Symmetric) error {
	defer w.release(w.mark())
	need(a.SymmetricDim() == h.SymmetricDim())
	return w.derivative(symmetricResult(dst, a.SymmetricDim(), a, h), f, Float64, w.symmetric(a), w.symmetric(h)).err()
}

// DerivativeBatch is Derivative for each direction in h. a holds a point for each,
// or just one, which is then decomposed once. Errors are as in ApplyBatch.
func (w *Workspace) DerivativeBatch(ctx context.Context, dst *Batch, f Func, a, h *Batch) error {
	defer w.release(w.mark())
	need(dst.n == h.n && dst.d == h.d && a.d == h.d && (a.n == 1 || a.n == h.n))
	defer dst.overwrite(h).reset(false)
	dividedDifference(f) // a wrong f panics here, in the caller's goroutine
	if a.n != 1 {
		dst.overwrite(a)
		return w.run(ctx, false, job{dst: dst, src: h, bases: a, f: f, alone: func(w *Workspace, b *job, i int) *flaw {
			return w.derivative(b.dst.view(i), b.f, b.bases.precision, b.bases.view(i), b.src.view(i))
		}})
	}
	point, bad := w.derivativeAt(f, a.precision, a.view(0))
	if bad != nil {
		fill(dst.overwrite(h).data, math.NaN())
		return &MatrixError{Index: 0, Indices: []int{0}, Err: bad.cause, Detail: bad.detail()}
	}
	return w.run(ctx, false, job{dst: dst, src: h, shared: point, alone: func(w *Workspace, b *job, i int) *flaw {
		return b.shared.along(w, b.dst.view(i), b.src.view(i))
	}})
}

func (w *Workspace) derivative(dst view, f Func, p Precision, a, h view) *flaw {
	defer w.release(w.mark())
	point, bad := w.derivativeAt(f, p, a)
	if bad != nil {
		return bad
	}
	return point.along(w, dst, h)
}

// derivativePoint is the derivative at one matrix. In the basis of its
// eigenvectors z, it multiplies entry (i, j) by (f(λᵢ) − f(λⱼ))/(λᵢ − λⱼ).
type derivativePoint struct{ z, slopes view }

func (w *Workspace) derivativeAt(f Func, precision Precision, a view) (p derivativePoint, bad *flaw) {
	slope := dividedDifference(f)
	values, z, bad := w.spectrum(f.domain(), precision, a, true)
	if bad != nil {
		return p, bad
	}
	p = derivativePoint{z, w.temp(z.Dims())}
	for i, x := range values {
		row := p.slopes.Row(i)
		for j := i; j < len(values); j++ {
			row[j] = slope(max(x, values[j]), min(x, values[j]))
		}
	}
	if math.IsNaN(w.largest(p.slopes, true)) {
		return p, overflow
	}
	return p, nil
}

func (p *derivativePoint) along(w *Workspace, dst, h view) *flaw {
	defer w.release(w.mark())
	turned := w.temp(h.Dims())
	if f := w.congruence(turned, p.z, h); f != nil {
		return f
	}
	for i := range order(h) {
		row := turned.Row(i)[i:]
		for j, slope := range p.slopes.Row(i)[i:] {
			row[j] *= slope
		}
	}
	if w.congruence(dst, p.z.T(), turned) != nil {
		return overflow
	}
	return nil
}

// dividedDifference returns (f(a) − f(b))/(a − b) for a ≥ b, in a form that stays
// accurate as the two meet.
func dividedDifference(f Func) func(a, b float64) float64 {
	switch name, ok := f.(named); {
	case ok && name == Log:
		return func(a, b float64) float64 {
			if a == b {
				return 1 / a
			}
			return math.Log1p((a-b)/b) / (a - b)
		}
	case ok && name == Exp:
		return func(a, b float64) float64 {
			if a == b {
				return math.Exp(a)
			}
			return math.Exp(a) * (math.Expm1(b-a) / (b - a))
		}
	}
	panic("linalg: only Log and Exp have a derivative")
}
