// Package accel runs gonum on spdkit's engine. One call, before any of gonum's work starts,
// makes the products, Cholesky factors and symmetric eigenproblems of package mat several
// times faster, and its QR, LU and SVD gain from the products:
//
//	err := accel.Use(nil)
//
// Results agree with gonum's to rounding, but an eigenvector may have the other sign. A NaN or
// an infinity reaches no entry that gonum leaves finite.
package accel

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/internal/scratch"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Use makes gonum's packages blas64 and lapack64, and so mat, run on e, or on the default
// engine if e is nil. Like their own Use, it must not run at the same time as their work. An
// error, which only a bad SPDKIT_BACKEND gives, changes nothing.
func Use(e *kernels.Engine) (err error) {
	if e == nil {
		if e, err = kernels.NewEngine(kernels.Options{}); err != nil {
			return err
		}
	}
	blas64.Use(&BLAS{Engine: e})
	lapack64.Use(&LAPACK{Engine: e})
	return nil
}

// call is what one routine borrows.
type call struct {
	*kernels.Workspace
	linalg  *linalg.Workspace
	floats  scratch.Stack[float64]
	sym     mat.SymDense
	vectors mat.Dense
}

var calls = sync.Pool{New: func() any { return new(call) }}

// on runs f, and reports whether there was an engine to run it on.
func on(e *kernels.Engine, f func(c *call)) bool {
	return nil == linalg.With(e, func(w *linalg.Workspace) error {
		c := calls.Get().(*call)
		c.Workspace, c.linalg = w.Kernels(), w
		f(c)
		c.floats.Release(0)
		c.Workspace, c.linalg, c.sym, c.vectors = nil, nil, mat.SymDense{}, mat.Dense{}
		calls.Put(c)
		return nil
	})
}

// try is on for an f that may decline, by returning false.
func try(e *kernels.Engine, f func(c *call) bool) (done bool) {
	return on(e, func(c *call) { done = f(c) }) && done
}

// finite reports whether a rows×cols array has no NaN or infinity. Routines leave an operand that
// has one to gonum. That skips the zeros of a triangle, and many that are stored, where our
// kernels would multiply by them and make more NaNs.
func (c *call) finite(a []float64, rows, cols, stride int) bool {
	if stride == cols {
		rows, cols = 1, rows*cols
	}
	maxAbs := c.set().MaxAbs
	for i := range rows {
		if math.IsNaN(maxAbs(a[i*stride:][:cols])) {
			return false
		}
	}
	return true
}

// finiteAs is finite for the array that holdsAs tests.
func (c *call) finiteAs(t blas.Transpose, a []float64, rows, cols, stride int) bool {
	if t != blas.NoTrans {
		rows, cols = cols, rows
	}
	return c.finite(a, rows, cols, stride)
}

func (c *call) finiteTriangle(ul blas.Uplo, a []float64, n, stride int) bool {
	maxAbs := c.set().MaxAbs
	for i := range n {
		lo, hi := span(ul, i, n)
		if math.IsNaN(maxAbs(a[i*stride:][lo:hi])) {
			return false
		}
	}
	return true
}

func hasZeroOnDiagonal(a []float64, n, stride int) bool {
	for i := range n {
		if a[i*stride+i] == 0 {
			return true
		}
	}
	return false
}

func (c *call) set() *micro.Set { return micro.SetOf(c.Workspace) }

func (c *call) temp(rows, cols int) kernels.Matrix {
	stride := (cols+7)&^7 | 8 // an odd number of cache lines
	return kernels.View(rows, cols, stride, c.floats.Take(rows*stride))
}

func (c *call) copyOf(a kernels.Matrix) kernels.Matrix {
	t := c.temp(a.Dims())
	c.Copy(t, a)
	return t
}

// Arguments that fail these tests go to gonum, whose panics say what is wrong.

func holds(a []float64, rows, cols, stride int) bool {
	return rows > 0 && cols > 0 && stride >= cols && len(a) >= (rows-1)*stride+cols
}

// holdsAs is holds for an array whose transpose, if t says so, is rows×cols.
func holdsAs(t blas.Transpose, a []float64, rows, cols, stride int) bool {
	if t == blas.NoTrans {
		return holds(a, rows, cols, stride)
	}
	return (t == blas.Trans || t == blas.ConjTrans) && holds(a, cols, rows, stride)
}

func holdsTriangle(ul blas.Uplo, a []float64, n, stride int) bool {
	return (ul == blas.Upper || ul == blas.Lower) && holds(a, n, n, stride)
}

func holdsVector(x []float64, n, inc int) bool { return inc > 0 && len(x) > (n-1)*inc }

func isDiag(d blas.Diag) bool { return d == blas.Unit || d == blas.NonUnit }

// viewAs returns the rows×cols matrix that holdsAs tests.
func viewAs(t blas.Transpose, a []float64, rows, cols, stride int) kernels.Matrix {
	if t == blas.NoTrans {
		return kernels.View(rows, cols, stride, a)
	}
	return kernels.View(cols, rows, stride, a).T()
}

// span returns the columns of row i in a triangle of order n.
func span(ul blas.Uplo, i, n int) (lo, hi int) {
	if ul == blas.Upper {
		return i, n
	}
	return 0, i + 1
}

// upperOf returns a view whose upper triangle is that of the symmetric matrix in a.
func upperOf(ul blas.Uplo, a []float64, n, stride int) kernels.Matrix {
	if ul == blas.Upper {
		return kernels.View(n, n, stride, a)
	}
	return kernels.View(n, n, stride, a).T()
}

// setTriangle sets a triangle of dst to β times itself plus that of the symmetric matrix in
// the upper triangle of src, which it may overwrite.
func (c *call) setTriangle(ul blas.Uplo, dst kernels.Matrix, beta float64, src kernels.Matrix) {
	n, _ := dst.Dims()
	if ul == blas.Lower {
		c.Mirror(src)
	}
	for i := range n {
		lo, hi := span(ul, i, n)
		c.combine(dst.Row(i)[lo:hi], beta, 1, src.Row(i)[lo:hi])
	}
}

// combine sets y = β·y + α·x, and with β = 0 does not read y.
func (c *call) combine(y []float64, beta, alpha float64, x []float64) {
	if beta == 0 {
		c.Scale(y, alpha, x)
		return
	}
	if beta != 1 {
		c.Scale(y, beta, y)
	}
	c.AddScaled(y, alpha, x)
}
