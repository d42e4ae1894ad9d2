package spd

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/linalg"
)

// What an error about two batches calls an item.
const (
	firstOfPair  = "the first matrix of pair"
	secondOfPair = "the second matrix of pair"
	resultOfPair = "the result for pair"
)

// ItemDistances sets dst[i] to the distance from matrix i of a to matrix i of b. Either may hold just
// one matrix, which serves every item. A pair that fails does not stop the others: its result is NaN,
// and the error lists it.
func ItemDistances(ctx context.Context, dst []float64, m Metric, a, b *linalg.Batch, opts Options) error {
	g, err := m.geometry()
	if err != nil {
		return err
	}
	return g.overPairs(ctx, g.pair, len(dst), a, b, lanes.Args{Out: arrays{lanes.Numbers(dst)}}, opts)
}

// Geodesics sets matrix i of dst to the point at t[i] on the [Geodesic] from matrix i of a to matrix i
// of b. Any of a, b and t may hold just one, which serves every item. dst may be a or b. Errors are as
// in ItemDistances.
func Geodesics(ctx context.Context, dst *linalg.Batch, m Metric, a, b *linalg.Batch, t []float64, opts Options) error {
	need(dst.Dim() == a.Dim() && (len(t) == 1 || len(t) == dst.Len()))
	g, args, err := geodesicArgs(m, t)
	if err != nil {
		return err
	}
	args.Out[0] = arrayOf(dst)
	defer dst.SetPrecision(linalg.Float64)
	return g.overPairs(ctx, g.geodesic, dst.Len(), a, b, args, opts)
}

func geodesicArgs(m Metric, t []float64) (g *geometry, args lanes.Args, err error) {
	g, err = m.geometryWith("geodesics", func(g *geometry) bool { return g.geodesic != nil })
	if i := slices.IndexFunc(t, func(x float64) bool { return math.IsNaN(0 * x) }); err == nil && i >= 0 {
		err = badOption("the position on the geodesic is %g", t[i])
	}
	args.In[2], args.With = lanes.Numbers(t), g
	return g, args, err
}

// SqDistanceGradients sets dst[i] to the squared distance from matrix i of a to matrix i of b, and matrix i
// of gradA and gradB to its gradients: the symmetric G for which a small change H of that matrix changes it
// by tr(G·H). They are exact at equal eigenvalues, and zero at A = B.
//
// The metric is Riemann, LogEuclid, Stein, Wasserstein, Euclid or Harmonic. Under Wasserstein, a matrix
// whose gradient is wanted must be definite. A nil gradA or gradB is not wanted; the others have an item for
// each of dst, even where one matrix serves them all, and may not be a or b. The rest is as in ItemDistances.
func SqDistanceGradients(ctx context.Context, dst []float64, gradA, gradB *linalg.Batch, m Metric, a, b *linalg.Batch, opts Options) error {
	g, err := m.geometryWith("gradient", func(g *geometry) bool { return g.gradient != nil })
	if err != nil {
		return err
	}
	var failed failures
	failed.add(ItemDistances(ctx, dst, m, a, b, opts))
	for i, distance := range dst {
		dst[i] = distance * distance
	}
	gradients, ends := [...]*linalg.Batch{gradA, gradB}, [...]*linalg.Batch{a, b}
	for k, gradient := range gradients {
		if gradient == nil || failed.stop != nil {
			continue
		}
		need(gradient.Len() == len(dst) && gradient.Dim() == a.Dim())
		argument.Apart(gradient.Data(), a.Data())
		argument.Apart(gradient.Data(), b.Data())
		gradient.SetPrecision(linalg.Float64)
		// These metrics are symmetric, so one formula serves both arguments.
		err := g.overPairs(ctx, g.gradient, len(dst), ends[k], ends[1-k], lanes.Args{Out: arrays{arrayOf(gradient)}}, opts)
		failed.add(named([...]string{firstOfPair, secondOfPair}[k], err))
	}
	for _, i := range failed.indices {
		dst[i] = math.NaN()
	}
	return cmp.Or(failed.finish(gradA), failed.finish(gradB))
}

// overPairs runs an operation on n items of two batches.
func (g *geometry) overPairs(ctx context.Context, op *lanes.Op, n int, a, b *linalg.Batch, args lanes.Args, opts Options) error {
	need(a.Dim() == b.Dim() && (a.Len() == n || a.Len() == 1) && (b.Len() == n || b.Len() == 1))
	argument.SameOrApart(args.Out[0].Data, a.Data())
	argument.SameOrApart(args.Out[0].Data, b.Data())
	args.In[0], args.In[1] = arrayOf(a), arrayOf(b)
	return linalg.With(opts.Engine, func(w *linalg.Workspace) error {
		w.Progress = opts.Progress
		return lanes.Map(ctx, core(w), op, n, g.ready(&args))
	})
}

// ready completes the arguments of one of g's operations on pairs.
func (g *geometry) ready(args *lanes.Args) *lanes.Args {
	args.With, args.Reduces = g, g.reduces && args.In[0].Cols <= lanes.MostForSums
	args.Paired = g.flat != nil
	return args
}

// admitPair tests the two matrices of an item for a domain.
func admitPair(w *single.Workspace, dom single.Domain, it lanes.Item) *single.Flaw {
	if f := w.Admit(dom, it.In[0].Precision, it.Input(0)); f != nil {
		return w.Blame(firstOfPair, f)
	}
	return w.Blame(secondOfPair, w.Admit(dom, it.In[1].Precision, it.Input(1)))
}

// ofBoth returns f of the two matrices of an item.
func ofBoth(w *single.Workspace, it lanes.Item, f func(*single.Workspace, single.Precision, view) (view, *single.Flaw)) (a, b view, flaw *single.Flaw) {
	if a, flaw = f(w, it.In[0].Precision, it.Input(0)); flaw != nil {
		return a, b, w.Blame(firstOfPair, flaw)
	}
	b, flaw = f(w, it.In[1].Precision, it.Input(1))
	return a, b, w.Blame(secondOfPair, flaw)
}

// setDistance stores an item's distance, unless finding it has failed.
func setDistance(w *single.Workspace, it lanes.Item, distance float64, f *single.Flaw) *single.Flaw {
	if f == nil && !(distance <= math.MaxFloat64) {
		f = single.Overflow
	}
	if f == nil {
		it.Set(0, distance)
	}
	return w.Blame(resultOfPair, f)
}

// setResult stores the upper triangle of x as an item's matrix, if it is in the domain.
func setResult(w *single.Workspace, it lanes.Item, dom single.Domain, x view) *single.Flaw {
	f := w.Admit(dom, single.Float64, x)
	if f == single.NotFinite {
		f = single.Overflow
	}
	if f == nil {
		for i, out := 0, it.Output(0); i < rowsOf(x); i++ {
			copy(out.Row(i)[i:], x.Row(i)[i:])
		}
		w.Kernels().Mirror(it.Output(0))
	}
	return f
}

// storeDistances stores the distance of each open lane's raw value, and closes those that are not finite.
func storeDistances(g *lanes.Group, raw lanes.Vector) {
	if !g.With.(*geometry).divergence {
		for lane, x := range raw {
			raw[lane] = math.Sqrt(x)
		}
	}
	g.StoreVector(0, g.Finite(raw))
}
