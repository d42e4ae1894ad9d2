package kernel_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify/kernel"
	"github.com/spdkit/spdkit/linalg"
)

// Any kernel will do. Here (1 + a·b)² tells the middle of a line from its ends.
func ExampleFitRidge() {
	train, labels := []float64{-2, -1.5, -0.5, 0, 0.5, 1.5, 2}, []int{1, 1, 0, 0, 0, 1, 1}
	against := func(points ...float64) *mat.Dense {
		values := mat.NewDense(len(points), len(train), nil)
		values.Apply(func(i, j int, _ float64) float64 { return (1 + points[i]*train[j]) * (1 + points[i]*train[j]) }, values)
		return values
	}
	w, err := linalg.NewWorkspace(nil)
	if err != nil {
		log.Fatal(err)
	}
	m, _, err := kernel.FitRidge(context.Background(), w, against(train...), labels)
	if err != nil {
		log.Fatal(err)
	}
	scores := m.Apply(w, against(0.2, -1.8))
	fmt.Println(scores.At(0, 0) > scores.At(0, 1), scores.At(1, 0) > scores.At(1, 1))
	// Output: true false
}

// LearnLinear gives a function of the vectors themselves.
func ExampleLearnLinear() {
	x, labels := mat.NewDense(6, 2, []float64{0, 5, 1, -4, 0, -1, 4, 4, 5, -5, 4, 1}), []int{0, 0, 0, 1, 1, 1}
	w, err := linalg.NewWorkspace(nil)
	if err != nil {
		log.Fatal(err)
	}
	m, err := kernel.LearnLinear(w, x, func(w *linalg.Workspace, gram mat.Matrix) (kernel.Map, error) {
		m, _, err := kernel.FitLDA(context.Background(), w, gram, labels, kernel.LDAOptions{})
		return m, err
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Apply(w, x).Dims()) // Two classes have one discriminant feature.
	// Output: 6 1
}
