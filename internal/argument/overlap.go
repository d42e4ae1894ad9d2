package argument

import "unsafe"

const overlapping = "spdkit: the destination overlaps a source without being the same"

// Apart panics if dst and src share any element.
func Apart(dst, src []float64) {
	if len(dst) > 0 && len(src) > 0 {
		if at := offset(dst, src); -len(src) < at && at < len(dst) {
			panic(overlapping)
		}
	}
}

// SameOrApart is Apart, but lets dst be src.
func SameOrApart(dst, src []float64) {
	if len(dst) != len(src) || unsafe.SliceData(dst) != unsafe.SliceData(src) {
		Apart(dst, src)
	}
}

// SquaresSameOrApart is SameOrApart for square matrices of orders m and n with row
// strides. Two blocks of one larger matrix may interleave without overlapping.
func SquaresSameOrApart(dst []float64, m, dstStride int, src []float64, n, srcStride int) {
	dst, src = dst[:(m-1)*dstStride+m], src[:(n-1)*srcStride+n]
	if dstStride == srcStride {
		if column := (offset(dst, src)%dstStride + dstStride) % dstStride; column >= m && column+n <= dstStride {
			return
		}
	}
	SameOrApart(dst, src)
}

// offset returns how many elements after the start of a that of b lies.
func offset(a, b []float64) int {
	return int(uintptr(unsafe.Pointer(&b[0]))-uintptr(unsafe.Pointer(&a[0]))) / 8
}
