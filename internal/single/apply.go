package single

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Apply sets both triangles of dst to f(A), unless it fails. dst may be a.
func (w *Workspace) Apply(dst view, f *Func, p Precision, a view) *Flaw {
	defer w.Release(w.Mark())
	if f.Floored && w.isAbove(a, f.Floor) {
		plain := *f
		plain.Floored = false
		if w.Apply(dst, &plain, Float64, a) == nil {
			return nil
		}
	}
	var t reduced
	switch d, r := w.summary(a), w.RuleFor(f, order(a)); {
	case f.Floored:
	case f.IsIdentity():
		if math.IsNaN(w.Largest(a, true)) {
			return NotFinite
		}
		w.k.Copy(dst, w.Full(a))
		return nil
	case d.Most == 0 && f.Domain() == Semidefinite && w.Largest(a, true) == 0: // Volumes are often half zeros.
		w.k.Copy(dst, a.Upper())
		return nil
	case f.Kind == Inv:
		return w.invert(dst, p, a)
	case f.Kind == Exp && d.Graded(Exponents):
		if w.expBySquaring(dst, a) {
			return nil
		}
	case w.set.Library != nil:
	case f.Kind == Exp && order(a) >= w.limits.PolesFrom:
		if t = w.reduce(a, false); w.expBySeries(dst, &t) {
			return nil
		}
	case r != nil && d.Low > 0 && !d.Graded(Definite):
		t = w.reduceForSum(a)
		sum, scale, least := w.sumPoles(&t, r, Resolved(t.n), d.Floor())
		if least > 0 && f.Domain() == Definite && !d.Clears(least, t.n, p) {
			if bad := w.Admit(Definite, p, a); bad != nil {
				return bad
			}
		}
		if least > 0 && w.finishPoles(dst, r, sum, scale) {
			return nil
		}
	}
	values, z, bad := w.spectrumFrom(t, f.Domain(), p, a, true)
	if bad != nil {
		return bad
	}
	if f.Kind == PseudoPow {
		data, ld := z.Storage()
		f.Truncate(p, values, w.Diagonal(a), data, ld, 1)
	}
	if bad := w.MapValues(values, f); bad != nil {
		return bad
	}
	w.Compose(dst, values, z)
	w.k.Mirror(dst)
	return nil
}

// isAbove reports whether A − floor·I has a Cholesky factor, so that no eigenvalue is under floor.
func (w *Workspace) isAbove(a view, floor float64) bool {
	defer w.Release(w.Mark())
	lowered := w.Temp(a.Dims())
	w.k.Copy(lowered, a)
	AddToDiagonal(lowered, -floor)
	return w.k.Cholesky(lowered, lowered)
}

// Compose sets the upper triangle of dst to Zᵀ·diag(weights)·Z.
func (w *Workspace) Compose(dst view, weights []float64, z view) {
	mark := w.Mark()
	weighted := w.Temp(z.Dims())
	for i, weight := range weights {
		w.set.Scale(weighted.Row(i), weight, z.Row(i))
	}
	w.k.Mul(dst.Upper(), 1, z.T(), weighted, 0)
	w.Release(mark)
}

// Congruence sets both triangles of dst to M·A·Mᵀ, unless that is not finite. dst may be a.
func (w *Workspace) Congruence(dst, m, a view) *Flaw {
	defer w.Release(w.Mark())
	k, d := m.Dims()
	half, result := w.Temp(k, d), w.Temp(k, k)
	w.k.Mul(half, 1, m, w.Full(a), 0)
	w.k.Mul(result.Upper(), 1, half, m.T(), 0)
	if math.IsNaN(w.Largest(result, true)) {
		if math.IsNaN(w.Largest(a, true)) {
			return NotFinite
		}
		return Overflow
	}
	w.k.Copy(dst, result)
	w.k.Mirror(dst)
	return nil
}

// ApplyNarrow is Apply for a definite matrix that has been computed, and whose small eigenvalues therefore
// have few digits. It reports false, and leaves dst alone, if they may span more than wide.
func (w *Workspace) ApplyNarrow(dst view, f *Func, a view, wide float64) bool {
	defer w.Release(w.Mark())
	d, r := w.summary(a), w.RuleFor(f, order(a))
	if !(d.Low > max(d.High/wide, 0x1p-900)) {
		return false
	}
	if r == nil || w.set.Library != nil {
		return w.isAbove(a, floats.Sum(w.Diagonal(a))/wide) && w.Apply(dst, f, Float64, a) == nil
	}
	t := w.reduceForSum(a)
	sum, scale, least := w.sumPoles(&t, r, 1/wide, 0)
	return least > 0 && w.finishPoles(dst, r, sum, scale)
}
