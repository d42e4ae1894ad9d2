package pipeline

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify"
	"github.com/spdkit/spdkit/internal/partition"
)

var logisticStep = &step{
	name: "logistic", from: []Kind{Vectors}, to: scores, learns: fromLabels,
	help: "Logistic regression.",
	options: []option{
		costOption,
		{name: "l1", usual: "0", help: "the share of the penalty that is the sum of the weights' sizes", wanted: "from 0 to 1", test: func(v float64) bool { return v >= 0 && v <= 1 }},
		balancedOption,
	},
	new: func(s setting) learner { return &logistic{newSoftmax(s)} },
}

type logistic struct{ softmax }

func (s *logistic) fit(ctx context.Context, x Items, t *training) (err error) {
	s.Linear, err = classify.FitLogistic(ctx, x.Vectors, t.Labels,
		classify.LogisticOptions{Engine: s.engine, C: s.number("c"), L1: s.number("l1"), Balanced: s.text("balanced") == "true"})
	return err
}

// softmax is a linear classifier that gives probabilities.
type softmax struct {
	setting
	*classify.Linear
}

func newSoftmax(s setting) softmax {
	return softmax{s, &classify.Linear{Engine: s.engine, Classes: partition.Range(0, s.classes), Softmax: true}}
}

func (s *softmax) arrays(a *archive) { a.affine(&s.Map, s.in.Dim, s.classes) }

func (s *softmax) meaning() string { return Probability }

func (s *softmax) score(ctx context.Context, dst *mat.Dense, x Items) ([]int, error) {
	return s.Scores(ctx, dst, x.Vectors)
}
