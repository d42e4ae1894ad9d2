package pipeline

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify/kernel"
	"github.com/spdkit/spdkit/linalg"
)

var plsStep = &step{
	name: "pls", from: anyFlat, to: scores, learns: fromLabels, logs: always,
	help:    "Partial least squares; on matrices, CDL with it.",
	options: []option{count("components", "", "chosen on the training data by default")},
	new:     func(s setting) learner { return &pls{regression{projection{setting: s}}} },
}

type pls struct{ regression }

func (s *pls) fit(ctx context.Context, x Items, t *training) error {
	return s.learn(ctx, x, func(w *linalg.Workspace, gram *mat.Dense) (kernel.Map, error) {
		p, err := kernel.FitPLS(ctx, w, gram, t.Labels, kernel.PLSOptions{Components: s.whole("components"), Seed: t.seed})
		if err != nil {
			return kernel.Map{}, err
		}
		t.Parameters["components"] = float64(p.Components)
		return p.Map, nil
	})
}
