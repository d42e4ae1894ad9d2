package classify

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// FitLDA fits linear discriminant analysis to the rows of x: Gaussian classes with one covariance,
// and the priors of the labels. As in scikit-learn, the features are scaled to unit variance
// within the classes, and directions with a deviation under 10⁻⁴ are then left out. So there may
// be more features than items. e may be nil.
func FitLDA(ctx context.Context, x *mat.Dense, labels []int, e *kernels.Engine) (c *Linear, err error) {
	err = withLabelled(x, labels, false, e, func(w *linalg.Workspace, t labelled) error {
		k, members := w.Kernels(), partition.Members(labels)
		n, d := x.Dims()
		means, within := mat.NewDense(len(members), d, nil), mat.NewDense(n, d, nil)
		for class, items := range members {
			rows := mats.Rows(t.x, items)
			means.SetRow(class, mats.Centre(k, kernels.ViewOf(rows)))
			for j, i := range items {
				within.SetRow(i, rows.RawRowView(j))
			}
		}
		// With unit columns, ZᵀZ is the correlation matrix within the classes.
		scales := make([]float64, d)
		for j := range scales {
			if norm := mat.Norm(within.ColView(j), 2); norm > 0 {
				scales[j] = 1 / norm
			}
		}
		for i := range n {
			floats.Mul(within.RawRowView(i), scales)
		}
		// The rows of whitener are the principal directions, divided by their deviations.
		values, whitener, err := mats.Principal(w, k, kernels.ViewOf(within), 1e-8)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if len(values) == 0 {
			return fmt.Errorf("%w: discriminant analysis needs items that vary within a class", ErrInseparable)
		}
		for i, v := range values {
			floats.Mul(whitener.Row(i), scales)
			floats.Scale(math.Sqrt(float64(n)/v), whitener.Row(i))
		}
		centres, b := mats.Product(k, kernels.ViewOf(means), whitener.T()), make([]float64, len(members))
		for class, items := range members {
			b[class] = math.Log(float64(len(items))/float64(n)) - k.Dot(centres.RawRowView(class), centres.RawRowView(class))/2
		}
		c = t.linear(w, e, mats.Product(k, kernels.ViewOf(centres), whitener), b)
		return nil
	})
	return c, err
}
