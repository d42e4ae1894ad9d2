package linalg

import "github.com/spdkit/spdkit/internal/single"

// Precision is the format in which matrices were stored before they became float64. It decides
// what is refused, and never changes a value. A matrix that is singular at that precision counts
// as singular, however it was rounded, and one that is semidefinite but for that rounding counts
// as semidefinite.
type Precision int

// The precisions, finest first.
const (
	Float64 Precision = iota
	Float32
	Float16
)

// String returns the name of p's constant in lower case.
func (p Precision) String() string { return single.Precision(p).String() }

const epsilon = 0x1p-52
