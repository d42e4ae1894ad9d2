package dataset

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spdkit/spdkit/internal/format/table"
)

func isTable(path string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".txt"}, extension(path))
}

// named returns a test for any of the names, in any letter case.
func named(names ...string) func(string) bool {
	return func(s string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, s) })
	}
}

var (
	isLabelName = named("y", "label", "labels", "class", "classes", "target", "gnd")
	isIDName    = regexp.MustCompile(`(?i)^(#|id|item|name|index|idx|row|no\.?|nr\.?|file|filename|path|sample|subject|trial|epoch|unnamed: \d+|.*[ ._-]id|id[ ._-].*|(sample|subject|patient|item|row|trial)(id|[ ._-]?(no|nr|number|name)))$`).MatchString
	isCorner    = named("id", "item", "name", "index", "subject", "sample", "file", "unnamed: 0", "#")
	isGroupName = named("group", "groups", "session", "run", "fold", "patient", "participant", "site", "batch")
	isTimeName  = regexp.MustCompile(`(?i)^((.*[ ._-])?date([ ._-].*)?|datetime|timestamp|time|year|month|day)$`).MatchString
)

// counts reports whether the cells are consecutive integers from 0 or from 1.
func counts(cells []string) bool {
	first := 0
	if len(cells) > 0 && cells[0] == "1" {
		first = 1
	}
	for i, cell := range cells {
		if canonical(cell) != strconv.Itoa(first+i) {
			return false
		}
	}
	return len(cells) > 0
}

// numbersColumns reports whether a row is the header 0, 1, 2, … that pandas writes, perhaps among known headings.
func numbersColumns(row []string) bool {
	numbers := slices.DeleteFunc(slices.Clone(row), func(s string) bool { return s == "" || isIDName(s) || isLabelName(s) || isGroupName(s) })
	return len(numbers) > 1 && numbers[0] == "0" && numbers[1] == "1" && counts(numbers)
}

// namesBothAxes reports whether the first of some rows has, after its corner, the names that the others start with.
func namesBothAxes(rows []table.Row) bool {
	names := rows[0].Cells[1:]
	return len(names) > 1 && len(rows) > 2 && len(rows)-1 <= len(names) && !table.IsNumber(rows[0].Cells[0]) &&
		!slices.ContainsFunc(rows[1:], func(row table.Row) bool { return !slices.Contains(names, row.Cells[0]) })
}

// splitHeader separates a table of numbers from the titles above it. The header
// is the last row above the body, if it is as wide as the body: a comment too, as NumPy writes it.
func splitHeader(t *table.Table) (header []string, body []table.Row) {
	rows := t.Rows
	width, start := len(rows[len(rows)-1].Cells), 0
	for ; start < len(rows); start++ {
		cells := rows[start].Cells
		first, rest := cells[0], cells[1:]
		// Columns may be named by numbers.
		if isCorner(first) || first == "" && counts(rest) || namesBothAxes(rows[start:]) ||
			numbersColumns(cells) && slices.ContainsFunc(cells, func(s string) bool { return !table.IsNumber(s) }) {
			continue
		}
		if table.IsNumber(first) || len(cells) >= width && slices.ContainsFunc(rest, table.IsNumber) {
			break
		}
	}
	if start == len(rows) {
		return nil, nil
	}
	if body = rows[start:]; start > 0 {
		header = rows[start-1].Cells
	}
	// A row of units may lie between the headings and the body.
	if start > 1 && len(rows[start-2].Cells) == len(body[0].Cells) && slices.ContainsFunc(rows[start-2].Cells, isLabelName) && !slices.ContainsFunc(header, isLabelName) {
		header = rows[start-2].Cells
	}
	// R gives its row names no heading.
	rowNames := !table.IsNumber(body[0].Cells[0]) || len(body) > 1 && counts(columnOf(body, 0))
	if n := len(header); rowNames && n > 1 && n+1 == len(body[0].Cells) && !slices.ContainsFunc(header, table.IsNumber) {
		return append([]string{""}, header...), body
	}
	if len(header) < min(width, len(body[0].Cells)) {
		return commentAbove(t, body[0]), body
	}
	return header, body
}

// commentAbove returns the headings in a comment on the line before row, or nil.
func commentAbove(t *table.Table, row table.Row) []string {
	for _, c := range t.Comments {
		if c.Line == row.Line-1 && len(c.Cells) == len(row.Cells) && (!slices.ContainsFunc(c.Cells, table.IsNumber) || numbersColumns(c.Cells)) {
			return c.Cells
		}
	}
	return nil
}

// cell returns a row's text in a column, or "" beyond the row's end.
func cell(row table.Row, column int) string {
	if column < len(row.Cells) {
		return row.Cells[column]
	}
	return ""
}

func columnOf(rows []table.Row, column int) []string {
	cells := make([]string, len(rows))
	for i, row := range rows {
		cells[i] = cell(row, column)
	}
	return cells
}
