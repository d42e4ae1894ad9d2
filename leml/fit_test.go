package leml

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

func TestExactSolverReachesTheOptimum(t *testing.T) {
	eachBackend(t, func(t *testing.T, e *kernels.Engine) {
		for seed, c := range []struct {
			n, d  int
			eta   float64
			prior bool
		}{{9, 30, 10, false}, {9, 30, 1e4, true}, {60, 4, 10, false}, {60, 5, 100, true}, {12, 2, 1e-6, false}} {
			rng := testmat.Rand(uint64(seed))
			low, labels := sampleLogs(rng, c.n, 3, c.d)
			dense, prior := densify(low), identity(c.d, 0).sym()
			opts := Options{Engine: e, Eta: c.eta, Zeta: 0.4, Tol: 1e-12}
			if c.prior {
				prior = testmat.SPD(rng, c.d)
				opts.Prior = prior
			}
			for _, logs := range []linalg.Collection{low, dense} {
				m := must(Fit(t.Context(), logs, labels, opts))
				r := m.Report()
				p, stationarity := naiveObjective(dense, allPairs(labels), m.Q(), prior, c.eta, 0.4)
				if !r.Converged || len(r.Warnings) > 0 || !(math.Abs(r.Objective-p) <= 1e-9*p+1e-14) || !(stationarity <= 1e-4*math.Sqrt(p)) {
					t.Fatalf("%+v, %T: gap %g, P %g against %g, gradient %g, %v", c, logs, r.Gap, r.Objective, p, stationarity, r.Warnings)
				}
				for i, step := range r.History {
					if bound := step.Objective * (1 - step.Gap); !(bound <= r.Objective*(1+1e-10)) || !(step.Objective >= r.Objective*(1-1e-10)) {
						t.Fatalf("%+v: step %d puts the optimum %g between %g and %g", c, i, r.Objective, bound, step.Objective)
					}
				}
			}
		}
	})
}

func TestCyclicFollowsThePapersRule(t *testing.T) {
	const d, eta, zeta = 10, 2.0, 0.3
	rng := testmat.Rand(1)
	low, labels := sampleLogs(rng, 6, 2, d)
	dense, list, prior := densify(low), allPairs(labels), testmat.SPD(rng, d)
	start, duals, slacks, order := make([]float64, len(list)), make([]float64, len(list)), make([]float64, len(list)), make([]int, len(list))
	for c, p := range list {
		start[c], order[c] = traceOfProduct(prior, squaredDifference(dense.At(p.I), dense.At(p.J))), c
	}
	rho, tau := stat.PopMeanStdDev(start, nil)
	want, shuffler := mat.DenseCopyOf(prior), seeded(7)
	for sweep := range 3 {
		shuffler.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		for _, c := range order {
			a, sign := squaredDifference(dense.At(list[c].I), dense.At(list[c].J)), -1.0
			if list[c].Same {
				sign = 1
			}
			if sweep == 0 {
				slacks[c] = rho - sign*zeta*tau
			}
			p := traceOfProduct(want, a)
			alpha := min(duals[c], sign*eta/(eta+1)*(1/p-1/slacks[c]))
			duals[c], slacks[c] = duals[c]-alpha, eta*slacks[c]/(eta+sign*alpha*slacks[c])
			var step mat.Dense
			step.Product(want, a, want)
			step.Scale(sign*alpha/(1-sign*alpha*p), &step)
			want.Add(want, &step)
		}
	}
	eachBackend(t, func(t *testing.T, e *kernels.Engine) {
		for _, logs := range []linalg.Collection{low, dense} {
			m := must(FitPairs(t.Context(), logs, list, Options{Engine: e, Eta: eta, Zeta: zeta, Prior: prior, Solver: Cyclic, Sweeps: 3, Seed: 7}))
			p, _ := naiveObjective(dense, list, m.Q(), prior, eta, zeta)
			if r, off := m.Report(), testmat.RelativeError(m.Q(), want); !(off <= 1e-11) || !(math.Abs(r.Objective-p) <= 1e-10*p) || len(r.History) != 4 {
				t.Errorf("%T: Q is off by %g; P is %g, want %g; %d steps", logs, off, r.Objective, p, len(r.History))
			}
		}
	})
}

