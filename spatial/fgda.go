package spatial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/shrink"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// FGDA is geodesic filtering (Barachant et al., 2010): it keeps the part of a tangent vector that
// tells the classes apart, and maps that back to a matrix.
type FGDA struct {
	Engine *kernels.Engine
	Space  *spd.TangentSpace
	// Directions has orthonormal rows, one fewer than the classes at most.
	Directions *mat.Dense
}

// FitFGDA finds the span of a discriminant analysis of the tangent vectors at the mean. The
// covariance of each class is shrunk by the rule of Ledoit and Wolf, on standardised features.
func FitFGDA(ctx context.Context, x linalg.Collection, labels []int, m spd.Metric, e *kernels.Engine) (*FGDA, error) {
	members, err := classesOf(argument.Len(x), labels)
	if err != nil {
		return nil, err
	}
	// The tangent vectors, d²/2 values each, are held about five times over.
	if err := memory.Check("geodesic filtering", 3, x.Len(), x.Dim(), x.Dim()+1); err != nil {
		return nil, err
	}
	f := &FGDA{Engine: e}
	if f.Space, err = spd.TangentSpaceAtMean(ctx, m, x, e); err != nil {
		return nil, err
	}
	var vectors mat.Dense
	if err := f.Space.Vectors(ctx, &vectors, x); err != nil {
		return nil, err
	}
	err = linalg.With(e, func(w *linalg.Workspace) error {
		rows, err := discriminants(w, &vectors, members)
		if err != nil {
			return err
		}
		// The differences from the first class span them all.
		_, p := rows.Dims()
		for c := 1; c < len(members); c++ {
			floats.Sub(rows.Row(c), rows.Row(0))
		}
		rows = rows.Slice(1, len(members), 0, p)
		values, directions, err := mats.Principal(w, w.Kernels(), rows, 1e-14*mats.Inner(w.Kernels(), rows, rows))
		if err == nil && len(values) == 0 {
			return errors.New("the classes all have the same mean")
		} else if err == nil {
			f.Directions = mat.NewDense(len(values), p, nil)
			w.Kernels().Copy(kernels.ViewOf(f.Directions), directions)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

// discriminants returns Σ⁻¹·m for the mean m of each class. The pooled covariance is
// Σ = D + ZᵀZ for a diagonal D and a row of Z for each item, so with fewer items than features the
// Woodbury identity solves in their span.
func discriminants(w *linalg.Workspace, x *mat.Dense, members [][]int) (kernels.Matrix, error) {
	n, p := x.Dims()
	k, z, means, diagonal := w.Kernels(), mats.Zeros(n, p), mats.Zeros(len(members), p), make([]float64, p)
	variances, at := make([]float64, p), 0
	for c, items := range members {
		rows := kernels.ViewOf(mats.Rows(x, items))
		copy(means.Row(c), mats.Centre(k, rows))
		shrinkage, target := ledoitWolf(k, rows)
		k.AddScaled(diagonal, shrinkage*float64(len(items))/float64(n), target)
		k.AddScaled(variances, float64(len(items))/float64(n), target)
		for i := range items {
			k.Scale(z.Row(at), math.Sqrt((1-shrinkage)/float64(n)), rows.Row(i))
			at++
		}
	}
	// Classes of one or two items are not shrunk at all, and need a floor. It follows each feature's
	// own variance, since theirs may be far apart.
	usual := cmp.Or(floats.Sum(variances)/float64(p), 1)
	for j, v := range diagonal {
		diagonal[j] = 1 / math.Sqrt(max(v, 1e-10*cmp.Or(variances[j], usual)))
	}
	scale := func(m kernels.Matrix) {
		rows, _ := m.Dims()
		for i := range rows {
			floats.Mul(m.Row(i), diagonal)
		}
	}
	scale(z)
	scale(means)
	// Now Σ = I + ZᵀZ, whose inverse is I − Zᵀ·(I + Z·Zᵀ)⁻¹·Z.
	side, right := z.T(), mats.Zeros(min(n, p), len(members))
	if n < p {
		side = z
		k.Mul(right, 1, z, means.T(), 0)
	} else {
		k.Copy(right, means.T())
	}
	u := mats.Zeros(min(n, p), min(n, p))
	k.SymRankK(u, 1, side, 0)
	if mats.AddDiagonal(u, 1); !k.Cholesky(u, u) {
		return means, fmt.Errorf("the covariance of the tangent vectors %w", linalg.ErrOverflow)
	}
	k.Solve(right, u.Upper().T())
	if k.Solve(right, u.Upper()); n < p {
		k.Mul(means, -1, right.T(), z, 1)
	} else {
		k.Copy(means, right.T())
	}
	scale(means)
	return means, nil
}

// ledoitWolf returns the shrinkage for the centred rows of x once they are standardised, and the
// diagonal that it shrinks toward, in their own units.
func ledoitWolf(k *kernels.Workspace, x kernels.Matrix) (shrinkage float64, target []float64) {
	n, p := x.Dims()
	target, scales, z := make([]float64, p), make([]float64, p), mats.Zeros(n, p)
	for i := range n {
		k.AddScaled(target, 1/float64(n), floats.MulTo(scales, x.Row(i), x.Row(i)))
	}
	varying := 0.0
	for j, v := range target {
		if scales[j] = 0; v > 0 {
			scales[j], varying = 1/math.Sqrt(v), varying+1
		}
	}
	trace, kurtosis := cmp.Or(float64(n)*varying, 1), 0.0 // The trace is that of the scatter.
	for i := range n {
		square := k.Dot(floats.MulTo(z.Row(i), x.Row(i), scales), z.Row(i))
		kurtosis += (square / trace) * (square / trace)
	}
	gram := mats.Zeros(min(n, p), min(n, p))
	if n >= p {
		z = z.T()
	}
	k.Gram(gram, z)
	floats.Scale(varying/float64(p), target)
	return shrink.LedoitWolf(n, p, mats.Inner(k, gram, gram)/trace/trace, kurtosis), target
}

// Transform returns the filtered matrices.
func (f *FGDA) Transform(ctx context.Context, x linalg.Collection) (*linalg.Batch, error) {
	var vectors mat.Dense
	if err := checkOrder(x, f.Space.Base().SymmetricDim()); err != nil {
		return nil, err
	}
	if err := memory.Check("geodesic filtering", 2, x.Len(), x.Dim(), x.Dim()); err != nil {
		return nil, err
	}
	if err := f.Space.Vectors(ctx, &vectors, x); err != nil {
		return nil, err
	}
	filtered := linalg.MakeBatch(x.Len(), x.Dim())
	return filtered, linalg.With(f.Engine, func(w *linalg.Workspace) error {
		k, v, directions := w.Kernels(), kernels.ViewOf(&vectors), kernels.ViewOf(f.Directions)
		k.Mul(v, 1, kernels.ViewOf(mats.Product(k, v, directions.T())), directions, 0)
		return f.Space.Matrices(ctx, filtered, &vectors)
	})
}
