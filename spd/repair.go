package spd

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/scratch"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Validate returns the error for the first matrix of x that is not finite or not
// positive definite. Symmetry is checked where a batch is made. The other functions
// of the package check their input themselves.
func Validate(ctx context.Context, x linalg.Collection, opts Options) error {
	if argument.Len(x) == 0 {
		return nil
	}
	return linalg.With(opts.Engine, func(w *linalg.Workspace) error {
		w.Progress = opts.Progress
		return validate(ctx, w, x)
	})
}

// NearestOptions configure Nearest. The zero value is the default.
type NearestOptions struct {
	Engine *kernels.Engine // nil means the default
	// Floor is the least eigenvalue allowed, as a share of the largest in
	// magnitude. It is from 8·d·ε to 1. Zero means 10⁻⁸.
	Floor float64
	// Progress, if set, is told how many matrices are done.
	Progress func(done, total int)
}

// Nearest sets each matrix of dst to the SPD matrix that is nearest, in the
// Frobenius norm, to the same symmetric matrix of x, among those with no eigenvalue
// under the floor. A matrix that is one of those is copied as it is. The zero
// matrix is an error, because it has no scale. dst may be x.
func Nearest(ctx context.Context, dst, x *linalg.Batch, opts NearestOptions) error {
	need(dst.Len() == x.Len() && dst.Dim() == x.Dim())
	d, share := x.Dim(), opts.Floor
	if share == 0 {
		share = 1e-8
	}
	if least := 8 * float64(d) * epsilon; !(share >= least && share <= 1) {
		return badOption("the floor is %g; it must be from %.2g to 1", share, least)
	}
	return linalg.With(opts.Engine, func(w *linalg.Workspace) error {
		w.Progress = opts.Progress
		return each(ctx, w, x.Len(), func(w *linalg.Workspace, s *scratch.Stack[float64], i int) error {
			k, values, vectors := w.Kernels(), s.Take(d), mat.NewDense(d, d, s.Take(d*d))
			if err := w.Eigen(values, vectors, x.At(i)); err != nil {
				return err
			}
			floor := share * max(-values[0], values[d-1])
			if floor == 0 {
				return fault(linalg.ErrNotPositiveDefinite, "it is zero, so nothing sets the scale of a repair")
			}
			copy(item(dst, i), item(x, i))
			if values[0] < floor {
				weighted := square(d, s.Take(d*d))
				k.Copy(weighted, kernels.ViewOf(vectors).T())
				for p, value := range values {
					k.Scale(weighted.Row(p), max(value, floor), weighted.Row(p))
				}
				k.Mul(viewOf(dst, i).Upper(), 1, kernels.ViewOf(vectors), weighted, 0)
			}
			k.Mirror(viewOf(dst, i))
			return nil
		})
	})
}
