package kernel

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// defaultRidge is the Ridge that FitLDA chooses unless another is clearly better.
const defaultRidge = 1e-6

// LDAOptions configure FitLDA.
type LDAOptions struct {
	// Ridge sets ε = Ridge·(tr K̃/n)², so that scaling K changes no decision. Zero means 10⁻⁶, unless
	// up to five folds find 0.01, 1, 100 or 10⁴ more accurate by over two standard errors.
	Ridge float64
	// Absolute makes ε = Ridge instead, if that is given.
	Absolute bool
	// Seed is that of the folds.
	Seed uint64
}

// FitLDA returns the map to the discriminant features of kernel LDA, among which
// the Euclidean nearest neighbour classifies, and the ridge in use.
//
// With K̃ the centred Gram matrix and Vᵢⱼ = 1/n_c if i and j are both of class c,
// the features are the top classes − 1 solutions of K̃VK̃α = λ(K̃² + εI)α, or as
// many as have λ > 0, each scaled to αᵀK̃α = 1.
func FitLDA(ctx context.Context, w *linalg.Workspace, gram mat.Matrix, labels []int, opts LDAOptions) (m Map, ridge float64, err error) {
	ridge, err = opts.Ridge, checkRidge(opts.Ridge)
	if ridge == 0 {
		ridge, err = chooseRidge(ctx, w, gram, labels, opts.Seed)
	}
	if err == nil {
		m, err = discriminate(ctx, w, gram, labels, ridge, opts.Absolute && opts.Ridge != 0)
	}
	return m, ridge, err
}

// discriminate is FitLDA with a given ridge.
func discriminate(ctx context.Context, w *linalg.Workspace, gram mat.Matrix, labels []int, given float64, absolute bool) (Map, error) {
	kw := w.Kernels()
	g, members, err := centreClasses(kw, gram, labels)
	if err != nil {
		return Map{}, err
	}
	ridge := given
	if absolute {
		ridge /= g.scale * g.scale
	}

	// K̃VK̃ = ZᵀZ for a Z with a row for each class. So the α are the combinations of the rows of
	// S = Z·(K̃² + εI)⁻¹ that the eigenvectors q of the small matrix S·Zᵀ give.
	z := g.sums(kw, members)
	for class, items := range members {
		kw.Scale(z.Row(class), 1/math.Sqrt(float64(len(items))), z.Row(class))
	}
	var s kernels.Matrix
	if g.thin {
		spectrum, err := g.spectrum(w)
		if err != nil {
			return Map{}, err
		}
		s = spectrum.apply(kw, z, func(v float64) float64 { return 1 / (v*v + ridge) })
	} else {
		u, columns := mats.Zeros(g.n, g.n), mats.Zeros(g.n, len(members))
		kw.SymRankK(u, 1, g.k, 0)
		mats.AddDiagonal(u, ridge)
		if ctx.Err() != nil || !kw.Cholesky(u, u) {
			return Map{}, cmp.Or(ctx.Err(), errSmallRidge(given))
		}
		kw.Copy(columns, z.T())
		kw.Solve(columns, u.Upper().T())
		kw.Solve(columns, u.Upper())
		s = columns.T()
	}
	small := kernels.ViewOf(mats.Product(kw, s, z.T()))
	values, q, err := eigenAbove(w, small, max(1e-10*mats.Trace(small), g.noise*g.noise/ridge), len(members)-1)
	if err != nil {
		return Map{}, err
	}
	alpha, image := kernels.ViewOf(mats.Product(kw, q, s)), make([]float64, g.n)
	for j := range values {
		a := alpha.Row(j)
		g.times(kw, image, a)
		sqNorm := kw.Dot(a, image)
		if !(sqNorm > 0) {
			return Map{}, ErrInseparable
		}
		kw.Scale(a, math.Sqrt(g.scale)/math.Sqrt(sqNorm), a)
	}
	return g.mapOf(kw, alpha), ctx.Err()
}

func checkRidge(ridge float64) error {
	if !(ridge >= 0) || math.IsInf(ridge, 0) {
		return fmt.Errorf("%w: the ridge is %g, but must be finite and not negative", argument.ErrOption, ridge)
	}
	return nil
}

func errSmallRidge(ridge float64) error {
	return fmt.Errorf("%w: the ridge %g is too small for these items", argument.ErrOption, ridge)
}
