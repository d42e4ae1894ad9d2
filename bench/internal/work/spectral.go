package work

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

func spectral() []Row {
	many := Logarithms(80, 401).as("E4").on(2)
	many.Peer, many.Option, many.Gonum, many.Items = "logarithms_in_two_processes", "", nil, 0
	rows := []Row{eigen(1, 401, true).as("E1"), eigen(1, 128, true).as("E2"), eigen(1, 961, true).as("E2")}
	for _, f := range functions[:4] {
		rows = append(rows, function(f, 1, 401).as("E3"))
	}
	return append(rows, many,
		Logarithms(50_000, 3).as("E5"), Logarithms(10_000, 8).as("E5"), Logarithms(2000, 22).as("E5"),
		Logarithms(256, 64).as("E5"), Logarithms(128, 96).as("E5"), Logarithms(64, 128).as("E5"), Logarithms(16, 192).as("E5"),
		Logarithms(1, 961).as("E6"), Logarithms(1, 2000).as("E6"),
		eigen(1, 961, false).as("E7"), eigen(1, 2000, false).as("E7"),
		Logarithms(1, 3).as("E8"), Logarithms(1, 8).as("E8"), Logarithms(1, 22).as("E8"),
		function(functions[4], 2000, 22).as("E9"), function(functions[4], 256, 64).as("E9"), function(functions[4], 1, 401).as("E9"),
		logDets(1000, 22).as("W1"), function(functions[5], 1000, 22).as("W1"))
}

// batchRow is the row of an operation whose result has size numbers for each matrix. ours does
// the whole batch and one a single matrix; gonum, which may be nil, does one too.
func batchRow(work, peer string, count, n, size int,
	ours func(w *linalg.Workspace, dst []float64, a *linalg.Batch) func() error,
	one func(w *linalg.Workspace, dst []float64, a *mat.SymDense) func() error,
	gonum func() func(dst []float64, a *mat.SymDense)) Row {
	row := Row{Work: work, N: n, Batch: count, Threads: 1, Items: count, Peer: peer, Input: covariances(count, n), matrices: count,
		Ours: func(e *kernels.Engine, in *array.Array) Job {
			w, dst := must(linalg.NewWorkspace(e)), make([]float64, count*size)
			run := ours(w, dst, batchOf(in))
			if count == 1 && batchOf(in).Precision() == linalg.Float64 {
				run = one(w, dst, batchOf(in).At(0))
			}
			return Job{Run: func() { check(run()) }, Norm: normOf(dst)}
		}}
	if gonum != nil {
		row.Gonum = func(in *array.Array) Job {
			f, dst, matrices := gonum(), make([]float64, count*size), make([]*mat.SymDense, count)
			for i := range matrices {
				matrices[i] = mat.NewSymDense(n, in.Float[i*n*n:][:n*n])
			}
			return Job{Norm: normOf(dst), Run: func() {
				for i, a := range matrices {
					f(dst[i*size:][:size], a)
				}
			}}
		}
	}
	return row
}

func batchOn(data []float64, like *linalg.Batch) *linalg.Batch {
	return must(linalg.NewBatch(like.Len(), like.Dim(), data))
}

func eigen(count, n int, withVectors bool) Row {
	work, peer, room := "eigenvalues", "eigenvalues", func(int) []float64 { return nil }
	if withVectors {
		work, peer, room = "eigenvalues and vectors", "eigen", func(count int) []float64 { return make([]float64, count*n*n) }
	}
	row := batchRow(work, peer, count, n, n, func(w *linalg.Workspace, dst []float64, a *linalg.Batch) func() error {
		vectors := room(count)
		return func() error { return w.EigenBatch(context.Background(), dst, vectors, a) }
	}, func(w *linalg.Workspace, dst []float64, a *mat.SymDense) func() error {
		var vectors *mat.Dense
		if withVectors {
			vectors = mat.NewDense(n, n, nil)
		}
		return func() error { return w.Eigen(dst, vectors, a) }
	}, func() func([]float64, *mat.SymDense) {
		var f mat.EigenSym
		return func(dst []float64, a *mat.SymDense) { f.Factorize(a, withVectors); f.Values(dst) }
	})
	row.singular = true
	return row
}

type namedFunction struct {
	work, peer string
	f          linalg.Func
	scalar     func(float64) float64
}

