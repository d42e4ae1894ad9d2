package pipeline

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/spatial"
)

var erpStep = &step{
	name: "erp", from: []Kind{Sets}, to: Sets, learns: fromLabels,
	help:    "Puts each class's mean trial before the trial's channels.",
	options: []option{classOption},
	new:     func(s setting) learner { return &erp{setting: s} },
}

var classOption = count("class", "", "the one class to use, counted from 1 in order; all by default")

type erp struct {
	setting
	*spatial.ERP
}

func (s *erp) fit(ctx context.Context, x Items, t *training) (err error) {
	if s.ERP, err = spatial.FitERP(ctx, x.Sets, t.Labels, s.engine); err != nil {
		return err
	}
	return s.narrow()
}

// narrow keeps the columns of the one class that was asked for, if any.
func (s *erp) narrow() error {
	class := s.whole("class")
	if class > s.classes {
		return fmt.Errorf("%w: in %s, class is %d, and there are %d", ErrOption, s.name, class, s.classes)
	}
	for _, m := range []*mat.Dense{s.Means, s.Filters} {
		if class != 0 && m != nil {
			rows, cols := m.Dims()
			*m = *mat.DenseCopyOf(m.Slice(0, rows, (class-1)*cols/s.classes, class*cols/s.classes))
		}
	}
	return nil
}

// means returns how many mean trials go before a trial.
func (s *erp) means() int {
	if s.whole("class") != 0 {
		return 1
	}
	return s.classes
}

func (s *erp) arrays(a *archive) {
	if a.loading {
		s.ERP = &spatial.ERP{Engine: s.engine}
	}
	a.matrix("class_means", &s.Means, anySize, s.means()*s.in.Dim)
}

func (s *erp) transform(_ context.Context, x Items) (out Items, err error) {
	out.Sets, err = s.Transform(x.Sets)
	return out, err
}

func (s *erp) reshape(out *Shape) { repeatChannels(out, s.in, s.means()+1) }

func repeatChannels(out *Shape, in Shape, times int) {
	if out.Dim = in.Dim * times; in.Units != nil {
		out.Units, out.unlikeFor = slices.Repeat(in.Units, times), in.unlikeFor
	}
}
