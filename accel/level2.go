package accel

import (
	"gonum.org/v1/gonum/blas"

	"github.com/spdkit/spdkit/kernels"
)

// longRows reports whether a kernel for each of so many rows, of that mean length, repays its calls.
func longRows(rows, length int) bool { return length >= small/16 && rows*length >= 4*small }

// gather returns the n elements of a vector side by side: x itself, if they are.
func (c *call) gather(x []float64, n, inc int) []float64 {
	if inc == 1 {
		return x[:n]
	}
	y := c.floats.Take(n)
	for i := range y {
		y[i] = x[i*inc]
	}
	return y
}

// scatter stores what gather returned.
func scatter(x []float64, inc int, y []float64) {
	for i := 0; i < len(y) && inc != 1; i++ {
		x[i*inc] = y[i]
	}
}

// accumulate sets y = α·p + β·y for the n elements that product stores in p.
func (c *call) accumulate(y []float64, n, inc int, alpha, beta float64, product func(p []float64)) {
	p, sum := c.floats.Take(n), c.gather(y, n, inc)
	product(p)
	c.combine(sum, beta, alpha, p)
	scatter(y, inc, sum)
}

// Dgemv computes y = α·A·x + β·y, where the m×n matrix A may be transposed.
func (impl BLAS) Dgemv(tA blas.Transpose, m, n int, alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	rows, cols := m, n
	if tA != blas.NoTrans {
		rows, cols = n, m
	}
	if longRows(m, n) && alpha != 0 && holdsAs(tA, a, rows, cols, lda) && holdsVector(x, cols, incX) && holdsVector(y, rows, incY) && on(impl.Engine, func(w *call) {
		w.accumulate(y, rows, incY, alpha, beta, func(p []float64) { w.MulVec(p, viewAs(tA, a, rows, cols, lda), w.gather(x, cols, incX)) })
	}) {
		return
	}
	impl.Implementation.Dgemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY)
}

// Dger computes A += α·x·yᵀ.
func (impl BLAS) Dger(m, n int, alpha float64, x []float64, incX int, y []float64, incY int, a []float64, lda int) {
	if longRows(m, n) && alpha != 0 && holds(a, m, n, lda) && holdsVector(x, m, incX) && holdsVector(y, n, incY) && on(impl.Engine, func(w *call) {
		column := w.floats.Take(m)
		w.Scale(column, alpha, w.gather(x, m, incX))
		w.set().AddOuter(column, a, lda, w.gather(y, n, incY))
	}) {
		return
	}
	impl.Implementation.Dger(m, n, alpha, x, incX, y, incY, a, lda)
}

// Dsymv computes y = α·A·x + β·y for a symmetric A.
func (impl BLAS) Dsymv(ul blas.Uplo, n int, alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	if longRows(n, 2*n) && alpha != 0 && holdsTriangle(ul, a, n, lda) && holdsVector(x, n, incX) && holdsVector(y, n, incY) && on(impl.Engine, func(w *call) {
		w.accumulate(y, n, incY, alpha, beta, func(p []float64) {
			x := w.gather(x, n, incX)
			if ul == blas.Upper {
				w.SymMulVec(p, kernels.View(n, n, lda, a), x)
				return
			}
			for i, xi := range x {
				p[i] = a[i*lda+i]*xi + w.set().DotAxpy(p[:i], xi, a[i*lda:], x)
			}
		})
	}) {
		return
	}
	impl.Implementation.Dsymv(ul, n, alpha, a, lda, x, incX, beta, y, incY)
}

// Dsyr computes A += α·x·xᵀ on one triangle.
func (impl BLAS) Dsyr(ul blas.Uplo, n int, alpha float64, x []float64, incX int, a []float64, lda int) {
	if longRows(n, n) && alpha != 0 && holdsTriangle(ul, a, n, lda) && holdsVector(x, n, incX) && on(impl.Engine, func(w *call) {
		x := w.gather(x, n, incX)
		for i, xi := range x {
			if alpha*xi == 0 { // as gonum does, so a NaN elsewhere in x stays out of this row
				continue
			}
			lo, hi := span(ul, i, n)
			w.AddScaled(a[i*lda:][lo:hi], alpha*xi, x[lo:hi])
		}
	}) {
		return
	}
	impl.Implementation.Dsyr(ul, n, alpha, x, incX, a, lda)
}

// Dsyr2 computes A += α·(x·yᵀ + y·xᵀ) on one triangle.
func (impl BLAS) Dsyr2(ul blas.Uplo, n int, alpha float64, x []float64, incX int, y []float64, incY int, a []float64, lda int) {
	if longRows(n, n) && alpha != 0 && holdsTriangle(ul, a, n, lda) && holdsVector(x, n, incX) && holdsVector(y, n, incY) && on(impl.Engine, func(w *call) {
		x, y := w.gather(x, n, incX), w.gather(y, n, incY)
		for i := range n {
			lo, hi := span(ul, i, n)
			w.set().Axpy2(a[i*lda:][lo:hi], alpha*x[i], y[lo:], alpha*y[i], x[lo:])
		}
	}) {
		return
	}
	impl.Implementation.Dsyr2(ul, n, alpha, x, incX, y, incY, a, lda)
}

// Dtrmv computes x = A·x for a triangular A that may be transposed.
func (impl BLAS) Dtrmv(ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []float64, lda int, x []float64, incX int) {
	if longRows(n, n/2) && takesTriangle(ul, tA, d, a, n, lda) && holdsVector(x, n, incX) && on(impl.Engine, func(w *call) {
		v, p := w.gather(x, n, incX), w.floats.Zeros(n)
		for i := range n {
			lo, hi := beside(ul, i, n)
			row := a[i*lda:]
			if p[i] += v[i] * diagonal(d, row, i); tA == blas.NoTrans {
				p[i] += w.Dot(row[lo:hi], v[lo:hi])
			} else {
				w.AddScaled(p[lo:hi], v[i], row[lo:hi])
			}
		}
		copy(v, p)
		scatter(x, incX, v)
	}) {
		return
	}
	impl.Implementation.Dtrmv(ul, tA, d, n, a, lda, x, incX)
}

// Dtrsv is Dtrmv with the inverse of A.
func (impl BLAS) Dtrsv(ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []float64, lda int, x []float64, incX int) {
	if longRows(n, n/2) && takesTriangle(ul, tA, d, a, n, lda) && holdsVector(x, n, incX) && on(impl.Engine, func(w *call) {
		v := w.gather(x, n, incX)
		for i := range n {
			if (ul == blas.Upper) == (tA == blas.NoTrans) {
				i = n - 1 - i
			}
			lo, hi := beside(ul, i, n)
			if row := a[i*lda:]; tA == blas.NoTrans {
				v[i] = (v[i] - w.Dot(row[lo:hi], v[lo:hi])) / diagonal(d, row, i)
			} else {
				v[i] /= diagonal(d, row, i)
				w.AddScaled(v[lo:hi], -v[i], row[lo:hi])
			}
		}
		scatter(x, incX, v)
	}) {
		return
	}
	impl.Implementation.Dtrsv(ul, tA, d, n, a, lda, x, incX)
}

// beside is span without the diagonal.
func beside(ul blas.Uplo, i, n int) (lo, hi int) {
	if ul == blas.Upper {
		return i + 1, n
	}
	return 0, i
}

func diagonal(d blas.Diag, row []float64, i int) float64 {
	if d == blas.Unit {
		return 1
	}
	return row[i]
}
