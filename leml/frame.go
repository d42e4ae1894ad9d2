package leml

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/leml/internal/span"
	"github.com/spdkit/spdkit/linalg"
)

// frame is the coordinates of a fit. If the logarithms and the prior are multiples of I outside
// a span, so is every gradient of P, and so is the optimum. The fit then needs only their blocks in
// the span, and one number of each for all the dimensions outside.
type frame struct {
	logs    linalg.Collection // the blocks
	prior   mat.Symmetric     // its block; nil is the identity
	outside int
	basis   *mat.Dense // the span's, as columns in the frame that this one was narrowed from; or nil
}

// dim returns the order of the whole matrices.
func (f frame) dim() int { return f.logs.Dim() + f.outside }

// compactPrior returns a multiple of the identity in the low-rank form, and any other prior as it is.
func compactPrior(prior mat.Symmetric) mat.Symmetric {
	if _, low := prior.(*linalg.LowRank); low || prior == nil {
		return prior
	}
	d, scalar := prior.SymmetricDim(), prior.At(0, 0)
	_, diagonal := prior.(mat.Diagonal)
	for i := range d {
		if prior.At(i, i) != scalar {
			return prior
		}
		for j := i + 1; j < d && !diagonal; j++ {
			if prior.At(i, j) != 0 {
				return prior
			}
		}
	}
	low, err := linalg.NewLowRank(scalar, []float64{0}, mats.Eye(1, d))
	if err != nil {
		return prior // It is not finite, which its factorisation will report.
	}
	return low
}

// spanning returns the matrices that a span for the pairs must hold: the prior, if there is one, and then the
// items with the given indices. There are none unless all are in the low-rank form.
func (f frame) spanning(list []Pair) (all linalg.LowRanks, used []int) {
	logs, ok := f.logs.(linalg.LowRanks)
	if prior, low := f.prior.(*linalg.LowRank); !ok || !low && f.prior != nil {
		return nil, nil
	} else if low {
		all = append(all, prior)
	}
	used, _ = pairing.Compact(list)
	slices.Sort(used)
	return append(all, linalg.Select(logs, used)...), used
}

// spanOrder returns the order of a span for the pairs, or that of the frame if there can be none.
func (f frame) spanOrder(list []Pair) int {
	if all, _ := f.spanning(list); all != nil {
		return span.Order(all)
	}
	return f.logs.Dim()
}

// spanPays compares the operations of a short fit at order d, four steps of 10·d³, with those of one
// at order r, of finding the span, and of lifting so many results back and measuring with them.
func spanPays(order, dim, lifts int) bool {
	r, d := float64(order), float64(dim)
	return 40*r*r*r+4*d*r*r+float64(lifts)*d*(2*r*r+r*d+d*d) < 40*d*d*d
}

// narrow returns the frame of the span for the pairs, whose spanOrder must be less than f's order.
func (f frame) narrow(w *linalg.Workspace, list []Pair) (frame, error) {
	all, used := f.spanning(list)
	inside, basis, err := span.Orthonormal(w.Kernels().Engine(), all, 0)
	if err != nil {
		return frame{}, err
	}
	inner := frame{outside: f.dim() - inside.Dim(), basis: basis}
	if f.prior != nil {
		inner.prior, inside = inside[0], inside[1:]
	}
	inner.logs = placed(inside, used, f.logs.Len())
	return inner, nil
}

// placed returns n matrices with the given ones at the given indices. The others are never read, and
// repeat the first.
func placed(items linalg.LowRanks, indices []int, n int) linalg.LowRanks {
	all := slices.Repeat(items[:1], n)
	for at, i := range indices {
		all[i] = items[at]
	}
	return all
}

// lift sets dst to the matrix q = diag(A, α·I) in the frame that its own was narrowed from, which is
// α·I + B·(A − α·I)·Bᵀ for the basis B. It overwrites work, which is at least as large as B.
func lift(k *kernels.Workspace, dst square, basis *mat.Dense, q square, work kernels.Matrix) {
	d, r := basis.Dims()
	b, half := kernels.ViewOf(basis), work.Slice(0, d, 0, r)
	k.Copy(half, b)
	k.Mul(half, 1, b, q.Matrix, -q.rest())
	k.Mul(dst.Upper(), 1, half, b.T(), 0)
	k.Mirror(dst.Matrix)
	mats.AddDiagonal(dst.Matrix, q.rest())
	dst.setRest(q.rest())
}

// ambientMatrix returns the Q that x stands for, in the caller's coordinates. Beyond compactOrder, one
// from a span is in the low-rank form.
func (s *space) ambientMatrix(x square) (mat.Symmetric, error) {
	q := s.ambient(x)
	if s.basis == nil {
		return q.sym(), nil
	}
	d, r := s.basis.Dims()
	if d <= compactOrder {
		whole := newSquare(d, 0)
		lift(s.k, whole, s.basis, q, mats.Zeros(d, r))
		return whole.sym(), nil
	}
	values, vectors := make([]float64, r), mat.NewDense(r, r, nil)
	if err := s.w.Eigen(values, vectors, q.sym()); err != nil {
		return nil, err
	}
	for i := range values {
		values[i] -= q.rest()
	}
	return linalg.NewLowRank(q.rest(), values, mats.Product(s.k, kernels.ViewOf(vectors).T(), kernels.ViewOf(s.basis).T()))
}
