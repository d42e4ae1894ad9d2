package accel

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/spdkit/spdkit/kernels"
)

// BLAS is a [blas.Float64]. It runs the float64 routines of level 3, and those of level 2 on
// full storage, on an engine. The rest, and whatever is too small to gain, go to gonum. It is
// safe for concurrent use, and its zero value is ready.
type BLAS struct {
	gonum.Implementation
	Engine *kernels.Engine // nil means the default
}

// small is the number of multiply-adds under which borrowing a workspace does not pay. Tests
// lower it, since gonum's suites have tiny cases.
var small = 1000

// gains reports whether a product is large enough, and no side so thin that packing the
// operands would cost more than it saves.
func gains(m, n, k int) bool {
	return float64(m)*float64(n)*float64(k) >= float64(small) && (min(m, n, k) >= 4 || small == 0)
}

// Dgemm computes C = α·A·B + β·C, where A and B may be transposed.
func (impl BLAS) Dgemm(tA, tB blas.Transpose, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	switch {
	case alpha == 0 || !holdsAs(tA, a, m, k, lda) || !holdsAs(tB, b, k, n, ldb) || !holds(c, m, n, ldc):
	case max(m, n, k) <= 4 && small > 0:
		ai, ap, bp, bj := lda, 1, ldb, 1
		if tA != blas.NoTrans {
			ai, ap = 1, lda
		}
		if tB != blas.NoTrans {
			bp, bj = 1, ldb
		}
		for i := range m {
			row := c[i*ldc:][:n]
			for j := range row {
				var sum float64
				for p := range k {
					sum += a[i*ai+p*ap] * b[p*bp+j*bj]
				}
				if math.IsNaN(sum) { // perhaps from a zero that gonum skips
					impl.Implementation.Dgemm(tA, tB, 1, 1, k, alpha, a[i*ai:], lda, b[j*bj:], ldb, beta, row[j:j+1], ldc)
					continue
				}
				if sum *= alpha; beta != 0 {
					sum += beta * row[j]
				}
				row[j] = sum
			}
		}
		return
	case gains(m, n, 2*k) && k >= min(4, small) && try(impl.Engine, func(w *call) bool {
		if beta != 0 && !w.finiteAs(tB, b, k, n, ldb) {
			return false
		}
		w.Mul(kernels.View(m, n, ldc, c), alpha, viewAs(tA, a, m, k, lda), viewAs(tB, b, k, n, ldb), beta)
		// With β = 0 gonum can start again, and any one row of C shows whether B was finite.
		return beta != 0 || w.finite(c, 1, n, ldc)
	}):
		return
	}
	impl.Implementation.Dgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
}

// orderOn returns the order of a square matrix on that side of an m×n one, or 0.
func orderOn(s blas.Side, m, n int) int {
	switch s {
	case blas.Left:
		return m
	case blas.Right:
		return n
	}
	return 0
}

// mulOn sets C = α·A·B + β·C, or with A on the right.
func (c *call) mulOn(s blas.Side, dst kernels.Matrix, alpha float64, a, b kernels.Matrix, beta float64) {
	if s == blas.Right {
		a, b = b, a
	}
	c.Mul(dst, alpha, a, b, beta)
}

// Dsymm computes C = α·A·B + β·C, or with A on the right, for a symmetric A.
func (impl BLAS) Dsymm(s blas.Side, ul blas.Uplo, m, n int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	k := orderOn(s, m, n)
	if gains(m, n, k) && alpha != 0 && holdsTriangle(ul, a, k, lda) && holds(b, m, n, ldb) && holds(c, m, n, ldc) && on(impl.Engine, func(w *call) {
		whole := w.copyOf(upperOf(ul, a, k, lda))
		w.Mirror(whole)
		w.mulOn(s, kernels.View(m, n, ldc, c), alpha, whole, kernels.View(m, n, ldb, b), beta)
	}) {
		return
	}
	impl.Implementation.Dsymm(s, ul, m, n, alpha, a, lda, b, ldb, beta, c, ldc)
}

// Dsyrk computes C = α·A·Aᵀ + β·C on one triangle, where A may be transposed.
func (impl BLAS) Dsyrk(ul blas.Uplo, tA blas.Transpose, n, k int, alpha float64, a []float64, lda int, beta float64, c []float64, ldc int) {
	if gains(n, n/2+1, k) && alpha != 0 && holdsAs(tA, a, n, k, lda) && holdsTriangle(ul, c, n, ldc) && try(impl.Engine, func(w *call) bool {
		if tA != blas.NoTrans && !w.finite(a, k, n, lda) {
			return false
		}
		w.updateTriangle(ul, kernels.View(n, n, ldc, c), beta, func(upper kernels.Matrix, beta float64) {
			w.SymRankK(upper, alpha, viewAs(tA, a, n, k, lda), beta)
		})
		return true
	}) {
		return
	}
	impl.Implementation.Dsyrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc)
}

