package spd

import (
	"context"
	"fmt"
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

// Distance returns the distance from a to b, on the default engine. In an error,
// a has index 0 and b index 1.
func Distance(m Metric, a, b mat.Symmetric) (float64, error) {
	both, err := collect(a, b)
	if err != nil {
		return 0, err
	}
	var dst [1]float64
	if err := PairDistances(context.Background(), dst[:], m, both, [][2]int{{0, 1}}, Options{}); err != nil {
		return 0, err
	}
	return dst[0], nil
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
	if err := metrics.check(int(m)); err != nil {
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
		o, err := prepare(ctx, w, m, c, nil)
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
			if m.flat() && !(err == nil && inRange(dst[k])) {
				dst[k] = o.flatDistance(ctx, w, s, i, j)
				err = overflowIn(w, dst[k:k+1])
			} else if err == nil {
				err = m.finish(w, dst[k:k+1], false)
			}
			return err
		}))
	})
}

func distances(ctx context.Context, dst *mat.Dense, m Metric, a, b linalg.Collection, squared bool, opts Options) error {
	if err := metrics.check(int(m)); err != nil {
		return err
	}
	b, err := optionalSecond(a, b)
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
		o, err := prepare(ctx, w, m, a, b)
		switch {
		case err != nil:
		case m.flat():
			w.Progress = opts.Progress
			return o.flatDistances(ctx, w, dst, squared)
		case m == KL || m == Jeffreys:
			err = o.divergences(ctx, w, dst, opts.Progress)
		default:
			err = o.byRows(ctx, w, dst, opts.Progress)
		}
		if w.Progress = nil; err != nil {
			return err
		}
		return w.Each(ctx, a.Len(), func(w *linalg.Workspace, i int) error { return m.finish(w, dst.RawRowView(i), squared) })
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

// finish turns raw values into distances or their squares. The raw value of KL and
// Jeffreys is the divergence, and that of the others is the squared distance.
func (m Metric) finish(w *linalg.Workspace, raw []float64, squared bool) error {
	switch divergence := m == KL || m == Jeffreys; {
	case divergence && squared:
		for j, x := range raw {
			raw[j] = x * x
		}
	case !divergence && !squared:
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

// operands are two collections that are known to suit the metric, or for a
// flat metric their images.
type operands struct {
	metric             Metric
	a, b               linalg.Collection
	same               bool
	logDetsA, logDetsB []float64 // unless the metric is flat; for Wasserstein, the ranks
}

func prepare(ctx context.Context, w *linalg.Workspace, m Metric, a, b linalg.Collection) (o *operands, err error) {
	one := func(c linalg.Collection) (_ linalg.Collection, values []float64, err error) {
		if m.flat() {
			c, err = flatten(ctx, w, m, c)
		} else if m == Wasserstein {
			c, values, err = withRanks(ctx, w, c)
		} else {
			values, err = logDets(ctx, w, c)
		}
		return c, values, err
	}
	o = &operands{metric: m, same: b == nil}
	if o.a, o.logDetsA, err = one(a); err != nil || o.same {
		o.b, o.logDetsB = o.a, o.logDetsA
		return o, err
	}
	o.b, o.logDetsB, err = one(b)
	if _, ok := err.(*linalg.MatrixError); ok {
		err = fmt.Errorf("second collection: %w", err)
	}
	return o, err
}

// second returns b as package linalg takes it.
func (o *operands) second() linalg.Collection {
	if o.same {
		return nil
	}
	return o.b
}

// rowFunc sets dst[k] to the raw value for matrix i of a and matrix first+k of b.
type rowFunc func(ctx context.Context, w *linalg.Workspace, s *stack, dst []float64, i, first int) error

// pairFunc returns the raw value for matrix i of a and matrix j of b.
type pairFunc func(w *linalg.Workspace, s *stack, i, j int) (float64, error)

func (f pairFunc) row(ctx context.Context, w *linalg.Workspace, _ *stack, dst []float64, i, first int) error {
	return each(ctx, w, len(dst), func(w *linalg.Workspace, s *stack, k int) (err error) {
		dst[k], err = f(w, s, i, first+k)
		return err
	})
}

// rowFunc chooses the method, and expands the low-rank form if that needs it.
func (o *operands) rowFunc(ctx context.Context, w *linalg.Workspace) (rowFunc, error) {
	if o.metric.flat() {
		return func(ctx context.Context, w *linalg.Workspace, _ *stack, dst []float64, i, j int) error {
			return w.SqDistances(ctx, mat.NewDense(1, 1, dst), o.a.Range(i, i+1), o.b.Range(j, j+1)) // for listed pairs only
		}, nil
	}
	if o.metric != Wasserstein && o.reductionPays() {
		return pairFunc(o.reduced).row, nil
	}
	a, err := w.Dense(ctx, o.a)
	b := a
	if err == nil && !o.same {
		b, err = w.Dense(ctx, o.b)
	}
	if err != nil {
		return nil, err
	}
	p := densePairs{o, a, b}
	switch o.metric {
	case Wasserstein:
		return p.wassersteinRow, nil
	case Stein:
		return pairFunc(p.stein).row, nil
	}
	return p.spectralRow, nil
}

// densePairs is operands in dense form.
type densePairs struct {
	*operands
	x, y *linalg.Batch
}

// byRows fills dst for a symmetric metric. A row is one matrix against many, so
// the rows are taken from the smaller collection.
func (o *operands) byRows(ctx context.Context, w *linalg.Workspace, dst *mat.Dense, progress func(done, total int)) error {
	if o.a.Len() > o.b.Len() {
		turned := mat.NewDense(o.b.Len(), o.a.Len(), nil)
		swapped := operands{o.metric, o.b, o.a, false, o.logDetsB, o.logDetsA}
		err := swapped.byRows(ctx, w, turned, progress)
		w.Kernels().Copy(kernels.ViewOf(dst), kernels.ViewOf(turned).T())
		return err
	}
	row, err := o.rowFunc(ctx, w)
	if err != nil {
		return err
	}
	// Few rows are taken one at a time, and each is spread over the workers.
	n, step := o.a.Len(), o.a.Len()
	if n < 4*w.Kernels().Workers() {
		step = 1
	}
	for lo := 0; lo < n; lo += step {
		if progress != nil {
			w.Progress = func(done, _ int) { progress(lo+done, n) }
		}
		err := each(ctx, w, step, func(w *linalg.Workspace, s *stack, k int) error {
			i, first := lo+k, 0
			if o.same {
				dst.Set(i, i, 0)
				first = i + 1
			}
			if first == o.b.Len() {
				return nil
			}
			return row(ctx, w, s, dst.RawRowView(i)[first:], i, first)
		})
		if err != nil {
			return named("a pair", unindexed(err))
		}
	}
	if o.same {
		w.Kernels().Mirror(kernels.ViewOf(dst))
	}
	return nil
}
