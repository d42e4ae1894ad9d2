package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/format/table"
	"github.com/spdkit/spdkit/internal/mats"
)

// readGrid decides the structure of a table and the format of its numbers, and reads it.
func (l *loader) readGrid(in *input) (*grid, error) {
	groupsName, _ := l.groupsName()
	isAsked := func(s string) bool { return s != "" && named(l.LabelVar, groupsName)(s) }
	s, err := layoutOf(in, false, func(s string) bool { return isCorner(s) || isLabelName(s) || isAsked(s) && !table.IsNumber(s) })
	if err == nil && (s.header == nil || !distinct(s.header) && s.header[0] != "") {
		err = l.settleFirstRow(s)
	}
	if err != nil {
		return nil, err
	}
	if s.mayLackFirstCell() {
		return nil, fmt.Errorf("line %d may name the rows and columns, or start a matrix whose first cell, %.40q, is not a number; correct that cell, or write \"name\" in it", s.body[0].Line-1, s.header[0])
	}
	g := &grid{layout: s}
	measures := make([]bool, max(len(s.header), widthOf(s.body[:1])))
	for j := range measures {
		c := &column{place: j, heading: table.Row{Cells: s.header}.Cell(j)}
		// The levels of an index need not all lack names.
		if j < s.index || j > 0 && j < len(s.header)-1 && c.heading == "" && !slices.Contains(measures, true) {
			c.role = "index"
		}
		measures[j] = c.role == "" && !hasRole(c.heading) && !isAsked(c.heading) && l.LabelVar != fmt.Sprint(j+1)
		if !measures[j] || !table.IsNumber(s.body[0].Cell(j)) || j == 0 && s.header != nil && s.Len < 2*len(measures) {
			c.text = []string{}
		}
		g.columns = append(g.columns, c)
	}
	kept, keepErr := g.find("--keep", l.Keep)
	dropped, dropErr := g.find("--drop", l.Drop)
	if err := cmp.Or(keepErr, dropErr); err != nil {
		return nil, err
	}
	for _, c := range dropped {
		c.role, measures[c.place] = "as asked", false
	}
	for _, c := range kept {
		c.kept, measures[c.place] = true, true
	}
	if s.Mark = table.Mark(l.Decimal); s.Mark == "" {
		if err := s.FindMark(s.body[0].Line, measures); err != nil {
			return nil, fmt.Errorf("%w; choose with --decimal point or --decimal comma", err)
		}
	}
	if s.Mark == table.Comma {
		l.say("decimal commas")
	}
	return g, g.read()
}

// settleFirstRow decides whether a first row of numbers is a header. It is if it has a model's
// columns or is 0, 1, 2, …; and it has two readings if it rises as an axis does, unlike the rows below.
func (l *loader) settleFirstRow(s *layout) error {
	first, below := s.body[0], s.body[1:]
	// Two columns may well hold 0 and 1, and a symmetric matrix needs its first row.
	if len(below) == 0 || mirrored(s.body) && len(below) >= min(2, len(first.Cells)-1) || len(first.Cells) < 3 && !hasFraction(below[0].Cells) {
		return nil
	}
	unlike := func(row table.Row) bool {
		return !isAxis(row.Cells) && (hasFraction(row.Cells) || len(row.Cells) > 8 && s.header == nil)
	}
	switch {
	case s.numbered():
		l.say("line %d numbers the columns", first.Line)
	case l.Columns != nil && slices.Equal(first.Cells, l.Columns):
		s.header, s.body = first.Cells, below
	case len(below) > 1 && (isAxis(first.Cells) || s.header != nil && !hasFraction(first.Cells)) && every(below, unlike):
		return fmt.Errorf("line %d may be headings, such as frequencies, or the first item; start it with \"# \" if it is headings, or put a row of distinct names above it", first.Line)
	}
	return nil
}

