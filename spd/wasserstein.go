package spd

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// The Wasserstein geometry is the Euclidean one of factors. For C = UᵀU, let Z be
// the factor of X = ZᵀZ that is nearest to U, and call it aligned. The distance is
// ‖Z − U‖, and the geodesic is the straight line from U to Z.

var wasserstein = geometry{
	name: "wasserstein", singular: true, table: (*operands).byRows, row: densePairs.wassersteinRow, pair: wassersteinPair,
	prepare: func(ctx context.Context, w *linalg.Workspace, _ *geometry, c linalg.Collection) (linalg.Collection, []float64, error) {
		return withRanks(ctx, w, c)
	},
	bound: &bound{images: rootImages, least: func(gap, _ float64) float64 { return gap / math.Sqrt2 }},
	mean:  wassersteinMean, ofParts: wassersteinOfParts, geodesic: checkedGeodesic(wassersteinGeodesic), tangent: &wassersteinTangent,
}

// withRanks returns semidefinite matrices in dense form, with the rank of each. The
// singular ones have lost the eigenvalues that were noise at their precision, of
// which a root would make much.
func withRanks(ctx context.Context, w *linalg.Workspace, c linalg.Collection) (x *linalg.Batch, ranks []float64, err error) {
	d := c.Dim()
	ranks = slices.Repeat([]float64{float64(d)}, c.Len())
	err = w.Check(ctx, linalg.Log, c)
	singular, _ := err.(*linalg.MatrixError)
	if err == nil || singular != nil {
		x, err = w.Dense(ctx, c)
	}
	if err != nil || singular == nil {
		return x, ranks, err
	}
	roots := linalg.Select(x, singular.Indices)
	if err := w.ApplyBatch(ctx, roots, linalg.Sqrt, roots); err != nil {
		if m, ok := err.(*linalg.MatrixError); ok {
			err = m.Renumbered(func(k int) int { return singular.Indices[k] })
		}
		return x, nil, err
	}
	values, clean := make([]float64, roots.Len()*d), linalg.MakeBatch(x.Len(), d)
	copy(clean.Data(), x.Data())
	err = w.EigenBatch(ctx, values, nil, roots)
	for k, i := range singular.Indices {
		w.Kernels().Gram(viewOf(clean, i), viewOf(roots, k))
		for _, value := range values[k*d:][:d] {
			if value <= 8*float64(d)*epsilon*values[k*d+d-1] {
				ranks[i]--
			}
		}
	}
	return clean, ranks, err
}

// rootImages bound the distance, which is at least ‖A^½ − B^½‖/√2.
func rootImages(context.Context, *linalg.Workspace, *linalg.Batch) (imageFunc, error) {
	return func(ctx context.Context, w *linalg.Workspace, dst, x *linalg.Batch) (blur float64, err error) {
		return 4 * math.Sqrt(float64(x.Dim())*epsilon*slices.Max(traces(x))), w.ApplyBatch(ctx, dst, linalg.Sqrt, x)
	}, nil
}

// factorOf returns a U with A = UᵀU. If A is singular, U is its root and order is nil.
// Otherwise U's columns, taken in that order, are a Cholesky factor. The order puts
// large units first, so that products of such factors keep the small ones apart.
func factorOf(w *linalg.Workspace, a mat.Symmetric) (u *mat.Dense, order []int, err error) {
	d := a.SymmetricDim()
	order, diagonal := make([]int, d), make([]float64, d)
	for i := range order {
		order[i], diagonal[i] = i, a.At(i, i)
	}
	sorted := a
	if slices.Max(diagonal) > unlikeGap*slices.Min(diagonal) {
		slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(diagonal[j], diagonal[i]) })
		permuted := mat.NewSymDense(d, nil)
		permuted.SubsetSym(a, order)
		sorted = permuted
	}
	if u, err = choleskyOf(w, sorted); err != nil {
		return u, nil, w.Apply(mat.NewSymDense(d, u.RawMatrix().Data), linalg.Sqrt, a)
	}
	if sorted != a {
		u.PermuteCols(order, true)
	}
	return u, order, nil
}

