package kernel

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// FitRidge regresses the one-hot labels on the items, with an intercept. The centred Gram matrix is
// scaled to a mean diagonal of 1, and λ is whichever of 10⁻³, 10^−2.5, … 10 has the least
// leave-one-out squared error. The Map gives a score for each class, in ascending order of label.
func FitRidge(ctx context.Context, w *linalg.Workspace, gram *mat.Dense, labels []int) (m Map, lambda float64, err error) {
	members, n, k := partition.Members(labels), len(labels), w.Kernels()
	if len(members) < 2 {
		return m, 0, ErrOneClass
	}
	g, err := centre(gram, n)
	if err != nil {
		return m, 0, err
	}
	values, axes, err := eigenAbove(w, g.k, g.noise, n)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return m, 0, err
	}
	targets, priors := mats.Zeros(len(members), n), make([]float64, len(members))
	for c, items := range members {
		priors[c] = float64(len(items)) / float64(n)
		floats.AddConst(-priors[c], targets.Row(c))
		for _, i := range items {
			targets.Row(c)[i]++
		}
	}
	// With K̃ = VΛVᵀ, the fit is H·Y for H = V·Λ/(Λ + λ)·Vᵀ + 11ᵀ/n, and leaving item i out divides its residual by 1 − Hᵢᵢ.
	along := kernels.ViewOf(mats.Product(k, targets, axes.T()))
	through := func(f func(value float64) float64) kernels.Matrix {
		scaled := mats.Zeros(along.Dims())
		for c := range members {
			for j, v := range values {
				scaled.Row(c)[j] = f(v) * along.Row(c)[j]
			}
		}
		return kernels.ViewOf(mats.Product(k, scaled, axes))
	}
	least := math.Inf(1)
	for exponent := -3.0; exponent <= 1; exponent += 0.5 {
		ridge, squares, sum := math.Pow(10, exponent), make([]float64, n), 0.0
		fit, free := through(func(v float64) float64 { return v / (v + ridge) }), slices.Repeat([]float64{1 - 1/float64(n)}, n)
		for j, v := range values {
			k.AddScaled(free, -v/(v+ridge), floats.MulTo(squares, axes.Row(j), axes.Row(j)))
		}
		for c := range members {
			floats.Div(floats.SubTo(squares, targets.Row(c), fit.Row(c)), free)
			sum += k.Dot(squares, squares)
		}
		if sum < least || lambda == 0 {
			least, lambda = sum, ridge
		}
	}
	m = g.mapOf(k, through(func(v float64) float64 { return 1 / (v + lambda) }))
	floats.Add(m.Offset, priors)
	return m, lambda, nil
}
