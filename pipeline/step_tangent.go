package pipeline

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/spd"
)

// Tangent gives the vectors of [spd.TangentSpaceAtMean].
type Tangent struct{ Metric spd.Metric }

// Declare implements [Step].
func (t *Tangent) Declare(Kind) Declaration {
	return Declaration{
		Name: "tangent", From: []Kind{SPD}, To: Vectors, Learns: FromItems, Traits: TakesSingular.when(t.Metric == spd.Euclid),
		Help: "Tangent vectors at the training mean.", Options: metricOption(&t.Metric, spd.Metric.HasTangentSpace),
		New: func(s Setting) Learner { return &tangent{Setting: s, metric: t.Metric} },
	}
}

type tangent struct {
	Setting
	metric spd.Metric
	space  *spd.TangentSpace
}

func (s *tangent) Fit(ctx context.Context, x Items, _ *Training) (err error) {
	s.space, err = spd.TangentSpaceAtMean(ctx, s.metric, x.SPD, s.Engine)
	return err
}

func (s *tangent) Arrays(a *Archive) { a.tangentSpace(s.Setting, s.metric, &s.space) }

func (s *tangent) Transform(ctx context.Context, x Items) (Items, error) {
	vectors := &mat.Dense{}
	mats.Resize(vectors, x.Len(), s.In.Dim*(s.In.Dim+1)/2)
	return Items{Vectors: vectors}, s.space.Vectors(ctx, vectors, x.SPD)
}

func (s *tangent) Reshape(out *Shape) { out.Dim = out.Dim * (out.Dim + 1) / 2 }

func (s *tangent) measure() space { return manifold{s.metric, s.Engine} }
