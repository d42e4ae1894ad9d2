package learner

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/spdkit/spdkit/internal/kernelfit"
	"github.com/spdkit/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/leml"
	"github.com/spdkit/spdkit/spd"
)

const (
	// maxTable is the most items whose distances are kept for all pairs.
	maxTable = 4096
	// maxMapped bounds the numbers in the mapped probes that exist at one time.
	maxMapped = 1 << 23
)

// Method returns s as an experiment runs it.
func (s Spec) Method() method.Method {
	m := method.Method{Name: s.Name, Kinds: s.Kinds(), Train: s.train}
	if s.Rule == "" || s.Rule == LDA {
		m.TrainPairs, m.HoldOut = s.trainPairs, s.Rule == LDA
	} else {
		m.NoPairs = "its classifier needs the classes of the items"
	}
	return m
}

func (s Spec) train(ctx context.Context, t *method.Training) (method.Classifier, error) {
	// A split needs up to half of the table, so sharing it pays from the third.
	if s.fixedDistance() && t.Splits > 2 && t.Data.Len() <= maxTable {
		k, err := neighbors(t)
		return func(ctx context.Context, probes []int) ([]int, error) {
			table, err := t.Data.SqDistances(ctx, s.metric)
			if err != nil {
				return nil, err
			}
			return kernelfit.Vote(nil, kernelfit.Sub(table, probes, t.Items), t.Labels, k), nil
		}, err
	}
	l, err := s.Fit(ctx, t)
	return func(ctx context.Context, probes []int) (labels []int, err error) {
		size := len(probes)
		if l.UsesLEML && l.Classifier != nil {
			size = max(16, maxMapped/l.Classifier.Dim()/l.Classifier.Dim())
		}
		for part := range slices.Chunk(probes, size) {
			some, _, err := l.Predict(ctx, t.Data, part)
			if err != nil {
				return nil, err
			}
			labels = append(labels, some...)
		}
		return labels, nil
	}, err
}

func (s Spec) trainPairs(ctx context.Context, t *method.Training) (method.Verifier, error) {
	if s.fixedDistance() {
		return func(ctx context.Context, pairs []method.Pair) ([]float64, error) {
			return s.fixedScores(ctx, t.Data, pairs)
		}, nil
	}
	l, err := s.Fit(ctx, t)
	return func(ctx context.Context, pairs []method.Pair) ([]float64, error) {
		items, local := method.Compact(pairs)
		f, err := l.Features(ctx, t.Data, items)
		if err != nil {
			return nil, err
		}
		scores := make([]float64, len(pairs))
		if f.Points == nil {
			return scores, l.LEML.PairSqDistances(ctx, scores, f.Matrices, pairing.As[leml.Pair](local))
		}
		for k, p := range local {
			scores[k] = floats.Distance(f.Points.RawRowView(p.I), f.Points.RawRowView(p.J), 2)
		}
		return scores, checkRange(scores)
	}, err
}

// fixedScores returns the distances of the pairs, computing each once for all folds.
func (s Spec) fixedScores(ctx context.Context, d *method.Data, pairs []method.Pair) ([]float64, error) {
	x, err := d.Matrices(ctx)
	if err != nil {
		return nil, err
	}
	return method.SharedPairs(ctx, d, s.metric.String()+" distances of the pairs", pairs,
		func(ctx context.Context, dst []float64, missing [][2]int) error {
			return spd.PairDistances(ctx, dst, s.metric, x, missing, spd.Options{Engine: d.Engine})
		})
}
