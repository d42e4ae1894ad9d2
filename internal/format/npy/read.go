// Package npy reads and writes NumPy's .npy and .npz files. It never unpickles,
// and checks each header against the real size before allocating.
//
// Errors about one array are worded to follow its name: "is complex; ...".
package npy

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/memory"
)

// Read reads a .npy stream of exactly size bytes, of any real or string type,
// byte order and array order.
func Read(r io.Reader, size int64) (*array.Array, error) {
	h, err := readHeader(r, size)
	if err != nil {
		return nil, err
	}
	return h.read(r)
}

// read reads the values that follow h.
func (h header) read(r io.Reader) (a *array.Array, err error) {
	if h.shape = slices.Clone(h.shape); h.fortran {
		slices.Reverse(h.shape)
	}
	if h.isText() {
		a, err = readText(r, h)
	} else {
		a, err = array.Decode(r, h.typ, h.shape)
	}
	if _, tooLarge := errors.AsType[*memory.Error](err); tooLarge {
		return nil, fmt.Errorf("is too large: %w", err)
	} else if err != nil {
		return nil, fmt.Errorf("is cut short or damaged: %w", err)
	}
	if h.fortran {
		a.ReverseAxes()
	}
	return a, nil
}

func readText(r io.Reader, h header) (*array.Array, error) {
	if err := memory.Check("reading it", h.count, h.typ.Size/4+3); err != nil {
		return nil, err
	}
	raw := make([]byte, h.count*h.typ.Size)
	if _, err := io.ReadFull(r, raw); err != nil {
		return nil, err
	}
	order := utf32.LittleEndian
	if h.typ.BigEndian {
		order = utf32.BigEndian
	}
	decoder := utf32.UTF32(order, utf32.IgnoreBOM).NewDecoder()
	text := make([]string, h.count)
	for i := range text {
		s := raw[i*h.typ.Size:][:h.typ.Size]
		if h.typ.Kind == 'U' {
			var err error
			if s, err = decoder.Bytes(s); err != nil {
				return nil, err
			}
		}
		text[i] = string(bytes.TrimRight(s, "\x00"))
	}
	return &array.Array{Shape: h.shape, Text: text}, nil
}

// Archive is an open .npz file. Arrays are read on demand, so one that cannot
// be read does not affect the others.
type Archive struct {
	files []*zip.File
	size  int64
}

// OpenArchive reads the directory of a .npz file of the given size.
func OpenArchive(r io.ReaderAt, size int64) (*Archive, error) {
	z, err := zip.NewReader(r, size)
	if err != nil {
		return nil, fmt.Errorf("is not a .npz archive, or is cut short (%w); save it with numpy.savez", err)
	}
	if len(z.File) > array.MaxVariables {
		return nil, fmt.Errorf("holds %d arrays; the limit is %d", len(z.File), array.MaxVariables)
	}
	return &Archive{z.File, size}, nil
}

func arrayName(f *zip.File) string { return strings.TrimSuffix(f.Name, ".npy") }

// Variables describes the arrays in file order, reading only their headers.
func (z *Archive) Variables() []array.Info {
	infos := make([]array.Info, len(z.files))
	for i, f := range z.files {
		var h header
		r, err := z.open(f)
		if err == nil {
			h, err = readHeader(r, int64(f.UncompressedSize64))
			r.Close()
		}
		infos[i] = array.Info{Name: arrayName(f), Shape: h.shape, Text: h.isText(), Err: err}
	}
	return infos
}

// ErrMissing is returned by Archive.Read for a name that the archive lacks.
var ErrMissing = errors.New("is not in the archive")

// Read returns the named array, after verifying its checksum.
func (z *Archive) Read(name string) (*array.Array, error) {
	i := slices.IndexFunc(z.files, func(f *zip.File) bool { return arrayName(f) == name })
	if i < 0 {
		return nil, ErrMissing
	}
	r, err := z.open(z.files[i])
	if err != nil {
		return nil, err
	}
	defer r.Close()
	a, err := Read(r, int64(z.files[i].UncompressedSize64))
	if err != nil {
		return nil, err
	}
	// archive/zip compares checksums only on reaching the end.
	if _, err := io.Copy(io.Discard, r); err != nil {
		return nil, fmt.Errorf("is damaged: %w", err)
	}
	return a, nil
}

func (z *Archive) open(f *zip.File) (io.ReadCloser, error) {
	most := f.CompressedSize64
	if f.Method != zip.Store {
		most *= array.MaxInflation
	}
	if f.CompressedSize64 > uint64(z.size) || f.UncompressedSize64 > most {
		return nil, fmt.Errorf("is damaged: it claims %d bytes, more than the archive can hold", f.UncompressedSize64)
	}
	r, err := f.Open()
	if err != nil {
		return nil, fmt.Errorf("cannot be unpacked (%w); save it again with numpy.savez", err)
	}
	return r, nil
}
