package linalg

import (
	"fmt"
	"math"

	"github.com/spdkit/spdkit/internal/scratch"
	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/kernels"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
)

// ErrOption is wrapped by the error for an argument outside its range.
var ErrOption = argument.ErrOption

// Factor is a positive definite d×d matrix A, held as its Cholesky factor so that it can be
// updated and solved with in O(d²) steps. [Workspace.Factorize] fills the zero value.
//
// Its methods run on the engine of that workspace, and allocate nothing after their first
// call. An error leaves it as it was. It must not be used by two goroutines at once.
type Factor struct {
	w        *Workspace
	u        view // with its zeros stored
	diagonal []float64
}

// Factorize makes f the matrix a. It takes all that Cholesky does, and also a large matrix such as
// a Gaussian process's with a small jitter: on a unit diagonal, the least eigenvalue need only
// pass 16·ε times the Frobenius norm. Solves then have a small residual, as LAPACK's do.
func (w *Workspace) Factorize(f *Factor, a mat.Symmetric) error {
	defer w.release(w.mark())
	v := w.symmetric(a)
	u, bad := w.core().CholeskyToSolve(v)
	if bad != nil {
		err := bad.Err().(*MatrixError)
		if bad.Singular() {
			jitter := 4 * single.Roundings * epsilon * float64(order(v))
			err.Detail += fmt.Sprintf("; if it is a kernel matrix, add a jitter of %.0e times its diagonal", jitter)
		}
		return err
	}
	if f.w == nil || f.w.set() != w.set() {
		f.w, _ = NewWorkspace(w.Kernels().Engine()) // only the default engine can fail
	}
	if n := order(v); n != f.Dim() {
		f.u, f.diagonal = kernels.View(n, n, single.StrideFor(n), scratch.Aligned[float64](n*single.StrideFor(n))), make([]float64, n)
	}
	f.set(u, v)
	return nil
}

func (f *Factor) set(u, a view) {
	f.w.Kernels().Copy(f.u, u)
	for i := range f.diagonal {
		f.diagonal[i] = a.Row(i)[i]
	}
}

// Dim returns d, or 0 for the zero value.
func (f *Factor) Dim() int { return len(f.diagonal) }

// vector borrows a copy of d numbers.
func (f *Factor) vector(x []float64) []float64 {
	need(len(x) == f.Dim())
	return append(f.w.floats(len(x))[:0], x...)
}

// checkUpdate refuses what no update takes.
func (w *Workspace) checkUpdate(beta, alpha float64, x []float64) error {
	switch {
	case !(beta > 0 && beta <= math.MaxFloat64) || math.IsNaN(0*alpha):
		return fmt.Errorf("%w: β is %g and α is %g; both must be finite, and β positive", ErrOption, beta, alpha)
	case math.IsNaN(w.set().MaxAbs(x)):
		return &MatrixError{Index: -1, Err: ErrNotFinite, Noun: "the update's vector"}
	}
	return nil
}

func updateError(cause error) error {
	return &MatrixError{Index: -1, Err: cause, Noun: "the updated matrix"}
}

// Update sets A ← β·A + α·x·xᵀ, for β > 0. With a negative α, a result that would not be positive
// definite, or would be so only by rounding, is an error. So is one whose entries would keep fewer
// than seven digits, as when a huge outlier is taken out: that is [ErrInaccurate].
func (f *Factor) Update(beta, alpha float64, x []float64) error {
	need(f.Dim() > 0)
	w := f.w
	defer w.release(w.mark())
	y, diagonal := f.vector(x), w.floats(len(x))
	if err := w.checkUpdate(beta, alpha, x); err != nil {
		return err
	}
	w.set().Scale(y, math.Sqrt(math.Abs(alpha)), y)
	shrink := math.Sqrt(beta)
	for i, v := range y {
		switch diagonal[i] = beta*f.diagonal[i] + math.Copysign(v*v, alpha); {
		case !(math.Abs(diagonal[i]) <= math.MaxFloat64):
			return updateError(ErrOverflow)
		case !(diagonal[i] >= 0x1p-1022 && shrink*f.u.Row(i)[i] >= 0x1p-1000):
			return updateError(ErrNotPositiveDefinite)
		}
	}
	if alpha >= 0 {
		f.add(shrink, y)
	} else if err := f.subtract(shrink, y, cancelled(beta, f.diagonal, diagonal)); err != nil {
		return err
	}
	copy(f.diagonal, diagonal)
	return nil
}

