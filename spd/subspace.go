package spd

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// SubspaceOptions configure FitSubspace. The zero value is the default.
type SubspaceOptions struct {
	Engine *kernels.Engine // nil means the default
	// Tol, below 1, is a variance that counts as none, where every channel has a variance of 1. It serves
	// data that was rounded more coarsely than its format. The rounding of the format always counts as none.
	Tol float64
}

// Subspace is the range that some semidefinite matrices have in common. It is safe for concurrent use.
type Subspace struct {
	Engine *kernels.Engine // nil means the default
	// Basis has an orthonormal row for each dimension of the range. A channel that takes no part in a
	// dependency is a row by itself, so channels in unlike units are not mixed.
	Basis *mat.Dense
}

// FitSubspace finds the null space that all the semidefinite matrices of x share, as covariances do
// after an average reference or with an interpolated or dead channel, and returns the rest of the space.
// If they share none, its basis is the identity.
//
// A direction is null if the matrices' mean, scaled to a unit diagonal, has no more variance along
// it than rounding at their [linalg.Precision] explains.
func FitSubspace(ctx context.Context, x linalg.Collection, opts SubspaceOptions) (s *Subspace, err error) {
	if argument.Len(x) == 0 {
		return nil, ErrEmpty
	}
	if !(opts.Tol >= 0 && opts.Tol < 1) {
		return nil, badOption("the tolerance of a subspace is %g; it must be from 0 to under 1", opts.Tol)
	}
	d := x.Dim()
	if err := memory.Check(fmt.Sprintf("the common range of %d×%[1]d matrices", d), 6, d, d); err != nil {
		return nil, err
	}
	s = &Subspace{opts.Engine, mats.Eye(d, d)}
	err = linalg.With(opts.Engine, func(w *linalg.Workspace) error {
		if _, compact := x.(linalg.LowRanks); compact && opts.Tol == 0 && w.Check(ctx, linalg.Log, x) == nil {
			return nil
		}
		batch, err := w.Dense(ctx, x)
		if err != nil {
			return err
		}
		pooled, deviations := pooledCorrelation(w.Kernels(), batch)
		values := make([]float64, d)
		if err := w.Eigen(values, nil, pooled); err != nil {
			return cmp.Or(w.Check(ctx, linalg.Sqrt, x), err)
		}
		// The floor is no lower than that at which package linalg refuses a matrix as singular.
		floor := max(computedNoise(d)*values[d-1], storedNoise(batch)*floats.Norm(values, 2), opts.Tol)
		nullity := slices.IndexFunc(values, func(v float64) bool { return v > floor })
		if nullity == 0 {
			return nil
		}
		var vectors mat.Dense
		if err := cmp.Or(w.Check(ctx, linalg.Sqrt, x), w.Eigen(values, &vectors, pooled)); err != nil {
			return err
		}
		if nullity < 0 {
			return fmt.Errorf("every matrix %w", ErrNoVariance)
		}
		// A share of a channel that adds less variance than the floor is rounding too.
		null := mat.DenseCopyOf(vectors.Slice(0, d, 0, nullity).T())
		s.Basis, err = complementOf(w, null, deviations, min(1e-3, math.Sqrt(floor/values[nullity])))
		return err
	})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	return s, nil
}

// computedNoise and storedNoise are the relative rounding of sums of d terms in float64, and of the format that x came from.
func computedNoise(d int) float64 { return 16 * float64(d) * 0x1p-52 }

func storedNoise(x *linalg.Batch) float64 {
	return map[linalg.Precision]float64{linalg.Float32: 0x1p-22, linalg.Float16: 0x1p-11}[x.Precision()]
}

// pooledCorrelation returns the mean of x on a unit diagonal, and the deviations that it was divided by.
// Each matrix is first divided by its trace, so that a loud one does not hide the others.
func pooledCorrelation(k *kernels.Workspace, x *linalg.Batch) (*mat.SymDense, []float64) {
	d := x.Dim()
	sum, deviations := make([]float64, d*d), make([]float64, d)
	for m := range slices.Chunk(x.Data(), d*d) {
		size := 0.0
		for j := range d {
			size += math.Abs(m[j*d+j]) / float64(d)
		}
		k.AddScaled(sum, 1/max(size, 0x1p-1000), m)
	}
	for j := range d {
		deviations[j] = math.Sqrt(math.Abs(sum[j*d+j]))
	}
	for i := range d {
		for j := i; j < d; j++ {
			sum[i*d+j] = sum[i*d+j] / cmp.Or(deviations[i], 1) / cmp.Or(deviations[j], 1)
		}
	}
	return mat.NewSymDense(d, sum), deviations
}

