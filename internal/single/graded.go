package single

import "math"

// A badly scaled matrix is D·C·D with a tame C. Its entries fix even its smallest eigenvalues to
// many digits (Demmel and Veselić 1992). These routes keep them, because every step errs in each
// column by ε times that column's own size.

// notTame says that C is so large that the scales of the diagonal mean nothing.
var notTame = &Flaw{Cause: ErrNoConvergence}

// gradedSpectrum is Spectrum for such a matrix, and always finds the vectors. Unless the
// domain is Definite, it may fail with notTame.
func (w *Workspace) gradedSpectrum(dom Domain, p Precision, a view) (values []float64, z view, f *Flaw) {
	n := order(a)
	values, z = w.floats.Zeros(n), w.Temp(n, n)
	defer w.Release(w.Mark())
	// Once the rows of a factor are orthogonal, they are √λ times the eigenvectors.
	g, ok := w.sortedCholesky(a, w.Diagonal(a), p)
	if !ok && dom.Restricted() {
		if f := w.Admit(dom, p, a); f != nil {
			return nil, z, f
		}
	}
	if !ok {
		g, ok = w.exactFactor(a)
	}
	if !ok || dom == Definite && order(g) < n {
		if f = w.peelBothSides(values, z, a); dom == Semidefinite {
			dropUpTo(values, 0)
		}
		return values, z, f
	}
	rows := z.Slice(0, order(g), 0, n)
	w.k.Copy(rows, g)
	rank, f := w.Peel(values, rows, n)
	if f != nil {
		return nil, z, f
	}
	w.set.Times(values, values)
	if math.IsNaN(w.set.MaxAbs(values)) {
		return nil, z, Overflow
	}
	return values, z, w.Complete(z, rank)
}

// peelBothSides stores the eigenvalues and, in rows, the eigenvectors of an indefinite matrix.
// It finishes the eigenvalues within a thousandth of the largest, and goes on with the matrix
// in a basis of what is left.
func (w *Workspace) peelBothSides(values []float64, z, a view) *Flaw {
	defer w.Release(w.Mark())
	const tame, finished = 16, 1e-3
	n := order(a)
	if c, _ := w.unitDiagonal(a); !(w.Largest(c, true) <= tame) {
		return notTame
	}
	rest := w.Full(a)
	w.Complete(z, 0)
	for done := 0; done < n; {
		mark, m, basis := w.Mark(), n-done, z.Slice(done, n, 0, n)
		sizes := w.Diagonal(rest)
		for i, x := range sizes {
			sizes[i] = math.Abs(x)
		}
		rank := w.falling(sizes)
		sorted := w.permuted(rest, rank)
		found, vectors, f := w.Decompose(sorted, true)
		if f != nil {
			return f
		}
		most, count, top, turn := w.set.MaxAbs(found), 0, w.Temp(m, m), w.Temp(m, m)
		for k, value := range found {
			if math.Abs(value) >= finished*most && value != 0 {
				values[done+count] = value
				w.set.Scale(top.Row(count), 1/value, vectors.Row(k))
				count++
			}
		}
		if count == 0 {
			break
		}
		// The eigensolver leaves an error of ε in the small entries of a vector v. Those of A·v/λ are right.
		w.k.Mul(turn.Slice(0, count, 0, m), 1, top.Slice(0, count, 0, m), sorted, 0)
		w.mendLengthsAndAngles(turn.Slice(0, count, 0, m))
		if f := w.Complete(turn, count); f != nil {
			return f
		}
		rest = rest.Slice(0, m-count, 0, m-count)
		if f := w.Congruence(rest, turn.Slice(count, m, 0, m), sorted); f != nil {
			return f
		}
		w.unpermute(turn, rank)
		turned := w.Temp(m, n)
		w.k.Mul(turned, 1, turn, basis, 0)
		w.k.Copy(basis, turned)
		done += count
		w.Release(mark)
	}
	return nil
}

// refineExponent makes right the tiny entries of the eigenvectors of a matrix whose exponential is in unlike
// units. They are as small as exp(−span/2), where the eigensolver leaves ε. Each pass gains about fourteen digits:
// zᵢ takes zⱼ·(A − λᵢ·I)·zᵢ/(λᵢ − λⱼ) of each zⱼ in another unit.
func (w *Workspace) refineExponent(values []float64, z, a view, span float64) {
	defer w.Release(w.Mark())
	n := len(values)
	whole, residual, shares := w.Full(a), w.Temp(n, n), w.Temp(n, n)
	for left := min(span, 1500) / 2; left > 0; left -= 14 * math.Ln10 {
		w.k.Mul(residual, 1, z, whole, 0)
		for i, value := range values {
			w.set.Axpy(residual.Row(i), -value, z.Row(i))
		}
		w.k.Mul(shares, 1, residual, z.T(), 0)
		for i, value := range values {
			for j, other := range values {
				if gap := value - other; math.Abs(gap) > 1 {
					shares.Row(i)[j] /= gap
				} else {
					shares.Row(i)[j] = 0
				}
			}
		}
		w.k.Copy(residual, z)
		w.k.Mul(z, 1, shares, residual, 1)
	}
}

// mendLengthsAndAngles makes rows that are nearly orthonormal so to rounding: X ← (3·I − X·Xᵀ)·X/2.
func (w *Workspace) mendLengthsAndAngles(x view) {
	defer w.Release(w.Mark())
	gram, old := w.Temp(order(x), order(x)), w.Temp(x.Dims())
	w.k.Gram(gram, x)
	w.k.Copy(old, x)
	w.k.Mul(x, -0.5, gram, old, 1.5)
}

// Complete fills the rows of z from count on, so that all are orthonormal, as those before are.
func (w *Workspace) Complete(z view, count int) *Flaw {
	defer w.Release(w.Mark())
	rows, n := z.Dims()
	for k := count; k < rows; k++ {
		clear(z.Row(k))
		z.Row(k)[k] = 1
	}
	if count == 0 || count == rows {
		return nil
	}
	factors, f := w.factorRows(z.Slice(0, count, 0, n))
	if f == nil {
		w.applyReflectors(z.Slice(count, rows, 0, n), factors.v, factors.y)
	}
	return f
}