// wassersteinRow takes tr (B^½·A·B^½)^½ from the eigenvalues of U·B·Uᵀ, A = UᵀU.
func (p densePairs) wassersteinRow(ctx context.Context, w *linalg.Workspace, s *stack, dst []float64, i, first int) error {
	d, x := p.x.Dim(), p.x.At(i)
	u, _, err := factorOf(w, x)
	if err != nil {
		return err
	}
	trace := x.Trace()
	var unit mat.Dense // of norm 1, so that the products stay in range
	unit.Scale(1/math.Sqrt(cmp.Or(trace, 1)), u)
	block := min(len(dst), max(8*w.Kernels().Workers(), 1<<15/(d*d))&^7)
	products, values := linalg.MakeBatch(block, d), s.Take(block*d)
	for lo := 0; lo < len(dst); lo += block {
		n := min(block, len(dst)-lo)
		others := p.y.Slice(first+lo, first+lo+n)
		if err := w.CongruenceBatch(ctx, products.Slice(0, n), &unit, others); err != nil {
			return err
		}
		if err := w.EigenBatch(ctx, values[:n*d], nil, products.Slice(0, n)); err != nil {
			return err
		}
		for k := range n {
			rank := int(min(p.ofA[i], p.ofB[first+lo+k]))
			y := others.At(k)
			raw := bures(trace, y.Trace(), values[k*d:][d-max(rank, 1):d])
			if math.IsNaN(raw) {
				if raw, err = sqDistanceOfFactors(w, u, y); err != nil {
					return err
				}
			}
			dst[lo+k] = raw
		}
	}
	return nil
}

// bures returns the raw value from the traces of A and B and the ascending eigenvalues of
// A·B/tr A, or NaN if it has lost too many digits.
func bures(a, b float64, squares []float64) float64 {
	roots, blur := 0.0, epsilon*squares[len(squares)-1]
	for _, square := range squares {
		roots += math.Sqrt(max(0, square))
	}
	// A root magnifies the rounding of a small eigenvalue.
	noise := math.Sqrt(a) * blur / math.Sqrt(max(blur, squares[0]))
	if raw := a + b - 2*math.Sqrt(a)*roots; raw > 1e-5*(a+b) && raw > 1e9*noise {
		return raw
	}
	return math.NaN()
}

func wassersteinPair(w *Workspace, _ *geometry) float64 {
	k, d, a, b := w.w.Kernels(), w.pair.Dim(), w.matrices[0].Trace(), w.matrices[1].Trace()
	if w.w.CholeskyBatch(context.Background(), w.pair, w.pair) != nil {
		return math.NaN()
	}
	cross, squares := square(d, w.s.Take(d*d)), w.s.Take(d)
	k.Mul(cross, 1/math.Sqrt(a), viewOf(w.pair, 0).Upper(), viewOf(w.pair, 1).Upper().T(), 0)
	k.SymRankK(viewOf(w.pair, 0), 1, cross, 0)
	if w.w.Eigen(squares, nil, w.matrices[0]) != nil {
		return math.NaN()
	}
	return bures(a, b, squares)
}

func sqDistanceOfFactors(w *linalg.Workspace, u *mat.Dense, x mat.Symmetric) (float64, error) {
	z, err := alignBySVD(w, u, x)
	if err != nil {
		return 0, err
	}
	return w.Kernels().SqDistance(z.RawMatrix().Data, u.RawMatrix().Data), nil
}

// alignBySVD returns Z = P·Qᵀ·V, where X = VᵀV and U·Vᵀ = P·Σ·Qᵀ. It is slow, but
// does not square the condition number.
func alignBySVD(w *linalg.Workspace, u *mat.Dense, x mat.Symmetric) (*mat.Dense, error) {
	v, _, err := factorOf(w, x)
	if err != nil || mat.Equal(u, v) {
		return v, err
	}
	var svd mat.SVD
	if !svd.Factorize(product(w, kernels.ViewOf(u), kernels.ViewOf(v).T()), mat.SVDThin) {
		return nil, fault(linalg.ErrNoConvergence, "")
	}
	var p, q mat.Dense
	svd.UTo(&p)
	svd.VTo(&q)
	return product(w, kernels.ViewOf(product(w, kernels.ViewOf(&p), kernels.ViewOf(&q).T())), kernels.ViewOf(v)), nil
}

