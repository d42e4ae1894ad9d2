package pipeline

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spatial"
	"github.com/spdkit/spdkit/spd"
)

// Recenter is [spatial.Recenter]. It whitens items without groups by the training mean.
type Recenter struct{ Metric spd.Metric }

// Declare implements [Step].
func (r *Recenter) Declare(Kind) Declaration {
	return Declaration{
		Name: "recenter", From: []Kind{SPD}, To: SPD, Learns: FromItems, Traits: UsesGroups,
		Help:    "Whitens each group by its own mean, in training and in use; without groups, by the training mean.",
		Options: metricOption(&r.Metric, spd.Metric.HasMean),
		New:     func(s Setting) Learner { return &recenter{s, r.Metric, &mat.SymDense{}} },
	}
}

type recenter struct {
	Setting
	metric spd.Metric
	mean   *mat.SymDense
}

func (s *recenter) Fit(ctx context.Context, x Items, t *Training) error {
	if groups, _ := partition.Classes(x.Groups); len(groups) > 0 {
		t.Parameters["recentered_groups"] = float64(len(groups))
	}
	_, err := spd.Mean(ctx, s.mean, s.metric, x.SPD, spd.MeanOptions{Engine: s.Engine, Progress: t.Progress})
	return err
}

func (s *recenter) Arrays(a *Archive) { a.Symmetric("mean", &s.mean, s.In.Dim) }

func (s *recenter) Transform(ctx context.Context, x Items) (out Items, err error) {
	if x.Groups != nil {
		out.SPD, err = spatial.Recenter(ctx, x.SPD, x.Groups, s.metric, s.Engine)
		return out, err
	}
	whitened := linalg.MakeBatch(x.Len(), s.In.Dim)
	return Items{SPD: whitened}, spd.Recenter(ctx, whitened, x.SPD, s.mean, nil, spd.Options{Engine: s.Engine})
}
