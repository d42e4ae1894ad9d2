package classify

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// TangentLROptions configure FitTangentLR. The zero value is the default.
type TangentLROptions struct {
	// Engine does the work, of predictions too. Nil means the default.
	Engine *kernels.Engine
	// Metric must be one that [spd.NewTangentSpace] takes. Only Riemann's vectors
	// have no unit: under the others, C must suit the scale of the data.
	Metric spd.Metric
	// C weighs the loss against the penalty, as in scikit-learn. Zero means 1.
	C float64
}

// TangentLR is logistic regression on the tangent vectors at the mean of the
// training matrices. Its scores are probabilities.
type TangentLR struct{ base }

// FitTangentLR is [FitLogistic] on the tangent vectors.
func FitTangentLR(ctx context.Context, x linalg.Collection, labels []int, opts TangentLROptions) (*TangentLR, error) {
	if err := checkLabels(argument.Len(x), labels); err != nil {
		return nil, err
	}
	space, err := spd.TangentSpaceAtMean(ctx, opts.Metric, x, opts.Engine)
	if err != nil {
		return nil, err
	}
	var vectors mat.Dense
	if err := space.Vectors(ctx, &vectors, x); err != nil {
		return nil, err
	}
	linear, err := FitLogistic(ctx, &vectors, labels, LogisticOptions{Engine: opts.Engine, C: opts.C})
	if err != nil {
		return nil, err
	}
	c := &TangentLR{base{engine: opts.Engine, classes: linear.Classes, dim: x.Dim()}}
	c.evaluate = func(ctx context.Context, _ *linalg.Workspace, scores *mat.Dense, x linalg.Collection) ([]int, error) {
		var vectors mat.Dense
		if err := space.Vectors(ctx, &vectors, x); err != nil {
			return nil, err
		}
		return linear.Scores(ctx, scores, &vectors)
	}
	return c, nil
}
