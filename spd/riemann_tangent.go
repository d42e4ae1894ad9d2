package spd

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/linalg"
)

func riemannStart(w *linalg.Workspace, t *TangentSpace) (err error) {
	t.root, t.inverseRoot, err = roots(w, t.base.At(0))
	return err
}

// roots returns C^½ and C^−½.
func roots(w *linalg.Workspace, c mat.Symmetric) (root, inverseRoot *mat.SymDense, err error) {
	if inverseRoot, err = apply(w, linalg.InvSqrt, c); err == nil {
		root, err = apply(w, linalg.Sqrt, c)
	}
	return root, inverseRoot, err
}

func riemannLog(ctx context.Context, w *linalg.Workspace, t *TangentSpace, failed *failures, dst, x *linalg.Batch) bool {
	return failed.add(relative(basePoint, logsFrom(ctx, w, dst, t.inverseRoot.RawSymmetric().Data, x)))
}

func riemannExp(ctx context.Context, w *linalg.Workspace, t *TangentSpace, step func(error) bool, v *linalg.Batch) {
	if step(w.ApplyBatch(ctx, v, linalg.Exp, v)) {
		step(w.CongruenceBatch(ctx, v, t.root, v))
	}
}

// riemannTransport is V ↦ E·V·Eᵀ with E = M·C⁻¹, for the midpoint M of the base point C and the other.
func riemannTransport(ctx context.Context, w *linalg.Workspace, from, to *TangentSpace, dst, v *linalg.Batch) error {
	middle, err := riemannMidpoint(w, from.base.At(0), to.base.At(0))
	if err != nil {
		return named("the midpoint of the base points", err)
	}
	inverse, err := apply(w, linalg.Inv, from.base.At(0))
	if err != nil {
		return named(basePoint, err)
	}
	return w.CongruenceBatch(ctx, dst, product(w, symView(middle), symView(inverse)), v)
}
