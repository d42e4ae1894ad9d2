package dataset

import (
	"fmt"
	"math"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/format/array"
)

// checkSymmetry refuses consecutive d×d matrices of which most are not symmetric,
// and names the first.
func checkSymmetry[T float64 | uint8](values []T, d int) (first error) {
	n, asymmetric := len(values)/(d*d), 0
	for item := range n {
		m := values[item*d*d:][:d*d]
		i, j, found := argument.Asymmetry(m, d)
		if !found {
			if 2*(item+1-asymmetric) >= n {
				break
			}
			continue
		}
		if asymmetric++; first == nil {
			what := "is not symmetric"
			if n > 1 {
				what = fmt.Sprintf("has a matrix, item %d, that is not symmetric", item)
			}
			first = fmt.Errorf("%s: entries [%d,%d] and [%d,%d] differ by %.3g", what, i, j, j, i, math.Abs(float64(m[i*d+j])-float64(m[j*d+i])))
		}
		if 2*asymmetric > n {
			return first
		}
	}
	return nil
}

// checkStack is checkSymmetry for an array that ends in d×d, without widening its bytes.
func checkStack(a *array.Array) error {
	if a.Byte != nil {
		return checkSymmetry(a.Byte, a.Shape[len(a.Shape)-1])
	}
	return checkSymmetry(a.Float, a.Shape[len(a.Shape)-1])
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
