package linalg

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/single"
)

// GeneralizedEigenvalues stores in values, ascending, the λ of A·x = λ·B·x. B must
// be positive definite; A need not be.
func (w *Workspace) GeneralizedEigenvalues(values []float64, a, b mat.Symmetric) error {
	return w.GeneralizedEigen(values, nil, a, b)
}

// GeneralizedEigen solves A·x = λ·B·x. It stores the λ in values, ascending, and
// the x in the columns of vectors, scaled so that Xᵀ·B·X = I and Xᵀ·A·X = diag(λ).
// B must be positive definite; A need not be. With nil vectors it finds the values
// only.
func (w *Workspace) GeneralizedEigen(values []float64, vectors *mat.Dense, a, b mat.Symmetric) error {
	defer w.release(w.mark())
	c, k, n := w.core(), w.Kernels(), len(values)
	need(n == a.SymmetricDim() && n == b.SymmetricDim())
	var x view
	if vectors != nil {
		x = denseResult(vectors, n, n)
	}
	// For B = Uᵀ·U, the vectors U·x are those of U⁻ᵀ·A·U⁻¹ = U⁻ᵀ·(U⁻ᵀ·A)ᵀ.
	u, f := c.Cholesky(single.Float64, w.symmetric(b))
	if f != nil {
		return f.Err()
	}
	half, whitened := c.Full(w.symmetric(a)), w.temp(n, n)
	if math.IsNaN(c.Largest(half, true)) {
		return single.NotFinite.Err()
	}
	k.Solve(half, u.T())
	k.Copy(whitened, half.T())
	k.Solve(whitened, u.T())
	if math.IsNaN(c.Largest(whitened, true)) {
		return single.Overflow.Err()
	}
	if f := c.Eigen(single.Symmetric, values, x, whitened); f != nil {
		return f.Err()
	}
	if vectors != nil {
		k.Solve(x, u)
	}
	return nil
}

// GeneralizedEigenvaluesBatch is GeneralizedEigenvalues for every matrix of a
// against one B, which is factored once. values holds n×d numbers. An error about
// B has index −1; the others are as in ApplyBatch.
func (w *Workspace) GeneralizedEigenvaluesBatch(ctx context.Context, values []float64, a *Batch, b mat.Symmetric) error {
	defer w.release(w.mark())
	need(len(values) == a.n*a.d && b.SymmetricDim() == a.d)
	argument.Apart(values, a.data)
	whiten, f := w.core().Whitener(single.Float64, w.symmetric(b))
	if f != nil {
		return f.Err()
	}
	args := lanes.Args{In: arrays{a.array(), lanes.Shared(whiten)}, Out: arrays{lanes.Of(1, a.d, values)}}
	return lanes.Map(ctx, w.core(), &whitenedValues, a.n, &args)
}

// whitenedValues has the inputs A and the whitener of B.
var whitenedValues = lanes.Op{
	Fast: func(g *lanes.Group) {
		g.StoreEigen(g.Eigen(single.Symmetric, g.Congruence(g.LoadGeneral(1), g.Load(0)), false))
	},
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		c := w.Temp(it.Input(0).Dims())
		if f := w.Congruence(c, it.Input(1).Lower(), it.Input(0)); f != nil {
			return f
		}
		return w.Eigen(single.Symmetric, it.Output(0).Row(0), view{}, c)
	},
}
