package pipeline

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify"
	"github.com/spdkit/spdkit/internal/partition"
)

var svmStep = &step{
	name: "svm", from: []Kind{Vectors}, to: scores, learns: fromLabels,
	help:    "A support vector machine for each two classes.",
	options: []option{choice("kernel", "rbf is scaled to the variance of the data", "linear", "rbf"), costOption, balancedOption},
	new: func(s setting) learner {
		return &machine{s, &classify.SVM{Engine: s.engine, Classes: partition.Range(0, s.classes)}}
	},
}

type machine struct {
	setting
	*classify.SVM
}

func (s *machine) fit(ctx context.Context, x Items, t *training) (err error) {
	s.SVM, err = classify.FitSVM(ctx, x.Vectors, t.Labels,
		classify.SVMOptions{Engine: s.engine, C: s.number("c"), RBF: s.text("kernel") == "rbf", Balanced: s.text("balanced") == "true"})
	return err
}

func (s *machine) arrays(a *archive) {
	inputs := s.in.Dim
	if s.text("kernel") == "rbf" {
		gamma := []float64{s.Gamma}
		a.matrix("support", &s.Support, anySize, s.in.Dim)
		if a.vector("gamma", &gamma, 1); a.loading {
			a.require(gamma[0] > 0, `"gamma" is %g`, gamma[0])
			s.Gamma = gamma[0]
		}
		inputs, _ = s.Support.Dims()
	}
	a.affine(&s.Map, inputs, s.classes*(s.classes-1)/2)
}

func (s *machine) meaning() string {
	if s.classes == 2 {
		return "the decision value in the class's favour"
	}
	return "the number of other classes that it beats"
}

func (s *machine) score(ctx context.Context, dst *mat.Dense, x Items) ([]int, error) {
	return s.Scores(ctx, dst, x.Vectors)
}
