package spd

import (
	"context"
	"math"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Workspace computes on single matrices, as a live system does. It keeps its scratch memory,
// so a call allocates nothing after the first of its size, unless it fails or meets input that
// needs special care, such as equal, singular or low-rank matrices. It must not be used by two
// goroutines at once, and needs no closing.
//
// The zero value runs on the default engine. Its first use panics if SPDKIT_BACKEND is bad, where
// [NewWorkspace] returns an error.
type Workspace struct {
	w      *linalg.Workspace
	engine *kernels.Engine
	s      stack

	// Two matrices, as one batch, as two, and each by itself.
	pair     *linalg.Batch
	halves   [2]*linalg.Batch
	matrices [2]*mat.SymDense

	// What would otherwise be allocated to pass it on.
	window    oneSet
	embedding embedding
	general   mat.Dense
	exponent  linalg.Pow
}

// NewWorkspace returns a workspace on e, which may be nil for the default engine.
func NewWorkspace(e *kernels.Engine) (*Workspace, error) {
	w, err := linalg.NewWorkspace(e)
	if err != nil {
		return nil, err
	}
	return &Workspace{w: w, engine: e}, nil
}

// ready gives the zero value its engine. Every exported method starts with it.
func (w *Workspace) ready() {
	if w.w == nil {
		w.w = new(linalg.Workspace)
	}
}

// order makes the pair two matrices of order d.
func (w *Workspace) order(d int) {
	if w.pair == nil || w.pair.Dim() != d {
		w.pair = linalg.MakeBatch(2, d)
		for i := range w.halves {
			w.halves[i], w.matrices[i] = w.pair.Slice(i, i+1), w.pair.At(i)
		}
	}
}

// Distance returns the distance from a to b. In an error, a has index 0 and b index 1.
func (w *Workspace) Distance(m Metric, a, b mat.Symmetric) (float64, error) {
	w.ready()
	g, err := m.geometry()
	if err != nil {
		return 0, err
	}
	need(a.SymmetricDim() == b.SymmetricDim())
	x, denseA := a.(*mat.SymDense)
	y, denseB := b.(*mat.SymDense)
	if denseA && denseB {
		w.s.Release(0)
		w.order(x.SymmetricDim())
		w.w.Kernels().Copy(viewOf(w.pair, 0), symView(x))
		w.w.Kernels().Copy(viewOf(w.pair, 1), symView(y))
		if raw := g.pair(w, g); raw <= math.MaxFloat64 && g.divergence {
			return raw, nil
		} else if raw <= math.MaxFloat64 {
			return math.Sqrt(raw), nil
		}
	}
	both, err := collect(a, b)
	if err != nil {
		return 0, err
	}
	var dst [1]float64
	if err := PairDistances(context.Background(), dst[:], m, both, [][2]int{{0, 1}}, Options{Engine: w.engine}); err != nil {
		return 0, err
	}
	return dst[0], nil
}

var idleWorkspaces sync.Pool

// Distance is [Workspace.Distance] on the default engine.
func Distance(m Metric, a, b mat.Symmetric) (distance float64, err error) {
	w, ok := idleWorkspaces.Get().(*Workspace)
	if !ok {
		if w, err = NewWorkspace(nil); err != nil {
			return 0, err
		}
	}
	distance, err = w.Distance(m, a, b)
	idleWorkspaces.Put(w)
	return distance, err
}
