// Package table reads delimited text as people and spreadsheets save it, and
// writes CSV that is safe to open in a spreadsheet.
package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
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
}

// Table holds the rows of a file, titles and header included. It is not empty.
type Table struct {
	Rows []Row

	separator  rune
	commaError error // Why a comma in a number is not a decimal mark, if it is not.
}

var (
	separatorLine = regexp.MustCompile(`^(?i)sep=([,;|\t])\n`) // Excel's own hint.
	quoted        = regexp.MustCompile(`"[^"]*"`)
	lineEnds      = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// Read reads UTF-8 text, or UTF-16 with a byte-order mark, separated by tabs,
// semicolons, commas, bars or spaces. It drops blank rows, empty columns at
// either side, and comment lines, which start with "# ".
func Read(r io.Reader) (*Table, error) {
	var all strings.Builder
	decoded := transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	if _, err := io.Copy(&all, io.LimitReader(decoded, array.MaxTextBytes+1)); err != nil {
		return nil, err
	}
	if all.Len() > array.MaxTextBytes {
		return nil, ErrTooLarge
	}
	text := lineEnds.Replace(all.String())
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("is not a text table; save it as CSV in UTF-8")
	}
	t := new(Table)
	if hint := separatorLine.FindStringSubmatch(text); hint != nil {
		t.separator, text = rune(hint[1][0]), text[len(hint[0])-1:]
	} else {
		t.separator = findSeparator(text)
	}
	if err := t.split(text); err != nil {
		return nil, err
	}
	if len(t.Rows) == 0 {
		return nil, errors.New("is empty")
	}
	t.dropMargin()
	t.commaError = t.checkCommas()
	return t, nil
}

// ErrTooLarge is returned for text beyond array.MaxTextBytes.
var ErrTooLarge = fmt.Errorf("is larger than the limit of %d MiB for text; save it as .npy", array.MaxTextBytes>>20)

// findSeparator judges by the last lines, since the first may be titles. Commas
// come after tabs and semicolons because they may be decimal marks.
func findSeparator(text string) rune {
	votes := map[rune]int{}
	lines := 0
	for text != "" && lines < 9 {
		cut := strings.LastIndexByte(text, '\n')
		line := strings.TrimSpace(text[cut+1:])
		text = text[:max(cut, 0)]
		if line == "" || strings.HasPrefix(line, "# ") {
			continue
		}
		lines++
		line = quoted.ReplaceAllString(line, "0")
		for _, c := range "\t;,|" {
			if strings.ContainsRune(line, c) {
				votes[c]++
			}
		}
		// A name may lead the numbers, but "class 1" is one label.
		words := strings.Fields(line)
		if len(words) > 2 && !strings.ContainsAny(words[0], ",;|") {
			words = words[1:]
		}
		if len(words) > 1 && !slices.ContainsFunc(words, func(s string) bool { return !IsNumber(s) }) {
			votes[' ']++
		}
	}
	for _, c := range "\t; |," {
		if votes[c] > 0 && 2*votes[c] >= lines {
			return c
		}
	}
	return ','
}

func (t *Table) split(text string) error {
	if t.separator == ' ' {
		line := 0
		for s := range strings.Lines(text) {
			line++
			cells := strings.Fields(s)
			for i := range cells {
				cells[i] = strings.Trim(cells[i], `"`)
			}
			t.add(line, cells)
		}
		return nil
	}
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes = t.separator, -1, true
	r.TrimLeadingSpace = t.separator != '\t'
	for {
		cells, err := r.Read()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		line, _ := r.FieldPos(0)
		t.add(line, cells)
	}
}

func (t *Table) add(line int, cells []string) {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) == 0 || strings.HasPrefix(cells[0], "# ") || cells[0] == "#" && t.separator == ' ' {
		return
	}
	t.Rows = append(t.Rows, Row{line, cells})
}

// dropMargin removes leading columns that are empty in every row.
func (t *Table) dropMargin() {
	margin := len(t.Rows[0].Cells)
	for _, row := range t.Rows {
		margin = min(margin, slices.IndexFunc(row.Cells, func(s string) bool { return s != "" }))
	}
	for i := range t.Rows {
		t.Rows[i].Cells = t.Rows[i].Cells[margin:]
	}
}
