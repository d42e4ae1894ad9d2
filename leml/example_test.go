package leml_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/leml"
	"github.com/spdkit/spdkit/linalg"
)

// The first variance of these covariances is noise, and the second tells the class.
// For sets of images, take the logarithms from spd.Embed with its Log option.
func Example() {
	ctx := context.Background()
	logs, err := linalg.NewBatch(5, 2, []float64{
		1, 0, 0, 1.0,
		9, 0, 0, 1.1,
		3, 0, 0, 2.0,
		27, 0, 0, 2.1,
		3, 0, 0, 1.05, // the probe
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := linalg.ApplyBatch(ctx, logs, linalg.Log, logs); err != nil {
		log.Fatal(err)
	}
	gallery, labels, probe := logs.Slice(0, 4), []int{0, 0, 1, 1}, logs.Slice(4, 5)

	metric, err := leml.Fit(ctx, gallery, labels, leml.Options{Eta: 100, Zeta: 0.5})
	if err != nil {
		log.Fatal(err)
	}
	classifier, err := leml.NewClassifier(ctx, metric, gallery, labels)
	if err != nil {
		log.Fatal(err)
	}
	predicted, err := classifier.Predict(ctx, probe)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("converged:", metric.Report().Converged, "class:", predicted[0])
	// Output: converged: true class: 0
}

func ExampleOnline() {
	learner, err := leml.NewOnline(2, leml.OnlineOptions{Near: 1, Far: 4})
	if err != nil {
		log.Fatal(err)
	}
	// These logarithms differ in a way that does not matter: they are of the same class.
	a, b := mat.NewSymDense(2, []float64{0, 0, 0, 0}), mat.NewSymDense(2, []float64{0, 0, 0, 3})
	for range 3 {
		sqDistance, err := learner.Update(a, b, true)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%.2f\n", sqDistance)
	}
	// Output:
	// 9.00
	// 1.80
	// 1.29
}
