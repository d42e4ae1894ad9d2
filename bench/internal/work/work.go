// Package work defines the operations that are benchmarked, each with its input and
// with its equivalent in gonum.
package work

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// Row is one operation on one input.
type Row struct {
	ID      string // shared by the rows of one target
	Work    string
	N       int    // the order of the matrices
	Batch   int    // how many there are
	Data    string // where they come from, if they are not generated
	Threads int
	Flops   float64 // of one run, where there is a usual count
	Items   int     // if not zero, times are given for one of so many items
	// Target is the least ratio of the peer's time to ours or, if Peer is empty,
	// the most time in units of the peer's 401×401 product. Zero is none.
	Target float64
	Peer   string // the function of the peer's script that does the same, …
	Option string // … and its argument after the input, if it has one
	Input  func() *array.Array
	// Ours and Gonum prepare the work, and panic if it fails. Gonum may be nil.
	Ours  func(e *kernels.Engine, in *array.Array) Job
	Gonum func(in *array.Array) Job
}

// Name describes r, and is unique.
func (r Row) Name() string {
	name := fmt.Sprintf("%s, n = %d", r.Work, r.N)
	if r.Batch > 1 {
		name += fmt.Sprintf(", batch of %d", r.Batch)
	}
	if r.Threads > 1 {
		name += fmt.Sprintf(", %d threads", r.Threads)
	}
	return name
}

// Keys is the name of r as a sub-benchmark.
func (r Row) Keys() string {
	return fmt.Sprintf("row=%s/work=%s/n=%d/batch=%d/threads=%d/data=%s", r.ID, r.Work, r.N, max(r.Batch, 1), r.Threads, cmp.Or(r.Data, "generated"))
}

// as returns r under an ID, with a target.
func (r Row) as(id string, target float64) Row {
	r.ID, r.Target = id, target
	return r
}

// on returns r on so many threads.
func (r Row) on(threads int) Row {
	r.Threads = threads
	return r
}

// Job is work that is ready to be repeated.
type Job struct {
	Run func()
	// Norm returns the 2-norm of the result, by which contestants are checked
	// against each other after their first run. It may be nil.
	Norm func() float64
	// Note, which may be nil, describes the last run.
	Note func() string
}

// Time returns the seconds that one of so many runs takes.
func (j Job) Time(runs int) float64 {
	start := time.Now()
	for range runs {
		j.Run()
	}
	return time.Since(start).Seconds() / float64(runs)
}

// Rows returns the rows that have targets. eth80 is the path of eth80.npz, for which
// generated sets of the same shape stand in if it cannot be read.
func Rows(eth80 string) []Row {
	return slices.Concat(products(), spectral(), geometry(), learners(eth80), pipelines())
}

func must[T any](x T, err error) T {
	check(err)
	return x
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func normOf(x []float64) func() float64 { return func() float64 { return floats.Norm(x, 2) } }

// normal returns the maker of an array of seeded standard normal numbers.
func normal(shape ...int) func() *array.Array {
	return func() *array.Array {
		size, rng := 1, rand.New(rand.NewPCG(1, 2))
		for _, n := range shape {
			size *= n
		}
		values := make([]float64, size)
		for i := range values {
			values[i] = rng.NormFloat64()
		}
		return &array.Array{Shape: shape, Float: values}
	}
}

// covariances returns the maker of count SPD matrices with distinct eigenvalues. Each
// is the covariance of 2d+2 samples whose variances span two decades.
func covariances(count, d int) func() *array.Array {
	return func() *array.Array {
		k, rng, m := must(kernels.NewWorkspace(nil)), rand.New(rand.NewPCG(3, 4)), 2*d+2
		samples, values := make([]float64, d*m), make([]float64, count*d*d)
		for i := range count {
			for row := range d {
				scale := math.Pow(10, float64(row*7%d)/float64(d)) / math.Sqrt(float64(m))
				for j := range m {
					samples[row*m+j] = scale * rng.NormFloat64()
				}
			}
			k.Gram(kernels.View(d, d, d, values[i*d*d:]), kernels.View(d, m, m, samples))
		}
		return &array.Array{Shape: []int{count, d, d}, Float: values}
	}
}

func batchOf(in *array.Array) *linalg.Batch {
	return must(linalg.NewBatch(in.Shape[0], in.Shape[1], in.Float))
}

// matrixOf returns matrix i of a three-dimensional array.
func matrixOf(in *array.Array, i int) *mat.Dense {
	size := in.Shape[1] * in.Shape[2]
	return mat.NewDense(in.Shape[1], in.Shape[2], in.Float[i*size:][:size])
}

// Quick returns a few short rows, named for any number of threads.
func Quick() []Row {
	named := func(name string, r Row) Row {
		r.Work = name
		return r
	}
	return []Row{named("product, 401×401", product(401, 0)), named("Cholesky, 401×401", cholesky(1, 401)),
		named("eigendecomposition, 401×401", eigen(1, 401, true)), named("logarithm, 401×401", Logarithms(1, 401)),
		named("logarithm, 22×22 in a batch", Logarithms(256, 22)), named("logarithm, 3×3 in a batch", Logarithms(20_000, 3)),
		named("41 images to a logarithm", embedding())}
}

// Orders are those of the sweep.
var Orders = []int{2, 3, 4, 6, 8, 12, 16, 22, 32, 48, 64, 96, 128, 192, 256, 400, 640, 960, 2000}

// Sweep returns every function, decomposition and metric at order n, alone and in a batch.
func Sweep(n int) (rows []Row) {
	// Batches hold about equal work, and end where one matrix is work enough.
	many, set := min(1<<18/(n*n), 10_000), min(1<<10/n, 100)
	for _, count := range slices.Compact([]int{1, max(1, many)}) {
		for _, f := range functions {
			rows = append(rows, function(f, count, n))
		}
		rows = append(rows, eigen(count, n, true), eigen(count, n, false), cholesky(count, n), logDets(count, n),
			congruences(count, n), tangents(max(count, 2), n), covariancesOf(max(1, count/8), 4*n+20, n))
	}
	for _, m := range spd.Metrics() {
		rows = append(rows, distance(m, n))
		if set > 2 {
			rows = append(rows, distances(m, set, n))
		}
		if m != spd.Thompson && m != spd.KL && set > 2 {
			rows = append(rows, mean(m, set, n))
		}
		if m == spd.Riemann || m == spd.LogEuclid || m == spd.Wasserstein || m == spd.LogChol || m == spd.Euclid {
			rows = append(rows, geodesic(m, n))
		}
	}
	return rows
}
