package main

// #include "const.h"
import "C"

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// view returns the caller's array of the given sides.
func view[T any](p unsafe.Pointer, sides ...int) []T {
	size := 1
	for _, side := range sides {
		require(side > 0, "an array is empty: its shape is %v", sides)
		require(side <= math.MaxInt/8/size, "an array of shape %v is too large", sides)
		size *= side
	}
	require(p != nil, "an array is NULL")
	return unsafe.Slice((*T)(p), size)
}

func doubles(p *C.double, sides ...int) []float64 { return view[float64](unsafe.Pointer(p), sides...) }

func table(p *C.double, rows, cols int) *mat.Dense {
	return mat.NewDense(rows, cols, doubles(p, rows, cols))
}

// integers copies n numbers, and gives nil for NULL.
func integers(p *C.int64_t, n int) (values []int) {
	if p != nil {
		for _, v := range view[int64](unsafe.Pointer(p), n) {
			values = append(values, int(v))
		}
	}
	return values
}

func storeIntegers(p *C.int64_t, values []int) {
	dst := view[int64](unsafe.Pointer(p), len(values))
	for i, v := range values {
		dst[i] = int64(v)
	}
}

// destination returns the caller's memory as a batch.
func destination(p *C.double, n, d int) *linalg.Batch {
	return linalg.BatchOn(n, d, doubles(p, n, d, d))
}

// unchecked returns the caller's matrices.
func unchecked(x *C.matrices) *linalg.Batch {
	require(x != nil, "the matrices are NULL")
	b := destination(x.data, int(x.n), int(x.d))
	b.SetPrecision(map[C.int32_t]linalg.Precision{32: linalg.Float32, 16: linalg.Float16}[x.bits])
	return b
}

// batch returns the matrices, if they are finite and symmetric.
func (c call) batch(x *C.matrices) (b *linalg.Batch, err error) {
	b = unchecked(x)
	_, err = c.checkEntries(b)
	return b, err
}

func (c call) checkEntries(b *linalg.Batch) (exact bool, err error) {
	err = c.with(func(w *linalg.Workspace) error {
		exact, err = w.CheckEntries(c, b)
		return err
	})
	return exact, err
}

// batches returns two lots of matrices of one order.
func (c call) batches(a, b *C.matrices) (x, y *linalg.Batch) {
	x = must(c.batch(a))
	y, err := c.batch(b)
	require(x.Dim() == y.Dim(), "the matrices are of unlike orders, %d and %d", x.Dim(), y.Dim())
	return x, must(y, inSecond(err))
}

func (c call) with(f func(w *linalg.Workspace) error) error { return linalg.With(c.engine, f) }

func vectorsOf(x *C.vectors) *mat.Dense {
	require(x != nil, "the vectors are NULL")
	return table(x.data, int(x.n), int(x.d))
}

// strided reads sets where they lie, in either type.
type strided[T float32 | float64] struct {
	c       C.spdkit_sets
	lengths []int
}

func setsOf(x *C.sets) spd.Sets {
	require(x != nil, "the sets are NULL")
	view[byte](x.data, int(x.n), int(x.samples), int(x.features))
	lengths := integers(x.lengths, int(x.n))
	require(!slices.ContainsFunc(lengths, func(n int) bool { return n < 1 || n > int(x.samples) }), "a set's length is not from 1 to %d", x.samples)
	if x.bits == 32 {
		return &strided[float32]{*x, lengths}
	}
	return &strided[float64]{*x, lengths}
}

func (s *strided[T]) Len() int { return int(s.c.n) }

func (s *strided[T]) Dims(i int) (samples, features int) {
	if s.lengths != nil {
		samples = s.lengths[i]
	}
	return cmp.Or(samples, int(s.c.samples)), int(s.c.features)
}

func (s *strided[T]) Set(dst []float64, i int) []float64 {
	n, d := s.Dims(i)
	size := int(unsafe.Sizeof(T(0)))
	first := unsafe.Add(s.c.data, i*size*int(s.c.strides[0]))
	down, across := size*int(s.c.strides[1]), size*int(s.c.strides[2])
	packed := across == size && down == d*size
	if packed && size == 8 {
		return unsafe.Slice((*float64)(first), n*d)
	}
	dst = slices.Grow(dst[:0], n*d)[:n*d]
	if packed {
		for at, v := range unsafe.Slice((*T)(first), n*d) {
			dst[at] = float64(v)
		}
		return dst
	}
	// Four features at a time fill half a cache line of a sample.
	k := 0
	for ; k+4 <= d; k += 4 {
		for j := range n {
			from, to := unsafe.Add(first, j*down+k*across), (*[4]float64)(dst[j*d+k:])
			to[0], to[1] = float64(*(*T)(from)), float64(*(*T)(unsafe.Add(from, across)))
			to[2], to[3] = float64(*(*T)(unsafe.Add(from, 2*across))), float64(*(*T)(unsafe.Add(from, 3*across)))
		}
	}
	for ; k < d; k++ {
		for j := range n {
			dst[j*d+k] = float64(*(*T)(unsafe.Add(first, j*down+k*across)))
		}
	}
	return dst
}
