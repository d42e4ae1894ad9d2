package kernel

import (
	"cmp"
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// errOneKind is the error for pairs that are all alike.
var errOneKind = errors.New("training needs both same-class and different-class pairs")

// FitPairLDA is kernel LDA from pairs alone: it returns the map to features whose
// squared Euclidean distance is small for items of one class.
//
// W and B are the mean outer products of the differences within the same-class
// and the different-class pairs. Both get ridge·tr(B)/r added to their diagonals,
// where r is the rank of the items; a ridge of 0 means 1. The features are the
// solutions of Bv = λWv with λ > 1, scaled to vᵀWv = 1 − 1/λ, which makes the
// squared distance the positive part of the Gaussian log-likelihood ratio of
// "different" to "same".
//
// Training pairs lie further from the boundary than new ones will, so a
// threshold is best set on pairs that were held out.
func FitPairLDA(ctx context.Context, w *linalg.Workspace, gram mat.Matrix, pairs []pairing.Pair, ridge float64) (Map, error) {
	if err := checkRidge(ridge); err != nil {
		return Map{}, err
	}
	var same, different []pairing.Pair
	for _, p := range pairs {
		if p.Same {
			same = append(same, p)
		} else {
			different = append(different, p)
		}
	}
	if same == nil || different == nil {
		return Map{}, errOneKind
	}
	n, _ := gram.Dims()
	kw := w.Kernels()
	g, err := centre(kw, gram, n)
	if err != nil {
		return Map{}, err
	}

	// With K̃ = VΛVᵀ, the items have the coordinates VΛ^½, and a new one Λ^-½Vᵀk̃.
	s, err := g.spectrum(w)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return Map{}, err
	}
	values, axes, r := s.values, s.axes, len(s.values)
	for j, v := range values {
		kw.Scale(axes.Row(j), math.Sqrt(v), axes.Row(j))
	}
	points := mats.Zeros(n, r)
	kw.Copy(points, axes.T())
	for j, v := range values {
		kw.Scale(axes.Row(j), 1/v, axes.Row(j))
	}

	within, between := scatter(kw, points, same), scatter(kw, points, different)
	trace := mats.Trace(between)
	if trace <= g.noise {
		return Map{}, ErrInseparable
	}
	shift := cmp.Or(ridge, 1) * trace / float64(r)
	mats.AddDiagonal(within, shift)
	mats.AddDiagonal(between, shift)
	if !kw.Cholesky(within, within) {
		return Map{}, errSmallRidge(ridge)
	}

	// With W = UᵀU, v = U⁻¹q for the eigenvectors q of U⁻ᵀBU⁻¹.
	lower := within.Upper().T()
	whitened := mats.Zeros(r, r)
	kw.Solve(between, lower)
	kw.Copy(whitened, between.T())
	kw.Solve(whitened, lower)
	if err := ctx.Err(); err != nil {
		return Map{}, err
	}
	ratios, q, err := eigenAbove(w, whitened, 1+1e-8, r)
	if err != nil {
		return Map{}, err
	}
	for j, ratio := range ratios {
		kw.Scale(q.Row(j), math.Sqrt(1-1/ratio), q.Row(j))
	}
	kw.Solve(axes, lower)
	rows := mats.Zeros(len(ratios), n)
	kw.Mul(rows, 1, q, axes, 0)
	return g.mapOf(kw, rows), ctx.Err()
}

// scatter returns the mean of (xᵢ − xⱼ)(xᵢ − xⱼ)ᵀ over the pairs, as XᵀLX for
// their graph's Laplacian L.
func scatter(kw *kernels.Workspace, points kernels.Matrix, pairs []pairing.Pair) kernels.Matrix {
	n, r := points.Dims()
	pulls, difference := mats.Zeros(n, r), make([]float64, r)
	for _, p := range pairs {
		copy(difference, points.Row(p.I))
		kw.AddScaled(difference, -1, points.Row(p.J))
		kw.AddScaled(pulls.Row(p.I), 1, difference)
		kw.AddScaled(pulls.Row(p.J), -1, difference)
	}
	s := mats.Zeros(r, r)
	kw.Mul(s.Upper(), 1/float64(len(pairs)), points.T(), pulls, 0)
	kw.Mirror(s)
	return s
}
