package linalg

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/single"
)

// Derivative sets dst to the derivative of f at A in the direction H, the limit of (f(A + t·H) − f(A))/t.
// It is exact where eigenvalues meet. As a map of H it is its own adjoint: if H is the gradient of a loss
// with respect to f(A), dst is its gradient with respect to A. dst may be a or h.
//
// A root, and any power from 0 to 1, needs a positive definite A. An eigenvalue that is just at a floor
// counts as above it. A [Scalar] or a [PseudoPow] has no derivative, and the error wraps [ErrOption].
func (w *Workspace) Derivative(dst *mat.SymDense, f Func, a, h mat.Symmetric) error {
	defer w.release(w.mark())
	need(a.SymmetricDim() == h.SymmetricDim())
	function, err := differentiable(f)
	if err != nil {
		return err
	}
	args := lanes.Args{In: arrays{lanes.Shared(w.symmetric(a)), lanes.Shared(w.symmetric(h))}, Func: function}
	args.Out[0] = lanes.Shared(symmetricResult(dst, a.SymmetricDim(), a, h))
	return lanes.One(w.core(), &differentiating, &args).Err()
}

func differentiable(f Func) (single.Func, error) {
	function, err := f.function()
	if err == nil && !function.HasDerivative() {
		err = fmt.Errorf("%w: the function has no derivative; only the named ones, powers and floors have", ErrOption)
	}
	return function, err
}

// DerivativeBatch is Derivative for each direction in h. a holds a point for each,
// or just one, which is then decomposed once. Errors are as in ApplyBatch.
func (w *Workspace) DerivativeBatch(ctx context.Context, dst *Batch, f Func, a, h *Batch) error {
	defer w.release(w.mark())
	need(dst.n == h.n && dst.d == h.d && a.d == h.d && (a.n == 1 || a.n == h.n))
	function, err := differentiable(f)
	if err != nil {
		return err
	}
	args := lanes.Args{In: arrays{a.array(), h.array()}, Out: arrays{dst.array()}, Func: function}
	defer dst.overwrite(h).reset(false)
	if a.n == h.n {
		dst.overwrite(a)
		return lanes.Map(ctx, w.core(), &differentiating, h.n, &args)
	}
	z, slopes, bad := w.core().Slopes(&args.Func, args.In[0].Precision, a.view(0))
	if bad != nil {
		fill(dst.data, math.NaN())
		err := bad.Err().(*MatrixError)
		err.Index, err.Indices = 0, []int{0}
		return err
	}
	args.In = arrays{h.array(), lanes.Shared(z), lanes.Shared(slopes)}
	return lanes.Map(ctx, w.core(), &alongDirections, h.n, &args)
}

// differentiating has the inputs A and H.
var differentiating = lanes.Op{
	Fast: func(g *lanes.Group) { g.StoreFinite(0, g.Derivative(&g.Func, g.Load(0), g.Load(1))) },
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		return w.Derivative(it.Output(0), &it.Func, it.In[0].Precision, it.Input(0), it.Input(1))
	},
}

// alongDirections has the inputs H, and the eigenvectors and slopes of one point.
var alongDirections = lanes.Op{
	Fast: func(g *lanes.Group) {
		z := g.LoadGeneral(1)
		g.StoreFinite(0, g.Congruence(z.T(), g.Times(g.Congruence(z, g.Load(0)), g.Load(2))))
	},
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		return w.Along(it.Output(0), it.Input(1), it.Input(2), it.Input(0))
	},
}
