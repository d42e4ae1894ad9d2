package npy

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/memory"
)

// Write writes a as a little-endian, C-order .npy stream of float64, int64,
// uint8 or Unicode strings, according to its storage. Numbers are not copied.
func Write(w io.Writer, a *array.Array) error {
	if err := a.Check(); err != nil {
		return err
	}
	switch {
	case a.Text != nil:
		return writeText(w, a)
	case a.Int != nil:
		return write(w, "<i8", a.Shape, a.Int)
	case a.Byte != nil:
		return write(w, "|u1", a.Shape, a.Byte)
	}
	return write(w, "<f8", a.Shape, a.Float)
}

func writeText(w io.Writer, a *array.Array) error {
	width := 1
	for _, s := range a.Text {
		width = max(width, utf8.RuneCountInString(s))
	}
	if err := memory.Check("padding the strings to one length", width/2+1, len(a.Text)); err != nil {
		return err
	}
	raw := make([]byte, 4*width*len(a.Text))
	for i, s := range a.Text {
		for j, r := range []rune(s) {
			binary.LittleEndian.PutUint32(raw[4*(i*width+j):], uint32(r))
		}
	}
	return write(w, fmt.Sprint("<U", width), a.Shape, raw)
}

// WriteHeader starts a stream of float64, whose values array.Encode can then write in parts.
func WriteHeader(w io.Writer, shape []int) error { return write(w, "<f8", shape, []float64{}) }

func write[T float64 | int64 | uint8](w io.Writer, descr string, shape []int, values []T) error {
	sides := strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ")
	if len(shape) == 1 {
		sides += ","
	}
	dict := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, sides)
	// The format asks that the values start at a multiple of 64 bytes.
	dict += strings.Repeat(" ", 63-(10+len(dict))%64) + "\n"
	lead := binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(dict)))
	if _, err := w.Write(append(lead, dict...)); err != nil {
		return err
	}
	return array.Encode(w, values)
}

// ArchiveWriter writes an uncompressed .npz file, using zip64 when it must. The
// same arrays always give the same bytes.
type ArchiveWriter struct{ zip *zip.Writer }

// NewArchiveWriter starts an archive on w.
func NewArchiveWriter(w io.Writer) *ArchiveWriter { return &ArchiveWriter{zip.NewWriter(w)} }

// Add writes one array, as Write does. Names must be distinct.
func (z *ArchiveWriter) Add(name string, a *array.Array) error {
	w, err := z.Create(name)
	if err != nil {
		return err
	}
	return Write(w, a)
}

// Create returns the writer for the .npy stream of the next array.
func (z *ArchiveWriter) Create(name string) (io.Writer, error) {
	return z.zip.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Store})
}

// Close finishes the archive. It does not close the underlying writer.
func (z *ArchiveWriter) Close() error { return z.zip.Close() }
