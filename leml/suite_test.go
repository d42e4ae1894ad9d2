package leml

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func eachBackend(t *testing.T, f func(t *testing.T, e *kernels.Engine)) {
	for _, name := range kernels.Backends() {
		t.Run(name, func(t *testing.T) { f(t, must(kernels.NewEngine(kernels.Options{Backend: name, Workers: 2}))) })
	}
}

func densify(c linalg.Collection) *linalg.Batch {
	return must(must(linalg.NewWorkspace(nil)).Dense(context.Background(), c))
}

// sampleLogs returns n items whose class shows in the last half of the coordinates,
// under stronger noise in the first.
func sampleLogs(rng *rand.Rand, n, classes, d int) (linalg.LowRanks, []int) {
	w, marks := must(linalg.NewWorkspace(nil)), testmat.Dense(testmat.Rand(99), classes, d)
	logs, labels := make(linalg.LowRanks, n), make([]int, n)
	for i := range logs {
		labels[i] = i % classes
		vectors := testmat.Dense(rng, 2, d)
		for j := range d {
			if j < d/2 {
				vectors.Set(0, j, 0)
			} else {
				vectors.Set(0, j, marks.At(labels[i], j)+0.3*vectors.At(0, j))
				vectors.Set(1, j, 0)
			}
		}
		logs[i] = must(w.Compress(0.1*rng.NormFloat64(), []float64{0.3, 0.6}, vectors))
	}
	return logs, labels
}

func allPairs(labels []int) (list []Pair) {
	for i := range labels {
		for j := i + 1; j < len(labels); j++ {
			list = append(list, Pair{i, j, labels[i] == labels[j]})
		}
	}
	return list
}

func squaredDifference(a, b mat.Matrix) *mat.Dense {
	var delta, square mat.Dense
	delta.Sub(a, b)
	square.Mul(&delta, &delta)
	return &square
}

func traceOfProduct(a, b mat.Matrix) float64 {
	var product mat.Dense
	product.Mul(a, b)
	return mat.Trace(&product)
}

// naiveObjective returns P(q) and ‖Q·∇P‖, by gonum alone.
func naiveObjective(logs *linalg.Batch, list []Pair, q, prior mat.Symmetric, eta, zeta float64) (p, stationarity float64) {
	squares, start := make([]*mat.Dense, len(list)), make([]float64, len(list))
	for c, pair := range list {
		squares[c] = squaredDifference(logs.At(pair.I), logs.At(pair.J))
		start[c] = traceOfProduct(prior, squares[c])
	}
	rho, tau := stat.PopMeanStdDev(start, nil)
	k := mat.DenseCopyOf(testmat.Apply(func(x float64) float64 { return 1 / x }, prior))
	var ratio mat.Dense
	ratio.Mul(q, k)
	logDet, _ := mat.LogDet(&ratio)
	p = mat.Trace(&ratio) - logDet - float64(logs.Dim())
	for c, pair := range list {
		d, xi := traceOfProduct(q, squares[c]), rho+zeta*tau
		if pair.Same {
			xi = rho - zeta*tau
		}
		if pair.Same == (d > xi) {
			p += eta * (d/xi - math.Log(d/xi) - 1)
			squares[c].Scale(eta*(1/xi-1/d), squares[c])
			k.Add(k, squares[c])
		}
	}
	ratio.Mul(q, k)
	ratio.Sub(&ratio, identity(logs.Dim(), 0).sym())
	return p, mat.Norm(&ratio, 2)
}
