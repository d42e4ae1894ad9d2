package pipeline

import (
	"context"

	"github.com/spdkit/spdkit/spatial"
)

var fgdaStep = &step{
	name: "fgda", from: []Kind{SPD}, to: SPD, learns: fromLabels,
	help:    "Geodesic filtering: keeps what a shrunk discriminant analysis of the tangent vectors finds.",
	options: []option{tangentOption},
	new:     func(s setting) learner { return &fgda{s, &spatial.FGDA{Engine: s.engine}} },
}

type fgda struct {
	setting
	*spatial.FGDA
}

func (s *fgda) fit(ctx context.Context, x Items, t *training) (err error) {
	s.FGDA, err = spatial.FitFGDA(ctx, x.SPD, t.Labels, s.metric(), s.engine)
	return err
}

func (s *fgda) arrays(a *archive) {
	a.tangentSpace(s.setting, &s.Space)
	a.matrix("directions", &s.Directions, anySize, s.in.Dim*(s.in.Dim+1)/2)
}

func (s *fgda) transform(ctx context.Context, x Items) (out Items, err error) {
	out.SPD, err = s.Transform(ctx, x.SPD)
	return out, err
}
