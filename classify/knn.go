package classify

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/neighbors"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// KNNOptions configure FitKNN. The zero value is the default.
type KNNOptions struct {
	// Engine does the work, of predictions too. Nil means the default.
	Engine *kernels.Engine
	// Metric measures from the matrix to be labelled to each training matrix.
	Metric spd.Metric
	// Neighbors is how many training matrices vote. Zero means 1.
	Neighbors int
}

// KNN predicts the commonest label among the k nearest training matrices. Of
// matrices equally far, the earlier is the nearer; of labels equally common, that
// of the nearest matrix wins. A class's score is its share of the votes.
type KNN struct{ base }

// FitKNN checks the training matrices and keeps a copy of them, in an [spd.Index].
func FitKNN(ctx context.Context, x linalg.Collection, labels []int, opts KNNOptions) (*KNN, error) {
	if err := checkLabels(argument.Len(x), labels); err != nil {
		return nil, err
	}
	rule, err := neighbors.New(labels, cmp.Or(opts.Neighbors, 1))
	if err != nil {
		return nil, err
	}
	index, err := spd.NewIndex(ctx, opts.Metric, x, spd.Options{Engine: opts.Engine})
	if err != nil {
		return nil, err
	}
	k := rule.K
	rule.Shares = true
	c := &KNN{base{engine: opts.Engine, classes: rule.Classes, dim: x.Dim(), width: 2 * k}}
	c.evaluate = func(ctx context.Context, _ *linalg.Workspace, scores *mat.Dense, x linalg.Collection) ([]int, error) {
		ids, distances, labels := make([]int, k*x.Len()), make([]float64, k*x.Len()), make([]int, x.Len())
		if err := index.NearestAll(ctx, ids, distances, x); err != nil {
			return nil, err
		}
		for i := range labels {
			labels[i] = rule.Decide(scores.RawRowView(i), ids[i*k:][:k], distances[i*k:][:k])
		}
		return labels, nil
	}
	return c, nil
}
