package spd

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Each test here is a kind of fault that libraries of SPD geometry are prone to.

// everyPath calls each function that takes a collection.
func everyPath(x *linalg.Batch, e *kernels.Engine, visit func(path string, err error)) {
	opts, good := Options{Engine: e}, scalar(x.Dim(), 1)
	visit("validate", Validate(ctx, x, opts))
	visit("recenter", Recenter(ctx, like(x), x, good, nil, opts))
	visit("kernel", LogEuclidKernel(ctx, &mat.Dense{}, x, nil, opts))
	for _, m := range allMetrics {
		visit(m.String()+" distances", Distances(ctx, &mat.Dense{}, m, x, nil, opts))
		visit(m.String()+" second collection", Distances(ctx, &mat.Dense{}, m, batch(good), x, opts))
		visit(m.String()+" pairs", PairDistances(ctx, make([]float64, 1), m, x, [][2]int{{0, x.Len() - 1}}, opts))
	}
	for _, m := range meanMetrics {
		_, err := Mean(ctx, &mat.SymDense{}, m, x, MeanOptions{Engine: e})
		visit(m.String()+" mean", err)
	}
	for _, m := range medianMetrics {
		_, err := Median(ctx, &mat.SymDense{}, m, x, MeanOptions{Engine: e})
		visit(m.String()+" median", err)
	}
	for _, m := range spaceMetrics {
		visit(m.String()+" vectors", must(NewTangentSpace(m, good, e)).Vectors(ctx, &mat.Dense{}, x))
	}
}

// mayBeSingular reports whether a path of everyPath takes singular matrices.
func mayBeSingular(path string) bool {
	return strings.HasPrefix(path, "euclid") || strings.HasPrefix(path, "wasserstein")
}

func TestSingularMatrixIsNamed(t *testing.T) {
	x := batch(scalar(3, 1), sym(3, 2, -1, -1, -1, 2, -1, -1, -1, 2))
	everyPath(x, nil, func(path string, err error) {
		if mayBeSingular(path) {
			check(t, err)
			return
		}
		refused(t, path, err, linalg.ErrNotPositiveDefinite, 1)
		for _, text := range []string{"matrix 1", "smallest eigenvalue", "shrinkage"} {
			if err != nil && !strings.Contains(err.Error(), text) {
				t.Errorf("%s: %q does not say %q", path, err, text)
			}
		}
	})
}

// Subtracting the mean over channels leaves a covariance exactly singular, yet
// about half of them pass a Cholesky factorisation.
func TestAverageReferencedCovariancesAreRefused(t *testing.T) {
	rng, all, count := testmat.Rand(1), engines(t), 1000
	if testing.Short() {
		count = 60
	}
	for trial := range count {
		d, e := []int{3, 8, 14, 22}[trial%4], all[trial/4%len(all)]
		signal := testmat.Dense(rng, 3*d, d)
		for i := range 3 * d {
			row, mean := signal.RawRowView(i), mat.Sum(signal.RowView(i))/float64(d)
			for j := range row {
				row[j] = 1e-6 * (row[j] - mean)
			}
		}
		var cov mat.SymDense
		cov.SymOuterK(1/float64(3*d), signal.T())
		x := batch(&cov)
		if trial%5 == 0 { // enough for SIMD lanes
			x = batch(&cov, &cov, &cov, &cov)
		}
		everyPath(x, e, func(path string, err error) {
			if mayBeSingular(path) {
				check(t, err)
			} else {
				refused(t, path, err, linalg.ErrNotPositiveDefinite, 0)
			}
		})
		for flags := range 4 {
			_, err := Embed(ctx, SetsOf(signal), EmbedOptions{Engine: e, Estimator: Sample, Plain: flags&1 != 0, Log: flags&2 != 0})
			if flags == 1 { // the covariance itself
				check(t, err)
			} else {
				refused(t, "embed", err, linalg.ErrNotPositiveDefinite, 0)
			}
		}
		good := scalar(d, 1e-12)
		for _, m := range []Metric{Riemann, LogEuclid} {
			_, err := NewTangentSpace(m, &cov, e)
			refused(t, "base point", err, linalg.ErrNotPositiveDefinite, -1)
			refused(t, "geodesic", Geodesic(&mat.SymDense{}, m, good, &cov, 0.5), linalg.ErrNotPositiveDefinite, 1)
		}
		refused(t, "centre", Recenter(ctx, batch(good), batch(good), good, &cov, Options{Engine: e}), linalg.ErrNotPositiveDefinite, -1)
		if t.Failed() {
			t.Fatalf("trial %d on %s", trial, e.Backend())
		}
	}
}

