package pipeline

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// wrapper is the learner of a step that hands its work to another package. Its functions are the methods
// of a Transformer or a Classifier, and share what is fitted. Those that a step has no use for are nil.
type wrapper struct {
	fit       func(ctx context.Context, x Items, t *Training) error
	arrays    func(a *Archive)
	transform func(ctx context.Context, x Items) (Items, error)
	reshape   func(out *Shape)
	score     func(ctx context.Context, dst *mat.Dense, x Items) ([]int, error)
	meaning   string
}

func (w *wrapper) Fit(ctx context.Context, x Items, t *Training) error {
	if w.fit == nil {
		return nil
	}
	return w.fit(ctx, x, t)
}

func (w *wrapper) Arrays(a *Archive) {
	if w.arrays != nil {
		w.arrays(a)
	}
}

func (w *wrapper) Reshape(out *Shape) {
	if w.reshape != nil {
		w.reshape(out)
	}
}

func (w *wrapper) Transform(ctx context.Context, x Items) (Items, error) { return w.transform(ctx, x) }

func (w *wrapper) Score(ctx context.Context, dst *mat.Dense, x Items) ([]int, error) {
	return w.score(ctx, dst, x)
}

func (w *wrapper) Meaning() string { return w.meaning }

// asSets, asMatrices and asVectors turn the results of a function into those of a Transform.
func asSets(x spd.Sets, err error) (Items, error)              { return Items{Sets: x}, err }
func asMatrices(x linalg.Collection, err error) (Items, error) { return Items{SPD: x}, err }
func asVectors(x *mat.Dense, err error) (Items, error)         { return Items{Vectors: x}, err }