func TestDefaultsLearnAUsefulMetric(t *testing.T) {
	rng := testmat.Rand(2)
	gallery, labels := sampleLogs(rng, 30, 5, 12)
	probes, truth := sampleLogs(rng, 200, 5, 12)
	errorsOf := func(m *Metric) (wrong int) {
		for i, label := range must(must(NewClassifier(t.Context(), m, gallery, labels)).Predict(t.Context(), probes)) {
			if label != truth[i] {
				wrong++
			}
		}
		return wrong
	}
	plain := errorsOf(must(NewMetric(identity(12, 0).sym(), nil)))
	var shown []int
	progress := func(done, total int) { shown = append(shown, done-total) }
	for name, m := range map[string]*Metric{
		"labels":     must(Fit(t.Context(), gallery, labels, Options{Progress: progress})),
		"pairs":      must(FitPairs(t.Context(), gallery, allPairs(labels), Options{})),
		"given zeta": must(Fit(t.Context(), gallery, labels, Options{Zeta: 0.25})),
		"given eta":  must(Fit(t.Context(), gallery, labels, Options{Eta: 3})),
	} {
		r := m.Report()
		if wrong := errorsOf(m); !r.Converged || 2*wrong >= plain || name == "given zeta" && r.Zeta != 0.25 || name == "given eta" && r.Eta != 3 {
			t.Errorf("%s: %d errors against %d without learning, at eta %g and zeta %g, gap %g", name, wrong, plain, r.Eta, r.Zeta, r.Gap)
		}
	}
	if !slices.IsSorted(shown) || len(shown) < 3 || shown[len(shown)-1] != 0 {
		t.Errorf("progress ran %v short of the total", shown)
	}
}

func TestSameResultAtAnyWorkerCountAndScale(t *testing.T) {
	low, labels := sampleLogs(testmat.Rand(3), 24, 3, 70)
	for _, logs := range []linalg.Collection{low, densify(low)} {
		var first *mat.SymDense
		for _, workers := range []int{1, 2, 5} {
			e := must(kernels.NewEngine(kernels.Options{Workers: workers}))
			q := must(Fit(t.Context(), logs, labels, Options{Engine: e, Eta: 1, Zeta: 0.5})).Q()
			if first == nil {
				first = q
			} else if e.Backend() != "openblas" && !mat.Equal(q, first) {
				t.Errorf("%T: %d workers change Q", logs, workers)
			}
		}
	}
	// Scaling the SPD matrices adds a multiple of I to every logarithm.
	opts, shifted := Options{Eta: 1, Zeta: 0.5, Tol: 1e-12}, densify(low)
	for i := range shifted.Len() {
		for j := range shifted.Dim() {
			shifted.At(i).SetSym(j, j, shifted.At(i).At(j, j)+math.Log(1e-14))
		}
	}
	if off := testmat.RelativeError(must(Fit(t.Context(), shifted, labels, opts)).Q(), must(Fit(t.Context(), low, labels, opts)).Q()); off > 1e-6 {
		t.Errorf("scaling the matrices changes Q by %g", off)
	}
}

func TestEdgesThatWork(t *testing.T) {
	low, labels := sampleLogs(testmat.Rand(4), 8, 2, 6)
	twins := append(low[:8:8], low[0], low[1])
	for _, c := range []struct {
		name    string
		logs    linalg.Collection
		labels  []int
		opts    Options
		pairs   int
		warning string
	}{
		{"one pair, so no deviation", low[:2], []int{0, 1}, Options{}, 1, "too few pairs"},
		{"classes of one", low[:4], []int{0, 1, 2, 3}, Options{}, 6, "too few pairs"},
		{"any labels", low[:3], []int{-5, 1 << 30, -5}, Options{Eta: 1, Zeta: math.SmallestNonzeroFloat64}, 3, ""},
		{"identical items", twins, append(labels[:8:8], 0, 0), Options{Eta: 1, Zeta: 0.1}, 43, "items 1 and 9 are identical"},
		{"order one", must(linalg.NewBatch(4, 1, []float64{0, 1, 5, 6})), []int{0, 0, 1, 1}, Options{Eta: 1, Zeta: 0.5}, 6, ""},
		{"a sample of pairs", low, labels, Options{Eta: 1, Zeta: 0.1, MaxPairs: 10}, 10, ""},
		{"stopping short", low, labels, Options{Eta: 100, Zeta: 0.5, MaxEvaluations: 2}, 28, "stopped short after 2"},
	} {
		m, err := Fit(t.Context(), c.logs, c.labels, c.opts)
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		r := m.Report()
		warnings := strings.Join(r.Warnings, "\n")
		if r.Pairs != c.pairs || !strings.Contains(warnings, c.warning) || (warnings == "") != (c.warning == "") || r.Converged == (c.opts.MaxEvaluations > 0) {
			t.Errorf("%s: %+v", c.name, r)
		}
	}
}

