package compare

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// frames is a stack of bases of r rows each. A set that spans fewer directions
// is padded with zero rows.
type frames struct {
	rows matrix
	r    int
}

func newFrames(w *linalg.Workspace, bases []matrix, r int) frames {
	f := frames{mats.Zeros(len(bases)*r, width(bases[0])), r}
	for i, basis := range bases {
		w.Kernels().Copy(top(f.at(i), height(basis)), top(basis, r))
	}
	return f
}

func (f frames) len() int { return height(f.rows) / f.r }

func (f frames) at(i int) matrix { return rowRange(f.rows, i*f.r, (i+1)*f.r) }

// inverseCosine maps a squared cosine to 1/cosine, and a right angle to 0.
var inverseCosine = linalg.Scalar(func(square float64) float64 {
	if square < 1e-13 {
		return 0
	}
	return 1 / math.Sqrt(square)
})

// through returns the orthonormal bases Φᵢ of the Pᵢ·Tᵀ, and the bases P′ᵢ of the
// Pᵢ for which P′ᵢ·Tᵀ = Φᵢ.
func (f frames) through(ctx context.Context, w *linalg.Workspace, t matrix) (phi, lifted frames, err error) {
	k, roots := w.Kernels(), linalg.MakeBatch(f.len(), f.r)
	image := frames{product(w, f.rows, t.T()), f.r}
	for i := range f.len() {
		k.Gram(member(roots, i), image.at(i))
	}
	if err := w.ApplyBatch(ctx, roots, inverseCosine, roots); err != nil {
		return phi, lifted, err
	}
	phi, lifted = frames{mats.Zeros(image.rows.Dims()), f.r}, frames{mats.Zeros(f.rows.Dims()), f.r}
	for i := range f.len() {
		k.Mul(phi.at(i), 1, member(roots, i), image.at(i), 0)
		k.Mul(lifted.at(i), 1, member(roots, i), f.at(i), 0)
	}
	return phi, lifted, nil
}

// dissimilarity returns minus the sum of the canonical correlations of orthonormal
// bases i and j, over the geometric mean of their ranks. The bare sum would favour
// sets of more images.
func (f frames) dissimilarity(w *linalg.Workspace, i, j int) (sum float64, err error) {
	squares, values := mat.NewSymDense(f.r, nil), make([]float64, f.r)
	w.Kernels().Gram(viewOfSym(squares), product(w, f.at(i), f.at(j).T()))
	err = w.Eigen(values, nil, squares)
	for _, x := range values {
		sum -= x * inverseCosine(x)
	}
	ranks := mats.Inner(w.Kernels(), f.at(i), f.at(i)) * mats.Inner(w.Kernels(), f.at(j), f.at(j))
	return sum / math.Sqrt(max(1, math.Round(ranks))), err
}

// scatter returns Σ EᵀE over the pairs, for the differences E = P′ᵢ − R·P′ⱼ of
// their canonical vectors. R, the rotation that best aligns Φⱼ with Φᵢ, is the
// polar factor of Φᵢ·Φⱼᵀ.
//
// The sum is P′ᵀ·N + Nᵀ·P′, where Nᵢ is P′ᵢ/2 for every pair of item i, less
// R·P′ⱼ for those that it leads. So no pair costs an outer product.
func scatter(ctx context.Context, w *linalg.Workspace, phi, lifted frames, pairs []pair, same bool) (matrix, error) {
	n, r := phi.len(), phi.r
	led, degree := make([][]int, n), make([]float64, n)
	for _, p := range pairs {
		if p.Same == same {
			led[p.I] = append(led[p.I], p.J)
			degree[p.I]++
			degree[p.J]++
		}
	}
	pulls := frames{mats.Zeros(lifted.rows.Dims()), r}
	err := w.Each(ctx, n, func(w *linalg.Workspace, i int) error {
		k, pull := w.Kernels(), pulls.at(i)
		for a := range r {
			k.Scale(pull.Row(a), degree[i]/2, lifted.at(i).Row(a))
		}
		cross, roots := frames{mats.Zeros(len(led[i])*r, r), r}, linalg.MakeBatch(len(led[i]), r)
		for c, j := range led[i] {
			k.Mul(cross.at(c), 1, phi.at(i), phi.at(j).T(), 0)
			k.Mul(member(roots, c), 1, cross.at(c), cross.at(c).T(), 0)
		}
		if err := w.ApplyBatch(ctx, roots, inverseCosine, roots); err != nil {
			return err
		}
		rotation := mats.Zeros(r, r)
		for c, j := range led[i] {
			k.Mul(rotation, 1, member(roots, c), cross.at(c), 0)
			k.Mul(pull, -1, rotation, lifted.at(j), 1)
		}
		return nil
	})
	s := mats.Zeros(width(lifted.rows), width(lifted.rows))
	w.Kernels().SymRank2K(s, 1, lifted.rows.T(), pulls.rows.T(), 0)
	w.Kernels().Mirror(s)
	return s, err
}

// discriminants returns orthonormal rows that span the leading generalised
// eigenvectors of (between, within + ridge). It adds the ridge to within.
func discriminants(w *linalg.Workspace, between, within matrix, count int) (matrix, error) {
	// With no spread inside the classes, any ridge gives the eigenvectors of between.
	spread := max(mats.Trace(within), 1e-6*mats.Trace(between), 1e-6)
	mats.AddDiagonal(within, 1e-6*spread/float64(height(within)))
	inverse, err := inverseFactor(w, within)
	if err != nil {
		return matrix{}, err
	}
	f := kernels.ViewOf(inverse).Lower()
	_, vectors, err := eigen(w, product(w, product(w, f, between), f.T()))
	if err != nil {
		return matrix{}, err
	}
	return orthonormal(w, product(w, top(vectors, count), f))
}

// learnCanonical returns DCC's transformation T, of count rows, after the given
// number of alternations between aligning the pairs and solving for T.
func learnCanonical(ctx context.Context, w *linalg.Workspace, f frames, pairs []pair, count, iterations int) (matrix, error) {
	t := identity(width(f.rows), width(f.rows))
	for range iterations {
		phi, lifted, err := f.through(ctx, w, t)
		if err != nil {
			return matrix{}, err
		}
		within, errWithin := scatter(ctx, w, phi, lifted, pairs, true)
		between, errBetween := scatter(ctx, w, phi, lifted, pairs, false)
		if err := cmp.Or(errWithin, errBetween); err != nil {
			return matrix{}, err
		}
		if t, err = discriminants(w, between, within, count); err != nil {
			return matrix{}, err
		}
	}
	return t, nil
}
