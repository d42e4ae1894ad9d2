package fixedrank_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/fixedrank"
)

// The class shows only in the last variable, which varies least.
func ExampleFit() {
	ctx := context.Background()
	x := mat.NewDense(6, 3, []float64{
		10, 52, 1.0,
		48, 11, 1.2,
		91, 60, 0.9,
		12, 20, 5.1,
		50, 75, 4.8,
		88, 15, 5.0,
	})
	labels := []int{0, 0, 0, 1, 1, 1}
	metric, err := fixedrank.Fit(ctx, x, labels, fixedrank.Options{Rank: 2})
	if err != nil {
		log.Fatal(err)
	}
	classifier, err := fixedrank.NewClassifier(ctx, metric, x, labels, 3)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(classifier.Predict(ctx, mat.NewDense(2, 3, []float64{
		13, 21, 1.1,
		90, 59, 4.9,
	})))
	// Output: [0 1] <nil>
}

// The targets come from a matrix of rank 2: y = 4·x₀² + (x₁ − x₂)².
func ExampleRegression() {
	const dim = 20
	learner, err := fixedrank.NewRegression(fixedrank.RandomFactor(2, dim, 1), fixedrank.OnlineOptions{Geometry: fixedrank.Polar})
	if err != nil {
		log.Fatal(err)
	}
	rng, x := rand.New(rand.NewPCG(1, 2)), make([]float64, dim)
	for range 5000 {
		for i := range x {
			x[i] = rng.NormFloat64()
		}
		y := 4*x[0]*x[0] + (x[1]-x[2])*(x[1]-x[2])
		if _, err := learner.Update(x, fixedrank.Equal, y); err != nil {
			log.Fatal(err)
		}
	}
	f := learner.Factor()
	var w mat.Dense
	w.Mul(f.T(), f)
	fmt.Printf("%.2f %.2f %.2f\n", w.At(0, 0), w.At(1, 1), w.At(1, 2))
	// Output: 4.00 1.00 -1.00
}
