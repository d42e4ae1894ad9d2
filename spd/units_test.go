package spd

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/linalg"
)

var unlike = []float64{1e-5, 1e-13, 2e-13, 3e-5, 1e-11, 1}

func inUnits(a *mat.SymDense) *mat.SymDense { return testmat.InUnits(a, unlike) }

func nearInUnits(t *testing.T, what string, got, want mat.Matrix, tolerance float64) {
	t.Helper()
	if err := testmat.ScaledError(got, want); err > tolerance {
		t.Errorf("%s: error %.2g in the rows' own units, above %g", what, err, tolerance)
	}
}

func TestAffineInvariantGeometryIgnoresUnits(t *testing.T) {
	x := randomBatch(1, 13, len(unlike))
	y := mapped(x, inUnits)
	for _, m := range []Metric{Riemann, Stein, Thompson, KL, Jeffreys} {
		for _, e := range engines(t) {
			near(t, m.String(), distancesOf(m, y, nil, e), distancesOf(m, x, nil, e), 1e-12)
		}
		if m != Thompson {
			nearInUnits(t, m.String()+" mean", meanOf(m, y), inUnits(meanOf(m, x)), 1e-9)
		}
	}
	nearInUnits(t, "harmonic mean", meanOf(Harmonic, y), inUnits(meanOf(Harmonic, x)), 1e-13)
	nearInUnits(t, "median", medianOf(Riemann, y), inUnits(medianOf(Riemann, x)), 1e-8)
	nearInUnits(t, "geodesic", geodesicAt(Riemann, y.At(0), y.At(1), 0.3), inUnits(geodesicAt(Riemann, x.At(0), x.At(1), 0.3)), 1e-13)
	for _, m := range spaceMetrics {
		var vectors mat.Dense
		space, back := must(NewTangentSpace(m, y.At(0), nil)), like(y)
		check(t, space.Vectors(ctx, &vectors, y))
		check(t, space.Matrices(ctx, back, &vectors))
		for i := range y.Len() {
			nearInUnits(t, m.String()+" there and back", back.At(i), y.At(i), 1e-9)
		}
		if m == Riemann {
			nearValue(t, "length", mat.Norm(vectors.RowView(3), 2), must(Distance(m, x.At(0), x.At(3))), 1e-12)
		}
	}
	for _, m := range meanMetrics {
		nearInUnits(t, m.String()+" mean of equals", meanOf(m, batch(y.At(0), y.At(0))), y.At(0), 1e-10)
	}
	nearInUnits(t, "wasserstein midpoint", geodesicAt(Wasserstein, y.At(0), y.At(1), 0.5), meanOf(Wasserstein, y.Slice(0, 2)), 1e-8)
}

func TestEstimatorsSwampNoChannel(t *testing.T) {
	rng, d := testmat.Rand(2), len(unlike)
	var trials []*mat.Dense
	for i := range 12 {
		x := testmat.Dense(rng, 200, d)
		x.Apply(func(_, j int, v float64) float64 {
			if j == 1 && i%4 == 1 || j == 3 && i == 2 { // flat, exactly or nearly
				return unlike[j] * (5 + float64(i/4)*1e-9*v)
			}
			return unlike[j] * v
		}, x)
		trials = append(trials, x)
	}
	for _, e := range []Estimator{Ridge, Shrinkage, LedoitWolf, OAS} {
		opts := EmbedOptions{Estimator: e, Plain: true}
		all := dense(must(Embed(ctx, SetsOf(trials...), opts)))
		for i := range trials {
			for j, unit := range unlike {
				least := 0.5
				if j == 1 && i%4 == 1 || j == 3 && i == 2 {
					least = 1e-3
				}
				if share := all.At(i).At(j, j) / unit / unit; !(share > least && share < 1.5) {
					t.Errorf("%v: channel %d of trial %d has %g of its variance", e, j, i, share)
				}
			}
		}
		opts.Units = must(Units(SetsOf(trials...), opts))
		nearInUnits(t, "one trial later", dense(must(Embed(ctx, SetsOf(trials[5]), opts))).At(0), all.At(5), 0)
		opts.Units = []float64{1}
		if swamped := dense(must(Embed(ctx, SetsOf(trials[0]), opts))).At(0).At(1, 1); !(swamped > 1e-6) {
			t.Errorf("%v in one unit gives a variance of %g", e, swamped)
		}
	}
	if units := must(Units(SetsOf(testmat.Dense(rng, 50, 4)), EmbedOptions{Plain: true})); !slices.Equal(units, []float64{1}) {
		t.Errorf("like channels have units %v", units)
	}
}

