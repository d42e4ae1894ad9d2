package linalg

import (
	"cmp"
	"math"
	"slices"
)

// A badly scaled matrix is D·C·D with a tame C. Its entries fix even its smallest
// eigenvalues to many digits, and this route keeps them (Demmel and Veselić 1992):
// write it as Σ ±gₖ·gₖᵀ from a factor of C, and rotate the gₖ until they are
// orthogonal. Every step errs in each column by ε times that column's own size.

// gradedSpectrum is spectrum for such a matrix. It always finds the vectors. Outside
// a restricted domain it may fail with noConvergence, if C is not tame after all.
func (w *Workspace) gradedSpectrum(dom domain, p Precision, a view) (values []float64, z view, f *flaw) {
	if f := w.screen(dom, a); f != nil {
		return nil, z, f
	}
	n, shift := order(a), 0.0
	values, z = w.floats.Zeros(n), w.temp(n, n)
	defer w.release(w.mark())
	if dom == exponents {
		a, shift = w.shiftedToDefinite(a)
	}
	// With the large rows first, the factor is nearly orthogonal between units.
	rank := w.ints.Take(n)
	for i := range rank {
		rank[i] = i
	}
	slices.SortStableFunc(rank, func(i, j int) int { return cmp.Compare(math.Abs(a.Row(j)[j]), math.Abs(a.Row(i)[i])) })
	g := w.temp(n, n)
	roots := w.unitDiagonal(g, a, rank)
	const tame = 16
	if !(w.largest(g, true) <= tame) {
		if f = noConvergence; dom.restricted() {
			_, f = w.nullity(dom, p, a)
		}
		return nil, z, f
	}
	positive, count, f := w.signedFactor(dom, p, g)
	if f != nil {
		return nil, z, f
	}
	// The unit lies midway, so that neither the largest nor the least square is lost.
	d := diagonalOf(roots, n, 1)
	unit := binade(math.Sqrt(d.most) * math.Sqrt(min(d.least, d.most)))
	for k := range count {
		for j, root := range roots {
			g.Row(k)[j] *= root / unit
		}
	}
	if !w.orthogonalize(g.Slice(0, count, 0, n), positive, values) {
		return nil, z, noConvergence
	}
	for k, square := range values[:count] {
		w.set.Scale(g.Row(k), 1/math.Sqrt(square), g.Row(k))
		if values[k] = square * unit * unit; k >= positive {
			values[k] = -values[k]
		}
	}
	if f := w.complete(g, count); f != nil || math.IsNaN(w.set.MaxAbs(values)) {
		return nil, z, overflow
	}
	for k := range n {
		values[k] -= shift
		for j, x := range g.Row(k) {
			z.Row(k)[rank[j]] = x
		}
	}
	// An indefinite C may be far larger than its diagonal, and its factor errs in
	// proportion. Rayleigh quotients on A itself do not.
	for k, product := 0, roots; k < count && positive < count; k++ {
		w.k.SymMulVec(product, a, z.Row(k))
		values[k] = w.set.Dot(product, z.Row(k))
	}
	return values, z, nil
}

// shiftedToDefinite borrows A + s·I, for an s that makes it safely positive definite.
func (w *Workspace) shiftedToDefinite(a view) (shifted view, s float64) {
	shifted = w.full(a)
	for i := range order(a) {
		row := shifted.Row(i)
		s = max(s, 1+math.Sqrt(w.set.Dot(row, row)))
	}
	if values, _, f := w.decompose(a, false); f == nil {
		s = s/16 - slices.Min(values)
	}
	addToDiagonal(shifted, s)
	return shifted, s
}

