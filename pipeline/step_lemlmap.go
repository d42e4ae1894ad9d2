package pipeline

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/leml"
)

var lemlMapStep = &step{
	name: "lemlmap", from: []Kind{SPD, symmetric}, to: SPD, learns: fromLabelsOrPairs, logs: always, givesLogs: true,
	help:    "Learns LEML's two-sided map to smaller SPD matrices.",
	options: []option{count("rank", "80", "the order of the mapped matrices, or their own if that is less")},
	new:     func(s setting) learner { return &learnedMap{setting: s} },
}

type learnedMap struct {
	setting
	*leml.Map
}

func (s *learnedMap) rank() int { return min(cmp.Or(s.whole("rank"), s.in.Dim), s.in.Dim) }

func (s *learnedMap) fit(ctx context.Context, x Items, t *training) (err error) {
	opts := leml.MapOptions{Engine: s.engine, Rank: s.rank(), Logged: true, Seed: t.seed, Progress: t.progress}
	if t.Parameters["rank"] = float64(s.rank()); t.Pairs != nil {
		s.Map, err = leml.FitMapPairs(ctx, x.SPD, t.Pairs, opts)
	} else {
		s.Map, err = leml.FitMap(ctx, x.SPD, t.Labels, opts)
	}
	return err
}

func (s *learnedMap) arrays(a *archive) {
	var w *mat.Dense
	if !a.loading {
		w = s.W()
	}
	if a.matrix("W", &w, s.in.Dim, s.rank()); a.loading {
		s.Map = leml.NewMap(w, s.engine)
	}
}

func (s *learnedMap) transform(ctx context.Context, x Items) (out Items, err error) {
	out.SPD, err = s.Transform(ctx, x.SPD)
	return out, err
}

func (s *learnedMap) reshape(out *Shape) { out.Dim = s.rank() }
