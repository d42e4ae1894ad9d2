// Package guard gives tests memory that lies between unreadable pages, so that a
// kernel that strays past an operand crashes. Only Linux has the pages. It also
// adapts the tests to an emulated CPU.
package guard

import "testing"

// Region is room for one operand at a time.
type Region []float64

// New returns a region of at least n > 0 elements that lasts as long as the test.
func New(t testing.TB, n int) Region { return mapped(t, n+slack()) }

// Place copies x against the page before the region if n is odd, and against the
// page after it otherwise, and returns the copy.
func (r Region) Place(x []float64, n int) []float64 {
	end := len(r) - slack()
	placed := r[end-len(x) : end : end]
	if n%2 == 1 {
		placed = r[:len(x):len(x)]
	}
	copy(placed, x)
	return placed
}
