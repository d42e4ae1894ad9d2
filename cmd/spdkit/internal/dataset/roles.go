package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spdkit/spdkit/internal/format/table"
)

// named returns a test for any of the names, in any letter case.
func named(names ...string) func(string) bool {
	return func(s string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, s) })
	}
}

// The headings that say what a column holds.
var (
	isLabelName = named("y", "label", "labels", "class", "classes", "target", "gnd")
	isIDName    = regexp.MustCompile(`(?i)^(#|id|item|name|index|idx|row|no\.?|nr\.?|file|filename|path|sample|subject|trial|epoch|.*[ ._-]id|id[ ._-].*|(sample|subject|patient|item|row|trial)(id|[ ._-]?(no|nr|number|name)))$`).MatchString
	isGroupName = named("group", "groups", "session", "run", "fold", "patient", "participant", "site", "batch")
	isTimeName  = regexp.MustCompile(`(?i)^((.*[ ._-])?date([ ._-].*)?|datetime|timestamp|time|year|month|day)$`).MatchString
	// isCorner knows headings that are not themselves likely ids or classes, and so mark a header.
	isCorner = named("id", "item", "name", "index", "subject", "sample", "file", "#", "date", "time", "groups")
	// isUnnamed knows a heading that is blank, or that pandas or R has made up for a blank one.
	isUnnamed = regexp.MustCompile(`^(|Unnamed: [\d.]+|level_\d|\.\.\.\d+)$`).MatchString
)

func hasRole(s string) bool { return isIDName(s) || isLabelName(s) || isTimeName(s) || isGroupName(s) }

// isMissing knows how programs write a missing value. Letter case matters: Na is sodium, and none a class.
var isMissing = regexp.MustCompile(`^(|NA|na|N/A|n/a|-?(?i:nan)|NaT|NULL|null|None|<NA>|<missing>|<undefined>|\\N|[?.]|#[A-Z/0]{2,}[!?]|#N/A|#NV)$`).MatchString

// The rows from which a pattern in a column of whole numbers is no chance: counting up, being the
// row numbers in another order, and rising.
const leastCounted, leastShuffled, leastRising = 5, 10, 12

const monthName = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*`

var (
	// isDate knows a date of three parts, a year and month, and a time of day with seconds.
	isDate = regexp.MustCompile(`(?i)^((\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}|\d\d?[-/. ]+` + monthName + `[-/., ]+\d{2,4}|` +
		monthName + `[-/. ]+\d\d?[-/., ]+\d{2,4})([T, ]+\d\d?:\d\d.*)?|(19|20)\d\d-(0[1-9]|1[0-2])|\d\d:\d\d:\d\d([.,]\d+)?)$`).MatchString
	isCompactDate = regexp.MustCompile(`^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])$`).MatchString
	// isQuantity knows a number with text around it, such as $10 or 10 mV, from a name such as S10.
	isQuantity = regexp.MustCompile(`^[^\pL/]*\d|\d[.,]\d|[\s\p{Sc}][-−]?\d`).MatchString
	// isNumberedName knows "Trial 10". Its word is longer than a currency's code.
	isNumberedName = regexp.MustCompile(`^\pL{4,} #?\d+$`).MatchString
)

func every[T any](values []T, test func(T) bool) bool {
	return !slices.ContainsFunc(values, func(v T) bool { return !test(v) })
}

// steps reports whether a test holds for the difference of each value from the one before.
func steps(values []float64, test func(step float64) bool) bool {
	for i := 1; i < len(values); i++ {
		if !test(values[i] - values[i-1]) {
			return false
		}
	}
	return true
}

func hasFractions(c *column) bool { return c.fraction }

func isOne(step float64) bool { return step == 1 }

