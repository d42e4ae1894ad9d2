package learner

import (
	"context"
	"math"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify"
	"github.com/spdkit/spdkit/fixedrank"
	"github.com/spdkit/spdkit/internal/kernelfit"
	"github.com/spdkit/spdkit/internal/method"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/leml"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// Learner is a fitted method. Once filled, it is safe for concurrent use.
type Learner struct {
	Spec
	Engine *kernels.Engine
	Metric spd.Metric // Of the methods whose Input is Matrices.

	// The learned maps, each nil where the method has none.
	Linear *fixedrank.Metric
	LEML   *leml.Metric
	Rank   int // Of LEML's map; 0 is full.
	// Map is the Wᵀ by which CDL follows LEML. It is kept, since Q has repeated
	// eigenvalues and another machine may choose other eigenvectors.
	Map *mat.Dense
	// Basis holds the training logarithms of a discriminant analysis of pairs, and
	// Kernel maps an item's inner products with them to its features.
	Basis  linalg.Collection
	Kernel kernelfit.Map

	// Classes counts the labels, which run from 0. Unless there are none, either
	// Classifier gives them or a vote in Gallery does.
	Classes    int
	Classifier classify.Classifier
	Gallery    Features
	Labels     []int
	Neighbors  int

	mappedBasis lazy[linalg.Collection]
	prepared    lazy[*leml.Classifier]
}

// lazy is a value that is built on first use, and again if that failed.
type lazy[T any] struct {
	mu    sync.Mutex
	done  bool
	value T
}

func (z *lazy[T]) get(build func() (T, error)) (value T, err error) {
	z.mu.Lock()
	defer z.mu.Unlock()
	if !z.done {
		z.value, err = build()
		z.done = err == nil
	}
	return z.value, err
}

// Predict labels the given items of d, or all if items is nil. The scores have a
// row for each and a column for each class.
func (l *Learner) Predict(ctx context.Context, d *method.Data, items []int) (labels []int, scores *mat.Dense, err error) {
	f, err := l.Features(ctx, d, items)
	if err != nil {
		return nil, nil, err
	}
	scores = mat.NewDense(f.Len(), l.Classes, nil)
	if l.Classifier != nil {
		labels, err = l.Classifier.Scores(ctx, scores, f.Matrices)
		return labels, scores, err
	}
	sq := mat.NewDense(f.Len(), l.Gallery.Len(), nil)
	if err := l.toGallery(ctx, sq, f); err != nil {
		return nil, nil, err
	}
	labels = kernelfit.Vote(scores, sq, l.Labels, l.Neighbors)
	if l.Neighbors == 1 {
		for i := range labels {
			row := scores.RawRowView(i)
			for c := range row {
				row[c] = math.Inf(-1)
			}
			for j, v := range sq.RawRowView(i) {
				row[l.Labels[j]] = max(row[l.Labels[j]], 0-math.Sqrt(v)) // 0 − 0 is +0.
			}
		}
	}
	return labels, scores, nil
}

func (l *Learner) toGallery(ctx context.Context, dst *mat.Dense, f Features) error {
	if !l.UsesLEML || l.Rule != "" {
		return l.SqDistances(ctx, dst, f, l.Gallery)
	}
	c, err := l.prepared.get(func() (*leml.Classifier, error) {
		return leml.NewClassifier(ctx, l.LEML, l.Gallery.Matrices, l.Labels)
	})
	if err != nil {
		return err
	}
	return c.SqDistances(ctx, dst, f.Matrices)
}

// Meaning says what the scores of Predict are.
func (l *Learner) Meaning() string {
	switch {
	case l.Rule == MDM || l.Rule == TangentLR:
		return "the probability of the class"
	case l.Rule == PLS:
		return "a regression estimate of 1 for the right class and 0 for the others"
	case l.Neighbors > 1:
		return "the class's share of the nearest neighbours"
	}
	return "minus the distance to the class's nearest gallery item"
}
