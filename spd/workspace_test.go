package spd

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/linalg"
)

func TestOneDistanceMatchesTheTableAndAllocatesNothing(t *testing.T) {
	w := must(NewWorkspace(nil))
	for _, d := range []int{1, 2, 3, 7, 22, 70} {
		x := randomBatch(uint64(d), 2, d)
		a, b := x.At(0), x.At(1)
		for _, m := range Metrics() {
			what := fmt.Sprint(m, " at order ", d)
			nearValue(t, what, must(w.Distance(m, a, b)), distancesOf(m, x, nil, nil).At(0, 1), 1e-11)
			if vectorKernels(w.w).Library == nil && testing.AllocsPerRun(3, func() { must(w.Distance(m, a, b)) }) > 0 {
				t.Errorf("%s allocates", what)
			}
		}
	}
}

// B = F·diag(exp ℓ)·Fᵀ and A = F·Fᵀ are at the distance ‖ℓ‖, which here passes every limit of
// the quick formula.
func TestRiemannDistancesAtEverySpread(t *testing.T) {
	rng := testmat.Rand(1)
	for _, d := range []int{2, 3, 4, 9, 22, 64, 80} {
		f := testmat.Orthonormal(rng, d, d)
		matrices, want := []*mat.SymDense{diagonalIn(f, make([]float64, d))}, []float64{0}
		for _, size := range []float64{1e-4, 1e-3, 0.01, 0.1, 0.17, 0.19, 0.5, 1, 2} {
			logs := testmat.Normal(rng, d)
			floats.Scale(size, logs)
			matrices, want = append(matrices, diagonalIn(f, logs)), append(want, floats.Norm(logs, 2))
		}
		got := distancesOf(Riemann, must(linalg.BatchOf(matrices...)), nil, nil)
		for j := 1; j < len(want); j++ {
			nearValue(t, fmt.Sprint("order ", d, ", distance ", want[j]), got.At(j, 0), want[j], 1e-12+4*float64(d)*epsilon/want[j])
		}
	}
}

func diagonalIn(f *mat.Dense, logs []float64) *mat.SymDense {
	var a mat.Dense
	a.Apply(func(_, j int, x float64) float64 { return x * math.Exp(logs[j]) }, f)
	a.Mul(&a, f.T())
	return testmat.Sym(&a)
}

func TestLiveFormsMatchTheBatchOnesAndAllocateNothing(t *testing.T) {
	w, rng := must(NewWorkspace(nil)), testmat.Rand(2)
	for _, d := range []int{3, 22, 64} {
		window, x := testmat.Dense(rng, 250, d), randomBatch(3, 2, d)
		for i := range 250 {
			window.Set(i, 0, window.At(i, 0)*[]float64{1, 1e-6}[d%2]) // in another unit
		}
		channels, opts, a, b := mat.DenseCopyOf(window.T()).T(), EmbedOptions{Plain: true, Estimator: OAS}, x.At(0), x.At(1)
		var covariance, turned, whitened, want mat.SymDense
		running, centre, mean := mat.NewSymDense(d, nil), make([]float64, d), mat.NewSymDense(d, nil)
		run := func() {
			check(t, errors.Join(w.Covariance(&covariance, window, opts), w.Covariance(&turned, channels, opts), w.Recenter(&whitened, b, a)))
			for i := range 250 {
				check(t, w.UpdateCovariance(running, centre, window.RawRowView(i), 1/float64(i+1)))
			}
			mean.CopySym(a)
			check(t, w.UpdateMean(mean, b, 0.3))
		}
		if run(); vectorKernels(w.w).Library == nil && testing.AllocsPerRun(2, run) > 0 {
			t.Errorf("order %d allocates", d)
		}
		near(t, "a window", &covariance, must(Embed(ctx, SetsOf(window), opts)).Matrix(0), 1e-14)
		near(t, "a window by channels", &turned, &covariance, 0)
		stat.CovarianceMatrix(&want, window, nil)
		near(t, "the running covariance", running, times(249.0/250)(&want), 1e-13)
		root, inverseRoot := power(0.5)(a), power(-0.5)(a)
		near(t, "recentring", &whitened, congruent(inverseRoot)(b), 1e-12)
		near(t, "the running mean", mean, congruent(root)(power(0.3)(&whitened)), 1e-12)

		before := mat.DenseCopyOf(mean)
		refused(t, "a bad matrix", w.UpdateMean(mean, scalar(d, -1), 0.3), linalg.ErrNotPositiveDefinite, 1)
		refused(t, "one sample", w.Covariance(mean, mat.NewDense(1, d, nil), opts), ErrTooFewSamples, -1)
		near(t, "after errors", mean, before, 0)
	}
}
