package work

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Spectral returns the rows for eigendecompositions and logarithms.
func Spectral() []Row {
	many := Logarithms("E4", 80, 401, 2, 1.7)
	many.Peer, many.Gonum, many.Items = "logarithms_in_two_processes", nil, 0
	return []Row{eigen("E1", 401, 1.5), eigen("E2", 128, 1.3), eigen("E2", 961, 1.3),
		Logarithms("E3", 1, 401, 1, 1.7), Logarithms("E3", 1, 401, 2, 0), many,
		Logarithms("E5", 50_000, 3, 1, 15), Logarithms("E5", 10_000, 8, 1, 4), Logarithms("E5", 2000, 22, 1, 3), Logarithms("E5", 256, 64, 1, 2)}
}

func eigen(id string, n int, target float64) Row {
	return Row{ID: id, Name: fmt.Sprintf("eigenvalues and vectors n=%d", n), Threads: 1, Target: target, Peer: "eigen", Input: covariances(1, n),
		Ours: func(e *kernels.Engine, in *array.Array) Job {
			w, a, values, vectors := must(linalg.NewWorkspace(e)), batchOf(in).At(0), make([]float64, n), mat.NewDense(n, n, nil)
			return Job{Run: func() { check(w.Eigen(values, vectors, a)) }, Norm: normOf(values)}
		},
		Gonum: func(in *array.Array) Job {
			a, f := batchOf(in).At(0), new(mat.EigenSym)
			return Job{Run: func() { f.Factorize(a, true) }, Norm: func() float64 { return floats.Norm(f.RawValues(), 2) }}
		}}
}

// Logarithms returns the row for a batch of count matrices of order n.
func Logarithms(id string, count, n, threads int, target float64) Row {
	return Row{ID: id, Name: fmt.Sprintf("logarithm n=%d batch=%d threads=%d", n, count, threads), Threads: threads,
		Items: count, Target: target, Peer: "logarithms", Input: covariances(count, n),
		Ours: func(e *kernels.Engine, in *array.Array) Job {
			w, a, logs := must(linalg.NewWorkspace(e)), batchOf(in), linalg.MakeBatch(count, n)
			return Job{Run: func() { check(w.ApplyBatch(context.Background(), logs, linalg.Log, a)) }, Norm: normOf(logs.Data())}
		},
		Gonum: func(in *array.Array) Job {
			a, logs := batchOf(in), &array.Array{Shape: in.Shape, Float: make([]float64, len(in.Float))}
			var f mat.EigenSym
			var vectors, scaled mat.Dense
			return Job{Norm: normOf(logs.Float), Run: func() {
				for i := range count {
					f.Factorize(a.At(i), true)
					f.VectorsTo(&vectors)
					values := f.RawValues()
					for j, x := range values {
						values[j] = math.Log(x)
					}
					scaled.CloneFrom(&vectors)
					for row := range n {
						floats.Mul(scaled.RawRowView(row), values)
					}
					matrixOf(logs, i).Mul(&scaled, vectors.T())
				}
			}}
		}}
}
