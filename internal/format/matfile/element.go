package matfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spdkit/spdkit/internal/format/array"
)

// Types of data elements.
const (
	typeInt8       = 1
	typeUint8      = 2
	typeInt16      = 3
	typeUint16     = 4
	typeInt32      = 5
	typeUint32     = 6
	typeSingle     = 7
	typeDouble     = 9
	typeInt64      = 12
	typeUint64     = 13
	typeMatrix     = 14
	typeCompressed = 15
	typeUTF8       = 16
	typeUTF16      = 17
	typeUTF32      = 18
)

// Classes of arrays. Those from classDouble to classUint64 are numeric.
const (
	classCell     = 1
	classStruct   = 2
	classChar     = 4
	classSparse   = 5
	classDouble   = 6
	classUint64   = 15
	classFunction = 16
	classOpaque   = 17

	flagComplex = 1 << 11
)

var numberTypes = map[uint32]array.Type{
	typeInt8: {Kind: 'i', Size: 1}, typeUint8: {Kind: 'u', Size: 1},
	typeInt16: {Kind: 'i', Size: 2}, typeUint16: {Kind: 'u', Size: 2},
	typeInt32: {Kind: 'i', Size: 4}, typeUint32: {Kind: 'u', Size: 4},
	typeInt64: {Kind: 'i', Size: 8}, typeUint64: {Kind: 'u', Size: 8},
	typeSingle: {Kind: 'f', Size: 4}, typeDouble: {Kind: 'f', Size: 8},
	typeUTF16: {Kind: 'u', Size: 2}, typeUTF32: {Kind: 'u', Size: 4},
}

var errDamaged = errors.New("is cut short or damaged; save it again")

// element is the unread part of a data element. A child can never claim more
// than its parent has left, which ties every allocation to the file's size.
type element struct {
	io.LimitedReader
	order   binary.ByteOrder
	typ     uint32
	child   *element // The latest child, to be skipped before the next.
	padding int64    // The bytes that follow that child.
}

// next returns the next child of e.
func (e *element) next() (*element, error) {
	if e.child != nil {
		if _, err := io.CopyN(io.Discard, e, e.child.N+e.padding); err != nil {
			return nil, errDamaged
		}
	}
	var tag [8]byte
	if _, err := io.ReadFull(e, tag[:4]); err != nil {
		return nil, errDamaged
	}
	typ := e.order.Uint32(tag[:])
	size := int64(typ >> 16)
	if size != 0 { // Up to four bytes share their eight with the tag.
		typ, e.padding = typ&0xffff, 4-size
	} else {
		if _, err := io.ReadFull(e, tag[4:]); err != nil {
			return nil, errDamaged
		}
		size = int64(e.order.Uint32(tag[4:]))
		e.padding = -size & 7
	}
	if size > e.N || e.padding < 0 {
		return nil, errDamaged
	}
	e.child = &element{LimitedReader: io.LimitedReader{R: e, N: size}, order: e.order, typ: typ}
	return e.child, nil
}

// nextBytes returns the contents of the next child, which may not exceed limit.
func (e *element) nextBytes(limit int64) ([]byte, error) {
	c, err := e.next()
	if err != nil || c.N > limit {
		return nil, errDamaged
	}
	b := make([]byte, c.N)
	if _, err := io.ReadFull(c, b); err != nil {
		return nil, errDamaged
	}
	return b, nil
}

// matrix is an array element whose header has been consumed.
type matrix struct {
	*element
	name    string
	class   uint32
	complex bool
	shape   []int
}

// nextMatrix reads the header of the next child, which must be an array.
func (e *element) nextMatrix() (*matrix, error) {
	c, err := e.next()
	if err != nil || c.typ != typeMatrix {
		return nil, errDamaged
	}
	if c.N == 0 { // MATLAB's short form of [].
		return &matrix{element: c, class: classDouble, shape: []int{0, 0}}, nil
	}
	flags, err := c.nextBytes(8)
	if err != nil || len(flags) != 8 {
		return nil, errDamaged
	}
	word := e.order.Uint32(flags)
	m := &matrix{element: c, class: word & 0xff, complex: word&flagComplex != 0}
	if m.class != classOpaque {
		sides, err := c.nextBytes(1 << 10)
		if err != nil || len(sides) < 8 || len(sides)%4 != 0 {
			return nil, errDamaged
		}
		for ; len(sides) > 0; sides = sides[4:] {
			m.shape = append(m.shape, int(int32(e.order.Uint32(sides))))
		}
	}
	name, err := c.nextBytes(1 << 12)
	m.name = string(name)
	return m, err
}

// unsupported returns the reason that m cannot be read, or nil.
func (m *matrix) unsupported() error {
	switch {
	case m.class == classSparse:
		return errors.New("is sparse; save full(x) instead")
	case m.complex:
		return array.ErrComplex
	case m.class == classFunction:
		return errors.New("is a function handle, not an array")
	case m.class == classStruct:
		return fmt.Errorf("is a %s struct array; save a field as a cell array, as in {s.field}", array.FormatShape(m.shape))
	case m.class != classCell && m.class != classChar && (m.class < classDouble || m.class > classUint64):
		return errors.New("is an object, such as a string, table or categorical; convert it with double or cellstr")
	}
	_, err := array.Count(m.shape)
	return err
}

// fieldNames consumes the list of fields that follows a struct's header.
func (m *matrix) fieldNames() ([]string, error) {
	b, err := m.nextBytes(4)
	if err != nil || len(b) != 4 {
		return nil, errDamaged
	}
	width := int(int32(m.order.Uint32(b)))
	if b, err = m.nextBytes(64 * array.MaxVariables); err != nil {
		return nil, err
	}
	var names []string
	for ; len(b) > 0; b = b[width:] {
		if width <= 0 || width > min(len(b), 1<<12) {
			return nil, errDamaged
		}
		name, _, _ := strings.Cut(string(b[:width]), "\x00")
		names = append(names, name)
	}
	return names, nil
}
