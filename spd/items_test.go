package spd

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// mixedBatch has matrices for every route, and some that one metric or all refuse, in a seeded order.
func mixedBatch(seed uint64, d int, p linalg.Precision) *linalg.Batch {
	rng := testmat.Rand(seed)
	even := testmat.SPD(rng, d)
	all := []*mat.SymDense{
		even, even, times(1.0001)(even), times(1.02)(even), testmat.SPD(rng, d), powerLaw(rng, d, 2), withQuietChannel(rng, d, 0, 1e-2),
		withQuietChannel(rng, d, 1, 1e-6), ofRank(rng, d, d-1), ofRank(rng, d, 1), scalar(d, 0), times(-1)(even), scalar(d, math.NaN()),
	}
	rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	x, _ := linalg.BatchOf(all...)
	for i := 0; p == linalg.Float32 && i < len(x.Data()); i++ {
		x.Data()[i] = testmat.Float32(x.Data()[i])
	}
	x.SetPrecision(p)
	return x
}

func failedItems(err error) []int {
	if m, ok := errors.AsType[*linalg.MatrixError](err); ok {
		return m.Indices
	}
	return nil
}

func TestEveryWayGivesTheSameDistanceAndRefusals(t *testing.T) {
	for seed, d := range []int{2, 3, 4, 9, 20, 66} {
		for _, p := range []linalg.Precision{linalg.Float64, linalg.Float32} {
			x := mixedBatch(uint64(seed), d, p)
			n := x.Len()
			var pairs [][2]int
			var rows, columns []int
			for _, at := range testmat.Rand(1).Perm(n * n) {
				pairs, rows, columns = append(pairs, [2]int{at / n, at % n}), append(rows, at/n), append(columns, at%n)
			}
			for _, m := range allMetrics {
				bad, what := failedItems(m.Check(ctx, x, nil)), fmt.Sprint(m, " at order ", d, " from ", p)
				var table, both mat.Dense
				listed, items := make([]float64, n*n), make([]float64, n*n)
				for _, err := range []error{Distances(ctx, &table, m, x, nil, Options{}), Distances(ctx, &both, m, x, x, Options{}), PairDistances(ctx, listed, m, x, pairs, Options{})} {
					if !slices.Equal(failedItems(err), bad) {
						t.Fatalf("%s: %v, but the check lists %v", what, err, bad)
					}
				}
				spoilt := failedItems(ItemDistances(ctx, items, m, linalg.Select(x, rows), linalg.Select(x, columns), Options{}))
				good := slices.DeleteFunc(between(0, n), func(i int) bool { return slices.Contains(bad, i) })
				index, ids, nearest := must(NewIndex(ctx, m, linalg.Select(x, good), Options{})), make([]int, len(good)*len(good)), make([]float64, len(good)*len(good))
				check(t, index.NearestAll(ctx, ids, nearest, linalg.Select(x, good)))
				for k, pair := range pairs {
					i, j := pair[0], pair[1]
					ways := []float64{table.At(i, j), both.At(i, j), listed[k], items[k]}
					if slices.Contains(bad, i) || slices.Contains(bad, j) {
						if !slices.Contains(spoilt, k) || slices.ContainsFunc(ways, func(x float64) bool { return !math.IsNaN(x) }) {
							t.Errorf("%s: the bad pair %v gives %v", what, pair, ways)
						}
						continue
					}
					q := slices.Index(good, i) * len(good)
					ways = append(ways, nearest[q+slices.Index(ids[q:], slices.Index(good, j))])
					// Without the mark, the value is the same wherever there is one.
					if alone, err := Distance(m, x.At(i), x.At(j)); err == nil || p == linalg.Float64 {
						ways = append(ways, must(alone, err))
					}
					for way, got := range ways {
						nearValue(t, fmt.Sprint(what, ", pair ", pair, ", way ", way), got, ways[0], 2e-9)
					}
				}
			}
		}
	}
}

func TestABadMatrixThatNoPairUsesIsNoError(t *testing.T) {
	dst := []float64{0}
	check(t, PairDistances(ctx, dst, Riemann, batch(matrixA, scalar(2, -1), matrixB), [][2]int{{0, 2}}, Options{}))
	nearValue(t, "the pair", dst[0], naiveDistance(Riemann, matrixA, matrixB), 1e-14)
}

