// Package matfile reads and writes MATLAB's level 5 files (save -v6 and -v7).
//
// MATLAB stores columns first, so values are exchanged as C-order arrays with
// the axes reversed, which needs no copy: MATLAB's d×m×n is an n×m×d Array.
// Errors are worded to follow the name of the file or variable.
package matfile

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spdkit/spdkit/internal/format/array"
)

const headerBytes = 128

// File is an open .mat file. Values are read on demand, so a variable that
// cannot be read does not affect the others.
type File struct {
	r      io.ReaderAt
	order  binary.ByteOrder
	infos  []array.Info
	places []place // One for each of infos.
}

// place locates a variable, or a field within one.
type place struct {
	offset, size int64 // Of the top-level element, with its tag.
	compressed   bool
	fields       []int // The field to enter at each level of struct.
}

// Open lists the variables of a .mat file of the given size.
func Open(r io.ReaderAt, size int64) (*File, error) {
	head := make([]byte, headerBytes)
	n, err := r.ReadAt(head, 0)
	if err != nil && err != io.EOF {
		return nil, err
	}
	f := &File{r: r}
	if f.order, err = byteOrder(head[:n]); err != nil {
		return nil, err
	}
	for offset := int64(headerBytes); offset < size; {
		var tag [8]byte
		if n, _ := r.ReadAt(tag[:], offset); n < len(tag) {
			return nil, errDamaged
		}
		p := place{offset: offset, size: 8 + int64(f.order.Uint32(tag[4:])), compressed: f.order.Uint32(tag[:]) == typeCompressed}
		if offset += p.size; offset > size+4 {
			return nil, errDamaged
		}
		m, _, err := f.open(p)
		if err != nil {
			return nil, err
		}
		// Octave overstates the size of a character array that fits in its tag by 4 bytes.
		if m.class == classChar && !p.compressed && p.size%8 == 4 {
			offset -= 4
		}
		if offset > size {
			return nil, errDamaged
		}
		if m.name == "" { // MATLAB's private store for objects.
			continue
		}
		if err := f.list(m, m.name, p); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// byteOrder reads the file header, and names the formats that are not level 5.
func byteOrder(head []byte) (binary.ByteOrder, error) {
	const resave = "load it in MATLAB or Octave and save it again with save(file, '-v7')"
	if len(head) == headerBytes {
		switch string(head[124:]) {
		case "\x00\x01IM":
			return binary.LittleEndian, nil
		case "\x01\x00MI":
			return binary.BigEndian, nil
		case "\x00\x02IM", "\x02\x00MI":
			return nil, errors.New("is a version 7.3 (HDF5) MAT-file; " + resave + ", or read it with h5py and save it with numpy.save, as a variable over 2 GB must be")
		}
	}
	if bytes.HasPrefix(head, []byte("\x89HDF")) {
		return nil, errors.New("is an HDF5 file; " + resave)
	}
	// Level 4 has no signature, but opens with a type code below 5000.
	if len(head) >= 20 && min(binary.LittleEndian.Uint32(head), binary.BigEndian.Uint32(head)) < 5000 {
		return nil, errors.New("is a level 4 MAT-file; " + resave)
	}
	return nil, errors.New("is not a binary MAT-file; " + resave)
}

// open returns the array at p and the stream that it is read from.
func (f *File) open(p place) (*matrix, io.Reader, error) {
	var r io.Reader = bufio.NewReader(io.NewSectionReader(f.r, p.offset, p.size))
	most := p.size
	if p.compressed {
		z, err := zlib.NewReader(io.NewSectionReader(f.r, p.offset+8, p.size-8))
		if err != nil {
			return nil, nil, errDamaged
		}
		r, most = z, most*array.MaxInflation
	}
	top := &element{LimitedReader: io.LimitedReader{R: r, N: most}, order: f.order}
	m, err := top.nextMatrix()
	if err != nil {
		return nil, nil, err
	}
	for _, field := range p.fields {
		parent := m
		if _, err := parent.fieldNames(); err != nil {
			return nil, nil, err
		}
		for range field + 1 {
			if m, err = parent.nextMatrix(); err != nil {
				return nil, nil, err
			}
		}
	}
	return m, r, nil
}

// list records m, or each of its fields if it is a single struct.
func (f *File) list(m *matrix, name string, p place) error {
	if len(f.infos) >= array.MaxVariables {
		return fmt.Errorf("holds more than the limit of %d variables and fields", array.MaxVariables)
	}
	info := array.Info{Name: name, Shape: m.shape, Text: m.class == classChar, Cell: m.class == classCell, Err: m.unsupported()}
	count, _ := array.Count(m.shape)
	switch {
	case m.class == classStruct && len(p.fields) == array.MaxNesting:
		info.Err = fmt.Errorf("is nested deeper than the limit of %d structs", array.MaxNesting)
	case m.class == classStruct && count == 1:
		fields, err := m.fieldNames()
		if err != nil {
			return err
		}
		if len(fields) > 0 {
			return f.listFields(m, name, fields, p)
		}
		info.Err = errors.New("is a struct without fields")
	case info.Cell && count > 0:
		first, err := m.nextMatrix()
		if err != nil {
			info.Err = err
			break
		}
		info.First, info.Text = first.shape, first.class == classChar
	}
	f.infos, f.places = append(f.infos, info), append(f.places, p)
	return nil
}

func (f *File) listFields(m *matrix, name string, fields []string, p place) error {
	for i, field := range fields {
		value, err := m.nextMatrix()
		if err != nil {
			return err
		}
		inner := p
		inner.fields = append(slices.Clone(p.fields), i)
		if err := f.list(value, name+"."+field, inner); err != nil {
			return err
		}
	}
	return nil
}

// Variables describes the variables in file order, with MATLAB's own shapes.
// The fields of a struct appear in its place, named as in "a.b".
func (f *File) Variables() []array.Info { return f.infos }
