package single

import (
	"math"
	"slices"
)

// Domain is the set of matrices that a function takes. Definiteness is judged on the matrix
// scaled to a unit diagonal, C = D⁻¹·A·D⁻¹, so that the units of the rows do not matter. A
// matrix is semidefinite if rounding explains its negative eigenvalues, or those of C. Most
// matrices are far enough from the border to tell without forming C.
type Domain int

// The domains.
const (
	Symmetric Domain = iota
	Semidefinite
	Definite
	// Exponents is any symmetric matrix too, for Exp: there it is the differences
	// on the diagonal, not the ratios, that make the result badly scaled.
	Exponents
	// Normwise is any symmetric matrix, with no care for its small eigenvalues.
	Normwise
)

// Restricted reports whether dom leaves out some finite symmetric matrices.
func (dom Domain) Restricted() bool { return dom == Semidefinite || dom == Definite }

// Admit tests one matrix for a domain.
func (w *Workspace) Admit(dom Domain, p Precision, a view) *Flaw {
	defer w.Release(w.Mark())
	if dom == Definite {
		_, f := w.Cholesky(p, a)
		return f
	}
	n, most := order(a), w.Largest(a, true)
	if math.IsNaN(most) {
		return NotFinite
	}
	// No norm of A is under its largest entry.
	if dom != Semidefinite || most == 0 || w.isAbove(a, -8*p.noise(n, most, most)) {
		return nil
	}
	values, _, f := w.Decompose(a, false)
	if f != nil {
		return f
	}
	return w.judgeSemidefinite(values, p, a)
}

// judgeSemidefinite tests a matrix whose eigenvalues are known.
func (w *Workspace) judgeSemidefinite(values []float64, p Precision, a view) *Flaw {
	if spreadOf(values, len(values), p).semidefinite() {
		return nil
	}
	return w.judgeScaled(Semidefinite, p, a)
}

// judgeScaled tests the eigenvalues of C for a restricted domain.
func (w *Workspace) judgeScaled(dom Domain, p Precision, a view) *Flaw {
	defer w.Release(w.Mark())
	if f := w.screen(dom, a); f != nil {
		return f
	}
	c, _ := w.unitDiagonal(a)
	values, _, f := w.Decompose(c, false)
	if f != nil { // an entry of C overflowed, where none may pass 1
		return w.negativeEigenvalue(a)
	}
	switch s := spreadOf(values, len(values), p); {
	case !s.semidefinite():
		return w.notDefinite(Flaw{symptom: indefinite, least: s.least, most: s.most})
	case dom == Definite && s.least <= s.noise:
		return w.notDefinite(Flaw{symptom: singular, least: s.least, most: s.most, precision: p})
	}
	return nil
}

// screen refuses what the diagonal rules out of a restricted domain, and any matrix
// that is not finite.
func (w *Workspace) screen(dom Domain, a view) *Flaw {
	most, n := w.Largest(a, true), order(a)
	switch {
	case math.IsNaN(most):
		return NotFinite
	case most == 0 && dom == Definite:
		return zeroMatrix
	}
	for i := range n {
		entry := a.Row(i)[i]
		if entry > 0 {
			continue
		}
		flat := w.set.MaxAbs(a.Row(i)[i:]) == 0
		for j := range i {
			flat = flat && a.Row(j)[i] == 0
		}
		switch {
		case flat && dom == Semidefinite:
		case flat || entry < 0:
			return w.notDefinite(Flaw{symptom: badEntry, row: i, least: entry})
		case w.summary(a).Most == 0:
			return w.notDefinite(Flaw{symptom: zeroDiagonal})
		default:
			return w.negativeEigenvalue(a)
		}
	}
	return nil
}

// negativeEigenvalue words the flaw of a matrix that is known to have one, but
// cannot be scaled to a unit diagonal.
func (w *Workspace) negativeEigenvalue(a view) *Flaw {
	defer w.Release(w.Mark())
	values, _, f := w.Decompose(a, false)
	if f != nil {
		return f
	}
	return w.notDefinite(Flaw{symptom: negative, least: slices.Min(values), most: slices.Max(values)})
}

// unitDiagonal borrows the upper triangle of C, and the diagonal of D. A zero on the
// diagonal of a gives an infinite entry of C wherever that row is not zero.
func (w *Workspace) unitDiagonal(a view) (c view, roots []float64) {
	c, roots = w.Temp(a.Dims()), w.Diagonal(a)
	for i, x := range roots {
		roots[i] = math.Sqrt(math.Abs(x))
	}
	for i, root := range roots {
		from, to := a.Row(i), c.Row(i)
		for j := i; j < len(roots); j++ {
			to[j] = 0
			if from[j] != 0 {
				to[j] = from[j] / root / roots[j]
			}
		}
	}
	return c, roots
}

// AdmitLowRank tests the eigenvalues of an n×n matrix in this form, and makes zero those
// that are noise. The form holds no row to better than ε·‖A‖, so nothing is scaled.
func (w *Workspace) AdmitLowRank(values []float64, dom Domain, n int) *Flaw {
	switch s := spreadOf(values, n, Float64); {
	case math.IsNaN(w.set.MaxAbs(values)):
		return NotFinite
	case !dom.Restricted():
	case s.noise == 0 && dom == Definite:
		return zeroMatrix
	case !s.semidefinite():
		return w.notDefinite(Flaw{symptom: negative, least: s.least, most: s.most})
	case dom == Definite && s.least <= s.noise:
		return w.notDefinite(Flaw{symptom: vanishing, least: s.least, most: s.most})
	default:
		dropUpTo(values, s.noise)
	}
	return nil
}
