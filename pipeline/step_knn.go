package pipeline

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/neighbors"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

var knnStep = &step{
	name: "knn", from: anyFlat, to: scores, learns: fromLabelsOrPairs,
	help: "A vote among the nearest training items.",
	options: []option{
		count("neighbors", "1", "how many vote"),
		{name: "metric", choices: metricOption(func(spd.Metric) bool { return true }).choices,
			help: "for SPD matrices; by default the distance that the step before has learned, or else riemann"},
	},
	logs: func(c call, in Shape) bool { return c.text("metric") == "" && in.logged || c.metric() == spd.LogEuclid },
	check: func(c call, in Shape) error {
		if in.Kind != SPD && c.text("metric") != "" && c.metric() != spd.Euclid {
			return fmt.Errorf("the metric %s needs SPD matrices, not %s", c.metric(), in.Kind.Noun())
		}
		return nil
	},
	new: func(s setting) learner { return &knn{setting: s} },
}

type knn struct {
	setting
	gallery Items
	labels  []int
	rule    *neighbors.Rule

	mu     sync.Mutex
	search searchFunc // built on first use, and again if that failed
}

type (
	searchFunc func(ctx context.Context, dst *mat.Dense, x Items) (labels []int, err error)
	tableFunc  func(ctx context.Context, dst *mat.Dense, x Items) error
)

func (s *knn) measure() space {
	if s.in.Kind == SPD && !s.in.logged {
		return manifold{s.metric(), s.engine}
	}
	return spaceOf(s.in, s.engine)
}

func (s *knn) fit(ctx context.Context, x Items, t *training) (err error) {
	if t.Labels == nil {
		return nil
	}
	s.gallery, s.labels = x.Select(partition.Range(0, x.Len())), slices.Clone(t.Labels)
	t.Parameters["neighbors"] = s.number("neighbors")
	return s.settle(ctx)
}

// settle checks the gallery, and makes its rule.
func (s *knn) settle(ctx context.Context) (err error) {
	if s.rule, err = neighbors.New(s.labels, s.whole("neighbors")); err != nil {
		return err
	}
	if m, ok := s.measure().(manifold); ok {
		return m.metric.Check(ctx, s.gallery.SPD, s.engine)
	}
	return nil
}

func (s *knn) arrays(a *archive) {
	if s.classes == 0 {
		return
	}
	if a.labels(&s.labels, s.classes); s.in.Kind == Vectors {
		a.matrix("gallery", &s.gallery.Vectors, len(s.labels), s.in.Dim)
	} else {
		a.matrices("gallery", &s.gallery.SPD, len(s.labels), s.in.Dim)
	}
	if a.loading {
		a.check("gallery", s.settle(a.ctx))
	}
}

func (s *knn) meaning() string {
	if s.rule.Shares {
		return "the class's share of the nearest neighbours"
	}
	return nearestItem
}

const nearestItem = "minus the distance to the class's nearest gallery item"

func (s *knn) score(ctx context.Context, dst *mat.Dense, x Items) (labels []int, err error) {
	s.mu.Lock()
	if s.search == nil {
		s.search, err = s.prepare(ctx)
	}
	search := s.search
	if s.mu.Unlock(); err != nil {
		return nil, err
	}
	return search(ctx, dst, x)
}

// leastIndexed is the mean size of a class from which an index beats tables.
const leastIndexed = 1024

func (s *knn) prepare(ctx context.Context) (_ searchFunc, err error) {
	space := s.measure()
	table := tableFunc(func(ctx context.Context, dst *mat.Dense, x Items) error { return space.table(ctx, dst, x, s.gallery) })
	if learned, ok := space.(*lemlMetric); ok {
		if table, err = learned.prepare(ctx, s.gallery); err != nil {
			return nil, err
		}
	} else if s.in.Kind != Vectors && len(s.labels) >= leastIndexed*s.classes {
		return s.index(ctx, space)
	}
	return func(ctx context.Context, dst *mat.Dense, x Items) ([]int, error) {
		return s.rule.Predict(ctx, dst, x.Len(), func(distances *mat.Dense, lo, hi int) error {
			return linalg.Renumber(table(ctx, distances, x.Range(lo, hi)), func(i int) int { return lo + i })
		})
	}, nil
}

// index searches each class by itself, since a score needs the nearest item of each.
func (s *knn) index(ctx context.Context, in space) (_ searchFunc, err error) {
	members, opts := partition.Members(s.labels), spd.Options{Engine: s.engine}
	indexes := make([]*spd.Index, len(members))
	for c, items := range members {
		if m, ok := in.(manifold); ok {
			indexes[c], err = spd.NewIndex(ctx, m.metric, s.gallery.Select(items).SPD, opts)
		} else {
			indexes[c], err = spd.NewLogIndex(ctx, s.gallery.Select(items).SPD, opts)
		}
		if err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context, dst *mat.Dense, x Items) ([]int, error) {
		labels, ids, distances := make([]int, x.Len()), make([][]int, x.Len()), make([][]float64, x.Len())
		for c, index := range indexes {
			k := min(s.rule.K, index.Len())
			places, found := make([]int, k*x.Len()), make([]float64, k*x.Len())
			if err := index.NearestAll(ctx, places, found, x.SPD); err != nil {
				return nil, err
			}
			for at, place := range places {
				ids[at/k], distances[at/k] = append(ids[at/k], members[c][place]), append(distances[at/k], found[at])
			}
		}
		for i := range labels {
			labels[i] = s.rule.Decide(dst.RawRowView(i), ids[i], distances[i])
		}
		return labels, nil
	}, nil
}
