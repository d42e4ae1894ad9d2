// Package kernel learns from inner products alone, with no knowledge of the items behind them:
// discriminant analysis from labels or pairs, partial least squares, and ridge regression.
//
// A Gram matrix is n×n, symmetric and positive semidefinite, with both triangles stored. Labels
// are any ints. Inputs are never modified, and wrong shapes panic.
//
// [Learn] and [LearnLinear] make the Gram matrix of matrices or of vectors. For more items than
// features they never form it, and the learners then take time and memory linear in the items.
package kernel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// The reasons for which there is nothing to learn.
var (
	ErrOneClass     = errors.New("training needs at least two classes")
	ErrInseparable  = errors.New("nothing in the training items tells their classes apart")
	errGramOverflow = errors.New("the inner products of the training items are not finite")
)

const epsilon = 0x1p-52

// Map is the affine function k ↦ Coefᵀ·k + Offset of an item's kernel values k
// against the n training items.
type Map struct {
	Coef   *mat.Dense // n × outputs
	Offset []float64  // one for each output
}

// Apply returns the outputs, a row for each row of kernel values.
func (m Map) Apply(w *linalg.Workspace, rows mat.Matrix) *mat.Dense {
	n, _ := rows.Dims()
	out, coef := mat.NewDense(n, len(m.Offset), nil), m.Coef
	for i := range n {
		out.SetRow(i, m.Offset)
	}
	if f, ok := rows.(factored); ok {
		rows, coef = f.a, mats.Product(w.Kernels(), kernels.ViewOf(f.b).T(), kernels.ViewOf(coef))
	}
	w.Kernels().Mul(kernels.ViewOf(out), 1, kernels.ViewOf(dense(rows)), kernels.ViewOf(coef), 1)
	return out
}

// factored is A·Bᵀ, the inner products of the rows of two matrices, held as those matrices.
type factored struct{ a, b *mat.Dense }

func (f factored) Dims() (r, c int)    { return f.a.RawMatrix().Rows, f.b.RawMatrix().Rows }
func (f factored) At(i, j int) float64 { return floats.Dot(f.a.RawRowView(i), f.b.RawRowView(j)) }
func (f factored) T() mat.Matrix       { return factored{f.b, f.a} }

func dense(m mat.Matrix) *mat.Dense {
	if d, ok := m.(*mat.Dense); ok {
		return d
	}
	return mat.DenseCopyOf(m)
}

// sub returns some rows and columns of a Gram matrix, in its own form.
func sub(gram mat.Matrix, rows, cols []int) mat.Matrix {
	if f, ok := gram.(factored); ok {
		return factored{mats.Rows(f.a, rows), mats.Rows(f.b, cols)}
	}
	return mats.Sub(dense(gram), rows, cols)
}

// principal is n items in their principal coordinates, in which every learner of the package is a linear one.
// Their Gram matrix K is moved to their mean and scaled to a mean diagonal of 1, so that every threshold
// on it is relative: K̃ = H·K·H/scale, with H = I − 11ᵀ/n. Then K̃ = P·Pᵀ, where PᵀP is the diagonal Λ.
type principal struct {
	points kernels.Matrix // P, a row for each item
	values []float64      // Λ, largest first
	means  []float64      // of K's columns
	scale  float64
	noise  float64 // eigenvalues of K̃ below this are rounding errors of K, and are left out
}

// decomposeClasses is decompose for labelled items. It also lists those of each class.
func decomposeClasses(ctx context.Context, w *linalg.Workspace, gram mat.Matrix, labels []int) (g *principal, members [][]int, err error) {
	if members = partition.Members(labels); len(members) < 2 {
		return nil, nil, ErrOneClass
	}
	// PLS holds the most: a residual, class sums and weights for each of five folds.
	what := fmt.Sprintf("learning %d classes from %d items", len(members), len(labels))
	if err := memory.Check(what, 15, len(members), len(labels)+len(members)); err != nil {
		return nil, nil, err
	}
	g, err = decompose(ctx, w, gram, len(labels))
	return g, members, err
}

