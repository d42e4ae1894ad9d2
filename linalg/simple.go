package linalg

import (
	"context"

	"gonum.org/v1/gonum/mat"
)

// Apply is [Workspace.Apply] on the default engine: dst = f(a).
func Apply(dst *mat.SymDense, f Func, a mat.Symmetric) error {
	return withDefault(func(w *Workspace) error { return w.Apply(dst, f, a) })
}

// ApplyBatch is [Workspace.ApplyBatch] on the default engine.
func ApplyBatch(ctx context.Context, dst *Batch, f Func, a *Batch) error {
	return withDefault(func(w *Workspace) error { return w.ApplyBatch(ctx, dst, f, a) })
}

// Eigen is [Workspace.Eigen] on the default engine.
func Eigen(values []float64, vectors *mat.Dense, a mat.Symmetric) error {
	return withDefault(func(w *Workspace) error { return w.Eigen(values, vectors, a) })
}

// EigenBatch is [Workspace.EigenBatch] on the default engine.
func EigenBatch(ctx context.Context, values, vectors []float64, a *Batch) error {
	return withDefault(func(w *Workspace) error { return w.EigenBatch(ctx, values, vectors, a) })
}

// Cholesky is [Workspace.Cholesky] on the default engine.
func Cholesky(dst *mat.TriDense, a mat.Symmetric) error {
	return withDefault(func(w *Workspace) error { return w.Cholesky(dst, a) })
}

// LogDet is [Workspace.LogDet] on the default engine.
func LogDet(a mat.Symmetric) (logDet float64, err error) {
	err = withDefault(func(w *Workspace) (err error) {
		logDet, err = w.LogDet(a)
		return err
	})
	return logDet, err
}
