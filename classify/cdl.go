package classify

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify/kernel"
	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/neighbors"
	"github.com/spdkit/spdkit/internal/partition"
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
type CDLLDA struct {
	base
	// Projection takes a logarithm to its features, and Features has those of the training
	// matrices as rows. They are for reading.
	Projection kernel.Projection
	Features   *mat.Dense
	ridge      float64
}

// FitCDLLDA fits kernel LDA with the kernel Kᵢⱼ = tr(log Xᵢ·log Xⱼ). With K̃ the
// centred kernel matrix, and Vᵢⱼ = 1/n_c if i and j are both of class c, the
// features are the top classes − 1 solutions of K̃VK̃α = λ(K̃² + εI)α, scaled to
// αᵀK̃α = 1. It takes O(n²) memory and O(n³) steps for n matrices.
func FitCDLLDA(ctx context.Context, x linalg.Collection, labels []int, opts CDLLDAOptions) (*CDLLDA, error) {
	c := &CDLLDA{ridge: opts.Ridge}
	p, err := c.project(ctx, x, labels, opts.Engine, opts.Logs, func(w *linalg.Workspace, gram *mat.Dense) (m kernel.Map, err error) {
		if c.ridge == 0 {
			if c.ridge, err = kernel.ChooseRidge(ctx, w, gram, labels, opts.Seed); err != nil {
				return m, err
			}
		}
		if m, err = kernel.FitLDA(ctx, w, gram, labels, kernel.LDAOptions{Ridge: c.ridge}); err == nil {
			c.Features = m.Apply(w, gram)
		}
		return m, err
	})
	if err != nil {
		return nil, err
	}
	c.Projection = p
	rule, _ := neighbors.New(labels, 1)
	c.evaluate = func(ctx context.Context, w *linalg.Workspace, scores *mat.Dense, x linalg.Collection) ([]int, error) {
		features, err := outputs(ctx, w, p, x, opts.Logs)
		if err != nil {
			return nil, err
		}
		return rule.Among(ctx, w.Kernels(), scores, features, c.Features)
	}
	return c, nil
}

// Ridge returns the relative ridge in use.
func (c *CDLLDA) Ridge() float64 { return c.ridge }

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
type CDLPLS struct {
	base
	// Projection takes a logarithm to its scores. It is for reading.
	Projection kernel.Projection
	components int
}

// FitCDLPLS fits a kernel PLS regression from Kᵢⱼ = tr(log Xᵢ·log Xⱼ) to the
// one-hot labels. Given K, it takes O(n²) memory, and O(n²) steps a component.
func FitCDLPLS(ctx context.Context, x linalg.Collection, labels []int, opts CDLPLSOptions) (*CDLPLS, error) {
	c := &CDLPLS{}
	p, err := c.project(ctx, x, labels, opts.Engine, opts.Logs, func(w *linalg.Workspace, gram *mat.Dense) (kernel.Map, error) {
		p, err := kernel.FitPLS(ctx, w, gram, labels, kernel.PLSOptions{Components: opts.Components, Seed: opts.Seed})
		if err != nil {
			return kernel.Map{}, err
		}
		c.components = p.Components
		return p.Map, nil
	})
	if err != nil {
		return nil, err
	}
	c.Projection = p
	c.evaluate = func(ctx context.Context, w *linalg.Workspace, scores *mat.Dense, x linalg.Collection) ([]int, error) {
		out, err := outputs(ctx, w, p, x, opts.Logs)
		if err != nil {
			return nil, err
		}
		scores.Copy(out)
		return mats.Best(scores, c.classes), nil
	}
	return c, nil
}

// Components returns the number of components in use.
func (c *CDLPLS) Components() int { return c.components }

// project returns the projection that learn finds from the logarithms' Gram matrix, and fills
// all of b but evaluate.
func (b *base) project(ctx context.Context, x linalg.Collection, labels []int, e *kernels.Engine, logged bool,
	learn func(w *linalg.Workspace, gram *mat.Dense) (kernel.Map, error)) (p kernel.Projection, err error) {
	if err := checkLabels(argument.Len(x), labels); err != nil {
		return p, err
	}
	*b = base{engine: e, dim: x.Dim(), width: x.Len()}
	b.classes, _ = partition.Classes(labels)
	err = linalg.With(e, func(w *linalg.Workspace) error {
		logs, err := logarithms(ctx, w, x, logged)
		if err == nil {
			p, err = kernel.Learn(ctx, w, logs, learn)
		}
		return err
	})
	return p, err
}

func outputs(ctx context.Context, w *linalg.Workspace, p kernel.Projection, x linalg.Collection, logged bool) (*mat.Dense, error) {
	logs, err := logarithms(ctx, w, x, logged)
	if err != nil {
		return nil, err
	}
	return p.Apply(ctx, w, logs)
}

// logarithms returns those of x, which is x itself if it holds them already.
func logarithms(ctx context.Context, w *linalg.Workspace, x linalg.Collection, already bool) (linalg.Collection, error) {
	if already {
		return x, nil
	}
	return w.ApplyAll(ctx, linalg.Log, x)
}
