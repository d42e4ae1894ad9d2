// Package mats holds the small matrix operations that the learners share. Unlike
// those of kernels and linalg, they allocate their results.
package mats

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/kernels"
)

// Zeros returns a new matrix. Unlike a mat.Dense, it may have no rows or columns.
func Zeros(rows, cols int) kernels.Matrix {
	memory.Must("a matrix", rows, cols)
	return kernels.View(rows, cols, cols, make([]float64, rows*cols))
}

// Resize gives an empty destination its shape, and panics if it has another.
func Resize(dst *mat.Dense, rows, cols int) {
	if dst.IsEmpty() {
		memory.Must("a table of results", rows, cols)
		dst.ReuseAs(rows, cols)
	}
	if r, c := dst.Dims(); r != rows || c != cols {
		panic(mat.ErrShape)
	}
}

// Trace returns tr A.
func Trace(a kernels.Matrix) (sum float64) {
	d, _ := a.Dims()
	for i := range d {
		sum += a.Row(i)[i]
	}
	return sum
}

// AddDiagonal sets A += x·I.
func AddDiagonal(a kernels.Matrix, x float64) {
	d, _ := a.Dims()
	for i := range d {
		a.Row(i)[i] += x
	}
}

// Inner returns Σ aᵢⱼ·bᵢⱼ.
func Inner(w *kernels.Workspace, a, b kernels.Matrix) (sum float64) {
	rows, _ := a.Dims()
	for i := range rows {
		sum += w.Dot(a.Row(i), b.Row(i))
	}
	return sum
}

// Eye returns the first rows of the identity matrix of order cols.
func Eye(rows, cols int) *mat.Dense {
	m := mat.NewDense(rows, cols, nil)
	for i := range rows {
		m.Set(i, i, 1)
	}
	return m
}

// Product returns A·B in a new matrix.
func Product(w *kernels.Workspace, a, b kernels.Matrix) *mat.Dense {
	rows, _ := a.Dims()
	_, cols := b.Dims()
	c := mat.NewDense(rows, cols, nil)
	w.Mul(kernels.ViewOf(c), 1, a, b, 0)
	return c
}

// Sub returns a copy of the given rows and columns of m. Neither list may be empty.
func Sub(m *mat.Dense, rows, cols []int) *mat.Dense {
	out := mat.NewDense(len(rows), len(cols), nil)
	for i, r := range rows {
		dst, src := out.RawRowView(i), m.RawRowView(r)
		for j, c := range cols {
			dst[j] = src[c]
		}
	}
	return out
}

// Rows returns a copy of the given rows of m.
func Rows(m *mat.Dense, rows []int) *mat.Dense {
	out := mat.NewDense(len(rows), m.RawMatrix().Cols, nil)
	for i, r := range rows {
		out.SetRow(i, m.RawRowView(r))
	}
	return out
}

// Centre subtracts the mean of the rows of x from each, and returns it.
func Centre(w *kernels.Workspace, x kernels.Matrix) (mean []float64) {
	n, d := x.Dims()
	// The mean is taken about the first row, so that a constant column centres to exactly zero.
	first, mean := slices.Clone(x.Row(0)), make([]float64, d)
	for i := range n {
		w.AddScaled(x.Row(i), -1, first)
		w.AddScaled(mean, 1/float64(n), x.Row(i))
	}
	for i := range n {
		w.AddScaled(x.Row(i), -1, mean)
	}
	w.AddScaled(mean, 1, first)
	return mean
}

// Best returns the class of the largest score in each row, the first of equals.
func Best(scores *mat.Dense, classes []int) []int {
	labels := make([]int, scores.RawMatrix().Rows)
	for i := range labels {
		labels[i] = classes[floats.MaxIdx(scores.RawRowView(i))]
	}
	return labels
}

// NotFinite returns the place of the first NaN or infinity in m, or a row of −1.
func NotFinite(m *mat.Dense) (row, col int) {
	for i := range m.RawMatrix().Rows {
		for j, v := range m.RawRowView(i) {
			if v-v != 0 {
				return i, j
			}
		}
	}
	return -1, 0
}

// Roots turns squared distances into distances.
func Roots(m *mat.Dense) error {
	for i := range m.RawMatrix().Rows {
		row := m.RawRowView(i)
		for j, v := range row {
			if row[j] = math.Sqrt(v); !(v <= math.MaxFloat64) {
				return errors.New("the squared distances overflow; scale the data down")
			}
		}
	}
	return nil
}

// Eigensolver is a linalg.Workspace.
type Eigensolver interface {
	Eigen(values []float64, vectors *mat.Dense, a mat.Symmetric) error
}

// Spectrum returns the eigenvalues of the symmetric matrix in the upper
// triangle of a, largest first, and its eigenvectors as rows. The entry of
// greatest magnitude in each is positive, so that back ends agree on signs.
func Spectrum(w Eigensolver, a *mat.Dense) ([]float64, *mat.Dense, error) {
	m, _ := a.Dims()
	ascending := make([]float64, m)
	var columns mat.Dense
	if err := w.Eigen(ascending, &columns, mat.NewSymDense(m, a.RawMatrix().Data)); err != nil {
		return nil, nil, err
	}
	values, rows := make([]float64, m), mat.NewDense(m, m, nil)
	for i := range m {
		values[i] = ascending[m-1-i]
		row := mat.Col(rows.RawRowView(i), m-1-i, &columns)
		if -floats.Min(row) > floats.Max(row) {
			floats.Scale(-1, row)
		}
	}
	return values, rows, nil
}

// Principal returns the eigenvalues of ZᵀZ that exceed floor, largest first, and their eigenvectors
// as rows. It decomposes ZᵀZ or Z·Zᵀ, whichever is smaller.
func Principal(w Eigensolver, k *kernels.Workspace, z kernels.Matrix, floor float64) ([]float64, kernels.Matrix, error) {
	n, d := z.Dims()
	gram, side := mat.NewDense(min(n, d), min(n, d), nil), z
	if n >= d {
		side = z.T()
	}
	k.Gram(kernels.ViewOf(gram), side)
	values, vectors, err := Spectrum(w, gram)
	if err != nil {
		return nil, z, err
	}
	values = slices.DeleteFunc(values, func(v float64) bool { return !(v > floor) })
	rows := kernels.ViewOf(vectors).Slice(0, len(values), 0, min(n, d))
	if n >= d {
		return values, rows, nil
	}
	for i, v := range values {
		k.Scale(rows.Row(i), 1/math.Sqrt(v), rows.Row(i))
	}
	directions := Zeros(len(values), d)
	k.Mul(directions, 1, rows, z, 0)
	return values, directions, nil
}
