package spd

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// ErrDim is wrapped by the error for a query of another order than the matrices of an Index.
var ErrDim = argument.ErrDim

// Index finds the exact nearest neighbours among a collection. It skips the matrices that a lower
// bound rules out: for the affine-invariant family that is the log-Euclidean distance. It never
// holds a whole table of distances. It is immutable and safe for concurrent use.
type Index struct {
	geometry *geometry
	engine   *kernels.Engine
	items    linalg.Collection // prepared, in the order of the sketch
	numbers  []float64         // from prepare
	ids      []int
	sketch   *sketch // nil if there are few items, or they are in low-rank form
}

// NewIndex returns an index of a copy of x, which takes about one and a half times its memory.
// Its searches run on opts.Engine.
func NewIndex(ctx context.Context, m Metric, x linalg.Collection, opts Options) (*Index, error) {
	g, err := m.geometry()
	if err != nil {
		return nil, err
	}
	if argument.Len(x) == 0 {
		return nil, ErrEmpty
	}
	ix := &Index{geometry: g, engine: opts.Engine, ids: spreadOver(x.Len(), x.Len())}
	err = linalg.With(opts.Engine, func(w *linalg.Workspace) error {
		items, numbers, err := g.prepare(ctx, w, g, x)
		if err != nil {
			return err
		}
		if b, ok := items.(*linalg.Batch); ok && b.Len() > 2*blockItems {
			// Matrices so far apart that they have no images are searched in full.
			if s, order, err := newSketch(ctx, w, g.bound, b, opts.Progress); err == nil {
				ix.sketch, ix.ids = s, order
			}
		}
		ix.items, ix.numbers = linalg.Select(items, ix.ids), pick(numbers, ix.ids)
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return ix, nil
}

func pick(numbers []float64, indices []int) (picked []float64) {
	for k := 0; k < len(indices) && numbers != nil; k++ {
		picked = append(picked, numbers[indices[k]])
	}
	return picked
}

// Len returns the number of matrices.
func (ix *Index) Len() int { return len(ix.ids) }

// Nearest stores the places in the collection of the k = len(ids) matrices nearest to q, and
// their distances from q, ascending. Of matrices equally far, the earlier comes first. distances
// is as long as ids, or nil. k must be from 1 to Len.
func (ix *Index) Nearest(ctx context.Context, ids []int, distances []float64, q mat.Symmetric) error {
	one, err := collect(q)
	if err == nil {
		err = ix.NearestAll(ctx, ids, distances, one)
	}
	return unindexed(err)
}

// NearestAll is Nearest for each of the queries, whose k results follow each other in ids and
// distances. An error lists the queries that the metric does not take.
func (ix *Index) NearestAll(ctx context.Context, ids []int, distances []float64, queries linalg.Collection) error {
	count := argument.Len(queries)
	if count == 0 {
		return ErrEmpty
	}
	k := len(ids) / count
	need(len(ids) == k*count && (distances == nil || len(distances) == len(ids)))
	for i := range ids {
		ids[i] = -1
	}
	if fill(distances, math.NaN()); k < 1 || k > ix.Len() {
		return badOption("%d neighbours are asked for, among %d matrices", k, ix.Len())
	} else if d := ix.items.Dim(); queries.Dim() != d {
		return fmt.Errorf("%w: the query is %[2]d×%[2]d, and the matrices %[3]d×%[3]d", ErrDim, queries.Dim(), d)
	}
	return linalg.With(ix.engine, func(w *linalg.Workspace) error {
		prepared, numbers, err := ix.geometry.prepare(ctx, w, ix.geometry, queries)
		if err != nil {
			return err
		}
		// Each piece of work takes one query through the sketch, or a block through tables.
		bounded, step := ix.sketch != nil && !(ix.geometry.bound.cheapTable && count >= 16 && ix.items.Dim() > 5), 1
		if !bounded {
			step = min(256, count)
		}
		return w.Each(ctx, ceilDiv(count, step), func(w *linalg.Workspace, piece int) error {
			lo, hi := piece*step, min((piece+1)*step, count)
			s := search{Index: ix, ctx: ctx, w: w, k: k, best: make([][]neighbor, hi-lo), queries: prepared.Range(lo, hi)}
			if numbers != nil {
				s.queryNumbers = numbers[lo:hi]
			}
			run := s.inFull
			if bounded {
				run = s.byBounds
			}
			if err := run(); err != nil {
				return err
			}
			for q, best := range s.best {
				for j, n := range best {
					if ids[(lo+q)*k+j] = n.id; distances != nil {
						distances[(lo+q)*k+j] = n.distance
					}
				}
			}
			return nil
		})
	})
}

type neighbor struct {
	id       int
	distance float64
}

func nearer(a, b neighbor) int { return cmp.Or(cmp.Compare(a.distance, b.distance), a.id-b.id) }

// search is that of some queries, in progress.
type search struct {
	*Index
	ctx          context.Context
	w            *linalg.Workspace
	queries      linalg.Collection
	queryNumbers []float64
	k            int
	best         [][]neighbor // for each query, ascending
	table        mat.Dense
}

// measure offers the items at the given places, which ascend, to every query.
func (s *search) measure(places []int) error {
	o := operands{geometry: s.geometry, a: s.queries, ofA: s.queryNumbers, ofB: pick(s.numbers, places)}
	if first, last := places[0], places[len(places)-1]; last-first == len(places)-1 {
		o.b = s.items.Range(first, last+1)
	} else {
		o.b = linalg.Select(s.items, places)
	}
	s.table.Reset()
	s.table.ReuseAs(len(s.best), len(places))
	if err := o.distances(s.ctx, s.w, &s.table, false, nil); err != nil {
		if m, ok := err.(*linalg.MatrixError); ok {
			return named("a pair", fault(m.Err, m.Detail))
		}
		return err
	}
	for q, best := range s.best {
		kept := len(best)
		for j, distance := range s.table.RawRowView(q) {
			if kept < s.k || distance <= best[kept-1].distance {
				best = append(best, neighbor{s.ids[places[j]], distance})
			}
			if len(best) > 2*s.k+16 || j == len(places)-1 && len(best) > kept {
				slices.SortFunc(best, nearer)
				kept = min(s.k, len(best))
				best = best[:kept]
			}
		}
		s.best[q] = best
	}
	return nil
}

func between(lo, hi int) []int {
	places := make([]int, hi-lo)
	for i := range places {
		places[i] = lo + i
	}
	return places
}

func (s *search) inFull() error {
	const step = 2048
	for lo := 0; lo < s.Len(); lo += step {
		if err := s.measure(between(lo, min(lo+step, s.Len()))); err != nil {
			return err
		}
	}
	return nil
}

// byBounds takes one query through the blocks, the nearest box first.
func (s *search) byBounds() error {
	query, err := s.w.Dense(s.ctx, s.queries)
	if err != nil {
		return err
	}
	coordinates := mat.NewDense(1, len(s.sketch.centre), nil)
	blur, err := s.sketch.coordinates(s.ctx, s.w, coordinates, query)
	if err != nil {
		return s.inFull()
	}
	q, d, blocks := coordinates.RawRowView(0), query.Dim(), make([]neighbor, ceilDiv(s.Len(), blockItems))
	for i := range blocks {
		blocks[i] = neighbor{i, s.sketch.toBox(q, i)}
	}
	slices.SortFunc(blocks, nearer)

	limit, worst := math.Inf(1), math.Inf(1) // the squared gap beyond which no item matters
	measure := func(places []int) error {
		err := s.measure(places)
		if best := s.best[0]; err == nil && len(best) == s.k && best[s.k-1].distance < worst {
			worst = best[s.k-1].distance
			limit = s.geometry.bound.reach(worst, float64(d))*s.sketch.scale + blur + s.sketch.blur
			limit *= limit
		}
		return err
	}
	// Candidates wait until there are enough to fill the lanes and repay a call.
	var found, waiting []neighbor
	enough := min(max(s.k, 1<<14/(d*d), 4), blockItems/2)
	flush := func(leave int) (err error) {
		slices.SortFunc(waiting, nearer)
		for len(waiting) > leave && err == nil {
			var places []int
			for _, n := range waiting[:min(enough, len(waiting))] {
				places = append(places, n.id)
			}
			slices.Sort(places)
			err = measure(places)
			waiting = slices.DeleteFunc(waiting[len(places):], func(n neighbor) bool { return n.distance > limit })
		}
		return err
	}
	for _, block := range blocks {
		if block.distance > limit {
			break
		}
		lo, hi := block.id*blockItems, min((block.id+1)*blockItems, s.Len())
		if found = s.sketch.within(s.w.Kernels(), found[:0], q, lo, hi, limit); limit < math.Inf(1) && 8*len(found) > 7*(hi-lo) && s.geometry.flat == nil {
			err = measure(between(lo, hi)) // gathering would cost more than the few that it leaves out
		} else if waiting = append(waiting, found...); len(waiting) >= enough {
			err = flush(enough / 2)
		}
		if err = cmp.Or(err, s.ctx.Err()); err != nil {
			return err
		}
	}
	return flush(0)
}
