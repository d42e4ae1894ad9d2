package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify/kernel"
	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// Array is a saved array, in row-major order.
type Array struct {
	Shape  []int
	Values []float64
	Whole  bool // The values are whole numbers by nature, such as labels.
}

// Arrays returns all that f has learned, by name. A name that an earlier step has taken gets "_2",
// "_3" and so on after it. The values may be f's own, and must not be modified.
func (f *Fitted) Arrays() map[string]Array {
	a := &archive{arrays: map[string]Array{}, uses: map[string]int{}}
	for _, s := range f.stages {
		s.arrays(a)
	}
	return a.arrays
}

// Restore is the inverse of Arrays, given the String and Shape of the fitted pipeline and its number of
// classes. It checks every shape and value, and keeps the arrays. The result runs on e, which may be nil.
func Restore(ctx context.Context, steps string, in Shape, classes int, arrays map[string]Array, e *kernels.Engine) (_ *Fitted, err error) {
	defer refuse(ctx, &err)
	a := &archive{ctx: ctx, loading: true, arrays: arrays, uses: map[string]int{}}
	p, err := Parse(steps)
	a.check("its steps, which a newer spdkit may have", err)
	a.require(firstList(p.calls) < 0, "its steps have a list of values")
	a.require(slices.Contains([]Kind{Sets, SPD, Vectors}, in.Kind) && in.Dim > 0 && in.Dim <= math.MaxInt32, "it takes %s", in)
	a.require(in.Width >= 0 && in.Dim%max(1, in.Width) == 0, "its images have a width of %d", in.Width)
	a.require(in.Units == nil || len(in.Units) == in.Dim, "it has %d units for %d features", len(in.Units), in.Dim)
	a.require(classes >= 2 || classes == 0 && (!p.Classifies() || p.last().step == knnStep), "it has %d classes", classes)
	planned, err := plan(p.calls, in)
	a.check("its steps", err)
	f := &Fitted{engine: e, in: in, classes: classes, calls: p.calls}
	for _, c := range planned {
		s := f.next(c)
		s.arrays(a)
		f.stages = append(f.stages, s)
	}
	return f, nil
}

// Matrices returns the symmetric matrices of order d that are saved under a name, in either form.
func Matrices(arrays map[string]Array, name string, d int) (c linalg.Collection, err error) {
	defer refuse(context.Background(), &err)
	(&archive{loading: true, arrays: arrays, uses: map[string]int{}}).matrices(name, &c, anySize, d)
	return c, nil
}

// refuse, when deferred, turns a refusal into an error.
func refuse(ctx context.Context, err *error) {
	switch p := recover().(type) {
	case nil:
	case refusal:
		*err = cmp.Or(ctx.Err(), fmt.Errorf("%w: %s", ErrFormat, string(p)))
	default:
		panic(p)
	}
}

// archive moves arrays between learners and their saved form, in either direction. When it is
// loading, a failed check unwinds to Restore, so that no later code sees an array that failed.
type archive struct {
	ctx     context.Context
	loading bool
	arrays  map[string]Array
	uses    map[string]int
}

type refusal string

// anySize stands in a wanted shape for any length but 0.
const anySize = -1

func (a *archive) require(ok bool, format string, args ...any) {
	if !ok {
		panic(refusal(fmt.Sprintf(format, args...)))
	}
}

// check refuses the file if the named part of it gave an error.
func (a *archive) check(name string, err error) { a.require(err == nil, "%s: %v", name, err) }

// place returns the name that the next array called name has.
func (a *archive) place(name string) string {
	if n := a.uses[name]; n > 0 {
		return fmt.Sprint(name, "_", n+1)
	}
	return name
}

// has reports whether an optional array is there: in the file or, when saving, in the learner.
func (a *archive) has(name string, learned bool) bool {
	_, saved := a.arrays[a.place(name)]
	return a.loading && saved || learned
}

// move saves the array that get returns, or loads a finite one of the wanted shape and gives it to set.
func (a *archive) move(name string, get func() Array, set func(Array), shape ...int) {
	at := a.place(name)
	if a.uses[name]++; !a.loading {
		a.arrays[at] = get()
		return
	}
	got, ok := a.arrays[at]
	a.require(ok, "it has no array %q", at)
	size := 1.0
	fits := slices.EqualFunc(got.Shape, shape, func(got, want int) bool {
		size *= float64(got)
		return got > 0 && (got == want || want == anySize)
	})
	a.require(fits && size == float64(len(got.Values)), "%q is %s, not %s", at, array.FormatShape(got.Shape), strings.ReplaceAll(array.FormatShape(shape), "-1", "n"))
	a.require(!slices.ContainsFunc(got.Values, func(v float64) bool { return v-v != 0 }), "%q %v", at, linalg.ErrNotFinite)
	set(got)
}

