package fixedrank

import (
	"context"
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/linalg"
)

func TestBatchGradientsMatchFiniteDifferences(t *testing.T) {
	const r, d, h = 3, 8, 1e-6
	rng, w := testmat.Rand(1), must(linalg.NewWorkspace(nil))
	x, labels := hidden(rng, 15, d)
	u, rr := mat.DenseCopyOf(qf(testmat.Dense(rng, d, r)).T()), testmat.Dense(rng, r, r)
	l := must(newLoss(w.Kernels(), x, u, labelPairs(labels, 1000, 0)))
	for _, p := range []point{flatPoint{u}, newPolarPoint(w, u, rr, 0.3)} {
		l.at(p.factor())
		g := p.gradient(l.derivative())
		for range 10 {
			direction := testmat.Normal(rng, r*d)
			if len(g) > r*d {
				direction = append(direction, testmat.Sym(testmat.Dense(rng, r, r)).RawSymmetric().Data...)
			}
			slope := (l.at(p.moved(direction, h).factor()) - l.at(p.moved(direction, -h).factor())) / (2 * h)
			closeTo(t, "slope", scalar(floats.Dot(g, direction)), scalar(slope), 1e-6)
		}
	}
}

func TestFitFindsWhatPCAMisses(t *testing.T) {
	if testing.Short() {
		t.Skip("takes 140,000 online steps")
	}
	eachGeometry(t, func(t *testing.T, g Geometry) {
		for _, d := range []int{10, 100} {
			rng := testmat.Rand(2)
			x, labels := hidden(rng, 60, d)
			probes, truth := hidden(rng, 150, d)
			pca := must(PCA(t.Context(), x, 3, nil))
			if a := accuracy(t, pca, x, labels, probes, truth); !(a <= 0.6) {
				t.Fatalf("PCA alone gets %.2f", a)
			}
			for _, online := range []bool{false, true} {
				var done, total int
				m := must(Fit(t.Context(), x, labels, Options{Rank: 3, Geometry: g, Online: online, Progress: func(d, t int) { done, total = d, t }}))
				report := m.Report()
				if a := accuracy(t, m, x, labels, probes, truth); !(a >= 0.95) || !(report.Loss <= report.InitialLoss/2) {
					t.Errorf("d = %d, online %v: accuracy %.2f, %+v", d, online, a, report)
				}
				if done != total || done != report.Iterations || report.Pairs != 60*59/2 {
					t.Errorf("progress %d of %d, %+v", done, total, report)
				}
			}
		}
	})
}

func TestFitOnVariablesInUnlikeUnits(t *testing.T) {
	draw := func(seed uint64) (*mat.Dense, []int) {
		x, labels := hidden(testmat.Rand(seed), 60, 8)
		x.Apply(func(_, j int, v float64) float64 { return v * []float64{1e-3, 1e-2, 1, 10}[j%4] }, x)
		return x, labels
	}
	x, labels := draw(1)
	probes, truth := draw(2)
	eachGeometry(t, func(t *testing.T, g Geometry) {
		if a := accuracy(t, must(Fit(t.Context(), x, labels, Options{Rank: 3, Geometry: g})), x, labels, probes, truth); !(a >= 0.95) {
			t.Errorf("accuracy %.2f", a)
		}
	})
}

func TestFitIgnoresUnitsOriginAndWorkers(t *testing.T) {
	x, labels := hidden(testmat.Rand(3), 24, 40)
	eachGeometry(t, func(t *testing.T, g Geometry) {
		for _, online := range []bool{false, true} {
			opts := Options{Engine: engine("", 1), Rank: 2, Geometry: g, Online: online, MaxIterations: 5}
			want := must(Fit(t.Context(), x, labels, opts)).Factor()
			opts.Engine = engine("", 3)
			closeTo(t, "three workers", must(Fit(t.Context(), x, labels, opts)).Factor(), want, 0)
			for _, units := range []float64{1e-200, 1e-15, 1e15, 1e200} {
				var moved mat.Dense
				moved.Apply(func(_, j int, v float64) float64 { return units * (v + 100*float64(j)) }, x)
				closeTo(t, "other units", must(Fit(t.Context(), &moved, labels, opts)).Factor(), want, 1e-7)
			}
		}
	})
}

