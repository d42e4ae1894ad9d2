package work

import (
	"fmt"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/kernels"
)

func products() []Row {
	return []Row{product(401, 1), product(401, 2), product(961, 1), product(961, 2),
		update(401, 1), update(401, 2), update(401, 84), update(401, 401), factorisation(401).as("K3"), cholesky(1, 401).as("K3")}
}

func product(n, threads int) Row {
	return Row{ID: "K1", Work: "product", N: n, Threads: threads,
		Flops: 2 * float64(n) * float64(n*n), Peer: "product", Input: normal(2, n, n),
		Ours: func(e *kernels.Engine, in *array.Array) Job {
			k, c := must(kernels.NewWorkspace(e)), make([]float64, n*n)
			a, b := kernels.ViewOf(matrixOf(in, 0)), kernels.ViewOf(matrixOf(in, 1))
			return Job{Run: func() { k.Mul(kernels.View(n, n, n, c), 1, a, b, 0) }, Norm: normOf(c)}
		},
		Gonum: func(in *array.Array) Job {
			a, b, c := matrixOf(in, 0), matrixOf(in, 1), mat.NewDense(n, n, nil)
			return Job{Run: func() { c.Mul(a, b) }, Norm: normOf(c.RawMatrix().Data)}
		}}
}

// update adds x·xᵀ, x·yᵀ + y·xᵀ or Aᵀ·A to one triangle.
func update(n, rank int) Row {
	return Row{ID: "K2", Work: fmt.Sprint("symmetric update of rank ", rank), N: n, Threads: 1,
		Flops: float64(rank * n * (n + 1)), Peer: "update", Input: normal(1, rank, n),
		Ours: func(e *kernels.Engine, in *array.Array) Job {
			k, data, a := must(kernels.NewWorkspace(e)), make([]float64, n*n), kernels.ViewOf(matrixOf(in, 0))
			c := kernels.View(n, n, n, data)
			run := func() { k.SymRankK(c, 1, a.T(), 1) }
			switch rank {
			case 1:
				run = func() { k.SymRank1(c, 1, a.Row(0)) }
			case 2:
				run = func() { k.SymRank2(c, 1, a.Row(0), a.Row(1)) }
			}
			return Job{Run: run, Norm: normOf(data)}
		},
		Gonum: func(in *array.Array) Job {
			c, a := mat.NewSymDense(n, nil).RawSymmetric(), matrixOf(in, 0)
			row := func(i int) blas64.Vector { return blas64.Vector{N: n, Inc: 1, Data: a.RawRowView(i)} }
			run := func() { blas64.Syrk(blas.Trans, 1, a.RawMatrix(), 1, c) }
			switch rank {
			case 1:
				run = func() { blas64.Syr(1, row(0), c) }
			case 2:
				run = func() { blas64.Syr2(1, row(0), row(1), c) }
			}
			return Job{Run: run, Norm: normOf(c.Data)}
		}}
}

// factorisation is the kernel, which like LAPACK's does not look for singular matrices.
func factorisation(n int) Row {
	row := cholesky(1, n)
	row.Work = "Cholesky"
	row.Ours = func(e *kernels.Engine, in *array.Array) Job {
		k, a, u := must(kernels.NewWorkspace(e)), kernels.ViewOf(matrixOf(in, 0)), make([]float64, n*n)
		return Job{Run: func() { k.Cholesky(kernels.View(n, n, n, u), a) }, Norm: normOf(u)}
	}
	return row
}
