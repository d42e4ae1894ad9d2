package leml

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// compactBeyond lowers the order from which a metric is compact, for one test.
func compactBeyond(t *testing.T, order int) {
	usual := compactOrder
	compactOrder = order
	t.Cleanup(func() { compactOrder = usual })
}

// nudged returns l with its first weight moved by a little.
func nudged(l *linalg.LowRank, by float64) *linalg.LowRank {
	a, s, _ := l.Parts()
	s = slices.Clone(s)
	s[0] += by
	return must(l.Reweighted(a, s))
}

func positiveLowRank(rng *rand.Rand, d int) *linalg.LowRank {
	return must(linalg.NewLowRank(1.7, []float64{-1.2, 3, 0.5}, testmat.Orthonormal(rng, 3, d)))
}

// Dense logarithms take the route of order d, and the same ones in the low-rank form that of their span.
func TestSpanRouteMatchesTheFullOne(t *testing.T) {
	const n, d = 15, 110
	rng := testmat.Rand(1)
	low, labels := sampleLogs(rng, n, 3, d)
	// A copy, a near copy of another class, and an item that differs from one by a multiple of I.
	a, s, _ := low[2].Parts()
	low = append(low, low[0], nudged(low[1], 1e-6), must(low[2].Reweighted(a+0.05, s)))
	labels = append(labels, labels[0], labels[1]+1, labels[2])
	dense, list := densify(low), allPairs(labels)
	for name, opts := range map[string]Options{
		"exact":           {Eta: 10, Zeta: 0.4, Tol: 1e-10},
		"scalar prior":    {Eta: 10, Zeta: 0.4, Tol: 1e-10, Prior: mat.NewDiagDense(d, slices.Repeat([]float64{3}, d))},
		"low-rank prior":  {Eta: 1, Zeta: 0.4, Tol: 1e-10, Prior: positiveLowRank(rng, d)},
		"cyclic":          {Eta: 1, Zeta: 0.4, Solver: Cyclic, Sweeps: 2},
		"cyclic, a prior": {Eta: 1, Zeta: 0.4, Solver: Cyclic, Sweeps: 2, Prior: positiveLowRank(rng, d)},
		"tuned":           {Tol: 1e-8},
		"tuned, a prior":  {Tol: 1e-8, Prior: positiveLowRank(rng, d)},
	} {
		if f := must(fitFrame(must(linalg.NewWorkspace(nil)), low, list, opts)); f.outside < d-2*len(low)-3 {
			t.Fatalf("%s: the fit is of order %d", name, f.logs.Dim())
		}
		want := must(Fit(t.Context(), dense, labels, opts))
		for _, order := range []int{d, d - 1} {
			t.Run(fmt.Sprint(name, "/", order), func(t *testing.T) {
				compactBeyond(t, order)
				got := must(Fit(t.Context(), low, labels, opts))
				g, w := got.Report(), want.Report()
				if (got.Compact() != nil) != (order < d) || g.Eta != w.Eta || g.Zeta != w.Zeta || g.Pairs != len(list)-1 || g.Converged != w.Converged {
					t.Errorf("compact %v, %+v against %+v", got.Compact() != nil, g, w)
				}
				// A Q whose P is within ε of the optimum lies within about √(2ε) of the best. The cyclic rule has no tolerance.
				if off := testmat.RelativeError(got.Q(), want.Q()); !(off < 1e-8+math.Sqrt(2*opts.Tol*w.Objective)) || !(math.Abs(g.Objective/w.Objective-1) < 1e-7) {
					t.Errorf("Q is off by %g, and P is %v against %v", off, g.Objective, w.Objective)
				}
				// Later steps depend on the basis, through the Cholesky factors that whitened the earlier ones.
				for i := range 2 {
					if x, y := g.History[i], w.History[i]; !(math.Abs(x.Objective/y.Objective-1) < 1e-7 && math.Abs(x.Gap-y.Gap) < 1e-6) {
						t.Errorf("step %d is %+v against %+v", i, x, y)
					}
				}
			})
		}
	}
}

