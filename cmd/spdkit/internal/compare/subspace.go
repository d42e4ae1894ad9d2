package compare

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/linalg"
)

// negligible is the share of the largest eigenvalue of a Gram matrix below which
// an eigenvector is mostly rounding error.
const negligible = 1e-11

// subspace is the singular directions of some vectors, strongest first, without
// those of negligible energy.
type subspace struct {
	energy []float64 // squared singular values
	basis  matrix
}

// subspaceOf returns the singular directions of the rows of x, through the
// smaller of X·Xᵀ and Xᵀ·X.
func subspaceOf(w *linalg.Workspace, x matrix) (subspace, error) {
	n, k := min(x.Dims()), w.Kernels()
	gram := mats.Zeros(n, n)
	if height(x) >= width(x) {
		k.SymRankK(gram, 1, x.T(), 0)
		return rangeOf(w, gram)
	}
	k.SymRankK(gram, 1, x, 0)
	s, err := rangeOf(w, gram)
	if err != nil {
		return subspace{}, err
	}
	for i, e := range s.energy {
		k.Scale(s.basis.Row(i), 1/math.Sqrt(e), s.basis.Row(i))
	}
	s.basis = product(w, s.basis, x)
	return s, nil
}

// rangeOf returns the eigenvectors of a positive semidefinite matrix.
func rangeOf(w *linalg.Workspace, scatter matrix) (subspace, error) {
	values, vectors, err := eigen(w, scatter)
	if err != nil {
		return subspace{}, err
	}
	rank := 0
	for rank < len(values) && values[rank] > negligible*max(values[0], 0) {
		rank++
	}
	return subspace{values[:rank], top(vectors, rank)}, nil
}

// holding returns the fewest directions that hold the given share of the energy.
func (s subspace) holding(share float64) int {
	wanted, n := share*floats.Sum(s.energy), 0
	for sum := 0.0; n < len(s.energy) && sum < wanted; n++ {
		sum += s.energy[n]
	}
	return n
}

// subspaceDim is how many directions stand for a set in a space of the given
// dimension: 10, but no more than half the space, since two larger subspaces
// overlap whatever the data.
func subspaceDim(space int) int { return max(1, min(10, space/2)) }
