package spatial_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spatial"
	"github.com/spdkit/spdkit/spd"
)

// The classes differ only in the variance of the last channel, so the best filter reads that alone.
func ExampleFitCSP() {
	ctx := context.Background()
	diagonal := func(variances ...float64) mat.Matrix { return mat.NewDiagDense(3, variances) }
	x, err := linalg.BatchOf(diagonal(1, 2, 1), diagonal(2, 1, 1), diagonal(1, 2, 9), diagonal(2, 1, 9))
	if err != nil {
		log.Fatal(err)
	}
	csp, err := spatial.FitCSP(ctx, x, []int{0, 0, 1, 1}, 1, nil)
	if err != nil {
		log.Fatal(err)
	}
	features, err := csp.Transform(ctx, x)
	if err != nil {
		log.Fatal(err)
	}
	for _, logVariance := range mat.Col(nil, 0, features) {
		fmt.Printf("%.1f ", math.Exp(logVariance))
	}
	// Output: 0.1 0.1 0.9 0.9
}

// The second session is the first at a hundred times the power. Recentring removes the difference.
func ExampleRecenter() {
	x, err := linalg.NewBatch(4, 1, []float64{1, 4, 100, 400})
	if err != nil {
		log.Fatal(err)
	}
	centred, err := spatial.Recenter(context.Background(), x, []int{0, 0, 1, 1}, spd.Riemann, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", centred.Data())
	// Output: [0.50 2.00 0.50 2.00]
}
