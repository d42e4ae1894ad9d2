package kernels

import (
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/micro"
)

// part says which elements of a view exist.
type part int8

const (
	whole part = 0
	upper part = 1
	lower part = -1
)

// Matrix is a view of a row-major array. Making one copies and allocates
// nothing.
type Matrix struct {
	data       []float64
	rows, cols int // as seen, after any transposition
	stride     int
	trans      bool
	part       part
}

// View returns the rows×cols matrix whose element (i, j) is data[i·stride+j].
func View(rows, cols, stride int, data []float64) Matrix {
	if rows < 0 || cols < 0 || stride < cols || rows > 0 && cols > 0 && len(data) < (rows-1)*stride+cols {
		panic(mat.ErrShape)
	}
	return Matrix{data: data, rows: rows, cols: cols, stride: stride}
}

// ViewOf returns a view of m's elements.
func ViewOf(m *mat.Dense) Matrix {
	raw := m.RawMatrix()
	return View(raw.Rows, raw.Cols, raw.Stride, raw.Data)
}

// Dims returns the number of rows and columns.
func (m Matrix) Dims() (rows, cols int) { return m.rows, m.cols }

// T returns the transpose of m. A transposed view can be read, but cannot be a
// destination.
func (m Matrix) T() Matrix {
	m.rows, m.cols, m.trans, m.part = m.cols, m.rows, !m.trans, -m.part
	return m
}

// Upper returns the elements (i, j) of m with j ≥ i. As an input the rest count
// as zero, whatever they hold; as a destination they are left alone.
func (m Matrix) Upper() Matrix {
	m.part = upper
	return m
}

// Lower returns the elements (i, j) of m with j ≤ i, for use as an input.
func (m Matrix) Lower() Matrix {
	m.part = lower
	return m
}

// Slice returns all of rows i0 to i1−1 and columns j0 to j1−1.
func (m Matrix) Slice(i0, i1, j0, j1 int) Matrix {
	if i0 < 0 || i1 < i0 || i1 > m.rows || j0 < 0 || j1 < j0 || j1 > m.cols {
		panic(mat.ErrIndexOutOfRange)
	}
	if i0 < i1 && j0 < j1 {
		m.data = m.from(i0, j0)
	}
	m.rows, m.cols, m.part = i1-i0, j1-j0, whole
	return m
}

// Row returns the storage of row i of a view that is not transposed.
func (m Matrix) Row(i int) []float64 {
	if m.trans || uint(i) >= uint(m.rows) {
		panic(mat.ErrRowAccess)
	}
	if m.cols == 0 {
		return nil
	}
	return m.data[i*m.stride:][:m.cols]
}

// Storage returns the array behind m and its stride, whether or not m is transposed.
func (m Matrix) Storage() (data []float64, stride int) { return m.data, m.stride }

// steps returns the distances in data between rows and between columns.
func (m *Matrix) steps() (row, col int) {
	if m.trans {
		return 1, m.stride
	}
	return m.stride, 1
}

// from returns the data from element (i, j) on.
func (m *Matrix) from(i, j int) []float64 {
	row, col := m.steps()
	return m.data[i*row+j*col:]
}

// span returns the columns below n that exist in row i of a matrix of part p.
func (p part) span(i, n int) (lo, hi int) {
	switch p {
	case upper:
		return min(i, n), n
	case lower:
		return 0, min(i+1, n)
	}
	return 0, n
}

func (m *Matrix) operand() micro.Operand {
	return micro.Operand{Data: m.data, Stride: m.stride, Trans: m.trans}
}

// mustTake panics unless m can be a rows×cols destination.
func (m *Matrix) mustTake(rows, cols int) {
	if m.trans || m.part == lower {
		panic("kernels: a transposed or lower triangular view cannot be a destination")
	}
	need(m.rows == rows && m.cols == cols)
}

func need(shapesFit bool) {
	if !shapesFit {
		panic(mat.ErrShape)
	}
}
