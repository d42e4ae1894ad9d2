package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify"
	"github.com/spdkit/spdkit/internal/neighbors"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// KNN is a vote among the nearest training items, as in [classify.NewKNN].
type KNN struct {
	Neighbors int
	Metric    *spd.Metric // Nil means the distance that the step before has learned, or else spd.Riemann.
}

// Declare implements [Step].
func (k *KNN) Declare(in Kind) Declaration {
	m := *cmp.Or(k.Metric, new(spd.Riemann))
	d := Declaration{
		Name: "knn", From: anyFlat, To: Scores, Learns: FromLabelsOrPairs, Help: "A vote among the nearest training items.",
		Traits: keepsDistance.when(k.Metric == nil) | TakesLogs.when(m == spd.LogEuclid) | metricTraits(m), metric: &m,
		Options: []Option{
			Count(&k.Neighbors, "neighbors", 1, "how many vote"),
			optional(&k.Metric, Choice(&m, "metric", "for SPD matrices; by default the distance that the step before has learned, or else riemann", spd.Metrics()...)),
		},
		New: func(s Setting) Learner { return &knn{Setting: s, space: spaceOf(s.In, m, s.Engine), k: k.Neighbors} },
	}
	if in != SPD && k.Metric != nil && m != spd.Euclid {
		d.Err = fmt.Errorf("the metric %s needs SPD matrices, not %s", m, in.Noun())
	}
	return d
}

type knn struct {
	Setting
	space   space
	k       int
	gallery Items
	labels  []int
	rule    *neighbors.Rule

	mu     sync.Mutex
	search searchFunc // built on first use, since it may be large, and again if that failed
}

type searchFunc func(ctx context.Context, dst *mat.Dense, x linalg.Collection) (labels []int, err error)

func (s *knn) Fit(ctx context.Context, x Items, t *Training) (err error) {
	if t.Labels == nil {
		return nil
	}
	s.gallery, s.labels = x.Select(partition.Range(0, x.Len())), slices.Clone(t.Labels)
	t.Parameters["neighbors"] = float64(s.k)
	return s.settle(ctx)
}

// settle checks the gallery, and makes its rule.
func (s *knn) settle(ctx context.Context) (err error) {
	s.rule, err = neighbors.New(s.labels, s.k)
	if m, ok := s.space.(manifold); ok && err == nil {
		return m.metric.Check(ctx, s.gallery.SPD, s.Engine)
	}
	return err
}

func (s *knn) Arrays(a *Archive) {
	if s.Classes == 0 {
		return
	}
	if a.labels(&s.labels, s.Classes); s.In.Kind == Vectors {
		a.Matrix("gallery", &s.gallery.Vectors, len(s.labels), s.In.Dim)
	} else {
		a.Matrices("gallery", &s.gallery.SPD, len(s.labels), s.In.Dim)
	}
	if a.Loading() {
		a.check("gallery", s.settle(a.ctx))
	}
}

func (s *knn) Meaning() string {
	if s.rule.Shares {
		return "the class's share of the nearest neighbours"
	}
	return nearestItem
}

func (s *knn) Score(ctx context.Context, dst *mat.Dense, x Items) (labels []int, err error) {
	if x.Vectors != nil {
		return with(s.Setting, func(w *linalg.Workspace) ([]int, error) {
			return s.rule.Among(ctx, w.Kernels(), dst, x.Vectors, s.gallery.Vectors)
		})
	}
	search, err := s.prepare(ctx)
	if err != nil {
		return nil, err
	}
	return search(ctx, dst, x.SPD)
}

func (s *knn) prepare(ctx context.Context) (_ searchFunc, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.search != nil {
		return s.search, nil
	}
	if learned, ok := s.space.(*lemlMetric); ok {
		s.search, err = learned.search(ctx, s.gallery.SPD, s.rule)
		return s.search, err
	}
	c, err := classify.NewKNN(ctx, s.gallery.SPD, s.labels, classify.KNNOptions{Engine: s.Engine, Metric: s.space.(manifold).metric, Neighbors: s.k})
	if err == nil {
		s.search = c.Scores
	}
	return s.search, err
}
