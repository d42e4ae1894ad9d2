package svm

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
)

func TestSVMIsOptimal(t *testing.T) {
	k, _ := kernels.NewWorkspace(nil)
	for seed := range uint64(20) {
		rng, n, cost := testmat.Rand(seed), 60, []float64{1e-6, 0.5, 20}[seed%3]
		x, y := kernels.ViewOf(testmat.Dense(rng, n, 2+int(seed))), make([]float64, n)
		for i := range y {
			y[i] = []float64{1, -1, -1}[i%3]
			x.Row(i)[0] += y[i]
		}
		copy(x.Row(1), x.Row(0)) // one point with both labels
		dense := mats.Product(k, x, x.T())
		gram := kernels.ViewOf(dense)
		c, b, err := OnGram(gram, y, slices.Repeat([]float64{cost}, n)).Solve(t.Context(), k)
		if err != nil {
			t.Fatal(err)
		}
		// Some bias must put every point with α < cost outside the margin, and every
		// point with α > 0 inside.
		least, most := math.Inf(-1), math.Inf(1)
		for i := range n {
			alpha, bias := c[i]*y[i], y[i]-floats.Dot(gram.Row(i), c)
			if !(alpha >= 0) || !(alpha <= cost) {
				t.Fatalf("seed %d: α = %g", seed, alpha)
			}
			if y[i] > 0 && alpha < cost || y[i] < 0 && alpha > 0 {
				least = max(least, bias)
			}
			if y[i] > 0 && alpha > 0 || y[i] < 0 && alpha < cost {
				most = min(most, bias)
			}
		}
		if !(least <= most+1.01*tolerance*min(1, cost*mat.Max(dense))) || !(math.Abs(b-(least+most)/2) <= 1e-9) || !(math.Abs(floats.Sum(c)) <= 1e-10) {
			t.Errorf("seed %d: the bias must be from %g to %g, and Σαy = %g", seed, least, most, floats.Sum(c))
		}
	}
}
