package fixedrank

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/neighbors"
	"github.com/spdkit/spdkit/linalg"
)

// Classifier labels an item by a vote of its nearest neighbours in a gallery.
type Classifier struct {
	metric  *Metric
	gallery mat.Dense // transformed
	rule    *neighbors.Rule
}

// NewClassifier returns the classifier by k neighbours among the rows of
// gallery. It keeps only r numbers for each.
func NewClassifier(ctx context.Context, m *Metric, gallery mat.Matrix, labels []int, k int) (*Classifier, error) {
	n, _ := gallery.Dims()
	if err := argument.Labels(n, labels); err != nil {
		return nil, err
	}
	rule, err := neighbors.New(labels, k)
	if err != nil {
		return nil, err
	}
	c := &Classifier{metric: m, rule: rule}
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
func (c *Classifier) Predict(ctx context.Context, probes mat.Matrix) (labels []int, err error) {
	var y mat.Dense
	if err := c.metric.Transform(ctx, &y, probes); err != nil {
		return nil, err
	}
	err = linalg.With(c.metric.engine, func(w *linalg.Workspace) error {
		labels, err = c.rule.Among(ctx, w.Kernels(), nil, &y, &c.gallery)
		return err
	})
	return labels, err
}
