package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/table"
)

// readTable reads a table of numbers, perhaps with columns of ids and labels.
func (l *loader) readTable() (*Data, error) {
	t, err := readRows(l.ctx, l.path)
	if err != nil {
		return nil, err
	}
	header, body := splitHeader(t.Rows)
	if body == nil {
		return nil, errors.New("has no rows of numbers")
	}
	if header == nil && hasNumberedColumns(body) {
		l.warn("reading line %d as the numbers of the columns, not as data", body[0].Line)
		header, body = body[0].Cells, body[1:]
	}
	width := max(len(header), len(body[0].Cells))
	idColumn := findIDColumn(header, body)
	labelColumn, err := l.findLabelColumn(header)
	if err != nil {
		return nil, err
	}
	groupsName, _ := l.groupsName()
	groupColumn := slices.IndexFunc(header, named(cmp.Or(groupsName, "groups")))
	if groupColumn >= 0 {
		l.groups = columnOf(body, groupColumn)
	}
	if idColumn == labelColumn || idColumn == groupColumn {
		idColumn = -1
	}
	a := &array.Array{}
	isTotal := named("total", "sum")
	for _, row := range body {
		if len(row.Cells) > width {
			return nil, fmt.Errorf("line %d has %d columns, but line %d has %d; every row needs the same", row.Line, len(row.Cells), body[0].Line, width)
		}
		if isTotal(row.Cells[0]) {
			return nil, fmt.Errorf("line %d is a row of totals; remove it", row.Line)
		}
		for column := range width {
			if column == idColumn || column == labelColumn || column == groupColumn || column < len(header) && named("groups")(header[column]) {
				continue
			}
			v, err := t.Number(row, column)
			if err != nil && column < len(header) && len(body) > 1 && !slices.ContainsFunc(columnOf(body, column), table.IsNumber) {
				return nil, fmt.Errorf("column %d, %q, holds no numbers; remove it, or name it with --label-var if it holds the labels", column+1, header[column])
			}
			if err != nil {
				return nil, err
			}
			if !isFinite(v) && l.notFinite == nil {
				l.notFinite = fmt.Errorf("line %d, column %d holds %v; remove the row or fill in the value", row.Line, column+1, v)
			}
			a.Float = append(a.Float, v)
		}
	}
	a.Shape = []int{len(body), len(a.Float) / len(body)}
	if array.AllBytes(a.Float) { // Stored by value, as by the binary readers.
		for _, v := range a.Float {
			a.Byte = append(a.Byte, uint8(v))
		}
		a.Float = nil
	}
	if labelColumn >= 0 {
		l.labels, l.labelled = columnOf(body, labelColumn), true
	}
	d, err := l.interpret(a)
	if err == nil && idColumn >= 0 && !d.Single {
		d.Names = columnOf(body, idColumn)
	}
	return d, err
}

// hasNumberedColumns recognises the header 0,1,2,… that pandas writes, above
// fractions that show it to be no row of the data.
func hasNumberedColumns(rows []table.Row) bool {
	first := rows[0].Cells
	return len(rows) > 1 && len(rows) != len(first) && len(first) > 1 && first[0] == "0" && counts(first) &&
		!slices.ContainsFunc(rows[1].Cells, func(s string) bool { return !strings.ContainsAny(s, ".,eE") })
}

// findIDColumn returns the column headed as ids are, or a first column of
// distinct names, or -1.
func findIDColumn(header []string, body []table.Row) int {
	if len(header) > 0 && header[0] == "" {
		return 0
	}
	if i := slices.IndexFunc(header, isIDName); i >= 0 {
		return i
	}
	seen := map[string]bool{"": true}
	for _, row := range body {
		if table.IsNumber(row.Cells[0]) || seen[row.Cells[0]] {
			return -1
		}
		seen[row.Cells[0]] = true
	}
	return 0
}

// findLabelColumn returns the column that --label-var names, or the one headed
// as labels are, or -1.
func (l *loader) findLabelColumn(header []string) (int, error) {
	if l.LabelVar != "" {
		if i := slices.IndexFunc(header, named(l.LabelVar)); i >= 0 {
			return i, nil
		}
		if l.Labels == "" {
			return 0, fmt.Errorf("has no column headed %q for --label-var; its headings are [%s]", l.LabelVar, some(header))
		}
	}
	column := -1
	for i, name := range header {
		// Beside x, y is a coordinate.
		if !l.isLabel(name) || named("y")(name) && slices.ContainsFunc(header, named("x")) {
			continue
		}
		if column >= 0 {
			return 0, fmt.Errorf("has the columns %q and %q; choose the labels with --label-var", header[column], name)
		}
		column = i
	}
	return column, nil
}
