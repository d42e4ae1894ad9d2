package fixedrank

import "fmt"

// Geometry is a way to measure steps among the matrices of rank r.
type Geometry int

const (
	// Flat writes W = G·Gᵀ and moves G in the Euclidean metric.
	Flat Geometry = iota
	// Polar writes W = U·R·Rᵀ·Uᵀ. It moves the orthonormal U in the Stiefel
	// metric at a rate λ, and R·Rᵀ in the affine-invariant one at a rate 1 − λ.
	Polar
)

// String returns "flat" or "polar".
func (g Geometry) String() string {
	switch g {
	case Flat:
		return "flat"
	case Polar:
		return "polar"
	}
	return fmt.Sprintf("Geometry(%d)", int(g))
}

// lambda checks g and the option λ, and returns λ or its default.
func (g Geometry) lambda(option *float64) (float64, error) {
	switch {
	case g != Flat && g != Polar:
		return 0, fmt.Errorf("%w: the geometry must be Flat or Polar, not %v", ErrOption, g)
	case option == nil:
		return 0.5, nil
	case !(*option >= 0 && *option <= 1):
		return 0, fmt.Errorf("%w: lambda must be from 0 to 1, not %g", ErrOption, *option)
	}
	return *option, nil
}

// Relation is how a prediction ŷ should stand to its target y. An inequality
// that holds has no loss.
type Relation int

// The relations ŷ = y, ŷ ≤ y and ŷ ≥ y.
const (
	Equal Relation = iota
	AtMost
	AtLeast
)

// residual returns the e whose loss is e²/2.
func (r Relation) residual(prediction, target float64) float64 {
	switch r {
	case Equal:
		return prediction - target
	case AtMost:
		return max(prediction-target, 0)
	case AtLeast:
		return min(prediction-target, 0)
	}
	panic("fixedrank: unknown Relation")
}