func TestBatchLambdaFreezesOnePart(t *testing.T) {
	x, labels := hidden(testmat.Rand(4), 24, 40)
	projector := full(must(PCA(t.Context(), x, 3, nil)).Factor())
	still := must(Fit(t.Context(), x, labels, Options{Rank: 3, Geometry: Polar, Lambda: new(0.0)}))
	closeTo(t, "subspace", mul(still.Factor(), projector), still.Factor(), 1e-10)
	rigid := must(Fit(t.Context(), x, labels, Options{Rank: 3, Geometry: Polar, Lambda: new(1.0)}))
	closeTo(t, "RᵀR", full(rigid.Factor().T()), mats.Eye(3, 3), 1e-10)
	for _, m := range []*Metric{still, rigid} {
		if r := m.Report(); !(r.Loss < r.InitialLoss) {
			t.Errorf("nothing was learned: %+v", r)
		}
	}
}

func TestFitPairsMatchesFit(t *testing.T) {
	x, labels := hidden(testmat.Rand(5), 12, 7)
	var pairs []Pair
	for i := range labels {
		for j := i + 1; j < len(labels); j++ {
			pairs = append(pairs, Pair{i, j, labels[i] == labels[j]})
		}
	}
	m := must(FitPairs(t.Context(), x, pairs, Options{}))
	closeTo(t, "factor", m.Factor(), must(Fit(t.Context(), x, labels, Options{})).Factor(), 0)
	if rank, _ := m.Dims(); rank != 7 {
		t.Errorf("the default rank is %d for 7 variables", rank)
	}
}

func TestSketchedStartMatchesPCA(t *testing.T) {
	x, _ := hidden(testmat.Rand(6), 50, 70)
	w := must(linalg.NewWorkspace(nil))
	span, start, err := principalStart(t.Context(), w, x, Options{Rank: 4}, 10)
	if err != nil {
		t.Fatal(err)
	}
	closeTo(t, "projector", full(span.lift(w.Kernels(), start)), full(must(PCA(t.Context(), x, 4, nil)).Factor()), 1e-8)
	thin := mul(x.Slice(0, 50, 0, 2), x.Slice(0, 2, 0, 70))
	if _, _, err := principalStart(t.Context(), w, thin, Options{Rank: 4}, 10); !errors.Is(err, ErrRank) {
		t.Errorf("rank 4 of data that spans 2: %v", err)
	}
}

func TestFitErrors(t *testing.T) {
	good, labels := []float64{0, 0, 1, 1, 2, 2, 4, 4}, []int{0, 0, 1, 1}
	for name, c := range map[string]struct {
		data   []float64
		labels []int
		opts   Options
		want   error
	}{
		"NaN":              {[]float64{0, 0, 1, 1, 2, math.NaN(), 4, 4}, labels, Options{}, linalg.ErrNotFinite},
		"equal items":      {make([]float64, 8), labels, Options{}, ErrRank},
		"beyond the span":  {good, labels, Options{Rank: 2}, ErrRank},
		"beyond the shape": {good, labels, Options{Rank: 1 << 30}, ErrRank},
		"one class":        {good, []int{1, 1, 1, 1}, Options{}, ErrPairs},
		"no class of two":  {good, []int{1, 2, 3, 4}, Options{}, ErrPairs},
		"long step":        {good, labels, Options{Online: true, Step: 50}, ErrDiverged},
	} {
		if _, err := Fit(t.Context(), mat.NewDense(4, 2, c.data), c.labels, c.opts); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
	x, labels := hidden(testmat.Rand(7), 30, 8)
	for _, online := range []bool{false, true} {
		ctx, cancel := context.WithCancel(t.Context())
		if _, err := Fit(ctx, x, labels, Options{Online: online, Progress: func(int, int) { cancel() }}); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled: %v", err)
		}
		cancel()
	}
}

// Random labels and repeated items leave demands that no metric can meet.
func TestFitSurvivesContradictions(t *testing.T) {
	rng := testmat.Rand(8)
	for trial := range 60 {
		n, d := 5+rng.IntN(10), 1+rng.IntN(15)
		x, labels := testmat.Dense(rng, n, d), make([]int, n)
		for i := 2; i < n; i++ {
			labels[i] = rng.IntN(3)
		}
		labels[1] = 1
		x.SetRow(1, x.RawRowView(0))
		m, err := Fit(t.Context(), x, labels, Options{Geometry: Geometry(trial % 2), Online: trial%3 == 0, Rank: min(d, 1+trial%5%3)})
		if err != nil {
			t.Fatalf("trial %d: %v", trial, err)
		}
		if r := m.Report(); !allFinite(m.factor.RawMatrix().Data) || trial%3 != 0 && !(r.Loss <= r.InitialLoss) {
			t.Errorf("trial %d: %+v", trial, r)
		}
	}
}
