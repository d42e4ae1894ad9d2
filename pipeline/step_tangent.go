package pipeline

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/spd"
)

var tangentStep = &step{
	name: "tangent", from: []Kind{SPD}, to: Vectors, learns: fromItems,
	help:    "Tangent vectors at the training mean.",
	options: []option{tangentOption},
	new:     func(s setting) learner { return &tangent{setting: s} },
}

type tangent struct {
	setting
	space *spd.TangentSpace
}

func (s *tangent) fit(ctx context.Context, x Items, _ *training) (err error) {
	s.space, err = spd.TangentSpaceAtMean(ctx, s.metric(), x.SPD, s.engine)
	return err
}

func (s *tangent) arrays(a *archive) { a.tangentSpace(s.setting, &s.space) }

func (s *tangent) transform(ctx context.Context, x Items) (Items, error) {
	vectors := &mat.Dense{}
	return Items{Vectors: vectors}, s.space.Vectors(ctx, vectors, x.SPD)
}

func (s *tangent) reshape(out *Shape) { out.Dim = out.Dim * (out.Dim + 1) / 2 }

func (s *tangent) measure() space { return manifold{s.metric(), s.engine} }
