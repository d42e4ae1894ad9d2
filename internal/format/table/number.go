package table

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var maybeThousands = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2},\d{3}$`)

// parse reads a number with either decimal mark. Overflow gives an infinity.
func parse(s string) (float64, bool) {
	comma := -1
	for i := range len(s) {
		switch s[i] {
		case '_', 'x', 'X': // Go's own literals are not data.
			return 0, false
		case ',':
			if i == len(s)-1 {
				return 0, false
			}
			comma = i
		}
	}
	if comma >= 0 {
		s = s[:comma] + "." + s[comma+1:]
	}
	if rest, ok := strings.CutPrefix(s, "−"); ok {
		s = "-" + rest
	}
	v, err := strconv.ParseFloat(s, 64)
	return v, err == nil || errors.Is(err, strconv.ErrRange)
}

// IsNumber reports whether s is a number with a decimal point, a decimal comma
// or neither. NaN and Inf count.
func IsNumber(s string) bool {
	_, ok := parse(s)
	return ok
}

// decimalMarks gathers, over a whole table, whether commas are decimal marks.
type decimalMarks struct {
	point   string // A number that has one.
	certain bool   // Some comma cannot part thousands.
}

func (m *decimalMarks) see(cells []string) {
	for i := 0; i < len(cells) && m.point == ""; i++ {
		if cell := cells[i]; strings.Contains(cell, ".") && IsNumber(cell) {
			m.point = strings.Clone(cell)
		} else if !m.certain && strings.Contains(cell, ",") {
			m.certain = IsNumber(cell) && !maybeThousands.MatchString(cell)
		}
	}
}

func (m *decimalMarks) commaError() error {
	switch {
	case m.point != "":
		return fmt.Errorf("has a comma while %q has a point; save with one decimal mark and no thousands separators", m.point)
	case !m.certain:
		return errors.New("may have a decimal comma or a thousands separator; save with decimal points and no thousands separators")
	}
	return nil
}

// Number returns the number in a column (from 0) of one of t's rows. An error
// names the line, the column and the text.
func (t *Table) Number(row Row, column int) (float64, error) {
	if column >= len(row.Cells) || row.Cells[column] == "" {
		return 0, fmt.Errorf("line %d, column %d is empty; fill it in or remove the row", row.Line, column+1)
	}
	cell := row.Cells[column]
	v, ok := parse(cell)
	if !ok {
		return 0, fmt.Errorf("line %d, column %d: %.40q is not a number; correct it or remove the row", row.Line, column+1, cell)
	}
	if t.commaError != nil && strings.Contains(cell, ",") {
		return 0, fmt.Errorf("line %d, column %d: %.40q %w", row.Line, column+1, cell, t.commaError)
	}
	return v, nil
}
