package linalg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
)

var functions = []struct {
	name   string
	f      Func
	scalar func(float64) float64
}{
	{"log", Log, math.Log},
	{"exp", Exp, math.Exp},
	{"sqrt", Sqrt, math.Sqrt},
	{"invsqrt", InvSqrt, func(x float64) float64 { return 1 / math.Sqrt(x) }},
	{"inv", Inv, func(x float64) float64 { return 1 / x }},
	{"pow", Pow(-0.3), func(x float64) float64 { return math.Pow(x, -0.3) }},
	{"sin", Scalar(math.Sin), math.Sin},
}

func TestApply(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		rng := testmat.Rand(1)
		for _, n := range pick([]int{1, 2, 3, 4, 7, 8, 13, 22, 33, 66}, []int{1, 2, 3, 4, 7, 13, 26}) {
			a := batchOf(t, 11, func(int) *mat.SymDense { return testmat.SPD(rng, n) })
			for i := range a.data {
				if at := i % (n * n); at/n > at%n {
					a.data[i] = math.NaN() // the lower triangle is never read
				}
			}
			for _, c := range functions {
				all, logDets := MakeBatch(a.n, n), make([]float64, a.n)
				must(t, w.ApplyBatch(t.Context(), all, c.f, a))
				must(t, w.LogDetBatch(t.Context(), logDets, a))
				for _, i := range []int{0, 5, 10} {
					var one mat.SymDense
					must(t, w.Apply(&one, c.f, a.At(i)))
					what, want := fmt.Sprint(c.name, " of order ", n), testmat.Apply(c.scalar, a.At(i))
					expectClose(t, what, stored(&one), want, 1e-13)
					expectClose(t, what, stored(all.At(i)), want, 1e-13)
					if want, _ := mat.LogDet(a.At(i)); !(math.Abs(logDets[i]-want) <= 1e-12) {
						t.Fatalf("order %d: log-determinant %v, want %v", n, logDets[i], want)
					}
				}
			}
		}
	})
}

// bothWays applies f to a alone and in place in a batch, and returns both results.
func bothWays(t *testing.T, w *Workspace, f Func, a *mat.SymDense) []mat.Matrix {
	t.Helper()
	var one mat.SymDense
	must(t, w.Apply(&one, f, a))
	b := batchOf(t, 8, func(int) *mat.SymDense { return a })
	must(t, w.ApplyBatch(t.Context(), b, f, b))
	return []mat.Matrix{&one, b.At(7)}
}

func TestKnownValues(t *testing.T) {
	spiked := constant(64, 1)
	spiked.AddSym(spiked, identity(64, 1))
	indefinite := mat.NewSymDense(2, []float64{1, 2, 2, 1})
	eachBackend(t, func(t *testing.T, w *Workspace) {
		for name, c := range map[string]struct {
			f       Func
			a, want *mat.SymDense
		}{
			"root of a singular matrix": {Sqrt, constant(3, 1), constant(3, 1/math.Sqrt(3))},
			"root of zero":              {Pow(0.5), constant(3, 0), constant(3, 0)},
			"equal eigenvalues":         {Log, spiked, constant(64, math.Log(65)/64)},
			"large norm":                {Exp, mat.NewSymDense(2, []float64{-400, 400, 400, -400}), constant(2, 0.5)},
			"whole power":               {Pow(2), indefinite, mat.NewSymDense(2, []float64{5, 4, 4, 5})},
			"huge":                      {Sqrt, identity(5, 1e300), identity(5, 1e150)},
			"tiny":                      {Inv, identity(5, 1e-300), identity(5, 1e300)},
		} {
			for _, got := range bothWays(t, w, c.f, c.a) {
				expectClose(t, name, got, c.want, 2e-13)
			}
		}
	})
}

