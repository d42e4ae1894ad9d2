package classify

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/kernelfit"
	"github.com/spdkit/spdkit/internal/kernelfit/fitted"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// CDLLDAOptions configure FitCDLLDA. The zero value is the default.
type CDLLDAOptions struct {
	// Engine does the work, of predictions too. Nil means the default.
	Engine *kernels.Engine
	// Logs says that the matrices, here and in predictions, are logarithms
	// already. They may then be any symmetric matrices.
	Logs bool
	// Ridge sets ε = Ridge·(tr K̃/n)², relative to the spread of the logarithms.
	// Zero means 10⁻⁶, which suits image sets, unless stratified five-fold
	// cross-validation on the training matrices finds 0.01, 1, 100 or 10⁴ more
	// accurate by over two standard errors, as it does on noisy data.
	Ridge float64
	// Seed chooses the folds, as in [CDLPLSOptions].
	Seed uint64
}

// CDLLDA is covariance discriminative learning with linear discriminant analysis:
// the nearest training matrix among the discriminant features gives the label.
// A class's score is minus the distance to its nearest training matrix there.
type CDLLDA struct{ base }

// FitCDLLDA fits kernel LDA with the kernel Kᵢⱼ = tr(log Xᵢ·log Xⱼ). With K̃ the
// centred kernel matrix, and Vᵢⱼ = 1/n_c if i and j are both of class c, the
// features are the top classes − 1 solutions of K̃VK̃α = λ(K̃² + εI)α, scaled to
// αᵀK̃α = 1. It takes O(n²) memory and O(n³) steps for n matrices.
func FitCDLLDA(ctx context.Context, x linalg.Collection, labels []int, opts CDLLDAOptions) (*CDLLDA, error) {
	s := fitted.State{Params: fitted.Params{Kind: kindCDLLDA, Logs: opts.Logs, Ridge: opts.Ridge}, Labels: slices.Clone(labels)}
	err := fitCDL(ctx, &s, x, labels, opts.Engine, func(w *linalg.Workspace, gram *mat.Dense) (m kernelfit.Map, err error) {
		if s.Ridge == 0 {
			if s.Ridge, err = kernelfit.ChooseRidge(ctx, w, gram, labels, opts.Seed); err != nil {
				return m, err
			}
		}
		m, err = kernelfit.FitLDA(ctx, w, gram, labels, kernelfit.LDAOptions{Ridge: s.Ridge})
		if err == nil {
			s.Arrays[arrayFeatures] = m.Apply(w, gram)
		}
		return m, err
	})
	if err != nil {
		return nil, err
	}
	return newCDLLDA(s, opts.Engine)
}

// Ridge returns the relative ridge in use.
func (c *CDLLDA) Ridge() float64 { return c.state.Ridge }

func newCDLLDA(s fitted.State, e *kernels.Engine) (*CDLLDA, error) {
	p, err := projectionOf(s)
	if err != nil {
		return nil, err
	}
	gallery, err := array(s, arrayFeatures, len(s.Labels), len(p.Offset))
	if err != nil {
		return nil, err
	}
	_, index := kernelfit.Classes(s.Labels)
	c := &CDLLDA{newBase(s, e)}
	c.width += len(index)
	c.evaluate = func(ctx context.Context, w *linalg.Workspace, scores *mat.Dense, x linalg.Collection) ([]int, error) {
		features, err := p.apply(ctx, w, x)
		if err != nil {
			return nil, err
		}
		squares := mat.NewDense(x.Len(), len(index), nil)
		w.Kernels().SqDistances(kernels.ViewOf(squares), kernels.ViewOf(features), kernels.ViewOf(gallery))
		for i := range x.Len() {
			row := scores.RawRowView(i)
			for class := range row {
				row[class] = math.Inf(1)
			}
			for j, square := range squares.RawRowView(i) {
				row[index[j]] = min(row[index[j]], square)
			}
			for class, square := range row {
				row[class] = 0 - math.Sqrt(square) // never −0
			}
		}
		return kernelfit.Best(scores, c.classes), nil
	}
	return c, nil
}

