package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/table"
)

// setLabels numbers the classes, given one label for each item.
func (d *Data) setLabels(labels []string, warn warnFunc) error {
	if len(labels) != d.N {
		return fmt.Errorf("has %d labels for %d items (read as --kind %s); give one for each item with --labels or --label-var", len(labels), d.N, d.Kind)
	}
	d.Labels, d.Classes = index(labels)
	if d.N > 2 && len(d.Classes) == d.N {
		warn("every item has a different label; check that these are classes and not ids")
	}
	folded := map[string]string{}
	for class, name := range d.Classes {
		item := func() string { return d.Name(slices.Index(d.Labels, class)) }
		switch {
		case isMissing(name):
			return fmt.Errorf("the label of item %s is missing; fill it in or remove the item", item())
		case strings.ContainsRune(name, utf8.RuneError):
			return fmt.Errorf("the label of item %s, %q, is not UTF-8; save it in that encoding", item(), name)
		}
		plain := strings.TrimRight(strings.ToLower(norm.NFKC.String(name)), ".")
		if other, ok := folded[plain]; ok {
			warn("%q and %q differ only in letter case, width or a full stop, and are kept as two classes", other, name)
		}
		folded[plain] = name
	}
	return nil
}

var isMissing = named("", "nan", "#N/A")

// listOf spells out an array that has one number or string for each item.
func listOf(a *array.Array) ([]string, error) {
	if longAxes(a.Shape) > 1 {
		return nil, fmt.Errorf("is %s, not a list with one entry for each item", array.FormatShape(a.Shape))
	}
	if a.Text != nil {
		return a.Text, nil
	}
	list := make([]string, a.Len())
	for i, v := range a.Floats() {
		if !(math.Abs(v) < 1<<53) {
			return nil, fmt.Errorf("holds %v for item %d; use names or numbers of up to 15 digits", v, i)
		}
		list[i] = strconv.FormatFloat(v, 'f', -1, 64)
	}
	return list, nil
}

// readLabels reads the file that --labels names, in the order of d's items.
func (l *loader) readLabels(d *Data) ([]string, error) {
	switch extension(l.Labels) {
	case ".npy":
		a, err := readNPY(l.ctx, l.Labels)
		if err != nil {
			return nil, err
		}
		return listOf(a)
	case ".npz", ".mat":
		return l.readLabelVariable()
	}
	t, err := readRows(l.ctx, l.Labels)
	if err != nil {
		return nil, err
	}
	header, body := l.splitLabelHeader(t.Rows, d)
	if above := commentAbove(t, t.Rows[0]); header == nil && slices.ContainsFunc(above, l.isLabel) {
		header = above
	}
	if len(body) == 0 {
		return nil, errors.New("has a header but no labels")
	}
	if len(header) == 1 && named("id", "index")(header[0]) && l.LabelVar == "" && counts(columnOf(body, 0)) {
		return nil, errors.New("has a column of ids but none of labels; add one headed \"label\"")
	}
	if len(body) == 1 && d.N > 1 {
		return body[0].Cells, nil
	}
	idColumn, labelColumn, err := l.labelColumns(header, body)
	if err != nil {
		return nil, err
	}
	if idColumn < 0 {
		return columnOf(body, labelColumn), nil
	}
	for _, c := range l.ids { // Of several, the data's ids under the same heading are meant.
		if header != nil && !d.Single && named(c.heading)(cell(table.Row{Cells: header}, idColumn)) {
			d.Names = c.text
		}
	}
	return matchIDs(d, body, idColumn, labelColumn)
}

func (l *loader) readLabelVariable() ([]string, error) {
	in, err := openInput(l.ctx, l.Labels)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	vars, err := openVariables(in, extension(l.Labels) == ".mat")
	if err != nil {
		return nil, err
	}
	if l.LabelVar != "" {
		return vars.list(l.LabelVar)
	}
	found := vars.infos
	if len(found) > 1 {
		found = slices.DeleteFunc(slices.Clone(found), func(v array.Info) bool { return !l.isLabel(v.Name) })
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("does not hold just one list of labels; choose with --label-var from [%s]", describe(vars.infos))
	}
	return vars.list(found[0].Name)
}

