package matfile

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"unicode/utf16"

	"github.com/spdkit/spdkit/internal/format/array"
)

var validName = regexp.MustCompile(`^[A-Za-z]\w{0,62}$`)

// WriteHeader starts an uncompressed, little-endian level 5 file.
func WriteHeader(w io.Writer) error {
	_, err := fmt.Fprintf(w, "%-124s\x00\x01IM", "MATLAB 5.0 MAT-file, written by spdkit")
	return err
}

// WriteVariable appends a as a double array with the axes reversed, or text as
// a cell array of char. An array with one axis becomes a column.
func WriteVariable(w io.Writer, name string, a *array.Array) error {
	if !validName.MatchString(name) {
		return fmt.Errorf("%q is not a valid MATLAB variable name", name)
	}
	if err := a.Check(); err != nil {
		return err
	}
	shape := slices.Clone(a.Shape)
	slices.Reverse(shape)
	for len(shape) < 2 {
		shape = append(shape, 1)
	}
	var body []byte
	if a.Text != nil {
		body = appendCells(arrayHeader(classCell, shape, name), a.Text)
	} else {
		body = appendTag(arrayHeader(classDouble, shape, name), typeDouble, 8*a.Len())
	}
	values := a.Floats()
	size := int64(len(body)) + 8*int64(len(values))
	if size > math.MaxInt32 {
		return fmt.Errorf("%s needs %d bytes, and a .mat variable holds at most 2 GiB; write .npy or .npz instead", name, size)
	}
	if _, err := w.Write(append(appendTag(nil, typeMatrix, int(size)), body...)); err != nil {
		return err
	}
	return array.Encode(w, values)
}

func appendCells(b []byte, text []string) []byte {
	for _, s := range text {
		chars := []rune(s)
		data, typ := []byte(string(chars)), uint32(typeUTF8)
		// MATLAB's own form is UTF-16, but SciPy cannot read a character that takes two units of it.
		if units := utf16.Encode(chars); len(units) == len(chars) {
			data, _ = binary.Append(nil, binary.LittleEndian, units) // Numbers always encode.
			typ = typeUTF16
		}
		b = appendElement(b, typeMatrix, appendElement(arrayHeader(classChar, []int{1, len(chars)}, ""), typ, data))
	}
	return b
}

func arrayHeader(class byte, shape []int, name string) []byte {
	var sides []byte
	for _, side := range shape {
		sides = binary.LittleEndian.AppendUint32(sides, uint32(side))
	}
	b := appendElement(nil, typeUint32, []byte{0: class, 7: 0})
	b = appendElement(b, typeInt32, sides)
	return appendElement(b, typeInt8, []byte(name))
}

func appendTag(b []byte, typ uint32, size int) []byte {
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(b, typ), uint32(size))
}

func appendElement(b []byte, typ uint32, data []byte) []byte {
	b = append(appendTag(b, typ, len(data)), data...)
	return append(b, make([]byte, -len(data)&7)...)
}
