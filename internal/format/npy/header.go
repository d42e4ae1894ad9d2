package npy

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/spdkit/spdkit/internal/format/array"
)

const (
	magic          = "\x93NUMPY"
	maxHeaderBytes = 1 << 16
)

var (
	errHeader = errors.New("has a damaged .npy header; save it again with numpy.save")

	// The header is a Python dictionary. Python 2 wrote sizes as 3L, and strings as u'…'.
	entry      = regexp.MustCompile(`^\s*u?['"](\w+)['"]\s*:\s*(?:u?['"]([^'"]*)['"]|(True|False)|\(([\d\sL,]*)\)|(\[))\s*,?`)
	simpleType = regexp.MustCompile(`^([<>|=]?)([a-zA-Z])(\d{0,9})(\[\w+\])?$`)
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
	h, err := parseDict(string(dict))
	if err != nil {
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

// parseDict reads the three entries of a header, in any order and spelling.
func parseDict(dict string) (h header, err error) {
	dict, ok := strings.CutPrefix(strings.TrimSpace(dict), "{")
	seen := map[string]bool{}
	for m := entry.FindStringSubmatch(dict); m != nil && ok; m = entry.FindStringSubmatch(dict) {
		switch dict, seen[m[1]] = dict[len(m[0]):], true; {
		case m[1] == "descr" && m[5] != "":
			return h, errors.New("is a structured array; save its fields as plain arrays")
		case m[1] == "descr":
			if h.typ, err = parseType(m[2]); err != nil {
				return h, err
			}
		case m[1] == "fortran_order" && m[3] != "":
			h.fortran = m[3] == "True"
		case m[1] == "shape" && m[2]+m[3]+m[5] == "":
			h.shape = nil
			for side := range strings.FieldsFuncSeq(m[4], func(r rune) bool { return r < '0' || r > '9' }) {
				n, _ := strconv.Atoi(side) // One out of range is the largest int.
				h.shape = append(h.shape, n)
			}
		default:
			ok = false
		}
	}
	if !ok || len(seen) != 3 || strings.Trim(dict, " \t\r\n\x00") != "}" {
		return h, errHeader
	}
	return h, nil
}

// typeNames are NumPy's other spellings of the types of numbers.
var typeNames = strings.NewReplacer("float16", "f2", "float32", "f4", "float64", "f8", "double", "f8", "bool", "b1", "?", "b1",
	"uint8", "u1", "uint16", "u2", "uint32", "u4", "uint64", "u8", "int8", "i1", "int16", "i2", "int32", "i4", "int64", "i8")

var typeLetters = map[string]string{"e": "f2", "f": "f4", "d": "f8", "b": "i1", "B": "u1", "h": "i2", "H": "u2", "i": "i4", "I": "u4", "q": "i8", "Q": "u8"}

func parseType(descr string) (array.Type, error) {
	name := strings.TrimLeft(descr, "<>|=")
	m := simpleType.FindStringSubmatch(descr[:len(descr)-len(name)] + cmp.Or(typeLetters[name], typeNames.Replace(name)))
	if m == nil {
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