// scaledTrials returns trials whose channels have exactly these deviations.
func scaledTrials(seed uint64, count, n int, scales ...float64) (trials []*mat.Dense) {
	for i := range count {
		x := samples(seed+uint64(100*i), n, len(scales), 1)
		for j, scale := range scales {
			column := mat.Col(nil, j, x)
			floats.Scale(scale/stat.StdDev(column, nil), column)
			x.SetCol(j, column)
		}
		trials = append(trials, x)
	}
	return trials
}

func TestBothSidesOfEachThresholdOfUnits(t *testing.T) {
	for _, c := range []struct {
		scales           []float64
		shrinkage, ridge bool // whether they standardise
	}{
		{[]float64{1, 1, 44, 44}, false, false},
		{[]float64{1, 1, 46, 46}, false, true},
		{[]float64{1, 7, 40, 255}, false, false},
		{[]float64{1, 7, 40, 257}, false, true},
		{[]float64{1, 9990, 1, 9990}, false, true},
		{[]float64{1, 10010, 1, 10010}, true, true},
		{[]float64{1, 1, 1, 1e7}, false, true},
		{[]float64{1e-7, 1, 1, 1}, false, true},
		{[]float64{1e-5, 1, 1, 1e5}, false, true},
		{[]float64{1, 1e3, 1e6, 1e9}, false, true},
		{[]float64{0, 0, 1, 1}, false, false},
	} {
		trials := scaledTrials(1, 5, 30, c.scales...)
		for _, e := range []Estimator{Ridge, Shrinkage, LedoitWolf, OAS} {
			opts, what := EmbedOptions{Estimator: e, Plain: true}, fmt.Sprint(e, c.scales)
			standardises := c.shrinkage || e == Ridge && c.ridge
			if units := must(Units(SetsOf(trials...), opts)); (len(units) > 1) != standardises {
				t.Errorf("%s: the units are %v", what, units)
			}
			want, _ := naiveCovariance(trials[2], e)
			if standardises {
				standard, _ := naiveCovariance(scaledTrials(1, 5, 30, 1, 1, 1, 1)[2], e)
				want = testmat.InUnits(standard, c.scales)
			}
			var live mat.SymDense
			check(t, must(NewWorkspace(nil)).Covariance(&live, trials[2], opts))
			nearInUnits(t, what+" live", &live, want, 1e-12)
			nearInUnits(t, what, dense(must(Embed(ctx, SetsOf(trials...), opts))).At(2), want, 1e-12)
		}
	}
}

// Each round has a few faulty channels in about half of its trials, where a choice that looked at
// only some trials would turn on their order.
func TestCovariancesIgnoreOrderAndParts(t *testing.T) {
	rng, standardised := testmat.Rand(6), 0
	const rounds = 48
	for round := range rounds {
		shape := [][3]int{{9, 25, 5}, {7, 6, 40}, {300, 8, 4}}[round%3]
		count, n, d := shape[0], shape[1], shape[2]
		opts := EmbedOptions{Estimator: []Estimator{Ridge, Shrinkage, LedoitWolf, OAS}[round%4], Plain: true}
		faulty, gain := 1+rng.IntN(2), []float64{0, 100, 3e3, 1e6, 1e-7}[rng.IntN(5)]
		trials := make([]*mat.Dense, count)
		for i := range trials {
			scales := slices.Repeat([]float64{1}, d)
			if rng.IntN(2) == 0 {
				fill(scales[:faulty], gain)
			}
			trials[i] = scaledTrials(rng.Uint64(), 1, n, scales...)[0]
		}
		what := fmt.Sprint("round ", round)
		all, units := dense(must(Embed(ctx, SetsOf(trials...), opts))), must(Units(SetsOf(trials...), opts))
		order, shuffled := rng.Perm(count), make([]*mat.Dense, count)
		for i, from := range order {
			shuffled[i] = trials[from]
		}
		if got := must(Units(SetsOf(shuffled...), opts)); !slices.Equal(got, units) {
			t.Errorf("%s: the units are %v in one order and %v in another", what, units, got)
		}
		again := dense(must(Embed(ctx, SetsOf(shuffled...), opts)))
		for i, from := range order {
			nearInUnits(t, what+" shuffled", again.At(i), all.At(from), 0)
		}
		if len(units) > 1 {
			standardised++
		}
		for i, x := range trials[:7] {
			if len(units) == 1 {
				want, _ := naiveCovariance(x, opts.Estimator)
				nearInUnits(t, what+" by definition", all.At(i), want, 1e-7)
			}
			// Under a shrinkage, one faulty channel needs no units to be passed on.
			part := opts
			if opts.Estimator == Ridge || faulty > 1 {
				part.Units = units
			}
			nearInUnits(t, what+" alone", dense(must(Embed(ctx, SetsOf(x), part))).At(0), all.At(i), 0)
			nearInUnits(t, what+" in a part", dense(must(Embed(ctx, SetsOf(trials[i:]...), part))).At(0), all.At(i), 0)
		}
	}
	if standardised < 4 || standardised > rounds-4 {
		t.Errorf("%d rounds of %d standardise, so one side is hardly tested", standardised, rounds)
	}
}

