package single

import (
	"context"

	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/internal/scratch"
	"github.com/spdkit/spdkit/kernels"
)

// Workspace is an engine with scratch memory. Its fields but Progress are hidden, because
// linalg.Workspace is the same struct under another name.
type Workspace struct {
	Progress func(done, total int)

	k        *kernels.Workspace
	set      *micro.Set
	limits   micro.Limits
	floats   scratch.Stack[float64]
	ints     scratch.Stack[int]
	team     team
	found    Flaw
	ctx      context.Context // of the loop that it is working for, if any
	attached any

	// The state of the threaded operations lives here, so that handing it to
	// other goroutines allocates nothing.
	dividing   division
	merging    merge
	reflecting reflection
	sweeping   sweeper
	siding     twoSided
	climbs     bandSum

	power Rule // of the last power
}

// Use makes k the kernels of a new workspace.
func (w *Workspace) Use(k *kernels.Workspace) {
	w.k, w.set = k, micro.SetOf(k)
	w.limits = w.set.Limits
	w.team.members = make([]*Workspace, k.Workers())
	w.team.members[0] = w
}

// Ready returns w, on the default engine if it had none.
func (w *Workspace) Ready() *Workspace {
	if w.k == nil {
		w.Use(new(kernels.Workspace))
	}
	return w
}

// Kernels returns the products and solves.
func (w *Workspace) Kernels() *kernels.Workspace { return w.k }

// Set returns the micro-kernels.
func (w *Workspace) Set() *micro.Set { return w.set }

// Limits returns the workspace's own copy of the back end's limits.
func (w *Workspace) Limits() *micro.Limits { return &w.limits }

// Attached is where package lanes keeps its memory between calls.
func (w *Workspace) Attached() *any { return &w.attached }

// task is work in numbered pieces.
type task interface {
	run(w *Workspace, i int)
}

// team gives each worker of the kernels a Workspace of its own.
type team struct {
	members []*Workspace
	limits  *micro.Limits
	task    task
}

func (t *team) Run(k *kernels.Workspace, i int) {
	w := t.members[k.Index()]
	if w == nil {
		w = &Workspace{k: k, set: micro.SetOf(k), limits: *t.limits}
		t.members[k.Index()] = w
	}
	t.task.run(w, i)
}

// threadedOrder is the order from which the phases of one decomposition are long
// enough to share between threads.
const threadedOrder = 96

func (w *Workspace) parallel(n int, t task) { w.parallelIf(true, n, t) }

func (w *Workspace) parallelIf(worthwhile bool, n int, t task) {
	if !worthwhile || n == 1 || w.k.Workers() == 1 {
		for i := range n {
			t.run(w, i)
		}
		return
	}
	w.team.task, w.team.limits = t, &w.limits
	w.k.Parallel(n, &w.team)
	w.team.task = nil
}

// Mark is a position in both scratch stacks.
type Mark struct{ floats, ints int }

// Mark returns the position to pass to Release.
func (w *Workspace) Mark() Mark { return Mark{w.floats.Mark(), w.ints.Mark()} }

// Release takes back all that was borrowed since the mark.
func (w *Workspace) Release(m Mark) {
	w.floats.Release(m.floats)
	w.ints.Release(m.ints)
}

// Floats borrows n arbitrary numbers.
func (w *Workspace) Floats(n int) []float64 { return w.floats.Take(n) }

// Ints borrows n arbitrary integers.
func (w *Workspace) Ints(n int) []int { return w.ints.Take(n) }

// Temp borrows a rows×cols matrix of arbitrary content.
func (w *Workspace) Temp(rows, cols int) view {
	ld := StrideFor(cols)
	return matrix(rows, cols, ld, w.floats.Take(rows*ld))
}

// StrideFor starts every row on a cache line, and avoids the multiples of 512
// bytes that would crowd a column into a few sets of the cache.
func StrideFor(cols int) int {
	ld := roundUp(cols, 8)
	if ld%64 == 0 {
		ld += 8
	}
	return ld
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(a, b int) int { return ceilDiv(a, b) * b }
