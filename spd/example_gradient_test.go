package spd_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"

	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// This minimises the sum of squared distances from X to three matrices. X = exp(S) is positive definite
// for any symmetric S, so the optimiser needs no constraint. The minimum is the Riemannian mean.
func ExampleSqDistanceGradients() {
	ctx := context.Background()
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	targets, err := linalg.NewBatch(3, 2, []float64{2, 1, 1, 2, 1, 0, 0, 4, 3, -1, -1, 1})
	check(err)
	x, gradients, squares := linalg.MakeBatch(1, 2), linalg.MakeBatch(3, 2), make([]float64, 3)
	var w linalg.Workspace

	// s holds S₀₀, S₀₁ and S₁₁.
	loss := func(grad, s []float64) float64 {
		exponent := mat.NewSymDense(2, []float64{s[0], s[1], s[1], s[2]})
		check(w.Apply(x.At(0), linalg.Exp, exponent))
		check(spd.SqDistanceGradients(ctx, squares, gradients, nil, spd.Riemann, x, targets, spd.Options{}))
		sum := mat.NewSymDense(2, nil)
		for i := range gradients.Len() {
			sum.AddSym(sum, gradients.At(i))
		}
		// A derivative is its own adjoint, so it also carries a gradient back from X to S.
		check(w.Derivative(sum, linalg.Exp, exponent, sum))
		copy(grad, []float64{sum.At(0, 0), 2 * sum.At(0, 1), sum.At(1, 1)})
		return floats.Sum(squares)
	}
	result, err := optimize.Minimize(optimize.Problem{
		Func: func(s []float64) float64 { return loss(nil, s) },
		Grad: func(grad, s []float64) { loss(grad, s) },
	}, make([]float64, 3), &optimize.Settings{GradientThreshold: 1e-6}, &optimize.LBFGS{})
	check(err)

	loss(nil, result.X)
	var mean mat.SymDense
	_, err = spd.Mean(ctx, &mean, spd.Riemann, targets, spd.MeanOptions{})
	check(err)
	fmt.Println(result.Status, mat.EqualApprox(x.At(0), &mean, 1e-6))
	// Output: GradientThreshold true
}

func ExampleGeodesics() {
	a, _ := linalg.NewBatch(1, 2, []float64{1, 0, 0, 1})
	b, _ := linalg.NewBatch(2, 2, []float64{4, 0, 0, 9, 16, 0, 0, 1})
	between := linalg.MakeBatch(2, 2)
	if err := spd.Geodesics(context.Background(), between, spd.Riemann, a, b, []float64{0.5, 0.25}, spd.Options{}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3g %.3g %.3g\n", between.At(0).At(0, 0), between.At(0).At(1, 1), between.At(1).At(0, 0))
	// Output: 2 3 2
}
