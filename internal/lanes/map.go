package lanes

import (
	"context"
	"math"

	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/kernels"
)

// Op is an operation on one item.
type Op struct {
	// Fast, unless it is nil, does a group of items. The lanes that are open when it returns are done.
	Fast func(g *Group)
	// Bulk takes the place of Fast for work so light that moving into lanes would be most of it. It does
	// count items, at most 32, where they lie. It returns a bit for each that it has left.
	Bulk func(w *single.Workspace, first Item, count int) (left uint)
	// Careful does any item, or finds what is wrong with it. If it fails, it must not have written
	// an output, which may be an input.
	Careful func(w *single.Workspace, it Item) *single.Flaw
}

// Args are what an operation reads and writes. The matrices have the order In[0].Cols.
type Args struct {
	In, Out [3]Array // those without Data are not given, or not wanted
	Func    single.Func
	With    any // whatever else the operation needs

	// Reach is an order up to which lanes are used however few the items, if that is beyond the
	// back end's SingleMax. A negative one rules them out.
	Reach int
	// Reduces says that most of the work is a reduction to tridiagonal form, which gains less than
	// products do from taking one matrix at a time. So lanes serve it up to the back end's ReduceMax,
	// and a few items up to one and a half times its SingleMax for each.
	Reduces bool
	// Paired says that Fast starts with LoadMapped, so that an item can fill two lanes.
	Paired bool
	// Weight is about how many matrices' worth of work an item is, if more than one.
	Weight int
}

// Item is one of the items of a call.
type Item struct {
	*Args
	Index int
}

// Input returns the item's part of In[k].
func (it Item) Input(k int) kernels.Matrix { return it.In[k].At(it.Index) }

// Output returns the item's part of Out[k].
func (it Item) Output(k int) kernels.Matrix { return it.Out[k].At(it.Index) }

// Set stores the item's number in Out[k].
func (it Item) Set(k int, x float64) { it.Out[k].from(it.Index)[0] = x }

// Map does n items on all the workers. One that fails does not stop the others: its outputs are
// NaN, and the error lists it. If ctx ends, it returns ctx.Err() with the outputs partly written.
// It allocates nothing once w has seen a call as large.
func Map(ctx context.Context, w *single.Workspace, op *Op, n int, args *Args) error {
	f := enter(w)
	defer f.leave()
	f.op, f.args, f.inLanes = op, *args, suitsLanes(w, op, n, args)
	chunk := max(1, single.ChunkFor(args.In[0].Cols)/max(1, args.Weight))
	if lanes := w.Set().Lanes; f.inLanes {
		chunk = (chunk + lanes - 1) / lanes * lanes
	}
	return f.loop.Do(ctx, w, n, chunk, f)
}

// One does a single item, and leaves its outputs alone if it fails.
func One(w *single.Workspace, op *Op, args *Args) *single.Flaw {
	f := enter(w)
	defer f.leave()
	defer w.Release(w.Mark())
	f.args = *args
	if op.Bulk != nil && op.Bulk(w, Item{&f.args, 0}, 1) == 0 {
		return nil
	}
	if suitsLanes(w, op, 1, args) && f.group.run(w, op, &f.args, 0, 1) == 0 {
		return nil
	}
	return op.Careful(w, Item{&f.args, 0})
}

// suitsLanes reports whether lanes are the quicker way for so many items. A group costs the
// same however many of its lanes are filled.
func suitsLanes(w *single.Workspace, op *Op, count int, args *Args) bool {
	d, limits, lanes := args.In[0].Cols, w.Limits(), w.Set().Lanes
	if op.Fast == nil || args.Reach < 0 {
		return false
	} else if d > limits.LaneMax {
		return args.Reduces && d <= limits.ReduceMax && count >= lanes+4 // enough to fill most of a second group
	}
	if args.Paired {
		count *= 2
	}
	if args.Reduces && 2*d <= 3*limits.SingleMax*count {
		return true
	}
	return d <= max(limits.SingleMax, args.Reach) || min(count, lanes)*limits.LaneMax >= lanes*d
}

// frame is the memory of one call on one workspace. A careful operation may make calls of its
// own, so a workspace has a stack of them.
type frame struct {
	op      *Op
	args    Args
	inLanes bool
	loop    single.Loop
	group   Group
	stack   *stack
}

type stack struct {
	frames []*frame
	depth  int
}

func enter(w *single.Workspace) *frame {
	s, ok := (*w.Attached()).(*stack)
	if !ok {
		s = new(stack)
		*w.Attached() = s
	}
	if s.depth == len(s.frames) {
		s.frames = append(s.frames, &frame{stack: s})
	}
	s.depth++
	return s.frames[s.depth-1]
}

// leave lets go of the caller's arrays.
func (f *frame) leave() {
	f.stack.depth--
	f.args, f.group.Args = Args{}, nil
}

// Span does some items on one worker.
func (f *frame) Span(w *single.Workspace, l *single.Loop, lo, hi int) {
	own := enter(w)
	defer own.leave()
	mark := w.Mark()
	defer w.Release(mark)
	for count := 1; lo < hi; lo += count {
		left := laneSet(1)
		if f.inLanes {
			count = min(w.Set().Lanes, hi-lo)
			left = own.group.run(w, f.op, &f.args, lo, count)
		} else if f.op.Bulk != nil {
			count = min(32, hi-lo)
			left = laneSet(f.op.Bulk(w, Item{&f.args, lo}, count))
			w.Release(mark)
		}
		for ; left != 0; left &= left - 1 {
			it := Item{&f.args, lo + left.first()}
			if flaw := f.op.Careful(w, it); flaw != nil {
				l.Note(flaw, it.Index)
				it.spoil()
			}
			w.Release(mark)
		}
	}
}

// spoil makes the item's outputs NaN.
func (it Item) spoil() {
	for k := range it.Out {
		out := &it.Out[k]
		for p := 0; p < out.Rows && out.Data != nil; p++ {
			fill(out.from(it.Index)[p*out.Stride:][:out.Cols], math.NaN())
		}
	}
}

func fill(x []float64, value float64) {
	for i := range x {
		x[i] = value
	}
}
