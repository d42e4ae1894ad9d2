package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The rows from which a pattern in a column of whole numbers is no chance: counting up, being the
// row numbers in another order, and rising.
const leastCounted, leastShuffled, leastRising = 5, 10, 12

var dateForm = regexp.MustCompile(`^(\d{1,4}[-/. ]+(\d{1,2}|\pL{3,9})[-/., ]+\d{1,4}|\pL{3,9}[-/. ]+\d{1,2}[-/., ]+\d{2,4}|\d{4}-\d\d$|\d{1,2}:\d\d)`)

// find returns the columns that a flag names, by heading or else from 1.
func (g *grid) find(flag string, names []string) (found []*column, err error) {
	for _, name := range names {
		i := slices.IndexFunc(g.columns, func(c *column) bool { return named(name)(c.heading) })
		if n, err := strconv.Atoi(name); i < 0 && err == nil && n <= len(g.columns) {
			i = n - 1
		}
		if i < 0 {
			return nil, fmt.Errorf("has no column %q for %s; its headings are [%s]", name, flag, some(headings(g.columns)))
		}
		found = append(found, g.columns[i])
	}
	return found, nil
}

func headings(columns []*column) (names []string) {
	for _, c := range columns {
		names = append(names, c.heading)
	}
	return names
}

// among returns the test for being one of some columns, of which a table may have 100,000.
func among(columns []*column) func(*column) bool {
	set := make(map[*column]bool, len(columns))
	for _, c := range columns {
		set[c] = true
	}
	return func(c *column) bool { return set[c] }
}

func allAmong(some, columns []*column) bool {
	isAmong := among(columns)
	return !slices.ContainsFunc(some, func(c *column) bool { return !isAmong(c) })
}

// labelColumn returns the column of labels, or nil. A command that wants none takes none, but a
// column that can only be classes is no feature either.
func (l *loader) labelColumn(g *grid, features []*column) (*column, error) {
	if l.LabelVar != "" {
		if found, err := g.find("--label-var", []string{l.LabelVar}); err == nil && found[0].text != nil {
			return found[0], nil
		} else if l.Labels == "" {
			return nil, fmt.Errorf("has no column headed %q for --label-var; its headings are [%s]", l.LabelVar, some(headings(g.columns)))
		}
	}
	wanted := !l.SkipLabels && l.Kind != Sets && l.Prefer != Sets
	found := slices.DeleteFunc(slices.Clone(g.columns), func(c *column) bool {
		// Beside x, y is a coordinate.
		return !isLabelName(c.heading) || slices.Contains(features, c) ||
			c.fault == nil && (named("y", "target")(c.heading) && !wanted || named("y")(c.heading) && slices.ContainsFunc(headings(g.columns), named("x")))
	})
	if classes := slices.DeleteFunc(slices.Clone(found), g.fractions); len(classes) > 0 || !l.NeedLabels || l.Labels != "" {
		found = classes
	}
	switch {
	case len(found) == 0:
		return nil, nil
	case len(found) > 1 && wanted:
		return nil, fmt.Errorf("has the columns %q and %q; choose the labels with --label-var", found[0].heading, found[1].heading)
	}
	return found[0], nil
}

// role says why a column is no feature, or is empty if it is one.
func (g *grid) role(c *column, headed bool) string {
	n := len(g.lines)
	switch {
	case isTimeName(c.heading) && (c.fault != nil || g.sorted(c, 1, 0) || g.sorted(c, -1, 0) || !named("time")(c.heading) && g.whole(c)):
		return "dates"
	case g.fractions(c):
		return ""
	case isGroupName(c.heading) || c.fault != nil && isLabelName(c.heading):
		return "groups"
	case isIDName(c.heading) || headed && c.heading == "" && (c.place == 0 || c.numbers == 0):
		return "ids"
	case c.numbers == 0 && !slices.ContainsFunc(c.text, func(s string) bool { return !dateForm.MatchString(s) }):
		return "dates"
	case c.numbers == 0 && distinct(c.text) && (c.place == 0 || n >= leastCounted):
		return "ids"
	case c.fault != nil:
		return ""
	case n >= leastCounted && g.every(c, func(row int, v float64) bool { return v == g.at(0, c)+float64(row) }), n >= leastShuffled && g.shuffled(c):
		return "row numbers"
	case n >= leastCounted && g.every(c, func(_ int, v float64) bool {
		_, err := time.Parse("20060102", strconv.FormatFloat(v, 'f', -1, 64))
		return err == nil && v > 18e6 && v < 22e6
	}):
		return "dates"
	}
	return ""
}

