// Package experiment compares methods on the same splits or folds of a data set.
package experiment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spdkit/spdkit/internal/compare"
	"github.com/spdkit/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/method/learner"
)

const all = "all"

// table1 is the rows of the LEML paper's Table 1, in its order.
var table1 = []string{
	"aim", "stein", "lem", "spdml-aim", "spdml-stein", "rsr", "lek-kp", "lek-ke", "lek-kg", "cdl-lda",
	"cdl-pls", "itml-lem", "dcc", "gda", "ahisd", "chisd", "ssdml", "leml", "leml-cdl-lda", "leml-cdl-pls",
}

// registry returns every method: those of Table 1, then the rest.
func registry() []method.Method {
	methods := compare.Methods()
	for _, s := range learner.Specs() {
		methods = append(methods, s.Method())
	}
	place := func(m method.Method) int {
		if i := slices.Index(table1, m.Name); i >= 0 {
			return i
		}
		return len(table1)
	}
	slices.SortStableFunc(methods, func(a, b method.Method) int { return place(a) - place(b) })
	return methods
}

// Names lists every method.
func Names() []string {
	var names []string
	for _, m := range registry() {
		names = append(names, m.Name)
	}
	return names
}

// CheckNames returns an error unless each name is that of a method, or "all".
func CheckNames(names []string) error {
	known := Names()
	for _, name := range names {
		if name != all && !slices.Contains(known, name) {
			return fmt.Errorf("there is no method %q; the methods are %s, or %s", name, strings.Join(known, ", "), all)
		}
	}
	return nil
}

// CheckKind returns an error, with some methods to use instead, if a named one does
// not take that kind of data or, with pairs, cannot learn from them.
func CheckKind(names []string, kind method.Kind, pairs bool) error {
	for _, m := range registry() {
		if reason := m.Refuses(kind, pairs); reason != "" && slices.Contains(names, m.Name) {
			var others []string
			for _, s := range learner.Specs() {
				if s.Method().Refuses(kind, pairs) == "" {
					others = append(others, s.Name)
				}
			}
			return fmt.Errorf("method %s does not apply: %s; choose a --method such as %s", m.Name, reason, strings.Join(others[:min(4, len(others))], ", "))
		}
	}
	return nil
}

// Prefer returns the only kind of data that all the named methods take, or 0 if
// there is no such kind.
func Prefer(names []string) method.Kind {
	kinds := []method.Kind{method.SPD, method.Sets, method.Vectors}
	for _, m := range registry() {
		if slices.Contains(names, m.Name) {
			kinds = slices.DeleteFunc(kinds, func(k method.Kind) bool { return !slices.Contains(m.Kinds, k) })
		}
	}
	if len(kinds) != 1 {
		return 0
	}
	return kinds[0]
}

// Omitted is a method that "all" left out.
type Omitted struct {
	Method string `json:"method"`
	Reason string `json:"reason"`
}

// choose returns an entry for each named method, and those that "all" leaves out.
func choose(names []string, kind method.Kind, pairs bool) (entries []*entry, omitted []Omitted, err error) {
	if err := CheckNames(names); err != nil {
		return nil, nil, err
	}
	if len(names) == 0 {
		names = []string{learner.Specs()[0].Name}
	}
	if err := CheckKind(names, kind, pairs); err != nil {
		return nil, nil, err
	}
	methods, seen := registry(), map[string]bool{}
	for _, name := range names {
		for _, m := range methods {
			if name != all && name != m.Name || seen[m.Name] {
				continue
			}
			named := slices.Contains(names, m.Name)
			reason := m.Refuses(kind, pairs)
			if reason == "" && !named && kind == method.Sets && !slices.Contains(table1, m.Name) {
				reason = "it is not in the paper's Table 1; name it to run it"
			}
			seen[m.Name] = true
			if reason != "" {
				omitted = append(omitted, Omitted{m.Name, reason})
			} else {
				entries = append(entries, &entry{Run: Run{Method: m.Name}, method: m, named: named})
			}
		}
	}
	return entries, omitted, nil
}