func TestGeodesicsItemByItem(t *testing.T) {
	at := []float64{0, 1, 0.3, -0.2, 1.5, 0.5, 0.5, 0.9, 0.1}
	for _, d := range []int{1, 2, 3, 4, 11, 66} {
		a, b := randomBatch(1, len(at), d), randomBatch(2, len(at), d)
		b.At(5).SetSym(0, 0, math.NaN())
		for _, m := range []Metric{Riemann, LogEuclid, Wasserstein, LogChol, Euclid} {
			for _, e := range engines(t) {
				own, shared := like(a), like(a)
				refused(t, "own positions", Geodesics(ctx, own, m, a, b, at, Options{Engine: e}), linalg.ErrNotFinite, 5)
				refused(t, "one position", Geodesics(ctx, shared, m, a.Slice(2, 3), b, at[2:3], Options{Engine: e}), linalg.ErrNotFinite, 5)
				near(t, m.String(), shared.At(2), own.At(2), 1e-12)
				near(t, "the start", own.At(0), a.At(0), 1e-12)
				near(t, "the end", own.At(1), b.At(1), 1e-12)
				for _, i := range []int{2, 3, 8} {
					whole := naiveDistance(m, a.At(i), b.At(i))
					nearValue(t, fmt.Sprint(m, d), naiveDistance(m, a.At(i), own.At(i)), math.Abs(at[i])*whole, 1e-9)
					nearValue(t, fmt.Sprint(m, d), naiveDistance(m, own.At(i), b.At(i)), math.Abs(1-at[i])*whole, 1e-9)
				}
				if !math.IsNaN(own.At(5).At(0, d-1)) {
					t.Errorf("%v: the failed point is %v", m, item(own, 5))
				}
			}
		}
	}
}

func TestGradientsOfSquaredDistances(t *testing.T) {
	for _, d := range []int{1, 3, 5, 66} {
		a, b := randomBatch(3, 6, d), randomBatch(4, 6, d)
		copy(item(b, 1), item(a, 1))
		copy(item(a, 2), scalar(d, 2).RawSymmetric().Data)
		b.At(4).SetSym(0, 0, math.NaN())
		h := testmat.Sym(testmat.Dense(testmat.Rand(5), d, d))
		for _, m := range []Metric{Riemann, LogEuclid, Stein, Wasserstein, Euclid, Harmonic} {
			squares, gradients := make([]float64, 6), []*linalg.Batch{like(a), like(a)}
			refused(t, m.String(), SqDistanceGradients(ctx, squares, gradients[0], gradients[1], m, a, b, Options{}), linalg.ErrNotFinite, 4)
			for side, gradient := range gradients {
				if size := mat.Norm(gradient.At(1), 2); !(size < 1e-11) || squares[1] != 0 || !math.IsNaN(item(gradient, 4)[0]) {
					t.Errorf("%v: between equals the gradient has norm %g, and that of a failed pair is %g", m, size, item(gradient, 4)[0])
				}
				for _, i := range []int{0, 2} {
					at := func(step float64) float64 {
						ends := []*mat.SymDense{a.At(i), b.At(i)}
						moved := times(step)(h)
						moved.AddSym(moved, ends[side])
						ends[side] = moved
						return math.Pow(naiveDistance(m, ends[0], ends[1]), 2)
					}
					var product mat.Dense
					product.Mul(mat.NewDense(d, d, item(gradient, i)), h)
					nearValue(t, fmt.Sprint(m, " at order ", d), product.Trace(), (at(1e-6)-at(-1e-6))/2e-6, 2e-6)
					nearValue(t, m.String(), squares[i], at(0), 1e-10)
				}
			}
		}
	}
	if err := SqDistanceGradients(ctx, []float64{0}, nil, nil, Thompson, batch(matrixA), batch(matrixB), Options{}); !errors.Is(err, ErrOption) {
		t.Errorf("got %v, want that there is no gradient", err)
	}
}

