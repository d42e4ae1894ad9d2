package argument

import "math"

// symmetryTolerance admits matrices that were computed or stored in float32.
const symmetryTolerance = 1e-6

// Asymmetry finds an entry (i, j), i < j, of the finite d×d matrix a that differs
// from its mirror image by more than rounding.
//
// The gap is measured against √(aᵢᵢ·aⱼⱼ), which does not depend on the units of the
// rows. That bounds the entry only if the matrix is semidefinite. In one that plainly
// is not, the largest entries of the two rows stand in for the diagonal.
func Asymmetry[T float64 | uint8](a []T, d int) (i, j int, found bool) {
	size := func(i, j int) float64 { return math.Abs(float64(a[i*d+j])) }
	var roots []float64 // of the largest entry of each row
	var floor float64
	for i := range d {
		for j := i + 1; j < d; j++ {
			if a[i*d+j] == a[j*d+i] {
				continue
			}
			gap := math.Abs(float64(a[i*d+j]) - float64(a[j*d+i]))
			if gap <= symmetryTolerance*math.Sqrt(size(i, i))*math.Sqrt(size(j, j)) {
				continue
			}
			if roots == nil {
				if looksSemidefinite(a, d) {
					return i, j, true
				}
				roots = make([]float64, d)
				for at, x := range a {
					root := math.Sqrt(math.Abs(float64(x)))
					roots[at/d], floor = max(roots[at/d], root), max(floor, 0x1p-46*root*root)
				}
			}
			if gap > symmetryTolerance*roots[i]*roots[j]+floor {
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
