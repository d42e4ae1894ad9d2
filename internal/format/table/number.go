package table

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Mark is the decimal mark of a table. The other of the two may part thousands, as spaces and
// apostrophes may.
type Mark string

// The decimal marks.
const (
	Point Mark = "point"
	Comma Mark = "comma"
)

var (
	thousands = map[Mark]*regexp.Regexp{
		Point: regexp.MustCompile(`^([-+]?[1-9]\d{0,2}(?:[,'’\p{Zs}]\d{3})+)(\.\d+)?$`),
		Comma: regexp.MustCompile(`^([-+]?[1-9]\d{0,2}(?:[.'’\p{Zs}]\d{3})+)(,\d+)?$`),
	}
	notDigits = regexp.MustCompile(`[^-\d]`)
	truths    = map[string]float64{"true": 1, "false": 0}
)

// plain reads a number as programs print it. Overflow gives an infinity.
func plain(s string, mark Mark) (float64, bool) {
	if mark == Comma {
		if strings.Contains(s, ".") || strings.HasSuffix(s, ",") {
			return 0, false
		}
		s = strings.Replace(s, ",", ".", 1)
	}
	v, err := strconv.ParseFloat(s, 64)
	goLiteral := strings.ContainsAny(s, "_xX")
	return v, !goLiteral && (err == nil || errors.Is(err, strconv.ErrRange))
}

// parse reads a number as people write it, perhaps with thousands, in percent, or as true or false.
func parse(s string, mark Mark) (float64, bool) {
	if v, ok := plain(s, mark); ok {
		return v, true
	}
	if v, ok := truths[strings.ToLower(s)]; ok {
		return v, true
	}
	s, percent := strings.CutSuffix(strings.ReplaceAll(s, "−", "-"), "%")
	s = strings.TrimSpace(s)
	if parts := thousands[mark].FindStringSubmatch(s); parts != nil {
		s = notDigits.ReplaceAllString(parts[1], "") + parts[2]
	}
	if percent {
		s += "e-2" // A division would round a second time.
	}
	return plain(s, mark)
}

// Value returns the number in s under either mark, for use before a table's own is known.
func Value(s string) (float64, bool) {
	if v, ok := parse(s, Point); ok {
		return v, true
	}
	return parse(s, Comma)
}

// IsNumber reports whether s is a number under either mark. NaN and Inf count.
func IsNumber(s string) bool {
	_, ok := Value(s)
	return ok
}

// FindMark sets t.Mark from the first cell that is a number under only one mark. It looks from a
// line on, in the columns that measures selects.
//
// If every mark may part thousands, as in 1.038, the separator decides: semicolons go with decimal commas,
// and the others with points. It is an error, naming both readings, if the cells have the other mark, or if a
// spreadsheet may have written them and a column has both 1.038 and 960, as one of thousands would.
func (t *Table) FindMark(from int, measures []bool) error {
	usual, sign := Point, "."
	if t.Separator == ';' {
		usual, sign = Comma, ","
	}
	var doubt error
	spreadsheet := t.Separator == ';' || t.Separator == '\t'
	small, marked := make([]bool, len(measures)), make([]string, len(measures))
	for row, err := range t.All() {
		if err != nil {
			return err
		}
		for j, cell := range row.Cells[:min(len(row.Cells), len(measures))] {
			if row.Comment || row.Line < from || !measures[j] || !IsNumber(cell) {
				continue
			}
			_, point := parse(cell, Point)
			_, comma := parse(cell, Comma)
			switch {
			case point != comma:
				t.Mark = map[bool]Mark{true: Point, false: Comma}[point]
				t.witness = fmt.Sprintf(", as %.40q on line %d shows", cell, row.Line)
				return nil
			case strings.ContainsAny(cell, ".,"):
				marked[j] = cell
			default:
				small[j] = small[j] || len(strings.TrimPrefix(cell, "-")) <= 3
			}
			if doubt == nil && marked[j] != "" && (spreadsheet && small[j] || !strings.Contains(marked[j], sign)) {
				a, _ := parse(marked[j], Point)
				b, _ := parse(marked[j], Comma)
				doubt = fmt.Errorf("column %d holds %q, which is %v with a decimal point and %v with a decimal comma, where the other mark parts thousands", j+1, marked[j], a, b)
			}
		}
	}
	t.Mark = usual
	return doubt
}

// Number returns the number in one of t's cells. An error follows the cell's place.
func (t *Table) Number(cell string) (float64, error) {
	v, ok := parse(cell, t.Mark)
	switch {
	case ok:
		return v, nil
	case cell == "":
		return 0, errors.New("is empty; fill it in or remove the row")
	case !IsNumber(cell):
		return 0, fmt.Errorf("holds %.40q, which is not a number; correct it or remove the row", cell)
	}
	return 0, fmt.Errorf("holds %.40q, but the decimal mark is a %s%s; save with one decimal mark", cell, t.Mark, t.witness)
}