// cancelled returns an error if a diagonal has fallen so far from β times its old value that the
// old rounding errors are no longer small beside it.
func cancelled(beta float64, before, after []float64) error {
	for i, v := range after {
		if !(v*mostMagnified >= beta*before[i]) {
			return inaccurate("what is taken out is nearly all of it; factorize it afresh from the samples that remain")
		}
	}
	return nil
}

// add rotates y into shrink·U, one row at a time.
func (f *Factor) add(shrink float64, y []float64) {
	for i := range y {
		row := f.u.Row(i)
		pivot := shrink * row[i]
		r := math.Sqrt(pivot*pivot + y[i]*y[i])
		if r < 0x1p-450 {
			r = math.Hypot(pivot, y[i])
		}
		c, s := pivot/r, y[i]/r
		// Both are zero to the left, so the kernel may start on a cache line.
		f.w.set().Mix(row[i&^7:], y[i&^7:], c, -s*shrink, s, c*shrink)
		row[i], y[i] = r, 0
	}
}

// subtract takes y out of shrink·U. With p = U⁻ᵀ·y/shrink and ρ² = 1 − ‖p‖², the rotations that
// gather (p, ρ) into its last place turn [shrink·U; 0] into the new factor above y.
// If that is positive definite but objection is not nil, it only returns the objection.
func (f *Factor) subtract(shrink float64, p []float64, objection error) error {
	w := f.w
	w.set().Scale(p, 1/shrink, p)
	w.Kernels().SolveVec(p, f.u.Upper().T())
	square := w.set().Dot(p, p)
	if !(square < 0.99) {
		// Along z = U⁻¹·p the new matrix has ‖p‖²·ρ² left, which must stand out from rounding.
		z, size := f.vector(p), 0.0
		w.Kernels().SolveVec(z, f.u.Upper())
		for i, v := range z {
			size += v * f.diagonal[i] * v
		}
		if !(square*(1-square) > 8*float64(len(p))*epsilon*max(size, 1)) {
			return updateError(ErrNotPositiveDefinite)
		}
	}
	if objection != nil {
		return objection
	}
	y, length := w.floats(len(p)), math.Sqrt(1-square)
	clear(y)
	for i := len(p) - 1; i >= 0; i-- {
		r := math.Sqrt(length*length + p[i]*p[i])
		c, s := length/r, p[i]/r
		w.set().Mix(f.u.Row(i)[i&^7:], y[i&^7:], c, s*shrink, -s, c*shrink)
		length = r
	}
	return nil
}

// UpdateRows sets A ← β·A + α·Xᵀ·X, which is Update for all the k rows of x at once.
func (f *Factor) UpdateRows(beta, alpha float64, x mat.Matrix) error {
	k, n := x.Dims()
	need(n == f.Dim() && k > 0)
	w := f.w
	defer w.release(w.mark())
	rows, kept := w.temp(k, n), w.temp(n, n)
	w.Kernels().Copy(rows, w.general(x))
	for i := range k {
		if err := w.checkUpdate(beta, alpha, rows.Row(i)); err != nil {
			return err
		}
	}
	if 10*k > n+20 { // where starting afresh is quicker
		w.Kernels().SymRankK(kept, beta, f.u.Upper().T(), 0)
		w.Kernels().SymRankK(kept, alpha, rows.T(), 1)
		u, bad := w.core().CholeskyToSolve(kept)
		if bad == single.NotFinite {
			return updateError(ErrOverflow)
		} else if bad != nil {
			return updateError(bad.Cause)
		}
		diagonal := w.floats(n)
		for i := range diagonal {
			diagonal[i] = kept.Row(i)[i]
		}
		if err := cancelled(beta, f.diagonal, diagonal); err != nil {
			return err
		}
		f.set(u, kept)
		return nil
	}
	diagonal := f.vector(f.diagonal)
	w.Kernels().Copy(kept, f.u)
	err := f.Update(beta, alpha, rows.Row(0))
	for i := 1; i < k && err == nil; i++ {
		err = f.Update(1, alpha, rows.Row(i))
	}
	if err == nil {
		err = cancelled(beta, diagonal, f.diagonal)
	}
	if err != nil {
		w.Kernels().Copy(f.u, kept)
		copy(f.diagonal, diagonal)
	}
	return err
}

