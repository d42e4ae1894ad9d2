package linalg

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
)

// symmetryTolerance admits matrices that were computed or stored in float32.
const symmetryTolerance = 1e-6

// Batch is n symmetric d×d matrices in one row-major n×d×d array, as in NumPy.
type Batch struct {
	n, d int
	data []float64
}

// MakeBatch returns n zero matrices of order d ≥ 1, to serve as a destination.
func MakeBatch(n, d int) *Batch {
	need(n >= 0 && d > 0)
	return &Batch{n, d, make([]float64, n*d*d)}
}

// NewBatch returns the n matrices of order d ≥ 1 in data, without copying. Each
// must be finite and symmetric: |aᵢⱼ − aⱼᵢ| ≤ 10⁻⁶·max|a|.
func NewBatch(n, d int, data []float64) (*Batch, error) {
	need(n >= 0 && d > 0 && len(data) == n*d*d)
	for i := range n {
		if err := checkSymmetric(data[i*d*d:][:d*d], d); err != nil {
			return nil, atIndex(err, i)
		}
	}
	return &Batch{n, d, data}, nil
}

// BatchOf copies one or more square matrices of one order into a batch, and
// checks them as NewBatch does. None, or unlike shapes, is a panic.
func BatchOf[M mat.Matrix](matrices ...M) (*Batch, error) {
	need(len(matrices) > 0)
	d, _ := matrices[0].Dims()
	data := make([]float64, len(matrices)*d*d)
	for i, m := range matrices {
		rows, cols := m.Dims()
		need(rows == d && cols == d)
		mat.NewDense(d, d, data[i*d*d:][:d*d]).Copy(m)
	}
	return NewBatch(len(matrices), d, data)
}

func checkSymmetric(a []float64, d int) error {
	// Without their sign, floats order as their bits do, with Inf and NaN on top.
	var most, gap uint64
	for i := range d {
		for j := i; j < d; j++ {
			x, y := a[i*d+j], a[j*d+i]
			most = max(most, math.Float64bits(x)<<1, math.Float64bits(y)<<1)
			gap = max(gap, math.Float64bits(x-y)<<1)
		}
	}
	size, difference := math.Float64frombits(most>>1), math.Float64frombits(gap>>1)
	if !(size <= math.MaxFloat64) {
		return fault(ErrNotFinite)
	}
	if difference <= symmetryTolerance*size {
		return nil
	}
	at := 0
	for math.Abs(a[at]-a[at%d*d+at/d]) != difference {
		at++
	}
	i, j := at/d, at%d
	return &MatrixError{-1, ErrNotSymmetric, fmt.Sprintf("entry (%d, %d) is %g and entry (%d, %d) is %g", i, j, a[at], j, i, a[j*d+i])}
}

// Len returns the number of matrices.
func (b *Batch) Len() int { return b.n }

// Dim returns the order of the matrices.
func (b *Batch) Dim() int { return b.d }

// Data returns the array behind b.
func (b *Batch) Data() []float64 { return b.data }

// At returns matrix i, sharing b's storage.
func (b *Batch) At(i int) *mat.SymDense { return mat.NewSymDense(b.d, b.item(i)) }

// Slice returns matrices i to j−1, sharing b's storage.
func (b *Batch) Slice(i, j int) *Batch {
	size := b.d * b.d
	return &Batch{j - i, b.d, b.data[i*size : j*size : len(b.data)]}
}

func (b *Batch) item(i int) []float64 {
	size := b.d * b.d
	return b.data[i*size : (i+1)*size : len(b.data)][:size:size]
}

func (b *Batch) view(i int) view { return kernels.View(b.d, b.d, b.d, b.item(i)) }
