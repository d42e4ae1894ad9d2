package kernel

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// FitRidge regresses the one-hot labels on the items, with an intercept. The centred Gram matrix is
// scaled to a mean diagonal of 1, and λ is whichever of 10⁻³, 10^−2.5, … 10 has the least
// leave-one-out squared error. The Map gives a score for each class, in ascending order of label.
func FitRidge(ctx context.Context, w *linalg.Workspace, gram mat.Matrix, labels []int) (m Map, lambda float64, err error) {
	n, k := len(labels), w.Kernels()
	g, members, err := decomposeClasses(ctx, w, gram, labels)
	if err != nil {
		return m, 0, err
	}
	targets, priors := indicators(members, slices.Repeat([]float64{1}, n))
	sums, scaled := g.sums(k, members), make([]float64, len(g.values))
	// The fit is H·Y for H = P·(Λ + λ)⁻¹·Pᵀ + 11ᵀ/n, and leaving item i out divides its residual by 1 − Hᵢᵢ.
	var best kernels.Matrix
	least := math.Inf(1)
	for exponent := -3.0; exponent <= 1; exponent += 0.5 {
		ridge, sum := math.Pow(10, exponent), 0.0
		weights, shifted := g.weigh(k, sums, func(v float64) float64 { return 1 / (v + ridge) }), slices.Clone(g.values)
		floats.AddConst(ridge, shifted)
		fit := mats.Product(k, g.points, weights.T())
		for i := range n {
			free := 1 - 1/float64(n) - k.Dot(g.points.Row(i), floats.DivTo(scaled, g.points.Row(i), shifted))
			for c, v := range fit.RawRowView(i) {
				residual := (targets.Row(c)[i] - v) / free
				sum += residual * residual
			}
		}
		if sum < least || lambda == 0 {
			least, lambda, best = sum, ridge, weights
		}
	}
	m = g.mapOf(k, best)
	floats.Add(m.Offset, priors)
	return m, lambda, ctx.Err()
}

// indicators returns the indicator of each class as a row, less its prior: its mean over the items at which mask is 1 and not 0.
func indicators(members [][]int, mask []float64) (rows kernels.Matrix, priors []float64) {
	rows, priors = mats.Zeros(len(members), len(mask)), make([]float64, len(members))
	for c, items := range members {
		for _, i := range items {
			rows.Row(c)[i] = 1
		}
		priors[c] = floats.Dot(rows.Row(c), mask) / floats.Sum(mask)
		floats.AddConst(-priors[c], rows.Row(c))
	}
	return rows, priors
}
