package spd

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/linalg"
)

// Recenter sets each matrix of dst to M·X·Mᵀ, with M = to^½·from^−½ and X the same
// matrix of x. That keeps Riemann distances, and takes a collection whose Riemann
// mean is from to one whose mean is to. A nil to is the identity, which whitens
// the collection. dst has the length and order of x, and may be it.
func Recenter(ctx context.Context, dst *linalg.Batch, x linalg.Collection, from, to mat.Symmetric, opts Options) error {
	if argument.Len(x) == 0 {
		return ErrEmpty
	}
	need(from.SymmetricDim() == x.Dim() && (argument.Nil(to) || to.SymmetricDim() == x.Dim()))
	return linalg.With(opts.Engine, func(w *linalg.Workspace) error {
		inverseRoot, err := apply(w, linalg.InvSqrt, from)
		if err != nil {
			return named("the old centre", err)
		}
		var m mat.Matrix = inverseRoot
		if !argument.Nil(to) {
			root, _, err := roots(w, to)
			if err != nil {
				return named("the new centre", err)
			}
			m = product(w, symView(root), symView(inverseRoot))
		}
		var failed failures
		failed.add(w.Check(ctx, linalg.Log, x))
		if b, err := w.Dense(ctx, x); failed.add(err) {
			w.Progress = opts.Progress
			failed.add(w.CongruenceBatch(ctx, dst, m, b))
		}
		return failed.finish(dst)
	})
}
