package learner

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify"
	"github.com/spdkit/spdkit/fixedrank"
	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/itml"
	"github.com/spdkit/spdkit/internal/kernelfit"
	"github.com/spdkit/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/leml"
	"github.com/spdkit/spdkit/linalg"
)

// New returns the method with nothing learned yet.
func (s Spec) New(e *kernels.Engine, p method.Params) *Learner {
	l := &Learner{Spec: s, Engine: e, Metric: s.metric}
	if s.Rule == MDM || s.Rule == TangentLR {
		l.Metric = p.Metric
	}
	return l
}

// Fit learns from t's pairs if it has any, and otherwise from its labels. Only a
// fit from labels has classes; see [Learner.Enrol].
func (s Spec) Fit(ctx context.Context, t *method.Training) (*Learner, error) {
	l := s.New(t.Data.Engine, t.Params)
	x, err := s.Inputs(ctx, t.Data, t.Items)
	switch {
	case err != nil:
	case s.UsesLEML:
		err = l.fitLEML(ctx, t, x.Matrices)
	case s.Input == Vectors:
		err = l.fitLinear(ctx, t, x.Points)
	}
	switch {
	case err != nil:
	case t.Pairs != nil && s.Rule == LDA:
		err = l.fitPairLDA(ctx, t, x.Matrices)
	case t.Pairs != nil:
	case s.Rule != "":
		err = l.fitClassifier(ctx, t, x.Matrices)
	default:
		err = l.Enrol(ctx, t)
	}
	return l, err
}

// Enrol makes t's labelled items the gallery of nearest neighbours.
func (l *Learner) Enrol(ctx context.Context, t *method.Training) (err error) {
	if l.Neighbors, err = neighbors(t); err != nil {
		return err
	}
	l.Labels, l.Classes = t.Labels, t.Classes
	l.Gallery, err = l.Features(ctx, t.Data, t.Items)
	return err
}

func neighbors(t *method.Training) (int, error) {
	if t.Neighbors > len(t.Items) {
		return 0, fmt.Errorf("%w: %d neighbors are more than the %d gallery items", argument.ErrOption, t.Neighbors, len(t.Items))
	}
	k := max(1, t.Neighbors)
	t.Choose("neighbors", float64(k))
	return k, nil
}

func (l *Learner) fitLEML(ctx context.Context, t *method.Training, logs linalg.Collection) (err error) {
	if t.Rank > logs.Dim() {
		return fmt.Errorf("%w: rank %d is more than the order of the matrices, %d", argument.ErrOption, t.Rank, logs.Dim())
	}
	opts := leml.Options{Engine: l.Engine, Logged: true, Eta: t.Eta, Zeta: t.Zeta, Tol: t.Tol, Sweeps: t.Sweeps, Seed: t.Seed, Progress: t.Progress}
	if t.Cyclic {
		opts.Solver = leml.Cyclic
	}
	l.LEML, err = method.Once(ctx, t, "leml", func(ctx context.Context) (*leml.Metric, error) {
		if t.Pairs != nil {
			return leml.FitPairs(ctx, logs, pairing.As[leml.Pair](t.Pairs), opts)
		}
		return leml.Fit(ctx, logs, t.Labels, opts)
	})
	if err != nil {
		return err
	}
	r := l.LEML.Report()
	t.Choose("eta", r.Eta)
	t.Choose("zeta", r.Zeta)
	t.Choose("objective", r.Objective)
	t.Choose("gap", r.Gap)
	t.Choose("pairs", float64(r.Pairs))
	if l.Rank = t.Rank; l.Rank != 0 {
		t.Choose("rank", float64(l.Rank))
	}
	for _, w := range r.Warnings {
		t.Warn(w)
	}
	for _, step := range r.History {
		t.Report.History = append(t.Report.History, method.Step(step))
	}
	if l.Rule != "" {
		l.Map, err = method.Once(ctx, t, "map", func(context.Context) (*mat.Dense, error) { return l.findMap() })
	}
	return err
}

