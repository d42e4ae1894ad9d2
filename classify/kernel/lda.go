package kernel

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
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
	if err != nil {
		return m, 0, err
	}
	g, members, err := decomposeClasses(ctx, w, gram, labels)
	if err != nil {
		return m, 0, err
	}
	relative := ridge
	if opts.Absolute && opts.Ridge != 0 {
		relative /= g.scale * g.scale
	}
	m, err = g.discriminate(w, members, relative)
	return m, ridge, err
}

// discriminate is FitLDA with a given relative ridge.
func (g *principal) discriminate(w *linalg.Workspace, members [][]int, ridge float64) (Map, error) {
	// For the weights u = Pᵀα, the problem is ZᵀZ·u = λ(Λ + εΛ⁻¹)·u, where Z has a row for each class. So the u
	// are the combinations of the rows of S = Z·(Λ + εΛ⁻¹)⁻¹ that the eigenvectors q of the small matrix S·Zᵀ give.
	kw := w.Kernels()
	z := g.sums(kw, members)
	for class, items := range members {
		kw.Scale(z.Row(class), 1/math.Sqrt(float64(len(items))), z.Row(class))
	}
	s := g.weigh(kw, z, func(v float64) float64 { return v / (v*v + ridge) })
	small, least := kernels.ViewOf(mats.Product(kw, s, z.T())), floats.Min(g.values)
	values, q, err := eigenAbove(w, small, max(1e-10*mats.Trace(small), g.noise*g.noise/(least*least+ridge)), len(members)-1)
	if err != nil {
		return Map{}, err
	}
	weights := kernels.ViewOf(mats.Product(kw, q, s))
	for j := range values {
		kw.Scale(weights.Row(j), math.Sqrt(g.scale)/floats.Norm(weights.Row(j), 2), weights.Row(j))
	}
	return g.mapOf(kw, weights), nil
}

func checkRidge(ridge float64) error {
	if !(ridge >= 0) || math.IsInf(ridge, 0) {
		return fmt.Errorf("%w: the ridge is %g, but must be finite and not negative", argument.ErrOption, ridge)
	}
	return nil
}
