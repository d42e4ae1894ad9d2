package pipeline

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// The meanings of scores that several steps give.
const (
	probability = "the probability of the class"
	nearestItem = "minus the distance to the class's nearest gallery item"
)

// MDM is the nearest class mean, as in [classify.FitMDM].
type MDM struct{ Metric spd.Metric }

// Declare implements [Step].
func (m *MDM) Declare(Kind) Declaration {
	return Declaration{
		Name: "mdm", From: []Kind{SPD}, To: Scores, Learns: FromLabels, Traits: GivesProbabilities | metricTraits(m.Metric), metric: &m.Metric,
		Help: "The nearest class mean.", Options: metricOption(&m.Metric, spd.Metric.HasMean), New: m.learner,
	}
}

func (m *MDM) learner(s Setting) Learner {
	var mdm *classify.MDM
	return &wrapper{
		fit: func(ctx context.Context, x Items, t *Training) (err error) {
			mdm, err = classify.FitMDM(ctx, x.SPD, t.Labels, classify.MDMOptions{Engine: s.Engine, Metric: m.Metric, Progress: t.Progress})
			return err
		},
		arrays: func(a *Archive) {
			var means linalg.Collection = held(a, mdm.Means)
			if a.Matrices("means", &means, s.Classes, s.In.Dim); a.Loading() {
				dense, ok := means.(*linalg.Batch)
				a.Require(ok, "the means are not dense")
				var err error
				mdm, err = classify.NewMDM(a.ctx, dense, classify.MDMOptions{Engine: s.Engine, Metric: m.Metric})
				a.check("means", err)
			}
		},
		score:   func(ctx context.Context, dst *mat.Dense, x Items) ([]int, error) { return mdm.Scores(ctx, dst, x.SPD) },
		meaning: probability,
	}
}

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
			return linearLearner(s, func(ctx context.Context, x *mat.Dense, t *Training) (*classify.Linear, error) {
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

// linearLearner returns the learner of the classifier that fit finds.
func linearLearner(s Setting, fit func(ctx context.Context, x *mat.Dense, t *Training) (*classify.Linear, error)) Learner {
	linear := &classify.Linear{Engine: s.Engine, Classes: partition.Range(0, s.Classes)}
	return &wrapper{
		fit: func(ctx context.Context, x Items, t *Training) (err error) {
			linear, err = fit(ctx, x.Vectors, t)
			return err
		},
		arrays: func(a *Archive) { a.affine(&linear.Map, s.In.Dim, s.Classes) },
		score: func(ctx context.Context, dst *mat.Dense, x Items) ([]int, error) {
			return linear.Scores(ctx, dst, x.Vectors)
		},
		meaning: probability,
	}
}

// LDA is [classify.FitLDA] on vectors, and [classify.FitCDLLDA] on matrices. On pairs it stands for PairLDA and KNN.
type LDA struct{}

// Declare implements [Step].
func (l *LDA) Declare(in Kind) Declaration {
	return Declaration{
		Name: "lda", From: anyFlat, To: Scores, Learns: FromLabels, Traits: TakesLogs | HoldsOut | GivesProbabilities.when(in == Vectors),
		Help: "Linear discriminant analysis; on matrices, CDL with it.", onPairs: []Step{&PairLDA{}, &KNN{}}, New: l.learner,
	}
}

func (*LDA) learner(s Setting) Learner {
	if s.In.Kind == Vectors {
		return linearLearner(s, func(ctx context.Context, x *mat.Dense, t *Training) (*classify.Linear, error) {
			return classify.FitLDA(ctx, x, t.Labels, s.Engine)
		})
	}
	var labels []int
	cdl := &classify.CDL{}
	return &wrapper{
		fit: func(ctx context.Context, x Items, t *Training) (err error) {
			if cdl, err = classify.FitCDLLDA(ctx, x.SPD, t.Labels, classify.CDLLDAOptions{Engine: s.Engine, Logs: true, Seed: t.Seed}); err == nil {
				labels, t.Parameters["ridge"] = slices.Clone(t.Labels), cdl.Ridge
			}
			return err
		},
		arrays: func(a *Archive) {
			a.projection(&cdl.Projection, s.In, AnySize)
			a.labels(&labels, s.Classes)
			if a.Matrix("gallery", &cdl.Features, len(labels), len(cdl.Projection.Offset)); a.Loading() {
				cdl = classify.NewCDL(cdl.Projection, cdl.Features, labels, s.Engine)
			}
		},
		score:   func(ctx context.Context, dst *mat.Dense, x Items) ([]int, error) { return cdl.Scores(ctx, dst, x.SPD) },
		meaning: nearestItem,
	}
}

// SVM is [classify.FitSVM].
type SVM struct {
	Kernel   string // "linear" or "rbf"
	C        float64
	Balanced bool
}

// Declare implements [Step].
func (m *SVM) Declare(Kind) Declaration {
	return Declaration{
		Name: "svm", From: []Kind{Vectors}, To: Scores, Learns: FromLabels, Help: "A support vector machine for each two classes.", New: m.learner,
		Options: []Option{Choice(&m.Kernel, "kernel", "rbf is scaled to the variance of the data", "linear", "rbf"), costOption(&m.C), balancedOption(&m.Balanced)},
	}
}

func (m *SVM) learner(s Setting) Learner {
	svm := &classify.SVM{Engine: s.Engine, Classes: partition.Range(0, s.Classes)}
	meaning := "the number of other classes that it beats, give or take up to 1/3 for its margins"
	if s.Classes == 2 {
		meaning = "the decision value in the class's favour"
	}
	return &wrapper{
		fit: func(ctx context.Context, x Items, t *Training) (err error) {
			svm, err = classify.FitSVM(ctx, x.Vectors, t.Labels,
				classify.SVMOptions{Engine: s.Engine, C: m.C, RBF: m.Kernel == "rbf", Balanced: m.Balanced, Progress: t.Progress})
			return err
		},
		arrays: func(a *Archive) {
			inputs := s.In.Dim
			if m.Kernel == "rbf" {
				gamma := []float64{svm.Gamma}
				a.Matrix("support", &svm.Support, AnySize, s.In.Dim)
				if a.Vector("gamma", &gamma, 1); a.Loading() {
					a.Require(gamma[0] > 0, `"gamma" is %g`, gamma[0])
					svm.Gamma = gamma[0]
				}
				inputs, _ = svm.Support.Dims()
			}
			a.affine(&svm.Map, inputs, s.Classes*(s.Classes-1)/2)
		},
		score: func(ctx context.Context, dst *mat.Dense, x Items) ([]int, error) {
			return svm.Scores(ctx, dst, x.Vectors)
		},
		meaning: meaning,
	}
}