// splitLabelHeader separates labels from the titles and header above them. As
// labels may be any text, a header is known by its words, by standing above
// numbers, or by being the one row too many.
func (l *loader) splitLabelHeader(rows []table.Row, d *Data) (header []string, body []table.Row) {
	const mostTitles = 10
	last := func(row table.Row) string { return row.Cells[len(row.Cells)-1] }
	recurs := func(i int) bool {
		return slices.ContainsFunc(rows[i+1:], func(row table.Row) bool { return last(row) == last(rows[i]) })
	}
	heading := func(s string) bool {
		return l.isLabel(s) || isCorner(s) || l.LabelVar != "" && named(l.LabelVar)(s)
	}
	width := len(rows[len(rows)-1].Cells)
	for i, row := range rows[:min(len(rows)-1, mostTitles)] {
		if len(row.Cells) >= width && slices.ContainsFunc(row.Cells, heading) && !recurs(i) && (width > 1 || len(rows) > d.N) {
			return row.Cells, rows[i+1:]
		}
	}
	for len(rows[0].Cells) < width && !table.IsNumber(rows[0].Cells[0]) && len(rows) != d.N {
		rows = rows[1:]
	}
	start := len(rows)
	for start > 0 && table.IsNumber(last(rows[start-1])) {
		start--
	}
	// A header must not stand in for a missing label, and shift all the others.
	short := len(rows) == d.N && d.N > 3 && (start == 1 || heading(last(rows[0])))
	switch {
	case len(rows) <= d.N && !short:
		return nil, rows
	case start > 0 && start <= mostTitles && len(rows)-start >= d.N:
		return rows[start-1].Cells, rows[start:]
	case len(rows) == d.N+1 && width > 1 && rows[0].Cells[0] == "":
		return rows[0].Cells, rows[1:]
	case (short || len(rows) == d.N+1) && start > 0 && !recurs(0):
		l.warner(l.Labels)("reading line %d, %q, as a header", rows[0].Line, last(rows[0]))
		return rows[0].Cells, rows[1:]
	}
	return nil, rows
}

// labelColumns finds the columns of ids (or -1) and of labels.
func (l *loader) labelColumns(header []string, body []table.Row) (id, label int, err error) {
	width := len(header)
	for _, row := range body {
		width = max(width, len(row.Cells))
	}
	// Ids with a heading come before the bare row numbers that pandas adds.
	if id = slices.IndexFunc(header, func(s string) bool { return isIDName(s) && !l.isLabel(s) && !strings.HasPrefix(s, "Unnamed") }); id < 0 {
		id = slices.IndexFunc(header, func(s string) bool { return s == "" || strings.HasPrefix(s, "Unnamed") })
	}
	if label = slices.IndexFunc(header, named(l.LabelVar)); label < 0 || l.LabelVar == "" {
		if label = slices.IndexFunc(header, l.isLabel); slices.ContainsFunc(header[label+1:], l.isLabel) {
			return 0, 0, fmt.Errorf("has several columns of labels among [%s]; choose with --label-var", some(header))
		}
	}
	switch {
	case l.LabelVar != "" && header != nil && !slices.ContainsFunc(header, named(l.LabelVar)), label < 0 && width > 2:
		return 0, 0, fmt.Errorf("has %d columns, headed [%s]; choose the labels with --label-var", width, some(header))
	case width == 1:
		return -1, 0, nil
	case label < 0 && id == 1:
		return 1, 0, nil
	case label < 0:
		return 0, 1, nil
	case id < 0 && width == 2:
		return 1 - label, label, nil
	case id == label:
		return -1, label, nil
	}
	return id, label, nil
}

// matchIDs orders labels by id. Items without names are matched by position,
// counted from 0 or 1 if that is what the ids are, and else in file order if the ids ascend.
func matchIDs(d *Data, rows []table.Row, idColumn, labelColumn int) ([]string, error) {
	byID := make(map[string]table.Row, len(rows))
	for _, row := range rows {
		id := canonical(cell(row, idColumn))
		if earlier, ok := byID[id]; ok {
			return nil, fmt.Errorf("lines %d and %d both have the id %q; give each item one row", earlier.Line, row.Line, id)
		}
		byID[id] = row
	}
	first := 1
	if _, ok := byID["0"]; ok {
		first = 0
	}
	labels := make([]string, d.N)
	for i := range labels {
		id := strconv.Itoa(first + i)
		if d.Names != nil {
			id = canonical(d.Names[i])
		}
		row, ok := byID[id]
		if d.Names == nil && (!ok || len(rows) != d.N) {
			if order, _ := index(columnOf(rows, idColumn)); !slices.IsSorted(order) {
				return nil, errors.New("has ids that are out of order, and the data has none to match them to; sort its rows as the items lie, or remove the id column if they are so already")
			}
			return columnOf(rows, labelColumn), nil
		}
		if !ok {
			return nil, fmt.Errorf("has no row with the id %q; add one, or remove the id column to match by order", id)
		}
		labels[i] = cell(row, labelColumn)
	}
	return labels, nil
}
