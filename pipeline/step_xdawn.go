package pipeline

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/spatial"
)

var xdawnStep = &step{
	name: "xdawn", from: []Kind{Sets}, to: Sets, learns: fromLabels,
	help:    "As erp, through spatial filters that bring out each class's response.",
	options: []option{count("filters", "4", "for each class"), classOption},
	new:     func(s setting) learner { return &xdawn{erp{setting: s}} },
}

type xdawn struct{ erp }

func (s *xdawn) fit(ctx context.Context, x Items, t *training) (err error) {
	if s.ERP, err = spatial.FitXdawn(ctx, x.Sets, t.Labels, s.whole("filters"), s.engine); err != nil {
		return err
	} else if err := s.narrow(); err != nil || s.in.Units == nil {
		return err
	}
	// Channels in unlike units give a filter no length, so it gets a length of 1 on standardised ones.
	for j := range s.Filters.RawMatrix().Cols {
		filter, mean := s.Filters.ColView(j).(*mat.VecDense), s.Means.ColView(j).(*mat.VecDense)
		standard := mat.Col(nil, j, s.Filters)
		floats.Mul(standard, s.in.Units)
		scale := 1 / cmp.Or(floats.Norm(standard, 2), 1)
		filter.ScaleVec(scale, filter)
		mean.ScaleVec(scale, mean)
	}
	return nil
}

func (s *xdawn) arrays(a *archive) {
	if a.loading {
		s.ERP = &spatial.ERP{Engine: s.engine}
	}
	a.matrix("filters", &s.Filters, s.in.Dim, anySize)
	a.matrix("class_means", &s.Means, anySize, s.Filters.RawMatrix().Cols)
}

func (s *xdawn) reshape(out *Shape) { out.Dim = 2 * s.Filters.RawMatrix().Cols }
