package pipeline

import (
	"context"

	"github.com/spdkit/spdkit/spatial"
)

// CSP gives log-variances along common spatial patterns, as [spatial.FitCSP] finds them.
type CSP struct{ Filters int }

// Declare implements [Step].
func (c *CSP) Declare(Kind) Declaration {
	return Declaration{
		Name: "csp", From: []Kind{SPD}, To: Vectors, Learns: FromLabels, Traits: TakesSingular,
		Help:    "Log-variances along common spatial patterns.",
		Options: []Option{Count(&c.Filters, "filters", 4, "in all")},
		New:     func(s Setting) Learner { return &csp{s, c.Filters, &spatial.CSP{Engine: s.Engine}} },
	}
}

type csp struct {
	Setting
	filters int
	fitted  *spatial.CSP
}

func (s *csp) Fit(ctx context.Context, x Items, t *Training) (err error) {
	s.fitted, err = spatial.FitCSP(ctx, x.SPD, t.Labels, s.filters, s.Engine)
	return err
}

func (s *csp) Arrays(a *Archive) { a.Matrix("filters", &s.fitted.Filters, AnySize, s.In.Dim) }

func (s *csp) Transform(ctx context.Context, x Items) (out Items, err error) {
	out.Vectors, err = s.fitted.Transform(ctx, x.SPD)
	return out, err
}

func (s *csp) Reshape(out *Shape) { out.Dim, _ = s.fitted.Filters.Dims() }
