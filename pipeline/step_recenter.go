package pipeline

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spatial"
	"github.com/spdkit/spdkit/spd"
)

var recenterStep = &step{
	name: "recenter", from: []Kind{SPD}, to: SPD, learns: fromItems,
	help:    "Whitens each group by its own mean, in training and in use; without groups, by the training mean.",
	options: []option{meanOption},
	new:     func(s setting) learner { return &recenter{setting: s} },
}

type recenter struct {
	setting
	mean *mat.SymDense
}

func (s *recenter) fit(ctx context.Context, x Items, _ *training) error {
	s.mean = &mat.SymDense{}
	_, err := spd.Mean(ctx, s.mean, s.metric(), x.SPD, spd.MeanOptions{Engine: s.engine})
	return err
}

func (s *recenter) arrays(a *archive) { a.symmetric("mean", &s.mean, s.in.Dim) }

func (s *recenter) transform(ctx context.Context, x Items) (out Items, err error) {
	if x.Groups != nil {
		out.SPD, err = spatial.Recenter(ctx, x.SPD, x.Groups, s.metric(), s.engine)
		return out, err
	}
	whitened := linalg.MakeBatch(x.Len(), s.in.Dim)
	return Items{SPD: whitened}, spd.Recenter(ctx, whitened, x.SPD, s.mean, nil, spd.Options{Engine: s.engine})
}
