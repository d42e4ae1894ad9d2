package linalg

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/kernels"
)

// ErrNotOrthonormal is wrapped by the error for a basis that NewLowRank refuses.
var ErrNotOrthonormal = errors.New("has a basis that is not orthonormal")

// LowRank is the d×d matrix a·I + Σₖ sₖ·uₖ·uₖᵀ, for r ≥ 1 orthonormal vectors uₖ.
// A covariance of fewer samples than variables, plus a ridge, has this form, and
// so has every function of it: f(a)·I + Σₖ (f(a + sₖ) − f(a))·uₖ·uₖᵀ.
//
// It is immutable, and is a mat.Symmetric whose At takes r steps.
type LowRank struct {
	scalar  float64
	weights []float64
	basis   *mat.Dense
	logged  bool
}

// NewLowRank returns scalar·I + Σₖ weightsₖ·uₖ·uₖᵀ for the rows uₖ of basis, which
// must be orthonormal to 10⁻⁹; for other vectors, use [Workspace.Compress]. It
// keeps weights and basis, and they must not change afterwards.
func NewLowRank(scalar float64, weights []float64, basis *mat.Dense) (*LowRank, error) {
	r, _ := basis.Dims()
	need(r == len(weights) && r > 0)
	err := With(nil, func(w *Workspace) error {
		defer w.release(w.mark())
		u, gram := kernels.ViewOf(basis), w.temp(r, r)
		if math.IsNaN(0*scalar + w.set().MaxAbs(weights) + w.core().Largest(u, false)) {
			return single.NotFinite.Err()
		}
		w.Kernels().SymRankK(gram, 1, u, 0)
		single.AddToDiagonal(gram, -1)
		if !(w.core().Largest(gram, true) <= 1e-9) {
			return &MatrixError{Index: -1, Err: ErrNotOrthonormal}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &LowRank{scalar: scalar, weights: weights, basis: basis}, nil
}

// Compress returns scalar·I + Σₖ weightsₖ·vₖ·vₖᵀ for any m rows vₖ of vectors, in
// O(d·m²) steps. Its rank is min(m, d), and its weights ascend.
func (w *Workspace) Compress(scalar float64, weights []float64, vectors mat.Matrix) (*LowRank, error) {
	defer w.release(w.mark())
	m, d := vectors.Dims()
	need(m == len(weights) && m > 0)
	if math.IsNaN(0*scalar + w.set().MaxAbs(weights)) {
		return nil, single.NotFinite.Err()
	}
	low := &LowRank{scalar: scalar, weights: make([]float64, min(m, d)), basis: mat.NewDense(min(m, d), d, nil)}
	if f := w.core().Compress(low.weights, kernels.ViewOf(low.basis), weights, w.general(vectors)); f != nil {
		return nil, f.Err()
	}
	return low, nil
}

// Parts returns a, the sₖ, and the uₖ as rows. They must not be modified.
func (l *LowRank) Parts() (scalar float64, weights []float64, basis *mat.Dense) {
	return l.scalar, l.weights, l.basis
}

// Rank returns r.
func (l *LowRank) Rank() int { return len(l.weights) }

// SymmetricDim returns d.
func (l *LowRank) SymmetricDim() int { return l.basis.RawMatrix().Cols }

// Dims returns d twice.
func (l *LowRank) Dims() (rows, cols int) { return l.SymmetricDim(), l.SymmetricDim() }

// T returns l, which is its own transpose.
func (l *LowRank) T() mat.Matrix { return l }

// At returns element (i, j).
func (l *LowRank) At(i, j int) (x float64) {
	for k, s := range l.weights {
		x += s * (l.basis.At(k, i) * l.basis.At(k, j))
	}
	if i == j {
		x += l.scalar
	}
	return x
}

// lowRankValues borrows the r eigenvalues a + sₖ, followed by a if r < d.
func (w *Workspace) lowRankValues(l *LowRank) []float64 {
	values := w.floats(min(l.Rank()+1, l.SymmetricDim()))
	fill(values, l.scalar)
	w.set().Axpy(values[:l.Rank()], 1, l.weights)
	return values
}

// ApplyLowRank returns f(a) in O(r) steps. It shares a's basis.
func (w *Workspace) ApplyLowRank(f Func, a *LowRank) (*LowRank, error) {
	defer w.release(w.mark())
	values, r := w.lowRankValues(a), a.Rank()
	function, err := f.function()
	if err != nil {
		return nil, err
	}
	bad := w.core().AdmitLowRank(values, function.Domain(), a.SymmetricDim())
	if bad == nil && function.Kind == single.PseudoPow {
		function.Truncate(single.Float64, values, nil, nil, 0, 0)
	}
	if bad == nil {
		bad = w.core().MapValues(values, &function)
	}
	if bad != nil {
		return nil, bad.Err()
	}
	image := &LowRank{weights: slices.Clone(values[:r]), basis: a.basis, logged: function.Kind == single.Log}
	if len(values) > r {
		image.scalar = values[r]
	}
	for k := range image.weights {
		image.weights[k] -= image.scalar
	}
	return image, nil
}

func (w *Workspace) lowRankLogDet(l *LowRank) (float64, error) {
	values, d := w.lowRankValues(l), l.SymmetricDim()
	if f := w.core().AdmitLowRank(values, single.Definite, d); f != nil {
		return 0, f.Err()
	}
	w.set().Log(values)
	return sum(values) + float64(d-len(values))*values[len(values)-1], nil
}

// expand sets the upper triangle of dst to that of l.
func (w *Workspace) expand(dst view, l *LowRank) {
	w.core().Compose(dst, l.weights, kernels.ViewOf(l.basis))
	single.AddToDiagonal(dst, l.scalar)
}
