package fixedrank

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// maxOrder is the order of the largest square matrix that the package forms.
const maxOrder = 8192

// span holds the rows of a matrix as coordinates in an orthonormal basis
// through their mean.
type span struct {
	// centre is the mean of the rows.
	centre []float64
	// coords is n×k. All of it is scaled by one power of two, so that squares
	// neither overflow nor vanish.
	coords *mat.Dense

	// basis lists matrices whose product is the k×d basis.
	basis []*mat.Dense
}

// centredSpan returns the rows of x in the basis of its own variables.
func centredSpan(w *kernels.Workspace, x mat.Matrix) (*span, error) {
	n, _ := x.Dims()
	if n < 2 {
		return nil, fmt.Errorf("learning needs at least 2 items, not %d", n)
	}
	z := mat.DenseCopyOf(x)
	if i, j := mats.NotFinite(z); i >= 0 {
		return nil, fmt.Errorf("item %d %w (variable %d)", i, linalg.ErrNotFinite, j)
	}
	centre := mats.Centre(w, kernels.ViewOf(z))
	largest := floats.Norm(z.RawMatrix().Data, math.Inf(1))
	if largest == 0 {
		return nil, fmt.Errorf("%w: all %d items are equal", ErrRank, n)
	}
	if !(largest <= math.MaxFloat64) {
		return nil, fmt.Errorf("centring the data %w", linalg.ErrOverflow)
	}
	if _, exp := math.Frexp(largest); exp < -64 || exp > 64 {
		data := z.RawMatrix().Data
		w.Scale(data, math.Ldexp(1, min(-exp, 1023)), data)
	}
	return &span{centre: centre, coords: z}, nil
}

// principal returns the same items in the basis of their leading principal
// directions: rank of them, or with rank 0 all that rise above rounding noise.
// It decomposes the n×n Gram matrix or the k×k scatter, whichever is smaller.
func (s *span) principal(w *linalg.Workspace, rank int) (*span, error) {
	n, d := s.coords.Dims()
	m := min(n, d)
	if rank < 0 || rank > min(n-1, d) {
		return nil, fmt.Errorf("%w: %d items of %d variables allow 1 to %d, not %d", ErrRank, n, d, min(n-1, d), rank)
	}
	if m > maxOrder {
		return nil, fmt.Errorf("exact PCA is limited to %d items or %d variables; the data is %d×%d", maxOrder, maxOrder, n, d)
	}
	k, z := w.Kernels(), kernels.ViewOf(s.coords)
	gram := mat.NewDense(m, m, nil)
	if n < d {
		k.Gram(kernels.ViewOf(gram), z)
	} else {
		k.Gram(kernels.ViewOf(gram), z.T())
	}
	values, vectors, err := mats.Spectrum(w, gram)
	if err != nil {
		return nil, err
	}
	spanned := 0
	for spanned < min(n-1, d) && values[spanned] > float64(max(m, 16))*0x1p-52*values[0] {
		spanned++
	}
	if rank > spanned {
		return nil, fmt.Errorf("%w: the data spans %d dimensions, not %d", ErrRank, spanned, rank)
	}
	if rank == 0 {
		rank = spanned
	}
	vectors = vectors.Slice(0, rank, 0, m).(*mat.Dense)
	p := &span{centre: s.centre, coords: mat.NewDense(n, rank, nil), basis: []*mat.Dense{vectors}}
	if n < d {
		// Direction i is Zᵀvᵢ/√λᵢ, and the coordinates along it Z·Zᵀvᵢ/√λᵢ.
		for i := range rank {
			k.Scale(vectors.RawRowView(i), 1/math.Sqrt(values[i]), vectors.RawRowView(i))
		}
		p.basis, z = append(p.basis, s.coords), kernels.ViewOf(gram)
	}
	p.basis = append(p.basis, s.basis...)
	k.Mul(kernels.ViewOf(p.coords), 1, z, kernels.ViewOf(vectors).T(), 0)
	return p, nil
}

// whiten scales each axis of a principal span, in place, so that the items
// vary along it as they do along the first. The basis stays orthogonal.
func (s *span) whiten() {
	_, k := s.coords.Dims()
	first := mat.Norm(s.coords.ColView(0), 2)
	for j := range k {
		column := s.coords.ColView(j).(*mat.VecDense)
		scale := first / column.Norm(2)
		column.ScaleVec(scale, column)
		floats.Scale(scale, s.basis[0].RawRowView(j))
	}
}

// lift returns the factor on the original variables that acts as factor does on the coordinates.
func (s *span) lift(w *kernels.Workspace, factor *mat.Dense) *mat.Dense {
	for _, b := range s.basis {
		factor = mats.Product(w, kernels.ViewOf(factor), kernels.ViewOf(b))
	}
	return factor
}

// PCA returns the projection of the rows of x on their leading principal
// directions, which are the rows of the factor. Rank 0 keeps all that the data
// spans. With fewer items than variables it forms no d×d matrix.
func PCA(ctx context.Context, x mat.Matrix, rank int, e *kernels.Engine) (m *Metric, err error) {
	err = linalg.With(e, func(w *linalg.Workspace) error {
		s, err := centredSpan(w.Kernels(), x)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if s, err = s.principal(w, rank); err != nil {
			return err
		}
		_, k := s.coords.Dims()
		m = &Metric{engine: e, centre: s.centre, factor: s.lift(w.Kernels(), mats.Eye(k, k))}
		return nil
	})
	return m, err
}
