// Package experiment compares methods on the same splits or folds of a data set.
package experiment

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/compare"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/pipeline"
)

const all = "all"

// table1 is the rows of the LEML paper's Table 1, in its order, and then those of the learned map.
var table1 = []string{
	"aim", "stein", "lem", "spdml-aim", "spdml-stein", "rsr", "lek-kp", "lek-ke", "lek-kg", "cdl-lda",
	"cdl-pls", "itml-lem", "dcc", "gda", "ahisd", "chisd", "ssdml", "leml", "leml-cdl-lda", "leml-cdl-pls",
	"leml-map", "leml-map-ridge",
}

// registry returns every named method, with the parameters of opts: those of Table 1, then the rest.
func registry(opts model.Options) []method.Method {
	methods := compare.Methods()
	for _, opts.Method = range model.Methods() {
		m, err := method.FromOptions(opts)
		if err != nil {
			// A value that a method cannot take matters only if that method runs.
			m = method.Method{Name: opts.Method, Check: func(pipeline.Kind, bool) error { return err }}
		}
		methods = append(methods, m)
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
	for _, m := range registry(model.Options{}) {
		names = append(names, m.Name)
	}
	return names
}

// candidates returns the methods that opts ask for, in order, whether they apply or not.
func (opts Options) candidates() (methods []method.Method, err error) {
	known := registry(opts.Model)
	for _, name := range opts.Methods {
		asked := slices.DeleteFunc(slices.Clone(known), func(m method.Method) bool { return name != all && name != m.Name })
		if len(asked) == 0 {
			return nil, fmt.Errorf("there is no method %q; the methods are %s, or %s", name, strings.Join(Names(), ", "), all)
		}
		methods = append(methods, asked...)
	}
	for _, text := range opts.Pipelines {
		m, err := method.FromOptions(model.Options{Pipeline: text})
		if err != nil {
			return nil, err
		}
		methods = append(methods, m)
	}
	return methods, nil
}

// Check returns the one kind of data that all the methods and pipelines take, or "" if there are
// several or none. One that takes no kind at all, or with pairs cannot learn from them, is an error.
func (opts Options) Check(pairs bool) (pipeline.Kind, error) {
	methods, err := opts.candidates()
	var named []method.Method
	for i, m := range methods {
		if !opts.names(m, i >= len(methods)-len(opts.Pipelines)) {
			continue
		}
		if named = append(named, m); !slices.ContainsFunc(kinds, func(kind pipeline.Kind) bool { return m.Check(kind, pairs) == nil }) {
			return "", fmt.Errorf("%s does not apply: %s", m.Name, plain(m.Check(pipeline.Sets, pairs)))
		}
	}
	return OnlyKind(func(kind pipeline.Kind) bool {
		return !slices.ContainsFunc(named, func(m method.Method) bool { return m.Check(kind, pairs) != nil })
	}), err
}

var kinds = []pipeline.Kind{pipeline.SPD, pipeline.Sets, pipeline.Vectors}

// OnlyKind returns the kind of data that suits, or "" unless exactly one does.
func OnlyKind(suits func(pipeline.Kind) bool) pipeline.Kind {
	if left := slices.DeleteFunc(slices.Clone(kinds), func(kind pipeline.Kind) bool { return !suits(kind) }); len(left) == 1 {
		return left[0]
	}
	return ""
}

// names reports whether m was asked for by itself, and not through "all".
func (opts Options) names(m method.Method, isPipeline bool) bool {
	return isPipeline || slices.Contains(opts.Methods, m.Name)
}

// Refusal returns the error for a method that does not apply, with some that do.
func Refusal(name string, reason error, kind pipeline.Kind, pairs bool) error {
	others := slices.DeleteFunc(model.Methods(), func(name string) bool {
		_, err := model.Options{Method: name}.Build(kind, pairs)
		return err != nil
	})
	return fmt.Errorf("method %s does not apply: %s; choose a --method such as %s", name, plain(reason), strings.Join(others[:min(4, len(others))], ", "))
}

// plain spells why a method does not apply.
func plain(reason error) string {
	return strings.TrimPrefix(reason.Error(), model.ErrMethod.Error()+": ")
}

// Omitted is a method that "all" left out.
type Omitted struct {
	Method string `json:"method"`
	Reason string `json:"reason"`
}

// choose returns an entry for each method and pipeline, and the methods that "all" leaves out.
func (opts Options) choose(kind pipeline.Kind, pairs bool) (entries []*entry, omitted []Omitted, err error) {
	methods, err := opts.candidates()
	seen := map[string]bool{}
	for i, m := range methods {
		isPipeline := i >= len(methods)-len(opts.Pipelines)
		named, reason := opts.names(m, isPipeline), m.Check(kind, pairs)
		if reason == nil && !named && kind == pipeline.Sets && !slices.Contains(table1, m.Name) {
			reason = errors.New("it is not in the paper's Table 1; name it to run it")
		}
		switch {
		case seen[m.Name] && !isPipeline:
		case reason == nil:
			entries = append(entries, &entry{Run: Run{Method: m.Name}, method: m, named: named})
		case isPipeline:
			return nil, nil, fmt.Errorf("%s does not apply: %s", m.Name, plain(reason))
		case named:
			return nil, nil, Refusal(m.Name, reason, kind, pairs)
		default:
			omitted = append(omitted, Omitted{m.Name, plain(reason)})
		}
		seen[m.Name] = true
	}
	return entries, omitted, err
}
