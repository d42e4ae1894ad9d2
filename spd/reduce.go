package spd

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// reduces reports whether both collections are in low-rank form, and pairs are best taken so. For ratios,
// any two bases together must leave enough of the space out to pay for finding their span.
func (o *operands) reduces() bool {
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
	return o.flat != nil || 6*span <= 5*o.a.Dim()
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

// lowRankDistances is listedDistances for matrices in low-rank form.
func (o *operands) lowRankDistances(ctx context.Context, w *linalg.Workspace, dst []float64, rows, columns []int) error {
	return named(resultOfPair, each(ctx, w, len(dst), func(w *linalg.Workspace, s *stack, k int) (err error) {
		switch x, y := o.a.(linalg.LowRanks)[rows[k]], o.b.(linalg.LowRanks)[columns[k]]; {
		case x == y:
			dst[k] = 0
		case o.flat != nil:
			dst[k], err = lowRankGap(ctx, w, dst[k:k+1], x, y)
		default:
			dst[k], err = o.reduced(w, s, x, y)
		}
		if err = cmp.Or(err, overflowIn(w, dst[k:k+1])); err != nil {
			dst[k] = math.NaN()
		}
		return unindexed(err)
	}))
}

// lowRankGap returns ‖X − Y‖, and overwrites one number of room.
func lowRankGap(ctx context.Context, w *linalg.Workspace, room []float64, x, y *linalg.LowRank) (float64, error) {
	err := withoutOverflow(w.SqDistances(ctx, mat.NewDense(1, 1, room), linalg.LowRanks{x}, linalg.LowRanks{y}))
	if err != nil || inRange(room[0]) {
		return math.Sqrt(room[0]), err
	}
	return norm(w.Kernels(), weightedSum(w, linalg.LowRanks{x, y}, []float64{1, -1}).Data()), nil
}

// reduced returns the distance between two matrices in low-rank form, from their ratios.
func (g *geometry) reduced(w *linalg.Workspace, s *stack, x, y *linalg.LowRank) (float64, error) {
	a, b, err := reduce(w, s, x, y)
	if err != nil {
		return 0, err
	}
	alpha, _, _ := x.Parts()
	beta, _, _ := y.Parts()
	c, n := core(w), x.Rank()+y.Rank()
	defer c.Release(c.Mark())
	u, f := c.Cholesky(single.Float64, square(n, a))
	if f != nil {
		return 0, f.Err()
	}
	v := s.Zeros(n * n)
	for p := 0; p < len(v); p += n + 1 {
		v[p] = math.Sqrt(b[p])
	}
	raw, f := g.ratios.careful(c, square(n, a), square(n, b), u, square(n, v).Upper())
	return g.distance(g.ratios.add(raw, math.Log(alpha/beta), x.SymmetricDim()-n)), f.Err()
}
