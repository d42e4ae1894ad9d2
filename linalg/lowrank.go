package linalg

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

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
		if math.IsNaN(0*scalar + w.set.MaxAbs(weights) + w.largest(u, false)) {
			return notFinite.err()
		}
		w.k.SymRankK(gram, 1, u, 0)
		addToDiagonal(gram, -1)
		if !(w.largest(gram, true) <= 1e-9) {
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
	if math.IsNaN(0*scalar + w.set.MaxAbs(weights)) {
		return nil, notFinite.err()
	}
	v, r := w.general(vectors), min(m, d)
	l, q, last, quick := w.orthonormalize(v)
	var f rowFactors
	if !quick {
		var bad *flaw
		if f, bad = w.factorRows(v); bad != nil {
			return nil, bad.err()
		}
		l = f.l
	}
	// In the basis of the factorisation the sum is the small Lᵀ·diag(weights)·L.
	small, turn := w.temp(r, r), w.temp(r, r)
	w.compose(small, weights, l)
	values, z, bad := w.decompose(small, true)
	if bad == notFinite {
		return nil, overflow.err()
	} else if bad != nil {
		return nil, bad.err()
	}
	low := &LowRank{scalar: scalar, weights: make([]float64, r), basis: mat.NewDense(r, d, nil)}
	w.sortEigen(low.weights, turn, values, z)
	basis := kernels.ViewOf(low.basis)
	if quick {
		w.k.Solve(turn, last)
		w.k.Mul(basis, 1, turn.T(), q, 0)
	} else {
		w.k.Copy(basis.Slice(0, r, 0, r), turn.T())
		w.applyReflectors(basis, f.v, f.y)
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
	values := w.floats.Take(min(l.Rank()+1, l.SymmetricDim()))
	fill(values, l.scalar)
	w.set.Axpy(values[:l.Rank()], 1, l.weights)
	return values
}

// admitLowRank tests the eigenvalues of an n×n matrix in this form, and makes zero those
// that are noise. The form holds no row to better than ε·‖A‖, so nothing is scaled.
func (w *Workspace) admitLowRank(values []float64, dom domain, n int) *flaw {
	switch s := spreadOf(values, 1, n, Float64); {
	case math.IsNaN(w.set.MaxAbs(values)):
		return notFinite
	case !dom.restricted():
	case s.noise == 0 && dom == definite:
		return zeroMatrix
	case !s.semidefinite():
		return w.notDefinite(flaw{symptom: negative, least: s.least, most: s.most})
	case dom == definite && s.least <= s.noise:
		return w.notDefinite(flaw{symptom: vanishing, least: s.least, most: s.most})
	default:
		for i, v := range values {
			if v <= s.noise {
				values[i] = 0
			}
		}
	}
	return nil
}

// ApplyLowRank returns f(a) in O(r) steps. It shares a's basis.
func (w *Workspace) ApplyLowRank(f Func, a *LowRank) (*LowRank, error) {
	defer w.release(w.mark())
	values, r := w.lowRankValues(a), a.Rank()
	bad := w.admitLowRank(values, f.domain(), a.SymmetricDim())
	if bad == nil {
		bad = w.mapValues(values, f)
	}
	if bad != nil {
		return nil, bad.err()
	}
	image := &LowRank{weights: slices.Clone(values[:r]), basis: a.basis, logged: is(f, Log)}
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
	if f := w.admitLowRank(values, definite, d); f != nil {
		return 0, f.err()
	}
	w.set.Log(values)
	return sum(values) + float64(d-len(values))*values[len(values)-1], nil
}

// expand sets the upper triangle of dst to that of l.
func (w *Workspace) expand(dst view, l *LowRank) {
	w.compose(dst, l.weights, kernels.ViewOf(l.basis))
	addToDiagonal(dst, l.scalar)
}

func addToDiagonal(a view, x float64) {
	for i := range order(a) {
		a.Row(i)[i] += x
	}
}