// The sizes lie on both sides of those at which the whole and the folds find a span worth its cost.
func TestSpanReachesTheOptimumAtEverySize(t *testing.T) {
	const n = 12
	eachBackend(t, func(t *testing.T, e *kernels.Engine) {
		for _, d := range []int{19, 22, 24, 25, 27, 65} {
			low, labels := sampleLogs(testmat.Rand(uint64(d)), n, 3, d)
			list := allPairs(labels[:n-d%2]) // The last item may be in no pair.
			m := must(FitPairs(t.Context(), low, list, Options{Engine: e, Zeta: 0.4, Tol: 1e-12}))
			r := m.Report()
			p, stationarity := naiveObjective(densify(low), list, m.Q(), identity(d, 0).sym(), r.Eta, r.Zeta)
			if !r.Converged || !(math.Abs(r.Objective-p) <= 1e-9*p) || !(stationarity <= 1e-4*math.Sqrt(p)) {
				t.Errorf("order %d: gap %g, P %g against %g, gradient %g", d, r.Gap, r.Objective, p, stationarity)
			}
		}
	})
}

func TestFoldsInTheirOwnSpanMeasureHeldOutPairs(t *testing.T) {
	low, labels := sampleLogs(testmat.Rand(2), 16, 4, 120)
	w, list := must(linalg.NewWorkspace(nil)), allPairs(labels)
	var dists [2][]float64
	for i, logs := range []linalg.Collection{low, densify(low)} {
		s := must(newSpace(t.Context(), w, must(fitFrame(w, logs, list, Options{})), list))
		tuner := must(newTuner(t.Context(), s, s.problem(func(Pair) bool { return true }), len(labels), labels, seeded(1)))
		tuner.progress, tuner.steps = func(float64) {}, 1
		if err := tuner.try(t.Context(), []float64{10}, 0.5); err != nil {
			t.Fatal(err)
		}
		for _, f := range tuner.folds {
			if own := f.search.space != s; own != (i == 0) {
				t.Fatalf("%T: a fold has its own span: %v", logs, own)
			}
			dists[i] = append(dists[i], f.dist...)
		}
	}
	if off := testmat.RelativeError(mat.NewVecDense(len(dists[0]), dists[0]), mat.NewVecDense(len(dists[1]), dists[1])); !(off < 1e-9) {
		t.Errorf("the distances are off by %g", off)
	}
}

func TestCompactMetricMatchesTheDefinition(t *testing.T) {
	const d = 40
	rng := testmat.Rand(3)
	low, _ := sampleLogs(rng, 35, 3, d)
	low[1], low[2] = nudged(low[0], 1e-7), must(linalg.NewLowRank(low[0].Parts()))
	q, list := positiveLowRank(rng, d), allPairs(make([]int, len(low)))
	want := mat.NewDense(len(low), len(low), nil)
	want.Apply(func(i, j int, _ float64) float64 { return traceOfProduct(q, squaredDifference(low[i], low[j])) }, want)
	forms := []linalg.Collection{low, densify(low)}
	for _, order := range []int{d, d - 1} {
		compactBeyond(t, order)
		m := must(NewMetric(q, nil))
		if off := testmat.RelativeError(m.Q(), q); (m.Compact() == q) != (order < d) || !(off < 1e-15) {
			t.Errorf("compact beyond %d: Compact gives %v, and Q is off by %g", order, m.Compact(), off)
		}
		for _, gallery := range forms {
			listed := make([]float64, len(list))
			c := must(NewClassifier(t.Context(), m, gallery, make([]int, len(low))))
			for _, probes := range forms {
				var table, probed mat.Dense
				if err := errors.Join(m.SqDistances(t.Context(), &table, probes, gallery), c.SqDistances(t.Context(), &probed, probes),
					m.PairSqDistances(t.Context(), listed, gallery, list)); err != nil {
					t.Fatal(err)
				}
				for at, p := range list {
					x, tol := want.At(p.I, p.J), 1e-11
					if x < 1e-10 {
						tol = 1e-6
					}
					for _, got := range []float64{table.At(p.I, p.J), probed.At(p.J, p.I), listed[at]} {
						if !(math.Abs(got-x) <= tol*x+1e-30) {
							t.Fatalf("compact beyond %d, %T to %T: pair %v is at %g, want %g", order, probes, gallery, p, got, x)
						}
					}
				}
			}
		}
	}
	if _, err := NewMetric(must(q.Reweighted(1, []float64{-2, 1, 1})), nil); !errors.Is(err, linalg.ErrNotPositiveDefinite) {
		t.Errorf("an indefinite Q gave %v", err)
	}
}

