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
)

// Row is one operation on one input.
type Row struct {
	ID      string // shared by related rows
	Work    string
	N       int    // the order of the matrices
	Batch   int    // how many there are
	Data    string // where they come from, if they are not generated
	Threads int
	Flops   float64 // of one run, where there is a usual count
	Items   int     // if not zero, times are given for one of so many items
	Family  string  // of hard matrices, on which the peer may fail or be wrong
	// Without a Peer, the time is given in units of the peer's 401×401 product.
	Peer   string // the function of the peer's script that does the same, …
	Option string // … and its argument after the input, if it has one
	Input  func() *array.Array
	// Ours and Gonum prepare the work, and panic if it fails. Gonum may be nil.
	Ours  func(e *kernels.Engine, in *array.Array) Job
	Gonum func(in *array.Array) Job

	matrices  int  // in the input, if a family may take their place
	singular  bool // they need not be definite
	exponents bool // the input is their logarithms
}

// Name describes r, and is unique.
func (r Row) Name() string {
	name := fmt.Sprintf("%s, n = %d", r.Work, r.N)
	if r.Batch > 1 {
		name += fmt.Sprintf(", batch of %d", r.Batch)
	}
	if r.Family != "" {
		name += ", " + r.Family
	}
	if r.Threads > 1 {
		name += fmt.Sprintf(", %d threads", r.Threads)
	}
	return name
}

// Keys is the name of r as a sub-benchmark.
func (r Row) Keys() string {
	return fmt.Sprintf("row=%s/work=%s/n=%d/batch=%d/threads=%d/data=%s", r.ID, r.Work, r.N, max(r.Batch, 1), r.Threads, cmp.Or(r.Family, r.Data, "generated"))
}

// as returns r under an ID.
func (r Row) as(id string) Row {
	r.ID = id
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

// Rows returns the main rows. eth80 is the path of eth80.npz, for which
// generated sets of the same shape stand in if it cannot be read.
func Rows(eth80 string) []Row {
	return slices.Concat(products(), spectral(), geometry(), items(), hard(), learners(eth80), pipelines())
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
		return sampled(count, d, 2*d+2, func(_, j int) float64 { return math.Pow(10, float64(j*7%d)/float64(d)) })
	}
}

// batchOf returns the matrices, marked as float32 if they have been rounded to it.
func batchOf(in *array.Array) *linalg.Batch {
	b := must(linalg.NewBatch(in.Shape[0], in.Shape[1], in.Float))
	if !slices.ContainsFunc(in.Float, func(x float64) bool { return float64(float32(x)) != x }) {
		b.SetPrecision(linalg.Float32)
	}
	return b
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
