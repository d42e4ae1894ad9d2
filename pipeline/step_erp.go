package pipeline

import (
	"cmp"
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/spatial"
)

// ERP puts mean trials before each trial's channels, as [spatial.FitERP] does.
type ERP struct{ Class int }

// Xdawn is ERP through the filters of [spatial.FitXdawn].
type Xdawn struct{ Filters, Class int }

const classHelp = "the one class to use, counted from 1 in order; all by default"

// Declare implements [Step].
func (e *ERP) Declare(Kind) Declaration {
	return Declaration{
		Name: "erp", From: []Kind{Sets}, To: Sets, Learns: FromLabels,
		Help:    "Puts each class's mean trial before the trial's channels.",
		Options: []Option{Count(&e.Class, "class", 0, classHelp)},
		New:     func(s Setting) Learner { return &evoked{s, Xdawn{Class: e.Class}, &spatial.ERP{Engine: s.Engine}} },
	}
}

// Declare implements [Step].
func (x *Xdawn) Declare(Kind) Declaration {
	return Declaration{
		Name: "xdawn", From: []Kind{Sets}, To: Sets, Learns: FromLabels, units: unitsAsShrinkage,
		Help:    "As erp, through spatial filters that bring out each class's response.",
		Options: []Option{Count(&x.Filters, "filters", 4, "for each class"), Count(&x.Class, "class", 0, classHelp)},
		New:     func(s Setting) Learner { return &evoked{s, *x, &spatial.ERP{Engine: s.Engine}} },
	}
}

type evoked struct {
	Setting
	Xdawn  // without Filters for erp
	fitted *spatial.ERP
}

func (s *evoked) Fit(ctx context.Context, x Items, t *Training) (err error) {
	switch {
	case s.Class > s.Classes:
		err = fmt.Errorf("%w: class is %d, and there are %d", ErrOption, s.Class, s.Classes)
	case s.Filters == 0:
		s.fitted, err = spatial.FitERP(ctx, x.Sets, t.Labels, s.Engine)
	default:
		s.fitted, err = spatial.FitXdawn(ctx, x.Sets, t.Labels, s.Filters, s.Engine)
	}
	if err != nil {
		return err
	}
	means, filters := s.fitted.Means, s.fitted.Filters
	for _, m := range []*mat.Dense{means, filters} {
		if s.Class != 0 && m != nil { // Only that class's columns are kept.
			rows, cols := m.Dims()
			*m = *mat.DenseCopyOf(m.Slice(0, rows, (s.Class-1)*cols/s.Classes, s.Class*cols/s.Classes))
		}
	}
	if filters == nil || s.In.Units == nil {
		return nil
	}
	// Channels in unlike units give a filter no length, so it gets a length of 1 on standardised ones.
	for j := range filters.RawMatrix().Cols {
		filter, mean := filters.ColView(j).(*mat.VecDense), means.ColView(j).(*mat.VecDense)
		standard := mat.Col(nil, j, filters)
		floats.Mul(standard, s.In.Units)
		scale := 1 / cmp.Or(floats.Norm(standard, 2), 1)
		filter.ScaleVec(scale, filter)
		mean.ScaleVec(scale, mean)
	}
	return nil
}

func (s *evoked) Arrays(a *Archive) {
	columns := s.Classes * s.In.Dim
	if s.Filters != 0 {
		a.Matrix("filters", &s.fitted.Filters, s.In.Dim, AnySize)
		_, columns = s.fitted.Filters.Dims()
	} else if s.Class != 0 {
		columns = s.In.Dim
	}
	a.Matrix("class_means", &s.fitted.Means, AnySize, columns)
}

func (s *evoked) Transform(_ context.Context, x Items) (Items, error) {
	return asSets(s.fitted.Transform(x.Sets))
}

func (s *evoked) Reshape(out *Shape) {
	if _, columns := s.fitted.Means.Dims(); s.Filters != 0 {
		out.Dim = 2 * columns
	} else {
		repeatChannels(out, s.In, columns/s.In.Dim+1)
	}
}
