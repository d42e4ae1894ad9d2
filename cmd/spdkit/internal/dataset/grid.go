package dataset

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/table"
	"github.com/spdkit/spdkit/internal/memory"
)

// grid is the body of a table of data.
type grid struct {
	*layout
	columns []*column
	lines   []int32   // Of the rows.
	names   []string  // That the index gives them.
	values  []float64 // Row by row, with NaN for text.
}

// column is what is known of one column.
type column struct {
	place    int
	heading  string
	text     []string // Its cells, if it may hold ids, labels or groups.
	numbers  int      // How many cells are numbers.
	fault    error    // About the first that is not.
	fraction bool     // Some number is not whole: it holds measurements, which no id, label or group is.
	kept     bool     // The user or a model says that it is a feature.
	role     string   // Why it is no feature.
}

func (c *column) String() string {
	if c.heading == "" {
		return fmt.Sprint("column ", c.place+1)
	}
	return fmt.Sprintf("column %d (%.40q)", c.place+1, c.heading)
}

var isTotal = regexp.MustCompile(`(?i)^((grand )?totals?|sum):?$`).MatchString

// read reads all the rows. It keeps the text of the columns whose text is not nil.
func (g *grid) read() error {
	first, width := g.body[0], len(g.columns)
	const forText = 16 // A few short strings, and the copies that sort them.
	if err := memory.Check("reading it", g.Len, width+forText); err != nil {
		return fmt.Errorf("is too large: %w", err)
	}
	g.values = make([]float64, 0, g.Len*width)
	for row, err := range g.All() {
		switch {
		case err != nil:
			return err
		case row.Comment && row.Line >= first.Line-1 && !table.IsNumber(first.Cells[0]) && len(row.Cells) == width && slices.ContainsFunc(row.Cells[1:], table.IsNumber):
			return fmt.Errorf("line %d may be a comment, or a row whose first cell starts with #; put that cell in quotes, or remove the line", row.Line)
		case row.Comment || row.Line < first.Line:
			continue
		case len(row.Cells) > width:
			return fmt.Errorf("line %d has %d columns, but line %d has %d; every row needs the same", row.Line, len(row.Cells), first.Line, width)
		case isTotal(row.Cells[0]) && !slices.Contains(g.header, row.Cells[0]), width > 1 && row.Fields == 1 && !table.IsNumber(row.Cells[0]):
			return fmt.Errorf("line %d, %.40q, is a note or a row of totals; remove it", row.Line, row.Cells[0])
		}
		g.lines = append(g.lines, int32(row.Line))
		if g.index > 0 {
			g.names = append(g.names, strings.Clone(indexOf([]table.Row{row}, g.index)[0]))
		}
		for j, c := range g.columns {
			v, err := g.Number(row.Cell(j))
			if err == nil {
				c.numbers, c.fraction = c.numbers+1, c.fraction || isFraction(v)
			} else if v = math.NaN(); c.fault == nil {
				c.fault = fmt.Errorf("line %d, %v %w", row.Line, c, err)
			}
			if g.values = append(g.values, v); c.text != nil {
				c.text = append(c.text, strings.Clone(row.Cell(j)))
			}
		}
	}
	return nil
}

// valuesOf returns a copy of the values of one column.
func (g *grid) valuesOf(c *column) []float64 {
	values := make([]float64, len(g.lines))
	for i := range values {
		values[i] = g.values[i*len(g.columns)+c.place]
	}
	return values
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
			row[j] = g.values[i*len(g.columns)+c.place]
		}
		a.Float = append(a.Float, row...)
	}
	return a, nil
}

// find returns the columns that a flag names, by heading or else from 1.
func (g *grid) find(flag string, names []string) (found []*column, err error) {
	for _, name := range names {
		i := slices.IndexFunc(g.header, named(name))
		if n, err := strconv.Atoi(name); i < 0 && err == nil && n <= len(g.columns) {
			i = n - 1
		}
		if i < 0 {
			return nil, fmt.Errorf("has no column %q for %s; its headings are [%s]", name, flag, some(g.header))
		}
		found = append(found, g.columns[i])
	}
	return found, nil
}

func headings(columns []*column) []string {
	return mapped(columns, func(c *column) string { return c.heading })
}

// match returns the columns with the given headings, in that order.
func match(all []*column, names []string) (columns []*column, err error) {
	places := map[string][]*column{}
	for _, c := range all {
		key := strings.ToLower(canonical(c.heading))
		places[key] = append(places[key], c)
	}
	for _, name := range names {
		found := places[strings.ToLower(canonical(name))]
		if len(found) > 1 { // Letter case may tell them apart.
			found = slices.DeleteFunc(slices.Clone(found), func(c *column) bool { return c.heading != name })
		}
		if len(found) != 1 {
			return nil, fmt.Errorf("does not have one column named %q; the model matches its columns by name, and they are [%s]", name, some(names))
		}
		columns = append(columns, found[0])
	}
	return columns, nil
}
