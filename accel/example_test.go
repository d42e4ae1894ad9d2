package accel_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/accel"
)

func ExampleUse() {
	if err := accel.Use(nil); err != nil {
		log.Fatal(err)
	}

	// The rest is plain gonum.
	var eigen mat.EigenSym
	eigen.Factorize(mat.NewSymDense(3, []float64{2, 1, 0, 1, 2, 1, 0, 1, 2}), true)
	fmt.Printf("%.4f\n", eigen.Values(nil))
	// Output: [0.5858 2.0000 3.4142]
}