func TestMapOfACompactMetric(t *testing.T) {
	const d = 12
	compactBeyond(t, d-1)
	q := positiveLowRank(testmat.Rand(4), d)
	m := must(NewMetric(q, nil))
	for rank, values := range map[int][]float64{0: {4.7, 2.2, 0.5}, 2: {4.7, 2.2}, 5: {4.7, 2.2, 0.5, 1.7, 1.7}} {
		// Q·W = W·Λ, and Wᵀ·W = Λ^½.
		w, lambda := must(m.Map(rank)).W(), mat.NewDiagDense(len(values), values)
		var left, right, gram mat.Dense
		left.Mul(q, w)
		right.Mul(w, lambda)
		gram.Product(w.T(), w, w.T(), w)
		if off := testmat.RelativeError(&left, &right) + testmat.RelativeError(&gram, lambda); !(off < 1e-13) {
			t.Errorf("rank %d: off by %g", rank, off)
		}
	}
}

func TestMapInTheSpanMatchesTheFullOne(t *testing.T) {
	const n, d = 12, 90
	low, labels := sampleLogs(testmat.Rand(5), n, 3, d)
	low, labels = append(low, low[0]), append(labels, labels[0])
	w := must(linalg.NewWorkspace(nil))
	// The span has 24 directions. A rank of 25 takes one from outside, and so does that of 30, with no
	// attempt at the implicit basis. Which one changes no distance between these items.
	for rank, order := range map[int]int{6: 27, 25: 51, 30: 56, 70: d} {
		terms := []term{{items: partition.Range(0, len(low))}}
		if f, _, err := spanObjective(t.Context(), w, low, terms, rank, 20); err != nil || f.d != order {
			t.Fatalf("rank %d: the fit is of order %d, want %d; %v", rank, f.d, order, err)
		}
		for name, fit := range map[string]func(linalg.Collection) *Map{
			"labels": func(logs linalg.Collection) *Map {
				return must(FitMap(t.Context(), logs, labels, MapOptions{Rank: rank, MaxIterations: 8}))
			},
			"pairs": func(logs linalg.Collection) *Map {
				return must(FitMapPairs(t.Context(), logs, allPairs(labels)[n:], MapOptions{Rank: rank, MaxIterations: 8}))
			},
		} {
			var got, want mat.Dense
			if err := errors.Join(w.SqDistances(t.Context(), &got, must(fit(low).Transform(t.Context(), low)), nil),
				w.SqDistances(t.Context(), &want, must(fit(densify(low)).Transform(t.Context(), low)), nil)); err != nil {
				t.Fatal(err)
			}
			if off := testmat.RelativeError(&got, &want); !(off < 1e-7) {
				t.Errorf("rank %d, %s: the mapped distances are off by %g", rank, name, off)
			}
		}
	}
}

// One matrix of this order would take 3.2 GB.
func TestNothingOfTheFullOrderIsFormed(t *testing.T) {
	const d = 20_000
	low, labels := sampleLogs(testmat.Rand(6), 12, 3, d)
	low[3] = nudged(low[0], 1e-7)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for _, opts := range []Options{{}, {Eta: 1, Zeta: 0.3, Solver: Cyclic, Prior: mat.NewDiagDense(d, slices.Repeat([]float64{2}, d))}} {
		m := must(Fit(t.Context(), low, labels, opts))
		if got := must(must(NewClassifier(t.Context(), m, low, labels)).Predict(t.Context(), low)); !slices.Equal(got, labels) {
			t.Errorf("the gallery is labelled %v, want %v", got, labels)
		}
		if err := errors.Join(m.SqDistances(t.Context(), new(mat.Dense), low, nil), m.PairSqDistances(t.Context(), make([]float64, 66), low, allPairs(labels))); err != nil {
			t.Fatal(err)
		}
		must(m.Transform(t.Context(), low, 0))
	}
	for _, rank := range []int{5, 40} {
		must(must(FitMap(t.Context(), low, labels, MapOptions{Rank: rank})).Transform(t.Context(), low))
	}
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 8*d*d/4 {
		t.Errorf("%d MB were allocated", used>>20)
	}
}

func TestASpanTooLargeToHoldIsRefused(t *testing.T) {
	if room, _ := memory.Room(); room > 1e12 {
		t.Skip("this machine has room for it")
	}
	two, _ := sampleLogs(testmat.Rand(7), 2, 2, 200_000)
	pairs := make([]Pair, 25_000)
	for c := range pairs {
		pairs[c] = Pair{I: 2 * c, J: 2*c + 1}
	}
	_, err := FitPairs(t.Context(), slices.Repeat(two, len(pairs)), pairs, Options{})
	if _, ok := errors.AsType[*memory.Error](err); !ok || !strings.Contains(err.Error(), "order 100000") {
		t.Errorf("got %v", err)
	}
}