func TestIndefiniteAsymmetricAndNonFinite(t *testing.T) {
	x := batch(matrixA, sym(2, 1, 2, 2, 1))
	everyPath(x, nil, func(path string, err error) {
		if strings.HasPrefix(path, "euclid") {
			check(t, err)
		} else {
			refused(t, path, err, linalg.ErrNotPositiveDefinite, 1)
		}
	})
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		x.At(1).SetSym(0, 1, bad)
		everyPath(x, nil, func(path string, err error) { refused(t, path, err, linalg.ErrNotFinite, 1) })
		refused(t, "nearest", Nearest(ctx, like(x), x, NearestOptions{}), linalg.ErrNotFinite, 1)
	}
	_, err := linalg.NewBatch(1, 2, []float64{2, 9, 0, 2})
	refused(t, "asymmetric", err, linalg.ErrNotSymmetric, 0)
	rounded := must(linalg.NewBatch(1, 2, []float64{2, 0.1, float64(float32(0.1)), 2}))
	everyPath(rounded, nil, func(_ string, err error) { check(t, err) })
}

func TestKnownDistances(t *testing.T) {
	for m, want := range map[Metric]float64{
		Riemann: 1.466717469079009, LogEuclid: 1.4244616830032197, Stein: 0.5053838262973948,
		Wasserstein: 1.0548522143586787, LogChol: 0.8666012144019358, Thompson: 1.2605965575617586,
		KL: 0.4554128118829953, Jeffreys: 1.2, Euclid: math.Sqrt(12),
	} {
		nearValue(t, m.String(), must(Distance(m, matrixA, matrixB)), want, 1e-14)
	}
	nearValue(t, "kl reversed", must(Distance(KL, matrixB, matrixA)), 0.7445871881170044, 1e-14)
	near(t, "kl is not symmetric", distancesOf(KL, batch(scalar(2, 1), scalar(2, 4)), nil, nil), mat.NewDense(2, 2, []float64{0, 0.6362944, 1.6137056, 0}), 1e-7)
	nearValue(t, "order 1", must(Distance(Riemann, sym(1, 2), sym(1, 8))), math.Log(4), 1e-15)
	nearValue(t, "cancellation under a root", must(Distance(Wasserstein, matrixA, matrixA)), 0, 0)
	tiny := times(1e-12)(matrixA)
	crowd := batch(tiny, times(1+1e-8)(tiny), matrixA, matrixB, matrixA, matrixB, matrixA)
	nearValue(t, "cancellation in inner products", distancesOf(LogEuclid, crowd, nil, nil).At(0, 1), math.Sqrt2*1e-8, 1e-6)
}

func TestKnownMeans(t *testing.T) {
	for m, want := range map[Metric]*mat.SymDense{
		Riemann:     sym(2, 2.9553203986, 0.5032059899, 0, 1.3961936636),
		LogEuclid:   sym(2, 3.0297078660, 0.5621493670, 0, 1.3826399912),
		Wasserstein: sym(2, 3.3109919708, 0.5875608401, 0, 1.4108297307),
	} {
		near(t, m.String()+" midpoint", geodesicAt(m, matrixA, matrixB, 0.5), want, 1e-10)
		near(t, m.String()+" mean", meanOf(m, batch(matrixA, matrixB)), want, 1e-10)
	}
	near(t, "absolute tolerances", meanOf(Stein, batch(scalar(3, 1e-12), scalar(3, 1e-10))), scalar(3, 1e-11), 1e-13)
	far := batch(sym(2, 200, 0, 0, 0.005), sym(2, 25, 43, 43, 74), sym(2, 25, -43, -43, 74))
	near(t, "a unit step overshoots", meanOf(Riemann, far), sym(2, 1.09543749045, 0, 0, 0.91287728302), 1e-10)
}

