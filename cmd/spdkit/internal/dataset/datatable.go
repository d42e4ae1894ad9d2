package dataset

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/format/table"
	"github.com/spdkit/spdkit/internal/mats"
)

// readTable reads a table of numbers, perhaps with columns of ids, dates, groups and labels.
func (l *loader) readTable() (*Data, error) {
	in, err := openText(l.ctx, l.path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	t, err := table.Open(in.stream)
	if err != nil {
		return nil, err
	}
	header, body := splitHeader(t)
	if body == nil {
		return nil, errors.New("has no rows of numbers")
	}
	numbered := header == nil && hasNumberedColumns(body)
	if numbered {
		l.say("line %d numbers the columns", body[0].Line)
		header, body = body[0].Cells, body[1:]
	}
	groupsName, _ := l.groupsName()
	isAsked := named(l.LabelVar, groupsName)
	bothAxes := len(header) > 0 && namesBothAxes(append([]table.Row{{Cells: header}}, body...))
	g, err := readGrid(t, header, body[0], func(heading string) bool {
		return heading == "" || isIDName(heading) || isLabelName(heading) || isTimeName(heading) && !named("time")(heading) ||
			isAsked(heading) || bothAxes && heading == header[0]
	})
	if err != nil {
		return nil, err
	}
	if d, err := l.namedMatrix(g); d != nil || err != nil {
		return d, err
	}
	features, isMatrix := g.columns, g.isMatrix()
	if !isMatrix || l.Prefer == Vectors || l.NeedLabels || l.Keep != nil || l.Drop != nil {
		if features, err = l.features(g, header != nil && !numbered); err != nil {
			return nil, err
		}
	}
	if entries := tensorEntries(features); entries != nil && l.Prefer != Vectors && l.Kind != Sets {
		l.say("entries placed by the headings %s", some(headings(entries)))
		features, l.Triangle, l.Kind, l.Prefer = entries, "diagonal", SPD, SPD
	} else if same, err := g.match(l.Columns); err == nil && !isMatrix && len(same) == len(features) && allAmong(same, features) {
		features = same
	}
	d, err := l.interpretColumns(g, features)
	if err != nil {
		return nil, err
	}
	if names := headings(features); distinct(names) && !numbersColumns(names) && l.Triangle == "" && !(d.Single && d.Kind == SPD) {
		d.Columns = names
	}
	if !d.Single && l.ids != nil {
		d.Names = slices.MaxFunc(l.ids, func(a, b *column) int { return idRank(a) - idRank(b) }).text
	}
	return d, nil
}

// idRank is higher for the column that names the items better.
func idRank(c *column) (rank int) {
	if distinct(c.text) {
		rank += 4
	}
	if !isTimeName(c.heading) {
		rank += 2
	}
	if !counts(c.text) {
		rank++
	}
	return rank
}

// interpretColumns decides what some columns mean.
func (l *loader) interpretColumns(g *grid, columns []*column) (*Data, error) {
	a, err := g.take(columns)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(a.Float, func(v float64) bool { return !isFinite(v) }); i >= 0 {
		l.notFinite = fmt.Errorf("line %d, column %d holds %v; remove the row or fill in the value", g.lines[i/len(columns)], columns[i%len(columns)].place+1, a.Float[i])
	}
	if l.oneSet() {
		a.Narrow()
	}
	return l.interpret(a)
}

// isMatrix reports whether all of g is one symmetric matrix.
func (g *grid) isMatrix() bool {
	return len(g.lines) == len(g.columns) && !slices.ContainsFunc(g.columns, func(c *column) bool { return c.fault != nil }) && checkSymmetry(g.values, len(g.lines)) == nil
}

// namedMatrix reads a table whose rows and columns have the same names. It returns nil and no
// error for any other.
func (l *loader) namedMatrix(g *grid) (*Data, error) {
	names := g.columns[0].text
	if len(names) != len(g.columns)-1 || !distinct(names) || l.Prefer == Vectors || l.Kind == Sets || l.NeedLabels {
		return nil, nil
	}
	rest := &grid{columns: g.columns[1:]}
	columns, err := rest.match(names)
	if err != nil {
		return nil, nil
	}
	l.say("rows and columns matched by name")
	l.Prefer = SPD
	d, err := l.interpretColumns(g, columns)
	if err != nil || !d.Single {
		return d, err
	}
	// It takes the order of the other file, if that has the same names.
	if d.Columns = names; slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(l.Columns))) {
		order := make([]int, len(names))
		for i, name := range l.Columns {
			order[i] = slices.Index(names, name)
		}
		d.Values, d.Columns = mats.Sub(mat.NewDense(d.Dim, d.Dim, d.Values), order, order).RawMatrix().Data, l.Columns
	}
	return d, nil
}

// hasNumberedColumns recognises the header 0, 1, 2, … above other rows. Two columns may well hold
// 0 and 1, so those need fractions below them, and a symmetric table needs its first row.
func hasNumberedColumns(rows []table.Row) bool {
	first := rows[0].Cells
	if len(rows) < 2 || !numbersColumns(first) || len(rows) <= len(first) && slices.Equal(columnOf(rows, 0), first[:len(rows)]) && len(rows) > min(2, len(first)-1) {
		return false
	}
	return len(first) > 2 || slices.ContainsFunc(rows[1].Cells, func(s string) bool { return strings.ContainsAny(s, ".,eE") })
}

var entryName = regexp.MustCompile(`(?i)^(.*?)([xyz])[_ ]?([xyz])$`)

// tensorEntries returns the columns of an upper triangle, row by row, if headings such as Dxx and Dxy
// name every entry of one 2×2 or 3×3 tensor, and nil otherwise.
func tensorEntries(columns []*column) []*column {
	entries, prefixes := map[[2]byte]*column{}, map[string]bool{}
	for _, c := range columns {
		if m := entryName.FindStringSubmatch(strings.ToLower(c.heading)); m != nil {
			i, j := m[2][0]-'x', m[3][0]-'x'
			at := [2]byte{min(i, j), max(i, j)}
			if prefixes[m[1]] = true; entries[at] != nil {
				return nil // All nine are read as a whole matrix, whose symmetry is checked.
			}
			entries[at] = c
		}
	}
	var triangle []*column
	for i, side := byte(0), map[int]byte{3: 2, 6: 3}[len(entries)]; i < side; i++ {
		for j := i; j < side; j++ {
			triangle = append(triangle, entries[[2]byte{i, j}])
		}
	}
	if len(prefixes) != 1 || slices.Contains(triangle, nil) {
		return nil
	}
	return triangle
}
