package compare

import (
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

// subspaceOf returns the singular directions of the rows of x.
func subspaceOf(w *linalg.Workspace, x matrix) (subspace, error) {
	return strongest(mats.Principal(w, w.Kernels(), x, 0))
}

// rangeOf returns the eigenvectors of a positive semidefinite matrix.
func rangeOf(w *linalg.Workspace, scatter matrix) (subspace, error) {
	return strongest(eigen(w, scatter))
}

// strongest drops the eigenvectors of negligible energy.
func strongest(values []float64, vectors matrix, err error) (subspace, error) {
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
