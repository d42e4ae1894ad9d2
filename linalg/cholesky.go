package linalg

import (
	"context"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
)

// Cholesky sets dst to the upper triangular U with A = Uᵀ·U. Unlike a plain
// factorisation, it refuses a matrix that is singular to working precision.
func (w *Workspace) Cholesky(dst *mat.TriDense, a mat.Symmetric) error {
	defer w.release(w.mark())
	n := a.SymmetricDim()
	if dst.IsEmpty() {
		dst.ReuseAsTri(n, mat.Upper)
	}
	raw := dst.RawTriangular()
	need(raw.N == n && raw.Uplo == blas.Upper)
	u, err := w.factor(w.symmetric(a))
	if err == nil {
		w.k.Copy(kernels.View(n, n, raw.Stride, raw.Data), u)
	}
	return err
}

// LogDet returns the logarithm of the determinant of a positive definite matrix.
// Its error also serves to test whether a matrix is one.
func (w *Workspace) LogDet(a mat.Symmetric) (float64, error) {
	defer w.release(w.mark())
	if low, ok := a.(*LowRank); ok {
		return w.lowRankLogDet(low)
	}
	return w.logDet(w.symmetric(a))
}

// LogDetBatch stores the LogDet of each matrix in dst. With a nil dst it only
// checks that all are positive definite. Errors are as in ApplyBatch.
func (w *Workspace) LogDetBatch(ctx context.Context, dst []float64, a *Batch) error {
	need(dst == nil || len(dst) == a.n)
	return w.runSpectra(ctx, spectralBatch{src: a, within: definite, logDets: dst})
}

func (w *Workspace) logDet(a view) (float64, error) {
	defer w.release(w.mark())
	u, err := w.factor(a)
	if err != nil {
		return 0, err
	}
	pivots := w.floats.Take(order(a))
	for i := range pivots {
		pivots[i] = u.Row(i)[i]
	}
	w.set.Log(pivots)
	return 2 * sum(pivots), nil
}

// invert sets dst = A⁻¹ = Wᵀ·W.
func (w *Workspace) invert(dst, a view) error {
	defer w.release(w.mark())
	whiten, err := w.whitener(a)
	if err != nil {
		return err
	}
	if most := w.largest(whiten, false); !(most*most*float64(order(a)) <= math.MaxFloat64) {
		return fault(ErrOverflow)
	}
	w.k.SymRankK(dst, 1, whiten.T(), 0)
	w.k.Mirror(dst)
	return nil
}

// whitener borrows the lower triangular W = U⁻ᵀ, for which W·A·Wᵀ = I. Its zeros
// are stored.
func (w *Workspace) whitener(a view) (view, error) {
	whiten := w.temp(a.Dims())
	defer w.release(w.mark())
	u, err := w.factor(a)
	if err == nil {
		w.k.InvertLower(whiten, u.T())
	}
	return whiten.Lower(), err
}

// factor borrows the Cholesky factor of a positive definite matrix.
//
// About half of all singular matrices pass the factorisation by rounding. So the
// smallest eigenvalue is estimated from the factor, and when it comes anywhere
// near the threshold, the eigenvalues themselves decide.
func (w *Workspace) factor(a view) (view, error) {
	n, trace := order(a), 0.0
	u := w.temp(n, n)
	for i := range n {
		trace += a.Row(i)[i]
	}
	defer w.release(w.mark())
	// A NaN or Inf off the diagonal reaches a pivot; one on it is in the trace.
	factored := trace <= math.MaxFloat64 && w.k.Cholesky(u, a)
	const margin = 1000
	if factored && w.conditionEstimate(u.Upper(), trace) < 1/(margin*float64(n)*epsilon) {
		return u.Upper(), nil
	}
	values, _, err := w.decompose(a, false)
	if err == nil {
		err = definite.admit(values, 1, n)
	}
	if err == nil && !factored {
		if err = fault(ErrOverflow); trace <= math.MaxFloat64 {
			err = notDefinite(minMax(values))
		}
	}
	return u.Upper(), err
}

func minMax(x []float64) (least, most float64) {
	least, most = x[0], x[0]
	for _, v := range x {
		least, most = min(least, v), max(most, v)
	}
	return least, most
}

// conditionEstimate returns about tr A/λ_min, by a step and a half of inverse
// iteration. Were the start orthogonal to the eigenvector, the first step's
// rounding error would lead the next to it.
func (w *Workspace) conditionEstimate(u view, trace float64) float64 {
	x := w.floats.Take(order(u))
	for i := range x {
		x[i] = float64(int32(uint32(i+1)*uint32(i+7)*2654435761)) * 0x1p-31 // scattered over ±1
	}
	var growth float64
	for _, t := range [...]view{u.T(), u, u.T()} {
		w.set.Scale(x, math.Sqrt(trace)/math.Sqrt(w.set.Dot(x, x)), x)
		w.k.SolveVec(x, t)
		growth = w.set.Dot(x, x)
	}
	return growth
}
