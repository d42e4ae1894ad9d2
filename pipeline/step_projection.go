package pipeline

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify/kernel"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/progress"
	"github.com/spdkit/spdkit/linalg"
)

// PLS is [kernel.FitPLS], which on matrices is [classify.FitCDLPLS].
type PLS struct{ Components int }

// Declare implements [Step].
func (p *PLS) Declare(Kind) Declaration {
	return regression("pls", "Partial least squares; on matrices, CDL with it.", p.fit, Count(&p.Components, "components", 0, "chosen on the training data by default"))
}

func (p *PLS) fit(ctx context.Context, w *linalg.Workspace, gram mat.Matrix, t *Training) (kernel.Map, error) {
	m, components, err := kernel.FitPLS(ctx, w, gram, t.Labels, kernel.PLSOptions{Components: p.Components, Seed: t.Seed})
	t.Parameters["components"] = float64(components)
	return m, err
}

// Ridge is [kernel.FitRidge].
type Ridge struct{}

// Declare implements [Step].
func (*Ridge) Declare(Kind) Declaration {
	return regression("ridge", "Ridge regression on inner products, whose ridge is chosen by leaving each item out.",
		func(ctx context.Context, w *linalg.Workspace, gram mat.Matrix, t *Training) (m kernel.Map, err error) {
			m, t.Parameters["ridge"], err = kernel.FitRidge(ctx, w, gram, t.Labels)
			return m, err
		})
}

// regression declares a classifier whose scores are an affine function that fit finds.
func regression(name, help string, fit fitOnGram, options ...Option) Declaration {
	return Declaration{Name: name, Help: help, From: anyFlat, To: Scores, Learns: FromLabels, Traits: TakesLogs, Options: options,
		New: func(s Setting) Learner { return &projection{Setting: s, learn: fit, outputs: s.Classes} }}
}

// PairLDA gives the features of [kernel.FitPairLDA]. Without pairs, it draws them from the labels.
type PairLDA struct{}

// Declare implements [Step].
func (p *PairLDA) Declare(Kind) Declaration {
	return Declaration{
		Name: "pairlda", From: anyFlat, To: Vectors, Learns: FromLabelsOrPairs, Traits: TakesLogs | HoldsOut | endsInClasses,
		Help: "Discriminant features from pairs. With knn, it is what lda becomes on pairs.",
		New:  func(s Setting) Learner { return &projection{Setting: s, learn: p.fit, outputs: AnySize} },
	}
}

func (*PairLDA) fit(ctx context.Context, w *linalg.Workspace, gram mat.Matrix, t *Training) (kernel.Map, error) {
	pairs := t.Pairs
	if pairs == nil {
		pairs = pairing.Draw(t.Labels, 100_000, pairing.Floyd(rand.New(rand.NewPCG(t.Seed, 0))))
	}
	return kernel.FitPairLDA(ctx, w, gram, pairs, 0)
}

type fitOnGram func(ctx context.Context, w *linalg.Workspace, gram mat.Matrix, t *Training) (kernel.Map, error)

// projection is an affine function of matrices or vectors, which is learned from their inner products.
// Its values serve as vectors or as scores.
type projection struct {
	Setting
	learn   fitOnGram
	outputs int
	fitted  kernel.Projection // That of vectors has no Basis.
}

func (s *projection) Fit(ctx context.Context, x Items, t *Training) error {
	learn := func(w *linalg.Workspace, gram mat.Matrix) (kernel.Map, error) {
		progress.Func(t.Progress).Tell(1, 4)
		return s.learn(ctx, w, gram, t)
	}
	return linalg.With(s.Engine, func(w *linalg.Workspace) (err error) {
		if x.Vectors != nil {
			s.fitted.Map, err = kernel.LearnLinear(w, x.Vectors, learn)
		} else {
			s.fitted, err = kernel.Learn(ctx, w, x.SPD, learn)
		}
		return err
	})
}

func (s *projection) Arrays(a *Archive) { a.projection(&s.fitted, s.In, s.outputs) }

func (s *projection) Transform(ctx context.Context, x Items) (Items, error) {
	return asVectors(with(s.Setting, func(w *linalg.Workspace) (*mat.Dense, error) {
		if x.Vectors != nil {
			return s.fitted.Map.Apply(w, x.Vectors), nil
		}
		return s.fitted.Apply(ctx, w, x.SPD)
	}))
}

func (s *projection) Reshape(out *Shape) { out.Dim = len(s.fitted.Offset) }

func (s *projection) Score(ctx context.Context, dst *mat.Dense, x Items) ([]int, error) {
	out, err := s.Transform(ctx, x)
	if err != nil {
		return nil, err
	}
	dst.Copy(out.Vectors)
	return mats.Best(dst, partition.Range(0, s.Classes)), ctx.Err()
}

func (s *projection) Meaning() string {
	return "a regression estimate of 1 for the right class and 0 for the others"
}
