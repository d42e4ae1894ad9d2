package linalg

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
)

func banded(n int, diagonal, off func(i int) float64) *mat.SymDense {
	a := mat.NewSymDense(n, nil)
	for i := range n {
		if a.SetSym(i, i, diagonal(i)); i+1 < n {
			a.SetSym(i, i+1, off(i))
		}
	}
	return testmat.Sym(a)
}

type hardCase struct {
	name string
	a    *mat.SymDense
}

func hardCases(rng *rand.Rand, n int) []hardCase {
	spectrum := func(f func(i int) float64) *mat.SymDense { return testmat.WithSpectrum(rng, tabulate(n, f)) }
	always := func(x float64) func(int) float64 { return func(int) float64 { return x } }
	grade := func(i int) float64 { return math.Pow(1e-20, float64(i)/float64(n)) }
	scaled := func(f func(i int) float64) *mat.SymDense {
		a := testmat.Dense(rng, n, n)
		a.Apply(func(i, j int, x float64) float64 { return x * f(i) * f(j) }, a)
		return testmat.Sym(a)
	}
	glued := func(glue float64) *mat.SymDense {
		return banded(n, func(i int) float64 { return math.Abs(float64(i%21 - 10)) }, func(i int) float64 {
			if i%21 == 20 {
				return glue
			}
			return 1
		})
	}
	return []hardCase{
		{"random", scaled(always(1))},
		{"huge", scaled(always(1e75))},
		{"tiny", scaled(always(1e-75))},
		{"graded down", scaled(grade)},
		{"graded up", scaled(func(i int) float64 { return grade(n - 1 - i) })},
		{"graded spectrum", spectrum(grade)},
		{"clustered", spectrum(func(i int) float64 { return float64(i%3) + 1e-13*rng.Float64() })},
		{"repeated", spectrum(func(i int) float64 { return 1 + float64(max(0, i+1-n*9/10)) })},
		{"rank one", constant(n, 1)},
		{"Wilkinson", banded(n, func(i int) float64 { return math.Abs(float64(i) - float64(n-1)/2) }, always(1))},
		{"glued Wilkinson", glued(1e-8)},
		{"barely glued Wilkinson", glued(1e-14)},
		{"Toeplitz", banded(n, always(2), always(-1))},
		{"zero diagonal", banded(n, always(0), func(int) float64 { return math.Pow(10, -20*rng.Float64()) })},
		{"diagonal", banded(n, func(int) float64 { return rng.NormFloat64() }, always(0))},
		{"zero", constant(n, 0)},
	}
}

// checkEigen holds both residuals to 5·n·ε, with n counted as at least 4.
func checkEigen(t *testing.T, what string, a *mat.SymDense, values []float64, v *mat.Dense) {
	t.Helper()
	n := len(values)
	if !slices.IsSorted(values) {
		t.Fatalf("%s: values are not ascending", what)
	}
	var residual, gram mat.Dense
	residual.Mul(stored(a), v)
	residual.Apply(func(i, j int, x float64) float64 { return x - v.At(i, j)*values[j] }, &residual)
	gram.Mul(v.T(), v)
	gram.Sub(&gram, stored(identity(n, 1)))
	unit := float64(max(n, 4)) * epsilon
	if r, norm := mat.Norm(&residual, 2), mat.Norm(a, 2); !(r <= 5*unit*norm) {
		t.Errorf("%s: ‖AV − VΛ‖ is %.3g n·ε·‖A‖", what, r/unit/norm)
	}
	if r := mat.Norm(&gram, 2); !(r <= 5*unit) {
		t.Errorf("%s: ‖VᵀV − I‖ is %.3g n·ε", what, r/unit)
	}
}

func checkValues(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if gap := floats.Distance(got, want, math.Inf(1)); !(gap <= 5*float64(len(want))*epsilon*floats.Norm(want, math.Inf(1))) {
		t.Errorf("%s: the values alone differ by %.3g", what, gap)
	}
}