func distinct(cells []string) bool {
	return !slices.Contains(cells, "") && len(slices.Compact(slices.Sorted(slices.Values(cells)))) == len(cells)
}

// shuffled reports whether the whole numbers of c are consecutive ones in some order.
func (g *grid) shuffled(c *column) bool {
	least, seen := math.Inf(1), make([]bool, len(g.lines))
	g.every(c, func(_ int, v float64) bool { least = min(least, v); return true })
	return g.every(c, func(_ int, v float64) bool {
		fresh := v-least < float64(len(seen)) && !seen[int(v-least)]
		if fresh {
			seen[int(v-least)] = true
		}
		return fresh
	})
}

// features returns the columns that hold the data, and gives l the labels, groups and ids of the others.
func (l *loader) features(g *grid, headed bool) (features []*column, err error) {
	kept, err := g.find("--keep", l.Keep)
	dropped, otherErr := g.find("--drop", l.Drop)
	if err = cmp.Or(err, otherErr); err != nil {
		return nil, err
	}
	known := headed && l.Fitted != nil && l.Columns != nil
	if known {
		if kept, err = g.match(l.Columns); err != nil {
			return nil, err
		}
	}
	labels, err := l.labelColumn(g, kept)
	if err != nil {
		return nil, err
	}
	groupsName, _ := l.groupsName()
	roles, isKept := map[*column]string{}, among(kept)
	for _, c := range g.columns {
		switch {
		case c == labels && l.SkipLabels:
			roles[c] = "labels"
		case c == labels:
			l.labels, l.labelled, l.labelSource, roles[c] = c.text, true, "column "+c.heading, "taken"
		case isKept(c):
		case slices.Contains(dropped, c):
			roles[c] = "as asked"
		default:
			if roles[c] = g.role(c, headed); known {
				roles[c] = cmp.Or(roles[c], "not the model's")
			}
		}
		if groupsName != "" && named(groupsName)(c.heading) && c != labels && !isKept(c) {
			l.groups, roles[c] = c.text, "groups"
		}
	}
	// A pattern that every column has marks none of them out.
	isFeature := func(c *column) bool { return roles[c] == "" }
	if !slices.ContainsFunc(g.columns, isFeature) {
		maps.DeleteFunc(roles, func(_ *column, role string) bool { return role == "row numbers" })
	}
	var left []string
	for _, c := range g.columns {
		if role := roles[c]; role == "" {
			features = append(features, c)
		} else if role != "taken" {
			left = append(left, fmt.Sprintf("%s (%s)", cmp.Or(c.heading, c.String()), role))
		}
		if (roles[c] == "ids" || roles[c] == "dates") && c.text != nil {
			l.ids = append(l.ids, c)
		}
	}
	if left != nil {
		l.say("leaving out %s", some(left))
	}
	if known {
		return kept, nil
	}
	return features, g.checkFeatures(features, kept)
}

// checkFeatures refuses columns that hold text, and one that may as well hold ids.
func (g *grid) checkFeatures(features, kept []*column) error {
	if len(features) == 0 {
		return errors.New("has no columns of features; name any with --keep")
	}
	rises := func(c *column) bool { return len(g.lines) >= leastRising && g.whole(c) && g.sorted(c, 1, 1) }
	for _, c := range features {
		name := cmp.Or(c.heading, strconv.Itoa(c.place+1))
		switch {
		case c.numbers == 0 && len(g.lines) > 1:
			return fmt.Errorf("%v, holds no numbers; leave it out with --drop, or name it with --label-var if it holds the labels", c)
		case rises(c) && !slices.Contains(kept, c) && slices.ContainsFunc(features, func(c *column) bool { return !rises(c) }):
			return fmt.Errorf("%v, holds whole numbers that rise in every row, as ids do; choose with --drop %[2]s or --keep %[2]s", c, name)
		}
	}
	return nil
}

// match returns the columns with the given headings, in that order.
func (g *grid) match(names []string) (columns []*column, err error) {
	places := map[string][]*column{}
	for _, c := range g.columns {
		key := strings.ToLower(canonical(c.heading))
		places[key] = append(places[key], c)
	}
	for _, name := range names {
		found := places[strings.ToLower(canonical(name))]
		if len(found) > 1 { // Letter case may tell them apart.
			found = slices.DeleteFunc(slices.Clone(found), func(c *column) bool { return c.heading != name })
		}
		if len(found) != 1 {
			return nil, fmt.Errorf("does not have one column named %q; the model matches its columns by name, and they are [%s]", name, some(names))
		}
		columns = append(columns, found[0])
	}
	return columns, nil
}
