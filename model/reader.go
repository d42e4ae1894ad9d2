package model

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/npy"
	"github.com/spdkit/spdkit/linalg"
)

// anySize stands in a wanted shape for any length but 0.
const anySize = -1

// reader takes checked arrays from an archive. A failed check unwinds to
// [reader.run], so that no later step sees an array that failed.
type reader struct {
	ctx     context.Context
	archive *npy.Archive
}

type refusal struct{ error }

// run returns the first refusal that f meets.
func (r *reader) run(f func()) (err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case refusal:
			err = p.error
		default:
			panic(p)
		}
	}()
	f()
	return nil
}

func (r *reader) require(ok bool, format string, args ...any) {
	if !ok {
		panic(refusal{fmt.Errorf("%w: %s", ErrFormat, fmt.Sprintf(format, args...))})
	}
}

// check refuses the file if the named part of it gave an error.
func (r *reader) check(name string, err error) { r.require(err == nil, "%s: %v", name, err) }

func (r *reader) has(name string) bool {
	return slices.ContainsFunc(r.archive.Variables(), func(v array.Info) bool { return v.Name == name })
}

func (r *reader) read(name string) *array.Array {
	if err := r.ctx.Err(); err != nil {
		panic(refusal{err})
	}
	a, err := r.archive.Read(name)
	r.require(err == nil, "%q %v", name, err)
	return a
}

// numbers reads an array of numbers that has the wanted shape.
func (r *reader) numbers(name string, shape ...int) *array.Array {
	a := r.read(name)
	r.require(a.Text == nil, "%q holds text, not numbers", name)
	fits := slices.EqualFunc(a.Shape, shape, func(got, want int) bool { return got > 0 && (got == want || want == anySize) })
	r.require(fits, "%q is %s, not %s", name, array.FormatShape(a.Shape), strings.ReplaceAll(array.FormatShape(shape), "-1", "n"))
	return a
}

// floats returns the finite values of such an array, and its shape.
func (r *reader) floats(name string, shape ...int) ([]float64, []int) {
	a := r.numbers(name, shape...)
	bad := slices.ContainsFunc(a.Float, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
	r.require(!bad, "%q %v", name, linalg.ErrNotFinite)
	return a.Floats(), a.Shape
}

func (r *reader) vector(name string, n int) []float64 {
	values, _ := r.floats(name, n)
	return values
}

func (r *reader) matrix(name string, rows, cols int) *mat.Dense {
	values, shape := r.floats(name, rows, cols)
	return mat.NewDense(shape[0], shape[1], values)
}

func (r *reader) ints(name string, n int) []int {
	values, err := r.numbers(name, n).Ints()
	r.check(name, err)
	return values
}

// collection reads n symmetric matrices of order d, in either form.
func (r *reader) collection(name string, n, d int) linalg.Collection {
	if !r.has(name + "_scalars") {
		values, shape := r.floats(name, n, d, d)
		b, err := linalg.NewBatch(shape[0], d, values)
		r.check(name, err)
		return b
	}
	scalars := r.vector(name+"_scalars", n)
	weights := r.vector(name+"_weights", anySize)
	bases, _ := r.floats(name+"_bases", len(weights), d)
	var low linalg.LowRanks
	for i, rank := range r.ints(name+"_ranks", len(scalars)) {
		r.require(rank >= 1 && rank <= min(d, len(weights)), "matrix %d of %q cannot have rank %d", i, name, rank)
		m, err := linalg.NewLowRank(scalars[i], weights[:rank], mat.NewDense(rank, d, bases[:rank*d]))
		r.check(name, err)
		low, weights, bases = append(low, m), weights[rank:], bases[rank*d:]
	}
	r.require(len(weights) == 0, "%q has more weights than its ranks add up to", name)
	return low
}
