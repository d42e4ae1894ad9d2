package argument

import (
	"math"
	"slices"
)

// rounding says how much asymmetry a format of the given bits explains in a d×d matrix: a share of
// each entry's own scale, and a share of the largest entry. Float64's admits matrices that were
// stored in float32, and float32's admits products such as W·C·W that were computed in it.
func rounding(bits, d int) (own, ofLargest float64) {
	switch bits {
	case 32:
		return min(float64(d+64)*0x1p-17, 0x1p-7), 0x1p-19
	case 16:
		return 0x1p-6, 0x1p-9
	}
	return 1e-6, 0x1p-46
}

// Asymmetry finds an entry (i, j), i < j, of the finite d×d matrix a that differs
// from its mirror image by more than rounding to a float of so many bits explains.
//
// The gap is measured against √(aᵢᵢ·aⱼⱼ), which does not depend on the units of the
// rows. That bounds the entry only if the matrix is semidefinite. In one that plainly
// is not, the largest entries of the two rows stand in for the diagonal. A row that is all
// rounding of the largest entry, as an exact measurement leaves in a covariance, may be anything.
func Asymmetry[T float64 | uint8](a []T, d, bits int) (i, j int, found bool) {
	size := func(i, j int) float64 { return math.Abs(float64(a[i*d+j])) }
	tolerance, ofLargest := rounding(bits, d)
	var rows []float64 // the largest entry of each
	var floor float64
	var semidefinite bool
	for i := range d {
		for j := i + 1; j < d; j++ {
			if a[i*d+j] == a[j*d+i] {
				continue
			}
			gap := math.Abs(float64(a[i*d+j]) - float64(a[j*d+i]))
			if gap <= tolerance*math.Sqrt(size(i, i))*math.Sqrt(size(j, j)) {
				continue
			}
			if rows == nil {
				rows, semidefinite = make([]float64, d), looksSemidefinite(a, d)
				for at, x := range a {
					rows[at/d] = max(rows[at/d], math.Abs(float64(x)))
				}
				floor = ofLargest * slices.Max(rows)
			}
			if semidefinite {
				// A gap far under that rounding is not made by it, but belongs to rows in a small unit.
				inSmallUnit := gap < 0x1p-26*floor && size(i, i) > 0 && size(j, j) > 0
				found = inSmallUnit || gap > floor || min(rows[i], rows[j]) > floor
			} else {
				found = gap > tolerance*math.Sqrt(rows[i])*math.Sqrt(rows[j])+floor
			}
			if found {
				return i, j, true
			}
		}
	}
	return 0, 0, false
}

// looksSemidefinite reports whether every 2×2 principal minor allows it, on the
// kinder of its two entries off the diagonal.
func looksSemidefinite[T float64 | uint8](a []T, d int) bool {
	for i := range d {
		for j := range i + 1 {
			entry := min(math.Abs(float64(a[i*d+j])), math.Abs(float64(a[j*d+i])))
			if !(entry <= 1.001*math.Sqrt(float64(a[i*d+i]))*math.Sqrt(float64(a[j*d+j]))) {
				return false
			}
		}
	}
	return true
}
