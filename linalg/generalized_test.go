package linalg

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
)

func TestGeneralizedEigenDiagonalisesBoth(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		rng := testmat.Rand(1)
		for _, n := range []int{1, 2, 3, 9, 22, 70} {
			a, b := testmat.Sym(testmat.Dense(rng, n, n)), testmat.SPD(rng, n)
			values := make([]float64, n)
			var x, product mat.Dense
			must(t, w.GeneralizedEigen(values, &x, a, b))
			product.Product(x.T(), b, &x)
			expectClose(t, n, &product, identity(n, 1), 1e-13)
			product.Product(x.T(), a, &x)
			expectClose(t, n, &product, mat.NewDiagDense(n, values), 1e-13)
			alone := make([]float64, n)
			must(t, w.GeneralizedEigen(alone, nil, a, b))
			expectClose(t, n, mat.NewVecDense(n, alone), mat.NewVecDense(n, values), 1e-13)
		}
		values := make([]float64, 3)
		expectFault(t, "singular B", w.GeneralizedEigen(values, &mat.Dense{}, identity(3, 1), constant(3, 1)), ErrNotPositiveDefinite, -1)
		expectFault(t, "NaN in A", w.GeneralizedEigen(values, &mat.Dense{}, constant(3, math.NaN()), identity(3, 1)), ErrNotFinite, -1)
		expectFault(t, "huge ratio", w.GeneralizedEigen(values, &mat.Dense{}, identity(3, 1e200), identity(3, 1e-200)), ErrOverflow, -1)
	})
}
