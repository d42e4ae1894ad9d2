package pipeline

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify/kernel"
	"github.com/spdkit/spdkit/linalg"
)

var ridgeStep = &step{
	name: "ridge", from: anyFlat, to: scores, learns: fromLabels, logs: always,
	help: "Ridge regression on inner products, whose ridge is chosen by leaving each item out.",
	new:  func(s setting) learner { return &ridge{regression{projection{setting: s}}} },
}

type ridge struct{ regression }

func (s *ridge) fit(ctx context.Context, x Items, t *training) error {
	return s.learn(ctx, x, func(w *linalg.Workspace, gram *mat.Dense) (m kernel.Map, err error) {
		m, t.Parameters["ridge"], err = kernel.FitRidge(ctx, w, gram, t.Labels)
		return m, err
	})
}
