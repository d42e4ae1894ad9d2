package classify_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// covariances returns six 2×2 training matrices with their labels, and two new
// ones. The variables are correlated in class 0 and anticorrelated in class 1.
func covariances() (train *linalg.Batch, labels []int, probes *linalg.Batch) {
	all, err := linalg.NewBatch(8, 2, []float64{
		2.0, 1.0, 1.0, 2.0,
		2.5, 1.4, 1.4, 1.8,
		1.6, 0.9, 0.9, 2.2,
		2.0, -1.1, -1.1, 2.1,
		1.7, -0.8, -0.8, 1.9,
		2.4, -1.3, -1.3, 2.0,

		2.1, -0.7, -0.7, 2.0,
		1.9, 1.2, 1.2, 2.3,
	})
	if err != nil {
		log.Fatal(err)
	}
	return all.Slice(0, 6), []int{0, 0, 0, 1, 1, 1}, all.Slice(6, 8)
}

func ExampleFitMDM() {
	ctx := context.Background()
	train, labels, probes := covariances()
	c, err := classify.FitMDM(ctx, train, labels, classify.MDMOptions{})
	if err != nil {
		log.Fatal(err)
	}
	var probabilities mat.Dense
	predicted, err := c.Scores(ctx, &probabilities, probes)
	if err != nil {
		log.Fatal(err)
	}
	for i, label := range predicted {
		fmt.Printf("%d %.3f\n", label, probabilities.RawRowView(i))
	}
	// Output:
	// 1 [0.143 0.857]
	// 0 [0.955 0.045]
}

func ExampleFitKNN() {
	ctx := context.Background()
	train, labels, probes := covariances()
	c, err := classify.FitKNN(ctx, train, labels, classify.KNNOptions{Metric: spd.Stein, Neighbors: 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Predict(ctx, probes))
	// Output: [1 0] <nil>
}

func ExampleFitTangentLR() {
	ctx := context.Background()
	train, labels, probes := covariances()
	c, err := classify.FitTangentLR(ctx, train, labels, classify.TangentLROptions{})
	if err != nil {
		log.Fatal(err)
	}
	var probabilities mat.Dense
	predicted, err := c.Scores(ctx, &probabilities, probes)
	if err != nil {
		log.Fatal(err)
	}
	for i, label := range predicted {
		fmt.Printf("%d %.3f\n", label, probabilities.RawRowView(i))
	}
	// Output:
	// 1 [0.338 0.662]
	// 0 [0.759 0.241]
}

func ExampleFitCDLLDA() {
	ctx := context.Background()
	train, labels, probes := covariances()
	c, err := classify.FitCDLLDA(ctx, train, labels, classify.CDLLDAOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Predict(ctx, probes))
	// Output: [1 0] <nil>
}

func ExampleFitCDLPLS() {
	ctx := context.Background()
	train, labels, probes := covariances()
	c, err := classify.FitCDLPLS(ctx, train, labels, classify.CDLPLSOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Predict(ctx, probes))
	// Output: [1 0] <nil>
}

func ExampleFitKMeans() {
	ctx := context.Background()
	train, _, probes := covariances()
	c, err := classify.FitKMeans(ctx, train, 2, classify.KMeansOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Labels())
	fmt.Println(c.Predict(ctx, probes))
	// Output:
	// [0 0 0 1 1 1]
	// [1 0] <nil>
}
