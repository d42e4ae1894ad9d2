package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify/kernel"
	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/memory"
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
	// Read, if set, gives the Values. It is called only for an array that a step asks for, in the right shape.
	Read func() ([]float64, error)
}

// Arrays returns all that f has learned, by name. A name that an earlier step has taken gets "_2",
// "_3" and so on after it. The values may be f's own, and must not be modified.
func (f *Fitted) Arrays() (_ map[string]Array, err error) {
	defer refuse(context.Background(), &err)
	a := &Archive{arrays: map[string]Array{}, uses: map[string]int{reserved: 1}}
	for _, s := range f.stages {
		s.Arrays(a)
	}
	return a.arrays, nil
}

// reserved is the name that a model file needs for itself.
const reserved = "meta"

// Restore is the inverse of Arrays, for the pipeline of the fitted one's String, with its Shape and number of
// classes. It checks every shape and value, and keeps the arrays. The result runs on e, which may be nil.
func (p *Pipeline) Restore(ctx context.Context, in Shape, classes int, arrays map[string]Array, e *kernels.Engine) (*Fitted, error) {
	f := &Fitted{engine: e, in: in, classes: classes, calls: p.calls}
	err := ReadArrays(ctx, arrays, func(a *Archive) {
		a.Require(!p.Chooses(), "its steps have a list of values")
		a.Require(slices.Contains([]Kind{Sets, SPD, Vectors}, in.Kind) && in.Dim > 0 && in.Dim <= math.MaxInt32, "it takes %s", in)
		a.Require(in.Width >= 0 && in.Dim%max(1, in.Width) == 0, "its images have a width of %d", in.Width)
		a.Require(in.Units == nil || len(in.Units) == in.Dim, "it has %d units for %d features", len(in.Units), in.Dim)
		a.Require(classes >= 2 || classes == 0 && !slices.ContainsFunc(p.calls, func(c call) bool { return c.Learns == FromLabels }), "it has %d classes", classes)
		planned, err := plan(p.calls, in)
		a.check("its steps", err)
		for _, c := range planned {
			s := f.next(c)
			s.Arrays(a)
			s.settle()
			f.stages = append(f.stages, s)
		}
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

// On returns a copy of f, without its Report, that runs on another engine.
func (f *Fitted) On(ctx context.Context, e *kernels.Engine) (*Fitted, error) {
	arrays, err := f.Arrays()
	if err != nil {
		return nil, err
	}
	return (&Pipeline{calls: f.calls}).Restore(ctx, f.in, f.classes, arrays, e)
}

// ReadArrays lends read an archive that loads from arrays. A failed check ends read, and is an [ErrFormat].
func ReadArrays(ctx context.Context, arrays map[string]Array, read func(a *Archive)) (err error) {
	defer refuse(ctx, &err)
	read(&Archive{ctx, arrays, map[string]int{reserved: 1}})
	return ctx.Err()
}

// refuse, when deferred, turns a failed check of an archive, or of the room in memory, into an error.
func refuse(ctx context.Context, err *error) {
	switch p := recover().(type) {
	case nil:
	case *memory.Error:
		*err = p
	case refusal:
		*err = cmp.Or(ctx.Err(), fmt.Errorf("%w: %s", ErrFormat, string(p)))
	default:
		panic(p)
	}
}

// Archive moves arrays between a learner and its saved form, in either direction, so that one method both
// saves and loads. A loaded array is finite and has the wanted shape. A failed check does not return,
// so that no later code sees an array that failed.
type Archive struct {
	ctx    context.Context // nil when saving
	arrays map[string]Array
	uses   map[string]int
}

type refusal string

// AnySize stands in a wanted shape for any length but 0.
const AnySize = -1

// Loading reports whether arrays go to the learner.
func (a *Archive) Loading() bool { return a.ctx != nil }

// Require refuses the file, for a reason, unless ok is set.
func (a *Archive) Require(ok bool, format string, args ...any) {
	if !ok {
		panic(refusal(fmt.Sprintf(format, args...)))
	}
}

// check refuses the file if the named part of it gave an error.
func (a *Archive) check(name string, err error) {
	if tooLarge, ok := errors.AsType[*memory.Error](err); ok {
		panic(tooLarge)
	}
	a.Require(err == nil, "%s: %v", name, err)
}

// held returns what get reads from a fitted value, for saving. When loading there is none yet, so it returns the zero T.
func held[T any](a *Archive, get func() T) (part T) {
	if a.Loading() {
		return part
	}
	return get()
}

// place returns the name that the next array called name has.
func (a *Archive) place(name string) string {
	if n := a.uses[name]; n > 0 {
		return fmt.Sprint(name, "_", n+1)
	}
	return name
}

// has reports whether an optional array is there: in the file or, when saving, in the learner.
func (a *Archive) has(name string, learned bool) bool {
	_, saved := a.arrays[a.place(name)]
	return a.Loading() && saved || learned
}

// move saves the array that get returns, or loads a finite one of the wanted shape and gives it to set.
func (a *Archive) move(name string, get func() Array, set func(Array), shape ...int) {
	at := a.place(name)
	if a.uses[name]++; !a.Loading() {
		a.arrays[at] = get()
		return
	}
	got, ok := a.arrays[at]
	a.Require(ok, "it has no array %q", at)
	size := 1.0
	fits := slices.EqualFunc(got.Shape, shape, func(got, want int) bool {
		size *= float64(got)
		return got > 0 && (got == want || want == AnySize)
	})
	if fits && got.Read != nil {
		var err error
		got.Values, err = got.Read()
		a.check(strconv.Quote(at), cmp.Or(a.ctx.Err(), err))
	}
	a.Require(fits && size == float64(len(got.Values)), "%q is %s, not %s", at, array.FormatShape(got.Shape), strings.ReplaceAll(array.FormatShape(shape), "-1", "n"))
	a.Require(!slices.ContainsFunc(got.Values, func(v float64) bool { return v-v != 0 }), "%q %v", at, linalg.ErrNotFinite)
	set(got)
}

// Vector moves n numbers.
func (a *Archive) Vector(name string, v *[]float64, n int) {
	a.move(name, func() Array { return Array{Shape: []int{len(*v)}, Values: *v} }, func(got Array) { *v = got.Values }, n)
}

// Matrix moves a matrix.
func (a *Archive) Matrix(name string, m **mat.Dense, rows, cols int) {
	a.move(name, func() Array {
		raw := (*m).RawMatrix()
		if raw.Stride != raw.Cols {
			raw = mat.DenseCopyOf(*m).RawMatrix()
		}
		return Array{Shape: []int{raw.Rows, raw.Cols}, Values: raw.Data[:raw.Rows*raw.Cols]}
	}, func(got Array) { *m = mat.NewDense(got.Shape[0], got.Shape[1], got.Values) }, rows, cols)
}

// Symmetric moves one symmetric matrix of order d.
func (a *Archive) Symmetric(name string, m **mat.SymDense, d int) {
	dense := held(a, func() *mat.Dense { return mat.DenseCopyOf(*m) })
	if a.Matrix(name, &dense, d, d); a.Loading() {
		one, err := linalg.BatchOf(dense)
		a.check(name, err)
		*m = one.At(0)
	}
}

// ints moves n whole numbers from 0 to most.
func (a *Archive) ints(name string, v *[]int, n, most int) {
	a.move(name, func() Array {
		values := make([]float64, len(*v))
		for i, whole := range *v {
			values[i] = float64(whole)
		}
		return Array{Shape: []int{len(values)}, Values: values, Whole: true}
	}, func(got Array) {
		for _, value := range got.Values {
			a.Require(value >= 0 && value <= float64(most) && value == math.Trunc(value), "%q holds %v, not a whole number from 0 to %d", name, value, most)
			*v = append(*v, int(value))
		}
	}, n)
}

// labels moves the labels of a gallery, in which every class occurs.
func (a *Archive) labels(v *[]int, classes int) {
	a.ints("gallery_labels", v, AnySize, classes-1)
	distinct, _ := partition.Classes(*v)
	a.Require(len(distinct) == classes, "its labels do not match its %d class names", classes)
}

// affine moves a map from so many inputs to so many outputs.
func (a *Archive) affine(m *kernel.Map, inputs, outputs int) {
	a.Vector("offset", &m.Offset, outputs)
	a.Matrix("coef", &m.Coef, inputs, len(m.Offset))
}

// Matrices moves n symmetric matrices of order d: a batch as one array, and the low-rank form as four.
func (a *Archive) Matrices(name string, c *linalg.Collection, n, d int) {
	if _, compact := (*c).(linalg.LowRanks); a.has(name+"_scalars", compact && !a.Loading()) {
		a.lowRanks(name, c, n, d)
		return
	}
	a.move(name, func() Array {
		memory.Must("saving the matrices", (*c).Len(), d, d)
		values := make([]float64, (*c).Len()*d*d)
		for i := range (*c).Len() { // Only the upper triangles count, but a file holds both.
			mat.NewDense(d, d, values[i*d*d:][:d*d]).Copy((*c).Matrix(i))
		}
		return Array{Shape: []int{(*c).Len(), d, d}, Values: values}
	}, func(got Array) {
		b, err := linalg.NewBatch(got.Shape[0], d, got.Values)
		a.check(name, err)
		*c = b
	}, n, d, d)
}

func (a *Archive) lowRanks(name string, c *linalg.Collection, n, d int) {
	var scalars, weights []float64
	var ranks []int
	var rows [][]float64
	for _, m := range held(a, func() linalg.LowRanks { return (*c).(linalg.LowRanks) }) {
		scalar, s, basis := m.Parts()
		scalars, ranks, weights = append(scalars, scalar), append(ranks, len(s)), append(weights, s...)
		for k := range s {
			rows = append(rows, basis.RawRowView(k))
		}
	}
	memory.Must("saving the matrices", len(weights), d)
	a.Vector(name+"_scalars", &scalars, n)
	a.ints(name+"_ranks", &ranks, len(scalars), d)
	a.Vector(name+"_weights", &weights, AnySize)
	a.move(name+"_bases", func() Array { return Array{Shape: []int{len(weights), d}, Values: slices.Concat(rows...)} }, func(got Array) {
		var low linalg.LowRanks
		for i, rank := range ranks {
			a.Require(rank >= 1 && rank <= len(weights), "matrix %d of %q cannot have rank %d", i, name, rank)
			m, err := linalg.NewLowRank(scalars[i], weights[:rank], mat.NewDense(rank, d, got.Values[:rank*d]))
			a.check(name, err)
			low, weights, got.Values = append(low, m), weights[rank:], got.Values[rank*d:]
		}
		a.Require(len(weights) == 0, "%q has more weights than its ranks add up to", name)
		*c = low
	}, len(weights), d)
}

// projection moves an affine function, with so many outputs, of items of a shape.
func (a *Archive) projection(p *kernel.Projection, in Shape, outputs int) {
	if in.Kind == Vectors {
		a.affine(&p.Map, in.Dim, outputs)
		return
	}
	a.Matrices("training", &p.Basis, AnySize, in.Dim)
	if _, compact := p.Basis.(linalg.LowRanks); a.has("coef", p.Coef != nil) || compact {
		a.affine(&p.Map, p.Basis.Len(), outputs)
	} else {
		a.Require(outputs == AnySize || outputs == p.Basis.Len(), `it has no array "coef"`)
		a.Vector("offset", &p.Offset, p.Basis.Len())
		a.uses["coef"]++ // That of a later step must not pass for its own.
	}
}

// tangentSpace moves the base point of a step's tangent space.
func (a *Archive) tangentSpace(s Setting, m spd.Metric, space **spd.TangentSpace) {
	base := held(a, (*space).Base)
	if a.Symmetric("base", &base, s.In.Dim); a.Loading() {
		var err error
		*space, err = spd.NewTangentSpace(m, base, s.Engine)
		a.check("base", err)
	}
}
