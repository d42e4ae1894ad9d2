package linalg

import (
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/single"
)

// Batch is n symmetric d×d matrices in one row-major n×d×d array, as in NumPy.
type Batch struct {
	n, d      int
	data      []float64
	precision Precision
	logged    bool
}

// MakeBatch returns n zero matrices of order d ≥ 1, to serve as a destination.
func MakeBatch(n, d int) *Batch {
	need(n >= 0 && d > 0)
	memory.Must("a batch of matrices", n, d, d)
	return &Batch{n: n, d: d, data: make([]float64, n*d*d)}
}

// NewBatch returns the n matrices of order d ≥ 1 in data, without copying. Each
// must be finite and symmetric: |aᵢⱼ − aⱼᵢ| ≤ 10⁻⁶·√(aᵢᵢ·aⱼⱼ), where the largest
// entries of the two rows replace the diagonal if the matrix is plainly indefinite.
//
// The error lists those that are not. The batch is returned with it, for a caller
// who goes on and disregards their results.
func NewBatch(n, d int, data []float64) (*Batch, error) {
	b := BatchOn(n, d, data)
	return b, b.checkEntries(0, n)
}

// BatchOn is NewBatch without the check. It is for a destination, or for matrices that were
// computed in a coarser precision: call SetPrecision and then [Workspace.CheckEntries].
func BatchOn(n, d int, data []float64) *Batch {
	need(n >= 0 && d > 0 && len(data) == n*d*d)
	return &Batch{n: n, d: d, data: data}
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

// Len returns the number of matrices.
func (b *Batch) Len() int { return b.n }

// Dim returns the order of the matrices.
func (b *Batch) Dim() int { return b.d }

// Precision returns the format that the matrices came from.
func (b *Batch) Precision() Precision { return b.precision }

// SetPrecision says what format the matrices came from. Slices and selections keep
// it. A batch that receives results goes back to Float64.
func (b *Batch) SetPrecision(p Precision) {
	if p < Float64 || p > Float16 {
		panic("linalg: unknown precision")
	}
	b.precision = p
}

// overwrite checks that b may receive the results for src, and returns it.
func (b *Batch) overwrite(src *Batch) *Batch {
	argument.SameOrApart(b.data, src.data)
	return b
}

// reset describes b after it has received results.
func (b *Batch) reset(logged bool) { b.precision, b.logged = Float64, logged }

// Data returns the array behind b.
func (b *Batch) Data() []float64 { return b.data }

// At returns matrix i, sharing b's storage.
func (b *Batch) At(i int) *mat.SymDense { return mat.NewSymDense(b.d, b.item(i)) }

// Slice returns matrices i to j−1, sharing b's storage.
func (b *Batch) Slice(i, j int) *Batch {
	size := b.d * b.d
	return &Batch{j - i, b.d, b.data[i*size : j*size : len(b.data)], b.precision, b.logged}
}

func (b *Batch) item(i int) []float64 {
	size := b.d * b.d
	return b.data[i*size : (i+1)*size : len(b.data)][:size:size]
}

func (b *Batch) view(i int) view { return square(b.d, b.item(i)) }

type arrays = [3]lanes.Array

// array returns b as an operand.
func (b *Batch) array() lanes.Array {
	a := lanes.Of(b.d, b.d, b.data)
	a.Precision = single.Precision(b.precision)
	return a
}
