package spd

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

var ctx = context.Background()

// engines returns an engine on every back end.
func engines(t *testing.T) (all []*kernels.Engine) {
	for _, name := range kernels.Backends() {
		e, err := kernels.NewEngine(kernels.Options{Backend: name})
		check(t, err)
		all = append(all, e)
	}
	return all
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func dense(c linalg.Collection) *linalg.Batch {
	return must(must(linalg.NewWorkspace(nil)).Dense(ctx, c))
}

func near(t *testing.T, what string, got, want mat.Matrix, tolerance float64) {
	t.Helper()
	if err := testmat.RelativeError(got, want); err > tolerance {
		t.Errorf("%s: relative error %.2g, above %g", what, err, tolerance)
	}
}

// refused checks that err has the given cause and is about the item at index.
func refused(t *testing.T, what string, err, cause error, index int) {
	t.Helper()
	var m *linalg.MatrixError
	if !errors.Is(err, cause) || !errors.As(err, &m) || m.Index != index {
		t.Errorf("%s: got %v, want that item %d %v", what, err, index, cause)
	}
}

func sym(d int, data ...float64) *mat.SymDense { return mat.NewSymDense(d, data) }

// scalar returns x·I.
func scalar(d int, x float64) *mat.SymDense {
	return testmat.Sym(mat.NewDiagDense(d, slices.Repeat([]float64{x}, d)))
}

func batch(matrices ...*mat.SymDense) *linalg.Batch { return must(linalg.BatchOf(matrices...)) }

func like(b linalg.Collection) *linalg.Batch { return linalg.MakeBatch(b.Len(), b.Dim()) }

func randomBatch(seed uint64, n, d int) *linalg.Batch {
	rng := testmat.Rand(seed)
	return mapped(linalg.MakeBatch(n, d), func(*mat.SymDense) *mat.SymDense { return testmat.SPD(rng, d) })
}

// gradedBatch returns matrices of the given condition number, in random directions.
func gradedBatch(seed uint64, n, d int, condition float64) *linalg.Batch {
	rng, values := testmat.Rand(seed), floats.LogSpan(make([]float64, d), 1, condition)
	return mapped(linalg.MakeBatch(n, d), func(*mat.SymDense) *mat.SymDense { return testmat.WithSpectrum(rng, values) })
}

func mapped(b *linalg.Batch, f func(*mat.SymDense) *mat.SymDense) *linalg.Batch {
	images := make([]*mat.SymDense, b.Len())
	for i := range images {
		images[i] = f(b.At(i))
	}
	return batch(images...)
}

func times(c float64) func(*mat.SymDense) *mat.SymDense {
	return func(a *mat.SymDense) *mat.SymDense {
		var scaled mat.SymDense
		scaled.ScaleSym(c, a)
		return &scaled
	}
}

func congruent(m mat.Matrix) func(*mat.SymDense) *mat.SymDense {
	return func(a *mat.SymDense) *mat.SymDense {
		var p mat.Dense
		p.Product(m, a, m.T())
		return testmat.Sym(&p)
	}
}

func power(p float64) func(*mat.SymDense) *mat.SymDense {
	return func(a *mat.SymDense) *mat.SymDense {
		return testmat.Apply(func(x float64) float64 { return math.Pow(x, p) }, a)
	}
}

func nearValue(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*math.Abs(want)) {
		t.Errorf("%s: got %.16g, want %.16g", what, got, want)
	}
}

func distancesOf(m Metric, a, b linalg.Collection, e *kernels.Engine) *mat.Dense {
	var dst mat.Dense
	return must(&dst, Distances(ctx, &dst, m, a, b, Options{Engine: e}))
}

func meanOf(m Metric, a linalg.Collection, weights ...float64) *mat.SymDense {
	var dst mat.SymDense
	must(Mean(ctx, &dst, m, a, MeanOptions{Weights: weights}))
	return &dst
}

func medianOf(m Metric, a linalg.Collection, weights ...float64) *mat.SymDense {
	var dst mat.SymDense
	must(Median(ctx, &dst, m, a, MeanOptions{Weights: weights}))
	return &dst
}

var (
	allMetrics    = []Metric{Riemann, LogEuclid, Stein, Wasserstein, LogChol, Thompson, KL, Jeffreys, Euclid, Harmonic}
	meanMetrics   = []Metric{Riemann, LogEuclid, Stein, Wasserstein, LogChol, KL, Jeffreys, Euclid, Harmonic}
	medianMetrics = []Metric{Riemann, LogEuclid, LogChol, Euclid, Harmonic}
	spaceMetrics  = []Metric{Riemann, LogEuclid, Wasserstein, Euclid}
	scales        = []float64{1e-14, 1e-7, 1e7, 1e14}

	// Two matrices that do not commute.
	matrixA, matrixB = sym(2, 2, 1, 1, 2), sym(2, 5, 0, 0, 1)
)