func TestUnitsOfPartsAreThoseOfTheWhole(t *testing.T) {
	var trials []*mat.Dense
	for i := range 11 {
		level := float64(1 + i*7%11)
		trials = append(trials, scaledTrials(uint64(i), 1, 9, level, 2*level, 1e6*level, 3e6*level, level)...)
	}
	parts := func(yield func(Sets, error) bool) {
		_ = yield(SetsOf(trials[:1]...), nil) && yield(SetsOf(trials[1:7]...), nil) && yield(SetsOf(trials[7:]...), nil)
	}
	opts, whole := EmbedOptions{Estimator: OAS}, must(Units(SetsOf(trials...), EmbedOptions{Estimator: OAS}))
	for j, median := range []float64{6, 12, 6e6, 18e6, 6} {
		nearValue(t, "a unit", whole[j], median, 1e-12)
	}
	for _, room := range []int{1, 22, 54, 55} {
		check(t, linalg.With(nil, func(w *linalg.Workspace) error {
			got, err := survey(ctx, w, parts, opts, room)
			if !slices.Equal(got, whole) {
				t.Errorf("with room for %d variances the units are %v, want %v", room, got, whole)
			}
			return err
		}))
	}
	trials[8] = mat.NewDense(1, 5, nil)
	_, err := UnitsOfParts(ctx, parts, opts)
	refused(t, "one sample", err, ErrTooFewSamples, 8)
}

func TestSingularCovariancesAreRefusedOnlyByWhatNeedsMore(t *testing.T) {
	for _, shape := range [][2]int{{2, 3}, {2, 40}, {5, 40}, {20, 3}} {
		x, flat := samples(1, shape[0], shape[1], 1), mat.NewDense(shape[0], shape[1], nil)
		flat.Apply(func(_, j int, _ float64) float64 { return 0.1 * float64(j) }, flat)
		for e := Ridge; e <= OAS; e++ {
			c := must(Embed(ctx, SetsOf(x, flat), EmbedOptions{Estimator: e, Plain: true}))
			want, _ := naiveCovariance(x, e)
			near(t, e.String(), dense(c).At(0), want, 1e-12)
			if size := mat.Norm(dense(c).At(1), 1); size != 0 {
				t.Errorf("%v, %v: a flat set has a covariance of size %g", e, shape, size)
			}
			nearValue(t, "euclid", distancesOf(Euclid, c, nil, nil).At(0, 1), mat.Norm(want, 2), 1e-12)
			if err := Distances(ctx, &mat.Dense{}, Riemann, c, nil, Options{}); !errors.Is(err, linalg.ErrNotPositiveDefinite) {
				t.Errorf("%v, %v: riemann gives %v", e, shape, err)
			}
		}
	}
}

func TestEveryMetricCommutesWithExtremeScales(t *testing.T) {
	x := randomBatch(3, 9, 4)
	degree := map[Metric]float64{Euclid: 1, Harmonic: -1, Wasserstein: 0.5}
	for _, scale := range []float64{1e-300, 1e-200, 1e-160, 1e160, 1e200, 1e300} {
		y := mapped(x, times(scale))
		what := func(m Metric, op string) string { return fmt.Sprint(m, op, scale) }
		for _, m := range allMetrics {
			got := distancesOf(m, y, nil, nil)
			nearValue(t, what(m, " pair "), must(Distance(m, y.At(0), y.At(1))), got.At(0, 1), 1e-9)
			if got.Scale(math.Pow(scale, -degree[m]), got); m != LogChol { // which mixes two degrees
				near(t, what(m, " distances "), got, distancesOf(m, x, nil, nil), 1e-9)
			}
		}
		for _, m := range meanMetrics {
			near(t, what(m, " mean "), times(1/scale)(meanOf(m, y)), meanOf(m, x), 1e-9)
		}
		for _, m := range []Metric{Riemann, LogEuclid, Euclid, Harmonic} {
			near(t, what(m, " median "), times(1/scale)(medianOf(m, y)), medianOf(m, x), 1e-7)
		}
		for _, m := range spaceMetrics {
			near(t, what(m, " geodesic "), times(1/scale)(geodesicAt(m, y.At(0), y.At(1), 0.4)), geodesicAt(m, x.At(0), x.At(1), 0.4), 1e-11)
			got, want := like(x), like(x)
			check(t, must(NewTangentSpace(m, y.At(0), nil)).Log(ctx, got, y))
			check(t, must(NewTangentSpace(m, x.At(0), nil)).Log(ctx, want, x))
			near(t, what(m, " velocity "), times(1/scale)(got.At(1)), want.At(1), 1e-10)
		}
	}
	mixed := batch(scalar(2, 1e-200), scalar(2, 3e-200), scalar(2, 1e200))
	nearValue(t, "beside a giant", distancesOf(Euclid, mixed, nil, nil).At(0, 1), math.Sqrt2*2e-200, 1e-15)
}

