package spd

import (
	"context"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Workspace computes on single matrices, as a live system does. It keeps its scratch memory,
// so a call allocates nothing after the first of its size, unless it fails or meets input that
// needs special care, such as low-rank matrices. It must not be used by two
// goroutines at once, and needs no closing.
//
// The zero value runs on the default engine. Its first use panics if SPDKIT_BACKEND is bad, where
// [NewWorkspace] returns an error.
type Workspace struct {
	w      *linalg.Workspace
	engine *kernels.Engine
	s      stack
	spare  *mat.SymDense

	// What would otherwise be allocated to pass it on.
	window    oneSet
	embedding embedding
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

// matrix returns one of order d that is the workspace's own.
func (w *Workspace) matrix(d int) *mat.SymDense {
	if w.spare == nil || w.spare.SymmetricDim() != d {
		w.spare = mat.NewSymDense(d, nil)
	}
	return w.spare
}

// Distance returns the distance from a to b. In an error, a has index 0 and b index 1.
func (w *Workspace) Distance(m Metric, a, b mat.Symmetric) (float64, error) {
	w.ready()
	g, err := m.geometry()
	if err != nil {
		return 0, err
	}
	w.s.Release(0)
	dst := w.s.Take(1)
	x, lowA := a.(*linalg.LowRank)
	y, lowB := b.(*linalg.LowRank)
	if lowA && lowB {
		need(x.SymmetricDim() == y.SymmetricDim())
		err = PairDistances(context.Background(), dst, m, linalg.LowRanks{x, y}, [][2]int{{0, 1}}, Options{Engine: w.engine})
	} else {
		err = w.onPair(g, g.pair, a, b, &lanes.Args{Out: arrays{lanes.Numbers(dst)}})
	}
	if err != nil {
		return 0, err
	}
	return dst[0], nil
}

// Geodesic sets dst to the point at t on the shortest path from a, at 0, to b, at 1.
// Other values of t extend the path, as long as it stays where the metric is defined. Stein,
// Thompson, KL and Jeffreys have no such path. In an error, a has index 0 and b index 1.
func (w *Workspace) Geodesic(dst *mat.SymDense, m Metric, a, b mat.Symmetric, t float64) error {
	w.ready()
	w.s.Release(0)
	g, args, err := geodesicArgs(m, append(w.s.Take(1)[:0], t))
	if err != nil {
		return err
	}
	if dst.IsEmpty() {
		dst.ReuseAsSym(a.SymmetricDim())
	}
	need(dst.SymmetricDim() == a.SymmetricDim())
	args.Out[0] = lanes.Shared(symView(dst))
	return w.onPair(g, g.geodesic, a, b, &args)
}

// onPair runs one of g's operations on a single pair.
func (w *Workspace) onPair(g *geometry, op *lanes.Op, a, b mat.Symmetric, args *lanes.Args) error {
	need(a.SymmetricDim() == b.SymmetricDim())
	for k, x := range [...]mat.Symmetric{a, b} {
		stored, ok := x.(*mat.SymDense)
		if low, isLow := x.(*linalg.LowRank); isLow {
			stored = weightedSum(w.w, linalg.LowRanks{low}, []float64{1}).At(0)
		} else if !ok {
			stored = mat.NewSymDense(x.SymmetricDim(), nil)
			stored.CopySym(x)
		}
		args.In[k] = lanes.Shared(symView(stored))
	}
	flaw := lanes.One(core(w.w), op, g.ready(args))
	if flaw == nil {
		return nil
	}
	err := flaw.Err().(*linalg.MatrixError)
	if i := slices.Index([]string{firstOfPair, secondOfPair}, err.Noun); i >= 0 {
		err.Index, err.Indices, err.Noun = i, []int{i}, ""
	} else {
		err.Noun = "the result"
	}
	return err
}

var idleWorkspaces sync.Pool

// withWorkspace lends f one on the default engine.
func withWorkspace(f func(w *Workspace) error) (err error) {
	w, ok := idleWorkspaces.Get().(*Workspace)
	if !ok {
		if w, err = NewWorkspace(nil); err != nil {
			return err
		}
	}
	err = f(w)
	idleWorkspaces.Put(w)
	return err
}

// Distance is [Workspace.Distance] on the default engine.
func Distance(m Metric, a, b mat.Symmetric) (distance float64, err error) {
	err = withWorkspace(func(w *Workspace) (err error) {
		distance, err = w.Distance(m, a, b)
		return err
	})
	return distance, err
}

// Geodesic is [Workspace.Geodesic] on the default engine.
func Geodesic(dst *mat.SymDense, m Metric, a, b mat.Symmetric, t float64) error {
	return withWorkspace(func(w *Workspace) error { return w.Geodesic(dst, m, a, b, t) })
}
