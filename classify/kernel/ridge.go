package kernel

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/linalg"
)

// FitRidge regresses the one-hot labels on the items, with an intercept. The centred Gram matrix is
// scaled to a mean diagonal of 1, and λ is whichever of 10⁻³, 10^−2.5, … 10 has the least
// leave-one-out squared error. The Map gives a score for each class, in ascending order of label.
func FitRidge(ctx context.Context, w *linalg.Workspace, gram mat.Matrix, labels []int) (m Map, lambda float64, err error) {
	n, k := len(labels), w.Kernels()
	g, members, err := centreClasses(k, gram, labels)
	if err != nil {
		return m, 0, err
	}
	s, err := g.spectrum(w)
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
	least := math.Inf(1)
	for exponent := -3.0; exponent <= 1; exponent += 0.5 {
		ridge, squares, sum := math.Pow(10, exponent), make([]float64, n), 0.0
		fit, free := s.apply(k, targets, func(v float64) float64 { return v / (v + ridge) }), slices.Repeat([]float64{1 - 1/float64(n)}, n)
		for j, v := range s.values {
			k.AddScaled(free, -v/(v+ridge), floats.MulTo(squares, s.axes.Row(j), s.axes.Row(j)))
		}
		for c := range members {
			floats.Div(floats.SubTo(squares, targets.Row(c), fit.Row(c)), free)
			sum += k.Dot(squares, squares)
		}
		if sum < least || lambda == 0 {
			least, lambda = sum, ridge
		}
	}
	m = g.mapOf(k, s.apply(k, targets, func(v float64) float64 { return 1 / (v + lambda) }))
	floats.Add(m.Offset, priors)
	return m, lambda, nil
}