func (l *Learner) fitLinear(ctx context.Context, t *method.Training, x *mat.Dense) (err error) {
	var m itml.Map
	switch l.Name {
	case "euclid":
		if t.Rank == 0 {
			return nil
		}
		m, err = itml.PCA(ctx, x, t.Rank, l.Engine)
	case "itml":
		m, err = fitITML(ctx, t, x)
	default:
		opts := fixedrank.Options{Engine: l.Engine, Rank: t.Rank, MaxIterations: t.Sweeps, Seed: t.Seed, Progress: t.Progress}
		if l.Name == "fixedrank-polar" {
			opts.Geometry = fixedrank.Polar
		}
		if t.Pairs != nil {
			l.Linear, err = fixedrank.FitPairs(ctx, x, pairing.As[fixedrank.Pair](t.Pairs), opts)
		} else {
			l.Linear, err = fixedrank.Fit(ctx, x, t.Labels, opts)
		}
	}
	if err == nil && l.Linear == nil {
		l.Linear, err = fixedrank.NewMetric(m.Centre, m.Factor, l.Engine)
	}
	if err != nil {
		return err
	}
	rank, _ := l.Linear.Dims()
	t.Choose("rank", float64(rank))
	return nil
}

func fitITML(ctx context.Context, t *method.Training, x *mat.Dense) (m itml.Map, err error) {
	opts := itml.Options{Engine: t.Data.Engine, Rank: t.Rank, Sweeps: t.Sweeps, Seed: t.Seed, Progress: t.Progress}
	var r *itml.Result
	if t.Pairs != nil {
		r, err = itml.FitPairs(ctx, x, t.Pairs, opts)
	} else {
		r, err = itml.Fit(ctx, x, t.Labels, opts)
	}
	if err != nil {
		return m, err
	}
	if !r.Converged {
		t.Warn(fmt.Sprintf("ITML had not converged after %d sweeps; allow more sweeps", r.Sweeps))
	}
	return r.Map, nil
}

func (l *Learner) fitPairLDA(ctx context.Context, t *method.Training, logs linalg.Collection) error {
	l.Basis = logs
	basis, err := l.mappedBasis.get(func() (linalg.Collection, error) { return l.mapped(ctx, logs) })
	if err != nil {
		return err
	}
	return linalg.With(l.Engine, func(w *linalg.Workspace) (err error) {
		gram := mat.NewDense(basis.Len(), basis.Len(), nil)
		if err := w.Gram(ctx, gram, basis, nil); err != nil {
			return err
		}
		l.Kernel, err = kernelfit.FitPairLDA(ctx, w, gram, t.Pairs, 0)
		return err
	})
}

func (l *Learner) fitClassifier(ctx context.Context, t *method.Training, x linalg.Collection) (err error) {
	if x, err = l.mapped(ctx, x); err != nil {
		return err
	}
	l.Classes = t.Classes
	switch l.Rule {
	case MDM:
		l.Classifier, err = classify.FitMDM(ctx, x, t.Labels, classify.MDMOptions{Engine: l.Engine, Metric: l.Metric})
	case TangentLR:
		l.Classifier, err = classify.FitTangentLR(ctx, x, t.Labels, classify.TangentLROptions{Engine: l.Engine, Metric: l.Metric})
	case LDA:
		c, err := classify.FitCDLLDA(ctx, x, t.Labels, classify.CDLLDAOptions{Engine: l.Engine, Logs: true, Seed: t.Seed})
		if err != nil {
			return err
		}
		l.Classifier = c
		t.Choose("ridge", c.Ridge())
	case PLS:
		c, err := classify.FitCDLPLS(ctx, x, t.Labels, classify.CDLPLSOptions{Engine: l.Engine, Logs: true, Seed: t.Seed})
		if err != nil {
			return err
		}
		l.Classifier = c
		t.Choose("components", float64(c.Components()))
	}
	return err
}
