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

// centred is a Gram matrix K moved to the items' mean and scaled to a mean diagonal of 1, so that
// every threshold on it is relative: K̃ = H·K·H/scale, with H = I − 11ᵀ/n.
type centred struct {
	n     int
	k     kernels.Matrix // K̃ or, if thin is set, the Z of K̃ = Z·Zᵀ
	thin  bool
	means []float64 // of K's columns
	scale float64
	noise float64 // eigenvalues of K̃ below this are rounding errors of K
}

// centreClasses centres the Gram matrix of labelled items, and lists those of each class.
func centreClasses(kw *kernels.Workspace, gram mat.Matrix, labels []int) (g *centred, members [][]int, err error) {
	if members = partition.Members(labels); len(members) < 2 {
		return nil, nil, ErrOneClass
	}
	// PLS holds the most: a residual and a matrix of class sums for each of five folds, and for the whole.
	what := fmt.Sprintf("learning %d classes from %d items", len(members), len(labels))
	if err := memory.Check(what, 8, len(members), len(labels)+len(members)); err != nil {
		return nil, nil, err
	}
	g, err = centre(kw, gram, len(labels))
	return g, members, err
}

// centre centres the Gram matrix of n items.
func centre(kw *kernels.Workspace, gram mat.Matrix, n int) (*centred, error) {
	if r, c := gram.Dims(); r != n || c != n {
		panic(mat.ErrShape)
	}
	f, thin := gram.(factored)
	g := &centred{n: n, thin: thin, means: make([]float64, n)}
	if thin {
		g.k = kernels.ViewOf(mat.DenseCopyOf(f.a))
		kw.MulVec(g.means, kernels.ViewOf(f.a), mats.Centre(kw, g.k))
	} else if err := checkMemory(3, n, n); err != nil {
		return nil, err
	} else {
		g.k = kernels.ViewOf(mat.DenseCopyOf(gram))
		for i := range n {
			g.means[i] = floats.Sum(g.k.Row(i)) / float64(n)
		}
	}
	var trace, largest float64
	for i := range n {
		trace, largest = trace+gram.At(i, i), max(largest, gram.At(i, i))
	}
	grand := floats.Sum(g.means) / float64(n)
	g.scale = trace/float64(n) - grand
	if math.IsNaN(g.scale) || math.IsInf(g.scale, 0) {
		return nil, errGramOverflow
	}
	noise := 8 * float64(n) * epsilon * largest
	if g.scale <= noise {
		return nil, ErrInseparable
	}
	g.noise = noise / g.scale
	for i := range n {
		row := g.k.Row(i)
		if thin {
			kw.Scale(row, 1/math.Sqrt(g.scale), row)
			continue
		}
		for j, v := range row {
			row[j] = (v - (g.means[i] + g.means[j]) + grand) / g.scale
		}
	}
	return g, nil
}

// times sets dst = K̃·x.
func (g *centred) times(kw *kernels.Workspace, dst, x []float64) {
	if !g.thin {
		kw.SymMulVec(dst, g.k, x)
		return
	}
	along := make([]float64, len(g.k.Row(0)))
	kw.MulVec(along, g.k.T(), x)
	kw.MulVec(dst, g.k, along)
}

// sums returns, for each list of items, the sum of their rows of K̃.
func (g *centred) sums(kw *kernels.Workspace, lists [][]int) kernels.Matrix {
	sums := mats.Zeros(len(lists), len(g.k.Row(0)))
	for c, items := range lists {
		for _, i := range items {
			kw.AddScaled(sums.Row(c), 1, g.k.Row(i))
		}
	}
	if g.thin {
		return kernels.ViewOf(mats.Product(kw, sums, g.k.T()))
	}
	return sums
}

// spectrum is K̃ = V·Λ·Vᵀ, without the eigenvalues that are noise.
type spectrum struct {
	values []float64
	axes   kernels.Matrix // Vᵀ
}

func (g *centred) spectrum(w *linalg.Workspace) (s spectrum, err error) {
	if g.thin {
		s.values, s.axes, err = mats.Principal(w, w.Kernels(), g.k.T(), g.noise)
	} else {
		s.values, s.axes, err = eigenAbove(w, g.k, g.noise, g.n)
	}
	return s, err
}

// apply returns rows·f(K̃).
func (s spectrum) apply(kw *kernels.Workspace, rows kernels.Matrix, f func(value float64) float64) kernels.Matrix {
	along := mats.Product(kw, rows, s.axes.T())
	along.Apply(func(_, j int, v float64) float64 { return f(s.values[j]) * v }, along)
	return kernels.ViewOf(mats.Product(kw, kernels.ViewOf(along), s.axes))
}

// mapOf returns the Map that gives rows·k̃ for an item's centred, scaled kernel
// values k̃. It overwrites rows.
func (g *centred) mapOf(kw *kernels.Workspace, rows kernels.Matrix) Map {
	outputs, _ := rows.Dims()
	m := Map{Coef: mat.NewDense(g.n, outputs, nil), Offset: make([]float64, outputs)}
	for j := range outputs {
		row := rows.Row(j)
		subtractMean(row)
		kw.Scale(row, 1/g.scale, row)
		m.Offset[j] = -kw.Dot(row, g.means)
	}
	kw.Copy(kernels.ViewOf(m.Coef), rows.T())
	return m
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
