package spd

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Options configure the functions that have no options of their own. The zero
// value is the default.
type Options struct {
	Engine *kernels.Engine // nil means the default
	// Progress, if set, is told how much of the work is done.
	Progress func(done, total int)
}

// Distances sets element (i, j) of dst to the distance from matrix i of a to
// matrix j of b. A nil b means a, at half the cost and with a diagonal of zeros.
//
// Each matrix is factored once, and a pair for which the quick formula cancels
// is recomputed. When both collections are in low-rank form, all metrics but Wasserstein
// and LogChol work on the factors if that is cheaper.
//
// A matrix that the metric does not take spoils only its own row or column, which is NaN.
// The error lists those of a or, if there are none, those of b.
func Distances(ctx context.Context, dst *mat.Dense, m Metric, a, b linalg.Collection, opts Options) error {
	return distances(ctx, dst, m, a, b, false, opts)
}

// SqDistances is Distances with every result squared.
func SqDistances(ctx context.Context, dst *mat.Dense, m Metric, a, b linalg.Collection, opts Options) error {
	return distances(ctx, dst, m, a, b, true, opts)
}

// PairDistances sets dst[k] to the distance from matrix pairs[k][0] of c to matrix
// pairs[k][1]. It suits lists far shorter than all pairs. A matrix that the metric does not take
// spoils only the pairs that use it, which are NaN. The error lists those matrices.
func PairDistances(ctx context.Context, dst []float64, m Metric, c linalg.Collection, pairs [][2]int, opts Options) error {
	need(len(dst) == len(pairs))
	g, err := m.geometry()
	if err != nil {
		return err
	}
	rows, columns := make([]int, len(pairs)), make([]int, len(pairs))
	for k, p := range pairs {
		if min(p[0], p[1]) < 0 || max(p[0], p[1]) >= argument.Len(c) {
			return badOption("pair %d is (%d, %d), and there are %d matrices", k, p[0], p[1], argument.Len(c))
		}
		rows[k], columns[k] = p[0], p[1]
	}
	if len(pairs) == 0 {
		return nil
	}
	fill(dst, math.NaN())
	return linalg.With(opts.Engine, func(w *linalg.Workspace) error {
		used := slices.Compact(slices.Sorted(slices.Values(slices.Concat(rows, columns))))
		o, kept, bad := prepareSound(ctx, w, g, c, used)
		if o == nil {
			return bad
		}
		var sound []int // the pairs, whose matrices are now counted among those kept
		for k, p := range pairs {
			i, hasA := slices.BinarySearch(kept, p[0])
			j, hasB := slices.BinarySearch(kept, p[1])
			if hasA && hasB {
				rows[len(sound)], columns[len(sound)], sound = i, j, append(sound, k)
			}
		}
		found := make([]float64, len(sound))
		w.Progress = opts.Progress
		err := o.listedDistances(ctx, w, found, rows, columns)
		for at, k := range sound {
			dst[k] = found[at]
		}
		return cmp.Or(ctx.Err(), bad, linalg.Renumber(err, func(at int) int { return sound[at] }))
	})
}

// prepareSound prepares those of the wanted matrices of c that the metric takes, against themselves, and
// returns their indices with the error about the others. There are no operands if none is left.
func prepareSound(ctx context.Context, w *linalg.Workspace, g *geometry, c linalg.Collection, wanted []int) (o *operands, kept []int, bad error) {
	for kept = wanted; len(kept) > 0; {
		some := c
		if len(kept) < c.Len() {
			some = linalg.Select(c, kept)
		}
		o, err := prepare(ctx, w, g, some, nil)
		if err == nil {
			return o, kept, bad
		}
		m, ok := linalg.Renumber(err, func(i int) int { return kept[i] }).(*linalg.MatrixError)
		if !ok || m.Index < 0 {
			return nil, nil, err
		}
		bad, kept = cmp.Or(bad, error(m)), slices.DeleteFunc(kept, func(i int) bool { _, found := slices.BinarySearch(m.Indices, i); return found })
	}
	return nil, nil, bad
}

func distances(ctx context.Context, dst *mat.Dense, m Metric, a, b linalg.Collection, squared bool, opts Options) error {
	g, err := m.geometry()
	if err == nil {
		b, err = optionalSecond(a, b)
	}
	if err != nil {
		return err
	}
	if b == nil {
		resize(dst, a.Len(), a.Len())
	} else {
		need(a.Dim() == b.Dim())
		resize(dst, a.Len(), b.Len())
	}
	for _, c := range []linalg.Collection{a, b} {
		if batch, ok := c.(*linalg.Batch); ok {
			argument.Apart(dst.RawMatrix().Data, batch.Data())
		}
	}
	return linalg.With(opts.Engine, func(w *linalg.Workspace) error {
		o, err := prepare(ctx, w, g, a, b)
		if err != nil {
			return cmp.Or(soundDistances(ctx, w, dst, g, a, b, squared), err)
		}
		defer giveBack(o.a, a)
		if !o.same {
			defer giveBack(o.b, b)
		}
		return o.distances(ctx, w, dst, squared, opts.Progress)
	})
}

// soundDistances fills dst for collections of which some matrices fail. It returns only ctx.Err().
func soundDistances(ctx context.Context, w *linalg.Workspace, dst *mat.Dense, g *geometry, a, b linalg.Collection, squared bool) error {
	for i := range a.Len() {
		fill(dst.RawRowView(i), math.NaN())
	}
	o, rows, _ := prepareSound(ctx, w, g, a, between(0, a.Len()))
	second, columns := o, rows
	if b != nil {
		second, columns, _ = prepareSound(ctx, w, g, b, between(0, b.Len()))
	}
	if o == nil || second == nil {
		return ctx.Err()
	}
	o.b, o.ofB, o.same = second.a, second.ofA, b == nil
	// The table is made in a corner of dst, and moved out from its far end.
	corner := dst.Slice(0, len(rows), 0, len(columns)).(*mat.Dense)
	_ = o.distances(ctx, w, corner, squared, nil) // A pair that fails is NaN too.
	for i, row := range slices.Backward(rows) {
		for j, column := range slices.Backward(columns) {
			x := corner.At(i, j)
			corner.Set(i, j, math.NaN())
			dst.Set(row, column, x)
		}
	}
	return ctx.Err()
}

// optionalSecond refuses empty collections, and returns b, or nil if b is left out.
func optionalSecond(a, b linalg.Collection) (linalg.Collection, error) {
	if argument.Nil(b) {
		b = nil
	}
	if argument.Len(a) == 0 || b != nil && b.Len() == 0 {
		return nil, ErrEmpty
	}
	return b, nil
}

func overflowIn(w *linalg.Workspace, results []float64) error {
	if math.IsNaN(vectorKernels(w).MaxAbs(results)) {
		return fault(linalg.ErrOverflow, "")
	}
	return nil
}

// withoutOverflow drops an error that says only that some results are not finite.
func withoutOverflow(err error) error {
	if errors.Is(err, linalg.ErrOverflow) {
		return nil
	}
	return err
}
