package spd

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

func withQuietChannel(rng *rand.Rand, d, channel int, quiet float64) *mat.SymDense {
	units := slices.Repeat([]float64{1}, d)
	units[channel%d] = quiet
	return testmat.InUnits(testmat.SPD(rng, d), units)
}

func powerLaw(rng *rand.Rand, d int, p float64) *mat.SymDense {
	values := make([]float64, d)
	for k := range values {
		values[k] = math.Pow(float64(k+1), -p)
	}
	return testmat.WithSpectrum(rng, values)
}

func ofRank(rng *rand.Rand, d, rank int) *mat.SymDense {
	var a mat.SymDense
	a.SymOuterK(1, testmat.Dense(rng, d, rank))
	return testmat.Sym(&a)
}

func repeated(a *mat.SymDense, n int) *linalg.Batch {
	return batch(slices.Repeat([]*mat.SymDense{a}, n)...)
}

// everyDistance returns that from a to b alone, item by item and in a table. Above order 16, the first
// is without lanes.
func everyDistance(m Metric, a, b *mat.SymDense, e *kernels.Engine) []float64 {
	items := make([]float64, 8)
	must(0, ItemDistances(ctx, items, m, repeated(a, 8), repeated(b, 8), Options{Engine: e}))
	return []float64{must(must(NewWorkspace(e)).Distance(m, a, b)), items[5], distancesOf(m, repeated(a, 2), repeated(b, 8), e).At(1, 6)}
}

func TestDifferentQuietChannels(t *testing.T) {
	rng := testmat.Rand(1)
	for _, d := range []int{2, 3, 5, 17} {
		for _, quiet := range []float64{0.1, 0.02, 0.01, 1e-3, 1e-6, 1e-12} {
			a, b := withQuietChannel(rng, d, 1, quiet), withQuietChannel(rng, d, 2, quiet)
			exact, what := testmat.NewExactPair(a, b), fmt.Sprint(" at order ", d, " and ", quiet)
			want := map[Metric]float64{}
			for _, ratio := range exact.Values() {
				l := math.Log(ratio)
				want[Riemann], want[Thompson] = math.Hypot(want[Riemann], l), max(want[Thompson], math.Abs(l))
				want[Stein] = math.Sqrt(want[Stein]*want[Stein] + math.Log((1+ratio)/2) - l/2)
				want[KL] += (1/ratio - 1 + l) / 2
				want[Jeffreys] += (ratio+1/ratio)/2 - 1
			}
			for _, e := range engines(t) {
				for m, distance := range want {
					for _, got := range everyDistance(m, a, b, e) {
						nearValue(t, m.String()+what, got, distance, 1e-9)
					}
				}
				points, logs := linalg.MakeBatch(8, d), linalg.MakeBatch(8, d)
				check(t, Geodesics(ctx, points, Riemann, batch(a), batch(b), []float64{0, 0.3, 0.5, 1, 1, 1, 1, 1}, Options{Engine: e}))
				for i, at := range []float64{0, 0.3, 0.5, 1} {
					nearInUnits(t, fmt.Sprint("the point at ", at, what), points.At(i), exact.Geodesic(at), 1e-7)
				}
				var vectors mat.Dense
				check(t, must(NewTangentSpace(Riemann, a, e)).Vectors(ctx, &vectors, repeated(b, 8)))
				must(linalg.NewWorkspace(e)).Unpack(logs, &vectors)
				near(t, "the tangent vector"+what, logs.At(7), exact.Log(), 1e-7)
			}
			nearInUnits(t, "one point"+what, geodesicAt(Riemann, a, b, 0.3), exact.Geodesic(0.3), 1e-7)
			nearInUnits(t, "the weighted mean"+what, meanOf(Riemann, batch(a, b), 7, 3), exact.Geodesic(0.3), 1e-7)
			for _, m := range []Metric{Stein, Jeffreys} {
				nearInUnits(t, m.String()+" mean"+what, meanOf(m, batch(a, b)), exact.Geodesic(0.5), 1e-7)
			}
		}
	}
}

