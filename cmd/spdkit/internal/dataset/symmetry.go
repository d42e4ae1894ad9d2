package dataset

import (
	"cmp"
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
		i, j, found := argument.Asymmetry(m, d, 32) // the loosest test of any common format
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
	d := a.Shape[len(a.Shape)-1]
	return cmp.Or(checkSymmetry(a.Byte, d), checkSymmetry(a.Float, d))
}

// symmetricInFront reports whether the values of a d×d×n array are n symmetric matrices.
func symmetricInFront[T float64 | uint8](values []T, d int) bool {
	m, n := make([]T, d*d), len(values)/(d*d)
	for item := range n {
		for i := range m {
			m[i] = values[i*n+item]
		}
		if checkSymmetry(m, d) != nil {
			return false
		}
	}
	return true
}
