package pipeline

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify"
	"github.com/spdkit/spdkit/classify/kernel"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/linalg"
)

// The meanings of scores.
const (
	probability = "the probability of the class"
	estimate    = "a regression estimate of 1 for the right class and 0 for the others"
	nearestItem = "minus the distance to the class's nearest gallery item"
)

// Logistic is [classify.FitLogistic].
type Logistic struct {
	C, L1    float64
	Balanced bool
}

// Declare implements [Step].
func (l *Logistic) Declare(Kind) Declaration {
	share := Number(&l.L1, "l1", 0, "the share of the penalty that is the sum of the weights' sizes", "from 0 to 1", func(v float64) bool { return v >= 0 && v <= 1 })
	return Declaration{
		Name: "logistic", From: []Kind{Vectors}, To: Scores, Learns: FromLabels, Traits: GivesProbabilities,
		Help: "Logistic regression.", Options: []Option{costOption(&l.C), share, balancedOption(&l.Balanced)},
		New: func(s Setting) Learner {
			return newLinear(s, true, func(ctx context.Context, x *mat.Dense, t *Training) (*classify.Linear, error) {
				return classify.FitLogistic(ctx, x, t.Labels, classify.LogisticOptions{Engine: s.Engine, C: l.C, L1: l.L1, Balanced: l.Balanced, Progress: t.Progress})
			})
		},
	}
}

func costOption(c *float64) Option {
	return positive(c, "c", 1, "the weight of the loss against the penalty")
}

func balancedOption(b *bool) Option {
	return Choice(b, "balanced", "weigh the items so that every class counts alike", false, true)
}

// LDA is [classify.FitLDA] on vectors, and [classify.FitCDLLDA] on matrices. On pairs it stands for PairLDA and KNN.
type LDA struct{}

// Declare implements [Step].
func (*LDA) Declare(in Kind) Declaration {
	return Declaration{
		Name: "lda", From: anyFlat, To: Scores, Learns: FromLabels, Traits: TakesLogs | HoldsOut | GivesProbabilities.when(in == Vectors),
		Help: "Linear discriminant analysis; on matrices, CDL with it.", onPairs: []Step{&PairLDA{}, &KNN{}},
		New: func(s Setting) Learner {
			if in != Vectors {
				return &cdl{Setting: s}
			}
			return newLinear(s, true, func(ctx context.Context, x *mat.Dense, t *Training) (*classify.Linear, error) {
				return classify.FitLDA(ctx, x, t.Labels, s.Engine)
			})
		},
	}
}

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
		New: func(s Setting) Learner {
			if s.In.Kind != Vectors {
				return &cdl{Setting: s, regress: fit}
			}
			return newLinear(s, false, func(ctx context.Context, x *mat.Dense, t *Training) (*classify.Linear, error) {
				p, err := project(ctx, s, Items{Vectors: x}, t, fit)
				return &classify.Linear{Engine: s.Engine, Classes: partition.Range(0, s.Classes), Map: p.Map}, err
			})
		}}
}

// linear classifies vectors by an affine function.
type linear struct {
	Setting
	learn  func(ctx context.Context, x *mat.Dense, t *Training) (*classify.Linear, error)
	fitted *classify.Linear
}

func newLinear(s Setting, softmax bool, learn func(context.Context, *mat.Dense, *Training) (*classify.Linear, error)) *linear {
	return &linear{s, learn, &classify.Linear{Engine: s.Engine, Classes: partition.Range(0, s.Classes), Softmax: softmax}}
}

func (s *linear) Fit(ctx context.Context, x Items, t *Training) (err error) {
	s.fitted, err = s.learn(ctx, x.Vectors, t)
	return err
}

func (s *linear) Arrays(a *Archive) { a.affine(&s.fitted.Map, s.In.Dim, s.Classes) }

func (s *linear) Meaning() string {
	if s.fitted.Softmax {
		return probability
	}
	return estimate
}

func (s *linear) Score(ctx context.Context, dst *mat.Dense, x Items) ([]int, error) {
	return s.fitted.Scores(ctx, dst, x.Vectors)
}
