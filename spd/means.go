package spd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/linalg"
)

// Means sets matrix i of dst to the [Mean] of the matrices of x that lists[i] names, as in smoothing a volume
// or updating the centres of k-means. Unless weights is nil, weights[i] has a weight for each of them, and a
// matrix of weight zero is not read. opts.Weights must be nil, and opts.Progress is told of the means.
//
// A mean fails if it has no matrix, uses one that the metric does not take, or does not converge. That does not
// stop the others: its result is NaN, and the error lists it. dst may not be x.
func Means(ctx context.Context, dst *linalg.Batch, m Metric, x *linalg.Batch, lists [][]int, weights [][]float64, opts MeanOptions) error {
	need(dst.Len() == len(lists) && dst.Dim() == x.Dim() && (weights == nil || len(weights) == len(lists)))
	argument.Apart(dst.Data(), x.Data())
	g, err := m.geometryWith("mean", func(g *geometry) bool { return g.mean != nil })
	it, bad := opts.iteration()
	l := &listing{geometry: g, x: x, lists: lists, weights: weights, stop: *it}
	if err = cmp.Or(err, bad, l.check()); err != nil {
		return err
	} else if opts.Weights != nil {
		return badOption("many means take their weights beside their lists")
	}
	l.stop.progress = nil
	dst.SetPrecision(linalg.Float64)
	return linalg.With(opts.Engine, func(w *linalg.Workspace) error {
		source := x
		if g.flat != nil && g.flat.forth != nil {
			images, _, _ := flatten(ctx, w, g, x) // One that fails is NaN, and is found again by the means that use it.
			source = images.(*linalg.Batch)
			defer giveBack(source, nil)
		}
		w.Progress, l.ctx = opts.Progress, ctx
		args := lanes.Args{In: arrays{arrayOf(source)}, Out: arrays{arrayOf(dst)}, With: l, Weight: 8}
		return named("mean", lanes.Map(ctx, core(w), &listedMean, len(lists), &args))
	})
}

// listing is a call of Means.
type listing struct {
	*geometry
	ctx     context.Context
	x       *linalg.Batch
	lists   [][]int
	weights [][]float64
	stop    iteration
}

func (l *listing) check() error {
	for i, list := range l.lists {
		need(l.weights == nil || len(l.weights[i]) == len(list))
		for k, at := range list {
			if weight := l.weight(i, k); !(weight >= 0 && weight <= math.MaxFloat64) {
				return badOption("weight %d of mean %d is %g; weights must be finite and not negative", k, i, weight)
			} else if at < 0 || at >= l.x.Len() {
				return badOption("mean %d lists matrix %d, and there are %d", i, at, l.x.Len())
			}
		}
	}
	return nil
}

func (l *listing) weight(i, k int) float64 {
	if l.weights == nil {
		return 1
	}
	return l.weights[i][k]
}

// members appends the matrices of mean i that have weight, and their weights, which sum to 1.
func (l *listing) members(items []int, weights []float64, i int) ([]int, []float64) {
	most, total := 0.0, 0.0
	for k, at := range l.lists[i] {
		if weight := l.weight(i, k); weight > 0 {
			items, weights, most = append(items, at), append(weights, weight), max(most, weight)
		}
	}
	for _, weight := range weights {
		total += weight / most
	}
	for k := range weights {
		weights[k] = weights[k] / most / total
	}
	return items, weights
}

// Short lists take a lane each. In a longer one, the matrices themselves fill the lanes.
const mostSlots = 32

// slots is the lists of a group. One that is shorter than the others repeats its first matrix, with no weight.
type slots struct {
	stop    *iteration
	count   int
	items   []int        // of lane l, from [l·mostSlots] on
	weights lanes.Vector // an element for each slot
}

var idleSlots = sync.Pool{New: func() any { return new(slots) }}

