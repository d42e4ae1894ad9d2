package method

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/memo"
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
	p, err := opts.Build("", false)
	if err != nil {
		return Method{}, err
	}
	s := steps{p}
	return Method{Name: cmp.Or(opts.Pipeline, opts.Method), Train: s.train, TrainPairs: s.trainPairs, HoldOut: p.Has(pipeline.HoldsOut),
		Check: func(kind pipeline.Kind, pairs bool) error {
			_, err := opts.Build(kind, pairs)
			if err == nil && !pairs && p.Gives() != pipeline.Scores {
				err = errors.New("it ends in no classifier; add one, such as knn, mdm, lda or logistic")
			}
			return err
		}}, nil
}

type steps struct{ *pipeline.Pipeline }

// fixedDistance returns the metric and the votes if s is the nearest neighbours under one of the
// metrics whose distances other methods use too.
func (s steps) fixedDistance(ctx context.Context, t *Training) (m spd.Metric, k int, ok bool) {
	knn, ok := s.Steps()[0].(*pipeline.KNN)
	if !ok || s.Chooses() || t.Data.Kind() == pipeline.Vectors {
		return 0, 0, false
	}
	h, err := t.Data.split(ctx, s.Pipeline, t.Pairs != nil) // It may put a step before that one.
	m = *cmp.Or(knn.Metric, new(spd.Riemann))
	return m, knn.Neighbors, err == nil && len(h.rest.Steps()) == 1 && slices.Contains([]spd.Metric{spd.Riemann, spd.LogEuclid, spd.Stein}, m)
}

// fit returns the fitted steps, and all the items as those take them.
func (s steps) fit(ctx context.Context, t *Training) (f *pipeline.Fitted, x pipeline.Items, err error) {
	h, err := t.Data.split(ctx, s.Pipeline, t.Pairs != nil)
	if err == nil {
		x, err = t.Data.after(ctx, h.head)
	}
	if err != nil {
		return nil, x, err
	}
	name, rest := h.head.Name(), h.rest
	if t.memos == nil {
		t.memos = map[string]*memo.Table{}
	}
	table, opts := cmp.Or(t.memos[name], memo.New()), t.Data.Options
	t.memos[name], table.Saved, opts.Progress = table, 0, t.Progress
	f, err = rest.Fit(memo.With(ctx, table), x.Select(t.Items), t.Targets, opts)
	if err != nil {
		return nil, x, Renumber(err, t.Items)
	}
	if t.Report = f.Report(); f.String() != rest.String() {
		t.Steps = f.String()
	}
	meterOf(ctx).add(table.Saved, nil)
	return f, x, nil
}

func (s steps) train(ctx context.Context, t *Training) (Classifier, error) {
	// A split needs up to half of the table, so sharing it pays from the third.
	if m, k, ok := s.fixedDistance(ctx, t); ok && t.Splits > 2 && t.Data.Len() <= maxTable {
		rule, err := neighbors.New(t.Labels, k)
		t.Choose("neighbors", float64(k))
		return func(ctx context.Context, probes []int) ([]int, *mat.Dense, error) {
			table, err := t.Data.SqDistances(ctx, m)
			if err != nil {
				return nil, nil, err
			}
			scores := &mat.Dense{}
			mats.Resize(scores, len(probes), len(rule.Classes))
			labels, err := rule.Predict(ctx, scores, len(probes), func(dst *mat.Dense, lo, hi int) error {
				dst.Copy(mats.Sub(table, probes[lo:hi], t.Items))
				return mats.Roots(dst)
			})
			return labels, scores, err
		}, err
	}
	f, x, err := s.fit(ctx, t)
	return func(ctx context.Context, probes []int) ([]int, *mat.Dense, error) {
		var labels []int
		scores, size := &mat.Dense{}, max(256, len(probes)/32) // The parts let the progress move.
		mats.Resize(scores, len(probes), slices.Max(t.Labels)+1)
		if f.Has(pipeline.UsesGroups) {
			size = len(probes)
		}
		for part := range slices.Chunk(probes, size) {
			some, rows, err := f.Predict(ctx, x.Select(part))
			if err != nil {
				return nil, nil, Renumber(err, part)
			}
			copy(scores.RawMatrix().Data[len(labels)*scores.RawMatrix().Cols:], rows.RawMatrix().Data)
			labels = append(labels, some...)
			t.Progress.Tell(len(labels), len(probes))
		}
		if f.Has(pipeline.GivesProbabilities) { // Probabilities near 1 round alike.
			scores.Apply(func(_, _ int, p float64) float64 { return math.Log(p) }, scores)
		}
		return labels, scores, nil
	}, err
}

func (s steps) trainPairs(ctx context.Context, t *Training) (Verifier, error) {
	if m, _, ok := s.fixedDistance(ctx, t); ok {
		return func(ctx context.Context, pairs []pairing.Pair) ([]float64, error) {
			return t.Data.pairDistances(ctx, m, pairs)
		}, nil
	}
	f, x, err := s.fit(ctx, t)
	return func(ctx context.Context, pairs []pairing.Pair) ([]float64, error) {
		items, local := pairing.Compact(pairs)
		distances, err := f.PairDistances(ctx, x.Select(items), local)
		return distances, Renumber(err, items)
	}, err
}
