package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/leml"
)

var lemlOptions = []option{
	positive("eta", "", "the weight of the pairs; chosen on the training data by default"),
	{name: "zeta", help: "the margin, in standard deviations; chosen likewise", wanted: "0 or a positive number", test: func(v float64) bool { return v >= 0 }},
	{name: "tol", usual: "0.0001", help: "the relative duality gap at which the exact solver stops", wanted: "between 0 and 1", test: func(v float64) bool { return v > 0 && v < 1 }},
	choice("solver", "the cyclic one is the paper's rule", "exact", "cyclic"),
	count("sweeps", "10", "of the cyclic solver"),
	count("rank", "", "the order of the mapped matrices; their own by default"),
}

var (
	lemlStep = &step{
		name: "leml", from: []Kind{SPD, symmetric}, to: SPD, learns: fromLabelsOrPairs, logs: always, givesLogs: true,
		help:    "Log-Euclidean metric learning. A following knn uses its distance, and other steps its map.",
		options: lemlOptions,
		new:     func(s setting) learner { return &lemlMetric{setting: s} },
	}
	// The map is saved, since Q has repeated eigenvalues and another machine may choose other eigenvectors.
	metricMapStep = &step{
		name: "map", to: SPD, learns: fromItems, givesLogs: true, options: lemlOptions,
		new: func(s setting) learner { return &metricMap{learnedMap{setting: s}} },
	}
)

// lemlMetric leaves the logarithms as they are, and gives them its distance.
type lemlMetric struct {
	setting
	*leml.Metric
}

func (s *lemlMetric) fit(ctx context.Context, x Items, t *training) (err error) {
	if rank := s.whole("rank"); rank > s.in.Dim {
		return fmt.Errorf("%w: rank %d is more than the order of the matrices, %d", ErrOption, rank, s.in.Dim)
	} else if rank != 0 {
		t.Parameters["rank"] = float64(rank)
	}
	opts := leml.Options{Engine: s.engine, Logged: true, Eta: s.number("eta"), Zeta: s.number("zeta"), Tol: s.number("tol"),
		Sweeps: s.whole("sweeps"), Seed: t.seed, Progress: t.progress}
	if s.text("zeta") != "" && opts.Zeta == 0 {
		opts.Zeta = math.SmallestNonzeroFloat64
	}
	if s.text("solver") == "cyclic" {
		opts.Solver = leml.Cyclic
	}
	if t.Pairs != nil {
		s.Metric, err = leml.FitPairs(ctx, x.SPD, t.Pairs, opts)
	} else {
		s.Metric, err = leml.Fit(ctx, x.SPD, t.Labels, opts)
	}
	if err != nil {
		return err
	}
	r := s.Report()
	if r.Zeta == math.SmallestNonzeroFloat64 {
		r.Zeta = 0
	}
	maps.Copy(t.Parameters, map[string]float64{"eta": r.Eta, "zeta": r.Zeta, "objective": r.Objective, "gap": r.Gap, "pairs": float64(r.Pairs)})
	t.Warnings, t.History = r.Warnings, r.History
	return nil
}

func (s *lemlMetric) arrays(a *archive) {
	var q *mat.SymDense
	var err error
	if !a.loading {
		q = s.Q()
	}
	if a.symmetric("Q", &q, s.in.Dim); a.loading {
		a.require(s.whole("rank") <= s.in.Dim, "it gives %d for rank, which can be at most %d", s.whole("rank"), s.in.Dim)
		s.Metric, err = leml.NewMetric(q, s.engine)
		a.check("Q", err)
	}
}

func (s *lemlMetric) transform(_ context.Context, x Items) (Items, error) { return x, nil }

func (s *lemlMetric) reshape(out *Shape) { out.space = s }

func (s *lemlMetric) mapTo(rank int) (*leml.Map, error) { return s.Map(cmp.Or(rank, s.whole("rank"))) }

func (s *lemlMetric) table(ctx context.Context, dst *mat.Dense, a, b Items) error {
	return cmp.Or(s.SqDistances(ctx, dst, a.SPD, b.SPD), mats.Roots(dst))
}

func (s *lemlMetric) pairs(ctx context.Context, dst []float64, x Items, pairs []Pair) error {
	return cmp.Or(s.PairSqDistances(ctx, dst, x.SPD, pairs), mats.Roots(mat.NewDense(1, len(dst), dst)))
}

// prepare makes repeated tables against one gallery cheaper.
func (s *lemlMetric) prepare(ctx context.Context, gallery Items) (tableFunc, error) {
	c, err := leml.NewClassifier(ctx, s.Metric, gallery.SPD, make([]int, gallery.Len()))
	return func(ctx context.Context, dst *mat.Dense, x Items) error {
		return cmp.Or(c.SqDistances(ctx, dst, x.SPD), mats.Roots(dst))
	}, err
}

// metricMap maps logarithms by the W of the metric before it.
type metricMap struct{ learnedMap }

func (s *metricMap) fit(context.Context, Items, *training) (err error) {
	s.Map, err = s.in.space.(mapper).mapTo(0)
	return err
}

func (s *metricMap) mapTo(rank int) (*leml.Map, error) {
	if rank == 0 || rank == s.rank() {
		return s.Map, nil
	}
	return s.in.space.(mapper).mapTo(rank)
}
