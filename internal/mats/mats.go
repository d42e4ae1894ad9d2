// Package mats holds the small matrix operations that the learners share. Unlike
// those of kernels and linalg, they allocate their results.
package mats

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Zeros returns a new matrix. Unlike a mat.Dense, it may have no rows or columns.
func Zeros(rows, cols int) kernels.Matrix {
	return kernels.View(rows, cols, cols, make([]float64, rows*cols))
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

// Spectrum returns the eigenvalues of the symmetric matrix in the upper
// triangle of a, largest first, and its eigenvectors as rows. The entry of
// greatest magnitude in each is positive, so that back ends agree on signs.
func Spectrum(w *linalg.Workspace, a *mat.Dense) ([]float64, *mat.Dense, error) {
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
