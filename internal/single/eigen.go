package single

import (
	"cmp"
	"math"
	"slices"

	"github.com/spdkit/spdkit/internal/micro"
)

// Eigen stores the eigenvalues, ascending, and the eigenvectors in columns, unless that view is empty.
func (w *Workspace) Eigen(dom Domain, values []float64, vectors, a view) *Flaw {
	defer w.Release(w.Mark())
	unsorted, z, f := w.Spectrum(dom, Float64, a, order(vectors) > 0)
	if f == nil {
		w.sortEigen(values, vectors, unsorted, z)
	}
	return f
}

// sortEigen stores what Spectrum found, ascending, with the vectors in columns.
func (w *Workspace) sortEigen(values []float64, vectors view, unsorted []float64, z view) {
	n := len(values)
	rank := w.ints.Take(n)
	for i := range rank {
		rank[i] = i
	}
	slices.SortFunc(rank, func(i, j int) int { return cmp.Compare(unsorted[i], unsorted[j]) })
	for i, j := range rank {
		values[i] = unsorted[j]
	}
	if order(vectors) == 0 {
		return
	}
	// The rows are gathered a few at a time, and turned while they are in cache.
	const few = 32
	gathered := w.Temp(min(few, n), n)
	for lo := 0; lo < n; lo += few {
		hi := min(lo+few, n)
		for i, j := range rank[lo:hi] {
			copy(gathered.Row(i), z.Row(j))
		}
		w.k.Copy(vectors.Slice(0, n, lo, hi), gathered.Slice(0, hi-lo, 0, n).T())
	}
}

// EigenLargest is Eigen for the len(values) largest eigenvalues.
func (w *Workspace) EigenLargest(values []float64, vectors, a view) *Flaw {
	defer w.Release(w.Mark())
	n, k := order(a), len(values)
	var all view
	if order(vectors) > 0 {
		all = w.Temp(n, n)
	}
	if order(all) == 0 || k == n || w.set.Library != nil || w.summary(a).Graded(Symmetric) {
		every := w.floats.Take(n)
		if f := w.Eigen(Symmetric, every, all, a); f != nil {
			return f
		}
		copy(values, every[n-k:])
		if order(all) > 0 {
			w.k.Copy(vectors, all.Slice(0, n, n-k, n))
		}
		return nil
	}
	t := w.reduce(a, false)
	if math.IsNaN(t.scale) {
		return NotFinite
	}
	if f := w.unscale(t.d[:k], t.scale, w.divideAndConquer(t.d, t.e, all, t.v, k)); f != nil {
		return f
	}
	copy(values, t.d)
	w.k.Copy(vectors, all.Slice(0, k, 0, n).T())
	return nil
}

// Spectrum borrows the eigenvalues of a, in no order, and if wanted its eigenvectors,
// in the matching rows of z. It refuses a matrix outside the domain, and for a
// semidefinite one makes zero the eigenvalues that are rounding noise.
func (w *Workspace) Spectrum(dom Domain, p Precision, a view, vectors bool) (values []float64, z view, f *Flaw) {
	return w.spectrumFrom(reduced{}, dom, p, a, vectors)
}

// spectrumFrom is Spectrum where a may have been reduced to t already.
func (w *Workspace) spectrumFrom(t reduced, dom Domain, p Precision, a view, vectors bool) (values []float64, z view, f *Flaw) {
	n, d, mark := order(a), w.summary(a), w.Mark()
	if dom == Definite && !(d.Low > 0) {
		return nil, z, cmp.Or(w.screen(dom, a), NotFinite)
	}
	if dom != Exponents && d.Graded(dom) {
		if values, z, f = w.gradedSpectrum(dom, p, a); f != notTame {
			return values, z, f
		}
		w.Release(mark)
	}
	if t.width == 1 {
		values, z, f = w.diagonalize(&t, vectors)
	} else {
		values, z, f = w.Decompose(a, vectors)
	}
	if f == nil && vectors && dom == Exponents && d.Graded(dom) {
		w.refineExponent(values, z, a, d.High-d.Low)
	}
	if f != nil || !dom.Restricted() {
		return values, z, f
	}
	s := spreadOf(values, n, Float64)
	switch {
	case dom == Definite && s.least <= max(d.Floor(), s.noise), !d.Graded(dom) && d.Floor() > 0 && s.least <= d.Floor():
		if careful, vectors, f := w.gradedSpectrum(dom, p, a); f != notTame {
			return careful, vectors, f
		}
	case dom == Definite && !d.Clears(s.least, n, p):
		return values, z, w.Admit(dom, p, a)
	case dom == Definite:
		return values, z, nil
	}
	f = w.judgeSemidefinite(values, p, a)
	dropUpTo(values, s.noise)
	return values, z, f
}

// Decompose is Spectrum with an error of ε·‖A‖ in every eigenvalue, and no domain.
func (w *Workspace) Decompose(a view, vectors bool) (values []float64, z view, f *Flaw) {
	if order(a) >= threadedOrder && w.Stopped() {
		return nil, z, cancelled
	}
	if w.set.Library == nil {
		t := w.reduce(a, !vectors && order(a) >= w.limits.BandFrom)
		return w.diagonalize(&t, vectors)
	}
	n, most := order(a), w.Largest(a, true)
	if math.IsNaN(most) {
		return nil, z, NotFinite
	}
	values, data, scale := w.floats.Take(n), w.floats.Take(n*n), Binade(most)
	for i := range n {
		w.set.Scale(data[i*n:][i:n], 1/scale, a.Row(i)[i:])
	}
	converged := w.set.Library.Eigen(values, micro.Operand{Data: data, Stride: n}, vectors)
	return values, square(n, data), w.unscale(values, scale, converged)
}

// diagonalize is Decompose from a reduced form, which for eigenvectors is tridiagonal.
func (w *Workspace) diagonalize(t *reduced, vectors bool) (values []float64, z view, f *Flaw) {
	if math.IsNaN(t.scale) {
		return nil, z, NotFinite
	}
	if vectors {
		z = w.Temp(t.n, t.n)
	}
	if t.width > 1 {
		t.d, t.e = w.floats.Take(t.n), w.floats.Take(t.n)
		w.chase(t.d, t.e, t)
	}
	return t.d, z, w.unscale(t.d, t.scale, w.divideAndConquer(t.d, t.e, z, t.v, t.n))
}

func (w *Workspace) unscale(values []float64, scale float64, converged bool) *Flaw {
	if !converged {
		return NoConvergence
	}
	if w.set.Scale(values, scale, values); math.IsNaN(w.set.MaxAbs(values)) {
		return Overflow
	}
	return nil
}
