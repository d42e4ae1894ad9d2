// Package scratch lends temporary slices in stack order, so that a repeated
// computation allocates only the first time.
package scratch

import (
	"unsafe"

	"github.com/spdkit/spdkit/internal/memory"
)

const (
	cacheLine = 64
	// A buffer of largeBytes or more goes on huge pages where the system has them.
	// They spare the TLB, and they spread a buffer evenly over the sets of the L2
	// cache, which small pages do only by luck.
	largeBytes = 256 << 10
	hugePage   = 2 << 20
)

// Stack holds one buffer for each depth of borrowing. Its zero value is ready.
type Stack[T float64 | int] struct {
	buffers [][]T
	depth   int
	spare   []T // the unused end of the last huge page
}

// Take returns n elements of arbitrary content that start on a cache line.
func (s *Stack[T]) Take(n int) []T {
	if s.depth == len(s.buffers) {
		s.buffers = append(s.buffers, nil)
	}
	if len(s.buffers[s.depth]) < n {
		s.buffers[s.depth] = s.allocate(n)
	}
	s.depth++
	return s.buffers[s.depth-1][:n:n]
}

func (s *Stack[T]) allocate(n int) []T {
	size := int(unsafe.Sizeof(T(0)))
	if !hasHugePages || n*size < largeBytes {
		return alignedTo[T](n, cacheLine)
	}
	if n = roundUp(n, cacheLine/size); len(s.spare) < n {
		s.spare = huge[T](n)
	}
	buffer := s.spare[:n]
	s.spare = s.spare[n:]
	return buffer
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
	if hasHugePages && n*int(unsafe.Sizeof(T(0))) >= 4*hugePage { // where the slack is a small share
		return huge[T](n)[:n]
	}
	return alignedTo[T](n, cacheLine)
}

// huge allocates the whole huge pages that hold n zeros.
func huge[T float64 | int](n int) []T {
	size := int(unsafe.Sizeof(T(0)))
	x := alignedTo[T](roundUp(n, hugePage/size), hugePage)
	adviseHuge(unsafe.Slice((*byte)(unsafe.Pointer(&x[0])), len(x)*size))
	return x
}

func alignedTo[T float64 | int](n int, bytes uintptr) []T {
	size := unsafe.Sizeof(T(0))
	x := memory.Make[T]("scratch space", n+int(bytes/size))
	skip := int(-uintptr(unsafe.Pointer(&x[0])) % bytes / size)
	return x[skip : skip+n]
}

func roundUp(a, b int) int { return (a + b - 1) / b * b }
