package spd

import (
	"context"
	"math"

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
// is recomputed. After an error dst is NaN. When both collections are in low-rank form, all metrics but
// Wasserstein and LogChol work on the factors if that is cheaper.
func Distances(ctx context.Context, dst *mat.Dense, m Metric, a, b linalg.Collection, opts Options) error {
	return distances(ctx, dst, m, a, b, false, opts)
}

// SqDistances is Distances with every result squared.
func SqDistances(ctx context.Context, dst *mat.Dense, m Metric, a, b linalg.Collection, opts Options) error {
	return distances(ctx, dst, m, a, b, true, opts)
}

// PairDistances sets dst[k] to the distance from matrix pairs[k][0] of c to matrix
// pairs[k][1]. It suits lists far shorter than all pairs.
func PairDistances(ctx context.Context, dst []float64, m Metric, c linalg.Collection, pairs [][2]int, opts Options) error {
	need(len(dst) == len(pairs))
	g, err := m.geometry()
	if err != nil {
		return err
	}
	for k, p := range pairs {
		if min(p[0], p[1]) < 0 || max(p[0], p[1]) >= argument.Len(c) {
			return badOption("pair %d is (%d, %d), and there are %d matrices", k, p[0], p[1], argument.Len(c))
		}
	}
	if len(pairs) == 0 {
		return nil
	}
	fill(dst, math.NaN())
	return linalg.With(opts.Engine, func(w *linalg.Workspace) error {
		o, err := prepare(ctx, w, g, c, nil)
		if err != nil {
			return err
		}
		row, err := o.rowFunc(ctx, w)
		if err != nil {
			return err
		}
		w.Progress = opts.Progress
		return named("pair", each(ctx, w, len(pairs), func(w *linalg.Workspace, s *stack, k int) error {
			i, j := pairs[k][0], pairs[k][1]
			err := unindexed(row(ctx, w, s, dst[k:k+1], i, j))
			if g.flat != nil && !(err == nil && inRange(dst[k])) {
				dst[k] = o.flatDistance(ctx, w, s, i, j)
				err = overflowIn(w, dst[k:k+1])
			} else if err == nil {
				err = g.finish(w, dst[k:k+1], false)
			}
			return err
		}))
	})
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
	err = linalg.With(opts.Engine, func(w *linalg.Workspace) error {
		o, err := prepare(ctx, w, g, a, b)
		if err != nil {
			return err
		}
		if g.flat != nil {
			defer giveBack(o.a, a)
			if !o.same {
				defer giveBack(o.b, b)
			}
		}
		return o.distances(ctx, w, dst, squared, opts.Progress)
	})
	if err != nil {
		for i := range a.Len() {
			fill(dst.RawRowView(i), math.NaN())
		}
	}
	return err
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

// finish turns raw values into distances or their squares.
func (g *geometry) finish(w *linalg.Workspace, raw []float64, squared bool) error {
	switch {
	case g.divergence && squared:
		for j, x := range raw {
			raw[j] = x * x
		}
	case !g.divergence && !squared:
		for j, x := range raw {
			raw[j] = math.Sqrt(x)
		}
	}
	return overflowIn(w, raw)
}

func overflowIn(w *linalg.Workspace, results []float64) error {
	if math.IsNaN(vectorKernels(w).MaxAbs(results)) {
		return fault(linalg.ErrOverflow, "")
	}
	return nil
}
