package linalg

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/kernels"
)

// The functions here take rows of d numbers in x, an equal number of them for each matrix in turn: one
// for each of many small filters, say, or many for each of a few mixture components. Every matrix must be
// positive definite. Errors are as in ApplyBatch, and a row that is not finite spoils only its own result.

// SolveBatch sets each row of dst to A⁻¹·x, for the same row of x and its matrix. x has the same number
// of rows for each matrix of a, in turn. dst may be x. Errors are as in ApplyBatch.
func (w *Workspace) SolveBatch(ctx context.Context, dst *mat.Dense, a *Batch, x *mat.Dense) error {
	return w.withRows(ctx, &solving, lanes.Shared(denseResult(dst, x.RawMatrix().Rows, a.d)), a, x)
}

// MahalanobisBatch stores xᵀ·A⁻¹·x, the squared distance, for each row of x. The rest is as in SolveBatch.
func (w *Workspace) MahalanobisBatch(ctx context.Context, dst []float64, a *Batch, x *mat.Dense) error {
	need(len(dst) == x.RawMatrix().Rows)
	return w.withRows(ctx, &measuring, lanes.Of(len(dst), 1, dst), a, x)
}

// CorrelateBatch sets each row of dst to the same row of z times U, where A = Uᵀ·U. From independent
// standard normal numbers, that gives samples with the covariance A. The rest is as in SolveBatch.
func (w *Workspace) CorrelateBatch(ctx context.Context, dst *mat.Dense, a *Batch, z *mat.Dense) error {
	return w.withRows(ctx, &correlating, lanes.Shared(denseResult(dst, z.RawMatrix().Rows, a.d)), a, z)
}

// withRows runs an operation whose items are a matrix and its rows.
func (w *Workspace) withRows(ctx context.Context, op *lanes.Op, dst lanes.Array, a *Batch, x *mat.Dense) error {
	rows := lanes.Shared(kernels.ViewOf(x))
	need(a.n > 0 && rows.Rows%a.n == 0 && rows.Cols == a.d)
	argument.Apart(dst.Data, a.data)
	argument.SameOrApart(dst.Data, rows.Data)
	each := rows.Rows / a.n
	rows.Rows, rows.Step, dst.Rows, dst.Step = each, each*rows.Stride, each, each*dst.Stride
	args := lanes.Args{In: arrays{a.array(), rows}, Out: arrays{dst}, Weight: each / a.d}
	if each > 64 { // which fill the vector registers by themselves
		args.Reach = -1
	}
	return lanes.Map(ctx, w.core(), op, a.n, &args)
}

var solving = lanes.Op{
	Fast: func(g *lanes.Group) {
		u := g.Cholesky(g.Load(0))
		g.StoreVector(0, g.DivideRows(g.DivideRows(g.LoadVector(1), u), u.T()))
	},
	Careful: byColumns(func(w *single.Workspace, dst, u, x view) {
		w.Kernels().Solve(x, u.T())
		w.Kernels().Solve(x, u)
		w.Kernels().Copy(dst, x.T())
	}),
}

var measuring = lanes.Op{
	Fast: func(g *lanes.Group) {
		y, squares := g.DivideRows(g.LoadVector(1), g.Cholesky(g.Load(0))), g.NewVector(g.In[1].Rows)[:0]
		for row := range slices.Chunk(y, g.Order()*g.Lanes()) {
			squares = append(squares, g.Dot(row, row)...)
		}
		g.StoreVector(0, squares)
	},
	Careful: byColumns(func(w *single.Workspace, dst, u, x view) {
		w.Kernels().Solve(x, u.T())
		squares := x.Row(0)
		w.Set().Times(squares, squares)
		for i := 1; i < order(x); i++ {
			w.Set().Times(x.Row(i), x.Row(i))
			w.Set().Axpy(squares, 1, x.Row(i))
		}
		w.Kernels().Copy(dst, x.Slice(0, 1, 0, len(squares)).T())
	}),
}

var correlating = lanes.Op{
	Fast:    func(g *lanes.Group) { g.StoreVector(0, g.RowTimes(g.LoadVector(1), g.Cholesky(g.Load(0)))) },
	Careful: byColumns(func(w *single.Workspace, dst, u, x view) { w.Kernels().Mul(dst, 1, x.T(), u, 0) }),
}

// byColumns returns the careful side of an operation on rows. It gives f the Cholesky factor, some rows of
// the result, and a copy of those of the input as columns, which is how the kernels solve.
func byColumns(f func(w *single.Workspace, dst, u, x view)) func(*single.Workspace, lanes.Item) *single.Flaw {
	return func(w *single.Workspace, it lanes.Item) *single.Flaw {
		const block = 960
		u, flaw := w.Cholesky(it.In[0].Precision, it.Input(0))
		if flaw != nil {
			return flaw
		}
		rows, d := it.Input(1).Dims()
		room := w.Temp(d, min(block, rows))
		for lo := 0; lo < rows && !w.Stopped(); lo += block {
			hi := min(lo+block, rows)
			columns := room.Slice(0, d, 0, hi-lo)
			w.Kernels().Copy(columns, it.Input(1).Slice(lo, hi, 0, d).T())
			f(w, it.Output(0).Slice(lo, hi, 0, it.Out[0].Cols), u, columns)
		}
		return nil
	}
}
