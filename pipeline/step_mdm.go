package pipeline

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// MDM is the nearest class mean, as in [classify.FitMDM].
type MDM struct{ Metric spd.Metric }

// Declare implements [Step].
func (m *MDM) Declare(Kind) Declaration {
	return Declaration{
		Name: "mdm", From: []Kind{SPD}, To: Scores, Learns: FromLabels, Traits: GivesProbabilities | metricTraits(m.Metric),
		Help: "The nearest class mean.", Options: metricOption(&m.Metric, spd.Metric.HasMean),
		New: func(s Setting) Learner { return &mdm{Setting: s, metric: m.Metric} },
	}
}

type mdm struct {
	Setting
	metric spd.Metric
	fitted *classify.MDM
}

func (s *mdm) Fit(ctx context.Context, x Items, t *Training) (err error) {
	s.fitted, err = classify.FitMDM(ctx, x.SPD, t.Labels, classify.MDMOptions{Engine: s.Engine, Metric: s.metric, Progress: t.Progress})
	return err
}

func (s *mdm) Arrays(a *Archive) {
	var means linalg.Collection
	var err error
	if !a.Loading() {
		means = s.fitted.Means()
	}
	if a.Matrices("means", &means, s.Classes, s.In.Dim); a.Loading() {
		dense, ok := means.(*linalg.Batch)
		a.Require(ok, "the means are not dense")
		s.fitted, err = classify.NewMDM(a.ctx, dense, classify.MDMOptions{Engine: s.Engine, Metric: s.metric})
		a.check("means", err)
	}
}

func (s *mdm) Score(ctx context.Context, dst *mat.Dense, x Items) ([]int, error) {
	return s.fitted.Scores(ctx, dst, x.SPD)
}

func (s *mdm) Meaning() string { return probability }

func (s *mdm) measure() space { return manifold{s.metric, s.Engine} }
