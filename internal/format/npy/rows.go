package npy

import (
	"bytes"
	"io"
	"slices"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/memory"
)

// File is an open .npy file, which is read along its first axis.
type File struct {
	r     io.ReaderAt
	h     header
	start int64 // of the values
}

// Open reads the header of a .npy file of the given size.
func Open(r io.ReaderAt, size int64) (*File, error) {
	h, err := readHeader(io.NewSectionReader(r, 0, size), size)
	return &File{r, h, size - int64(h.count)*int64(h.typ.Size)}, err
}

// Info describes the array.
func (f *File) Info() array.Info {
	return array.Info{Shape: slices.Clone(f.h.shape), Text: f.h.isText()}
}

// Rows returns the entries lo to hi − 1 of the first axis, of an array that has values.
func (f *File) Rows(lo, hi int) (*array.Array, error) {
	h, all, size := f.h, int64(f.h.shape[0]), int64(f.h.typ.Size)
	inner := int64(h.count) / all
	h.shape, h.count = append([]int{hi - lo}, h.shape[1:]...), (hi-lo)*int(inner)
	if !h.fortran {
		return h.read(io.NewSectionReader(f.r, f.start+int64(lo)*inner*size, int64(h.count)*size))
	}
	// The first axis runs fastest, so the rows are a short run for each entry of the others.
	run := int64(hi-lo) * size
	raw := memory.Make[byte]("reading it", int(inner), int(run))
	for j := range inner {
		if n, err := f.r.ReadAt(raw[j*run:][:run], f.start+(j*all+int64(lo))*size); int64(n) < run {
			return nil, err
		}
	}
	return h.read(bytes.NewReader(raw))
}
