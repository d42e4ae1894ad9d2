package micro

import "math"

// Reflector overwrites x with the u, u₀ = 1, for which (I − τ·u·uᵀ)·x = β·e₀,
// using a set's Dot and Scale. If x is that already, to within TinySquare, τ is
// 0. The sign of β is opposite to that of x₀, so that x₀ − β cannot cancel.
func Reflector(x []float64, dot func(x, y []float64) float64, scale func(y []float64, alpha float64, x []float64)) (beta, tau float64) {
	head, tail := x[0], x[1:]
	x[0] = 1
	square := dot(tail, tail)
	if !(square > TinySquare) {
		clear(tail)
		return head, 0
	}
	beta = -math.Copysign(math.Sqrt(head*head+square), head)
	scale(tail, 1/(head-beta), tail)
	return beta, (beta - head) / beta
}
