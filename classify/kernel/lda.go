package kernel

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/linalg"
)

// defaultRidge is the Ridge that FitLDA takes for 0.
const defaultRidge = 1e-6

// LDAOptions configure FitLDA.
type LDAOptions struct {
	// Ridge sets ε = Ridge·(tr K̃/n)², so that scaling K changes no decision. Zero means 10⁻⁶.
	Ridge float64
	// Absolute makes ε = Ridge instead.
	Absolute bool
}

// FitLDA returns the map to the discriminant features of kernel LDA, among which
// the Euclidean nearest neighbour classifies.
//
// With K̃ the centred Gram matrix and Vᵢⱼ = 1/n_c if i and j are both of class c,
// the features are the top classes − 1 solutions of K̃VK̃α = λ(K̃² + εI)α, or as
// many as have λ > 0, each scaled to αᵀK̃α = 1.
func FitLDA(ctx context.Context, w *linalg.Workspace, gram *mat.Dense, labels []int, opts LDAOptions) (Map, error) {
	if err := checkRidge(opts.Ridge); err != nil {
		return Map{}, err
	}
	members := partition.Members(labels)
	n, c := len(labels), len(members)
	if c < 2 {
		return Map{}, ErrOneClass
	}
	g, err := centre(gram, n)
	if err != nil {
		return Map{}, err
	}
	given := cmp.Or(opts.Ridge, defaultRidge)
	ridge := given
	if opts.Absolute {
		ridge /= g.scale * g.scale
	}
	kw := w.Kernels()

	// K̃² + εI = UᵀU.
	u := mats.Zeros(n, n)
	kw.SymRankK(u, 1, g.k, 0)
	for i := range n {
		u.Row(i)[i] += ridge
	}
	if err := ctx.Err(); err != nil {
		return Map{}, err
	}
	if !kw.Cholesky(u, u) {
		return Map{}, errSmallRidge(given)
	}

	// K̃VK̃ = ZZᵀ has rank below c, so α = U⁻¹Sq for the eigenvectors q of the
	// small matrix SᵀS, where S = U⁻ᵀZ.
	s := mats.Zeros(n, c)
	for i := range n {
		row, dst := g.k.Row(i), s.Row(i)
		for class, items := range members {
			for _, j := range items {
				dst[class] += row[j]
			}
			dst[class] /= math.Sqrt(float64(len(items)))
		}
	}
	kw.Solve(s, u.Upper().T())
	small := mats.Zeros(c, c)
	kw.SymRankK(small, 1, s.T(), 0)
	var trace float64
	for j := range c {
		trace += small.Row(j)[j]
	}
	_, q, err := eigenAbove(w, small, max(1e-10*trace, g.noise*g.noise/ridge), c-1)
	if err != nil {
		return Map{}, err
	}
	kw.Solve(s, u.Upper())
	features, _ := q.Dims()
	alpha, image := mats.Zeros(features, n), mats.Zeros(features, n)
	kw.Mul(alpha, 1, q, s.T(), 0)
	kw.Mul(image, 1, alpha, g.k, 0)
	for j := range features {
		a := alpha.Row(j)
		sqNorm := kw.Dot(a, image.Row(j))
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
