package pipeline

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify"
	"github.com/spdkit/spdkit/internal/neighbors"
	"github.com/spdkit/spdkit/linalg"
)

var ldaStep = &step{
	name: "lda", from: anyFlat, to: scores, learns: fromLabels, logs: always,
	help: "Linear discriminant analysis; on matrices, CDL with it.",
	new: func(s setting) learner {
		if s.in.Kind == Vectors {
			return &lda{newSoftmax(s)}
		}
		return &cdl{projection: projection{setting: s}}
	},
}

type lda struct{ softmax }

func (s *lda) fit(ctx context.Context, x Items, t *training) (err error) {
	s.Linear, err = classify.FitLDA(ctx, x.Vectors, t.Labels, s.engine)
	return err
}

// cdl takes the nearest training matrix among discriminant features.
type cdl struct {
	projection
	gallery *mat.Dense
	labels  []int
}

func (s *cdl) fit(ctx context.Context, x Items, t *training) error {
	c, err := classify.FitCDLLDA(ctx, x.SPD, t.Labels, classify.CDLLDAOptions{Engine: s.engine, Logs: true, Seed: t.seed})
	if err == nil {
		s.Projection, s.gallery, s.labels, t.Parameters["ridge"] = c.Projection, c.Features, slices.Clone(t.Labels), c.Ridge()
	}
	return err
}

func (s *cdl) arrays(a *archive) {
	s.move(a, anySize)
	a.labels(&s.labels, s.classes)
	a.matrix("gallery", &s.gallery, len(s.labels), len(s.Offset))
}

func (s *cdl) meaning() string { return nearestItem }

func (s *cdl) score(ctx context.Context, dst *mat.Dense, x Items) ([]int, error) {
	features, err := s.outputs(ctx, x)
	if err != nil {
		return nil, err
	}
	rule, _ := neighbors.New(s.labels, 1)
	return with(s.setting, func(w *linalg.Workspace) ([]int, error) {
		return rule.Among(ctx, w.Kernels(), dst, features, s.gallery)
	})
}
