package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/table"
	"github.com/spdkit/spdkit/internal/memory"
)

// grid is the body of a table of data.
type grid struct {
	columns []*column
	lines   []int32   // Of the rows.
	values  []float64 // Row by row, with NaN for text.
}

// column is what is known of one column.
type column struct {
	place   int
	heading string
	text    []string // Its cells, if it may hold ids, labels or groups.
	numbers int      // How many cells are numbers.
	fault   error    // About the first that is not.
}

func (c *column) String() string {
	if c.heading == "" {
		return fmt.Sprint("column ", c.place+1)
	}
	return fmt.Sprintf("column %d, %.40q", c.place+1, c.heading)
}

// readGrid reads the body of t, which starts with first. It keeps the text of the columns that
// start with text, or whose heading wants it kept.
func readGrid(t *table.Table, header []string, first table.Row, keep func(heading string) bool) (*grid, error) {
	width := max(len(header), len(first.Cells))
	if err := memory.Check("reading it", t.Len, width); err != nil {
		return nil, fmt.Errorf("is too large: %w", err)
	}
	g := &grid{values: make([]float64, 0, t.Len*width)}
	for j := range width {
		c := &column{place: j, heading: cell(table.Row{Cells: header}, j)}
		if g.columns = append(g.columns, c); !table.IsNumber(cell(first, j)) || header != nil && keep(c.heading) {
			c.text = []string{}
		}
	}
	isTotal := named("total", "sum")
	for row, err := range t.All() {
		switch {
		case err != nil:
			return nil, err
		case row.Comment && row.Line >= first.Line-1 && g.columns[0].text != nil && !table.IsNumber(first.Cells[0]) && len(row.Cells) == width && width > 1 && slices.ContainsFunc(row.Cells[1:], table.IsNumber):
			return nil, fmt.Errorf("line %d may be a comment, or a row whose first cell starts with #; put that cell in quotes, or remove the line", row.Line)
		case row.Comment || row.Line < first.Line:
			continue
		case len(row.Cells) > width:
			return nil, fmt.Errorf("line %d has %d columns, but line %d has %d; every row needs the same", row.Line, len(row.Cells), first.Line, width)
		case isTotal(row.Cells[0]):
			return nil, fmt.Errorf("line %d is a row of totals; remove it", row.Line)
		}
		g.lines = append(g.lines, int32(row.Line))
		for j, c := range g.columns {
			v := math.NaN()
			if c.fault == nil || table.IsNumber(cell(row, j)) {
				if number, err := t.Number(row, j); err == nil {
					v, c.numbers = number, c.numbers+1
				} else {
					c.fault = cmp.Or(c.fault, err)
				}
			}
			if g.values = append(g.values, v); c.text != nil {
				c.text = append(c.text, strings.Clone(cell(row, j)))
			}
		}
	}
	return g, nil
}

func (g *grid) at(row int, c *column) float64 { return g.values[row*len(g.columns)+c.place] }

// every reports whether a test holds for each value of c.
func (g *grid) every(c *column, test func(row int, v float64) bool) bool {
	for row := range g.lines {
		if !test(row, g.at(row, c)) {
			return false
		}
	}
	return true
}

func (g *grid) whole(c *column) bool {
	return g.every(c, func(_ int, v float64) bool { return v == math.Trunc(v) })
}

// fractions reports whether c holds measurements, which no id, label or group is.
func (g *grid) fractions(c *column) bool { return c.fault == nil && !g.whole(c) }

// sorted reports whether the values of c rise by gap or more in every row, or with a sign of −1 fall.
func (g *grid) sorted(c *column, sign, gap float64) bool {
	return g.every(c, func(row int, v float64) bool { return row == 0 || sign*(v-g.at(row-1, c)) >= gap })
}

// take returns the values of some columns, in the place of g's own.
func (g *grid) take(columns []*column) (*array.Array, error) {
	a := &array.Array{Shape: []int{len(g.lines), len(columns)}, Float: g.values[:0]}
	row := make([]float64, len(columns))
	for i := range g.lines {
		for j, c := range columns {
			if c.fault != nil {
				return nil, c.fault
			}
			row[j] = g.at(i, c)
		}
		a.Float = append(a.Float, row...)
	}
	return a, nil
}
