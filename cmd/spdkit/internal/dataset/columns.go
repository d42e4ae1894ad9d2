package dataset

import (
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
	isIDName    = named("id", "item", "name", "index", "subject", "subject_id", "sample", "sample_id", "file", "unnamed: 0", "#")
)

// counts reports whether the cells are consecutive integers from 0 or from 1.
func counts(cells []string) bool {
	first := 0
	if len(cells) > 0 && cells[0] == "1" {
		first = 1
	}
	for i, cell := range cells {
		if cell != strconv.Itoa(first+i) {
			return false
		}
	}
	return len(cells) > 0
}

// splitHeader separates a table of numbers from the titles above it. The header
// is the last row above the body, if it is as wide as the body.
func splitHeader(rows []table.Row) (header []string, body []table.Row) {
	width := len(rows[len(rows)-1].Cells)
	start := slices.IndexFunc(rows, func(row table.Row) bool {
		first, rest := row.Cells[0], row.Cells[1:]
		switch {
		case table.IsNumber(first):
			return true
		case isIDName(first) || first == "" && counts(rest): // Columns named by numbers.
			return false
		}
		return len(row.Cells) >= width && slices.ContainsFunc(rest, table.IsNumber)
	})
	if start < 0 {
		return nil, nil
	}
	if start == 0 {
		return nil, rows
	}
	header, body = rows[start-1].Cells, rows[start:]
	// R gives its row names no heading.
	rowNames := !table.IsNumber(body[0].Cells[0]) || len(body) > 1 && counts(columnOf(body, 0))
	if n := len(header); rowNames && n > 1 && n+1 == len(body[0].Cells) && !slices.ContainsFunc(header, table.IsNumber) {
		return append([]string{""}, header...), body
	}
	if len(header) < min(width, len(body[0].Cells)) {
		return nil, body
	}
	return header, body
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