func TestBadMatrixSpoilsNoOther(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		rng := testmat.Rand(2)
		for _, n := range pick([]int{3, 20, 70}, []int{3, 10}) {
			good := batchOf(t, 19, func(int) *mat.SymDense { return testmat.SPD(rng, n) })
			for _, c := range []struct {
				f     Func
				at    int
				value float64
				cause error
			}{
				{Log, 1, math.NaN(), ErrNotFinite},
				{Inv, 1, math.NaN(), ErrNotFinite},
				{Inv, 0, math.Inf(1), ErrNotFinite},
				{Exp, n*n - 1, math.Inf(-1), ErrNotFinite},
				{Log, 0, -1, ErrNotPositiveDefinite},
				{Inv, 1, 50, ErrNotPositiveDefinite},
				{Sqrt, 0, -1e-3, ErrNotPositiveDefinite},
				{InvSqrt, 0, 0, ErrNotPositiveDefinite},
				{Exp, 0, 800, ErrOverflow},
			} {
				what, want := fmt.Sprint(n, c), MakeBatch(good.n, n)
				must(t, w.ApplyBatch(t.Context(), want, c.f, good))
				bad, got := &Batch{n: good.n, d: n, data: slices.Clone(good.data)}, MakeBatch(good.n, n)
				for _, i := range []int{10, 17} {
					bad.item(i)[c.at] = c.value
					fill(want.item(i), math.NaN())
				}
				err := w.ApplyBatch(t.Context(), got, c.f, bad)
				expectFault(t, what, err, c.cause, 10)
				if indices := err.(*MatrixError).Indices; !slices.Equal(indices, []int{10, 17}) {
					t.Errorf("%s: the error lists %v", what, indices)
				}
				expectFault(t, what, w.Apply(new(mat.SymDense), c.f, bad.At(10)), c.cause, -1)
				if !floats.Same(got.data, want.data) {
					t.Fatalf("%s: other results changed, or a failed one is not NaN", what)
				}
			}
		}
	})
}

// Average-referenced signals sum to zero over the channels, so their covariance
// is singular, though rounding often hides that from a factorisation.
func TestSingularCovariancesAreRefused(t *testing.T) {
	rng := testmat.Rand(3)
	var singular []*mat.SymDense
	for i := range pick(1000, 60) {
		n := 3 + i%20
		x := testmat.Dense(rng, n, 60)
		for j := range 60 {
			mean := mat.Sum(x.ColView(j)) / float64(n)
			for k := range n {
				x.Set(k, j, x.At(k, j)-mean)
			}
		}
		var c mat.SymDense
		c.SymOuterK(1e-12, x)
		singular = append(singular, &c)
	}
	eachBackend(t, func(t *testing.T, w *Workspace) {
		for i, c := range singular {
			b := batchOf(t, 8, func(int) *mat.SymDense { return c })
			expectFault(t, i, w.Cholesky(new(mat.TriDense), c), ErrNotPositiveDefinite, -1)
			expectFault(t, i, w.Apply(new(mat.SymDense), Log, c), ErrNotPositiveDefinite, -1)
			expectFault(t, i, w.LogDetBatch(t.Context(), nil, b), ErrNotPositiveDefinite, 0)
			must(t, w.Apply(new(mat.SymDense), Sqrt, c))
		}
	})
	_, err := LogDet(mat.NewSymDense(3, []float64{2, -1, -1, -1, 2, -1, -1, -1, 2}))
	if err == nil || !strings.Contains(err.Error(), "smallest eigenvalue") || !strings.Contains(err.Error(), "shrinkage") {
		t.Errorf("unhelpful error: %v", err)
	}
}

func TestNewBatchChecksItsData(t *testing.T) {
	for _, scale := range []float64{1e-14, 1, 1e14} {
		try := func(a ...float64) error {
			data := append([]float64{1, 0, 0, 1}, a...)
			_, err := NewBatch(2, 2, tabulate(8, func(i int) float64 { return scale * data[i] }))
			return err
		}
		must(t, try(2, 1, 1+1e-7, 2))
		expectFault(t, scale, try(2, 9, 0, 2), ErrNotSymmetric, 1)
		expectFault(t, scale, try(2, 1, 1+1e-5, 2), ErrNotSymmetric, 1)
		expectFault(t, scale, try(2, 1, math.NaN(), 2), ErrNotFinite, 1)
		expectFault(t, scale, try(math.Inf(1), 1, 1, 2), ErrNotFinite, 1)
	}
}

func TestDerivative(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		rng := testmat.Rand(4)
		const n, step = 9, 1e-6
		a := batchOf(t, 3, func(int) *mat.SymDense { return testmat.SPD(rng, n) })
		h := batchOf(t, 3, func(int) *mat.SymDense { return testmat.Sym(testmat.Dense(rng, n, n)) })
		for _, c := range functions[:2] {
			difference := func(a, h *mat.SymDense) mat.Matrix {
				var move, plus, minus, slope mat.Dense
				move.Scale(step, h)
				plus.Add(a, &move)
				minus.Sub(a, &move)
				slope.Sub(testmat.Apply(c.scalar, testmat.Sym(&plus)), testmat.Apply(c.scalar, testmat.Sym(&minus)))
				slope.Scale(0.5/step, &slope)
				return &slope
			}
			got := MakeBatch(3, n)
			must(t, w.DerivativeBatch(t.Context(), got, c.f, a, h))
			expectClose(t, c.name, stored(got.At(2)), difference(a.At(2), h.At(2)), 1e-8)
			must(t, w.DerivativeBatch(t.Context(), got, c.f, a.Slice(0, 1), h))
			expectClose(t, c.name, stored(got.At(2)), difference(a.At(0), h.At(2)), 1e-8)
		}
		var got, want mat.SymDense
		want.ScaleSym(1.0/3, h.At(0))
		nearly := testmat.WithSpectrum(rng, tabulate(n, func(int) float64 { return 3 }))
		for _, a := range []*mat.SymDense{identity(n, 3), nearly} {
			must(t, w.Derivative(&got, Log, a, h.At(0)))
			expectClose(t, "equal eigenvalues", &got, &want, 1e-14)
		}
	})
}

