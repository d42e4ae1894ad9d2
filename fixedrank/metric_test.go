package fixedrank

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/linalg"
)

func TestMetricMatchesItsDefinition(t *testing.T) {
	const n, d = 70, 9
	rng := testmat.Rand(1)
	f, centre, x := testmat.Dense(rng, 3, d), testmat.Normal(rng, d), testmat.Dense(rng, d, n).T()
	m := must(NewMetric(centre, f, nil))
	wantY, want := mat.NewDense(n, 3, nil), mat.NewDense(n, n, nil)
	for i := range n {
		a := mat.Row(nil, i, x)
		wantY.SetRow(i, mul(f, plus(column(a), -1, column(centre))).RawMatrix().Data)
		for j := range n {
			want.Set(i, j, quadratic(f, floats.SubTo(make([]float64, d), a, mat.Row(nil, j, x))))
		}
	}
	f.Zero() // the metric has its own copy
	var y, all, cross, gallery mat.Dense
	pair := make([]float64, 1)
	if err := errors.Join(
		m.Transform(t.Context(), &y, x),
		must(NewMetric(m.Center(), m.Factor(), nil)).SqDistances(t.Context(), &all, x, nil),
		m.SqDistances(t.Context(), &cross, x, mat.DenseCopyOf(x).Slice(0, 5, 0, d)),
		m.PairSqDistances(t.Context(), pair, x, []Pair{{I: 3, J: 68}}),
		must(NewClassifier(t.Context(), m, x, make([]int, n), 1)).SqDistances(t.Context(), &gallery, x),
	); err != nil {
		t.Fatal(err)
	}
	closeTo(t, "transform", &y, wantY, 1e-14)
	closeTo(t, "all pairs", &all, want, 1e-13)
	closeTo(t, "two sets", &cross, want.Slice(0, n, 0, 5), 1e-13)
	closeTo(t, "gallery", &gallery, want, 1e-13)
	closeTo(t, "one pair", column(pair), scalar(want.At(3, 68)), 1e-13)
}

func TestMetricErrors(t *testing.T) {
	m := must(NewMetric(nil, scalar(1), nil))
	for v, want := range map[float64]error{math.Inf(1): linalg.ErrNotFinite, 1e200: linalg.ErrOverflow} {
		if err := m.SqDistances(t.Context(), new(mat.Dense), column([]float64{0, v}), nil); !errors.Is(err, want) || !strings.Contains(err.Error(), "item 1") {
			t.Errorf("%g: %v", v, err)
		}
	}
	_, centre := NewMetric([]float64{math.NaN()}, scalar(1), nil)
	_, factor := NewMetric(nil, scalar(math.NaN()), nil)
	_, shape := NewMetric([]float64{1, 2}, scalar(1), nil)
	_, empty := NewMetric(nil, new(mat.Dense), nil)
	_, neighbours := NewClassifier(t.Context(), m, scalar(1), []int{0}, 2)
	pair := m.PairSqDistances(t.Context(), []float64{0}, scalar(1), []Pair{{I: 0, J: 1}})
	if i := slices.Index([]error{centre, factor, shape, empty, neighbours, pair}, nil); i >= 0 {
		t.Errorf("case %d is accepted", i)
	}
}

func TestMistakesHaveTheirCause(t *testing.T) {
	ctx, x, labels := t.Context(), column([]float64{0, 1, 5, 7}), []int{0, 0, 1, 1}
	m := must(NewMetric(nil, scalar(1), nil))
	errOf := func(_ any, err error) error { return err }
	for i, c := range [][2]error{
		{errOf(Fit(ctx, x, labels[1:], Options{})), ErrLabels},
		{errOf(NewClassifier(ctx, m, x, nil, 1)), ErrLabels},
		{errOf(NewClassifier(ctx, m, x, labels, 5)), ErrOption},
		{errOf(Fit(ctx, x, labels, Options{MaxIterations: -1})), ErrOption},
		{errOf(Fit(ctx, x, labels, Options{MaxPairs: 1})), ErrOption},
		{errOf(Fit(ctx, x, labels, Options{Geometry: 9})), ErrOption},
		{errOf(NewLMS(1, OnlineOptions{Step: -1})), ErrOption},
		{m.Transform(ctx, new(mat.Dense), x.T()), ErrDim},
		{m.Transform(ctx, new(mat.Dense), new(mat.Dense)), ErrDim},
		{m.SqDistances(ctx, new(mat.Dense), x, (*mat.Dense)(nil)), nil},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("case %d: got %v, want %v", i, c[0], c[1])
		}
	}
}

func TestVotes(t *testing.T) {
	m := must(NewMetric(nil, scalar(1), nil))
	gallery, labels := column([]float64{9, 0, 3, 2, 9}), []int{4, -1, 7, 7, 5}
	for k, want := range map[int][]int{1: {-1, 4}, 2: {-1, 4}, 3: {7, 4}, 4: {7, 7}} {
		probes := column(slices.Repeat([]float64{0.5, 8}, 100))
		got := must(must(NewClassifier(t.Context(), m, gallery, labels, k)).Predict(t.Context(), probes))
		if !slices.Equal(got, slices.Repeat(want, 100)) {
			t.Errorf("%d neighbours: got %v, want %v", k, got[:2], want)
		}
	}
}
