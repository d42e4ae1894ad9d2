package pipeline

import (
	"context"

	"github.com/spdkit/spdkit/spatial"
)

var cspStep = &step{
	name: "csp", from: []Kind{SPD}, to: Vectors, learns: fromLabels,
	help:    "Log-variances along common spatial patterns.",
	options: []option{count("filters", "4", "in all")},
	new:     func(s setting) learner { return &csp{s, &spatial.CSP{Engine: s.engine}} },
}

type csp struct {
	setting
	*spatial.CSP
}

func (s *csp) fit(ctx context.Context, x Items, t *training) (err error) {
	s.CSP, err = spatial.FitCSP(ctx, x.SPD, t.Labels, s.whole("filters"), s.engine)
	return err
}

func (s *csp) arrays(a *archive) { a.matrix("filters", &s.Filters, anySize, s.in.Dim) }

func (s *csp) transform(ctx context.Context, x Items) (out Items, err error) {
	out.Vectors, err = s.Transform(ctx, x.SPD)
	return out, err
}

func (s *csp) reshape(out *Shape) { out.Dim, _ = s.Filters.Dims() }