var listedMean = lanes.Op{
	Fast: func(g *lanes.Group) {
		l, s, w := g.With.(*listing), idleSlots.Get().(*slots), g.Workspace()
		defer idleSlots.Put(s)
		*s = slots{stop: &l.stop, items: w.Ints(mostSlots * g.Lanes()), weights: g.NewVector(mostSlots)}
		clear(s.weights)
		room := w.Floats(mostSlots)
		for lane := range g.Lanes() {
			own := s.items[lane*mostSlots:][:mostSlots]
			var weights []float64
			if own[0] = 0; len(l.lists[g.Index(lane)]) <= mostSlots {
				_, weights = l.members(own[:0], room[:0], g.Index(lane))
			}
			if len(weights) == 0 {
				g.Refuse(lane)
			}
			for k := range own {
				if k < len(weights) {
					s.weights[k*g.Lanes()+lane] = weights[k]
				} else {
					own[k] = own[0]
				}
			}
			s.count = max(s.count, len(weights))
		}
		if !g.Idle() {
			l.listed(g, s)
		}
	},
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		l := it.With.(*listing)
		n := len(l.lists[it.Index])
		items, weights := l.members(w.Ints(n)[:0], w.Floats(n)[:0], it.Index)
		if len(items) == 0 {
			return &noMembers
		}
		if l.flat != nil {
			sum := w.Floats(l.x.Dim() * l.x.Dim())
			clear(sum)
			for k, at := range items {
				w.Set().Axpy(sum, weights[k], it.In[0].Data[at*len(sum):])
			}
			if f := l.flat.set(w, it, square(l.x.Dim(), sum)); f == nil {
				return nil
			}
		}
		for _, at := range items {
			if f := w.Admit(l.domain, single.Precision(l.x.Precision()), viewOf(l.x, at)); f != nil {
				return w.Blame("a matrix of mean", f)
			}
		}
		var mean mat.SymDense
		stop := l.stop
		stop.weights = weights
		err := l.mean(l.ctx, (*linalg.Workspace)(w), l.geometry, &mean, linalg.Select(l.x, items), &stop)
		if m, ok := errors.AsType[*linalg.MatrixError](err); ok {
			return &single.Flaw{Cause: m.Err}
		} else if err != nil {
			return &single.Flaw{Cause: err}
		} else if !stop.converged() {
			return &unsettled
		}
		w.Kernels().Copy(it.Output(0), symView(&mean))
		return nil
	},
}

var (
	noMembers = single.Flaw{Cause: fmt.Errorf("has nothing to average: %w", ErrEmpty)}
	unsettled = single.Flaw{Cause: fmt.Errorf("%w; allow more iterations or a larger tolerance", linalg.ErrNoConvergence)}
)

// load returns the matrices in slot k.
func (s *slots) load(g *lanes.Group, k int) lanes.Matrix {
	return g.LoadChosen(0, func(lane int) int { return s.items[lane*mostSlots+k] })
}

// factors returns the Cholesky factors of the matrices in all the slots.
func (s *slots) factors(g *lanes.Group) (all [mostSlots]lanes.Matrix) {
	for k := range s.count {
		all[k] = g.Cholesky(s.load(g, k))
	}
	return all
}

// sum returns the weighted sum of a term for each slot.
func (s *slots) sum(g *lanes.Group, term func(k int) lanes.Matrix) lanes.Matrix {
	w, sum := g.Workspace(), g.Identity(0)
	for k, mark := 0, w.Mark(); k < s.count; k++ {
		sum = g.Add(1, sum, 1, g.Scale(term(k), s.weights[k*g.Lanes():]))
		w.Release(mark)
	}
	return sum
}

// goOn stores the mean in the lanes whose squared residual is small enough, and reports whether others remain.
// Those that take many passes are left to the careful side, whose steps are better.
func (s *slots) goOn(g *lanes.Group, pass int, squares lanes.Vector, mean func() lanes.Matrix) bool {
	const mostPasses = 30
	for lane, square := range squares {
		if square <= s.stop.tol*s.stop.tol {
			continue
		}
		if pass+1 < min(mostPasses, s.stop.limit) {
			g.Pass(lane)
		} else {
			g.Refuse(lane)
		}
	}
	if !g.Idle() {
		g.StoreFinite(0, mean())
	}
	return g.Reopen()
}

// descentInLanes returns the mean that makes the weighted sum of downhill(Y) zero. It is a descent from the
// arithmetic mean. How much of the last step is left tells the length of the next, which is at most longest.
func descentInLanes(longest float64, downhill func(g *lanes.Group, y lanes.Matrix) lanes.Matrix) func(*lanes.Group, *slots) {
	return func(g *lanes.Group, s *slots) {
		w, factors := g.Workspace(), s.factors(g)
		// The frame is the transpose of the whitener.
		frame := g.Inverse(g.Cholesky(s.sum(g, func(k int) lanes.Matrix { return s.load(g, k) })))
		last, half, lastSquares := g.Identity(0), g.NewVector(1), g.NewVector(1)
		fill(half, -0.5)
		for pass, mark := 0, w.Mark(); ; pass++ {
			step := g.Filled(s.sum(g, func(k int) lanes.Matrix { return downhill(g, g.Gram(g.Product(factors[k], frame))) }))
			squares := g.Inner(step, step)
			if !s.goOn(g, pass, squares, func() lanes.Matrix { return g.Apply(&inversion, g.Gram(frame.T())) }) {
				return
			}
			for lane, inner := range g.Inner(step, last) {
				if left := inner / lastSquares[lane]; pass > 0 && left < 1 {
					half[lane] = max(half[lane]/(1-left), -longest/2)
				}
			}
			copy(lastSquares, squares)
			last = g.Assign(last, step)
			frame = g.Assign(frame, g.Product(frame, g.Apply(&exponential, g.Scale(step, half))))
			w.Release(mark)
		}
	}
}
