package dataset

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spdkit/spdkit/internal/format/table"
)

// readLabelTable is readLabels for a table: a column or a row of labels, perhaps beside ids.
func (l *loader) readLabelTable(in *input, d *Data) (labels []string, lines []int32, err error) {
	t, err := in.table(true)
	if err != nil {
		return nil, nil, err
	}
	known := func(s string) bool { return l.isLabel(s) || isCorner(s) || s != "" && named(l.LabelVar)(s) }
	s, err := layoutAt(t, l.firstLabel(t.Rows, d.N, known))
	if err != nil {
		return nil, nil, err
	}
	rows := s.body
	if len(s.header) == 1 && named("id", "index")(s.header[0]) && l.LabelVar == "" && counts(columnOf(rows, 0)) {
		return nil, nil, errors.New("has a column of ids but none of labels; add one headed \"label\"")
	}
	if len(rows) == 1 && d.N > 1 {
		return rows[0].Cells[s.index:], nil, nil
	}
	id, label, err := l.labelColumns(s)
	switch {
	case err != nil:
	case id >= 0:
		rows, err = l.matchIDs(d, rows, columnOf(rows, id), table.Row{Cells: s.header}.Cell(id))
	case s.index > 0:
		rows, err = l.matchIDs(d, rows, indexOf(rows, s.index), "")
	}
	return columnOf(rows, label), mapped(rows, func(row table.Row) int32 { return int32(row.Line) }), err
}

// firstLabel returns the row at which the labels of n items start. As labels may be any text, a
// header is known by its words, by standing above numbers, or by being the one row too many.
func (l *loader) firstLabel(rows []table.Row, n int, known func(string) bool) int {
	const mostTitles = 10
	width := widthOf(rows[len(rows)/2:])
	for i, row := range rows[:min(len(rows)-1, mostTitles)] {
		if len(row.Cells) >= width && (width > 1 || len(rows) > n) &&
			(hasKnown(rows[i:], known) || i == 0 && (isUnnamed(row.Cells[0]) && rows[1].Cells[0] != "" || len(rows) == n+1 && known(row.Cells[0]))) {
			return i + 1
		}
	}
	top := 0 // Below any titles.
	for len(rows[top].Cells) < width && !table.IsNumber(rows[top].Cells[0]) && len(rows)-top != n {
		top++
	}
	last := columnOf(rows[top:], width-1)
	words := len(last) // The rows above those that end in numbers.
	for words > 0 && table.IsNumber(last[words-1]) {
		words--
	}
	// A header must not stand in for a missing label, and shift all the others.
	gap := rows[len(rows)-1].Line-rows[top].Line == len(last)
	short := len(last) == n && n > 3 && (words == 1 || gap || known(last[0])) && !isMissing(last[0])
	switch {
	case len(last) <= n && !short:
	case words > 0 && words <= mostTitles && len(last)-words >= n:
		return top + words
	case (short || len(last) == n+1) && words > 0 && !slices.Contains(last[1:], last[0]):
		l.warner(l.Labels)("reading line %d, %q, as a header", rows[top].Line, last[0])
		return top + 1
	}
	return top
}

// labelColumns finds the columns of ids (or -1) and of labels, apart from the index.
func (l *loader) labelColumns(s *layout) (id, label int, err error) {
	header, width := s.header, max(len(s.header), widthOf(s.body))-s.index
	isLabel := l.isLabel
	if l.LabelVar != "" && header != nil {
		isLabel = named(l.LabelVar)
	}
	label = slices.IndexFunc(header, isLabel)
	id = slices.IndexFunc(header, func(s string) bool { return isIDName(s) && !isLabel(s) })
	switch {
	case slices.ContainsFunc(header[label+1:], isLabel), label < 0 && (width > 2 || l.LabelVar != "" && header != nil):
		return 0, 0, fmt.Errorf("has %d columns, headed [%s]; keep just one beside any ids, or choose labels with --label-var", width, some(header))
	case width == 1:
		return -1, s.index, nil
	case label < 0 && id == s.index+1:
		return id, s.index, nil
	case label < 0:
		return s.index, s.index + 1, nil
	case id < 0 && width == 2 && s.index == 0 && distinct(columnOf(s.body, 1-label)):
		return 1 - label, label, nil
	}
	return id, label, nil
}

// matchIDs puts rows in the order of d's items, given their ids and the heading of those. Items
// without names are numbered from 0 or 1 if that is what the ids do, and else the ids must ascend.
func (l *loader) matchIDs(d *Data, rows []table.Row, ids []string, heading string) ([]table.Row, error) {
	// An index may be left over from before the items were shuffled. Only a heading says that it is ids.
	isStated := func(heading string) bool { return isIDName(heading) && !named("index")(heading) }
	names, stated := d.Names, isStated(heading) || d.Names != nil && l.ids == nil
	for _, c := range l.ids { // Of several, the data's ids under the same heading are meant.
		if named(c.heading)(heading) && !d.Single {
			names = c.text
		}
	}
	if slices.Equal(names, ids) {
		return rows, nil
	}
	stated = stated || slices.ContainsFunc(l.ids, func(c *column) bool { return isStated(c.heading) && slices.Equal(c.text, names) })
	byID := make(map[string]table.Row, len(rows))
	for i, row := range rows {
		id := canonical(ids[i])
		if earlier, ok := byID[id]; ok {
			return nil, fmt.Errorf("lines %d and %d both have the id %q; give each item one row, or remove the id column to match by order", earlier.Line, row.Line, id)
		}
		byID[id] = row
	}
	if names == nil {
		order, sorted := index(ids)
		if slices.IsSorted(order) || len(rows) != d.N {
			return rows, nil
		}
		if names = sorted; !counts(names) {
			return nil, errors.New("has ids that are out of order, and the data has none to match them to; sort its rows as the items lie, or remove the id column if they are so already")
		}
	}
	matched := make([]table.Row, d.N)
	for i, name := range names {
		var ok bool
		if matched[i], ok = byID[canonical(name)]; !ok {
			return nil, fmt.Errorf("has no row with the id %q; add one, or remove the id column to match by order", name)
		}
	}
	moved := !slices.IsSortedFunc(matched, func(a, b table.Row) int { return a.Line - b.Line })
	if moved && !stated && len(rows) == d.N && (counts(names) || counts(ids)) {
		return nil, errors.New("has an index in another order than the data's, so its rows may follow the items as they lie, or belong to the items that it numbers; " +
			"remove that column to keep the file's order, or head it \"id\" to match by it")
	}
	return matched, nil
}
