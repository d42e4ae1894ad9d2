package linalg

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// GeneralizedEigen solves A·x = λ·B·x. It stores the λ in values, ascending, and
// the x in the columns of vectors, scaled so that Xᵀ·B·X = I and Xᵀ·A·X = diag(λ).
// B must be positive definite; A need not be. With nil vectors it finds the values
// only.
func (w *Workspace) GeneralizedEigen(values []float64, vectors *mat.Dense, a, b mat.Symmetric) error {
	w.ready()
	if vectors == nil {
		return w.GeneralizedEigenvalues(values, a, b)
	}
	defer w.release(w.mark())
	n := len(values)
	need(n == a.SymmetricDim() && n == b.SymmetricDim())
	x := denseResult(vectors, n, n)
	// For B = Uᵀ·U, the vectors U·x are those of U⁻ᵀ·A·U⁻¹ = U⁻ᵀ·(U⁻ᵀ·A)ᵀ.
	u, f := w.factor(Float64, w.symmetric(b))
	if f != nil {
		return f.err()
	}
	half, whitened := w.full(w.symmetric(a)), w.temp(n, n)
	if math.IsNaN(w.largest(half, true)) {
		return notFinite.err()
	}
	w.k.Solve(half, u.T())
	w.k.Copy(whitened, half.T())
	w.k.Solve(whitened, u.T())
	if math.IsNaN(w.largest(whitened, true)) {
		return overflow.err()
	}
	if f := w.sortedEigen(anySymmetric, values, x, whitened); f != nil {
		return f.err()
	}
	w.k.Solve(x, u)
	return nil
}
