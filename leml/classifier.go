package leml

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/pairs"
	"github.com/spdkit/spdkit/linalg"
)

// Classifier labels a probe as its nearest neighbour in a gallery, under a Metric.
// It holds d(d+1)/2 numbers for each gallery item, and a probe costs one pass over
// them. It is immutable and safe for concurrent use.
type Classifier struct {
	metric  *Metric
	gallery *pairs.Gallery
	labels  []int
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
	c := &Classifier{metric: m, labels: slices.Clone(labels)}
	err := m.with(func(w *linalg.Workspace) (err error) {
		c.gallery, err = pairs.NewGallery(ctx, w, m.q.Matrix, m.root, gallery)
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
	out := result(dst, probes.Len(), len(c.labels))
	return c.metric.with(func(w *linalg.Workspace) error { return c.gallery.SqDistances(ctx, w, out, probes) }, probes)
}

// Predict returns the label of each probe's nearest gallery item, the first of them
// in a tie.
func (c *Classifier) Predict(ctx context.Context, probes linalg.Collection) ([]int, error) {
	labels := make([]int, argument.Len(probes))
	step := max(1, distanceElements/len(c.labels))
	var dist mat.Dense
	for lo := 0; lo < len(labels); lo += step {
		some := probes.Range(lo, min(lo+step, len(labels)))
		dist.Reset()
		if err := c.SqDistances(ctx, &dist, some); err != nil {
			return nil, fromSpan(err, lo)
		}
		for i := range some.Len() {
			labels[lo+i] = c.labels[floats.MinIdx(dist.RawRowView(i))]
		}
	}
	return labels, nil
}

// distanceElements bounds the distances that Predict holds at a time: 32 MB.
var distanceElements = 1 << 22
