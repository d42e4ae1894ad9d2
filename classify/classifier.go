package classify

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify/kernel"
	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// The causes that the package's errors wrap, besides those of package linalg.
var (
	// ErrOption is for an option or argument outside its range.
	ErrOption = argument.ErrOption
	// ErrLabels is for a number of labels other than that of the matrices.
	ErrLabels = argument.ErrLabels
	// ErrOneClass is for labels of fewer than two classes.
	ErrOneClass = kernel.ErrOneClass
	// ErrInseparable is CDL's for classes whose mean logarithms all coincide.
	ErrInseparable = kernel.ErrInseparable
	// ErrDim is for matrices of another order than those of the training.
	ErrDim = argument.ErrDim
)

// Classifier is what the Fit functions for matrices return. It is immutable
// and safe for concurrent use, and runs on the engine that it was fitted with.
type Classifier interface {
	// Classes returns the distinct training labels, ascending.
	Classes() []int
	// Dim returns the order of the matrices.
	Dim() int
	// Predict returns a label for each matrix of x.
	Predict(ctx context.Context, x linalg.Collection) ([]int, error)
	// Scores sets dst to a row for each matrix of x and a column for each of
	// Classes, and returns what Predict would. No class scores higher than the
	// predicted one. An empty dst is resized; one of the wrong shape panics.
	Scores(ctx context.Context, dst *mat.Dense, x linalg.Collection) ([]int, error)
}

// base is the part that all classifiers share.
type base struct {
	engine   *kernels.Engine
	classes  []int
	dim      int
	width    int  // about how many numbers evaluate holds for each matrix, beside the matrix
	takeLogs bool // evaluate is given the logarithms of the matrices
	// evaluate fills scores, which has the right shape, and returns the labels.
	evaluate func(ctx context.Context, w *linalg.Workspace, scores *mat.Dense, x linalg.Collection) ([]int, error)
}

// Classes returns the distinct training labels, ascending.
func (b *base) Classes() []int { return slices.Clone(b.classes) }

// Dim returns the order of the matrices.
func (b *base) Dim() int { return b.dim }

// Predict returns a label for each matrix of x.
func (b *base) Predict(ctx context.Context, x linalg.Collection) ([]int, error) {
	return b.Scores(ctx, new(mat.Dense), x)
}

// Scores sets dst to a row for each matrix of x and a column for each class, and
// returns what Predict would. An empty dst is resized.
func (b *base) Scores(ctx context.Context, dst *mat.Dense, x linalg.Collection) ([]int, error) {
	// Blocks of about 128 MB bound the memory, however many matrices there are.
	return b.scoreBlocks(ctx, dst, x, max(128, 1<<24/(b.dim*b.dim+b.width)))
}

func (b *base) scoreBlocks(ctx context.Context, dst *mat.Dense, x linalg.Collection, block int) ([]int, error) {
	n, c := argument.Len(x), len(b.classes)
	if n == 0 {
		return nil, ctx.Err()
	}
	if err := b.checkDim(x.Dim()); err != nil {
		return nil, err
	}
	if err := resize(dst, n, c); err != nil {
		return nil, err
	}
	labels := make([]int, 0, n)
	err := linalg.With(b.engine, func(w *linalg.Workspace) error {
		for lo := 0; lo < n; lo += block {
			hi := min(lo+block, n)
			scores := dst.Slice(lo, hi, 0, c).(*mat.Dense)
			var part []int
			var err error
			some := x.Range(lo, hi)
			if b.takeLogs {
				some, err = w.ApplyAll(ctx, linalg.Log, some)
			}
			if err == nil {
				part, err = b.evaluate(ctx, w, scores, some)
			}
			if err == nil {
				err = checkFinite(scores, linalg.ErrOverflow)
			}
			if err != nil {
				return linalg.Renumber(err, func(i int) int { return lo + i })
			}
			labels = append(labels, part...)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return labels, nil
}

// resize gives an empty table of scores its shape, if there is room for it.
func resize(dst *mat.Dense, items, classes int) error {
	if err := memory.Check("the scores of every item in every class", items, classes); err != nil && dst.IsEmpty() {
		return err
	}
	mats.Resize(dst, items, classes)
	return nil
}

func (b *base) checkDim(d int) error {
	if d != b.Dim() {
		return fmt.Errorf("%w: got %[2]d×%[2]d, but the classifier was fitted to %[3]d×%[3]d", ErrDim, d, b.Dim())
	}
	return nil
}

func checkLabels(n int, labels []int) error {
	if err := argument.Labels(n, labels); err != nil {
		return err
	}
	if n == 0 || slices.Min(labels) == slices.Max(labels) {
		return ErrOneClass
	}
	return nil
}

// checkFinite blames cause on the matrix of the first row that is not finite.
func checkFinite(m *mat.Dense, cause error) error {
	if i, _ := mats.NotFinite(m); i >= 0 {
		return &linalg.MatrixError{Index: i, Indices: []int{i}, Err: cause}
	}
	return nil
}

// softmax replaces x by eˣ/Σeˣ, and returns the logarithm of the largest result,
// which stays accurate when that is near 1.
func softmax(x []float64) float64 {
	top := floats.MaxIdx(x)
	shift, rest := x[top], 0.0
	for i, v := range x {
		if x[i] = math.Exp(v - shift); i != top {
			rest += x[i]
		}
	}
	floats.Scale(1/(1+rest), x)
	return -math.Log1p(rest)
}