func TestNoAllocationAfterWarmUp(t *testing.T) {
	rng, ctx := testmat.Rand(5), context.Background()
	for _, name := range slices.DeleteFunc(backends(), func(s string) bool { return s == "openblas" }) {
		for _, n := range pick([]int{3, 22, 130}, []int{3, 34}) {
			w, a := workspace(t, name, 1), batchOf(t, 9, func(int) *mat.SymDense { return testmat.SPD(rng, n) })
			dst, values := MakeBatch(a.n, n), make([]float64, a.n*n)
			one, out, v, u := a.At(0), dst.At(0), new(mat.Dense), new(mat.TriDense)
			// The count is the whole process's, and the mean of three runs rounds off a stray one from the runtime.
			if allocs := testing.AllocsPerRun(3, func() {
				must(t, errors.Join(
					w.Apply(out, Log, one), w.Apply(out, Inv, one), w.Eigen(values[:n], v, one), w.Cholesky(u, one),
					w.Derivative(out, Exp, one, one), w.ApplyBatch(ctx, dst, Sqrt, a), w.EigenBatch(ctx, values, dst.data, a),
					w.GeneralizedEigenvaluesBatch(ctx, values, a, one), w.DerivativeBatch(ctx, dst, Log, a, a),
					w.LogDetBatch(ctx, values[:a.n], a)))
			}); allocs > 0 {
				t.Errorf("%s, order %d: %v allocations", name, n, allocs)
			}
		}
	}
}

func TestCancellationAndProgress(t *testing.T) {
	w := workspace(t, "", 2)
	a := batchOf(t, 400, func(int) *mat.SymDense { return identity(30, 2) })
	var reports []int
	w.Progress = func(done, _ int) { reports = append(reports, done) }
	must(t, w.ApplyBatch(t.Context(), MakeBatch(a.n, a.d), Log, a))
	if !slices.IsSorted(reports) || reports[len(reports)-1] != a.n {
		t.Errorf("progress: %v", reports)
	}
	ctx, cancel := context.WithCancel(t.Context())
	reached := 0
	w.Progress = func(done, _ int) { reached = done; cancel() }
	if err := w.ApplyBatch(ctx, MakeBatch(a.n, a.d), Log, a); !errors.Is(err, context.Canceled) || reached > 20 {
		t.Errorf("got %v after %d matrices", err, reached)
	}
}

func TestEachReportsTheLowestFailure(t *testing.T) {
	err := workspace(t, "", 4).Each(t.Context(), 100, func(w *Workspace, i int) error {
		_, err := w.LogDet(identity(2, float64(37-i)))
		return err
	})
	expectFault(t, "Each", err, ErrNotPositiveDefinite, 37)
}

func TestConcurrentCallers(t *testing.T) {
	a := testmat.SPD(testmat.Rand(6), 100)
	want := testmat.Apply(math.Log, a)
	for _, name := range backends() {
		e, err := kernels.NewEngine(kernels.Options{Backend: name, Workers: 2})
		must(t, err)
		var callers sync.WaitGroup
		for i := range pick(40, 8) {
			callers.Go(func() {
				apply := Apply
				if w, _ := NewWorkspace(e); i%4 > 0 {
					apply = w.Apply
				}
				var got mat.SymDense
				if err := apply(&got, Log, a); err != nil || testmat.RelativeError(&got, want) > 1e-13 {
					t.Errorf("%s: wrong result, error %v", name, err)
				}
			})
		}
		callers.Wait()
	}
}

func TestAlternatingEnginesKeepTheirWorkspaces(t *testing.T) {
	const calls = 200
	seen := map[*Workspace]bool{}
	for i := range calls {
		e, err := kernels.NewEngine(kernels.Options{Workers: 1 + i%2})
		must(t, err)
		must(t, With(e, func(w *Workspace) error {
			if seen[w] = true; w.Kernels().Workers() != e.Workers() {
				t.Errorf("a workspace of %d workers for an engine of %d", w.Kernels().Workers(), e.Workers())
			}
			return nil
		}))
	}
	// Under the race detector a pool drops a quarter of what it is given.
	if len(seen) > calls/2 {
		t.Errorf("%d workspaces were made for %d calls", len(seen), calls)
	}
}
