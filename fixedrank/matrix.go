package fixedrank

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

func square(r int) kernels.Matrix { return kernels.ViewOf(mat.NewDense(r, r, nil)) }

func setIdentity(a kernels.Matrix) {
	r, _ := a.Dims()
	for i := range r {
		clear(a.Row(i))
		a.Row(i)[i] = 1
	}
}

// copyOf returns a in a new matrix.
func copyOf(w *kernels.Workspace, a kernels.Matrix) *mat.Dense {
	r, c := a.Dims()
	m := mat.NewDense(r, c, nil)
	w.Copy(kernels.ViewOf(m), a)
	return m
}

// addOuter sets A += α·x·yᵀ.
func addOuter(w *kernels.Workspace, a kernels.Matrix, alpha float64, x, y []float64) {
	for i, v := range x {
		w.AddScaled(a.Row(i), alpha*v, y)
	}
}

// addTo sets B = A + β·B.
func addTo(w *kernels.Workspace, b, a kernels.Matrix, beta float64) {
	r, _ := a.Dims()
	for i := range r {
		w.Scale(b.Row(i), beta, b.Row(i))
		w.AddScaled(b.Row(i), 1, a.Row(i))
	}
}

// mulSym sets dst = A·X and returns the Frobenius norm of X.
func mulSym(w *kernels.Workspace, dst, a kernels.Matrix, x *mat.SymDense) float64 {
	raw := x.RawSymmetric()
	r, d := a.Dims()
	if raw.N != d {
		panic(mat.ErrShape)
	}
	view := kernels.View(d, d, raw.Stride, raw.Data)
	for i := range r {
		w.SymMulVec(dst.Row(i), view, a.Row(i))
	}
	var sum float64
	for i := range d {
		row := view.Row(i)[i:]
		sum += row[0]*row[0] + 2*w.Dot(row[1:], row[1:])
	}
	return math.Sqrt(sum)
}

// orthonormalise replaces the rows of Y by those of qf(Yᵀ)ᵀ, by the Cholesky
// factor of Y·Yᵀ, which it forms in gram. The error grows as the square of Y's
// condition number, so a second call mends the first. It reports success.
func orthonormalise(w *kernels.Workspace, y, gram kernels.Matrix) bool {
	w.Gram(gram, y)
	if !w.Cholesky(gram, gram) {
		return false
	}
	w.Solve(y, gram.Upper().T())
	return true
}

// decompose checks that the r×d matrix start is finite and of rank r, and
// returns the U, as rows, and the R of startᵀ = U·R.
func decompose(w *linalg.Workspace, start mat.Matrix) (u, r kernels.Matrix, err error) {
	rank, d := start.Dims()
	if rank < 1 || rank > d {
		return u, r, fmt.Errorf("%w: the start is %d×%d, and must have from 1 to %d rows", ErrRank, rank, d, d)
	}
	var q, upper mat.Dense
	if err := w.QR(&q, &upper, start.T()); err != nil {
		return u, r, fmt.Errorf("the start: %w", err)
	}
	for i := range rank {
		if upper.At(i, i) <= 1e-13*mat.Norm(upper.ColView(i), 2) {
			return u, r, fmt.Errorf("%w: row %d of the start is zero or depends on those before it", ErrRank, i)
		}
	}
	return kernels.ViewOf(&q).T(), kernels.ViewOf(&upper), nil
}

// resize gives an empty dst the shape r×c, and panics if any other lacks it.
func resize(dst *mat.Dense, r, c int) {
	if dst.IsEmpty() {
		dst.ReuseAs(r, c)
	}
	if rows, cols := dst.Dims(); rows != r || cols != c {
		panic(mat.ErrShape)
	}
}
