package linalg

import (
	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/internal/scratch"
	"github.com/spdkit/spdkit/kernels"
)

// Workspace computes on one engine and keeps the scratch memory between calls.
// It must not be used by two goroutines at once, and needs no closing.
//
// The zero value runs on the default engine. Its first use panics if SPDKIT_BACKEND
// is bad, where [NewWorkspace] returns an error.
type Workspace struct {
	// Progress, if set, is told how many items of a batch are done. It is called
	// from any of the workers, but never from two at once.
	Progress func(done, total int)

	k      *kernels.Workspace
	set    *micro.Set
	limits thresholds
	floats scratch.Stack[float64]
	ints   scratch.Stack[int]
	team   team
	found  flaw

	// The state of the threaded operations lives here, so that handing it to
	// other goroutines allocates nothing.
	dividing   division
	merging    merge
	reflecting reflection
	looping    loop
	sweeping   sweeper
	siding     twoSided
	chains     tridiagonalSum
	climbs     bandSum
	ratios     ratioTable
	job        job

	lanes   group
	single  job      // on one small matrix, …
	singles [2]Batch // … with its source and result
	power   rule     // of the last Pow
}

// thresholds choose between algorithms. Tests lower them, so that small inputs
// reach every branch.
type thresholds struct {
	leaf       int // largest leaf of divide and conquer
	reflectors int // reflectors in a block; a multiple of 8
	roots      int // secular roots in one piece of work
	lanes      int // largest order solved one matrix to a lane
	single     int // the same for one matrix among idle lanes; half as much again by poles
	poles      int // least order for a function by poles
	band       int // least order that is reduced to a band, where no eigenvectors are wanted
	panels     int // rows left at which a reduction stops putting off whole panels
	strip      int // least rows of a sweep that is cut in two
}

// NewWorkspace returns a workspace on e. A nil e is the default engine, and a
// bad SPDKIT_BACKEND is then the only error possible.
func NewWorkspace(e *kernels.Engine) (*Workspace, error) {
	k, err := kernels.NewWorkspace(e)
	if err != nil {
		return nil, err
	}
	w := new(Workspace)
	w.use(k)
	return w, nil
}

// ready gives the zero value its engine. Every exported method starts with it, or with mark.
func (w *Workspace) ready() {
	if w.k == nil {
		w.use(new(kernels.Workspace))
	}
}

func (w *Workspace) use(k *kernels.Workspace) {
	set := k.Micro(micro.Access{})
	w.k, w.set = k, set
	w.limits = thresholds{
		leaf: 32, reflectors: 24, roots: 48, lanes: set.LaneMax, single: min(set.LaneMax, 16),
		poles: 4, band: 700, panels: 1000, strip: 128,
	}
	w.team.members = make([]*Workspace, k.Workers())
	w.team.members[0] = w
}

// Kernels returns the raw kernels under w, for the goroutine that holds w.
func (w *Workspace) Kernels() *kernels.Workspace {
	w.ready()
	return w.k
}

// task is work in numbered pieces.
type task interface {
	run(w *Workspace, i int)
}

// team gives each worker of the kernels a Workspace of its own.
type team struct {
	members []*Workspace
	limits  *thresholds
	task    task
}

func (t *team) Run(k *kernels.Workspace, i int) {
	w := t.members[k.Index()]
	if w == nil {
		w = &Workspace{k: k, set: k.Micro(micro.Access{}), limits: *t.limits}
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

// marks is a position in both scratch stacks.
type marks struct{ floats, ints int }

func (w *Workspace) mark() marks {
	w.ready()
	return marks{w.floats.Mark(), w.ints.Mark()}
}

func (w *Workspace) release(m marks) {
	w.floats.Release(m.floats)
	w.ints.Release(m.ints)
}

// temp borrows a rows×cols matrix of arbitrary content.
func (w *Workspace) temp(rows, cols int) view {
	ld := strideFor(cols)
	return matrix(rows, cols, ld, w.floats.Take(rows*ld))
}

// strideFor starts every row on a cache line, and avoids the multiples of 512
// bytes that would crowd a column into a few sets of the cache.
func strideFor(cols int) int {
	ld := roundUp(cols, 8)
	if ld%64 == 0 {
		ld += 8
	}
	return ld
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(a, b int) int { return ceilDiv(a, b) * b }
