package spd

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// reductionPays reports whether both collections are in low-rank form, and any two
// bases together leave enough of the space out to pay for finding their span.
func (o *operands) reductionPays() bool {
	span := 0
	for _, c := range []linalg.Collection{o.a, o.b} {
		lows, ok := c.(linalg.LowRanks)
		if !ok {
			return false
		}
		rank := 0
		for _, low := range lows {
			rank = max(rank, low.Rank())
		}
		span += rank
	}
	return 6*span <= 5*o.a.Dim()
}

// reduce restricts X = α·I + UᵀSU and Y = β·I + VᵀTV to a space that holds both
// bases. It returns X and Y there, in the upper triangles of square arrays, and in
// a basis that starts with V, so that Y is diagonal. Elsewhere they are α·I and β·I.
//
// The coordinates of U are C = U·Vᵀ, followed by those of U − C·V in an orthonormal
// basis of its own. Householder QR gives them even when the bases overlap.
func reduce(w *linalg.Workspace, s *stack, x, y *linalg.LowRank) (a, b []float64, err error) {
	alpha, weightsX, u := x.Parts()
	beta, weightsY, v := y.Parts()
	k, d, rx, ry := w.Kernels(), x.SymmetricDim(), x.Rank(), y.Rank()
	n := rx + ry
	coordinates := kernels.View(rx, n, n, s.Take(rx*n))
	cosines, rest, r := coordinates.Slice(0, rx, 0, ry), mat.NewDense(rx, d, s.Take(rx*d)), mat.NewDense(rx, rx, s.Take(rx*rx))
	k.Mul(cosines, 1, kernels.ViewOf(u), kernels.ViewOf(v).T(), 0)
	k.Copy(kernels.ViewOf(rest), kernels.ViewOf(u))
	k.Mul(kernels.ViewOf(rest), -1, cosines, kernels.ViewOf(v), 1)
	if err := w.QR(nil, r, rest.T()); err != nil {
		return nil, nil, err
	}
	k.Copy(coordinates.Slice(0, rx, ry, n), kernels.ViewOf(r).T())
	weighted := kernels.View(rx, n, n, s.Take(rx*n))
	for p, weight := range weightsX {
		k.Scale(weighted.Row(p), weight, coordinates.Row(p))
	}
	a, b = s.Zeros(n*n), s.Zeros(n*n)
	k.Mul(square(n, a).Upper(), 1, coordinates.T(), weighted, 0)
	for p := range n {
		a[p*n+p] += alpha
		if b[p*n+p] = beta; p < ry {
			b[p*n+p] += weightsY[p]
		}
	}
	return a, b, nil
}

// reduced returns the raw value for a pair in low-rank form.
func (o *operands) reduced(w *linalg.Workspace, s *stack, i, j int) (raw float64, err error) {
	x, y := o.a.(linalg.LowRanks)[i], o.b.(linalg.LowRanks)[j]
	if x == y {
		return 0, nil
	}
	a, b, err := reduce(w, s, x, y)
	if err != nil {
		return 0, err
	}
	alpha, _, _ := x.Parts()
	beta, _, _ := y.Parts()
	r, n := o.ratios, x.Rank()+y.Rank()
	if r.ofReduced != nil {
		if raw := r.ofReduced(o, w, s, i, j, a, b); !math.IsNaN(raw) {
			return raw, nil
		}
	}
	whitened, scales, ratios := s.Take(n*n), s.Take(n), s.Take(n)
	for p := range scales {
		scales[p] = 1 / math.Sqrt(b[p*n+p])
	}
	for p, scale := range scales {
		for q := p; q < n; q++ {
			whitened[p*n+q] = scale * a[p*n+q] * scales[q]
		}
	}
	if err := w.Eigen(ratios, nil, mat.NewSymDense(n, whitened)); err != nil {
		return 0, err
	}
	raw, err = r.ofValues(w, ratios, func() (_, _ *mat.SymDense) { return mat.NewSymDense(n, a), mat.NewSymDense(n, b) })
	return r.add(raw, math.Log(alpha/beta), x.SymmetricDim()-n), err
}
