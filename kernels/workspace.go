package kernels

import (
	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/internal/scratch"
)

// Workspace runs kernels on an engine and keeps their scratch memory. It must
// not be used by two goroutines at once, and needs no closing.
//
// The zero value runs on the default engine. Its first use panics if SPDKIT_BACKEND
// is bad, where [NewWorkspace] returns an error.
type Workspace struct {
	set     *micro.Set
	workers int
	index   int
	floats  scratch.Stack[float64]
	team    team

	// The state of the threaded operations lives here, so that handing it to
	// other goroutines allocates nothing.
	product product
	solving substitution
}

// NewWorkspace returns a workspace on e. A nil e means NewEngine(Options{}),
// whose error is the only one possible.
func NewWorkspace(e *Engine) (*Workspace, error) {
	if e == nil {
		var err error
		if e, err = NewEngine(Options{}); err != nil {
			return nil, err
		}
	}
	return &Workspace{set: e.set, workers: e.workers}, nil
}

// ready gives the zero value its engine. Every exported method starts with it.
func (w *Workspace) ready() {
	if w.set == nil {
		w.useDefault()
	}
}

func (w *Workspace) useDefault() {
	e, err := NewEngine(Options{})
	if err != nil {
		panic(err)
	}
	w.set, w.workers = e.set, e.workers
}

// Engine returns the engine that w runs on.
func (w *Workspace) Engine() *Engine {
	w.ready()
	return &Engine{w.set, w.workers}
}

func init() {
	micro.SetOf = func(workspace any) *micro.Set {
		w := workspace.(*Workspace)
		w.ready()
		return w.set
	}
}

// temp borrows a rows×cols matrix whose rows start on cache lines.
func (w *Workspace) temp(rows, cols int) Matrix {
	stride := roundUp(cols, 8)
	return View(rows, cols, stride, w.floats.Take(rows*stride))
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(a, b int) int { return ceilDiv(a, b) * b }
