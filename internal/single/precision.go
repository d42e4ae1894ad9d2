package single

import (
	"math"
	"slices"
)

// Precision is linalg.Precision.
type Precision int8

// The precisions, finest first.
const (
	Float64 Precision = iota
	Float32
	Float16
)

// String returns the name of p's constant in lower case.
func (p Precision) String() string { return [...]string{"float64", "float32", "float16"}[p] }

const epsilon = 0x1p-52

// noise returns the size under which an eigenvalue of an n×n matrix is rounding, given
// its largest eigenvalue and its Frobenius norm. The first term is the eigensolver's.
// Rounding each entry by u moves an eigenvalue by at most u·‖A‖; float32 is allowed four
// roundings, since matrices are often computed in it too.
func (p Precision) noise(n int, most, norm float64) float64 {
	return max(float64(n)*epsilon*most, [...]float64{0, 0x1p-22, 0x1p-11}[p]*norm)
}

// Ceiling is twice the most noise that an n×n matrix with a unit diagonal can have.
func (p Precision) Ceiling(n int) float64 { return 2 * p.noise(n, float64(n), float64(n)) }

// Lift is 1 + τ for the τ under which a negative eigenvalue on a unit diagonal is surely noise.
func (p Precision) Lift(n int) float64 { return 1 + 8*p.noise(n, 1, math.Sqrt(float64(n))) }

// spread summarises the eigenvalues of a matrix.
type spread struct{ least, most, noise float64 }

// spreadOf takes the eigenvalues of an n×n matrix, or at least the distinct ones.
func spreadOf(values []float64, n int, p Precision) spread {
	s := spread{least: slices.Min(values), most: slices.Max(values)}
	size, squares := max(s.most, -s.least), 0.0
	for i := 0; i < len(values) && p != Float64 && size > 0; i++ {
		squares += (values[i] / size) * (values[i] / size)
	}
	s.noise = p.noise(n, 1, math.Sqrt(squares)) * size
	return s
}

// semidefinite allows a singular matrix more rounding than would make it definite.
func (s spread) semidefinite() bool { return s.least >= -16*s.noise }

// DropNoise makes zero the eigenvalues of an n×n matrix that are negative or at float64's own
// noise, if rounding to p explains the negative ones. It reports whether it does.
func DropNoise(values []float64, n int, p Precision) bool {
	if !spreadOf(values, n, p).semidefinite() {
		return false
	}
	dropUpTo(values, spreadOf(values, n, Float64).noise)
	return true
}

func dropUpTo(values []float64, limit float64) {
	for i, v := range values {
		if v <= limit {
			values[i] = 0
		}
	}
}
