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
)

// Row is a line with at least one cell. Cells are trimmed of spaces, and the
// last is never empty.
type Row struct {
	Line  int // From 1, as an editor shows it.
	Cells []string
	// Comment says that the line starts with "# ", which the cells leave out.
	Comment bool
}

// Table is a file with at least one row that is not a comment. It is read again whenever its rows
// are asked for, so it takes little memory.
type Table struct {
	// Rows are the first rows, titles and header included, or after Read all of them. Comments
	// are those among them.
	Rows, Comments []Row
	// Len counts all the rows but comments.
	Len int

	open       func() io.Reader
	separator  rune
	margin     int   // The leading columns that are empty in every row.
	commaError error // Why a comma in a number is not a decimal mark, if it is not.
}

// ErrTooLarge is returned for text beyond array.MaxTextBytes.
var ErrTooLarge = fmt.Errorf("is larger than the limit of %d MiB for text; save it as .npy", array.MaxTextBytes>>20)

// Open surveys UTF-8 text, or UTF-16 with a byte-order mark, separated by tabs, semicolons, commas,
// bars or spaces. open returns it from its start. Blank rows and empty columns at either side are dropped.
func Open(open func() io.Reader) (*Table, error) { return survey(open, 64, 1<<16) }

// Read is Open for a small table, of which it keeps every row.
func Read(open func() io.Reader) (*Table, error) { return survey(open, math.MaxInt, math.MaxInt) }

// survey keeps the first rows: so many, or as many as have so many cells.
func survey(open func() io.Reader, rows, cells int) (*Table, error) {
	t := &Table{open: open}
	t.separator = findSeparator(newLines(open()))
	margin, marks := math.MaxInt, decimalMarks{certain: t.separator == ';'} // Spreadsheets use it where the comma is taken.
	for row, err := range t.All() {
		if err != nil {
			return nil, err
		}
		keep := len(t.Rows) < 4 || len(t.Rows) < rows && cells > 0
		if row.Comment && keep {
			t.Comments = append(t.Comments, Row{row.Line, slices.Clone(row.Cells), true})
		} else if !row.Comment {
			margin = min(margin, slices.IndexFunc(row.Cells, func(s string) bool { return s != "" }))
			if marks.see(row.Cells); keep {
				t.Rows, cells = append(t.Rows, Row{row.Line, slices.Clone(row.Cells), false}), cells-len(row.Cells)
			}
			t.Len++
		}
	}
	if t.Len == 0 {
		return nil, errors.New("is empty")
	}
	for i := range t.Rows {
		t.Rows[i].Cells = t.Rows[i].Cells[margin:]
	}
	t.margin, t.commaError = margin, marks.commaError()
	return t, nil
}

// All reads the rows in turn, comments included. The cells of one give way to those of the next.
func (t *Table) All() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		r := csv.NewReader(&marked{lines: newLines(t.open()), separator: byte(t.separator)})
		r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.ReuseRecord = t.separator, -1, true, true
		r.TrimLeadingSpace = t.separator != '\t'
		for {
			cells, err := r.Read()
			if err != nil {
				if err != io.EOF {
					yield(Row{}, err)
				}
				return
			}
			var row Row
			row.Line, _ = r.FieldPos(0)
			cells[0], row.Comment = strings.CutPrefix(cells[0], commentMark)
			for i := range cells {
				cells[i] = strings.TrimSpace(cells[i])
			}
			for len(cells) > 0 && cells[len(cells)-1] == "" {
				cells = cells[:len(cells)-1]
			}
			if !row.Comment {
				cells = cells[min(t.margin, len(cells)):]
			}
			if row.Cells = cells; len(cells) > 0 && !yield(row, nil) {
				return
			}
		}
	}
}

// newLines returns a scanner of the decoded lines, with any line ends.
func newLines(r io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	lines.Buffer(make([]byte, 1<<16), array.MaxTextBytes)
	searched := 0
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		from := searched
		switch i := from + bytes.IndexAny(data[from:], "\r\n"); {
		case i >= from && (data[i] == '\n' || i+1 < len(data) || atEOF):
			if searched = 0; bytes.HasPrefix(data[i:], []byte("\r\n")) {
				return i + 2, data[:i], nil
			}
			return i + 1, data[:i], nil
		case atEOF && len(data) > 0:
			searched = 0
			return len(data), data, nil
		}
		searched = max(0, len(data)-1)
		return 0, nil, nil
	})
	return lines
}

// commentMark starts a comment on its way through package csv, which does not tell what was quoted.
// Text cannot hold it.
const commentMark = "\x00"

// marked is lines in the form that package csv takes.
type marked struct {
	lines     *bufio.Scanner
	separator byte
	pending   bytes.Buffer
	quoted    bool // The next line continues a quoted cell.
}

func (m *marked) Read(p []byte) (int, error) {
	for m.pending.Len() < len(p) && m.lines.Scan() {
		line := m.lines.Bytes()
		if bytes.Contains(line, []byte(commentMark)) {
			return 0, errors.New("is not a text table; save it as CSV in UTF-8")
		}
		if m.separator == ' ' {
			line = bytes.Join(bytes.Fields(line), []byte(" "))
		}
		if text, ok := commentOf(line); ok && !m.quoted {
			line = append([]byte(commentMark), bytes.ReplaceAll(text, []byte(`"`), nil)...)
		} else if separatorLine.Match(line) {
			line = nil
		} else if m.quoted || bytes.HasPrefix(line, []byte(`"`)) || bytes.Contains(line, []byte{m.separator, '"'}) {
			m.quoted = m.quoted != (bytes.Count(line, []byte(`"`))%2 == 1)
		}
		m.pending.Write(line)
		m.pending.WriteByte('\n')
	}
	if err := m.lines.Err(); err != nil {
		return 0, err
	}
	return m.pending.Read(p)
}

func commentOf(line []byte) (text []byte, ok bool) {
	line = bytes.TrimLeft(line, " ")
	if string(line) == "#" {
		return nil, true
	}
	return bytes.CutPrefix(line, []byte("# "))
}