// align returns the aligned factor of each matrix, as the rows of an n×d² matrix.
// It is Z = (U·X·Uᵀ)^½·U⁻ᵀ, unless ZᵀZ shows that to have lost digits.
func align(ctx context.Context, w *linalg.Workspace, u *mat.Dense, order []int, x *linalg.Batch) (*mat.Dense, error) {
	if order == nil {
		return alignToSingular(ctx, w, u, x)
	}
	d := x.Dim()
	var unit mat.Dense
	unit.Scale(1/mat.Norm(u, 2), u)
	roots, inverse, triangle := linalg.MakeBatch(x.Len(), d), mat.NewDense(d, d, nil), mat.DenseCopyOf(&unit)
	triangle.PermuteCols(order, false)
	w.Kernels().InvertLower(kernels.ViewOf(inverse), kernels.ViewOf(triangle).Upper().T())
	inverse.PermuteCols(order, true)
	if err := w.CongruenceBatch(ctx, roots, &unit, x); err != nil {
		return nil, err
	}
	root := linalg.Scalar(func(v float64) float64 { return math.Sqrt(max(0, v)) })
	if err := w.ApplyBatch(ctx, roots, root, roots); err != nil {
		return nil, err
	}
	factors := mat.NewDense(x.Len(), d*d, nil)
	return factors, each(ctx, w, x.Len(), func(w *linalg.Workspace, s *stack, i int) error {
		k, z, gap := w.Kernels(), factors.RawRowView(i), s.Take(d*d)
		k.Mul(square(d, z), 1, viewOf(roots, i), kernels.ViewOf(inverse), 0)
		trace := x.At(i).Trace()
		k.Scale(gap, 1/trace, item(x, i))
		k.SymRankK(square(d, gap), -1/trace, square(d, z).T(), 1)
		if sqNormUpper(k, square(d, gap)) < 1e-26 {
			return nil
		}
		exact, err := alignBySVD(w, u, x.At(i))
		if err == nil {
			copy(z, exact.RawMatrix().Data)
		}
		return err
	})
}

// alignToSingular is align for a U that has no inverse.
func alignToSingular(ctx context.Context, w *linalg.Workspace, u *mat.Dense, x *linalg.Batch) (*mat.Dense, error) {
	factors := mat.NewDense(x.Len(), x.Dim()*x.Dim(), nil)
	return factors, w.Each(ctx, x.Len(), func(w *linalg.Workspace, i int) error {
		z, err := alignBySVD(w, u, x.At(i))
		if err == nil {
			copy(factors.RawRowView(i), z.RawMatrix().Data)
		}
		return err
	})
}

// wassersteinMean repeats U ← Σ wᵢ·Zᵢ, which never raises the sum of squares.
func wassersteinMean(ctx context.Context, w *linalg.Workspace, _ *geometry, dst *mat.SymDense, a linalg.Collection, it *iteration) error {
	x, _, err := withRanks(ctx, w, a)
	if err != nil {
		return err
	}
	return wassersteinIteration(w, dst, weightedSum(w, x, it.weights).At(0), it, func(u *mat.Dense, order []int) ([]float64, error) {
		return meanFactor(ctx, w, u, order, x, it.weights)
	})
}

// meanFactor returns Σ wᵢ·Zᵢ.
func meanFactor(ctx context.Context, w *linalg.Workspace, u *mat.Dense, order []int, x *linalg.Batch, weights []float64) ([]float64, error) {
	factors, err := align(ctx, w, u, order, x)
	if err != nil {
		return nil, err
	}
	sum := make([]float64, x.Dim()*x.Dim())
	w.Kernels().MulVec(sum, kernels.ViewOf(factors).T(), weights)
	return sum, nil
}

func wassersteinIteration(w *linalg.Workspace, dst, mean *mat.SymDense, it *iteration, step func(u *mat.Dense, order []int) ([]float64, error)) error {
	for d := mean.SymmetricDim(); ; {
		u, order, err := factorOf(w, mean)
		if err != nil {
			return named("the result", err)
		}
		next, err := step(u, order)
		if err != nil {
			return err
		}
		mean = gramOf(w, mat.NewDense(d, d, next))
		// Each column of the step is measured in its own unit, if it has one.
		residual, size := 0.0, mean.Trace()
		for at, last := range u.RawMatrix().Data {
			if variance := mean.At(at%d, at%d); variance > 0 && order != nil {
				residual += (next[at] - last) * (next[at] - last) / variance / float64(d)
			} else if variance > 0 {
				residual += (next[at] - last) * (next[at] - last) / size
			}
		}
		if it.done(math.Sqrt(residual)) {
			return storeFinite(w, dst, mean)
		}
	}
}
