package pipeline

import (
	"context"
	"slices"

	"github.com/spdkit/spdkit/spatial"
)

var erpStep = &step{
	name: "erp", from: []Kind{Sets}, to: Sets, learns: fromLabels,
	help: "Puts each class's mean trial before the trial's channels.",
	new:  func(s setting) learner { return &erp{setting: s} },
}

type erp struct {
	setting
	*spatial.ERP
}

func (s *erp) fit(ctx context.Context, x Items, t *training) (err error) {
	s.ERP, err = spatial.FitERP(ctx, x.Sets, t.Labels, s.engine)
	return err
}

func (s *erp) arrays(a *archive) {
	if a.loading {
		s.ERP = &spatial.ERP{Engine: s.engine}
	}
	a.matrix("class_means", &s.Means, anySize, s.classes*s.in.Dim)
}

func (s *erp) transform(_ context.Context, x Items) (out Items, err error) {
	out.Sets, err = s.Transform(x.Sets)
	return out, err
}

func (s *erp) reshape(out *Shape) { repeatChannels(out, s.in, s.classes+1) }

func repeatChannels(out *Shape, in Shape, times int) {
	if out.Dim = in.Dim * times; in.Units != nil {
		out.Units = slices.Repeat(in.Units, times)
	}
}
