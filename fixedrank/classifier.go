package fixedrank

import (
	"context"
	"fmt"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
)

// Classifier labels an item by a vote of its nearest neighbours in a gallery.
type Classifier struct {
	metric  *Metric
	gallery mat.Dense // transformed
	labels  []int
	k       int
}

// NewClassifier returns the classifier by k neighbours among the rows of
// gallery. It keeps only r numbers for each.
func NewClassifier(ctx context.Context, m *Metric, gallery mat.Matrix, labels []int, k int) (*Classifier, error) {
	n, _ := gallery.Dims()
	if err := argument.Labels(n, labels); err != nil {
		return nil, err
	}
	if k < 1 || k > n {
		return nil, fmt.Errorf("%w: a gallery of %d items allows 1 to %d neighbours, not %d", ErrOption, n, n, k)
	}
	c := &Classifier{metric: m, labels: slices.Clone(labels), k: k}
	if err := m.Transform(ctx, &c.gallery, gallery); err != nil {
		return nil, err
	}
	return c, nil
}

// SqDistances sets element (i, j) of dst to the squared distance between probe i
// and gallery item j. An empty dst is resized.
func (c *Classifier) SqDistances(ctx context.Context, dst *mat.Dense, probes mat.Matrix) error {
	var y mat.Dense
	if err := c.metric.Transform(ctx, &y, probes); err != nil {
		return err
	}
	return c.metric.between(dst, &y, &c.gallery)
}

// Predict returns a label for each row of probes. A tied vote goes to the tied
// class with the nearest item; among equally near items the first counts.
func (c *Classifier) Predict(ctx context.Context, probes mat.Matrix) ([]int, error) {
	var y, dists mat.Dense
	if err := c.metric.Transform(ctx, &y, probes); err != nil {
		return nil, err
	}
	const height = 128 // probes whose distances are held at once
	n, rank := y.Dims()
	labels := make([]int, 0, n)
	for lo := 0; lo < n; lo += height {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		hi := min(lo+height, n)
		dists.Reset()
		if err := c.metric.between(&dists, y.Slice(lo, hi, 0, rank).(*mat.Dense), &c.gallery); err != nil {
			return nil, err
		}
		for i := range hi - lo {
			labels = append(labels, c.vote(dists.RawRowView(i)))
		}
	}
	return labels, nil
}

func (c *Classifier) vote(dists []float64) int {
	nearest := make([]int, 0, c.k+1)
	for j, d := range dists {
		if len(nearest) == c.k && d >= dists[nearest[c.k-1]] {
			continue
		}
		at := sort.Search(len(nearest), func(i int) bool { return dists[nearest[i]] > d })
		nearest = slices.Insert(nearest, at, j)
		nearest = nearest[:min(len(nearest), c.k)]
	}
	votes := make(map[int]int)
	for _, j := range nearest {
		votes[c.labels[j]]++
	}
	best := c.labels[nearest[0]]
	for _, j := range nearest {
		if votes[c.labels[j]] > votes[best] {
			best = c.labels[j]
		}
	}
	return best
}
