package linalg

import (
	"context"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
)

// pools holds the workspaces that With has lent, by the value of their engine: equal
// engines share a pool, so the table stays small. The zero key is the default engine.
var pools sync.Map

func poolOf(e *kernels.Engine) *sync.Pool {
	var key kernels.Engine
	if e != nil {
		key = *e
	}
	pool, ok := pools.Load(key)
	if !ok {
		pool, _ = pools.LoadOrStore(key, new(sync.Pool))
	}
	return pool.(*sync.Pool)
}

// With lends f a workspace on e, which may be nil for the default engine, and
// returns f's error. The workspace is reused by later calls, so f must not keep it.
func With(e *kernels.Engine, f func(w *Workspace) error) (err error) {
	idle := poolOf(e)
	w, ok := idle.Get().(*Workspace)
	if !ok {
		if w, err = NewWorkspace(e); err != nil {
			return err
		}
	}
	err = f(w)
	w.Progress = nil
	idle.Put(w) // not deferred: a panic leaves w in an unknown state
	return err
}

// Apply is [Workspace.Apply] on the default engine: dst = f(a).
func Apply(dst *mat.SymDense, f Func, a mat.Symmetric) error {
	return With(nil, func(w *Workspace) error { return w.Apply(dst, f, a) })
}

// ApplyBatch is [Workspace.ApplyBatch] on the default engine.
func ApplyBatch(ctx context.Context, dst *Batch, f Func, a *Batch) error {
	return With(nil, func(w *Workspace) error { return w.ApplyBatch(ctx, dst, f, a) })
}

// Eigen is [Workspace.Eigen] on the default engine.
func Eigen(values []float64, vectors *mat.Dense, a mat.Symmetric) error {
	return With(nil, func(w *Workspace) error { return w.Eigen(values, vectors, a) })
}

// EigenBatch is [Workspace.EigenBatch] on the default engine.
func EigenBatch(ctx context.Context, values, vectors []float64, a *Batch) error {
	return With(nil, func(w *Workspace) error { return w.EigenBatch(ctx, values, vectors, a) })
}

// Cholesky is [Workspace.Cholesky] on the default engine.
func Cholesky(dst *mat.TriDense, a mat.Symmetric) error {
	return With(nil, func(w *Workspace) error { return w.Cholesky(dst, a) })
}

// LogDet is [Workspace.LogDet] on the default engine.
func LogDet(a mat.Symmetric) (logDet float64, err error) {
	err = With(nil, func(w *Workspace) (err error) {
		logDet, err = w.LogDet(a)
		return err
	})
	return logDet, err
}
