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
		c, b, err := OnGram(gram, y, slices.Repeat([]float64{cost}, n)).Solve(t.Context(), k, nil)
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

// twoClouds returns n rows, a third of them moved by shift along the first axis, times scale.
func twoClouds(seed uint64, n, d int, shift, scale float64) (kernels.Matrix, []float64) {
	x, y := testmat.Dense(testmat.Rand(seed), n, d), slices.Repeat([]float64{1, -1, -1}, n/3)
	for i := 0; i < n; i += 3 {
		x.RawRowView(i)[0] += shift
	}
	x.Scale(scale, x)
	return kernels.ViewOf(x), y
}

func TestLittleMemoryChangesNothing(t *testing.T) {
	k, _ := kernels.NewWorkspace(nil)
	x, y := twoClouds(2, 60, 3, 2, 1)
	cost := slices.Repeat([]float64{1}, 60)
	for _, gamma := range []float64{0, 0.3} {
		want, wantBias, _ := OnRows(k, x, gamma, y, cost).Solve(t.Context(), k, nil)
		usual := kernelValues
		kernelValues = 200
		got, bias, err := OnRows(k, x, gamma, y, cost).Solve(t.Context(), k, nil)
		kernelValues = usual
		if err != nil || !floats.EqualApprox(got, want, 1e-3) || !(math.Abs(bias-wantBias) <= 1e-4) {
			t.Errorf("γ = %v: bias %v, want %v: %v", gamma, bias, wantBias, err)
		}
	}
}

func TestInteriorPointMatchesTheDual(t *testing.T) {
	k, _ := kernels.NewWorkspace(nil)
	for seed := range uint64(36) {
		n, d := 90+30*int(seed%4), 1+int(seed%7)*3
		x, y := twoClouds(seed, n, d, []float64{0.5, 3, 12}[seed%3], 1)
		cost := slices.Repeat([]float64{[]float64{1e-4, 0.1, 10}[seed/3%3]}, n)
		for i := 0; i < n && seed%2 == 0; i += 3 {
			cost[i] *= 2 // Balanced classes, whose loss can be flat in the bias.
		}
		for i := 0; i < n && d > 3; i++ {
			x.Row(i)[2], x.Row(i)[3] = x.Row(i)[0], 0 // A repeated feature, and a dead one.
		}
		want, wantBias, dualErr := Linear(t.Context(), k, x, y, cost, nil)
		got, bias, err := interiorPoint(t.Context(), k, x, y, cost, nil)
		if err != nil || dualErr != nil || !floats.EqualApprox(got, want, 1e-4) || !(math.Abs(bias-wantBias) <= 2e-4) {
			t.Errorf("seed %d: %v and %v, want %v and %v: %v, %v", seed, got, bias, want, wantBias, err, dualErr)
		}
	}
}

// No move of the weights or the bias may lower the objective, and the steps must not grow with the rows.
func TestManyRowsAtAnyScale(t *testing.T) {
	k, _ := kernels.NewWorkspace(nil)
	for _, n := range []int{1002, 9000} {
		for _, scale := range []float64{1e-10, 1e-3, 1, 1e3, 1e6} {
			for _, shift := range []float64{0, 2, 20} {
				x, y := twoClouds(7, n, 8, shift, scale)
				steps := 0
				w, bias, err := Linear(t.Context(), k, x, y, slices.Repeat([]float64{1}, n), func(int, int) { steps++ })
				if err != nil || steps == 0 || steps > 100 {
					t.Errorf("%d rows, scale %g, shift %g: %d steps: %v", n, scale, shift, steps, err)
					continue
				}
				objective := func(w []float64, bias float64) float64 {
					sum := floats.Dot(w, w) / 2
					for i := range n {
						sum += max(0, 1-y[i]*(floats.Dot(w, x.Row(i))+bias))
					}
					return sum
				}
				// On the margin, rounding alone gives a row a loss.
				least, rng := objective(w, bias)*(1-1e-9)-1e-13, testmat.Rand(1)
				for range 20 {
					moved := floats.AddScaledTo(make([]float64, 8), w, 1e-4*floats.Norm(w, 2), testmat.Normal(rng, 8))
					if got := objective(moved, bias+1e-4*rng.NormFloat64()); !(got >= least) {
						t.Errorf("%d rows, scale %g, shift %g: %v is less than %v", n, scale, shift, got, least)
					}
				}
			}
		}
	}
}
