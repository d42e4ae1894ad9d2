// Package table reads delimited text as people and spreadsheets save it, and
// writes CSV that is safe to open in a spreadsheet.
package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/memory"
)

// Row is a line with at least one cell. Cells are trimmed of spaces, and the
// last is never empty.
type Row struct {
	Line    int // From 1, as an editor shows it.
	Cells   []string
	Fields  int  // In the file, where empty ones count.
	Comment bool // The line starts with "# ", which the cells leave out.
}

// Cell returns the text in a column (from 0), or "" beyond the row's end.
func (r Row) Cell(column int) string {
	if column < len(r.Cells) {
		return r.Cells[column]
	}
	return ""
}

// Table is a file with at least one row that is not a comment. It is read again whenever its rows
// are asked for, so it takes little memory.
type Table struct {
	// Rows are the first rows, titles and header included. Comments are those among them.
	Rows, Comments []Row
	Len            int // All the rows but comments.
	Separator      rune
	RowNames       bool // The first column is whole numbers in quotes, beside a bare one, as R writes its row names.
	Mark           Mark // Must be set before Number is called; see FindMark.

	open    func() io.Reader
	margin  int    // The leading columns that are empty in every row.
	witness string // Says how the Mark is known.
}

// Open surveys UTF-8 text, or UTF-16 with a byte-order mark, separated by tabs, semicolons, commas,
// bars or spaces. open returns it from its start. Blank rows and empty columns at either side are dropped.
// It keeps the first rows, or with whole every row.
func Open(open func() io.Reader, whole bool) (*Table, error) {
	const leastRows, mostRows, mostCells = 8, 64, 1 << 16
	t := &Table{open: open}
	t.findSeparator(newLines(open()))
	margin, cells := math.MaxInt, 0
	for row, err := range t.All() {
		if err != nil {
			return nil, err
		}
		keep, list := whole || t.Len < leastRows || t.Len < mostRows && cells < mostCells, &t.Comments
		if !row.Comment {
			margin = min(margin, slices.IndexFunc(row.Cells, func(s string) bool { return s != "" }))
			t.Len, cells, list = t.Len+1, cells+len(row.Cells), &t.Rows
		}
		if keep && len(*list) == cap(*list) { // The list will grow, and its readers make others of that length.
			if err := memory.Check("reading it", 16*float64(len(*list))+2*float64(cells)); err != nil {
				return nil, err
			}
		}
		if keep {
			row.Cells = slices.Clone(row.Cells)
			*list = append(*list, row)
		}
	}
	if t.Len == 0 {
		return nil, errors.New("is empty")
	}
	for i := range t.Rows {
		t.Rows[i].Cells = t.Rows[i].Cells[margin:]
	}
	t.margin = margin
	return t, nil
}

const mostBreaks = 1000 // In one row.

// All reads the rows in turn, comments included. The cells of one give way to those of the next.
func (t *Table) All() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		lines, opening := newLines(t.open()), string(t.Separator)+`"`
		var row Row
		for number := 1; lines.Scan(); number++ {
			line := lines.Text()
			row.Line, row.Comment = number, comment.MatchString(line)
			if row.Comment {
				line = strings.ReplaceAll(comment.ReplaceAllString(line, ""), `"`, "")
			}
			// A cell in quotes may hold line breaks.
			for strings.Count(line, `"`)%2 == 1 && (line[0] == '"' || strings.Contains(line, opening)) {
				if number-row.Line > mostBreaks || !lines.Scan() {
					yield(row, fmt.Errorf("line %d opens a quotation that is not closed", row.Line))
					return
				}
				line, number = line+"\n"+lines.Text(), number+1
			}
			if strings.Contains(line, "\x00") {
				yield(row, fmt.Errorf("is not a text table, since line %d holds a NUL; save it as CSV in UTF-8", row.Line))
				return
			}
			cells, err := t.split(row.Cells[:0], line)
			row.Fields = len(cells)
			for len(cells) > 0 && cells[len(cells)-1] == "" {
				cells = cells[:len(cells)-1]
			}
			if !row.Comment {
				cells = cells[min(t.margin, len(cells)):]
			}
			if row.Cells = cells; (len(cells) > 0 || err != nil) && !separatorLine.MatchString(line) && !yield(row, err) {
				return
			}
		}
		if lines.Err() != nil {
			yield(row, lines.Err())
		}
	}
}

// split appends the cells of a line.
func (t *Table) split(cells []string, line string) (_ []string, err error) {
	if t.Separator == ' ' {
		line = strings.Join(strings.FieldsFunc(line, isBlank), " ")
	}
	if strings.Contains(line, `"`) {
		r := csv.NewReader(strings.NewReader(line))
		r.Comma, r.LazyQuotes, r.TrimLeadingSpace = t.Separator, true, t.Separator != '\t'
		cells, err = r.Read()
		if _, more := r.Read(); more != io.EOF {
			err = fmt.Errorf("has a quotation mark without its partner, in the line that starts %.40q", line)
		}
	} else {
		cells = slices.AppendSeq(cells, strings.SplitSeq(line, string(t.Separator)))
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells, err
}

// newLines returns a scanner of the decoded lines. A carriage return ends one too, unless a line feed follows.
func newLines(r io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	lines.Buffer(make([]byte, 1<<16), array.MaxTextBytes)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if i := bytes.IndexAny(data, "\r\n"); i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
			return i + 1, data[:i], nil
		}
		return bufio.ScanLines(data, atEOF)
	})
	return lines
}
