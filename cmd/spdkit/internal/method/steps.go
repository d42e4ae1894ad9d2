package method

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/neighbors"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/pipeline"
	"github.com/spdkit/spdkit/spd"
)

// maxTable is the most items whose distances are kept for all pairs.
const maxTable = 4096

// FromOptions returns the method or the pipeline of opts, as an experiment runs it.
func FromOptions(opts model.Options) (Method, error) {
	p, err := opts.Steps("", false)
	if err != nil {
		return Method{}, err
	}
	s := steps{p}
	return Method{Name: cmp.Or(opts.Pipeline, opts.Method), Train: s.train, TrainPairs: s.trainPairs, HoldOut: p.Has("lda") || p.Has("pairlda") || p.Has("lemlmap"),
		Check: func(kind pipeline.Kind, pairs bool) error {
			_, err := opts.Steps(kind, pairs)
			if err == nil && !pairs && !p.Classifies() {
				err = errors.New("it ends in no classifier; add one, such as knn, mdm, lda or logistic")
			}
			return err
		}}, nil
}

type steps struct{ *pipeline.Pipeline }

// fixedDistance returns the metric and the votes if s is the nearest neighbours under one of the
// metrics whose distances other methods use too.
func (s steps) fixedDistance(d *Data) (m spd.Metric, k int, ok bool) {
	m, k, ok = s.Neighbors()
	return m, k, ok && d.Kind() != pipeline.Vectors && slices.Contains([]spd.Metric{spd.Riemann, spd.LogEuclid, spd.Stein}, m)
}

// fit returns the fitted steps, and all the items as those take them.
func (s steps) fit(ctx context.Context, t *Training) (*pipeline.Fitted, pipeline.Items, error) {
	x, name, rest, err := t.Data.prepare(ctx, s.Pipeline, t.Pairs != nil)
	if err != nil {
		return nil, x, err
	}
	if t.memos == nil {
		t.memos = map[string]*pipeline.Memo{}
	}
	t.memos[name] = cmp.Or(t.memos[name], &pipeline.Memo{})
	opts := t.Data.Options
	opts.Progress, opts.Memo = t.Progress, t.memos[name]
	f, err := rest.Fit(ctx, x.Select(t.Items), t.Targets, opts)
	if err != nil {
		return nil, x, Renumber(err, t.Items)
	}
	if t.Report = f.Report(); f.String() != rest.String() {
		t.Steps = f.String()
	}
	meterOf(ctx).add(t.Report.Reused, nil)
	return f, x, nil
}

func (s steps) train(ctx context.Context, t *Training) (Classifier, error) {
	// A split needs up to half of the table, so sharing it pays from the third.
	if m, k, ok := s.fixedDistance(t.Data); ok && t.Splits > 2 && t.Data.Len() <= maxTable {
		rule, err := neighbors.New(t.Labels, k)
		t.Choose("neighbors", float64(k))
		return func(ctx context.Context, probes []int) ([]int, *mat.Dense, error) {
			table, err := t.Data.SqDistances(ctx, m)
			if err != nil {
				return nil, nil, err
			}
			scores := mat.NewDense(len(probes), len(rule.Classes), nil)
			labels, err := rule.Predict(ctx, scores, len(probes), func(dst *mat.Dense, lo, hi int) error {
				dst.Copy(mats.Sub(table, probes[lo:hi], t.Items))
				return mats.Roots(dst)
			})
			return labels, scores, err
		}, err
	}
	f, x, err := s.fit(ctx, t)
	return func(ctx context.Context, probes []int) ([]int, *mat.Dense, error) {
		labels, scores, err := f.Predict(ctx, x.Select(probes))
		if err == nil && f.Meaning() == pipeline.Probability { // Probabilities near 1 round alike.
			scores.Apply(func(_, _ int, p float64) float64 { return math.Log(p) }, scores)
		}
		return labels, scores, Renumber(err, probes)
	}, err
}

func (s steps) trainPairs(ctx context.Context, t *Training) (Verifier, error) {
	if m, _, ok := s.fixedDistance(t.Data); ok {
		return func(ctx context.Context, pairs []pairing.Pair) ([]float64, error) {
			x, err := t.Data.Matrices(ctx)
			if err != nil {
				return nil, err
			}
			return SharedPairs(ctx, t.Data, m.String()+" distances of the pairs", pairs, func(ctx context.Context, dst []float64, missing [][2]int) error {
				return spd.PairDistances(ctx, dst, m, x, missing, spd.Options{Engine: t.Data.Engine})
			})
		}, nil
	}
	f, x, err := s.fit(ctx, t)
	return func(ctx context.Context, pairs []pairing.Pair) ([]float64, error) {
		items, local := pairing.Compact(pairs)
		distances, err := f.PairDistances(ctx, x.Select(items), local)
		return distances, Renumber(err, items)
	}, err
}