// signedFactor overwrites the first count rows of c, the upper triangle of C, with gₖ
// for which C = Σ ±gₖ·gₖᵀ, less its noise. The positive terms come first.
func (w *Workspace) signedFactor(dom domain, p Precision, c view) (positive, count int, f *flaw) {
	defer w.release(w.mark())
	n := order(c)
	if u := w.temp(n, n); w.k.Cholesky(u, c) && w.clearlyDefinite(u, c, p) {
		w.k.Copy(c, u.Upper())
		return n, n, nil
	}
	values, z, f := w.decompose(c, true)
	if f != nil {
		return 0, 0, f
	}
	if !dom.restricted() {
		p = Float64 // the eigenvalues are wanted as they are
	}
	noise, f := w.judge(dom, p, values)
	for _, sign := range [...]float64{1, -1} {
		first := count
		for k, value := range values {
			if sign*value > noise && (sign > 0 || !dom.restricted()) {
				w.set.Scale(c.Row(count), math.Sqrt(sign*value), z.Row(k))
				count++
			}
		}
		if sign > 0 {
			positive = count
		}
		// Made triangular, as Cholesky's are, the rows need far fewer sweeps.
		if rows := c.Slice(first, count, 0, n); count > first && f == nil {
			var factors rowFactors
			if factors, f = w.factorRows(rows.T()); f == nil {
				w.k.Copy(rows, factors.l.T())
			}
		}
	}
	return positive, count, f
}

// orthogonalize makes the rows of g orthogonal by one-sided Jacobi rotations, and
// stores their squared lengths. It keeps Σ ±gₖ·gₖᵀ, in which the first positive rows
// count plus: a pair of unlike signs takes a hyperbolic rotation.
func (w *Workspace) orthogonalize(g view, positive int, squares []float64) (converged bool) {
	const mostSweeps = 60
	count, n := g.Dims()
	s, tolerance := w.set, math.Sqrt(float64(n))*epsilon
	for sweep := 0; ; sweep++ {
		for k := range count {
			squares[k] = s.Dot(g.Row(k), g.Row(k))
		}
		if converged || sweep == mostSweeps {
			return converged
		}
		converged = true
		for p := range count {
			for q := p + 1; q < count; q++ {
				x, y, a, b := g.Row(p), g.Row(q), squares[p], squares[q]
				inner, sign := s.Dot(x, y), 1.0
				if p < positive && q >= positive {
					sign = -1
				}
				// A tiny angle is turned even below the tolerance: beside the
				// entries of a much smaller row, it is not tiny.
				gap, cosine := b-sign*a, math.Abs(inner)/(math.Sqrt(a)*math.Sqrt(b))
				if inner == 0 || cosine <= tolerance && math.Abs(inner) > 0x1p-30*math.Abs(gap) {
					continue
				}
				converged = converged && cosine <= 4*tolerance
				// x ← c·(x − sign·t·y) and y ← c·(y + t·x), with c² = 1/(1 + sign·t²).
				t := tangent(2*inner, gap, sign)
				if math.IsNaN(t) {
					return false
				}
				r := math.Sqrt(1 + sign*t*t)
				grown := sign * t * t / (1 + r) // r − 1
				s.Axpy2(x, -grown/r, x, -sign*t/r, y)
				s.Axpy2(y, grown, y, t, x)
				squares[p], squares[q] = a-sign*t*inner, b+t*inner
				if squares[p] < a/4 || squares[q] < b/4 { // digits have cancelled
					squares[p], squares[q] = s.Dot(x, x), s.Dot(y, y)
				}
			}
		}
	}
}

// tangent returns the lesser root t of (1 − sign·t²)·twice = 2·t·gap·sign, or NaN.
func tangent(twice, gap, sign float64) float64 {
	if sign > 0 {
		return twice / (gap + math.Copysign(math.Hypot(gap, twice), gap))
	}
	ratio := twice / gap
	return -ratio / (1 + math.Sqrt((1-ratio)*(1+ratio)))
}

// complete fills the rows of z from count on, to make an orthonormal basis of those before.
func (w *Workspace) complete(z view, count int) *flaw {
	defer w.release(w.mark())
	n := order(z)
	for k := count; k < n; k++ {
		clear(z.Row(k))
		z.Row(k)[k] = 1
	}
	if count == 0 || count == n {
		return nil
	}
	factors, f := w.factorRows(z.Slice(0, count, 0, n))
	if f == nil {
		w.applyReflectors(z.Slice(count, n, 0, n), factors.v, factors.y)
	}
	return f
}