var eigenCases = sync.OnceValue(func() map[int][]hardCase {
	cases, rng := map[int][]hardCase{}, testmat.Rand(1)
	for n := 1; n <= pick(36, 13); n++ {
		cases[n] = hardCases(rng, n)
	}
	for _, n := range pick([]int{49, 64, 65, 105}, []int{22, 49}) {
		cases[n] = hardCases(rng, n)
	}
	if !testing.Short() {
		cases[401] = hardCases(rng, 401)
	}
	return cases
})

func TestEigen(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		for n, cases := range eigenCases() {
			if n > 200 && w.core().Limits().LaneMax == 0 {
				continue
			}
			for _, c := range cases {
				what, values, alone := fmt.Sprint(c.name, " of order ", n), make([]float64, n), make([]float64, n)
				var v mat.Dense
				must(t, w.Eigen(values, &v, c.a))
				checkEigen(t, what, c.a, values, &v)
				must(t, w.Eigen(alone, nil, c.a))
				checkValues(t, what, alone, values)
			}
		}
	})
}

// Each group of lanes mixes easy matrices with hard ones.
func TestEigenBatch(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		for n, cases := range eigenCases() {
			if n > 65 {
				continue
			}
			cases = append(cases[:len(cases):len(cases)], cases[:n%8]...)
			b := batchOf(t, len(cases), func(i int) *mat.SymDense { return cases[i].a })
			values, alone, vectors := make([]float64, b.n*n), make([]float64, b.n*n), make([]float64, b.n*n*n)
			must(t, w.EigenBatch(t.Context(), values, vectors, b))
			must(t, w.EigenBatch(t.Context(), alone, nil, b))
			for i, c := range cases {
				what := fmt.Sprint(c.name, " of order ", n)
				checkEigen(t, what, c.a, values[i*n:][:n], mat.NewDense(n, n, vectors[i*n*n:][:n*n]))
				checkValues(t, what, alone[i*n:][:n], values[i*n:][:n])
			}
		}
	})
}

func TestEigenOfLargeMatrices(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	for _, n := range []int{400, 402, 961} {
		a := testmat.Sym(testmat.Dense(testmat.Rand(2), n, n))
		for _, name := range backends() {
			var v mat.Dense
			values := make([]float64, n)
			must(t, workspace(t, name, 2).Eigen(values, &v, a))
			checkEigen(t, fmt.Sprint(name, ", order ", n), a, values, &v)
		}
	}
}

func TestEigenIsTheSameAtAnyWorkerCount(t *testing.T) {
	const n = 230
	a := testmat.SPD(testmat.Rand(3), n)
	for _, name := range slices.DeleteFunc(backends(), func(s string) bool { return s == "openblas" }) {
		var want, got mat.SymDense
		must(t, workspace(t, name, 1).Apply(&want, Log, a))
		for _, workers := range []int{2, 5} {
			must(t, workspace(t, name, workers).Apply(&got, Log, a))
			if !mat.Equal(&got, &want) {
				t.Errorf("%s: %d workers change the result", name, workers)
			}
		}
	}
}

func TestGeneralizedEigenvalues(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		rng := testmat.Rand(4)
		for _, n := range pick([]int{1, 2, 3, 9, 22, 70}, []int{1, 2, 3, 9, 26}) {
			a := batchOf(t, 11, func(int) *mat.SymDense { return testmat.Sym(testmat.Dense(rng, n, n)) })
			b := testmat.SPD(rng, n)
			root := testmat.Apply(func(x float64) float64 { return 1 / math.Sqrt(x) }, b)
			all, one := make([]float64, a.n*n), make([]float64, n)
			must(t, w.GeneralizedEigenvaluesBatch(t.Context(), all, a, b))
			for i := range a.n {
				var whitened mat.Dense
				var eigen mat.EigenSym
				whitened.Product(root, a.At(i), root)
				eigen.Factorize(testmat.Sym(&whitened), false)
				want := mat.NewVecDense(n, eigen.Values(nil))
				must(t, w.GeneralizedEigenvalues(one, a.At(i), b))
				expectClose(t, n, mat.NewVecDense(n, one), want, 1e-13)
				expectClose(t, n, mat.NewVecDense(n, all[i*n:][:n]), want, 1e-13)
			}
			expectFault(t, n, w.GeneralizedEigenvaluesBatch(t.Context(), all, a, constant(n, 0)), ErrNotPositiveDefinite, -1)
		}
	})
}
