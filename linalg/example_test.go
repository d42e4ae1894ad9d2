package linalg_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/linalg"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A risk service scores each day's returns against a covariance that forgets.
func ExampleFactor() {
	w, err := linalg.NewWorkspace(nil)
	check(err)
	var covariance linalg.Factor
	check(w.Factorize(&covariance, mat.NewSymDense(2, []float64{1, 0, 0, 1})))
	for _, returns := range [][]float64{{1, 1}, {2, 2}, {2, -2}} {
		fmt.Printf("surprise %.2f\n", covariance.Mahalanobis(returns))
		check(covariance.Update(0.5, 0.5, returns))
	}
	err = covariance.Update(1, -1, []float64{3, 0})
	fmt.Printf("%v; the log-determinant is still %.3f\n", errors.Is(err, linalg.ErrNotPositiveDefinite), covariance.LogDet())
	// Output:
	// surprise 2.00
	// surprise 5.33
	// surprise 32.00
	// true; the log-determinant is still 2.282
}

func ExampleWorkspace_UpdateEigen() {
	w, err := linalg.NewWorkspace(nil)
	check(err)
	values, vectors := make([]float64, 2), new(mat.Dense)
	check(w.Eigen(values, vectors, mat.NewSymDense(2, []float64{1, 0, 0, 1})))
	check(w.UpdateEigen(values, vectors, 1, 1, []float64{3, 4}))
	fmt.Printf("%.1f\n", values)
	// Output: [1.0 26.0]
}

func ExampleWorkspace_UpdateInverse() {
	w, err := linalg.NewWorkspace(nil)
	check(err)
	inverse := mat.NewSymDense(2, []float64{1, 0, 0, 1})
	check(w.UpdateInverse(inverse, 1, 3, []float64{1, 0}))
	fmt.Println(inverse.RawSymmetric().Data)
	// Output: [0.25 0 0 1]
}

func ExampleWorkspace_EigenLargest() {
	w, err := linalg.NewWorkspace(nil)
	check(err)
	value, axis := make([]float64, 1), new(mat.Dense)
	check(w.EigenLargest(value, axis, mat.NewSymDense(3, []float64{2, 1, 0, 1, 2, 1, 0, 1, 2})))
	fmt.Printf("%.4f along a vector of length %.1f\n", value, mat.Norm(axis, 2))
	// Output: [3.4142] along a vector of length 1.0
}

func ExampleWorkspace_GeneralizedEigen() {
	w, err := linalg.NewWorkspace(nil)
	check(err)
	signal, noise := mat.NewSymDense(2, []float64{4, 0, 0, 3}), mat.NewSymDense(2, []float64{4, 0, 0, 1})
	ratios, filters := make([]float64, 2), new(mat.Dense)
	check(w.GeneralizedEigen(ratios, filters, signal, noise))
	fmt.Println(ratios)
	// Output: [1 3]
}

// The tensors of an MRI volume come as six float32 each.
func ExampleFromTriangles() {
	volume := []float32{4, 0, 0, 9, 0, 16, 1, 0, 0, 1, 0, 1}
	tensors := linalg.MakeBatch(2, 3)
	check(linalg.FromTriangles(tensors, volume, linalg.UpperByRows))
	check(linalg.ApplyBatch(context.Background(), tensors, linalg.Sqrt, tensors))
	linalg.ToTriangles(volume, tensors, linalg.UpperByRows)
	fmt.Println(volume[:6])
	// Output: [2 0 0 3 0 4]
}
