package single

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// LogDet returns the logarithm of the determinant of a positive definite matrix.
func (w *Workspace) LogDet(p Precision, a view) (float64, *Flaw) {
	defer w.Release(w.Mark())
	u, f := w.Cholesky(p, a)
	if f != nil {
		return 0, f
	}
	return w.LogDetOfFactor(u), nil
}

// LogDetOfFactor is LogDet from the Cholesky factor.
func (w *Workspace) LogDetOfFactor(u view) float64 {
	defer w.Release(w.Mark())
	pivots := w.Diagonal(u)
	w.set.Log(pivots)
	return 2 * floats.Sum(pivots)
}

// invert sets dst = A⁻¹ = Wᵀ·W.
func (w *Workspace) invert(dst view, p Precision, a view) *Flaw {
	defer w.Release(w.Mark())
	whiten, f := w.Whitener(p, a)
	if f != nil {
		return f
	}
	return w.InverseFrom(dst, whiten)
}

// InverseFrom sets dst = Wᵀ·W, unless that overflows.
func (w *Workspace) InverseFrom(dst, whiten view) *Flaw {
	if most := w.Largest(whiten, false); !(most*most*float64(order(dst)) <= math.MaxFloat64) {
		return Overflow
	}
	w.k.SymRankK(dst, 1, whiten.T(), 0)
	w.k.Mirror(dst)
	return nil
}

// Whitener borrows the lower triangular W = U⁻ᵀ, for which W·A·Wᵀ = I. Its zeros
// are stored.
func (w *Workspace) Whitener(p Precision, a view) (view, *Flaw) {
	whiten := w.Temp(a.Dims())
	defer w.Release(w.Mark())
	u, f := w.Cholesky(p, a)
	if f == nil {
		w.k.InvertLower(whiten, u.T())
	}
	return whiten.Lower(), f
}

// Cholesky borrows the Cholesky factor of a positive definite matrix.
//
// About half of all singular matrices pass the factorisation by rounding. So unless
// the factor shows the matrix to be far from singular, the eigenvalues decide.
func (w *Workspace) Cholesky(p Precision, a view) (view, *Flaw) {
	n := order(a)
	u := w.Temp(n, n)
	// A NaN or Inf off the diagonal reaches a pivot; one on it fails the second test.
	factored := a.Row(0)[0] > 0 && w.k.Cholesky(u, a)
	if factored && w.clearlyDefinite(u, a, p) {
		return u.Upper(), nil
	}
	f := w.judgeScaled(Definite, p, a)
	if f == nil && !factored {
		f = w.notDefinite(Flaw{symptom: singular, most: 1, precision: p})
	}
	return u.Upper(), f
}

// clearlyDefinite reports whether the Cholesky factor u of a shows that λ_min(C), for a
// scaled to a unit diagonal, is far above the noise.
func (w *Workspace) clearlyDefinite(u, a view, p Precision) bool {
	defer w.Release(w.Mark())
	n, determinant := order(a), 1.0
	roots := w.floats.Take(n)
	for i := range roots {
		pivot := u.Row(i)[i]
		roots[i] = a.Row(i)[i]
		determinant *= pivot * pivot / roots[i]
	}
	// The other eigenvalues sum to less than n, so their product is less than e.
	if determinant > math.E*p.Ceiling(n) || math.IsNaN(determinant) {
		return determinant > 0
	}
	// C⁻¹ = D·U⁻¹·U⁻ᵀ·D, and a step and a half of inverse iteration estimate its norm.
	// Were the start orthogonal to the eigenvector, the first step's rounding error
	// would lead the next to it.
	x := w.floats.Take(n)
	for i := range x {
		roots[i] = math.Sqrt(roots[i])
		x[i] = roots[i] * float64(int32(uint32(i+1)*uint32(i+7)*2654435761)) * 0x1p-31 // scattered over ±1
	}
	w.k.SolveVec(x, u.Upper().T())
	w.k.SolveVec(x, u.Upper())
	for i, root := range roots {
		x[i] *= root
	}
	scale := 1 / math.Sqrt(w.set.Dot(x, x))
	for i, root := range roots {
		x[i] *= scale * root
	}
	w.k.SolveVec(x, u.Upper().T())
	const margin = 100
	return w.set.Dot(x, x)*margin*p.Ceiling(n) < 1
}

// Roundings is how many roundings of every entry a matrix must survive to be solved with.
const Roundings = 16

// CholeskyToSolve is Cholesky for a matrix whose eigenvalues nobody will ask for. It need not stand
// out from an eigensolver's noise, which grows with the order, but only from its own rounding.
func (w *Workspace) CholeskyToSolve(a view) (view, *Flaw) {
	u := w.Temp(a.Dims())
	if w.k.Cholesky(u, a) && (w.clearlyDefinite(u, a, Float64) || w.survivesRounding(u, a)) {
		return u.Upper(), nil
	}
	return w.Cholesky(Float64, a)
}

// survivesRounding reports whether the Cholesky factor u of a shows that λ_min(C) is beyond the
// reach of rounding, for C = D⁻¹·A·D⁻¹ with a unit diagonal. One rounding of every entry moves an
// eigenvalue by at most ε·‖C‖, in the Frobenius norm.
func (w *Workspace) survivesRounding(u, a view) bool {
	defer w.Release(w.Mark())
	n := order(a)
	roots, x := w.floats.Take(n), w.floats.Take(n)
	for i := range roots {
		roots[i] = math.Sqrt(a.Row(i)[i])
		x[i] = math.Sin(float64(i+1) * float64(i+1)) // scattered over ±1
	}
	squares := float64(n)
	for i, root := range roots {
		for j, entry := range a.Row(i)[i+1:] {
			c := entry / root / roots[i+1+j]
			squares += 2 * c * c
		}
	}
	// Inverse iteration with C⁻¹ = D·U⁻¹·U⁻ᵀ·D: the growth of x tends to 1/λ_min.
	growth := 1.0
	for range 4 {
		for i, root := range roots {
			x[i] *= root / growth
		}
		w.k.SolveVec(x, u.Upper().T())
		w.k.SolveVec(x, u.Upper())
		for i, root := range roots {
			x[i] *= root
		}
		growth = math.Sqrt(w.set.Dot(x, x))
	}
	return growth*Roundings*epsilon*math.Sqrt(squares) < 1
}