func TestManyMeansAreEachTheMeanOfItsList(t *testing.T) {
	for _, d := range []int{1, 3, 6, 66} {
		x, rng := randomBatch(5, 40, d), testmat.Rand(6)
		x.At(39).SetSym(0, 0, math.NaN())
		copy(item(x, 38), withQuietChannel(rng, d, 1, 1e-6).RawSymmetric().Data)
		lists := [][]int{{3}, {1, 2, 2}, {}, {4, 39}, {5, 39, 6}, between(0, 32), between(0, 33), {38, 7, 8}, between(10, 17)}
		weights := make([][]float64, len(lists))
		for i, list := range lists {
			for range list {
				weights[i] = append(weights[i], 0.1+rng.Float64())
			}
		}
		weights[4][1] = 0
		for _, m := range meanMetrics {
			got := linalg.MakeBatch(len(lists), d)
			err := Means(ctx, got, m, x, lists, weights, MeanOptions{})
			if !errors.Is(err, ErrEmpty) || !slices.Equal(failedItems(err), []int{2, 3}) || !math.IsNaN(item(got, 3)[0]) {
				t.Fatalf("%v at order %d: %v", m, d, err)
			}
			nearInUnits(t, "a matrix of no weight", got.At(4), meanOf(m, linalg.Select(x, []int{5, 6}), weights[4][0], weights[4][2]), 1e-9)
			for _, i := range []int{0, 1, 5, 6, 7, 8} {
				nearInUnits(t, fmt.Sprint(m, " at order ", d, ", list ", i), got.At(i), meanOf(m, linalg.Select(x, lists[i]), weights[i]...), 1e-8)
			}
			refused(t, "a bad matrix", Means(ctx, got.Slice(0, 1), m, x, lists[3:4], nil, MeanOptions{}), linalg.ErrNotFinite, 0)
		}
	}
	if err := Means(ctx, batch(matrixA), Riemann, batch(matrixB), [][]int{{1}}, nil, MeanOptions{}); !errors.Is(err, ErrOption) {
		t.Errorf("got %v, want that the list is out of range", err)
	}
}

func TestNothingAllocatesForEachItem(t *testing.T) {
	one := must(kernels.NewEngine(kernels.Options{Workers: 1}))
	if one.Backend() == "openblas" {
		t.Skip("calls into C allocate")
	}
	const n = 400
	for _, d := range []int{3, 8} {
		a, b, dst, numbers := randomBatch(1, n, d), randomBatch(2, n, d), linalg.MakeBatch(n, d), make([]float64, n)
		lists := slices.Repeat([][]int{{0, 1, 2}}, n)
		for _, m := range allMetrics {
			if allocs := testing.AllocsPerRun(3, func() {
				// Those that the metric lacks fail at once.
				_ = ItemDistances(ctx, numbers, m, a, b, Options{Engine: one})
				_ = Geodesics(ctx, dst, m, a, b, []float64{0.3}, Options{Engine: one})
				_ = SqDistanceGradients(ctx, numbers, dst, nil, m, a, b, Options{Engine: one})
				_ = Means(ctx, dst, m, a, lists, nil, MeanOptions{Engine: one})
			}); allocs > n/2 {
				t.Errorf("%v at order %d: %v allocations for %d items", m, d, allocs, n)
			}
		}
	}
}

// From order 65, eight items or more may take lanes where one alone does not.
func TestItemsOnBothSidesOfTheLanesLimit(t *testing.T) {
	rng, orders := testmat.Rand(21), []int{65, 100, 101, 128, 129}
	if testing.Short() {
		orders = orders[:1]
	}
	for _, d := range orders {
		a, b := testmat.SPD(rng, d), testmat.SPD(rng, d)
		many, one := must(linalg.BatchOf(slices.Repeat([]mat.Matrix{a}, 9)...)), must(linalg.BatchOf(b))
		got, points := make([]float64, 9), linalg.MakeBatch(9, d)
		for _, m := range []Metric{Riemann, LogEuclid, Wasserstein, Thompson} {
			check(t, ItemDistances(t.Context(), got, m, many, one, Options{}))
			nearValue(t, fmt.Sprint(m, " at order ", d), got[8], must(Distance(m, a, b)), 1e-11)
			if m != Thompson {
				check(t, Geodesics(t.Context(), points, m, many, one, []float64{0.25}, Options{}))
				nearValue(t, fmt.Sprint(m, " geodesic at order ", d), must(Distance(m, a, points.At(8))), got[8]/4, 1e-9)
			}
		}
		for f, scalar := range map[linalg.Func]func(float64) float64{linalg.Log: math.Log, linalg.Exp: math.Exp, linalg.Sqrt: math.Sqrt} {
			check(t, linalg.ApplyBatch(t.Context(), points, f, many))
			if gap := testmat.RelativeError(points.At(8), testmat.Apply(scalar, a)); !(gap < 1e-12) {
				t.Errorf("%v at order %d is off by %g", f, d, gap)
			}
		}
	}
}
