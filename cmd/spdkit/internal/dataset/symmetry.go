package dataset

import (
	"fmt"
	"math"

	"github.com/spdkit/spdkit/internal/format/array"
)

// symmetryTolerance bounds |aij − aji| relative to a matrix's largest entry. It
// allows for matrices computed in single precision.
const symmetryTolerance = 1e-6

// checkSymmetry names the first of some consecutive d×d matrices that is not
// symmetric.
func checkSymmetry[T float64 | uint8](values []T, d int) error {
	for item := range len(values) / (d * d) {
		m := values[item*d*d:][:d*d]
		gap, row, col := 0.0, 0, 0
		for i := 1; i < d; i++ {
			for j := range i {
				if g := math.Abs(float64(m[i*d+j]) - float64(m[j*d+i])); g > gap {
					gap, row, col = g, j, i
				}
			}
		}
		if gap == 0 {
			continue
		}
		largest := 0.0
		for _, v := range m {
			if v := math.Abs(float64(v)); v > largest {
				largest = v
			}
		}
		if gap <= symmetryTolerance*largest {
			continue
		}
		what := "is not symmetric"
		if len(values) > d*d {
			what = fmt.Sprintf("has a matrix, item %d, that is not symmetric", item)
		}
		return fmt.Errorf("%s: entries [%d,%d] and [%d,%d] differ by %.3g", what, row, col, col, row, gap)
	}
	return nil
}

// checkStack is checkSymmetry for an n×d×d array, without widening its bytes.
func checkStack(a *array.Array) error {
	if a.Byte != nil {
		return checkSymmetry(a.Byte, a.Shape[2])
	}
	return checkSymmetry(a.Float, a.Shape[2])
}

// symmetricInFront reports whether a d×d×n array is n symmetric matrices.
func symmetricInFront(a *array.Array) bool {
	d, n := a.Shape[0], a.Shape[2]
	m := make([]float64, d*d)
	for item := range n {
		for i := range m {
			if a.Byte != nil {
				m[i] = float64(a.Byte[i*n+item])
			} else {
				m[i] = a.Float[i*n+item]
			}
		}
		if checkSymmetry(m, d) != nil {
			return false
		}
	}
	return true
}