func TestKnownTangents(t *testing.T) {
	var vector mat.Dense
	check(t, must(NewTangentSpace(Riemann, scalar(2, 1), nil)).Vectors(ctx, &vector, batch(matrixA)))
	near(t, "vector", &vector, mat.NewDense(1, 3, []float64{0.5493061443340548, 0.7768361992120932, 0.5493061443340548}), 1e-15)
	near(t, "the derivative of exp", logMap(LogEuclid, scalar(3, 2), batch(scalar(3, 8))).At(0), scalar(3, 2*math.Log(4)), 1e-15)
	moved := transported(LogEuclid, scalar(3, 2), scalar(3, 6), batch(scalar(3, 1), scalar(3, 0)))
	near(t, "transport of I", moved.At(0), scalar(3, 3), 1e-15)
	near(t, "transport of 0", moved.At(1), scalar(3, 0), 0)
}

func TestAwkwardSpectra(t *testing.T) {
	filled := func(d int, x float64) *mat.SymDense {
		a := mat.NewSymDense(d, nil)
		for i := range d * d {
			a.SetSym(i/d, i%d, x)
		}
		return a
	}
	spiked := scalar(64, 1)
	spiked.AddSym(spiked, filled(64, 1))
	near(t, "equal eigenvalues", logMap(Riemann, scalar(64, 1), batch(spiked)).At(0), filled(64, math.Log(65)/64), 1e-13)
	// Transport to I, where the derivative of exp is the identity, is that of log.
	near(t, "the derivative there", transported(LogEuclid, scalar(2, 3), scalar(2, 1), batch(matrixA)).At(0), times(1.0/3)(matrixA), 1e-15)

	var root, exp mat.SymDense
	check(t, linalg.Apply(&root, linalg.Sqrt, filled(3, 1)))
	near(t, "root of a singular matrix", &root, filled(3, 1/math.Sqrt(3)), 1e-15)
	large := sym(2, -400, 400, 400, -400)
	check(t, linalg.Apply(&exp, linalg.Exp, large))
	near(t, "large norm", &exp, filled(2, 0.5), 1e-12)
	// That result is singular, so as a point of the manifold it is refused.
	v := batch(large)
	refused(t, "exponential map", must(NewTangentSpace(Riemann, scalar(2, 1), nil)).Exp(ctx, v, v), linalg.ErrNotPositiveDefinite, 0)
}

func TestNearest(t *testing.T) {
	for _, c := range append([]float64{1}, scales...) {
		x := mapped(batch(sym(2, 1, 2, 2, 1), matrixA, scalar(2, -1), sym(2, 1, 1, 1, 1)), times(c))
		got := like(x)
		check(t, Nearest(ctx, got, x, NearestOptions{Floor: 0.1}))
		near(t, "indefinite", got.At(0), times(c)(sym(2, 1.65, 1.35, 1.35, 1.65)), 1e-15)
		near(t, "already fine", got.At(1), x.At(1), 0)
		near(t, "negative", got.At(2), scalar(2, 0.1*c), 1e-15)
		check(t, Nearest(ctx, x, x, NearestOptions{}))
		check(t, Validate(ctx, x, Options{}))
	}
	zero := batch(matrixA, scalar(2, 0))
	refused(t, "zero", Nearest(ctx, zero, zero, NearestOptions{}), linalg.ErrNotPositiveDefinite, 1)
}