func (a *archive) vector(name string, v *[]float64, n int) {
	a.move(name, func() Array { return Array{Shape: []int{len(*v)}, Values: *v} }, func(got Array) { *v = got.Values }, n)
}

func (a *archive) matrix(name string, m **mat.Dense, rows, cols int) {
	a.move(name, func() Array {
		raw := mat.DenseCopyOf(*m).RawMatrix()
		return Array{Shape: []int{raw.Rows, raw.Cols}, Values: raw.Data}
	}, func(got Array) { *m = mat.NewDense(got.Shape[0], got.Shape[1], got.Values) }, rows, cols)
}

// symmetric moves one symmetric matrix of order d.
func (a *archive) symmetric(name string, m **mat.SymDense, d int) {
	var dense *mat.Dense
	if !a.loading {
		dense = mat.DenseCopyOf(*m)
	}
	if a.matrix(name, &dense, d, d); a.loading {
		one, err := linalg.BatchOf(dense)
		a.check(name, err)
		*m = one.At(0)
	}
}

// ints moves n whole numbers from 0 to most.
func (a *archive) ints(name string, v *[]int, n, most int) {
	a.move(name, func() Array {
		values := make([]float64, len(*v))
		for i, whole := range *v {
			values[i] = float64(whole)
		}
		return Array{[]int{len(values)}, values, true}
	}, func(got Array) {
		for _, value := range got.Values {
			a.require(value >= 0 && value <= float64(most) && value == math.Trunc(value), "%q holds %v, not a whole number from 0 to %d", name, value, most)
			*v = append(*v, int(value))
		}
	}, n)
}

// labels moves the labels of a gallery, in which every class occurs.
func (a *archive) labels(v *[]int, classes int) {
	a.ints("gallery_labels", v, anySize, classes-1)
	distinct, _ := partition.Classes(*v)
	a.require(len(distinct) == classes, "its labels do not match its %d class names", classes)
}

// affine moves a map from so many inputs to so many outputs.
func (a *archive) affine(m *kernel.Map, inputs, outputs int) {
	a.vector("offset", &m.Offset, outputs)
	a.matrix("coef", &m.Coef, inputs, len(m.Offset))
}

// matrices moves n symmetric matrices of order d: a batch as one array, and the low-rank form as four.
func (a *archive) matrices(name string, c *linalg.Collection, n, d int) {
	low, compact := (*c).(linalg.LowRanks)
	if !a.has(name+"_scalars", compact) {
		a.move(name, func() Array {
			// Only the upper triangles count, but a file holds both.
			values := slices.Clone((*c).(*linalg.Batch).Data())
			for m := range slices.Chunk(values, d*d) {
				for i := range d {
					for j := range i {
						m[i*d+j] = m[j*d+i]
					}
				}
			}
			return Array{Shape: []int{(*c).Len(), d, d}, Values: values}
		}, func(got Array) {
			b, err := linalg.NewBatch(got.Shape[0], d, got.Values)
			a.check(name, err)
			*c = b
		}, n, d, d)
		return
	}
	var scalars, weights, bases []float64
	var ranks []int
	for _, m := range low {
		scalar, s, basis := m.Parts()
		scalars, ranks, weights = append(scalars, scalar), append(ranks, len(s)), append(weights, s...)
		for k := range s {
			bases = append(bases, basis.RawRowView(k)...)
		}
	}
	a.vector(name+"_scalars", &scalars, n)
	a.ints(name+"_ranks", &ranks, len(scalars), d)
	a.vector(name+"_weights", &weights, anySize)
	a.move(name+"_bases", func() Array { return Array{Shape: []int{len(weights), d}, Values: bases} }, func(got Array) {
		for i, rank := range ranks {
			a.require(rank >= 1 && rank <= len(weights), "matrix %d of %q cannot have rank %d", i, name, rank)
			m, err := linalg.NewLowRank(scalars[i], weights[:rank], mat.NewDense(rank, d, got.Values[:rank*d]))
			a.check(name, err)
			low, weights, got.Values = append(low, m), weights[rank:], got.Values[rank*d:]
		}
		a.require(len(weights) == 0, "%q has more weights than its ranks add up to", name)
		*c = low
	}, len(weights), d)
}

// tangentSpace moves the base point of a step's tangent space.
func (a *archive) tangentSpace(s setting, space **spd.TangentSpace) {
	var base *mat.SymDense
	var err error
	if !a.loading {
		base = (*space).Base()
	}
	if a.symmetric("base", &base, s.in.Dim); a.loading {
		*space, err = spd.NewTangentSpace(s.metric(), base, s.engine)
		a.check("base", err)
	}
}