// LogDet returns the logarithm of the determinant of A.
func (f *Factor) LogDet() float64 {
	need(f.Dim() > 0)
	return f.w.core().LogDetOfFactor(f.u)
}

// Mahalanobis returns xᵀ·A⁻¹·x, the squared distance.
func (f *Factor) Mahalanobis(x []float64) float64 {
	need(f.Dim() > 0)
	defer f.w.release(f.w.mark())
	y := f.vector(x)
	f.w.Kernels().SolveVec(y, f.u.Upper().T())
	return f.w.set().Dot(y, y)
}

// SolveVec sets dst = A⁻¹·b. dst may be b.
func (f *Factor) SolveVec(dst, b []float64) {
	need(f.Dim() > 0 && len(dst) == f.Dim() && len(b) == f.Dim())
	argument.SameOrApart(dst, b)
	copy(dst, b)
	f.w.Kernels().SolveVec(dst, f.u.Upper().T())
	f.w.Kernels().SolveVec(dst, f.u.Upper())
}

// Solve sets dst = A⁻¹·B. dst may be b.
func (f *Factor) Solve(dst *mat.Dense, b mat.Matrix) {
	rows, cols := b.Dims()
	need(rows == f.Dim() && rows > 0)
	w := f.w
	defer w.release(w.mark())
	x := w.temp(rows, cols)
	w.Kernels().Copy(x, w.general(b))
	w.Kernels().Solve(x, f.u.Upper().T())
	w.Kernels().Solve(x, f.u.Upper())
	w.Kernels().Copy(denseResult(dst, rows, cols), x)
}

// Inverse sets dst = A⁻¹, in O(d³) steps, unless that overflows.
func (f *Factor) Inverse(dst *mat.SymDense) error {
	need(f.Dim() > 0)
	defer f.w.release(f.w.mark())
	whiten := f.w.temp(f.u.Dims())
	f.w.Kernels().InvertLower(whiten, f.u.Upper().T())
	return f.w.core().InverseFrom(symmetricResult(dst, f.Dim()), whiten.Lower()).Err()
}

// Matrix sets dst = A, in O(d³) steps.
func (f *Factor) Matrix(dst *mat.SymDense) {
	need(f.Dim() > 0)
	f.w.Kernels().Gram(symmetricResult(dst, f.Dim()), f.u.Upper().T())
}

// U sets dst to the upper triangular U with A = Uᵀ·U. An empty dst is resized.
func (f *Factor) U(dst *mat.TriDense) {
	need(f.Dim() > 0)
	f.w.Kernels().Copy(triangularResult(dst, f.Dim()), f.u.Upper())
}

// Correlate sets dst = Uᵀ·z, which is the row z times U. From independent standard normal numbers,
// that gives a sample with the covariance A. dst may be z.
func (f *Factor) Correlate(dst, z []float64) {
	need(f.Dim() > 0 && len(dst) == f.Dim())
	defer f.w.release(f.w.mark())
	z = f.vector(z)
	clear(dst)
	for i, v := range z {
		f.w.set().Axpy(dst[i:], v, f.u.Row(i)[i:])
	}
}
