package pipeline

import (
	"context"

	"github.com/spdkit/spdkit/linalg"
)

var (
	// Its input arrives as logarithms, so it only says that they are now plain symmetric matrices.
	logStep = &step{
		name: "log", from: []Kind{SPD}, to: symmetric, logs: always, help: "The matrix logarithm.",
		new: func(s setting) learner { return &function{s, nil} },
	}
	sqrtStep = &step{
		name: "sqrt", from: []Kind{SPD}, to: symmetric, help: "The matrix square root.",
		new: func(s setting) learner { return &function{s, linalg.Sqrt} },
	}

	toLogsStep   = &step{name: "log", to: SPD, givesLogs: true, new: func(s setting) learner { return &function{s, linalg.Log} }}
	fromLogsStep = &step{name: "exp", to: SPD, new: func(s setting) learner { return &function{s, linalg.Exp} }}
)

type function struct {
	setting
	f linalg.Func
}

func (s *function) transform(ctx context.Context, x Items) (out Items, err error) {
	if s.f == nil {
		return x, nil
	}
	out.SPD, err = with(s.setting, func(w *linalg.Workspace) (linalg.Collection, error) { return w.ApplyAll(ctx, s.f, x.SPD) })
	return out, err
}
