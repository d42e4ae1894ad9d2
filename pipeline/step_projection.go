package pipeline

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify"
	"github.com/spdkit/spdkit/classify/kernel"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/progress"
	"github.com/spdkit/spdkit/linalg"
)

type fitOnGram func(ctx context.Context, w *linalg.Workspace, gram mat.Matrix, t *Training) (kernel.Map, error)

// project returns the affine function that fit finds from the inner products of x. That of vectors has no Basis.
func project(ctx context.Context, s Setting, x Items, t *Training, fit fitOnGram) (kernel.Projection, error) {
	learn := func(w *linalg.Workspace, gram mat.Matrix) (kernel.Map, error) {
		progress.Func(t.Progress).Tell(1, 4)
		return fit(ctx, w, gram, t)
	}
	return with(s, func(w *linalg.Workspace) (p kernel.Projection, err error) {
		if x.Vectors == nil {
			return kernel.Learn(ctx, w, x.SPD, learn)
		}
		p.Map, err = kernel.LearnLinear(w, x.Vectors, learn)
		return p, err
	})
}

// cdl classifies symmetric matrices by a regression or, without one, by discriminant analysis.
type cdl struct {
	Setting
	regress fitOnGram
	fitted  *classify.CDL
	labels  []int
}

func (s *cdl) Fit(ctx context.Context, x Items, t *Training) error {
	if s.regress != nil {
		p, err := project(ctx, s.Setting, x, t, s.regress)
		if err == nil {
			s.fitted = classify.NewCDL(p, nil, t.Labels, s.Engine)
		}
		return err
	}
	c, err := classify.FitCDLLDA(ctx, x.SPD, t.Labels, classify.CDLLDAOptions{Engine: s.Engine, Logs: true, Seed: t.Seed})
	if err == nil {
		s.fitted, s.labels, t.Parameters["ridge"] = c, slices.Clone(t.Labels), c.Ridge
	}
	return err
}

func (s *cdl) Arrays(a *Archive) {
	c, labels := cmp.Or(s.fitted, &classify.CDL{}), partition.Range(0, s.Classes)
	if s.regress != nil {
		a.projection(&c.Projection, s.In, s.Classes)
	} else {
		a.projection(&c.Projection, s.In, AnySize)
		a.labels(&s.labels, s.Classes)
		a.Matrix("gallery", &c.Features, len(s.labels), len(c.Projection.Offset))
		labels = s.labels
	}
	if a.Loading() {
		s.fitted = classify.NewCDL(c.Projection, c.Features, labels, s.Engine)
	}
}

func (s *cdl) Meaning() string {
	if s.regress != nil {
		return estimate
	}
	return nearestItem
}

func (s *cdl) Score(ctx context.Context, dst *mat.Dense, x Items) ([]int, error) {
	return s.fitted.Scores(ctx, dst, x.SPD)
}

// PairLDA gives the features of [kernel.FitPairLDA]. Without pairs, it draws them from the labels.
type PairLDA struct{}

// Declare implements [Step].
func (*PairLDA) Declare(Kind) Declaration {
	return Declaration{
		Name: "pairlda", From: anyFlat, To: Vectors, Learns: FromLabelsOrPairs, Traits: TakesLogs | HoldsOut | endsInClasses,
		Help: "Discriminant features from pairs. With knn, it is what lda becomes on pairs.",
		New:  func(s Setting) Learner { return &pairLDA{Setting: s} },
	}
}

type pairLDA struct {
	Setting
	fitted kernel.Projection
}

func (s *pairLDA) Fit(ctx context.Context, x Items, t *Training) (err error) {
	pairs := t.Pairs
	if pairs == nil {
		pairs = pairing.Draw(t.Labels, 100_000, pairing.Floyd(rand.New(rand.NewPCG(t.Seed, 0))))
	}
	s.fitted, err = project(ctx, s.Setting, x, t, func(ctx context.Context, w *linalg.Workspace, gram mat.Matrix, _ *Training) (kernel.Map, error) {
		return kernel.FitPairLDA(ctx, w, gram, pairs, 0)
	})
	return err
}

func (s *pairLDA) Arrays(a *Archive) { a.projection(&s.fitted, s.In, AnySize) }

func (s *pairLDA) Transform(ctx context.Context, x Items) (out Items, err error) {
	out.Vectors, err = with(s.Setting, func(w *linalg.Workspace) (*mat.Dense, error) {
		if x.Vectors != nil {
			return s.fitted.Map.Apply(w, x.Vectors), nil
		}
		return s.fitted.Apply(ctx, w, x.SPD)
	})
	return out, err
}

func (s *pairLDA) Reshape(out *Shape) { out.Dim = len(s.fitted.Offset) }
