package linalg

import (
	"context"

	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/kernels"
)

// Workspace computes on one engine and keeps the scratch memory between calls.
// It must not be used by two goroutines at once, and needs no closing.
//
// Its one field is Progress, a func(done, total int). If that is set, it is told how many items of
// a batch are done. It is called from any of the workers, but never from two at once.
//
// The zero value runs on the default engine. Its first use panics if SPDKIT_BACKEND
// is bad, where [NewWorkspace] returns an error.
type Workspace single.Workspace

// NewWorkspace returns a workspace on e. A nil e is the default engine, and a
// bad SPDKIT_BACKEND is then the only error possible.
func NewWorkspace(e *kernels.Engine) (*Workspace, error) {
	k, err := kernels.NewWorkspace(e)
	if err != nil {
		return nil, err
	}
	w := new(single.Workspace)
	w.Use(k)
	return (*Workspace)(w), nil
}

// Kernels returns the raw kernels under w, for the goroutine that holds w.
func (w *Workspace) Kernels() *kernels.Workspace { return w.core().Kernels() }

// Each calls f for every i from 0 to n−1 across the workers, and hands it a
// workspace that no other running call has.
//
// A call that returns a *MatrixError about a single, unnamed matrix does not stop the others:
// Each returns that of the lowest i, with all such i as its Indices. After any other
// error it starts no more calls, and returns the error of the lowest i. If ctx ends
// first, it returns ctx.Err(). A panic in f, on whichever worker, is raised again on
// the caller's goroutine.
func (w *Workspace) Each(ctx context.Context, n int, f func(w *Workspace, i int) error) error {
	return w.core().Each(ctx, n, func(w *single.Workspace, i int) error { return f((*Workspace)(w), i) })
}

func (w *Workspace) core() *single.Workspace { return (*single.Workspace)(w).Ready() }

func (w *Workspace) set() *micro.Set { return w.core().Set() }

func (w *Workspace) mark() single.Mark { return w.core().Mark() }

func (w *Workspace) release(m single.Mark) { w.core().Release(m) }

// floats borrows n arbitrary numbers, and temp a matrix of them.
func (w *Workspace) floats(n int) []float64 { return w.core().Floats(n) }

func (w *Workspace) temp(rows, cols int) view { return w.core().Temp(rows, cols) }
