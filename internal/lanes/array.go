package lanes

import (
	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/kernels"
)

// Array is a matrix, a vector or a number for each item. Element (p, q) of item i is
// Data[i·Step + p·Stride + q].
type Array struct {
	Data               []float64
	Rows, Cols, Stride int
	Step               int   // 0 if all the items share one value
	Index              []int // if it is not nil, item i is the one at Index[i]
	Precision          single.Precision
}

// Of returns the rows×cols matrices that follow each other in data. If there is only one,
// all the items share it.
func Of(rows, cols int, data []float64) Array {
	a := Array{Data: data, Rows: rows, Cols: cols, Stride: cols}
	if len(data) > rows*cols {
		a.Step = rows * cols
	}
	return a
}

// Numbers returns a number for each item, or one for all.
func Numbers(data []float64) Array { return Of(1, 1, data) }

// Shared returns one matrix, which is not transposed, for all the items.
func Shared(m kernels.Matrix) (a Array) {
	a.Rows, a.Cols = m.Dims()
	a.Data, a.Stride = m.Storage()
	return a
}

// Listed returns the array whose item i is a's item index[i].
func (a Array) Listed(index []int) Array {
	a.Index = index
	return a
}

func (a *Array) from(i int) []float64 {
	if a.Index != nil {
		i = a.Index[i]
	}
	return a.Data[i*a.Step:]
}

// At returns item i, which is empty if the array is.
func (a *Array) At(i int) kernels.Matrix {
	if a.Data == nil {
		return kernels.Matrix{}
	}
	return kernels.View(a.Rows, a.Cols, a.Stride, a.from(i))
}

// Run returns the numbers of count items from first on, if they lie in one piece, and otherwise nil.
func (a *Array) Run(first, count int) []float64 {
	size := a.Rows * a.Cols
	if !a.packed() || count > 1 && (a.Index != nil || a.Step != size) {
		return nil
	}
	return a.from(first)[:count*size]
}

// packed reports whether each item lies in one piece.
func (a *Array) packed() bool { return a.Stride == a.Cols || a.Rows == 1 }