func TestErrors(t *testing.T) {
	low, labels := sampleLogs(testmat.Rand(5), 6, 2, 3)
	broken := densify(low)
	broken.At(4).SetSym(0, 1, math.Inf(1))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	failure := func(_ *Metric, err error) error { return err }
	with := func(opts Options) error { return failure(Fit(t.Context(), low, labels, opts)) }
	for i, c := range []struct{ got, want error }{
		{failure(Fit(t.Context(), low, make([]int, 6), Options{})), ErrPairs},
		{failure(Fit(t.Context(), linalg.LowRanks{}, nil, Options{})), ErrPairs},
		{failure(Fit(t.Context(), linalg.LowRanks{low[0], low[0]}, []int{0, 1}, Options{})), ErrPairs},
		{failure(FitPairs(t.Context(), low, nil, Options{})), ErrPairs},
		{failure(FitPairs(t.Context(), low, []Pair{{0, 6, false}}, Options{})), ErrPairs},
		{failure(Fit(t.Context(), broken, labels, Options{})), linalg.ErrNotFinite},
		{failure(Fit(t.Context(), must(linalg.NewBatch(3, 1, []float64{0, 1e80, 3e80})), []int{0, 0, 1}, Options{})), linalg.ErrOverflow},
		{failure(Fit(t.Context(), low, labels[1:], Options{})), ErrLabels},
		{failure(FitPairs(t.Context(), nil, []Pair{{0, 1, false}}, Options{})), ErrPairs},
		{failure(Fit(cancelled, low, labels, Options{})), context.Canceled},
		{with(Options{Prior: mat.NewSymDense(3, nil)}), linalg.ErrNotPositiveDefinite},
		{with(Options{Eta: -1}), ErrOption},
		{with(Options{Zeta: math.NaN()}), ErrOption},
		{with(Options{Tol: 2}), ErrOption},
		{with(Options{Solver: 9}), ErrOption},
		{with(Options{Sweeps: -1}), ErrOption},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("case %d: got %v, want %v", i, c.got, c.want)
		}
	}
	_, advice, _ := strings.Cut(fmt.Sprint(with(Options{Zeta: 50})), "the largest usable zeta is ")
	var zeta float64
	if _, err := fmt.Sscan(advice, &zeta); err != nil {
		t.Fatal("no usable zeta is stated")
	}
	if below, above := with(Options{Eta: 1e-3, Zeta: zeta}), with(Options{Eta: 1e-3, Zeta: zeta * 1.002}); below != nil || !errors.Is(above, ErrOption) {
		t.Errorf("zeta %g gave %v, and a little more %v", zeta, below, above)
	}
}

func TestLabelPairs(t *testing.T) {
	rng := testmat.Rand(6)
	for range 200 {
		labels := make([]int, 2+rng.IntN(20))
		for i, classes := 0, 1+rng.IntN(12); i < len(labels); i++ {
			labels[i] = rng.IntN(classes)
		}
		all, limit := allPairs(labels), 2+rng.IntN(100)
		got := labelPairs(labels, limit, rng)
		sameIn := func(list []Pair) int {
			return len(slices.DeleteFunc(slices.Clone(list), func(p Pair) bool { return !p.Same }))
		}
		if len(slices.Compact(slices.Clone(got))) != min(limit, len(all)) || len(all) <= limit && !slices.Equal(got, all) ||
			slices.ContainsFunc(got, func(p Pair) bool { return !slices.Contains(all, p) }) || sameIn(got) < min(sameIn(all), limit/2) {
			t.Fatalf("labels %v, limit %d: %v", labels, limit, got)
		}
	}
}

func TestTuningAtALargeOrder(t *testing.T) {
	logs, labels := sampleLogs(testmat.Rand(3), 24, 3, largeOrder)
	tuned := must(Fit(t.Context(), logs, labels, Options{})).Report()
	given := must(Fit(t.Context(), logs, labels, Options{Eta: tuned.Eta, Zeta: tuned.Zeta})).Report()
	if !tuned.Converged || tuned.Objective != given.Objective {
		t.Errorf("P is %v with a gap of %g, and %v with the same eta and zeta given", tuned.Objective, tuned.Gap, given.Objective)
	}
	// Learning removes the noise, so the weakest candidate must lose.
	if weight := tuned.Eta * float64(len(allPairs(labels))); weight <= leastWeight {
		t.Errorf("chose eta·pairs = %g", weight)
	}
}
