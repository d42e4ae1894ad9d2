package spd

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// naiveDistance follows the definitions with gonum.
func naiveDistance(m Metric, a, b *mat.SymDense) float64 {
	between := func(x, y mat.Matrix) float64 {
		var gap mat.Dense
		gap.Sub(x, y)
		return mat.Norm(&gap, 2)
	}
	logDet := func(x mat.Matrix) float64 { l, _ := mat.LogDet(x); return l }
	logChol := func(x *mat.SymDense) mat.Matrix {
		var c mat.Cholesky
		var u mat.TriDense
		c.Factorize(x)
		c.UTo(&u)
		for i := range x.SymmetricDim() {
			u.SetTri(i, i, math.Log(u.At(i, i)))
		}
		return &u
	}
	ratio := congruent(power(-0.5)(b))(a)
	switch m {
	case Riemann:
		return mat.Norm(testmat.Apply(math.Log, ratio), 2)
	case LogEuclid:
		return between(testmat.Apply(math.Log, a), testmat.Apply(math.Log, b))
	case Stein:
		var sum mat.SymDense
		sum.AddSym(a, b)
		return math.Sqrt(logDet(times(0.5)(&sum)) - logDet(a)/2 - logDet(b)/2)
	case Wasserstein:
		return math.Sqrt(a.Trace() + b.Trace() - 2*power(0.5)(congruent(power(0.5)(b))(a)).Trace())
	case LogChol:
		return between(logChol(a), logChol(b))
	case Thompson:
		var svd mat.SVD
		svd.Factorize(testmat.Apply(math.Log, ratio), mat.SVDNone)
		return svd.Values(nil)[0]
	case KL:
		return (ratio.Trace() - float64(a.SymmetricDim()) - logDet(ratio)) / 2
	case Jeffreys:
		return naiveDistance(KL, a, b) + naiveDistance(KL, b, a)
	case Harmonic:
		return between(power(-1)(a), power(-1)(b))
	}
	return between(a, b)
}

func TestDistancesMatchDefinitions(t *testing.T) {
	for _, c := range [][2]int{{1, 4}, {2, 11}, {5, 19}, {15, 9}, {66, 2}} {
		d, n := c[0], c[1]
		x := randomBatch(uint64(d), n, d)
		for _, m := range allMetrics {
			what, want := fmt.Sprint(m, " of order ", d), mat.NewDense(n, n, nil)
			var pairs [][2]int
			want.Apply(func(i, j int, _ float64) float64 {
				if pairs = append(pairs, [2]int{i, j}); i == j {
					return 0
				}
				return naiveDistance(m, x.At(i), x.At(j))
			}, want)
			for _, e := range engines(t) {
				near(t, what, distancesOf(m, x, nil, e), want, 1e-11)
				near(t, what+", both given", distancesOf(m, x, x, e), want, 1e-11)
				near(t, what+", one to many", distancesOf(m, x.Slice(1, 2), x, e), want.Slice(1, 2, 0, n), 1e-11)
				near(t, what+", many to one", distancesOf(m, x, x.Slice(1, 2), e), want.Slice(0, n, 1, 2), 1e-11)
			}
			got := mat.NewDense(n, n, nil)
			check(t, PairDistances(ctx, got.RawMatrix().Data, m, x, pairs, Options{}))
			near(t, what+", listed", got, want, 1e-11)
			check(t, SqDistances(ctx, got, m, x, nil, Options{}))
			want.MulElem(want, want)
			near(t, what+", squared", got, want, 1e-11)
		}
	}
}

func TestLowRankFormGivesTheSame(t *testing.T) {
	// The last set shares images with the first, so their bases overlap.
	first := samples(1, 9, 40, 1)
	sets := SetsOf(first, samples(2, 4, 40, 1), samples(3, 12, 40, 3), first, first.Slice(0, 6, 0, 40).(*mat.Dense))
	for _, plain := range []bool{false, true} {
		low := must(Embed(ctx, sets, EmbedOptions{Plain: plain})).(linalg.LowRanks)
		full := dense(low)
		for _, m := range allMetrics {
			want := distancesOf(m, full, nil, nil)
			for _, e := range engines(t) {
				near(t, m.String(), distancesOf(m, low, nil, e), want, 1e-10)
			}
			near(t, m.String()+", two collections", distancesOf(m, low, low[:2], nil), want.Slice(0, 5, 0, 2), 1e-10)
			near(t, m.String()+", mixed forms", distancesOf(m, low[:3], full.Slice(4, 5), nil), want.Slice(0, 3, 4, 5), 1e-10)
			nearValue(t, m.String()+", a pair", must(Distance(m, low[1], low[2])), want.At(1, 2), 1e-10)
		}
		for _, m := range meanMetrics {
			near(t, m.String()+" mean", meanOf(m, low[:3], 1, 2, 3), meanOf(m, full.Slice(0, 3), 1, 2, 3), 1e-9)
		}
	}
}

