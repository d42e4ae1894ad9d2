package linalg

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
)

// unitsOf returns shuffled units: two kinds, or one for each row, over some decades.
func unitsOf(rng *rand.Rand, n int, decades float64, two bool) []float64 {
	units := tabulate(n, func(i int) float64 {
		if two {
			return math.Pow(10, -decades*float64(i%2))
		}
		return math.Pow(10, -decades*float64(i)/float64(n-1))
	})
	rng.Shuffle(n, func(i, j int) { units[i], units[j] = units[j], units[i] })
	return units
}

// both applies f to a alone, and in a batch beside tame matrices.
func both(t *testing.T, w *Workspace, f Func, a *mat.SymDense) []*mat.SymDense {
	t.Helper()
	b := batchOf(t, 11, func(i int) *mat.SymDense {
		if i == 5 {
			return a
		}
		return identity(a.SymmetricDim(), 2)
	})
	var alone mat.SymDense
	must(t, w.Apply(&alone, f, a))
	must(t, w.ApplyBatch(t.Context(), b, f, b))
	return []*mat.SymDense{&alone, b.At(5)}
}

func expectScaled(t *testing.T, what any, got, want mat.Matrix, tolerance float64) {
	t.Helper()
	if err := testmat.ScaledError(got, want); err > tolerance {
		t.Errorf("%v: error %.3g in the rows' own units, want at most %.3g", what, err, tolerance)
	}
}

func squared(a mat.Matrix) *mat.Dense {
	var square mat.Dense
	square.Mul(a, a)
	return &square
}

func TestUnlikeUnitsKeepTheirDigits(t *testing.T) {
	rng := testmat.Rand(1)
	for _, n := range pick([]int{2, 3, 6, 17}, []int{3, 6}) {
		for i, decades := range []float64{4.3, 4.5, 8, 8, 16, 70} {
			a := testmat.InUnits(testmat.SPD(rng, n), unitsOf(rng, n, decades, i%2 == 0))
			exact, what := testmat.ExactEigen(a), fmt.Sprint(n, " over ", decades)
			log, inverse := exact.Log(), exact.Apply(func(x float64) float64 { return 1 / x })
			eachBackend(t, func(t *testing.T, w *Workspace) {
				for _, got := range both(t, w, Log, a) {
					expectClose(t, what, got, log, 1e-14)
				}
				for _, got := range both(t, w, Sqrt, a) {
					expectScaled(t, what+" sqrt", squared(got), a, 1e-13)
				}
				for _, got := range both(t, w, Inv, a) {
					expectScaled(t, what+" inv", got, inverse, 1e-13)
				}
				for _, got := range both(t, w, Exp, log) {
					expectScaled(t, what+" exp", got, a, 1e-11)
				}
				for _, got := range both(t, w, InvSqrt, a) {
					var white mat.Dense
					white.Product(got, a, got)
					expectClose(t, what+" invsqrt", &white, identity(n, 1), 1e-13)
				}
				expectValues(t, what, w, a, exact.Values())
			})
		}
	}
}

func expectValues(t *testing.T, what any, w *Workspace, a *mat.SymDense, want []float64) {
	t.Helper()
	n := len(want)
	values, vectors := make([]float64, 9*n), make([]float64, 9*n*n)
	must(t, w.EigenBatch(t.Context(), values, vectors, batchOf(t, 9, func(int) *mat.SymDense { return a })))
	must(t, w.Eigen(values[:n], nil, a))
	for i, v := range values {
		if !(math.Abs(v-want[i%n]) <= 1e-11*math.Abs(want[i%n])) {
			t.Fatalf("%v: eigenvalue %d is %v, want %v", what, i%n, v, want[i%n])
		}
	}
	v := mat.NewDense(n, n, vectors[:n*n])
	var gram mat.Dense
	gram.Mul(v.T(), v)
	expectClose(t, what, &gram, identity(n, 1), 1e-14)
}

func TestUnlikeUnitsIndefiniteOrSingular(t *testing.T) {
	rng := testmat.Rand(2)
	const n = 9
	for trial := range pick(12, 2) {
		units := unitsOf(rng, n, 8, trial%2 == 0)
		invalid := testmat.InUnits(testmat.WithSpectrum(rng, []float64{-0.3, -0.1, 1, 1, 2, 2, 3, 3, 4}), units)
		var low mat.SymDense
		low.SymOuterK(1, testmat.Dense(rng, n, 1+trial%(n-1)))
		units[trial%n] *= float64(trial % 3) // sometimes a flat channel
		singular, want := testmat.InUnits(&low, units), testmat.ExactEigen(invalid).Values()
		eachBackend(t, func(t *testing.T, w *Workspace) {
			expectValues(t, trial, w, invalid, want)
			// Rounding of the large rows may explain a negative eigenvalue among the small ones.
			if err := w.Apply(new(mat.SymDense), Sqrt, invalid); want[0] < -16*n*epsilon*want[n-1] {
				expectFault(t, trial, err, ErrNotPositiveDefinite, -1)
			} else {
				must(t, err)
			}
			expectFault(t, trial, w.Apply(new(mat.SymDense), Log, singular), ErrNotPositiveDefinite, -1)
			for _, got := range both(t, w, Sqrt, singular) {
				expectScaled(t, trial, squared(got), singular, 1e-13)
			}
			for _, got := range both(t, w, Scalar(func(x float64) float64 { return 1 }), singular) {
				expectClose(t, trial, got, identity(n, 1), 1e-14)
			}
		})
	}
}

func TestFunctionsAgainstExactArithmetic(t *testing.T) {
	rng := testmat.Rand(3)
	for _, n := range pick([]int{3, 8, 22}, []int{8}) {
		for _, decades := range []float64{1, 4, 8, 12} {
			a := testmat.WithSpectrum(rng, tabulate(n, func(i int) float64 { return math.Pow(10, -decades*float64(i)/float64(n-1)) }))
			exact := testmat.ExactEigen(a)
			for f, scalar := range map[Func]func(float64) float64{
				Log: math.Log, Sqrt: math.Sqrt, Exp: math.Exp,
				InvSqrt:  func(x float64) float64 { return 1 / math.Sqrt(x) },
				Pow(0.3): func(x float64) float64 { return math.Pow(x, 0.3) },
			} {
				// An error of ε·‖A‖ in A moves f(A) by at most that times the steepest slope.
				want, least := exact.Apply(scalar), exact.Values()[0]
				slope := math.Abs(scalar(1.5*least)-scalar(least)) / (least / 2)
				tolerance := 1e-14 + 2*epsilon*slope/mat.Norm(want, 2)
				eachBackend(t, func(t *testing.T, w *Workspace) {
					for _, got := range both(t, w, f, a) {
						expectClose(t, fmt.Sprint(n, decades, f), got, want, tolerance)
					}
				})
			}
		}
	}
}
