package classify

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify/kernel"
	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/neighbors"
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

// CDL is covariance discriminative learning: it classifies by an affine function of a matrix's logarithm.
type CDL struct {
	base
	// Projection is that function. Features, unless it is nil, has its values at the training
	// matrices as rows. Both are for reading.
	Projection kernel.Projection
	Features   *mat.Dense
	// Ridge and Components are those in use, after FitCDLLDA and FitCDLPLS respectively.
	Ridge      float64
	Components int
}

// NewCDL returns the classifier of logarithms by a projection, which it keeps. With features, which
// have a row for each label, a class's score is minus the distance to its nearest row. Without,
// the projection gives the scores of the distinct labels itself. e may be nil.
func NewCDL(p kernel.Projection, features *mat.Dense, labels []int, e *kernels.Engine) *CDL {
	rule, _ := neighbors.New(labels, 1)
	c := &CDL{base: base{engine: e, classes: rule.Classes, dim: p.Basis.Dim(), width: p.Basis.Len()}, Projection: p, Features: features}
	c.evaluate = func(ctx context.Context, w *linalg.Workspace, scores *mat.Dense, logs linalg.Collection) ([]int, error) {
		out, err := p.Apply(ctx, w, logs)
		if err != nil {
			return nil, err
		}
		if features != nil {
			return rule.Among(ctx, w.Kernels(), scores, out, features)
		}
		scores.Copy(out)
		return mats.Best(scores, c.classes), nil
	}
	return c
}

// FitCDLLDA fits kernel LDA with the kernel Kᵢⱼ = tr(log Xᵢ·log Xⱼ). With K̃ the
// centred kernel matrix, and Vᵢⱼ = 1/n_c if i and j are both of class c, the
// features are the top classes − 1 solutions of K̃VK̃α = λ(K̃² + εI)α, scaled to
// αᵀK̃α = 1. For n matrices of p distinct entries it takes O(n·m) memory and O(n·m²)
// steps, where m is the smaller of n and p. The nearest training matrix among the features gives the label.
func FitCDLLDA(ctx context.Context, x linalg.Collection, labels []int, opts CDLLDAOptions) (*CDL, error) {
	return fitCDL(ctx, x, labels, opts.Engine, opts.Logs, func(w *linalg.Workspace, gram mat.Matrix, c *CDL) (m kernel.Map, err error) {
		m, c.Ridge, err = kernel.FitLDA(ctx, w, gram, labels, kernel.LDAOptions{Ridge: opts.Ridge, Seed: opts.Seed})
		if err == nil {
			c.Features = m.Apply(w, gram)
		}
		return m, err
	})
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

// FitCDLPLS fits a kernel PLS regression from Kᵢⱼ = tr(log Xᵢ·log Xⱼ) to the
// one-hot labels. It takes the memory and steps of FitCDLLDA, and O(n·m) more steps a component.
// A class's score estimates its indicator, so a row of scores sums to 1, though they may fall outside 0 to 1.
func FitCDLPLS(ctx context.Context, x linalg.Collection, labels []int, opts CDLPLSOptions) (*CDL, error) {
	return fitCDL(ctx, x, labels, opts.Engine, opts.Logs, func(w *linalg.Workspace, gram mat.Matrix, c *CDL) (m kernel.Map, err error) {
		m, c.Components, err = kernel.FitPLS(ctx, w, gram, labels, kernel.PLSOptions{Components: opts.Components, Seed: opts.Seed})
		return m, err
	})
}

// fitCDL returns the classifier by the map that learn finds from the Gram matrix of the logarithms of x, or
// of x itself if it holds them. learn also fills the other exported fields.
func fitCDL(ctx context.Context, x linalg.Collection, labels []int, e *kernels.Engine, logged bool,
	learn func(w *linalg.Workspace, gram mat.Matrix, c *CDL) (kernel.Map, error),
) (*CDL, error) {
	if err := checkLabels(argument.Len(x), labels); err != nil {
		return nil, err
	}
	c := &CDL{}
	err := linalg.With(e, func(w *linalg.Workspace) (err error) {
		if !logged {
			x, err = w.ApplyAll(ctx, linalg.Log, x)
		}
		if err == nil {
			c.Projection, err = kernel.Learn(ctx, w, x, func(w *linalg.Workspace, gram mat.Matrix) (kernel.Map, error) { return learn(w, gram, c) })
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	c.base = NewCDL(c.Projection, c.Features, labels, e).base
	c.takeLogs = !logged
	return c, nil
}