// CDLPLSOptions configure FitCDLPLS. The zero value is the default.
type CDLPLSOptions struct {
	// Engine does the work, of predictions too. Nil means the default.
	Engine *kernels.Engine
	// Logs says that the matrices, here and in predictions, are logarithms
	// already. They may then be any symmetric matrices.
	Logs bool
	// Components is the number of components, or as many as the data has if that
	// is fewer: n − 1 at most, for n matrices. Zero takes the number with the
	// least squared error in stratified five-fold cross-validation on the
	// training matrices.
	Components int
	// Seed shuffles each class before it is dealt to the folds. With 0, fold j
	// holds out its matrices j, j+5, … in the order given. Once 500
	// matrices have been held out, the remaining folds are skipped.
	Seed uint64
}

// CDLPLS is covariance discriminative learning with partial least squares. A
// class's score estimates the indicator of that class, so a row of scores sums
// to 1, though they may fall outside 0 to 1.
type CDLPLS struct{ base }

// FitCDLPLS fits a kernel PLS regression from Kᵢⱼ = tr(log Xᵢ·log Xⱼ) to the
// one-hot labels. Given K, it takes O(n²) memory, and O(n²) steps a component.
func FitCDLPLS(ctx context.Context, x linalg.Collection, labels []int, opts CDLPLSOptions) (*CDLPLS, error) {
	s := fitted.State{Params: fitted.Params{Kind: kindCDLPLS, Logs: opts.Logs}}
	err := fitCDL(ctx, &s, x, labels, opts.Engine, func(w *linalg.Workspace, gram *mat.Dense) (kernelfit.Map, error) {
		p, err := kernelfit.FitPLS(ctx, w, gram, labels, kernelfit.PLSOptions{Components: opts.Components, Seed: opts.Seed})
		if err != nil {
			return kernelfit.Map{}, err
		}
		s.Labels, s.Components = p.Classes, p.Components
		return p.Map, nil
	})
	if err != nil {
		return nil, err
	}
	return newCDLPLS(s, opts.Engine)
}

// Components returns the number of components in use.
func (c *CDLPLS) Components() int { return c.state.Components }

func newCDLPLS(s fitted.State, e *kernels.Engine) (*CDLPLS, error) {
	p, err := projectionOf(s)
	if err != nil {
		return nil, err
	}
	if err := checkClasses(s.Labels, len(p.Offset)); err != nil {
		return nil, err
	}
	if s.Components < 1 {
		return nil, errors.New("there are no components")
	}
	c := &CDLPLS{newBase(s, e)}
	c.evaluate = func(ctx context.Context, w *linalg.Workspace, scores *mat.Dense, x linalg.Collection) ([]int, error) {
		out, err := p.apply(ctx, w, x)
		if err != nil {
			return nil, err
		}
		scores.Copy(out)
		return kernelfit.Best(scores, c.classes), nil
	}
	return c, nil
}

// fitCDL stores in s the projection that learn finds from the logarithms' Gram matrix.
func fitCDL(ctx context.Context, s *fitted.State, x linalg.Collection, labels []int, e *kernels.Engine,
	learn func(w *linalg.Workspace, gram *mat.Dense) (kernelfit.Map, error)) error {
	if err := checkLabels(argument.Len(x), labels); err != nil {
		return err
	}
	return linalg.With(e, func(w *linalg.Workspace) error {
		logs, err := logarithms(ctx, w, x, s.Logs)
		if err != nil {
			return err
		}
		var gram mat.Dense
		if err := w.Gram(ctx, &gram, logs, nil); err != nil {
			return err
		}
		s.Arrays = map[string]*mat.Dense{}
		m, err := learn(w, &gram)
		if err != nil {
			return err
		}
		storeProjection(w, s, logs, m)
		return nil
	})
}

// logarithms returns those of x, which is x itself if it holds them already.
func logarithms(ctx context.Context, w *linalg.Workspace, x linalg.Collection, already bool) (linalg.Collection, error) {
	if already {
		return x, nil
	}
	return w.ApplyAll(ctx, linalg.Log, x)
}
