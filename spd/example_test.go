package spd_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// twoMatrices returns [[2, 1], [1, 2]] and diag(5, 1).
func twoMatrices() *linalg.Batch {
	x, err := linalg.NewBatch(2, 2, []float64{2, 1, 1, 2, 5, 0, 0, 1})
	if err != nil {
		log.Fatal(err)
	}
	return x
}

// Covariances of EEG trials, which are stored as channels × time.
func ExampleEmbed() {
	first := mat.NewDense(2, 4, []float64{1, 2, 3, 6, 2, 1, 4, 1})
	second := mat.NewDense(2, 3, []float64{0, 1, 2, 1, 1, 4})
	covariances, err := spd.Embed(context.Background(), spd.SetsOf(first.T(), second.T()),
		spd.EmbedOptions{Estimator: spd.Sample, Plain: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", mat.Formatted(covariances.(*linalg.Batch).At(1)))
	// Output:
	// ⎡1.00  1.50⎤
	// ⎣1.50  3.00⎦
}

// A few images of many pixels give the low-rank form, which every function takes.
func ExampleEmbed_imageSet() {
	images := mat.NewDense(5, 400, nil) // an image to a row, with pixels from 0 to 1
	images.Apply(func(i, j int, _ float64) float64 { return float64((i+1)*j%256) / 255 }, images)
	logs, err := spd.Embed(context.Background(), spd.SetsOf(images), spd.EmbedOptions{Log: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("order", logs.Dim(), "rank", logs.(linalg.LowRanks)[0].Rank())
	// Output: order 401 rank 6
}

func ExampleDistance() {
	a := mat.NewSymDense(2, []float64{2, 1, 1, 2})
	b := mat.NewSymDense(2, []float64{5, 0, 0, 1})
	for _, m := range []spd.Metric{spd.Riemann, spd.LogEuclid, spd.Wasserstein} {
		d, err := spd.Distance(m, a, b)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%v %.6f\n", m, d)
	}
	// Output:
	// riemann 1.466717
	// logeuclid 1.424462
	// wasserstein 1.054852
}

func ExampleDistances() {
	var d mat.Dense
	if err := spd.Distances(context.Background(), &d, spd.Stein, twoMatrices(), nil, spd.Options{}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n", mat.Formatted(&d))
	// Output:
	// ⎡0.0000  0.5054⎤
	// ⎣0.5054  0.0000⎦
}

func ExampleMean() {
	var mean mat.SymDense
	if _, err := spd.Mean(context.Background(), &mean, spd.Riemann, twoMatrices(), spd.MeanOptions{}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n", mat.Formatted(&mean))
	// Output:
	// ⎡2.9553  0.5032⎤
	// ⎣0.5032  1.3962⎦
}

// Features for any classifier of vectors: the tangent vectors at the mean.
func ExampleTangentSpace_Vectors() {
	ctx, x := context.Background(), twoMatrices()
	var mean mat.SymDense
	if _, err := spd.Mean(ctx, &mean, spd.Riemann, x, spd.MeanOptions{}); err != nil {
		log.Fatal(err)
	}
	space, err := spd.NewTangentSpace(spd.Riemann, &mean, nil)
	if err != nil {
		log.Fatal(err)
	}
	var vectors mat.Dense
	if err := space.Vectors(ctx, &vectors, x); err != nil {
		log.Fatal(err)
	}
	n, length := vectors.Dims()
	fmt.Printf("%d vectors of %d numbers, %.4f from the mean\n", n, length, mat.Norm(vectors.RowView(0), 2))
	// Output: 2 vectors of 3 numbers, 0.7334 from the mean
}

// Whitening each recording by its own mean makes recordings comparable.
func ExampleRecenter() {
	ctx, x := context.Background(), twoMatrices()
	var mean mat.SymDense
	if _, err := spd.Mean(ctx, &mean, spd.Riemann, x, spd.MeanOptions{}); err != nil {
		log.Fatal(err)
	}
	if err := spd.Recenter(ctx, x, x, &mean, nil, spd.Options{}); err != nil {
		log.Fatal(err)
	}
	if _, err := spd.Mean(ctx, &mean, spd.Riemann, x, spd.MeanOptions{}); err != nil {
		log.Fatal(err)
	}
	fmt.Println("the mean is I:", mat.EqualApprox(&mean, mat.NewDiagDense(2, []float64{1, 1}), 1e-12))
	// Output: the mean is I: true
}

func ExampleNearest() {
	ctx := context.Background()
	x, err := linalg.NewBatch(2, 2, []float64{2, 1, 1, 2, 1, 2, 2, 1})
	if err != nil {
		log.Fatal(err)
	}
	var bad *linalg.MatrixError
	if errors.As(spd.Validate(ctx, x, spd.Options{}), &bad) {
		fmt.Println("matrix", bad.Index, bad.Err)
	}
	if err := spd.Nearest(ctx, x, x, spd.NearestOptions{Floor: 0.01}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", mat.Formatted(x.At(1)))
	// Output:
	// matrix 1 is not positive definite
	// ⎡1.515  1.485⎤
	// ⎣1.485  1.515⎦
}

func ExampleIndex() {
	var sizes []*mat.SymDense
	for size := 1.0; size <= 1000; size++ {
		sizes = append(sizes, mat.NewSymDense(2, []float64{size, 0, 0, 1}))
	}
	gallery, err := linalg.BatchOf(sizes...)
	if err != nil {
		log.Fatal(err)
	}
	index, err := spd.NewIndex(context.Background(), spd.Riemann, gallery, spd.Options{})
	if err != nil {
		log.Fatal(err)
	}
	ids, distances := make([]int, 2), make([]float64, 2)
	if err := index.Nearest(context.Background(), ids, distances, mat.NewSymDense(2, []float64{10.2, 0, 0, 1})); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v %.3f\n", ids, distances)
	// Output: [9 10] [0.020 0.076]
}

// A live decoder follows the drift of its signal, and measures each window against it.
func ExampleWorkspace() {
	w, err := spd.NewWorkspace(nil)
	if err != nil {
		log.Fatal(err)
	}
	var covariance mat.SymDense
	drift := mat.NewSymDense(2, []float64{1, 0, 0, 1})
	for range 3 {
		window := mat.NewDense(5, 2, []float64{2, 2, -2, 2, 2, -2, -2, -2, 0, 0})
		if err := w.Covariance(&covariance, window, spd.EmbedOptions{Estimator: spd.Sample}); err != nil {
			log.Fatal(err)
		}
		distance, err := w.Distance(spd.Riemann, &covariance, drift)
		if err = errors.Join(err, w.UpdateMean(drift, &covariance, 0.5)); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%.3f\n", distance)
	}
	// Output:
	// 1.961
	// 0.980
	// 0.490
}