var functions = []namedFunction{
	{"logarithm", "log", linalg.Log, math.Log},
	{"root", "sqrt", linalg.Sqrt, math.Sqrt},
	{"inverse root", "invsqrt", linalg.InvSqrt, func(x float64) float64 { return 1 / math.Sqrt(x) }},
	{"power 0.3", "pow", linalg.Pow(0.3), func(x float64) float64 { return math.Pow(x, 0.3) }},
	{"exponential", "exp", linalg.Exp, math.Exp},
	{"inverse", "inv", linalg.Inv, nil},
}

// Logarithms returns the row for count matrices of order n.
func Logarithms(count, n int) Row { return function(functions[0], count, n) }

func function(f namedFunction, count, n int) Row {
	row := batchRow(f.work, "function", count, n, n*n, func(w *linalg.Workspace, dst []float64, a *linalg.Batch) func() error {
		images := batchOn(dst, a)
		return func() error { return w.ApplyBatch(context.Background(), images, f.f, a) }
	}, func(w *linalg.Workspace, dst []float64, a *mat.SymDense) func() error {
		image := mat.NewSymDense(n, dst)
		return func() error { return w.Apply(image, f.f, a) }
	}, func() func([]float64, *mat.SymDense) {
		var e mat.EigenSym
		var c mat.Cholesky
		var vectors, scaled mat.Dense
		return func(dst []float64, a *mat.SymDense) {
			if f.scalar == nil {
				inverse := mat.NewSymDense(n, dst)
				c.Factorize(a)
				check(c.InverseTo(inverse))
				for i := range n {
					for j := range i {
						dst[i*n+j] = dst[j*n+i]
					}
				}
				return
			}
			e.Factorize(a, true)
			e.VectorsTo(&vectors)
			values := e.RawValues()
			for j, x := range values {
				values[j] = f.scalar(x)
			}
			scaled.CloneFrom(&vectors)
			for row := range n {
				floats.Mul(scaled.RawRowView(row), values)
			}
			mat.NewDense(n, n, dst).Mul(&scaled, vectors.T())
		}
	})
	row.Option, row.singular, row.exponents = f.peer, f.peer == "sqrt" || f.peer == "pow", f.peer == "exp"
	if row.exponents { // as it is used
		row.Input = func() *array.Array { return logarithmsOf(covariances(count, n)()) }
	}
	return row
}

func cholesky(count, n int) Row {
	row := batchRow("Cholesky and condition estimate", "cholesky", count, n, n*n, func(w *linalg.Workspace, dst []float64, a *linalg.Batch) func() error {
		factors := batchOn(dst, a)
		return func() error { return w.CholeskyBatch(context.Background(), factors, a) }
	}, func(w *linalg.Workspace, dst []float64, a *mat.SymDense) func() error {
		u := mat.NewTriDense(n, mat.Upper, dst)
		return func() error { return w.Cholesky(u, a) }
	}, func() func([]float64, *mat.SymDense) {
		var c mat.Cholesky
		return func(dst []float64, a *mat.SymDense) { c.Factorize(a); c.UTo(mat.NewTriDense(n, mat.Upper, dst)) }
	})
	row.Flops = float64(count) * float64(n) * float64(n*n) / 3
	return row
}

func logDets(count, n int) Row {
	return batchRow("log-determinant", "log_determinants", count, n, 1, func(w *linalg.Workspace, dst []float64, a *linalg.Batch) func() error {
		return func() error { return w.LogDetBatch(context.Background(), dst, a) }
	}, func(w *linalg.Workspace, dst []float64, a *mat.SymDense) func() error {
		return func() (err error) { dst[0], err = w.LogDet(a); return err }
	}, func() func([]float64, *mat.SymDense) {
		var c mat.Cholesky
		return func(dst []float64, a *mat.SymDense) { c.Factorize(a); dst[0] = c.LogDet() }
	})
}

// congruences takes the first matrix as M.
func congruences(count, n int) Row {
	return batchRow("congruence", "congruences", count, n, n*n, func(w *linalg.Workspace, dst []float64, a *linalg.Batch) func() error {
		m, images := mat.DenseCopyOf(a.At(0)), batchOn(dst, a)
		return func() error { return w.CongruenceBatch(context.Background(), images, m, a) }
	}, func(w *linalg.Workspace, dst []float64, a *mat.SymDense) func() error {
		m, image := mat.DenseCopyOf(a), mat.NewSymDense(n, dst)
		return func() error { return w.Congruence(image, m, a) }
	}, nil)
}