// readTable reads a table of numbers, perhaps with columns of ids, dates, groups and labels.
func (l *loader) readTable(in *input) (*Data, error) {
	g, err := l.readGrid(in)
	if err != nil {
		return nil, err
	}
	l.lines = g.lines
	if g.index > 0 {
		l.ids = []*column{{text: g.names}}
	}
	if d, err := l.namedMatrix(g); d != nil || err != nil {
		return d, err
	}
	features, isMatrix := g.columns, g.isMatrix()
	if !isMatrix || l.Prefer == Vectors || l.NeedLabels || l.Keep != nil || l.Drop != nil {
		if features, err = l.features(g); err != nil {
			return nil, err
		}
	}
	if entries := tensorEntries(features); entries != nil && l.Prefer != Vectors && l.Kind != Sets {
		l.say("entries placed by the headings %s", some(headings(entries)))
		features, l.Triangle, l.Kind, l.Prefer = entries, "diagonal", SPD, SPD
	} else if same, err := match(features, l.Columns); err == nil && !isMatrix && len(same) == len(features) {
		features = same
	}
	// Named columns of counts and of fractions are not the three entries of a 2×2 matrix.
	isCounts := func(c *column) bool { return !c.fraction && slices.Min(g.valuesOf(c)) < slices.Max(g.valuesOf(c)) }
	mixed := len(features) == 3 && slices.ContainsFunc(features, isCounts) && slices.ContainsFunc(features, hasFractions)
	if mixed && l.Prefer == "" && g.header != nil && !isMatrix {
		l.Prefer = Vectors
	}
	d, err := l.interpretColumns(g, features)
	if err != nil {
		return nil, err
	}
	if names := headings(features); distinct(names) && !numbersColumns(names) && l.Triangle == "" && !(d.Single && d.Kind == SPD) {
		d.Columns = names
	}
	if err := l.checkPlaces(d.Columns); err != nil {
		return nil, err
	}
	// The best names are distinct, and are neither dates nor row numbers.
	for _, c := range slices.Backward(l.ids) {
		if !d.Single && (d.Names == nil || distinct(c.text) && (!distinct(d.Names) || counts(d.Names) || c.role != "dates" && !counts(c.text))) {
			d.Names = c.text
		}
	}
	return d, nil
}

// interpretColumns decides what some columns mean.
func (l *loader) interpretColumns(g *grid, columns []*column) (*Data, error) {
	a, err := g.take(columns)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(a.Float, func(v float64) bool { return !isFinite(v) }); i >= 0 {
		l.notFinite = fmt.Errorf("line %d, %v holds %v; remove the row or fill in the value", g.lines[i/len(columns)], columns[i%len(columns)], a.Float[i])
	}
	if l.oneSet() {
		a.Narrow()
	}
	return l.interpret(a)
}

// isMatrix reports whether all of g is one symmetric matrix.
func (g *grid) isMatrix() bool {
	isNumbers := func(c *column) bool { return c.fault == nil && c.role == "" }
	return len(g.lines) == len(g.columns) && every(g.columns, isNumbers) && checkSymmetry(g.values, len(g.lines)) == nil
}

// namedMatrix reads a table whose rows and columns have the same names. It returns nil and no
// error for any other.
func (l *loader) namedMatrix(g *grid) (*Data, error) {
	names := g.columns[0].text
	if len(names) != len(g.columns)-1 || !distinct(names) || l.Prefer == Vectors || l.Kind == Sets || l.NeedLabels {
		return nil, nil
	}
	columns, err := match(g.columns[1:], names)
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
		order := mapped(l.Columns, func(name string) int { return slices.Index(names, name) })
		d.Values, d.Columns = mats.Sub(mat.NewDense(d.Dim, d.Dim, d.Values), order, order).RawMatrix().Data, l.Columns
	}
	if err := l.checkPlaces(d.Columns); err != nil {
		return nil, err
	}
	return d, nil
}

// checkPlaces refuses headings that would be paired by place with those of another file, although
// one of them has another place there.
func (l *loader) checkPlaces(names []string) error {
	if len(names) != len(l.Columns) {
		return nil
	}
	for i, name := range names {
		if !strings.EqualFold(name, l.Columns[i]) && slices.Contains(l.Columns, name) {
			return fmt.Errorf("has %.40q in another place than the other file, whose headings are [%s]; give both the same headings", name, some(l.Columns))
		}
	}
	return nil
}

// tensorEntries returns the columns of an upper triangle, row by row, if headings such as Dxx and Dxy
// name every entry of one 2×2 or 3×3 tensor, and nil otherwise. All nine are read as a whole matrix instead.
func tensorEntries(columns []*column) (triangle []*column) {
	entries, prefixes := map[string][]*column{}, map[string]bool{}
	for _, c := range columns {
		if m := entryName.FindStringSubmatch(strings.ToLower(c.heading)); m != nil {
			at := min(m[2], m[3]) + max(m[2], m[3])
			entries[at], prefixes[m[1]] = append(entries[at], c), true
		}
	}
	places := slices.Sorted(maps.Keys(entries))
	for _, at := range places {
		triangle = append(triangle, entries[at]...)
	}
	if len(prefixes) > 1 || len(triangle) > len(places) || len(places) < 6 && !slices.Equal(places, []string{"xx", "xy", "yy"}) {
		return nil
	}
	return triangle
}

var entryName = regexp.MustCompile(`^(.*?)([xyz])[_ ]?([xyz])$`)
