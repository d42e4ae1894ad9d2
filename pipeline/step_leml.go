package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/neighbors"
	"github.com/spdkit/spdkit/leml"
	"github.com/spdkit/spdkit/linalg"
)

// LEML is [leml.Fit]. A following KNN without a Metric uses its distance, and any other step its map.
type LEML struct {
	Eta          float64
	Zeta         *float64 // Nil means that it is chosen, and 0 that there is no margin.
	Tol          float64
	Solver       leml.Solver
	Sweeps, Rank int
}

// Declare implements [Step].
func (l *LEML) Declare(Kind) Declaration {
	return Declaration{
		Name: "leml", From: []Kind{SPD, Symmetric}, To: SPD, Learns: FromLabelsOrPairs, Traits: TakesLogs | GivesLogs | RecordsHistory,
		Help: "Log-Euclidean metric learning. A following knn uses its distance, and other steps its map.",
		Options: []Option{
			positive(&l.Eta, "eta", 0, "the weight of the pairs; chosen on the training data by default"),
			optional(&l.Zeta, Number(new(0.0), "zeta", 0, "the margin, in standard deviations; chosen likewise", "0 or a positive number", func(v float64) bool { return v >= 0 })),
			Number(&l.Tol, "tol", 1e-4, "the relative duality gap at which the exact solver stops", "between 0 and 1", func(v float64) bool { return v > 0 && v < 1 }),
			Choice(&l.Solver, "solver", "the cyclic one is the paper's rule", leml.Exact, leml.Cyclic),
			Count(&l.Sweeps, "sweeps", 10, "of the cyclic solver"),
			Count(&l.Rank, "rank", 0, "the order of the mapped matrices; by default their own or, beyond 2048, that of the training span"),
		},
		New: func(s Setting) Learner { return &lemlMetric{Setting: s, LEML: l} },
		// The map is saved, since Q has repeated eigenvalues and another machine may choose other eigenvectors.
		mapping: &Declaration{Name: "map", To: SPD, Learns: FromItems, Traits: GivesLogs, New: func(s Setting) Learner {
			return &metricMap{learnedMap{Setting: s, rank: s.In.space.(*lemlMetric).mappedOrder()}}
		}},
	}
}

// lemlMetric leaves the logarithms as they are, and gives them its distance.
type lemlMetric struct {
	Setting
	*LEML
	fitted *leml.Metric
}

func (s *lemlMetric) Fit(ctx context.Context, x Items, t *Training) (err error) {
	if s.Rank > s.In.Dim {
		return fmt.Errorf("%w: rank %d is more than the order of the matrices, %d", ErrOption, s.Rank, s.In.Dim)
	} else if s.Rank != 0 {
		t.Parameters["rank"] = float64(s.Rank)
	}
	opts := leml.Options{Engine: s.Engine, Logged: true, Eta: s.Eta, Tol: s.Tol, Solver: s.Solver, Sweeps: s.Sweeps, Seed: t.Seed, Progress: t.Progress}
	if s.Zeta != nil {
		opts.Zeta = max(*s.Zeta, math.SmallestNonzeroFloat64) // Package leml takes 0 to mean none given.
	}
	if t.Pairs != nil {
		s.fitted, err = leml.FitPairs(ctx, x.SPD, t.Pairs, opts)
	} else {
		s.fitted, err = leml.Fit(ctx, x.SPD, t.Labels, opts)
	}
	if err != nil {
		return err
	}
	r := s.fitted.Report()
	maps.Copy(t.Parameters, map[string]float64{"eta": r.Eta, "zeta": *cmp.Or(s.Zeta, &r.Zeta), "objective": r.Objective, "gap": r.Gap, "pairs": float64(r.Pairs)})
	t.Warnings, t.History = r.Warnings, r.History
	return nil
}

// Arrays moves Q in the form that the metric holds it in.
func (s *lemlMetric) Arrays(a *Archive) {
	var q mat.Symmetric
	if compact := held(a, s.fitted.Compact); a.has("Q_scalars", compact != nil) {
		var list linalg.Collection = linalg.LowRanks{compact}
		a.Matrices("Q", &list, 1, s.In.Dim)
		q = list.Matrix(0)
	} else {
		dense := held(a, s.fitted.Q)
		a.Symmetric("Q", &dense, s.In.Dim)
		q = dense
	}
	if a.Loading() {
		a.Require(s.Rank <= s.In.Dim, "it gives %d for rank, which can be at most %d", s.Rank, s.In.Dim)
		var err error
		s.fitted, err = leml.NewMetric(q, s.Engine)
		a.check("Q", err)
	}
}

// mappedOrder returns the order of the matrices that the step's map gives.
func (s *lemlMetric) mappedOrder() int {
	if compact := s.fitted.Compact(); compact != nil {
		return cmp.Or(s.Rank, compact.Rank())
	}
	return cmp.Or(s.Rank, s.In.Dim)
}

func (s *lemlMetric) Transform(_ context.Context, x Items) (Items, error) { return x, nil }

func (s *lemlMetric) Reshape(out *Shape) { out.space = s }

func (s *lemlMetric) mapTo(rank int) (*leml.Map, error) { return s.fitted.Map(cmp.Or(rank, s.Rank)) }

func (s *lemlMetric) table(ctx context.Context, dst *mat.Dense, a, b Items) error {
	return cmp.Or(s.fitted.SqDistances(ctx, dst, a.SPD, b.SPD), mats.Roots(dst))
}

func (s *lemlMetric) pairs(ctx context.Context, dst []float64, x Items, pairs []Pair) error {
	return cmp.Or(s.fitted.PairSqDistances(ctx, dst, x.SPD, pairs), mats.Roots(mat.NewDense(1, len(dst), dst)))
}

// search returns the vote of a rule among a gallery, under the metric.
func (s *lemlMetric) search(ctx context.Context, gallery linalg.Collection, rule *neighbors.Rule) (searchFunc, error) {
	c, err := leml.NewClassifier(ctx, s.fitted, gallery, make([]int, gallery.Len()))
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, scores *mat.Dense, x linalg.Collection) ([]int, error) {
		return rule.Predict(ctx, scores, x.Len(), func(dst *mat.Dense, lo, hi int) error {
			return linalg.Renumber(cmp.Or(c.SqDistances(ctx, dst, x.Range(lo, hi)), mats.Roots(dst)), func(i int) int { return lo + i })
		})
	}, nil
}

// metricMap maps logarithms by the W of the metric before it.
type metricMap struct{ learnedMap }

func (s *metricMap) Fit(context.Context, Items, *Training) (err error) {
	s.fitted, err = s.In.space.(mapper).mapTo(0)
	return err
}

func (s *metricMap) mapTo(rank int) (*leml.Map, error) {
	if rank == 0 || rank == s.rank {
		return s.fitted, nil
	}
	return s.In.space.(mapper).mapTo(rank)
}
