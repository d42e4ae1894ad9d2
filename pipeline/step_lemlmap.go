package pipeline

import (
	"context"

	"github.com/spdkit/spdkit/leml"
)

// LEMLMap is [leml.FitMap].
type LEMLMap struct{ Rank int }

// Declare implements [Step].
func (l *LEMLMap) Declare(Kind) Declaration {
	return Declaration{
		Name: "lemlmap", From: []Kind{SPD, Symmetric}, To: SPD, Learns: FromLabelsOrPairs, Traits: TakesLogs | GivesLogs | HoldsOut,
		Help:    "Learns LEML's two-sided map to smaller SPD matrices.",
		Options: []Option{Count(&l.Rank, "rank", 80, "the order of the mapped matrices, or their own if that is less")},
		New:     func(s Setting) Learner { return &learnedMap{Setting: s, rank: min(l.Rank, s.In.Dim)} },
	}
}

type learnedMap struct {
	Setting
	rank   int
	fitted *leml.Map
}

func (s *learnedMap) Fit(ctx context.Context, x Items, t *Training) (err error) {
	opts := leml.MapOptions{Engine: s.Engine, Rank: s.rank, Logged: true, Seed: t.Seed, Progress: t.Progress}
	t.Parameters["rank"] = float64(s.rank)
	if t.Pairs != nil {
		s.fitted, err = leml.FitMapPairs(ctx, x.SPD, t.Pairs, opts)
	} else {
		s.fitted, err = leml.FitMap(ctx, x.SPD, t.Labels, opts)
	}
	return err
}

func (s *learnedMap) Arrays(a *Archive) {
	w := held(a, s.fitted.W)
	if a.Matrix("W", &w, s.In.Dim, s.rank); a.Loading() {
		s.fitted = leml.NewMap(w, s.Engine)
	}
}

func (s *learnedMap) Transform(ctx context.Context, x Items) (Items, error) {
	return asMatrices(s.fitted.Transform(ctx, x.SPD))
}

func (s *learnedMap) Reshape(out *Shape) { out.Dim = s.rank }
