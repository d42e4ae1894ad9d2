package linalg

import "math"

// Precision is the format in which matrices were stored before they became float64.
// One that is singular at that precision counts as singular, however it was rounded.
type Precision int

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

// ceiling is twice the most noise that an n×n matrix with a unit diagonal can have.
func (p Precision) ceiling(n int) float64 { return 2 * p.noise(n, float64(n), float64(n)) }

// lift is 1 + τ for the τ under which a negative eigenvalue on a unit diagonal is surely noise.
func (p Precision) lift(n int) float64 { return 1 + 8*p.noise(n, 1, math.Sqrt(float64(n))) }

// spread summarises the eigenvalues of a matrix.
type spread struct{ least, most, noise float64 }

// spreadOf takes the eigenvalues values[0], values[step], … of an n×n matrix.
func spreadOf(values []float64, step, n int, p Precision) spread {
	s := spread{least: values[0], most: values[0]}
	for i := step; i < len(values); i += step {
		s.least, s.most = min(s.least, values[i]), max(s.most, values[i])
	}
	size, squares := max(s.most, -s.least), 0.0
	for i := 0; i < len(values) && p != Float64 && size > 0; i += step {
		squares += (values[i] / size) * (values[i] / size)
	}
	s.noise = p.noise(n, 1, math.Sqrt(squares)) * size
	return s
}

// semidefinite allows a singular matrix more rounding than would make it definite.
func (s spread) semidefinite() bool { return s.least >= -16*s.noise }
