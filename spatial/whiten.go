package spatial

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// whiten returns the rows F for which F·C·Fᵀ = I, given the upper triangle of C. It leaves out
// directions with no variance, such as the one that an average reference removes, in whatever
// units the channels are.
func whiten(w *linalg.Workspace, c kernels.Matrix) (kernels.Matrix, error) {
	d, _ := c.Dims()
	scales, correlations := make([]float64, d), mat.NewDense(d, d, nil)
	for i := range d {
		if v := c.Row(i)[i]; v > 0 {
			scales[i] = 1 / math.Sqrt(v)
		}
	}
	for i := range d {
		for j := i; j < d; j++ {
			correlations.Set(i, j, c.Row(i)[j]*scales[i]*scales[j])
		}
	}
	values, vectors, err := mats.Spectrum(w, correlations)
	if err != nil {
		return c, err
	}
	rank := 0
	for ; rank < d && values[rank] > 1e-12*values[0]; rank++ {
		floats.Mul(vectors.RawRowView(rank), scales)
		floats.Scale(1/math.Sqrt(values[rank]), vectors.RawRowView(rank))
	}
	if rank == 0 {
		return c, fmt.Errorf("the training data %w", spd.ErrNoVariance)
	}
	return kernels.ViewOf(vectors).Slice(0, rank, 0, d), nil
}
