package classify

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify/kernel"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Linear is a classifier of vectors whose scores are probabilities: the softmax of an affine map. It is safe for concurrent use.
type Linear struct {
	Engine  *kernels.Engine // nil means the default
	Classes []int           // the label of each output
	kernel.Map
}

// Scores sets dst, which is resized if it is empty, to a row for each row of x and a column for
// each class. It returns the labels that score highest.
func (c *Linear) Scores(ctx context.Context, dst, x *mat.Dense) (labels []int, err error) {
	if err := checkVectors(x, c.Coef.RawMatrix().Rows); err != nil {
		return nil, err
	}
	if err := resize(dst, x.RawMatrix().Rows, len(c.Classes)); err != nil {
		return nil, err
	}
	err = linalg.With(c.Engine, func(w *linalg.Workspace) error {
		for i := range x.RawMatrix().Rows {
			dst.SetRow(i, c.Offset)
		}
		w.Kernels().Mul(kernels.ViewOf(dst), 1, kernels.ViewOf(x), kernels.ViewOf(c.Coef), 1)
		return cmp.Or(checkFinite(dst, linalg.ErrOverflow), ctx.Err())
	})
	if err != nil {
		return nil, err
	}
	labels = mats.Best(dst, c.Classes) // Close outputs may round to equal probabilities.
	for i := range labels {
		softmax(dst.RawRowView(i))
	}
	return labels, nil
}

func checkVectors(x *mat.Dense, length int) error {
	if _, d := x.Dims(); d != length {
		return fmt.Errorf("%w: the vectors have %d values, but the classifier was fitted to %d", ErrDim, d, length)
	}
	return checkFinite(x, linalg.ErrNotFinite)
}

// labelled is checked training vectors.
type labelled struct {
	x              *mat.Dense // a centred copy
	mean           []float64
	classes, index []int
	weights        []float64 // of the items
}

// withLabelled lends fit the training data. Balanced weights give every class the same total.
func withLabelled(x *mat.Dense, labels []int, balanced bool, e *kernels.Engine, fit func(*linalg.Workspace, labelled) error) error {
	n, d := x.Dims()
	if err := cmp.Or(checkLabels(n, labels), checkVectors(x, d), memory.Check("learning from the vectors", 4, n, d)); err != nil {
		return err
	}
	t := labelled{x: mat.DenseCopyOf(x), weights: slices.Repeat([]float64{1}, n)}
	t.classes, t.index = partition.Classes(labels)
	for i, members := 0, partition.Members(labels); i < n && balanced; i++ {
		t.weights[i] = float64(n) / float64(len(members)*len(members[t.index[i]]))
	}
	return linalg.With(e, func(w *linalg.Workspace) error {
		t.mean = mats.Centre(w.Kernels(), kernels.ViewOf(t.x))
		return fit(w, t)
	})
}

// linear returns the probabilities softmax(W·(x − mean) + b), for a W of classes × features.
func (t labelled) linear(w *linalg.Workspace, e *kernels.Engine, weights *mat.Dense, b []float64) *Linear {
	for class := range b {
		b[class] -= w.Kernels().Dot(weights.RawRowView(class), t.mean)
	}
	return &Linear{e, t.classes, kernel.Map{Coef: mat.DenseCopyOf(weights.T()), Offset: b}}
}

func checkCost(c float64) error {
	if !(c >= 0) || math.IsInf(c, 0) {
		return fmt.Errorf("%w: C is %g, but must be finite and not negative", ErrOption, c)
	}
	return nil
}
