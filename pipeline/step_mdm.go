package pipeline

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify"
	"github.com/spdkit/spdkit/linalg"
)

var mdmStep = &step{
	name: "mdm", from: []Kind{SPD}, to: scores, learns: fromLabels,
	help:    "The nearest class mean.",
	options: []option{meanOption},
	new:     func(s setting) learner { return &mdm{setting: s} },
}

type mdm struct {
	setting
	*classify.MDM
}

func (s *mdm) fit(ctx context.Context, x Items, t *training) (err error) {
	s.MDM, err = classify.FitMDM(ctx, x.SPD, t.Labels, classify.MDMOptions{Engine: s.engine, Metric: s.metric()})
	return err
}

func (s *mdm) arrays(a *archive) {
	var means linalg.Collection
	var err error
	if !a.loading {
		means = s.Means()
	}
	if a.matrices("means", &means, s.classes, s.in.Dim); a.loading {
		dense, ok := means.(*linalg.Batch)
		a.require(ok, "the means are not dense")
		s.MDM, err = classify.NewMDM(a.ctx, dense, classify.MDMOptions{Engine: s.engine, Metric: s.metric()})
		a.check("means", err)
	}
}

func (s *mdm) score(ctx context.Context, dst *mat.Dense, x Items) ([]int, error) {
	return s.Scores(ctx, dst, x.SPD)
}

func (s *mdm) meaning() string { return Probability }

func (s *mdm) measure() space { return manifold{s.metric(), s.engine} }
