// Package kernel learns from inner products alone, with no knowledge of the items behind them:
// discriminant analysis from labels or pairs, partial least squares, and ridge regression.
//
// A Gram matrix is n×n, symmetric and positive semidefinite, with both triangles stored. Labels
// are any ints. Inputs are never modified, and wrong shapes panic.
package kernel

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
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
func (m Map) Apply(w *linalg.Workspace, rows *mat.Dense) *mat.Dense {
	n, _ := rows.Dims()
	out := mat.NewDense(n, len(m.Offset), nil)
	for i := range n {
		out.SetRow(i, m.Offset)
	}
	w.Kernels().Mul(kernels.ViewOf(out), 1, kernels.ViewOf(rows), kernels.ViewOf(m.Coef), 1)
	return out
}

// centred is a Gram matrix K moved to the items' mean and scaled to a mean
// diagonal of 1, so that every threshold on it is relative.
type centred struct {
	n     int
	k     kernels.Matrix // H·K·H/scale, with H = I − 11ᵀ/n
	means []float64      // of K's columns
	scale float64
	noise float64 // eigenvalues of k below this are rounding errors of K
}

// centre centres the Gram matrix of n items.
func centre(gram *mat.Dense, n int) (*centred, error) {
	if r, c := gram.Dims(); r != n || c != n {
		panic(mat.ErrShape)
	}
	g := &centred{n: n, k: mats.Zeros(n, n), means: make([]float64, n)}
	var trace, largest float64
	for i := range n {
		row := gram.RawRowView(i)
		g.means[i] = floats.Sum(row) / float64(n)
		trace += row[i]
		largest = max(largest, row[i])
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
		dst := g.k.Row(i)
		for j, v := range gram.RawRowView(i) {
			dst[j] = (v - (g.means[i] + g.means[j]) + grand) / g.scale
		}
	}
	return g, nil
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
	data := make([]float64, n*n)
	w.Kernels().Copy(kernels.View(n, n, n, data), a.Upper())
	all := make([]float64, n)
	var columns mat.Dense
	if err := w.Eigen(all, &columns, mat.NewSymDense(n, data)); err != nil {
		return nil, kernels.Matrix{}, err
	}
	var values []float64
	for j := n - 1; j >= 0 && len(values) < limit && all[j] > floor; j-- {
		mat.Col(data[len(values)*n:][:n], j, &columns)
		values = append(values, all[j])
	}
	if values == nil {
		return nil, kernels.Matrix{}, ErrInseparable
	}
	return values, kernels.View(len(values), n, n, data), nil
}
