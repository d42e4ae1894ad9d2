package kernel

import (
	"math"
	"math/rand/v2"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

const krylovSize = 32

// topEigen returns the largest eigenvalue of the upper triangle of a, and its unit
// eigenvector. PLS needs one for each component and a component or more for each
// class, so beyond a few classes it uses restarted Lanczos in place of a whole
// decomposition. Eigenvalues too close for that to resolve give a mixture of
// their vectors, which explains as much covariance.
func topEigen(w *linalg.Workspace, a kernels.Matrix) (float64, []float64, error) {
	n, _ := a.Dims()
	if n <= krylovSize {
		values, vectors, err := eigenAbove(w, a, math.Inf(-1), 1)
		if err != nil {
			return 0, nil, err
		}
		return values[0], vectors.Row(0), nil
	}
	kw, rng := w.Kernels(), rand.New(rand.NewPCG(1, 1))
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	basis := mats.Zeros(krylovSize, n)
	restarts := min(8, 1024/n) // fewer where each costs more, and more components follow
	for restart := 1; ; restart++ {
		projected := mats.Zeros(krylovSize, krylovSize)
		size, rest := 0, math.Sqrt(kw.Dot(x, x))
		for size < krylovSize {
			kw.Scale(basis.Row(size), 1/rest, x)
			kw.SymMulVec(x, a, basis.Row(size))
			whole := math.Sqrt(kw.Dot(x, x))
			for range 2 {
				for j := range size + 1 {
					overlap := kw.Dot(basis.Row(j), x)
					kw.AddScaled(x, -overlap, basis.Row(j))
					projected.Row(j)[size] += overlap
				}
			}
			size++
			if rest = math.Sqrt(kw.Dot(x, x)); rest <= 1e-12*whole {
				break
			}
		}
		value, mix, err := topEigen(w, projected.Slice(0, size, 0, size))
		if err != nil {
			return 0, nil, err
		}
		kw.MulVec(x, basis.Slice(0, size, 0, n).T(), mix)
		if residual := rest * math.Abs(mix[size-1]); residual <= 1e-11*math.Abs(value) || restart >= restarts {
			return value, x, nil
		}
	}
}
