package accel

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
)

// LAPACK is a [lapack.Float64]. It runs the Cholesky factorisation, its solve and inverse, and
// the symmetric eigenproblem on an engine. The rest go to gonum, which takes its BLAS from package
// blas64. It is safe for concurrent use, and its zero value is ready.
type LAPACK struct {
	gonum.Implementation
	Engine *kernels.Engine // nil means the default
}

// Dpotrf overwrites one triangle of A with its Cholesky factor, and reports whether it has one.
func (impl LAPACK) Dpotrf(ul blas.Uplo, n int, a []float64, lda int) (ok bool) {
	if gains(n, n, n) && holdsTriangle(ul, a, n, lda) && on(impl.Engine, func(w *call) {
		if u := upperOf(ul, a, n, lda); ul == blas.Upper {
			ok = w.Cholesky(u, u)
		} else if u = w.copyOf(u); w.Cholesky(u, u) {
			ok = true
			w.setTriangle(ul, kernels.View(n, n, lda, a), 0, u)
		}
	}) {
		return ok
	}
	if !holdsTriangle(ul, a, n, lda) {
		return impl.Implementation.Dpotrf(ul, n, a, lda)
	}
	down, right := steps(ul, lda)
	for i := range n {
		for j := i; j < n; j++ {
			x := a[i*down+j*right]
			for p := range i {
				x -= a[p*down+i*right] * a[p*down+j*right]
			}
			switch {
			case j > i:
				a[i*down+j*right] = x / a[i*lda+i]
			case x > 0:
				a[i*lda+i] = math.Sqrt(x)
			default:
				return false
			}
		}
	}
	return true
}

// steps returns the distances between the rows and between the columns of the factor U, which
// is the transpose of a lower one.
func steps(ul blas.Uplo, lda int) (down, right int) {
	if ul == blas.Upper {
		return lda, 1
	}
	return 1, lda
}

// Dpocon estimates 1/(‖A‖₁·‖A⁻¹‖₁), given ‖A‖₁ and the factor from Dpotrf. It is gonum's
// estimator, on solves that do not guard against overflow unless one happens.
func (impl LAPACK) Dpocon(ul blas.Uplo, n int, a []float64, lda int, norm float64, work []float64, iwork []int) float64 {
	if holdsTriangle(ul, a, n, lda) && norm > 0 && len(work) >= 3*n && len(iwork) >= n {
		var state [3]int
		x, estimate, asked := work[:n], 0.0, 0
		for finite := true; finite; finite = !math.IsNaN(0 * floats.Sum(x)) {
			if estimate, asked = impl.Dlacn2(n, work[n:], x, iwork, estimate, asked, &state); asked == 0 && estimate > 0 {
				return 1 / estimate / norm
			} else if asked == 0 {
				break
			}
			impl.Dpotrs(ul, n, 1, a, lda, x, 1)
		}
	}
	return impl.Implementation.Dpocon(ul, n, a, lda, norm, work, iwork)
}

// Dpotrs sets B = A⁻¹·B, given the factor from Dpotrf.
func (impl LAPACK) Dpotrs(ul blas.Uplo, n, nrhs int, a []float64, lda int, b []float64, ldb int) {
	if !holdsTriangle(ul, a, n, lda) || !holds(b, n, nrhs, ldb) {
		impl.Implementation.Dpotrs(ul, n, nrhs, a, lda, b, ldb)
		return
	}
	first, second, ours := blas.Trans, blas.NoTrans, BLAS{Engine: impl.Engine}
	if ul == blas.Lower {
		first, second = second, first
	}
	ours.Dtrsm(blas.Left, ul, first, blas.NonUnit, n, nrhs, 1, a, lda, b, ldb)
	ours.Dtrsm(blas.Left, ul, second, blas.NonUnit, n, nrhs, 1, a, lda, b, ldb)
}

// Dpotri overwrites the factor from Dpotrf with that triangle of A⁻¹, unless the factor is singular.
func (impl LAPACK) Dpotri(ul blas.Uplo, n int, a []float64, lda int) (ok bool) {
	if gains(n, n, n) && holdsTriangle(ul, a, n, lda) && try(impl.Engine, func(w *call) bool {
		if hasZeroOnDiagonal(a, n, lda) || !w.finiteTriangle(ul, a, n, lda) {
			return false
		}
		inverse := w.temp(n, n)
		w.InvertLower(inverse, upperOf(ul, a, n, lda).Upper().T())
		w.updateTriangle(ul, kernels.View(n, n, lda, a), 0, func(upper kernels.Matrix, _ float64) { w.SymRankK(upper, 1, inverse.Lower().T(), 0) })
		return true
	}) {
		return true
	}
	return impl.Implementation.Dpotri(ul, n, a, lda)
}

// Dsyev stores the eigenvalues of the symmetric A in values, ascending, and if jobz asks for them
// overwrites A with the eigenvectors, in columns. It takes the same work as gonum's, and uses none.
func (impl LAPACK) Dsyev(jobz lapack.EVJob, ul blas.Uplo, n int, a []float64, lda int, values, work []float64, lwork int) (ok bool) {
	valid := (jobz == lapack.EVNone || jobz == lapack.EVCompute) && holdsTriangle(ul, a, n, lda) && len(values) >= n && len(work) >= lwork && lwork >= 3*n-1
	if n > 2 && valid && on(impl.Engine, func(w *call) {
		source := blas64.Symmetric{N: n, Stride: lda, Data: a, Uplo: blas.Upper}
		if ul == blas.Lower {
			source.Stride, source.Data = n, w.floats.Take(n*n)
			w.Copy(kernels.View(n, n, n, source.Data), upperOf(ul, a, n, lda))
		}
		w.sym.SetRawSymmetric(source)
		var vectors *mat.Dense
		if jobz == lapack.EVCompute {
			vectors = &w.vectors
			vectors.SetRawMatrix(blas64.General{Rows: n, Cols: n, Stride: lda, Data: a})
		}
		ok = w.linalg.NormwiseEigen(values[:n], vectors, &w.sym) == nil
	}) && ok {
		work[0] = float64(lwork)
		return true
	}
	return impl.Implementation.Dsyev(jobz, ul, n, a, lda, values, work, lwork)
}