// complementOf returns an orthonormal basis of the range, given the null vectors of the standardised
// channels as rows, which it overwrites. Their entries under negligible count as 0.
func complementOf(w *linalg.Workspace, null *mat.Dense, deviations []float64, negligible float64) (*mat.Dense, error) {
	// Elimination makes each row give one dependent channel in terms of those that are kept. That
	// parts the dependencies of separate groups of channels, which eigenvectors mix.
	nullity, d := null.Dims()
	var dependent, kept []int
	for i := range nullity {
		row := null.RawRowView(i)
		pivot := floats.MaxIdx(row)
		if least := floats.MinIdx(row); -row[least] > row[pivot] {
			pivot = least
		}
		floats.Scale(1/row[pivot], row)
		for other := range nullity {
			if other != i {
				floats.AddScaled(null.RawRowView(other), -null.At(other, pivot), row)
			}
		}
		dependent = append(dependent, pivot)
	}
	for j := range d {
		if !slices.Contains(dependent, j) {
			kept = append(kept, j)
		}
	}
	// A column of span is a signal in one kept channel, with what it causes in the dependent ones, in
	// their own units. With the kept channels first, the reflections of QR stay within each group.
	span := mat.NewDense(d, len(kept), nil)
	for column, j := range kept {
		span.Set(column, column, 1)
		for i, follower := range dependent {
			if share := null.At(i, j); math.Abs(share) > negligible {
				span.Set(len(kept)+i, column, -share*deviations[follower]/deviations[j])
			}
		}
	}
	if err := w.QR(span, nil, span); err != nil {
		return nil, err
	}
	basis := mat.NewDense(len(kept), d, nil)
	for place, j := range slices.Concat(kept, dependent) {
		basis.SetCol(j, span.RawRowView(place))
	}
	return basis, nil
}

// Transform returns B·X·Bᵀ for the basis B and each matrix X of x, at the precision of x. Among the
// results, whatever is affine-invariant is what it is with the dependent channels dropped.
//
// Every result is positive definite: a [*linalg.MatrixError] lists the matrices that are singular
// within the range. Matrices of another order than those of the fit are a panic.
func (s *Subspace) Transform(ctx context.Context, x linalg.Collection) (*linalg.Batch, error) {
	if argument.Len(x) == 0 {
		return nil, ErrEmpty
	}
	rank, d := s.Basis.Dims()
	if err := memory.Check("the matrices in their common range", 2, x.Len(), rank, rank); err != nil {
		return nil, err
	}
	reduced := linalg.MakeBatch(x.Len(), rank)
	err := linalg.With(s.Engine, func(w *linalg.Workspace) error {
		batch, err := w.Dense(ctx, x)
		if err != nil {
			return err
		}
		if err := w.CongruenceBatch(ctx, reduced, s.Basis, batch); err != nil {
			return err
		}
		// A variance may have cancelled to rounding, which would pass for a channel in a small unit. So each
		// matrix must stay definite without the rounding of the variances that went into it.
		lowered, squares, variances := linalg.MakeBatch(x.Len(), rank), mat.NewDense(rank, d, nil), make([]float64, d)
		copy(lowered.Data(), reduced.Data())
		squares.MulElem(s.Basis, s.Basis)
		noise := max(computedNoise(d), storedNoise(batch))
		for i := range x.Len() {
			for j := range d {
				variances[j] = batch.Data()[(i*d+j)*d+j]
			}
			for j := range rank {
				lowered.Data()[(i*rank+j)*rank+j] -= noise * floats.Dot(squares.RawRowView(j), variances)
			}
		}
		reduced.SetPrecision(batch.Precision())
		lowered.SetPrecision(batch.Precision())
		return w.Check(ctx, linalg.Log, lowered)
	})
	if bad, ok := err.(*linalg.MatrixError); ok && bad.Err == linalg.ErrNotPositiveDefinite && rank < d {
		bad.Detail = fmt.Sprintf("it is singular even within the %d of %d dimensions that the training matrices span", rank, d)
	}
	if err != nil {
		return nil, err
	}
	return reduced, nil
}
