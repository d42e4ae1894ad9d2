package linalg

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/single"
)

// factoring has one of two outputs: U, or the log-determinant.
var factoring = lanes.Op{
	Fast: func(g *lanes.Group) {
		if g.Out[0].Data == nil {
			g.StoreVector(1, g.LogDetOfFactor(g.Cholesky(g.Load(0))))
		} else {
			g.Store(0, g.Cholesky(g.Load(0)))
		}
	},
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		u, f := w.Cholesky(it.In[0].Precision, it.Input(0))
		if f == nil && it.Out[0].Data == nil {
			it.Set(1, w.LogDetOfFactor(u))
		} else if f == nil {
			w.Kernels().Copy(it.Output(0), u)
		}
		return f
	},
}

// Cholesky sets dst to the upper triangular U with A = Uᵀ·U. Unlike a plain
// factorisation, it refuses a matrix that is singular to working precision.
func (w *Workspace) Cholesky(dst *mat.TriDense, a mat.Symmetric) error {
	defer w.release(w.mark())
	args := lanes.Args{In: arrays{lanes.Shared(w.symmetric(a))}, Out: arrays{lanes.Shared(triangularResult(dst, a.SymmetricDim()))}}
	return lanes.One(w.core(), &factoring, &args).Err()
}

// LogDet returns the logarithm of the determinant of a positive definite matrix.
// Its error also serves to test whether a matrix is one.
func (w *Workspace) LogDet(a mat.Symmetric) (float64, error) {
	defer w.release(w.mark())
	if low, ok := a.(*LowRank); ok {
		return w.lowRankLogDet(low)
	}
	logDet := w.floats(1)
	args := lanes.Args{In: arrays{lanes.Shared(w.symmetric(a))}, Out: arrays{1: lanes.Numbers(logDet)}}
	if f := lanes.One(w.core(), &factoring, &args); f != nil {
		return 0, f.Err()
	}
	return logDet[0], nil
}

// LogDetBatch stores the LogDet of each matrix in dst. With a nil dst it only
// checks that all are positive definite. Errors are as in ApplyBatch.
func (w *Workspace) LogDetBatch(ctx context.Context, dst []float64, a *Batch) error {
	need(dst == nil || len(dst) == a.n)
	argument.Apart(dst, a.data)
	if dst == nil {
		return w.Check(ctx, Log, a)
	}
	return lanes.Map(ctx, w.core(), &factoring, a.n, &lanes.Args{In: arrays{a.array()}, Out: arrays{1: lanes.Numbers(dst)}})
}

// CholeskyBatch sets the array of each matrix of dst to the U of the same matrix of a, with
// zeros below its diagonal: read it with [Batch.UpperAt]. dst may be a. Errors are as in ApplyBatch.
func (w *Workspace) CholeskyBatch(ctx context.Context, dst, a *Batch) error {
	need(dst.n == a.n && dst.d == a.d)
	defer dst.overwrite(a).reset(false)
	return lanes.Map(ctx, w.core(), &factoring, a.n, &lanes.Args{In: arrays{a.array()}, Out: arrays{dst.array()}})
}
