package matfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/memory"
)

// Read returns the named variable with its axes reversed: one array, or one for
// each element of a cell array, in MATLAB's linear order. A char matrix becomes
// a list of its rows, without trailing spaces.
func (f *File) Read(name string) ([]*array.Array, error) {
	i := slices.IndexFunc(f.infos, func(v array.Info) bool { return v.Name == name })
	if i < 0 {
		return nil, errors.New("is not in the file")
	}
	if err := f.infos[i].Err; err != nil {
		return nil, err
	}
	m, stream, err := f.open(f.places[i])
	if err != nil {
		return nil, err
	}
	var arrays []*array.Array
	if m.class == classCell {
		arrays, err = m.cells()
	} else {
		arrays = make([]*array.Array, 1)
		arrays[0], err = m.values()
	}
	if err != nil {
		return nil, err
	}
	// zlib compares checksums only on reaching the end.
	if _, err := io.Copy(io.Discard, io.LimitReader(stream, 1<<32)); err != nil {
		return nil, errDamaged
	}
	return arrays, nil
}

func (m *matrix) cells() ([]*array.Array, error) {
	count, _ := array.Count(m.shape)
	if count > array.MaxItems {
		return nil, fmt.Errorf("has %d cells; the limit is %d", count, array.MaxItems)
	}
	var cells []*array.Array
	room := array.MaxValues
	for i := range count {
		cell, err := m.nextMatrix()
		if err != nil {
			return nil, err
		}
		n, _ := array.Count(cell.shape)
		if room -= n; room < 0 {
			return nil, fmt.Errorf("holds more than the limit of %d values", array.MaxValues)
		}
		a, err := cell.values()
		if err != nil {
			return nil, fmt.Errorf("has a cell, {%d}, that %w", i+1, err)
		}
		cells = append(cells, a)
	}
	return cells, nil
}

func (m *matrix) values() (*array.Array, error) {
	if err := m.unsupported(); err != nil {
		return nil, err
	}
	if m.class == classCell {
		return nil, errors.New("is itself a cell array; flatten it, as in [c{:}]")
	}
	shape := slices.Clone(m.shape)
	slices.Reverse(shape)
	count, _ := array.Count(shape)
	if count == 0 && m.class == classChar {
		return &array.Array{Shape: []int{1}, Text: []string{""}}, nil
	}
	if count == 0 {
		return &array.Array{Shape: shape}, nil
	}
	data, err := m.next()
	if err != nil {
		return nil, err
	}
	if m.class == classChar {
		return data.text(m.shape[0], count)
	}
	return data.numbers(shape, count)
}

func (e *element) numbers(shape []int, count int) (*array.Array, error) {
	t, ok := numberTypes[e.typ]
	if !ok || e.N != int64(count)*int64(t.Size) {
		return nil, errDamaged
	}
	t.BigEndian = e.order == binary.BigEndian
	a, err := array.Decode(e, t, shape)
	if _, tooLarge := errors.AsType[*memory.Error](err); tooLarge {
		return nil, fmt.Errorf("is too large: %w", err)
	} else if err != nil {
		return nil, errDamaged
	}
	return a, nil
}

// text reads count characters, stored column by column, as rows.
func (e *element) text(rows, count int) (*array.Array, error) {
	if rows > array.MaxItems || e.N > array.MaxTextBytes {
		return nil, fmt.Errorf("holds too much text; the limits are %d strings and %d bytes", array.MaxItems, array.MaxTextBytes)
	}
	if err := memory.Check("reading it", float64(e.N)*2+float64(rows)*2); err != nil {
		return nil, fmt.Errorf("is too large: %w", err)
	}
	var chars []rune
	if e.typ == typeUTF8 {
		raw, err := io.ReadAll(e)
		if err != nil {
			return nil, errDamaged
		}
		if len(raw) == count { // Octave counts bytes, and stores those column by column.
			bytes := &array.Array{Byte: raw}
			bytes.Transpose(count/rows, rows)
			text := &array.Array{Shape: []int{rows}}
			for row := range slices.Chunk(raw, count/rows) {
				text.Text = append(text.Text, strings.TrimRight(string(row), " \x00"))
			}
			return text, nil
		}
		chars = []rune(string(raw))
	} else {
		codes, err := e.numbers([]int{count}, count)
		if err != nil {
			return nil, err
		}
		for _, code := range codes.Floats() {
			chars = append(chars, rune(code))
		}
	}
	if rows > 1 && len(chars) != count {
		return nil, errDamaged
	}
	text := make([]string, rows)
	for i := range text {
		var units []uint16
		for j := i; j < len(chars); j += rows {
			if utf16.IsSurrogate(chars[j]) {
				units = append(units, uint16(chars[j]))
			} else {
				units = utf16.AppendRune(units, chars[j])
			}
		}
		text[i] = strings.TrimRight(string(utf16.Decode(units)), " \x00")
	}
	return &array.Array{Shape: []int{rows}, Text: text}, nil
}
