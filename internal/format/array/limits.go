package array

import (
	"fmt"
	"math"
	"slices"
)

// Limits on input. They lie above real use, and let a reader refuse an absurd
// header before allocating anything.
const (
	MaxDims      = 32                            // axes of an array
	MaxValues    = min(1<<31-1, math.MaxInt/8)   // values in a variable or a folder, once decompressed
	MaxItems     = 1 << 24                       // strings or cells in a variable
	MaxTextBytes = min(1<<30, math.MaxInt/8)     // a text table, or the strings of a variable
	MaxPixels    = min(1<<27, math.MaxInt/(4*8)) // pixels of one image
	MaxNesting   = 16                            // depth of MATLAB structs
	MaxVariables = 1 << 16                       // variables and struct fields in a file

	// MaxInflation bounds how much DEFLATE data can expand (258 bytes from two
	// bits), so a larger claim is false.
	MaxInflation = 1032
)

// Count returns the number of values in an array of the given shape, or an
// error if the shape is negative or beyond the limits.
func Count(shape []int) (int, error) {
	if len(shape) > MaxDims {
		return 0, fmt.Errorf("has %d axes; the limit is %d", len(shape), MaxDims)
	}
	n := 1
	for _, side := range shape {
		if side < 0 {
			return 0, fmt.Errorf("has the impossible shape %s", FormatShape(shape))
		}
		// Empty axes count as 1, so that no product of some axes overflows.
		if side > MaxValues/n {
			return 0, fmt.Errorf("has the shape %s; the limit is %d values", FormatShape(shape), MaxValues)
		}
		n *= max(side, 1)
	}
	if slices.Contains(shape, 0) {
		return 0, nil
	}
	return n, nil
}
