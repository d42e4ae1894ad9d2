package array

import (
	"encoding/binary"
	"io"
	"math"
	"slices"
	"unsafe"

	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/scratch"
)

// Type is the binary encoding of a number.
type Type struct {
	Kind      byte // 'f' floating point, 'i' signed or 'u' unsigned
	Size      int  // 1, 2, 4 or 8 bytes; at least 2 for 'f'
	BigEndian bool
}

// chunk is how many values are converted at a time; it keeps scratch in cache.
const chunk = 8192

var hostBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// Decode reads an array of the given shape from r. The caller must have checked
// that the source can hold that much. Values stay bytes until one does not fit,
// so 8-bit pixels saved as doubles never take eight times their size.
func Decode(r io.Reader, t Type, shape []int) (*Array, error) {
	n, err := Count(shape)
	if err != nil {
		return nil, err
	}
	if err := memory.Check("reading it", n/8); err != nil {
		return nil, err
	}
	if t.Kind == 'u' && t.Size == 1 {
		a := &Array{Shape: shape, Byte: make([]uint8, n)}
		_, err := io.ReadFull(r, a.Byte)
		return a, err
	}
	raw := make([]byte, min(n, chunk)*t.Size)
	block := make([]float64, min(n, chunk))
	small := []uint8{}
	for len(small) < n {
		block = block[:min(n-len(small), chunk)]
		if err := t.read(block, r, raw); err != nil {
			return nil, err
		}
		if !AllBytes(block) {
			if err := memory.Check("reading it", n); err != nil {
				return nil, err
			}
			wide := scratch.Aligned[float64](n) // Huge pages spare most of the faults.
			for i, v := range small {
				wide[i] = float64(v)
			}
			done := len(small) + copy(wide[len(small):], block)
			a := &Array{Shape: shape, Float: wide}
			if t.Kind == 'f' {
				a.FloatSize = t.Size
			}
			return a, t.read(wide[done:], r, raw)
		}
		small = slices.Grow(small, n-len(small))
		for _, v := range block {
			small = append(small, uint8(v))
		}
	}
	return &Array{Shape: shape, Byte: small}, nil
}

// AllBytes reports whether every value is a whole number from 0 to 255.
func AllBytes(values []float64) bool {
	for _, v := range values {
		if !(v >= 0 && v <= 255) || float64(uint8(v)) != v {
			return false
		}
	}
	return true
}

// read fills dst, using raw as scratch.
func (t Type) read(dst []float64, r io.Reader, raw []byte) error {
	if t == (Type{'f', 8, hostBigEndian}) {
		_, err := io.ReadFull(r, bytesOf(dst))
		return err
	}
	for part := range slices.Chunk(dst, chunk) {
		if _, err := io.ReadFull(r, raw[:len(part)*t.Size]); err != nil {
			return err
		}
		for i := range part {
			part[i] = t.value(raw[i*t.Size:][:t.Size])
		}
	}
	return nil
}

func (t Type) value(b []byte) float64 {
	if t.BigEndian {
		slices.Reverse(b)
	}
	var bits uint64
	switch t.Size {
	case 1:
		bits = uint64(b[0])
	case 2:
		bits = uint64(binary.LittleEndian.Uint16(b))
	case 4:
		bits = uint64(binary.LittleEndian.Uint32(b))
	default:
		bits = binary.LittleEndian.Uint64(b)
	}
	switch {
	case t.Kind == 'u':
		return float64(bits)
	case t.Kind == 'i':
		unused := 64 - 8*t.Size
		return float64(int64(bits<<unused) >> unused)
	case t.Size == 2:
		return halfFloat(bits)
	case t.Size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// halfFloat decodes IEEE 754 binary16.
func halfFloat(bits uint64) float64 {
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	v := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		v = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		v = math.Inf(1)
	case exponent == 31:
		v = math.NaN()
	}
	if bits>>15 == 1 {
		return -v
	}
	return v
}

// Encode writes values in little-endian order, straight from the slice when
// that is the order of the host.
func Encode[T float64 | int64 | uint8](w io.Writer, values []T) error {
	if hostBigEndian {
		return binary.Write(w, binary.LittleEndian, values)
	}
	_, err := w.Write(bytesOf(values))
	return err
}

func bytesOf[T float64 | int64 | uint8](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}
