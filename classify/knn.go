package classify

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/kernelfit"
	"github.com/spdkit/spdkit/internal/kernelfit/fitted"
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

// FitKNN checks the training matrices and keeps a copy of them.
func FitKNN(ctx context.Context, x linalg.Collection, labels []int, opts KNNOptions) (*KNN, error) {
	if err := checkLabels(argument.Len(x), labels); err != nil {
		return nil, err
	}
	s := fitted.State{
		Params: fitted.Params{Kind: kindKNN, Metric: opts.Metric.String(), Neighbors: cmp.Or(opts.Neighbors, 1)},
		Labels: slices.Clone(labels),
	}
	var err error
	if keepsLogs(s.Metric) {
		err = linalg.With(opts.Engine, func(w *linalg.Workspace) (err error) {
			s.Matrices, err = w.ApplyAll(ctx, linalg.Log, x)
			return err
		})
	} else {
		s.Matrices, err = linalg.Select(x, count(x.Len())), checkDefinite(ctx, opts.Metric, x, opts.Engine)
	}
	if err != nil {
		return nil, err
	}
	return newKNN(s, opts.Engine)
}

// keepsLogs reports whether k-NN stores its matrices' logarithms in their place,
// to spare every prediction from taking them.
func keepsLogs(metric string) bool { return metric == spd.LogEuclid.String() }

func newKNN(s fitted.State, e *kernels.Engine) (*KNN, error) {
	metric, err := spd.ParseMetric(s.Metric)
	if err != nil {
		return nil, err
	}
	n := s.Matrices.Len()
	if err := checkLabels(n, s.Labels); err != nil {
		return nil, err
	}
	if s.Neighbors < 1 || s.Neighbors > n {
		return nil, fmt.Errorf("%w: the number of neighbours is %d, but must be from 1 to the %d training matrices", ErrOption, s.Neighbors, n)
	}
	c := &KNN{newBase(s, e)}
	c.evaluate = func(ctx context.Context, w *linalg.Workspace, scores *mat.Dense, x linalg.Collection) ([]int, error) {
		var distances mat.Dense // or their squares, which rank alike
		if keepsLogs(s.Metric) {
			logs, err := w.ApplyAll(ctx, linalg.Log, x)
			if err != nil {
				return nil, err
			}
			if err := w.SqDistances(ctx, &distances, logs, s.Matrices); err != nil {
				return nil, err
			}
		} else if err := spd.Distances(ctx, &distances, metric, x, s.Matrices, spd.Options{Engine: e}); err != nil {
			return nil, err
		}
		return kernelfit.Vote(scores, &distances, s.Labels, s.Neighbors), nil
	}
	return c, nil
}
