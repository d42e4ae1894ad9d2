package bench

import (
	"flag"
	"fmt"
	"math"
	"sync"
	"testing"

	"github.com/spdkit/spdkit/bench/internal/work"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/leml"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

var eth80 = flag.String("eth80", "", "path of eth80.npz; without it, generated sets of its shape are used")

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func eachBackend(b *testing.B, threads int, f func(b *testing.B, e *kernels.Engine)) {
	for _, name := range kernels.Backends() {
		b.Run("backend="+name, func(b *testing.B) { f(b, must(kernels.NewEngine(kernels.Options{Backend: name, Workers: threads}))) })
	}
}

func measure(b *testing.B, flops float64, run func()) {
	b.ReportAllocs()
	run()
	for b.Loop() {
		run()
	}
	if flops > 0 {
		b.ReportMetric(flops*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
	}
}

// BenchmarkRow runs the rows of BENCHMARKS.md, as in -bench Row/E1//////avx512.
func BenchmarkRow(b *testing.B) {
	for _, row := range work.Rows(*eth80) {
		benchmark(b, row)
	}
}

func benchmark(b *testing.B, row work.Row) {
	b.Run(row.Keys(), func(b *testing.B) {
		in := sync.OnceValue(row.Input)
		eachBackend(b, row.Threads, func(b *testing.B, e *kernels.Engine) { measure(b, row.Flops, row.Ours(e, in()).Run) })
		if row.Gonum != nil {
			b.Run("backend=gonum", func(b *testing.B) { measure(b, row.Flops, row.Gonum(in()).Run) })
		}
	})
}

// BenchmarkAwkward takes logarithms of matrices whose entries decay, which could be slowed by
// subnormal numbers, and of a volume that is half zeros. Each is to be held against dense.
func BenchmarkAwkward(b *testing.B) {
	for _, size := range [][2]int{{3, 50_000}, {22, 512}, {401, 1}, {961, 1}} {
		n, count := size[0], size[1]
		for _, shape := range []struct {
			name   string
			factor func(item, i, j int) float64
		}{
			{"dense", func(_, _, _ int) float64 { return 1 }},
			{"nearly diagonal", func(_, i, j int) float64 { return math.Pow(1e-17, float64(min(1, j-i))) }},
			{"decaying", func(_, i, j int) float64 { return math.Pow(1e-3, float64(j-i)) }},
			{"banded", func(_, i, j int) float64 { return max(0, 1-float64(j-i)/4) }},
			{"half zeros", func(item, _, _ int) float64 { return float64(1 - item/100%2) }},
		} {
			b.Run(fmt.Sprintf("shape=%s/n=%d/batch=%d/data=generated", shape.name, n, count), func(b *testing.B) {
				data, logs := work.Logarithms(count, n).Input().Float, linalg.MakeBatch(count, n)
				for at := range data {
					i, j := at/n%n, at%n
					data[at] *= shape.factor(at/n/n, min(i, j), max(i, j))
				}
				a := must(linalg.NewBatch(count, n, data))
				eachBackend(b, 1, func(b *testing.B, e *kernels.Engine) {
					w := must(linalg.NewWorkspace(e))
					measure(b, 0, func() {
						if err := w.ApplyBatch(b.Context(), logs, linalg.Log, a); err != nil && shape.name != "half zeros" {
							b.Fatal(err)
						}
					})
				})
			})
		}
	}
}

// BenchmarkSweep runs every function and metric at orders from 2 to 960, and on every family of matrices.
func BenchmarkSweep(b *testing.B) {
	for _, n := range work.Orders {
		for _, row := range work.Sweep(n, *eth80) {
			benchmark(b, row)
		}
	}
}

// BenchmarkKernel runs the kernels that have no row, on one thread.
func BenchmarkKernel(b *testing.B) {
	const n, cube = 401, 401 * 401 * 401
	rng := testmat.Rand(1)
	x, y, definite := testmat.Dense(rng, n, n), kernels.ViewOf(testmat.Dense(rng, n, n)), testmat.SPD(rng, n)
	a, c, values := kernels.ViewOf(x), kernels.ViewOf(testmat.Dense(rng, n, n)), make([]float64, n)
	t, inverse, q := kernels.View(n, n, n, definite.RawSymmetric().Data).Upper(), testmat.Sym(x), testmat.Dense(rng, n, 84)
	thin := x.Slice(0, n, 0, 84)
	for _, kernel := range []struct {
		name  string
		flops float64
		run   func(w *linalg.Workspace) error
	}{
		{"SymRank2K", 2 * cube, func(w *linalg.Workspace) error { w.Kernels().SymRank2K(c, 1, a, y, 0); return nil }},
		{"SymMulVec", 2 * n * n, func(w *linalg.Workspace) error { w.Kernels().SymMulVec(values, a, y.Row(0)); return nil }},
		{"TriangularMul", cube, func(w *linalg.Workspace) error { w.Kernels().Mul(c, 1, t, a, 0); return nil }},
		{"Solve", cube, func(w *linalg.Workspace) error { w.Kernels().Copy(c, a); w.Kernels().Solve(c, t); return nil }},
		{"Gram", cube, func(w *linalg.Workspace) error { w.Kernels().Gram(c, a); return nil }},
		{"SqDistances", 2 * cube, func(w *linalg.Workspace) error { w.Kernels().SqDistances(c, a, y); return nil }},
		{"Inverse", cube, func(w *linalg.Workspace) error { return w.Apply(inverse, linalg.Inv, definite) }},
		{"QR", 4 * 84 * 84 * (n - 84/3), func(w *linalg.Workspace) error { return w.QR(q, nil, thin) }},
		{"Eigenvalues", 4 * cube / 3, func(w *linalg.Workspace) error { return w.Eigen(values, nil, definite) }},
	} {
		b.Run("kernel="+kernel.name+"/n=401/data=generated", func(b *testing.B) {
			eachBackend(b, 1, func(b *testing.B, e *kernels.Engine) {
				w := must(linalg.NewWorkspace(e))
				measure(b, kernel.flops, func() { must(0, kernel.run(w)) })
			})
		})
	}
}

// BenchmarkSolvers logs P against time for both solvers of LEML.
func BenchmarkSolvers(b *testing.B) {
	sets, labels, data := work.Gallery(*eth80)
	logs := must(spd.Embed(b.Context(), sets, spd.EmbedOptions{Log: true}))
	for solver, name := range []string{leml.Exact: "exact", leml.Cyclic: "cyclic"} {
		b.Run("solver="+name+"/data="+data, func(b *testing.B) {
			var report leml.Report
			for b.Loop() {
				report = must(leml.Fit(b.Context(), logs, labels, leml.Options{Eta: 10, Zeta: 0.5, Tol: 1e-6, Solver: leml.Solver(solver)})).Report()
			}
			var text string
			for _, step := range report.History {
				text += fmt.Sprintf("%.3f s: %.5f; ", step.Seconds, step.Objective)
			}
			b.Log(text)
			b.ReportMetric(report.Objective, "P")
		})
	}
}
