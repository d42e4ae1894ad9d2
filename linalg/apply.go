package linalg

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/single"
)

var applying = lanes.Op{
	Fast: func(g *lanes.Group) { g.Store(0, g.Apply(&g.Func, g.Load(0))) },
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		return w.Apply(it.Output(0), &it.Func, it.In[0].Precision, it.Input(0))
	},
}

// Apply sets dst = f(a). dst may be a.
func (w *Workspace) Apply(dst *mat.SymDense, f Func, a mat.Symmetric) (err error) {
	defer w.release(w.mark())
	result := symmetricResult(dst, a.SymmetricDim(), a)
	if low, ok := a.(*LowRank); ok {
		image, err := w.ApplyLowRank(f, low)
		if err == nil {
			w.expand(result, image)
			w.Kernels().Mirror(result)
		}
		return err
	}
	var args lanes.Args
	if args.Func, err = f.function(); err != nil {
		return err
	}
	args.In[0], args.Out[0] = lanes.Shared(w.symmetric(a)), lanes.Shared(result)
	args.Reduces = w.withoutEigenvectors(&args.Func, order(result))
	return lanes.One(w.core(), &applying, &args).Err()
}

// ApplyBatch sets each matrix of dst to f of the same matrix of a. dst may be a.
// A matrix that fails does not stop the others: its result is NaN, and the error
// lists it. If ctx ends, it returns ctx.Err() with dst partly written.
func (w *Workspace) ApplyBatch(ctx context.Context, dst *Batch, f Func, a *Batch) error {
	need(dst.n == a.n && dst.d == a.d)
	function, err := f.function()
	if err != nil {
		return err
	}
	args := lanes.Args{In: arrays{a.array()}, Out: arrays{dst.array()}, Func: function}
	defer dst.overwrite(a).reset(args.Func.Kind == single.Log)
	if w.withoutEigenvectors(&args.Func, a.d) {
		args.Reach, args.Reduces = a.d, true // up to LaneMax however few, so that no bit of a result depends on the others
	}
	return lanes.Map(ctx, w.core(), &applying, a.n, &args)
}

// withoutEigenvectors reports whether f has such a route, on which lanes gain most.
func (w *Workspace) withoutEigenvectors(f *single.Func, n int) bool {
	return f.Kind == single.Exp || w.core().RuleFor(f, n) != nil
}

var checking = lanes.Op{
	Fast: func(g *lanes.Group) { g.Admit(g.Func.Domain(), g.Load(0)) },
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		return w.Admit(it.Func.Domain(), it.In[0].Precision, it.Input(0))
	},
}

// Check returns the error that ApplyAll would give for the matrices of c that f does
// not take, at a fraction of the cost. With Log it tests for positive definite
// matrices, with Sqrt for semidefinite ones, and with Exp for finite ones.
func (w *Workspace) Check(ctx context.Context, f Func, c Collection) error {
	function, err := f.function()
	if err != nil {
		return err
	}
	dom := function.Domain()
	if b, ok := c.(*Batch); ok && !dom.Restricted() && !math.IsNaN(w.set().MaxAbs(b.data)) {
		return ctx.Err()
	} else if ok {
		return lanes.Map(ctx, w.core(), &checking, b.n, &lanes.Args{In: arrays{b.array()}, Func: function})
	}
	return w.Each(ctx, c.Len(), func(w *Workspace, i int) error {
		defer w.release(w.mark())
		low := c.(LowRanks)[i]
		need(low.SymmetricDim() == c.Dim())
		return w.core().AdmitLowRank(w.lowRankValues(low), dom, c.Dim()).Err()
	})
}
