package leml

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/neighbors"
	"github.com/spdkit/spdkit/leml/internal/pairsum"
	"github.com/spdkit/spdkit/linalg"
)

// Classifier labels a probe as its nearest neighbour in a gallery, under a Metric.
// It holds d(d+1)/2 numbers for each gallery item, and a probe costs one pass over them. Items in
// the low-rank form are left in it where that is quicker, and always beyond order 2,048. It is
// immutable and safe for concurrent use.
type Classifier struct {
	metric  *Metric
	gallery *pairsum.Gallery
	size    int
	rule    *neighbors.Rule
}

// NewClassifier prepares a gallery of one or more labelled logarithms. It keeps
// gallery, which must not change afterwards.
func NewClassifier(ctx context.Context, m *Metric, gallery linalg.Collection, labels []int) (*Classifier, error) {
	if err := argument.Labels(argument.Len(gallery), labels); err != nil {
		return nil, err
	}
	if len(labels) == 0 {
		return nil, fmt.Errorf("%w: the gallery is empty", ErrLabels)
	}
	c := &Classifier{metric: m, size: len(labels)}
	c.rule, _ = neighbors.New(labels, 1)
	err := m.with(func(w *linalg.Workspace) (err error) {
		c.gallery, err = pairsum.NewGallery(ctx, w, m.root, gallery)
		return err
	}, gallery)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// SqDistances sets element (i, j) of dst, which is resized if it is empty, to the squared
// distance between probe i and gallery item j.
func (c *Classifier) SqDistances(ctx context.Context, dst *mat.Dense, probes linalg.Collection) error {
	if argument.Len(probes) == 0 {
		return nil
	}
	out := result(dst, probes.Len(), c.size)
	return c.metric.with(func(w *linalg.Workspace) error { return c.gallery.SqDistances(ctx, w, out, probes) }, probes)
}

// Predict returns the label of each probe's nearest gallery item, the first of them
// in a tie.
func (c *Classifier) Predict(ctx context.Context, probes linalg.Collection) ([]int, error) {
	return c.rule.Predict(ctx, nil, argument.Len(probes), func(dst *mat.Dense, lo, hi int) error {
		return fromSpan(c.SqDistances(ctx, dst, probes.Range(lo, hi)), lo)
	})
}
