package pipeline

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify"
	"github.com/spdkit/spdkit/internal/partition"
)

// SVM is [classify.FitSVM].
type SVM struct {
	Kernel   string // "linear" or "rbf"
	C        float64
	Balanced bool
}

// Declare implements [Step].
func (m *SVM) Declare(Kind) Declaration {
	return Declaration{
		Name: "svm", From: []Kind{Vectors}, To: Scores, Learns: FromLabels, Help: "A support vector machine for each two classes.",
		Options: []Option{Choice(&m.Kernel, "kernel", "rbf is scaled to the variance of the data", "linear", "rbf"), costOption(&m.C), balancedOption(&m.Balanced)},
		New: func(s Setting) Learner {
			return &machine{s, m, &classify.SVM{Engine: s.Engine, Classes: partition.Range(0, s.Classes)}}
		},
	}
}

type machine struct {
	Setting
	*SVM
	fitted *classify.SVM
}

func (s *machine) Fit(ctx context.Context, x Items, t *Training) (err error) {
	s.fitted, err = classify.FitSVM(ctx, x.Vectors, t.Labels,
		classify.SVMOptions{Engine: s.Engine, C: s.C, RBF: s.Kernel == "rbf", Balanced: s.Balanced, Progress: t.Progress})
	return err
}

func (s *machine) Arrays(a *Archive) {
	inputs := s.In.Dim
	if s.Kernel == "rbf" {
		gamma := []float64{s.fitted.Gamma}
		a.Matrix("support", &s.fitted.Support, AnySize, s.In.Dim)
		if a.Vector("gamma", &gamma, 1); a.Loading() {
			a.Require(gamma[0] > 0, `"gamma" is %g`, gamma[0])
			s.fitted.Gamma = gamma[0]
		}
		inputs, _ = s.fitted.Support.Dims()
	}
	a.affine(&s.fitted.Map, inputs, s.Classes*(s.Classes-1)/2)
}

func (s *machine) Meaning() string {
	if s.Classes == 2 {
		return "the decision value in the class's favour"
	}
	return "the number of other classes that it beats, give or take up to 1/3 for its margins"
}

func (s *machine) Score(ctx context.Context, dst *mat.Dense, x Items) ([]int, error) {
	return s.fitted.Scores(ctx, dst, x.Vectors)
}
