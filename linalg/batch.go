package linalg

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/memory"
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
	need(n >= 0 && d > 0 && len(data) == n*d*d)
	b := &Batch{n: n, d: d, data: data}
	var bad *MatrixError
	for i := range n {
		a := b.item(i)
		finite, exact := inspect(a, d)
		if finite && exact {
			continue
		}
		var p, q int
		if finite {
			var found bool
			if p, q, found = argument.Asymmetry(a, d); !found {
				continue
			}
		}
		if bad == nil {
			if bad = (&MatrixError{Index: i, Err: ErrNotSymmetric}); finite {
				bad.Detail = fmt.Sprintf("entry (%d, %d) is %g and entry (%d, %d) is %g", p, q, a[p*d+q], q, p, a[q*d+p])
			} else {
				at := slices.IndexFunc(a, func(x float64) bool { return math.IsNaN(0 * x) })
				bad.Err, bad.Detail = ErrNotFinite, fmt.Sprintf("entry (%d, %d) is %g", at/d, at%d, a[at])
			}
		}
		bad.Indices = append(bad.Indices, i)
	}
	if bad != nil {
		return b, bad
	}
	return b, nil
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

// inspect reports whether a d×d matrix is finite, and exactly symmetric.
func inspect(a []float64, d int) (finite, exact bool) {
	// Without their sign, floats order as their bits do, with Inf and NaN on top.
	var most, gap uint64
	for i := range d {
		for j := i; j < d; j++ {
			x, y := math.Float64bits(a[i*d+j]), math.Float64bits(a[j*d+i])
			most, gap = max(most, x<<1, y<<1), gap|(x^y)
		}
	}
	return most < 0x7ff<<53, gap == 0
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

func (b *Batch) view(i int) view { return matrix(b.d, b.d, b.d, b.item(i)) }
