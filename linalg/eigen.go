package linalg

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/single"
)

var decomposing = lanes.Op{
	Fast: func(g *lanes.Group) { g.StoreEigen(g.Eigen(g.With.(single.Domain), g.Load(0), g.Out[1].Data != nil)) },
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		return w.Eigen(it.With.(single.Domain), it.Output(0).Row(0), it.Output(1), it.Input(0))
	},
}

// Eigen stores the eigenvalues of a in values, ascending, and its orthonormal
// eigenvectors in the columns of vectors. With nil vectors it finds the values
// only, which is several times faster. If the rows of a are in unlike units, the
// small eigenvalues keep their relative accuracy.
func (w *Workspace) Eigen(values []float64, vectors *mat.Dense, a mat.Symmetric) error {
	return w.eigen(single.Symmetric, values, vectors, a)
}

// NormwiseEigen is Eigen with the promise of LAPACK's: each eigenvalue errs by about ε·‖A‖,
// whatever the units, and no matrix takes longer than another.
func (w *Workspace) NormwiseEigen(values []float64, vectors *mat.Dense, a mat.Symmetric) error {
	return w.eigen(single.Normwise, values, vectors, a)
}

func (w *Workspace) eigen(dom single.Domain, values []float64, vectors *mat.Dense, a mat.Symmetric) error {
	defer w.release(w.mark())
	n := a.SymmetricDim()
	need(len(values) == n)
	args := lanes.Args{In: arrays{lanes.Shared(w.symmetric(a))}, Out: arrays{lanes.Of(1, n, values)}, With: dom}
	if vectors != nil {
		args.Out[1] = lanes.Shared(denseResult(vectors, n, n))
	}
	return lanes.One(w.core(), &decomposing, &args).Err()
}

// EigenLargest is Eigen for the k = len(values) largest eigenvalues, where 1 ≤ k ≤ d. They
// ascend, and vectors, unless it is nil, is d×k. For a few of many it takes about half the time.
func (w *Workspace) EigenLargest(values []float64, vectors *mat.Dense, a mat.Symmetric) error {
	defer w.release(w.mark())
	n, k := a.SymmetricDim(), len(values)
	need(1 <= k && k <= n)
	var result view
	if vectors != nil {
		result = denseResult(vectors, n, k)
	}
	return w.core().EigenLargest(values, result, w.symmetric(a)).Err()
}

// EigenBatch is Eigen for every matrix of a batch. values holds n×d numbers, and
// vectors, unless it is nil, n×d×d in row-major order; it may be a's own array.
// Errors are as in ApplyBatch.
func (w *Workspace) EigenBatch(ctx context.Context, values, vectors []float64, a *Batch) error {
	need(len(values) == a.n*a.d && (vectors == nil || len(vectors) == len(a.data)))
	argument.Apart(values, a.data)
	argument.Apart(values, vectors)
	argument.SameOrApart(vectors, a.data)
	args := lanes.Args{In: arrays{a.array()}, Out: arrays{lanes.Of(1, a.d, values), lanes.Of(a.d, a.d, vectors)}, With: single.Symmetric}
	args.Reduces = vectors == nil
	return lanes.Map(ctx, w.core(), &decomposing, a.n, &args)
}
