package spd

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Validate returns the error for the matrices of x that are not finite or not
// positive definite. Symmetry is checked where a batch is made. The other functions
// of the package check their input themselves.
func Validate(ctx context.Context, x linalg.Collection, opts Options) error {
	if argument.Len(x) == 0 {
		return nil
	}
	return linalg.With(opts.Engine, func(w *linalg.Workspace) error {
		w.Progress = opts.Progress
		return validate(ctx, w, &riemann, x)
	})
}

// NearestOptions configure Nearest. The zero value is the default.
type NearestOptions struct {
	Engine *kernels.Engine // nil means the default
	// Floor is the least eigenvalue allowed, as a share of the largest in magnitude,
	// or with Correlation of 1. It is from 8·d·ε to 1. Zero means 10⁻⁸.
	Floor float64
	// Correlation asks for the nearest matrix that also has a unit diagonal.
	Correlation bool
	// Progress, if set, is told how many matrices are done.
	Progress func(done, total int)
}

// Nearest sets each matrix of dst to the SPD matrix that is nearest, in the
// Frobenius norm, to the same symmetric matrix of x, among those with no eigenvalue
// under the floor. A matrix that is one of those is copied as it is. dst may be x.
//
// If the rows are in unlike units, so that the diagonal spans more than 2¹⁶, the norm
// and the floor apply to the matrix scaled to a unit diagonal. The zero matrix is an
// error without Correlation, because it has no scale. Failed matrices are NaN in dst.
func Nearest(ctx context.Context, dst, x *linalg.Batch, opts NearestOptions) error {
	need(dst.Len() == x.Len() && dst.Dim() == x.Dim())
	argument.SameOrApart(dst.Data(), x.Data())
	d, share := x.Dim(), cmp.Or(opts.Floor, 1e-8)
	if least := 8 * float64(d) * epsilon; !(share >= least && share <= 1) {
		return badOption("the floor is %g; it must be from %.2g to 1", share, least)
	}
	dst.SetPrecision(linalg.Float64)
	return linalg.With(opts.Engine, func(w *linalg.Workspace) error {
		w.Progress = opts.Progress
		return each(ctx, w, x.Len(), func(w *linalg.Workspace, s *stack, i int) (err error) {
			copy(item(dst, i), item(x, i))
			if a := dst.At(i); !opts.Correlation {
				err = raiseEigenvalues(w, s, a, share)
			} else if !isCorrelation(w, s, a, share) {
				err = nearestCorrelation(ctx, w, symView(a), a, share)
			}
			if w.Kernels().Mirror(viewOf(dst, i)); err != nil {
				fill(item(dst, i), math.NaN())
			}
			return err
		})
	})
}

// isCorrelation reports whether a has a unit diagonal and its eigenvalues above floor.
func isCorrelation(w *linalg.Workspace, s *stack, a *mat.SymDense, floor float64) bool {
	d := a.SymmetricDim()
	lowered := square(d, s.Take(d*d))
	w.Kernels().Copy(lowered, symView(a))
	for i := range d {
		if a.At(i, i) != 1 {
			return false
		}
		lowered.Row(i)[i] -= floor
	}
	return w.Kernels().Cholesky(lowered, lowered)
}

// raiseEigenvalues raises those of a to a share of the largest, in its upper triangle.
func raiseEigenvalues(w *linalg.Workspace, s *stack, a *mat.SymDense, share float64) error {
	k, d := w.Kernels(), a.SymmetricDim()
	units, scaled := rowUnits(s, a), mat.NewSymDense(d, s.Take(d*d))
	for i, unit := range units {
		for j := i; j < d; j++ {
			scaled.SetSym(i, j, a.At(i, j)/unit/units[j])
		}
	}
	values, vectors := s.Take(d), mat.NewDense(d, d, s.Take(d*d))
	if err := w.Eigen(values, vectors, scaled); err != nil {
		return err
	}
	floor := share * max(-values[0], values[d-1])
	if floor == 0 {
		return fault(linalg.ErrNotPositiveDefinite, "it is zero, so nothing sets the scale of a repair")
	}
	if values[0] >= floor {
		return nil
	}
	for i, unit := range units {
		row := vectors.RawRowView(i)
		for p, value := range values {
			row[p] *= unit * math.Sqrt(max(value, floor))
		}
	}
	k.SymRankK(symView(a), 1, kernels.ViewOf(vectors), 0)
	return nil
}

// rowUnits returns √|aᵢᵢ| if those are unlike and set the size of their rows, as they do
// in a covariance, and otherwise ones. A row of zeros takes the least unit.
func rowUnits(s *stack, a *mat.SymDense) []float64 {
	units := s.Take(a.SymmetricDim())
	least, most, tame := math.Inf(1), 0.0, true
	for i := range units {
		if units[i] = math.Sqrt(math.Abs(a.At(i, i))); units[i] > 0 {
			least, most = min(least, units[i]), max(most, units[i])
		}
		for j := range i {
			tame = tame && math.Abs(a.At(j, i)) <= 16*units[i]*units[j]
		}
	}
	for i := range units {
		if units[i] = max(units[i], least); !tame || !(most > math.Sqrt(unlikeSpan)*least) {
			units[i] = 1
		}
	}
	return units
}