// decompose finds the principal coordinates of n items from their Gram matrix.
func decompose(ctx context.Context, w *linalg.Workspace, gram mat.Matrix, n int) (_ *principal, err error) {
	if r, c := gram.Dims(); r != n || c != n {
		panic(mat.ErrShape)
	}
	kw, g := w.Kernels(), &principal{means: make([]float64, n)}
	var centred, axes kernels.Matrix // H·K·H, or the Z of H·K·H = Z·Zᵀ; its eigenvectors as rows
	f, thin := gram.(factored)
	if thin {
		centred = kernels.ViewOf(mat.DenseCopyOf(f.a))
		kw.MulVec(g.means, kernels.ViewOf(f.a), mats.Centre(kw, centred))
	} else if err := checkMemory(4, n, n); err != nil {
		return nil, err
	} else {
		centred = kernels.ViewOf(mat.DenseCopyOf(gram))
		g.means = mats.Centre(kw, centred)
		for i := range n {
			subtractMean(centred.Row(i))
		}
	}
	var trace, largest float64
	for i := range n {
		trace, largest = trace+gram.At(i, i), max(largest, gram.At(i, i))
	}
	g.scale = (trace - floats.Sum(g.means)) / float64(n)
	noise := 8 * float64(n) * epsilon * largest
	switch {
	case math.IsNaN(g.scale) || math.IsInf(g.scale, 0):
		err = errGramOverflow
	case g.scale <= noise:
		err = ErrInseparable
	case thin:
		g.values, axes, err = mats.Principal(w, kw, centred.T(), noise)
	default:
		g.values, axes, err = eigenAbove(w, centred, noise, n)
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	floats.Scale(1/g.scale, g.values)
	g.points, g.noise = g.weigh(kw, axes.T(), math.Sqrt), noise/g.scale
	return g, nil
}

// weigh returns rows·f(Λ) in a new matrix.
func (g *principal) weigh(kw *kernels.Workspace, rows kernels.Matrix, f func(value float64) float64) kernels.Matrix {
	n, r := rows.Dims()
	out := mat.NewDense(n, r, nil)
	kw.Copy(kernels.ViewOf(out), rows)
	out.Apply(func(_, j int, v float64) float64 { return f(g.values[j]) * v }, out)
	return kernels.ViewOf(out)
}

// sums returns, for each list of items, the sum of their rows of P.
func (g *principal) sums(kw *kernels.Workspace, lists [][]int) kernels.Matrix {
	sums := mats.Zeros(len(lists), len(g.values))
	for c, items := range lists {
		for _, i := range items {
			kw.AddScaled(sums.Row(c), 1, g.points.Row(i))
		}
	}
	return sums
}

// mapOf returns the Map that gives weights·p, where p = Λ⁻¹·Pᵀ·k̃ are the coordinates of an
// item with the centred, scaled kernel values k̃.
func (g *principal) mapOf(kw *kernels.Workspace, weights kernels.Matrix) Map {
	rows := mats.Product(kw, g.weigh(kw, weights, func(v float64) float64 { return 1 / v / g.scale }), g.points.T())
	offset := make([]float64, rows.RawMatrix().Rows)
	for j := range offset {
		subtractMean(rows.RawRowView(j))
		offset[j] = -kw.Dot(rows.RawRowView(j), g.means)
	}
	return Map{mat.DenseCopyOf(rows.T()), offset}
}

func subtractMean(x []float64) {
	floats.AddConst(-floats.Sum(x)/float64(len(x)), x)
}

// eigenAbove returns the eigenvalues of the upper triangle of a that exceed
// floor, largest first and no more than limit, and their eigenvectors as rows.
// Finding none is ErrInseparable.
func eigenAbove(w *linalg.Workspace, a kernels.Matrix, floor float64, limit int) ([]float64, kernels.Matrix, error) {
	n, _ := a.Dims()
	upper := mat.NewDense(n, n, nil)
	w.Kernels().Copy(kernels.ViewOf(upper), a.Upper())
	values, rows, err := mats.Spectrum(w, upper)
	if err != nil {
		return nil, a, err
	}
	if values = slices.DeleteFunc(values[:min(n, limit)], func(v float64) bool { return !(v > floor) }); len(values) == 0 {
		return nil, a, ErrInseparable
	}
	return values, kernels.ViewOf(rows).Slice(0, len(values), 0, n), nil
}
