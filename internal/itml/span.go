package itml

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// ErrRank is wrapped by the error for a rank that the data cannot supply.
var ErrRank = errors.New("rank is out of range")

// MaxOrder is the order of the largest square matrix that the package forms.
const MaxOrder = 8192

// Map is the affine map x ↦ Factor·(x − Centre).
type Map struct {
	Centre []float64  // d numbers
	Factor *mat.Dense // k×d
}

// Span holds the rows of a matrix as coordinates in an orthonormal basis
// through their mean.
type Span struct {
	// Centre is the mean of the rows.
	Centre []float64
	// Coords is n×k. All of it is scaled by one power of two, so that squares
	// neither overflow nor vanish.
	Coords *mat.Dense

	// basis lists matrices whose product is the k×d basis.
	basis []*mat.Dense
}

// Centred returns the rows of x in the basis of its own variables.
func Centred(w *kernels.Workspace, x mat.Matrix) (*Span, error) {
	n, d := x.Dims()
	if n < 2 {
		return nil, fmt.Errorf("learning needs at least 2 items, not %d", n)
	}
	z := mat.DenseCopyOf(x)
	if err := CheckFinite(z); err != nil {
		return nil, err
	}
	// The mean is taken about the first row, so that a constant variable
	// centres to exactly zero however large it is.
	first, centre := mat.Row(nil, 0, z), make([]float64, d)
	for i := range n {
		w.AddScaled(z.RawRowView(i), -1, first)
		w.AddScaled(centre, 1/float64(n), z.RawRowView(i))
	}
	var largest float64
	for i := range n {
		w.AddScaled(z.RawRowView(i), -1, centre)
		for _, v := range z.RawRowView(i) {
			if a := math.Abs(v); !(a <= largest) {
				largest = max(largest, a)
			}
		}
	}
	w.AddScaled(centre, 1, first)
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
	return &Span{Centre: centre, Coords: z}, nil
}

// CheckFinite names the first row of x that holds a NaN or an infinity.
func CheckFinite(x *mat.Dense) error {
	n, _ := x.Dims()
	for i := range n {
		for j, v := range x.RawRowView(i) {
			if v-v != 0 {
				return fmt.Errorf("item %d %w (variable %d)", i, linalg.ErrNotFinite, j)
			}
		}
	}
	return nil
}

// Principal returns the same items in the basis of their leading principal
// directions: rank of them, or with rank 0 all that rise above rounding noise.
// It decomposes the n×n Gram matrix or the k×k scatter, whichever is smaller.
func (s *Span) Principal(w *linalg.Workspace, rank int) (*Span, error) {
	n, d := s.Coords.Dims()
	m := min(n, d)
	if rank < 0 || rank > min(n-1, d) {
		return nil, fmt.Errorf("%w: %d items of %d variables allow 1 to %d, not %d", ErrRank, n, d, min(n-1, d), rank)
	}
	if m > MaxOrder {
		return nil, fmt.Errorf("exact PCA is limited to %d items or %d variables; the data is %d×%d", MaxOrder, MaxOrder, n, d)
	}
	k, z := w.Kernels(), kernels.ViewOf(s.Coords)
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
	p := &Span{Centre: s.Centre, Coords: mat.NewDense(n, rank, nil), basis: []*mat.Dense{vectors}}
	if n < d {
		// Direction i is Zᵀvᵢ/√λᵢ, and the coordinates along it Z·Zᵀvᵢ/√λᵢ.
		for i := range rank {
			k.Scale(vectors.RawRowView(i), 1/math.Sqrt(values[i]), vectors.RawRowView(i))
		}
		p.basis, z = append(p.basis, s.Coords), kernels.ViewOf(gram)
	}
	p.basis = append(p.basis, s.basis...)
	k.Mul(kernels.ViewOf(p.Coords), 1, z, kernels.ViewOf(vectors).T(), 0)
	return p, nil
}

// Whiten scales each axis of a principal span, in place, so that the items
// vary along it as they do along the first. The basis stays orthogonal.
func (s *Span) Whiten() {
	_, k := s.Coords.Dims()
	first := mat.Norm(s.Coords.ColView(0), 2)
	for j := range k {
		column := s.Coords.ColView(j).(*mat.VecDense)
		scale := first / column.Norm(2)
		column.ScaleVec(scale, column)
		floats.Scale(scale, s.basis[0].RawRowView(j))
	}
}

// Lift returns the map of the original variables that acts as factor does on
// the coordinates.
func (s *Span) Lift(w *kernels.Workspace, factor *mat.Dense) Map {
	for _, b := range s.basis {
		factor = mats.Product(w, kernels.ViewOf(factor), kernels.ViewOf(b))
	}
	return Map{Centre: s.Centre, Factor: factor}
}

// PCA returns the projection of the rows of x on their leading principal
// directions, which are the rows of the factor. Rank 0 keeps all that the data
// spans. With fewer items than variables it forms no d×d matrix.
func PCA(ctx context.Context, x mat.Matrix, rank int, e *kernels.Engine) (m Map, err error) {
	err = linalg.With(e, func(w *linalg.Workspace) error {
		s, err := Centred(w.Kernels(), x)
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if s, err = s.Principal(w, rank); err != nil {
			return err
		}
		_, k := s.Coords.Dims()
		m = s.Lift(w.Kernels(), mats.Eye(k, k))
		return nil
	})
	return m, err
}
