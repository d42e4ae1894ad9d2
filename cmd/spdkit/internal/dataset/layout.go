package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/spdkit/spdkit/internal/format/table"
)

// layout is the structure of a table. It is decided first, then the format of the numbers (see
// table.FindMark), and then the role of each column. No decision goes back on an earlier one.
type layout struct {
	*table.Table
	header []string    // Nil if there is none.
	index  int         // How many leading columns name the rows and have no heading.
	body   []table.Row // What is below the header, of the rows that the Table keeps.
}

// layoutOf finds the titles and header above a table of numbers. known knows headings that
// mark a header, whatever else it holds.
func layoutOf(in *input, whole bool, known func(string) bool) (*layout, error) {
	t, err := in.table(whole)
	if err != nil {
		return nil, err
	}
	rows, lower := t.Rows, t.Rows[len(t.Rows)/2:]
	numeric := make([]bool, widthOf(lower))
	for j := range numeric {
		numeric[j] = slices.ContainsFunc(columnOf(lower, j), table.IsNumber)
	}
	// count returns how many cells of a row are numbers, and how many are words above numbers.
	count := func(row table.Row) (numbers, words int) {
		for j, cell := range row.Cells {
			if table.IsNumber(cell) {
				numbers++
			} else if j < len(numeric) && numeric[j] && !isMissing(cell) {
				words++
			}
		}
		return numbers, words
	}
	start, top := 0, -1 // The first row of the body, and the first above it that is as wide.
	for ; start < len(rows)-1; start++ {
		cells := rows[start].Cells
		numbers, words := count(rows[start])
		narrow := len(cells) < len(numeric)
		title := top < 0 && narrow && (!table.IsNumber(cells[0]) || t.RowNames && start == 0)
		header := (top < 0 || !adjacent(rows, start)) && namesColumns(rows[start:], known)
		nextLevel := top >= 0 && rows[top].Cells[0] == "" && cells[0] == "" && rows[len(rows)-1].Cells[0] != ""
		if !title && !header && !nextLevel && words <= numbers && (top >= 0 || slices.Contains(numeric, true)) {
			break
		}
		if top < 0 && !narrow {
			top = start
		}
	}
	// What looked like a title may be the first row, with its last cells missing.
	if top < 0 && start > 0 && adjacent(rows, start) && !t.RowNames {
		if numbers, words := count(rows[start-1]); numbers > 0 && words == 0 {
			start--
		}
	}
	if numbers, _ := count(rows[start]); numbers == 0 && top < 0 {
		return nil, errors.New("has no rows of numbers")
	}
	return layoutAt(t, start)
}

// namesColumns reports whether the first of some rows is a header even if its headings are numbers.
func namesColumns(rows []table.Row, known func(string) bool) bool {
	cells, blank := rows[0].Cells, unnamedIn(rows[0].Cells)
	if blank < 1 || rows[1].Cells[0] == "" {
		return hasKnown(rows, known) || mirrored(rows) && !table.IsNumber(cells[0])
	}
	// A corner without a heading may also be a missing value, so the headings must be unlike data.
	unlike := ascend(cells[blank:]) || !hasFraction(cells) && hasFraction(rows[1].Cells)
	return hasKnown(rows, known) || mirrored(rows) || numbersColumns(cells) || unlike && namesRows(indexOf(rows[1:], blank))
}

// hasKnown reports whether the first of some rows has a known heading. One that recurs below is a class.
func hasKnown(rows []table.Row, known func(string) bool) bool {
	for j, cell := range rows[0].Cells {
		if cell != "" && known(cell) && !slices.Contains(columnOf(rows[1:], j), cell) {
			return true
		}
	}
	return false
}

// layoutAt returns the layout of a table whose body starts at t.Rows[start]. Of several rows of
// headings, such as names and units, the header is the one that names the labels, or else the most columns.
func layoutAt(t *table.Table, start int) (*layout, error) {
	s := &layout{Table: t, body: t.Rows[start:]}
	first, width := s.body[0], widthOf(s.body)
	most := 0
	for i := start - 1; i >= 0 && (i == start-1 || adjacent(t.Rows, i+1)); i-- {
		cells := t.Rows[i].Cells
		lastIsBlank := len(cells) >= max(2, width-1) && t.Rows[i].Fields >= first.Fields
		if len(cells) < width && !lastIsBlank || len(cells) > width && !adjacent(t.Rows, start) {
			continue
		}
		if unnamed := min(max(0, unnamedIn(cells)), width-1); most == 0 || unnamed < s.index {
			s.index = unnamed
		}
		names := len(slices.Compact(slices.Sorted(slices.Values(cells))))
		if slices.ContainsFunc(cells, isLabelName) {
			names += width
		}
		if names > most {
			s.header, most = cells, names
		}
	}
	if s.header != nil {
		return s, nil
	}
	for _, c := range t.Comments { // NumPy writes its header as a comment.
		if c.Line+1 == first.Line && len(c.Cells) == width && (!slices.ContainsFunc(c.Cells, table.IsNumber) || ascend(c.Cells)) {
			s.header = c.Cells
		}
	}
	if t.RowNames {
		s.index = 1
	}
	if start == 0 || s.header != nil {
		return s, nil
	}
	// The line above is too short. It is a title, or R's header, which has no field for the index.
	above := t.Rows[start-1]
	words := len(above.Cells) > 1 && !slices.ContainsFunc(above.Cells, table.IsNumber) && adjacent(t.Rows, start) && !mirrored(s.body)
	sure := t.RowNames || slices.ContainsFunc(above.Cells, isLabelName)
	switch {
	case len(above.Cells)+1 == width && (sure || words && namesRows(columnOf(s.body, 0))):
		s.header, s.index = append([]string{""}, above.Cells...), 1
	case t.Separator == ',' && first.Fields == 2 && adjacent(t.Rows, start) && every(first.Cells, table.IsNumber) && !hasFraction(first.Cells):
		return nil, fmt.Errorf("line %d may be a title, or the heading of one column with decimal commas; put a blank line below a title, or save with decimal points", above.Line)
	case words && (t.Separator != ' ' || 2*len(above.Cells) > width):
		return nil, fmt.Errorf("line %d may be a title, or %d headings for %d columns; put a blank line below a title, or give each column a heading", above.Line, len(above.Cells), width)
	}
	return s, nil
}

