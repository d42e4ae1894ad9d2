package pipeline

import (
	"context"

	"github.com/spdkit/spdkit/spatial"
	"github.com/spdkit/spdkit/spd"
)

// FGDA is geodesic filtering, as [spatial.FitFGDA] finds it.
type FGDA struct{ Metric spd.Metric }

// Declare implements [Step].
func (f *FGDA) Declare(Kind) Declaration {
	return Declaration{
		Name: "fgda", From: []Kind{SPD}, To: SPD, Learns: FromLabels, Traits: (TakesSingular | GivesSingular).when(f.Metric == spd.Euclid),
		Help:    "Geodesic filtering: keeps what a shrunk discriminant analysis of the tangent vectors finds.",
		Options: metricOption(&f.Metric, spd.Metric.HasTangentSpace),
		New:     func(s Setting) Learner { return &fgda{s, f.Metric, &spatial.FGDA{Engine: s.Engine}} },
	}
}

type fgda struct {
	Setting
	metric spd.Metric
	fitted *spatial.FGDA
}

func (s *fgda) Fit(ctx context.Context, x Items, t *Training) (err error) {
	s.fitted, err = spatial.FitFGDA(ctx, x.SPD, t.Labels, s.metric, s.Engine)
	return err
}

func (s *fgda) Arrays(a *Archive) {
	a.tangentSpace(s.Setting, s.metric, &s.fitted.Space)
	a.Matrix("directions", &s.fitted.Directions, AnySize, s.In.Dim*(s.In.Dim+1)/2)
}

func (s *fgda) Transform(ctx context.Context, x Items) (out Items, err error) {
	out.SPD, err = s.fitted.Transform(ctx, x.SPD)
	return out, err
}
