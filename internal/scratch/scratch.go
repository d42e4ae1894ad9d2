// Package scratch lends temporary slices in stack order, so that a repeated
// computation allocates only the first time.
package scratch

import "unsafe"

const cacheLine = 64

// Stack holds one buffer for each depth of borrowing. Its zero value is ready.
type Stack[T float64 | int] struct {
	buffers [][]T
	depth   int
}

// Take returns n elements of arbitrary content that start on a cache line.
func (s *Stack[T]) Take(n int) []T {
	if s.depth == len(s.buffers) {
		s.buffers = append(s.buffers, nil)
	}
	if len(s.buffers[s.depth]) < n {
		s.buffers[s.depth] = Aligned[T](n)
	}
	s.depth++
	return s.buffers[s.depth-1][:n:n]
}

// Zeros is Take with the elements cleared.
func (s *Stack[T]) Zeros(n int) []T {
	x := s.Take(n)
	clear(x)
	return x
}

// Mark returns the position to pass to Release.
func (s *Stack[T]) Mark() int { return s.depth }

// Release takes back every slice lent since mark.
func (s *Stack[T]) Release(mark int) { s.depth = mark }

// Aligned allocates n zeros that start on a cache line.
func Aligned[T float64 | int](n int) []T {
	size := unsafe.Sizeof(T(0))
	x := make([]T, n+int(cacheLine/size))
	skip := int(-uintptr(unsafe.Pointer(&x[0])) % cacheLine / size)
	return x[skip : skip+n]
}