// Dsyr2k computes C = α·(A·Bᵀ + B·Aᵀ) + β·C on one triangle, where A and B may both be transposed.
func (impl BLAS) Dsyr2k(ul blas.Uplo, tA blas.Transpose, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	if gains(n, n, k) && alpha != 0 && holdsAs(tA, a, n, k, lda) && holdsAs(tA, b, n, k, ldb) && holdsTriangle(ul, c, n, ldc) && try(impl.Engine, func(w *call) bool {
		if tA != blas.NoTrans && !(w.finite(a, k, n, lda) && w.finite(b, k, n, ldb)) {
			return false
		}
		w.updateTriangle(ul, kernels.View(n, n, ldc, c), beta, func(upper kernels.Matrix, beta float64) {
			w.SymRank2K(upper, alpha, viewAs(tA, a, n, k, lda), viewAs(tA, b, n, k, ldb), beta)
		})
		return true
	}) {
		return
	}
	impl.Implementation.Dsyr2k(ul, tA, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
}

// updateTriangle makes an update of an upper triangle on either one.
func (c *call) updateTriangle(ul blas.Uplo, dst kernels.Matrix, beta float64, update func(upper kernels.Matrix, beta float64)) {
	if ul == blas.Upper {
		update(dst, beta)
		return
	}
	t := c.temp(dst.Dims())
	update(t, 0)
	c.setTriangle(ul, dst, beta, t)
}

// triangle returns the triangular matrix in a, transposed if tA says so.
func (c *call) triangle(ul blas.Uplo, tA blas.Transpose, d blas.Diag, a []float64, n, stride int) kernels.Matrix {
	t := kernels.View(n, n, stride, a)
	if d == blas.Unit {
		t = c.copyOf(t)
		for i := range n {
			t.Row(i)[i] = 1
		}
	}
	if t = t.Upper(); ul == blas.Lower {
		t = t.Lower()
	}
	if tA != blas.NoTrans {
		return t.T()
	}
	return t
}

func takesTriangle(ul blas.Uplo, tA blas.Transpose, d blas.Diag, a []float64, n, lda int) bool {
	return holdsTriangle(ul, a, n, lda) && holdsAs(tA, a, n, n, lda) && isDiag(d)
}

// Dtrmm computes B = α·A·B, or with A on the right, for a triangular A that may be transposed.
func (impl BLAS) Dtrmm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha float64, a []float64, lda int, b []float64, ldb int) {
	k := orderOn(s, m, n)
	if gains(m, n, k/3+1) && alpha != 0 && takesTriangle(ul, tA, d, a, k, lda) && holds(b, m, n, ldb) && try(impl.Engine, func(w *call) bool {
		if !w.finiteTriangle(ul, a, k, lda) || !w.finite(b, m, n, ldb) {
			return false
		}
		dst := kernels.View(m, n, ldb, b)
		w.mulOn(s, dst, alpha, w.triangle(ul, tA, d, a, k, lda), w.copyOf(dst), 0)
		return true
	}) {
		return
	}
	impl.Implementation.Dtrmm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
}

// Dtrsm is Dtrmm with the inverse of A.
func (impl BLAS) Dtrsm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha float64, a []float64, lda int, b []float64, ldb int) {
	k := orderOn(s, m, n)
	if s == blas.Left && n == 1 && alpha == 1 && takesTriangle(ul, tA, d, a, k, lda) && holds(b, m, n, ldb) {
		kept := make([]float64, 0, 128)
		for i := range m {
			kept = append(kept, b[i*ldb])
		}
		impl.Dtrsv(ul, tA, d, m, a, lda, b, ldb)
		var zero float64 // or NaN, if the solution is not finite
		for i := range m {
			zero += 0 * b[i*ldb]
		}
		if zero == 0 {
			return
		}
		for i, x := range kept {
			b[i*ldb] = x
		}
		impl.Implementation.Dtrsm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
		return
	}
	if gains(m, n, k/3+1) && alpha != 0 && takesTriangle(ul, tA, d, a, k, lda) && holds(b, m, n, ldb) && try(impl.Engine, func(w *call) bool {
		if !w.finiteTriangle(ul, a, k, lda) || !w.finite(b, m, n, ldb) || d == blas.NonUnit && hasZeroOnDiagonal(a, k, lda) {
			return false
		}
		dst, t := kernels.View(m, n, ldb, b), w.triangle(ul, tA, d, a, k, lda)
		for i := 0; i < m && alpha != 1; i++ {
			w.Scale(dst.Row(i), alpha, dst.Row(i))
		}
		if s == blas.Left {
			w.Solve(dst, t)
			return true
		}
		turned := w.copyOf(dst.T())
		w.Solve(turned, t.T())
		w.Copy(dst, turned.T())
		return true
	}) {
		return
	}
	impl.Implementation.Dtrsm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
}
