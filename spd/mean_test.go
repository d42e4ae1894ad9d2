package spd

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/linalg"
)

// checkMinimum checks that no small move from c lowers Σ wᵢ·d(Xᵢ, c)ᵖ.
func checkMinimum(t *testing.T, m Metric, x *linalg.Batch, weights []float64, c *mat.SymDense, p float64) {
	t.Helper()
	cost := func(c *mat.SymDense) (sum float64) {
		for i, weight := range weights {
			sum += weight * math.Pow(must(Distance(m, x.At(i), c)), p)
		}
		return sum
	}
	least, rng := cost(c), testmat.Rand(1)
	for range 6 {
		direction := testmat.Sym(testmat.Dense(rng, x.Dim(), x.Dim()))
		for _, h := range []float64{-1e-5, 1e-5} {
			moved := congruent(power(0.5)(c))(testmat.Apply(math.Exp, times(h)(direction)))
			if got := cost(moved); !(got >= least*(1-1e-13)) {
				t.Fatalf("%v, power %g: the cost falls from %.15g to %.15g", m, p, least, got)
			}
		}
	}
}

func TestMeansAndMediansMinimise(t *testing.T) {
	weights := []float64{1, 2, 0, 3, 2.5, 1}
	for seed := range uint64(8) {
		d := 1 + int(seed)
		x := randomBatch(seed, 6, d)
		if seed%2 == 1 {
			x = gradedBatch(seed, 6, d, 1e4)
		}
		for _, m := range meanMetrics {
			p := 2.0
			if m == KL || m == Jeffreys {
				p = 1
			}
			checkMinimum(t, m, x, weights, meanOf(m, x, weights...), p)
		}
		for _, m := range medianMetrics {
			checkMinimum(t, m, x, weights, medianOf(m, x, weights...), 1)
		}
	}
}

func TestMeansAndMediansCommuteWithScaling(t *testing.T) {
	x := randomBatch(1, 7, 4)
	for _, c := range scales {
		scaled := mapped(x, times(c))
		for _, m := range meanMetrics {
			near(t, fmt.Sprint(m, " mean at ", c), meanOf(m, scaled), times(c)(meanOf(m, x)), 1e-9)
		}
		// The LogChol distance weighs its two parts differently at each scale.
		for _, m := range []Metric{Riemann, LogEuclid, Euclid, Harmonic} {
			near(t, fmt.Sprint(m, " median at ", c), medianOf(m, scaled), times(c)(medianOf(m, x)), 1e-9)
		}
	}
}

func TestMeansCommuteWithCongruence(t *testing.T) {
	x, move := randomBatch(2, 7, 5), congruent(testmat.Dense(testmat.Rand(2), 5, 5))
	for _, m := range []Metric{Riemann, Stein, Jeffreys, Euclid, Harmonic} {
		near(t, m.String(), meanOf(m, mapped(x, move)), move(meanOf(m, x)), 1e-9)
	}
}

func TestDegenerateCollections(t *testing.T) {
	x := randomBatch(3, 3, 4)
	a, b, c := x.At(0), x.At(1), x.At(2)
	for _, m := range meanMetrics {
		near(t, m.String()+" of one", meanOf(m, batch(a)), a, 1e-13)
		near(t, m.String()+" of equals", meanOf(m, batch(a, a, a)), a, 1e-13)
		near(t, m.String()+" of one weight", meanOf(m, x, 0, 1e308, 0), b, 1e-13)
	}
	for _, m := range medianMetrics {
		near(t, m.String()+" of one", medianOf(m, batch(a)), a, 1e-13)
		near(t, m.String()+" of two", medianOf(m, batch(a, b)), meanOf(m, batch(a, b)), 1e-12)
		near(t, m.String()+" of a majority", medianOf(m, batch(a, b, a, c, a)), a, 1e-9)
		near(t, m.String()+" of a line", medianOf(m, batch(scalar(3, 1), scalar(3, 2), scalar(3, 3), scalar(3, 4), scalar(3, 1e12))), scalar(3, 3), 1e-9)
	}
}

// Matrices far apart and ill-conditioned are where plain iterations crawl or diverge.
func TestHardCollectionsConverge(t *testing.T) {
	for seed := range uint64(24) {
		rng := testmat.Rand(seed)
		condition, spread := math.Pow(10, float64(2+2*(seed%4))), float64(4*(seed%3))
		x := mapped(gradedBatch(seed, 3+rng.IntN(8), 2+rng.IntN(6), condition), func(a *mat.SymDense) *mat.SymDense {
			return times(math.Exp(spread * rng.NormFloat64()))(a)
		})
		// LogChol is left out: its mean of such matrices can truly be singular to
		// working precision, and is then refused.
		for _, m := range []Metric{Riemann, Stein, Wasserstein, Jeffreys} {
			if c, err := Mean(ctx, &mat.SymDense{}, m, x, MeanOptions{}); err != nil {
				t.Errorf("seed %d: %v mean: %+v, %v", seed, m, c, err)
			}
		}
		for _, m := range []Metric{Riemann, LogEuclid, Euclid, Harmonic} {
			if c, err := Median(ctx, &mat.SymDense{}, m, x, MeanOptions{}); err != nil {
				t.Errorf("seed %d: %v median: %+v, %v", seed, m, c, err)
			}
		}
	}
}

// Here the rounding of the cost hides the gain of a step long before the gradient
// is small.
func TestMeanWithNoisyCost(t *testing.T) {
	for seed, m := range map[uint64]Metric{35: Stein, 135: Riemann, 139: Stein, 375: Riemann} {
		rng := testmat.Rand(seed)
		x := mapped(gradedBatch(seed, 2+rng.IntN(8), 2+rng.IntN(6), 1e10), func(a *mat.SymDense) *mat.SymDense {
			return times(math.Exp(float64(3*(seed%3)) * rng.NormFloat64()))(a)
		})
		if c, err := Mean(ctx, &mat.SymDense{}, m, x, MeanOptions{Tol: 1e-5}); err != nil {
			t.Errorf("seed %d: %+v, %v", seed, c, err)
		}
	}
}

func TestConvergenceIsReported(t *testing.T) {
	x := gradedBatch(4, 5, 3, 100)
	var got mat.SymDense
	c, err := Mean(ctx, &got, Riemann, x, MeanOptions{MaxIterations: 2})
	if !errors.Is(err, linalg.ErrNoConvergence) || c.Iterations != 2 {
		t.Fatalf("%+v, %v", c, err)
	}
	gradient := mat.NewSymDense(3, nil)
	for i := range x.Len() {
		gradient.AddSym(gradient, testmat.Apply(math.Log, congruent(power(-0.5)(&got))(x.At(i))))
	}
	nearValue(t, "residual", c.Residual, mat.Norm(gradient, 2)/5, 1e-10)

	for _, opts := range []MeanOptions{
		{Tol: -1}, {Tol: math.NaN()}, {MaxIterations: -1},
		{Weights: make([]float64, 5)}, {Weights: []float64{1, 1, -1, 1, 1}}, {Weights: []float64{1, 1, math.NaN(), 1, 1}},
	} {
		if _, err := Mean(ctx, &got, Riemann, x, opts); !errors.Is(err, ErrOption) {
			t.Errorf("%+v: %v", opts, err)
		}
	}
	if _, err := Mean(ctx, &got, Thompson, x, MeanOptions{}); !errors.Is(err, ErrOption) {
		t.Errorf("thompson: %v", err)
	}
	if _, err := Mean(ctx, &got, Riemann, x.Slice(0, 0), MeanOptions{}); err != ErrEmpty {
		t.Errorf("no matrices: %v", err)
	}
}
