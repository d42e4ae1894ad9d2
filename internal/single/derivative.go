package single

import "math"

// In the basis of A's eigenvectors, the derivative of f in the direction H multiplies entry (i, j) of
// H by the slope of f between λᵢ and λⱼ. That map is its own adjoint.

// HasDerivative reports whether Slope takes f.
func (f *Func) HasDerivative() bool { return f.Kind != Scalar && f.Kind != PseudoPow }

// SmoothDomain returns the matrices at which f has a derivative. A root has none at 0.
func (f *Func) SmoothDomain() Domain {
	if dom := f.Domain(); dom != Semidefinite || f.Power > 1 {
		return dom
	}
	return Definite
}

// Slope returns (f(a) − f(b))/(a − b), or f′(a) if the two are equal, in forms that stay accurate
// as they meet. At a floor, it takes the derivative from above.
func (f *Func) Slope(a, b float64) float64 {
	if a < b {
		a, b = b, a
	}
	share := 1.0
	if f.Floored && b < f.Floor {
		if a <= f.Floor {
			return 0
		}
		share, b = (a-f.Floor)/(a-b), f.Floor
	}
	switch f.Kind {
	case Log:
		if a == b {
			return share / a
		}
		return share * math.Log1p((a-b)/b) / (a - b)
	case Exp:
		if a == b {
			return share * math.Exp(a)
		}
		return share * math.Exp(a) * (math.Expm1(b-a) / (b - a))
	case Sqrt:
		return share / (math.Sqrt(a) + math.Sqrt(b))
	case InvSqrt:
		x, y := math.Sqrt(a), math.Sqrt(b)
		return -share / x / y / (x + y)
	case Inv:
		return -share / a / b
	}
	return share * powerSlope(a, b, f.Power)
}

func powerSlope(a, b, p float64) float64 {
	switch {
	case p == 0 || p == 1:
		return p
	case a == 0 && b == 0:
		return p * math.Pow(0, p-1)
	case a == b:
		return p * realPower(a, p) / a
	case b <= 0 && a >= 0:
		return (realPower(a, p) - realPower(b, p)) / (a - b)
	}
	// Factor out the larger of the two powers.
	logRatio := math.Log1p((a - b) / b)
	if p*logRatio > 0 {
		return -realPower(a, p) * math.Expm1(-p*logRatio) / (a - b)
	}
	return realPower(b, p) * math.Expm1(p*logRatio) / (a - b)
}

// Slopes borrows the eigenvectors of a, in rows, and the upper triangle of the slopes of f.
func (w *Workspace) Slopes(f *Func, p Precision, a view) (z, slopes view, bad *Flaw) {
	values, z, bad := w.Spectrum(f.SmoothDomain(), p, a, true)
	if bad != nil {
		return z, z, bad
	}
	slopes = w.Temp(z.Dims())
	for i, x := range values {
		row := slopes.Row(i)
		for j := i; j < len(values); j++ {
			row[j] = f.Slope(x, values[j])
		}
	}
	if math.IsNaN(w.Largest(slopes, true)) {
		return z, z, Overflow
	}
	return z, slopes, nil
}

// Along sets dst to the derivative in the direction H, from what Slopes returned. dst may be h.
func (w *Workspace) Along(dst, z, slopes, h view) *Flaw {
	defer w.Release(w.Mark())
	turned := w.Temp(h.Dims())
	if f := w.Congruence(turned, z, h); f != nil {
		return f
	}
	for i := range order(h) {
		w.set.Times(turned.Row(i)[i:], slopes.Row(i)[i:])
	}
	if w.Congruence(dst, z.T(), turned) != nil {
		return Overflow
	}
	return nil
}

// Derivative sets dst to that of f at A in the direction H, unless it fails. dst may be a or h.
func (w *Workspace) Derivative(dst view, f *Func, p Precision, a, h view) *Flaw {
	defer w.Release(w.Mark())
	switch {
	case f.IsIdentity() && f.Floored && w.isAbove(a, f.Floor) && !math.IsNaN(w.Largest(a, true)):
		return w.Apply(dst, &Func{Kind: Pow, Power: 1}, p, h)
	case f.Kind == Inv && !f.Floored: // −A⁻¹·H·A⁻¹
		inverse := w.Temp(a.Dims())
		bad := w.invert(inverse, p, a)
		if bad == nil {
			bad = w.Congruence(dst, inverse, h)
		}
		for i := 0; i < order(dst) && bad == nil; i++ {
			w.set.Scale(dst.Row(i), -1, dst.Row(i))
		}
		return bad
	}
	z, slopes, bad := w.Slopes(f, p, a)
	if bad != nil {
		return bad
	}
	return w.Along(dst, z, slopes, h)
}