// The determinant of a Riemann mean is the geometric mean of the determinants.
func TestMeansOfHardSetsConverge(t *testing.T) {
	rng := testmat.Rand(2)
	common := congruent(power(0.5)(gradedBatch(1, 1, 12, 1e11).At(0)))
	for name, c := range map[string]struct {
		matrix    func(i int) *mat.SymDense
		tolerance float64
	}{
		"a quiet channel each": {func(i int) *mat.SymDense { return withQuietChannel(rng, 12, i, 1e-7) }, 1e-8},
		"nearly singular":      {func(int) *mat.SymDense { return common(testmat.SPD(rng, 12)) }, 1e-4},
		"nearly singular each": {func(i int) *mat.SymDense { return gradedBatch(uint64(i), 1, 12, 1e12).At(0) }, 1e-3},
	} {
		x, want := linalg.MakeBatch(7, 12), 0.0
		for i := range x.Len() {
			copy(item(x, i), c.matrix(i).RawSymmetric().Data)
			want += must(linalg.LogDet(x.At(i))) / 7
		}
		if got := must(linalg.LogDet(meanOf(Riemann, x))); !(math.Abs(got-want) <= c.tolerance) {
			t.Errorf("%s: the log-determinant is %v, want %v", name, got, want)
		}
		for _, m := range []Metric{Stein, Wasserstein} {
			if _, err := Mean(ctx, new(mat.SymDense), m, x, MeanOptions{}); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
		for _, m := range []Metric{Riemann, LogEuclid, Euclid} {
			if _, err := Median(ctx, new(mat.SymDense), m, x, MeanOptions{}); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestBarycentresOfLowRank(t *testing.T) {
	for seed := range uint64(8) {
		rng := testmat.Rand(seed)
		x := mapped(linalg.MakeBatch(4+2*int(seed), 14), func(*mat.SymDense) *mat.SymDense { return ofRank(rng, 14, 2+int(seed)%4) })
		mean, spread := meanOf(Wasserstein, x), 0.0
		// At the barycentre, the mean squared distance is the mean trace less its own.
		for i := range x.Len() {
			spread += (x.At(i).Trace() - math.Pow(must(Distance(Wasserstein, mean, x.At(i))), 2)) / float64(x.Len())
		}
		nearValue(t, fmt.Sprint("seed ", seed), mean.Trace(), spread, 1e-6)
	}
}

func TestWassersteinForAnySpectrumAndRank(t *testing.T) {
	rng := testmat.Rand(3)
	for _, d := range []int{3, 6, 18} {
		steep := powerLaw(rng, d, 6)
		for name, pair := range map[string][2]*mat.SymDense{
			"even":       {testmat.SPD(rng, d), testmat.SPD(rng, d)},
			"power laws": {powerLaw(rng, d, 2), powerLaw(rng, d, 3)},
			"steep":      {steep, powerLaw(rng, d, 7)},
			"one basis":  {steep, power(1.2)(steep)},
			"close":      {steep, power(1.001)(steep)},
			"quiet":      {withQuietChannel(rng, d, 0, 1e-7), withQuietChannel(rng, d, 1, 1e-3)},
		} {
			want := math.Sqrt(testmat.ExactWasserstein(pair[0], pair[1]))
			for _, e := range engines(t) {
				for _, got := range everyDistance(Wasserstein, pair[0], pair[1], e) {
					nearValue(t, fmt.Sprint(name, " at order ", d), got, want, 1e-9)
				}
			}
			middle := geodesicAt(Wasserstein, pair[0], pair[1], 0.25)
			nearValue(t, fmt.Sprint(name, ", a quarter of the way, at order ", d), must(Distance(Wasserstein, pair[0], middle)), want/4, 1e-6)
		}
	}
	for _, c := range [][3]int{{3, 1, 2}, {8, 7, 7}, {8, 8, 3}, {22, 21, 21}, {22, 5, 22}, {120, 50, 70}, {120, 119, 120}} {
		var a, b mat.SymDense
		var cross mat.Dense
		var svd mat.SVD
		f, g := testmat.Dense(rng, c[0], c[1]), testmat.Dense(rng, c[0], c[2])
		a.SymOuterK(1, f)
		b.SymOuterK(1, g)
		cross.Mul(f.T(), g)
		svd.Factorize(&cross, mat.SVDNone)
		want := math.Sqrt(a.Trace() + b.Trace() - 2*mat.Sum(mat.NewVecDense(min(c[1], c[2]), svd.Values(nil))))
		for _, got := range slices.Concat(everyDistance(Wasserstein, &a, &b, nil), everyDistance(Wasserstein, &b, &a, nil)) {
			nearValue(t, fmt.Sprint("ranks ", c), got, want, 1e-9)
		}
	}
}

func TestFrechetDistance(t *testing.T) {
	rng := testmat.Rand(4)
	for _, c := range [][3]int{{1, 2, 5}, {6, 40, 30}, {12, 5, 9}, {12, 12, 13}, {12, 4, 60}} {
		x, y := testmat.Dense(rng, c[1], c[0]), testmat.Dense(rng, c[2], c[0])
		y.Apply(func(_, j int, v float64) float64 { return 1 + v/float64(1+j*j) }, y)
		var a, b mat.SymDense
		stat.CovarianceMatrix(&a, x, nil)
		stat.CovarianceMatrix(&b, y, nil)
		want := testmat.ExactWasserstein(&a, &b) // whose singular covariances have their rounding under a root
		for j := range c[0] {
			want += math.Pow(mat.Sum(x.ColView(j))/float64(c[1])-mat.Sum(y.ColView(j))/float64(c[2]), 2)
		}
		nearValue(t, fmt.Sprint(c), must(FrechetDistance(ctx, x, y, Options{})), want, 1e-7)
		nearValue(t, "to itself", must(FrechetDistance(ctx, y, y.T().T(), Options{})), 0, 0)
	}
	x := testmat.Dense(rng, 300, 200)
	for cause, y := range map[error]*mat.Dense{
		ErrFeatures: testmat.Dense(rng, 5, 3), ErrTooFewSamples: testmat.Dense(rng, 1, 200), linalg.ErrNotFinite: mat.NewDense(2, 200, slices.Repeat([]float64{math.NaN()}, 400)),
	} {
		_, err := FrechetDistance(ctx, x, y, Options{})
		refused(t, "a bad set", err, cause, 1)
	}
	// The context ends while the singular values are being found.
	if _, err := FrechetDistance(&endsAfter{ctx, 6}, x, testmat.Dense(rng, 300, 200), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want that it was cancelled", err)
	}
}

// endsAfter is a context that is cancelled once it has been asked so many times.
type endsAfter struct {
	context.Context
	asked int
}

func (c *endsAfter) Err() error {
	if c.asked--; c.asked < 0 {
		return context.Canceled
	}
	return nil
}

// From order 256 the largest singular values are taken off by iteration, if the spectrum is steep enough.
func TestWassersteinOfLargeSteepSpectra(t *testing.T) {
	rng := testmat.Rand(5)
	if testing.Short() {
		t.Skip("gonum's SVD is slow at these orders")
	}
	for _, d := range []int{255, 300} {
		for _, decay := range []float64{1, 2, 3, 4} {
			// Two samples of one distribution are close, so their distance needs many digits of the sum.
			scales, turn := make([]float64, d), testmat.Orthonormal(rng, d, d)
			for k := range scales {
				scales[k] = math.Pow(float64(k+1), -decay/2)
			}
			var f, g, cross mat.Dense
			var a, b mat.SymDense
			var svd mat.SVD
			f.Product(turn, mat.NewDiagDense(d, scales), testmat.Dense(rng, d, d+20))
			g.Product(turn, mat.NewDiagDense(d, scales), testmat.Dense(rng, d, d+20))
			a.SymOuterK(1, &f)
			b.SymOuterK(1, &g)
			cross.Mul(f.T(), &g)
			svd.Factorize(&cross, mat.SVDNone)
			want := math.Sqrt(a.Trace() + b.Trace() - 2*mat.Sum(mat.NewVecDense(d, svd.Values(nil)[:d])))
			nearValue(t, fmt.Sprint("order ", d, ", decay ", decay), must(Distance(Wasserstein, &a, &b)), want, 1e-9)
		}
	}
}

// A quarter of the way along, the quiet channels must be right in their own units.
func TestWassersteinGeodesicsKeepQuietChannels(t *testing.T) {
	rng := testmat.Rand(6)
	for _, d := range []int{3, 7, 18} {
		for _, quiet := range []float64{0.1, 1e-3, 1e-5, 1e-8} {
			units := make([]float64, d)
			for i := range units {
				units[i] = math.Pow(quiet, float64((i+1)%2))
			}
			// X = T·A·T has the geodesic (I + t·(T − I))·A·(I + t·(T − I)). T mixes the units as little as a real one.
			a, carry := testmat.InUnits(testmat.SPD(rng, d), units), testmat.SPD(rng, d)
			step := mat.NewSymDense(d, nil)
			for i := range d {
				for j := i; j < d; j++ {
					carry.SetSym(i, j, carry.At(i, j)*min(units[i], units[j])/max(units[i], units[j]))
					step.SetSym(i, j, carry.At(i, j)/4)
				}
				step.SetSym(i, i, step.At(i, i)+0.75)
			}
			var b, want mat.Dense
			b.Product(carry, a, carry)
			want.Product(step, a, step)
			got := linalg.MakeBatch(9, d)
			ends := must(linalg.BatchOf(testmat.Sym(&b)))
			check(t, Geodesics(t.Context(), got, Wasserstein, must(linalg.BatchOf(a)), ends, slices.Repeat([]float64{0.25}, 9), Options{}))
			for _, point := range []*mat.SymDense{got.At(8), geodesicAt(Wasserstein, a, ends.At(0), 0.25)} {
				for i := range d {
					for j := range i + 1 {
						if gap := math.Abs(point.At(i, j)-want.At(i, j)) / math.Sqrt(want.At(i, i)*want.At(j, j)); !(gap < 1e-9) {
							t.Fatalf("order %d, units %g apart: entry (%d, %d) is off by %g", d, quiet, i, j, gap)
						}
					}
				}
			}
		}
	}
}
