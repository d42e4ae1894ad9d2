package classify

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/neighbors"
	"github.com/spdkit/spdkit/internal/partition"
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
// of the nearest matrix wins. A class's score is its share of the votes, unless [NewKNN] says otherwise.
type KNN struct{ base }

// FitKNN checks the training matrices and keeps a copy of them, in an [spd.Index].
func FitKNN(ctx context.Context, x linalg.Collection, labels []int, opts KNNOptions) (*KNN, error) {
	return newKNN(ctx, x, labels, opts, false)
}

// NewKNN is FitKNN for a gallery that it keeps, and which must not change. With one neighbour, a
// class's score is minus the distance to its nearest matrix, which ranks the probes as a single vote
// cannot.
func NewKNN(ctx context.Context, x linalg.Collection, labels []int, opts KNNOptions) (*KNN, error) {
	return newKNN(ctx, x, labels, opts, true)
}

// leastIndexed is the mean size of a class from which an index of each beats tables of distances.
const leastIndexed = 1024

func newKNN(ctx context.Context, x linalg.Collection, labels []int, opts KNNOptions, kept bool) (*KNN, error) {
	if err := checkLabels(argument.Len(x), labels); err != nil {
		return nil, err
	}
	rule, err := neighbors.New(labels, cmp.Or(opts.Neighbors, 1))
	if err != nil {
		return nil, err
	}
	rule.Shares = rule.Shares || !kept
	c, on := &KNN{base{engine: opts.Engine, classes: rule.Classes, dim: x.Dim()}}, spd.Options{Engine: opts.Engine}
	if kept && len(labels) < leastIndexed*len(c.classes) {
		c.evaluate = func(ctx context.Context, _ *linalg.Workspace, scores *mat.Dense, probes linalg.Collection) ([]int, error) {
			return rule.Predict(ctx, scores, probes.Len(), func(dst *mat.Dense, lo, hi int) error {
				return linalg.Renumber(spd.Distances(ctx, dst, opts.Metric, probes.Range(lo, hi), x, on), func(i int) int { return lo + i })
			})
		}
		return c, opts.Metric.Check(ctx, x, opts.Engine)
	}

	// Votes need one index. Distances need the nearest matrix of every class, so each has its own.
	lists := [][]int{partition.Range(0, len(labels))}
	if !rule.Shares {
		lists = partition.Members(labels)
	}
	indexes := make([]*spd.Index, len(lists))
	for l, items := range lists {
		some := x
		if !rule.Shares {
			some = linalg.Select(x, items)
		}
		if indexes[l], err = spd.NewIndex(ctx, opts.Metric, some, on); err != nil {
			return nil, linalg.Renumber(err, func(i int) int { return items[i] })
		}
	}
	k := rule.K
	c.width = 4 * k * len(lists)
	c.evaluate = func(ctx context.Context, _ *linalg.Workspace, scores *mat.Dense, probes linalg.Collection) ([]int, error) {
		n := probes.Len()
		labels, ids, distances := make([]int, n), make([][]int, n), make([][]float64, n)
		places, found := make([]int, k*n), make([]float64, k*n)
		for l, index := range indexes {
			if err := index.NearestAll(ctx, places, found, probes); err != nil {
				return nil, err
			}
			for at, place := range places {
				ids[at/k], distances[at/k] = append(ids[at/k], lists[l][place]), append(distances[at/k], found[at])
			}
		}
		for i := range labels {
			labels[i] = rule.Decide(scores.RawRowView(i), ids[i], distances[i])
		}
		return labels, nil
	}
	return c, nil
}
