package linalg

import (
	"context"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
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
	v, result := w.symmetric(a), matrix(n, n, raw.Stride, raw.Data)
	if n <= w.limits.single {
		if w.single.within, w.single.inLanes = definite, choleskyInLanes; w.inOneLane(result, v) {
			return nil
		}
	}
	u, f := w.factor(Float64, v)
	if f == nil {
		w.k.Copy(result, u)
	}
	return f.err()
}

// LogDet returns the logarithm of the determinant of a positive definite matrix.
// Its error also serves to test whether a matrix is one.
func (w *Workspace) LogDet(a mat.Symmetric) (float64, error) {
	defer w.release(w.mark())
	if low, ok := a.(*LowRank); ok {
		return w.lowRankLogDet(low)
	}
	v := w.symmetric(a)
	if b := &w.single; order(v) <= w.limits.single {
		if b.within, b.inLanes, b.logDets = definite, logDetInLanes, w.floats.Take(1); w.inOneLane(view{}, v) {
			return b.logDets[0], nil
		}
	}
	logDet, f := w.logDet(Float64, v)
	return logDet, f.err()
}

// LogDetBatch stores the LogDet of each matrix in dst. With a nil dst it only
// checks that all are positive definite. Errors are as in ApplyBatch.
func (w *Workspace) LogDetBatch(ctx context.Context, dst []float64, a *Batch) error {
	w.ready()
	need(dst == nil || len(dst) == a.n)
	argument.Apart(dst, a.data)
	if dst == nil {
		return w.Check(ctx, Log, a)
	}
	b := job{src: a, within: definite, logDets: dst, inLanes: logDetInLanes, alone: func(w *Workspace, b *job, i int) (f *flaw) {
		b.logDets[i], f = w.logDet(b.src.precision, b.src.view(i))
		return f
	}}
	return w.run(ctx, w.suitsLanes(a.n, a.d, w.limits.lanes), b)
}

// CholeskyBatch sets the array of each matrix of dst to the U of the same matrix of a, with
// zeros below its diagonal: read it with [Batch.UpperAt]. dst may be a. Errors are as in ApplyBatch.
func (w *Workspace) CholeskyBatch(ctx context.Context, dst, a *Batch) error {
	w.ready()
	need(dst.n == a.n && dst.d == a.d)
	defer dst.overwrite(a).reset(false)
	b := job{src: a, dst: dst, within: definite, inLanes: choleskyInLanes, alone: func(w *Workspace, b *job, i int) *flaw {
		u, f := w.factor(b.src.precision, b.src.view(i))
		if f == nil {
			w.k.Copy(b.dst.view(i), u)
		}
		return f
	}}
	return w.run(ctx, w.suitsLanes(a.n, a.d, w.limits.lanes), b)
}

func (w *Workspace) logDet(p Precision, a view) (float64, *flaw) {
	defer w.release(w.mark())
	u, f := w.factor(p, a)
	if f != nil {
		return 0, f
	}
	return w.logDetOfFactor(u), nil
}

func (w *Workspace) logDetOfFactor(u view) float64 {
	defer w.release(w.mark())
	pivots := w.floats.Take(order(u))
	for i := range pivots {
		pivots[i] = u.Row(i)[i]
	}
	w.set.Log(pivots)
	return 2 * sum(pivots)
}

// invert sets dst = A⁻¹ = Wᵀ·W.
func (w *Workspace) invert(dst view, p Precision, a view) *flaw {
	defer w.release(w.mark())
	whiten, f := w.whitener(p, a)
	if f != nil {
		return f
	}
	return w.inverseFrom(dst, whiten)
}

func (w *Workspace) inverseFrom(dst, whiten view) *flaw {
	if most := w.largest(whiten, false); !(most*most*float64(order(dst)) <= math.MaxFloat64) {
		return overflow
	}
	w.k.SymRankK(dst, 1, whiten.T(), 0)
	w.k.Mirror(dst)
	return nil
}

// whitener borrows the lower triangular W = U⁻ᵀ, for which W·A·Wᵀ = I. Its zeros
// are stored.
func (w *Workspace) whitener(p Precision, a view) (view, *flaw) {
	whiten := w.temp(a.Dims())
	defer w.release(w.mark())
	u, f := w.factor(p, a)
	if f == nil {
		w.k.InvertLower(whiten, u.T())
	}
	return whiten.Lower(), f
}

// factor borrows the Cholesky factor of a positive definite matrix.
//
// About half of all singular matrices pass the factorisation by rounding. So unless
// the factor shows the matrix to be far from singular, the eigenvalues decide.
func (w *Workspace) factor(p Precision, a view) (view, *flaw) {
	n := order(a)
	u := w.temp(n, n)
	// A NaN or Inf off the diagonal reaches a pivot; one on it fails the second test.
	factored := w.k.Cholesky(u, a)
	if factored && w.clearlyDefinite(u, a, p) {
		return u.Upper(), nil
	}
	_, f := w.nullity(definite, p, a)
	if f == nil && !factored {
		f = w.notDefinite(flaw{symptom: singular, most: 1, precision: p})
	}
	return u.Upper(), f
}

// clearlyDefinite reports whether the Cholesky factor u of a shows that λ_min(C), for a
// scaled to a unit diagonal, is far above the noise.
func (w *Workspace) clearlyDefinite(u, a view, p Precision) bool {
	defer w.release(w.mark())
	n, determinant := order(a), 1.0
	roots := w.floats.Take(n)
	for i := range roots {
		pivot := u.Row(i)[i]
		roots[i] = a.Row(i)[i]
		determinant *= pivot * pivot / roots[i]
	}
	// The other eigenvalues sum to less than n, so their product is less than e.
	if determinant > math.E*p.ceiling(n) || math.IsNaN(determinant) {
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
	return w.set.Dot(x, x)*margin*p.ceiling(n) < 1
}