func TestSingularMatricesWhereDefined(t *testing.T) {
	rng := testmat.Rand(4)
	const d, rank = 12, 5
	f, g := testmat.Dense(rng, d, rank), testmat.Dense(rng, d, rank)
	var a, b mat.SymDense
	a.SymOuterK(1, f)
	b.SymOuterK(1, g)
	var cross mat.Dense
	var svd mat.SVD
	cross.Mul(f.T(), g)
	svd.Factorize(&cross, mat.SVDNone)
	want := math.Sqrt(a.Trace() + b.Trace() - 2*mat.Sum(mat.NewVecDense(rank, svd.Values(nil))))
	x := batch(&a, &b, scalar(d, 0))
	nearValue(t, "wasserstein", distancesOf(Wasserstein, x, nil, nil).At(0, 1), want, 1e-12)
	nearValue(t, "from zero", distancesOf(Wasserstein, x, nil, nil).At(2, 1), math.Sqrt(b.Trace()), 1e-12)
	nearValue(t, "to itself", must(Distance(Wasserstein, &a, &a)), 0, 0)
	for _, middle := range []*mat.SymDense{geodesicAt(Wasserstein, &a, &b, 0.5), meanOf(Wasserstein, x.Slice(0, 2))} {
		nearValue(t, "midpoint", must(Distance(Wasserstein, &a, middle)), want/2, 1e-7)
	}
	var sum mat.SymDense
	sum.AddSym(&a, &b)
	near(t, "mean", meanOf(Euclid, x), times(1.0/3)(&sum), 1e-15)
	nearValue(t, "euclid", distancesOf(Euclid, x, nil, nil).At(0, 2), mat.Norm(&a, 2), 1e-14)

	for i, v := range x.Data() {
		x.Data()[i] = testmat.Float32(v)
	}
	refused(t, "rounding taken as real", Distances(ctx, &mat.Dense{}, Wasserstein, x, nil, Options{}), linalg.ErrNotPositiveDefinite, 0)
	x.SetPrecision(linalg.Float32)
	nearValue(t, "float32", distancesOf(Wasserstein, x, nil, nil).At(0, 1), want, 1e-6)
	near(t, "float32 mean", meanOf(Euclid, x), times(1.0/3)(&sum), 1e-7)
}

func TestTangentVectorsGoOnPastFailures(t *testing.T) {
	good := randomBatch(5, 20, 3)
	bad := linalg.Select(good, []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19})
	bad.At(17).SetSym(0, 1, math.NaN())
	for _, m := range spaceMetrics {
		entry, cause := -1.0, linalg.ErrNotPositiveDefinite
		if m == Euclid {
			entry, cause = math.Inf(1), linalg.ErrNotFinite
		}
		bad.At(4).SetSym(0, 0, entry)
		var got, want mat.Dense
		space := must(NewTangentSpace(m, good.At(0), nil))
		check(t, space.Vectors(ctx, &want, good))
		err := space.Vectors(ctx, &got, bad)
		refused(t, m.String(), err, cause, 4)
		if indices := err.(*linalg.MatrixError).Indices; !slices.Equal(indices, []int{4, 17}) {
			t.Errorf("%v lists %v", m, indices)
		}
		for i := 1; i < 20; i++ {
			if i != 4 && i != 17 {
				near(t, m.String(), got.RowView(i), want.RowView(i), 1e-13)
			} else if !math.IsNaN(got.At(i, 5)) {
				t.Errorf("%v: failed vector %d is %v", m, i, got.RawRowView(i))
			}
		}
	}
}