func TestInvariances(t *testing.T) {
	for seed := range uint64(6) {
		rng, d := testmat.Rand(seed), 2+3*int(seed)
		x := randomBatch(seed, 7, d)
		var qr mat.QR
		var rotation mat.Dense
		general := testmat.Dense(rng, d, d)
		qr.Factorize(general)
		qr.QTo(&rotation)
		for _, m := range allMetrics {
			want := distancesOf(m, x, nil, nil)
			same := func(what string, f func(*mat.SymDense) *mat.SymDense, want mat.Matrix) {
				near(t, m.String()+" under "+what, distancesOf(m, mapped(x, f), nil, nil), want, 1e-9)
			}
			if m != LogChol {
				same("rotation", congruent(&rotation), want)
			}
			if affine := !(geometries[m].flat != nil) && m != Wasserstein; affine {
				same("congruence", congruent(general), want)
				same("inversion", power(-1), want.T())
			} else if m == LogEuclid {
				same("inversion", power(-1), want)
			}
			for _, c := range scales {
				if m == LogChol {
					// Its two parts scale differently, so only the formula can be checked.
					a, b := times(c)(x.At(0)), times(c)(x.At(1))
					nearValue(t, "scaled logchol", must(Distance(m, a, b)), naiveDistance(m, a, b), 1e-12)
					continue
				}
				var scaled mat.Dense
				scaled.Scale(math.Pow(c, map[Metric]float64{Euclid: 1, Wasserstein: 0.5, Harmonic: -1}[m]), want)
				same(fmt.Sprint("scaling by ", c), times(c), &scaled)
			}
			if m != KL && !mat.Equal(want, want.T()) {
				t.Errorf("%v is not symmetric", m)
			}
			for i := 2; i < x.Len() && m != KL && m != Jeffreys; i++ {
				if !(want.At(0, 1) <= want.At(0, i)+want.At(i, 1)) {
					t.Errorf("%v breaks the triangle inequality", m)
				}
			}
		}
	}
}

// Between A and (1 + h)·A, every ratio is 1 + h.
func TestNearEqualMatrices(t *testing.T) {
	const h, d = 0x1p-27, 6
	l := math.Log1p(h)
	for _, c := range []float64{1e-12, 1, 1e12} {
		x := mapped(randomBatch(1, 9, d), times(c))
		y := mapped(x, times(1+h))
		for m, want := range map[Metric]float64{
			Riemann: math.Sqrt(d) * l, LogEuclid: math.Sqrt(d) * l, Thompson: l, Stein: math.Sqrt(d/8.0) * l,
			KL: d * l * l / 4, Jeffreys: d * l * l / 2, Wasserstein: math.Sqrt(x.At(0).Trace()) * h / 2,
		} {
			tolerance := 1e-6
			if m == LogEuclid { // each logarithm is rounded to about d·ε of its own norm
				tolerance = 2 * d * epsilon * mat.Norm(testmat.Apply(math.Log, x.At(0)), 2) / want
			}
			nearValue(t, m.String(), distancesOf(m, x, y, nil).At(0, 0), want, tolerance)
		}
	}
	for _, d := range []int{3, 16} {
		x := gradedBatch(2, 9, d, 1e13)
		for _, m := range allMetrics {
			if got := distancesOf(m, x, x, nil); mat.Trace(got) != 0 {
				t.Errorf("%v between equal matrices sums to %g", m, mat.Trace(got))
			}
		}
	}
}

