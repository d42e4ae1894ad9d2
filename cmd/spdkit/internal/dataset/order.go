package dataset

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// compareNatural orders names as people do: "set2" before "Set10".
func compareNatural(a, b string) int {
	x, y := a, b
	for x != "" && y != "" {
		var order int
		if p, q := leadingDigits(x), leadingDigits(y); p != "" && q != "" {
			x, y = x[len(p):], y[len(q):]
			p, q = strings.TrimLeft(p, "0"), strings.TrimLeft(q, "0")
			order = cmp.Or(cmp.Compare(len(p), len(q)), cmp.Compare(p, q))
		} else {
			r, m := utf8.DecodeRuneInString(x)
			s, n := utf8.DecodeRuneInString(y)
			x, y, order = x[m:], y[n:], cmp.Compare(unicode.ToLower(r), unicode.ToLower(s))
		}
		if order != 0 {
			return order
		}
	}
	return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(a, b))
}

func leadingDigits(s string) string { return s[:len(s)-len(strings.TrimLeft(s, "0123456789"))] }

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
	distinct = slices.SortedFunc(maps.Keys(number), func(a, b string) int {
		if numeric && number[a] != number[b] {
			return cmp.Compare(number[a], number[b])
		}
		return compareNatural(a, b)
	})
	position := make(map[string]int, len(distinct))
	for i, s := range distinct {
		position[s] = i
	}
	positions = make([]int, len(values))
	for i, s := range values {
		positions[i] = position[spelling[s]]
	}
	return positions, distinct
}
