package dataset

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var digits = regexp.MustCompile(`\d+`)

// sortNatural orders things by name as people do: "set2" before "Set10".
func sortNatural[T any](things []T, name func(T) string) {
	keys := make(map[string]string, len(things))
	for _, thing := range things {
		// A run of digits sorts as its length, and then as text.
		keys[name(thing)] = digits.ReplaceAllStringFunc(strings.ToLower(name(thing)), func(run string) string {
			run = strings.TrimLeft(run, "0")
			return "0" + string(rune(len(run))) + run
		})
	}
	slices.SortFunc(things, func(a, b T) int {
		return cmp.Or(cmp.Compare(keys[name(a)], keys[name(b)]), cmp.Compare(name(a), name(b)))
	})
}

// decimal matches numbers as programs print them. Leading zeros mark a name.
var decimal = regexp.MustCompile(`^[-+]?(0|[1-9]\d*)([.,]\d+([eE][-+]\d+)?)?$`)

// canonical gives one spelling to a label or id: "1.0" and "+1" are "1", spaces
// are plain, and accents are composed, which macOS does not do in file names.
func canonical(s string) string {
	s = strings.Join(strings.Fields(s), " ")
	if decimal.MatchString(s) {
		// Only whole numbers: "1.1" and "1.10" may well be different names.
		if v, _ := strconv.ParseFloat(strings.Replace(s, ",", ".", 1), 64); v == math.Trunc(v) && math.Abs(v) < 1<<53 {
			return strconv.FormatInt(int64(v), 10)
		}
	}
	return norm.NFC.String(s)
}

// index returns the distinct values, sorted numerically if all are numbers and
// naturally if not, and the position of each value among them.
func index(values []string) (positions []int, distinct []string) {
	spelling := map[string]string{}
	number := map[string]float64{}
	numeric := true
	for _, s := range values {
		if _, seen := spelling[s]; !seen {
			spelling[s] = canonical(s)
			v, err := strconv.ParseFloat(spelling[s], 64)
			number[spelling[s]], numeric = v, numeric && err == nil
		}
	}
	distinct = slices.Collect(maps.Keys(number))
	sortNatural(distinct, func(s string) string { return s })
	if numeric {
		slices.SortStableFunc(distinct, func(a, b string) int { return cmp.Compare(number[a], number[b]) })
	}
	position := make(map[string]int, len(distinct))
	for i, s := range distinct {
		position[s] = i
	}
	return mapped(values, func(s string) int { return position[spelling[s]] }), distinct
}