// The ratios span 10²⁰, far more than one eigenproblem resolves.
func TestWideRatios(t *testing.T) {
	rotate := congruent(mat.NewDense(3, 3, []float64{1, 2, 2, 2, 1, -2, 2, -2, 1}))
	a, b := rotate(sym(3, 1e10, 0, 0, 0, 1e5, 0, 0, 0, 1)), rotate(sym(3, 1, 0, 0, 0, 1e5, 0, 0, 0, 1e10))
	for _, e := range engines(t) {
		x := batch(a, b, b, b, b, b, b, b, b)
		nearValue(t, "riemann", distancesOf(Riemann, x, nil, e).At(0, 1), math.Sqrt2*math.Log(1e10), 1e-6)
		nearValue(t, "thompson", distancesOf(Thompson, x, nil, e).At(0, 1), math.Log(1e10), 1e-6)
		nearValue(t, "wasserstein", distancesOf(Wasserstein, x, nil, e).At(0, 1), 3*math.Sqrt2*(1e5-1), 1e-10)
	}
	near(t, "midpoint", geodesicAt(Riemann, a, b, 0.5), scalar(3, 9e5), 1e-5)
	apart := batch(sym(2, 1e13, 0, 0, 1), sym(2, 1e-13, 0, 0, 1), scalar(2, 8))
	near(t, "mean", meanOf(Riemann, apart), scalar(2, 2), 1e-9)
}

func TestSameBitsAtAnyWorkerCount(t *testing.T) {
	x := randomBatch(3, 11, 9)
	one, many := must(kernels.NewEngine(kernels.Options{Workers: 1})), must(kernels.NewEngine(kernels.Options{Workers: 5}))
	if one.Backend() == "openblas" {
		t.Skip("OpenBLAS makes no such promise")
	}
	for _, m := range allMetrics {
		if !mat.Equal(distancesOf(m, x, nil, one), distancesOf(m, x, nil, many)) {
			t.Errorf("%v distances differ", m)
		}
	}
	for _, m := range meanMetrics {
		var a, b mat.SymDense
		must(Mean(ctx, &a, m, x, MeanOptions{Engine: one}))
		must(Mean(ctx, &b, m, x, MeanOptions{Engine: many}))
		if !mat.Equal(&a, &b) {
			t.Errorf("%v means differ", m)
		}
	}
}

func TestDistanceArguments(t *testing.T) {
	x := randomBatch(4, 12, 3)
	ended, cancel := context.WithCancel(ctx)
	cancel()
	for _, m := range allMetrics {
		if got, err := ParseMetric(strings.ToUpper(m.String())); got != m || err != nil {
			t.Errorf("%v parses as %v, %v", m, got, err)
		}
		if err := Distances(ended, &mat.Dense{}, m, x, nil, Options{}); err != context.Canceled {
			t.Errorf("%v, cancelled: %v", m, err)
		}
		for _, b := range []linalg.Collection{nil, x.Slice(0, 2)} {
			last, of := 0, -1
			check(t, Distances(ctx, &mat.Dense{}, m, x, b, Options{Progress: func(done, total int) { last, of = done, total }}))
			if last != of {
				t.Errorf("%v: progress ended at %d of %d", m, last, of)
			}
		}
	}
	_, unknown := ParseMetric("manhattan")
	for _, err := range []error{
		unknown,
		Distances(ctx, &mat.Dense{}, -1, x, nil, Options{}),
		PairDistances(ctx, make([]float64, 1), Riemann, x, [][2]int{{0, 12}}, Options{}),
		GaussianKernel(ctx, &mat.Dense{}, Stein, x, nil, 0, Options{}),
	} {
		if !errors.Is(err, ErrOption) {
			t.Errorf("got %v, want an invalid option", err)
		}
	}
	if err := Distances(ctx, &mat.Dense{}, Riemann, x, linalg.LowRanks{}, Options{}); err != ErrEmpty {
		t.Errorf("no matrices: %v", err)
	}
}

func TestKernels(t *testing.T) {
	x := randomBatch(5, 4, 3)
	var linear, gaussian mat.Dense
	check(t, LogEuclidKernel(ctx, &linear, x, x.Slice(1, 3), Options{}))
	check(t, GaussianKernel(ctx, &gaussian, Stein, x, nil, 1.5, Options{}))
	var p mat.Dense
	p.Mul(testmat.Apply(math.Log, x.At(3)), testmat.Apply(math.Log, x.At(1)))
	nearValue(t, "linear", linear.At(3, 0), p.Trace(), 1e-12)
	nearValue(t, "gaussian", gaussian.At(3, 1), math.Exp(-1.5*math.Pow(naiveDistance(Stein, x.At(3), x.At(1)), 2)), 1e-12)
	nearValue(t, "its diagonal", gaussian.Trace(), 4, 0)
}