// adjacent reports whether row i is on the line after the row before it.
func adjacent(rows []table.Row, i int) bool { return rows[i-1].Line+1 == rows[i].Line }

// unnamedIn counts the leading cells that are no heading.
func unnamedIn(cells []string) int {
	return slices.IndexFunc(cells, func(s string) bool { return !isUnnamed(s) })
}

// numbered makes a header of a first row of 0, 1, 2, …, as pandas writes it, and reports whether it did.
func (s *layout) numbered() bool {
	if s.header != nil || len(s.body) < 2 || !numbersColumns(s.body[0].Cells) {
		return false
	}
	s.index = max(0, widthOf(s.body[1:])-len(s.body[0].Cells))
	s.header, s.body = append(make([]string, s.index), s.body[0].Cells...), s.body[1:]
	return true
}

// numbersColumns reports whether a row is 0, 1, 2, …, perhaps among known headings.
func numbersColumns(row []string) bool {
	numbers := slices.DeleteFunc(slices.Clone(row), func(s string) bool { return isUnnamed(s) || hasRole(s) })
	return len(numbers) > 1 && numbers[0] == "0" && numbers[1] == "1" && counts(numbers)
}

// mirrored reports whether the first column repeats the first row, as in a symmetric matrix.
func mirrored(rows []table.Row) bool {
	return len(rows) <= len(rows[0].Cells) && slices.Equal(columnOf(rows, 0), rows[0].Cells[:len(rows)])
}

// mayLackFirstCell reports whether the header may be the first row of a symmetric matrix with a bad
// first cell: it is repeated in the first column, and its numbers are unlike names.
func (s *layout) mayLackFirstCell() bool {
	if len(s.header) <= len(s.body) || !slices.Equal(columnOf(s.body, 0), s.header[1:1+len(s.body)]) {
		return false
	}
	names, reversed := s.header[1:], slices.Clone(s.header[1:])
	slices.Reverse(reversed)
	// Covariances often fall away from the diagonal, so a falling axis needs even steps.
	axis := isAxis(names) || isAxis(reversed) && evenlySpaced(numbersIn(reversed))
	word := !isMissing(s.header[0]) && !strings.ContainsFunc(s.header[0], unicode.IsDigit)
	return !word && every(names, table.IsNumber) && (!distinct(names) || hasFraction(names) && !axis)
}

// isAxis reports whether cells rise as frequencies or times do, in a way that data seldom does by chance.
func isAxis(cells []string) bool {
	v := numbersIn(cells)
	return len(v) > 2 && ascend(cells) && (!hasFraction(cells) || len(v) > 3 && evenlySpaced(v) || len(v) > 8)
}

func evenlySpaced(rising []float64) bool {
	return steps(rising, func(step float64) bool { return math.Abs(step-(rising[1]-rising[0])) < 1e-6*step })
}

// namesRows reports whether cells could be an index: all different, and in order if they are fractions.
func namesRows(cells []string) bool { return distinct(cells) && (!hasFraction(cells) || ascend(cells)) }

func distinct(cells []string) bool {
	return !slices.Contains(cells, "") && len(slices.Compact(slices.Sorted(slices.Values(cells)))) == len(cells)
}

// counts reports whether the cells are consecutive integers from 0 or from 1.
func counts(cells []string) bool {
	values := numbersIn(cells)
	return len(values) == len(cells) && len(values) > 0 && (values[0] == 0 || values[0] == 1) && steps(values, isOne)
}

// numbersIn returns the values of the cells that are numbers.
func numbersIn(cells []string) (values []float64) {
	for _, cell := range cells {
		if v, ok := table.Value(cell); ok {
			values = append(values, v)
		}
	}
	return values
}

func isFraction(v float64) bool { return math.Abs(v-math.Trunc(v)) > 0 }

func hasFraction(cells []string) bool { return slices.ContainsFunc(numbersIn(cells), isFraction) }

func ascend(cells []string) bool { return distinct(cells) && slices.IsSorted(numbersIn(cells)) }

func widthOf(rows []table.Row) int {
	return len(slices.MaxFunc(rows, func(a, b table.Row) int { return cmp.Compare(len(a.Cells), len(b.Cells)) }).Cells)
}

func columnOf(rows []table.Row, column int) []string {
	return mapped(rows, func(row table.Row) string { return row.Cell(column) })
}

// indexOf returns the names that an index of so many columns gives some rows.
func indexOf(rows []table.Row, columns int) []string {
	return mapped(rows, func(row table.Row) string { return strings.Join(row.Cells[:min(columns, len(row.Cells))], " ") })
}

func mapped[T, U any](things []T, f func(T) U) []U {
	results := make([]U, len(things))
	for i, thing := range things {
		results[i] = f(thing)
	}
	return results
}