// labelColumn returns the column of labels, or nil. A command that wants none takes none, but a
// column that can only be classes is no feature either.
func (l *loader) labelColumn(g *grid) (*column, error) {
	if l.LabelVar != "" {
		found, err := g.find("--label-var", []string{l.LabelVar})
		if err == nil {
			return found[0], nil
		} else if l.Labels == "" {
			return nil, err
		}
	}
	wanted := !l.SkipLabels && l.Kind != Sets && l.Prefer != Sets
	found := slices.DeleteFunc(slices.Clone(g.columns), func(c *column) bool {
		if !isLabelName(c.heading) || c.kept || c.role != "" {
			return true
		}
		// Beside x, y is a coordinate.
		numeric := c.fault == nil && !named("true", "false")(c.text[0])
		return numeric && (named("y", "target")(c.heading) && !wanted || named("y")(c.heading) && slices.ContainsFunc(g.header, named("x")))
	})
	if classes := slices.DeleteFunc(slices.Clone(found), hasFractions); len(classes) > 0 || !l.NeedLabels || l.Labels != "" {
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

// role says why a column is no feature, or is empty if it is one. A column with numbers in it is
// left out only for its heading, for counting the rows, or for holding dates.
func (g *grid) role(c *column) string {
	if c.fraction && !isTimeName(c.heading) {
		return ""
	}
	values := g.valuesOf(c)
	long := len(values) >= leastCounted
	inOrder := steps(values, func(step float64) bool { return step >= 0 }) || steps(values, func(step float64) bool { return step <= 0 })
	words := c.numbers == 0 && len(c.text) > 0
	switch {
	// A column headed time may hold measurements, such as times of reaction. Those are not in order.
	case isTimeName(c.heading) && (words || inOrder || !c.fraction && !named("time")(c.heading) || named("date", "datetime", "timestamp")(c.heading)):
		return "dates"
	case isGroupName(c.heading) || c.fault != nil && isLabelName(c.heading):
		return "groups"
	case isIDName(c.heading):
		return "ids"
	case long && steps(values, isOne):
		return "row numbers"
	case long && every(values, func(v float64) bool { return v > 1e7 && isCompactDate(strconv.FormatFloat(v, 'f', -1, 64)) }):
		return "dates"
	case !words:
		return ""
	case c.heading == "" && every(c.text, named("")):
		return "empty"
	case every(c.text, func(s string) bool { return isDate(s) || isMissing(s) }) && slices.ContainsFunc(c.text, isDate):
		return "dates"
	case distinct(c.text) && ((c.place == 0 || long) && !slices.ContainsFunc(c.text, isQuantity) || c.place == 0 && every(c.text, isNumberedName)):
		return "ids"
	}
	return ""
}

// features returns the columns that hold the data, and gives l the labels, groups and ids of the others.
func (l *loader) features(g *grid) (features []*column, err error) {
	var wanted []*column // By a model.
	if g.header != nil && !numbersColumns(g.header) && l.Fitted != nil && l.Columns != nil {
		if wanted, err = match(g.columns, l.Columns); err != nil {
			return nil, err
		}
	}
	for _, c := range wanted {
		c.kept = true
	}
	labels, err := l.labelColumn(g)
	if err != nil {
		return nil, err
	}
	groupsName, _ := l.groupsName()
	for _, c := range g.columns {
		switch {
		case c == labels:
			c.role = "labels"
		case c.kept:
			c.role = ""
		case groupsName != "" && named(groupsName)(c.heading):
			l.groups, c.role = c.text, "groups"
		case c.role == "" && wanted != nil:
			c.role = cmp.Or(g.role(c), "not the model's")
		case c.role == "":
			c.role = g.role(c)
		}
	}
	// A pattern that every column has marks none of them out.
	allCount := every(g.columns, func(c *column) bool { return c.role != "" })
	var left []string
	for _, c := range g.columns {
		switch {
		case c.role == "" || c.role == "row numbers" && allCount:
			features = append(features, c)
		case c == labels && !l.SkipLabels:
			l.labels, l.labelled, l.labelSource = c.text, true, "column "+cmp.Or(c.heading, l.LabelVar)
		default:
			left = append(left, fmt.Sprintf("%s (%s)", cmp.Or(c.heading, c.String()), c.role))
		}
		if (c.role == "ids" || c.role == "dates") && c.text != nil {
			l.ids = append(l.ids, c)
		}
	}
	if left != nil {
		l.say("leaving out %s", some(left))
	}
	if wanted != nil {
		return wanted, nil
	}
	return features, g.checkFeatures(features)
}

// checkFeatures refuses columns that hold text, and one that may as well hold ids.
func (g *grid) checkFeatures(features []*column) error {
	if len(features) == 0 {
		return errors.New("has no columns of features; name any with --keep")
	}
	likeIDs := func(c *column) bool {
		return !c.fraction && (len(g.lines) >= leastRising && steps(g.valuesOf(c), func(step float64) bool { return step > 0 }) ||
			len(g.lines) >= leastShuffled && steps(slices.Sorted(slices.Values(g.valuesOf(c))), isOne))
	}
	allAlike := every(features, likeIDs)
	for _, c := range features {
		name := cmp.Or(c.heading, strconv.Itoa(c.place+1))
		switch {
		case c.numbers == 0 && c.text != nil && !table.IsNumber(c.text[0]):
			return fmt.Errorf("%v holds no plain numbers, starting with %.40q on line %d; correct it, leave it out with --drop %q, or name it with --label-var if it holds the labels", c, c.text[0], g.lines[0], name)
		case !c.kept && !allAlike && likeIDs(c):
			return fmt.Errorf("%v holds whole numbers that always rise, or number the rows in some order, so it may be ids or a feature; choose with --drop %[2]s or --keep %[2]s", c, name)
		}
	}
	return nil
}
