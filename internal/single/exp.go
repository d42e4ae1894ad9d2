package single

import (
	"math"

	"github.com/spdkit/spdkit/internal/chebyshev"
)

// expBySeries sets dst = exp(A) from its tridiagonal form, unless the spectrum is too wide. The
// series is banded, so it costs little to sum it in every lane and keep one.
func (w *Workspace) expBySeries(dst view, t *reduced) bool {
	if math.IsNaN(t.scale) {
		return false
	}
	defer w.Release(w.Mark())
	n, lanes := t.n, w.set.Lanes
	ld := min(n, chebyshev.MostDegree+3)
	d, e, scale := w.floats.Take(n*lanes), w.floats.Take(n*lanes), w.floats.Take(lanes)
	w.set.Transpose(d, lanes, t.d, 0, lanes, n)
	w.set.Transpose(e, lanes, t.e, 0, lanes, n)
	fill(scale, t.scale)
	size := ((n-1)*ld + n) * lanes
	band := w.floats.Take(size)
	degree, failed := chebyshev.Exp(w.set, n, ld, band, d, e, scale, w.floats.Take(size), w.floats.Take(chebyshev.Work*lanes))
	if failed != 0 {
		return false
	}
	f := w.Temp(n, n)
	for i := range n {
		row := f.Row(i)[i:]
		clear(row)
		for k := range min(degree+1, len(row)) {
			row[k] = band[((i+k)*ld+i)*lanes]
		}
	}
	w.restore(f, degree, t)
	for i := range n {
		w.set.Scale(dst.Row(i)[i:], scale[0], f.Row(i)[i:])
	}
	w.k.Mirror(dst)
	return true
}

// TaylorTerms are 1/k!. That many give the exponential to rounding, for eigenvalues up to TaylorReach.
var TaylorTerms = func() (terms [16]float64) {
	terms[0] = 1
	for k := 1; k < len(terms); k++ {
		terms[k] = terms[k-1] / float64(k)
	}
	return terms
}()

// TaylorReach is that limit.
const TaylorReach = 0.6

// expBySquaring sets dst = exp(A/2ᵏ) squared k times, unless A is enormous or the result
// overflows. It is for a result in unlike units. A product does not depend on the units of
// its rows and columns, so even the smallest entries keep their digits.
func (w *Workspace) expBySquaring(dst, a view) bool {
	defer w.Release(w.Mark())
	n, d := order(a), w.summary(a)
	if !(w.Largest(a, true) < 0x1p16) {
		return false
	}
	product := func(dst, x, y view) {
		w.k.Mul(dst.Upper(), 1, x, y, 0)
		w.k.Mirror(dst)
	}
	centre := d.Low/2 + d.High/2
	powers := [...]view{w.Full(a), w.Temp(n, n), w.Temp(n, n), w.Temp(n, n)} // of B = A − centre·I
	AddToDiagonal(powers[0], -centre)
	for i := 1; i < len(powers); i++ {
		product(powers[i], powers[i-1], powers[0])
	}
	// No eigenvalue of B is over the eighth root of the sum of the squares of B⁴.
	_, squarings := math.Frexp(math.Pow(w.SumSquares(powers[3]), 1./8) / TaylorReach)
	step := math.Ldexp(1, -squarings)
	terms, factor := TaylorTerms, math.Exp(centre*step)
	for k := range terms {
		terms[k] *= factor
		factor *= step
	}
	// Taylor's series is summed as a polynomial in B⁴ whose coefficients are cubics in B.
	x, y := w.Temp(n, n), w.Temp(n, n)
	for k := 12; k >= 0; k -= 4 {
		for i := range n {
			w.set.Scale(y.Row(i), terms[k+1], powers[0].Row(i))
			w.set.Axpy2(y.Row(i), terms[k+2], powers[1].Row(i), terms[k+3], powers[2].Row(i))
		}
		AddToDiagonal(y, terms[k])
		if k < 12 {
			w.k.Mul(y.Upper(), 1, x, powers[3], 1)
			w.k.Mirror(y)
		}
		x, y = y, x
	}
	for range squarings {
		product(y, x, x)
		x, y = y, x
	}
	if math.IsNaN(w.Largest(x, true)) {
		return false
	}
	w.k.Copy(dst, x)
	return true
}
