package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	npyio "codeberg.org/sbinet/npyio/npy"

	"github.com/spdkit/spdkit/internal/format/array"
)

const (
	magic          = "\x93NUMPY"
	maxHeaderBytes = 1 << 16
)

var (
	errHeader = errors.New("has a damaged .npy header; save it again with numpy.save")

	longSuffix = regexp.MustCompile(`(\d)L`) // Python 2 wrote sizes as 3L.
	dictEnd    = regexp.MustCompile(`[,\s]*\}[\s\x00]*$`)
	simpleType = regexp.MustCompile(`^'([<>|=]?)([a-zA-Z])(\d{0,9})(\[\w+\])?'$`)
)

// header is a description that has been checked against the size of its file.
type header struct {
	shape   []int
	count   int
	fortran bool
	typ     array.Type // Kind may also be 'U' or 'S', with Size in bytes.
}

func (h header) isText() bool { return h.typ.Kind == 'U' || h.typ.Kind == 'S' }

// readHeader consumes the header of a .npy stream of size bytes.
func readHeader(r io.Reader, size int64) (header, error) {
	var lead [12]byte
	if _, err := io.ReadFull(r, lead[:10]); err != nil || string(lead[:6]) != magic {
		return header{}, errors.New("is not a NumPy array; save it with numpy.save")
	}
	size -= 10
	switch version := lead[6]; version {
	case 1:
	case 2, 3:
		if _, err := io.ReadFull(r, lead[10:]); err != nil {
			return header{}, errHeader
		}
		size -= 2
	default:
		return header{}, fmt.Errorf("uses .npy format version %d; only 1 to 3 can be read", version)
	}
	length := int64(binary.LittleEndian.Uint32(lead[8:]))
	if length > min(size, maxHeaderBytes) {
		return header{}, errHeader
	}
	dict := make([]byte, length)
	if _, err := io.ReadFull(r, dict); err != nil {
		return header{}, errHeader
	}
	parsed, err := parseDict(dict)
	if err != nil {
		return header{}, errHeader
	}
	h := header{shape: parsed.Descr.Shape, fortran: parsed.Descr.Fortran}
	if h.typ, err = parseType(parsed.Descr.Type); err != nil {
		return header{}, err
	}
	if h.count, err = array.Count(h.shape); err != nil {
		return header{}, err
	}
	need := int64(h.count) * int64(h.typ.Size)
	if need != size-length {
		return header{}, fmt.Errorf("is cut short or damaged: its shape %s needs %d bytes, but it holds %d",
			array.FormatShape(h.shape), need, size-length)
	}
	if h.isText() && (h.count > array.MaxItems || need > array.MaxTextBytes) {
		return header{}, fmt.Errorf("holds too much text; the limits are %d strings and %d bytes", array.MaxItems, array.MaxTextBytes)
	}
	return h, nil
}

// parseDict hands the dictionary to npyio, which knows only today's NumPy
// spelling of versions 1 and 2, and panics on text that it does not expect.
func parseDict(dict []byte) (h npyio.Header, err error) {
	defer func() {
		if recover() != nil {
			err = errHeader
		}
	}()
	dict = longSuffix.ReplaceAll(dict, []byte("$1"))
	dict = dictEnd.ReplaceAll(dict, []byte(", }\n"))
	lead := binary.LittleEndian.AppendUint32([]byte(magic+"\x02\x00"), uint32(len(dict)))
	r, err := npyio.NewReader(bytes.NewReader(append(lead, dict...)))
	if err != nil {
		return h, err
	}
	return r.Header, nil
}

func parseType(descr string) (array.Type, error) {
	m := simpleType.FindStringSubmatch(descr)
	if m == nil {
		if strings.HasPrefix(descr, "[") {
			return array.Type{}, errors.New("is a structured array; save its fields as plain arrays")
		}
		return array.Type{}, errHeader
	}
	size, _ := strconv.Atoi(m[3]) // An absent size is 0, which no number has.
	t := array.Type{Kind: m[2][0], Size: size, BigEndian: m[1] == ">"}
	switch m[2] + m[3] {
	case "b1":
		t.Kind = 'u'
		return t, nil
	case "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8":
		return t, nil
	}
	switch {
	case t.Kind == 'S' && size <= array.MaxTextBytes:
		return t, nil
	case t.Kind == 'U' && size <= array.MaxTextBytes/4:
		t.Size *= 4
		return t, nil
	case t.Kind == 'O':
		return t, errors.New("holds pickled Python objects, which are never loaded; save it with astype(float) or astype(str)")
	case t.Kind == 'c':
		return t, array.ErrComplex
	}
	return t, fmt.Errorf("has the unsupported type %s; save it with astype(float)", descr)
}
