package array

import (
	"slices"

	"github.com/spdkit/spdkit/internal/memory"
)

// Transpose treats the values as consecutive rows×cols matrices and transposes
// each in place. It leaves Shape for the caller to set.
func (a *Array) Transpose(rows, cols int) {
	if rows <= 1 || cols <= 1 {
		return
	}
	transpose(a.Float, rows, cols)
	transpose(a.Int, rows, cols)
	transpose(a.Byte, rows, cols)
	transpose(a.Text, rows, cols)
}

func transpose[T any](values []T, rows, cols int) {
	if len(values) == 0 {
		return
	}
	old := memory.Make[T]("transposing an array", rows, cols)
	for m := range slices.Chunk(values, rows*cols) {
		copy(old, m)
		for i := range rows {
			for j, v := range old[i*cols:][:cols] {
				m[j*rows+i] = v
			}
		}
	}
}

// ReverseAxes reverses the order of the axes in place, like NumPy's a.T. That
// converts between C and Fortran order.
func (a *Array) ReverseAxes() {
	a.Shape = slices.Clone(a.Shape)
	slices.Reverse(a.Shape)
	rest := a.Len()
	if rest == 0 {
		return
	}
	// Each step brings the fastest axis to the front of those not yet placed.
	for _, side := range a.Shape {
		rest /= side
		a.Transpose(rest, side)
	}
}
