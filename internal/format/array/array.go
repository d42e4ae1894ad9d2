// Package array holds the n-dimensional arrays that the file formats exchange,
// and the limits that every reader enforces.
package array

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spdkit/spdkit/internal/memory"
)

// Array is an array in C order (the last index varies fastest). One of the four
// slices holds the values. An empty Shape means a single value.
//
// Readers choose the storage by value, not by the type in the file: Byte when
// every number is whole and from 0 to 255, otherwise Float. Use Floats or Ints
// to get numbers whatever the storage. Writers keep the type they are given.
type Array struct {
	Shape []int
	Float []float64
	Int   []int64
	Byte  []uint8
	Text  []string

	// FloatSize is the bytes of each number in the file, if Float was read from
	// floating point, and otherwise 0.
	FloatSize int
}

// Len returns the number of values held.
func (a *Array) Len() int { return len(a.Float) + len(a.Int) + len(a.Byte) + len(a.Text) }

// Check returns an error unless the shape is within the limits and matches Len.
func (a *Array) Check() error {
	n, err := Count(a.Shape)
	if err == nil && n != a.Len() {
		err = fmt.Errorf("%d values do not fill the shape %s", a.Len(), FormatShape(a.Shape))
	}
	return err
}

// Floats returns the numbers, without a copy when they are stored in Float. It
// returns nil for text.
func (a *Array) Floats() []float64 {
	switch {
	case a.Byte != nil:
		return toFloats(a.Byte)
	case a.Int != nil:
		return toFloats(a.Int)
	}
	return a.Float
}

func toFloats[T uint8 | int64](src []T) []float64 {
	dst := memory.Make[float64]("the data as float64", len(src))
	for i, v := range src {
		dst[i] = float64(v)
	}
	return dst
}

// Narrow stores the numbers as the readers do: in Byte if they all fit.
func (a *Array) Narrow() {
	if len(a.Float) > 0 && AllBytes(a.Float) {
		a.Byte = memory.Make[uint8]("the pixels", len(a.Float))
		for i, v := range a.Float {
			a.Byte[i] = uint8(v)
		}
		a.Float = nil
	}
}

// Ints returns the values as integers. It fails on text, on fractions, and on
// magnitudes that an int, or a float64 on the way, cannot hold exactly.
func (a *Array) Ints() ([]int, error) {
	if a.Text != nil {
		return nil, fmt.Errorf("holds text, not whole numbers")
	}
	ints := memory.Make[int]("the whole numbers", a.Len())
	for i, v := range a.Floats() {
		if v != math.Trunc(v) || math.Abs(v) > min(1<<53-1, math.MaxInt) {
			return nil, fmt.Errorf("value %d is %v, not a whole number in range", i, v)
		}
		ints[i] = int(v)
	}
	return ints, nil
}

// FormatShape spells a shape for messages, as in "80×41×400".
func FormatShape(shape []int) string {
	if len(shape) == 0 {
		return "scalar"
	}
	parts := make([]string, len(shape))
	for i, n := range shape {
		parts[i] = strconv.Itoa(n)
	}
	return strings.Join(parts, "×")
}

// Info describes a variable in a file without holding its values.
type Info struct {
	Name  string
	Shape []int
	Text  bool  // It holds strings.
	Cell  bool  // It is a MATLAB cell array.
	First []int // The shape of a cell array's first element.
	Err   error // Why it cannot be read, if that is known from its header.
}

// ErrComplex follows the name of an array of complex numbers.
var ErrComplex = errors.New("is complex, and only real numbers are read; a Hermitian matrix A + iB can be saved as the real [[A, −B], [B, A]], which has each of its eigenvalues twice")
