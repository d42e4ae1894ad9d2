package model

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/spdkit/spdkit/leml"
	"github.com/spdkit/spdkit/pipeline"
)

// preset is a named method. An option without a value takes that of the same field of Options.
type preset struct {
	name, steps string
	vectors     bool // It takes vectors, and not sets or matrices.
}

const lemlPreset = "leml(eta,zeta,tol,solver,sweeps,rank)"

var presets = []preset{
	{"leml", lemlPreset + " | knn(neighbors)", false},
	{"leml-cdl-lda", lemlPreset + " | lda", false},
	{"leml-cdl-pls", lemlPreset + " | pls", false},
	{"leml-map", "lemlmap(rank) | knn(neighbors)", false},
	{"leml-map-ridge", "lemlmap(rank) | ridge", false},
	{"lem", "knn(neighbors,metric=logeuclid)", false},
	{"aim", "knn(neighbors,metric=riemann)", false},
	{"stein", "knn(neighbors,metric=stein)", false},
	{"cdl-lda", "lda", false},
	{"cdl-pls", "pls", false},
	{"mdm", "mdm(metric)", false},
	{"tangent-lr", "tangent(metric) | logistic", false},
	{"euclid", "pca(rank) | knn(neighbors)", true},
	{"itml", "itml(rank,sweeps) | knn(neighbors)", true},
	{"fixedrank-flat", "fixedrank(geometry=flat,rank,sweeps) | knn(neighbors)", true},
	{"fixedrank-polar", "fixedrank(geometry=polar,rank,sweeps) | knn(neighbors)", true},
}

// Methods lists the named methods, the default first.
func Methods() (names []string) {
	for _, p := range presets {
		names = append(names, p.name)
	}
	return names
}

// CheckMethod returns the error that Fit would give for the name of a method.
func CheckMethod(name string) error {
	_, err := find(name)
	return err
}

func find(name string) (preset, error) {
	i := slices.Index(Methods(), cmp.Or(name, presets[0].name))
	if i < 0 {
		return preset{}, fmt.Errorf("%w: the method %q has no saved model; choose from %s", ErrMethod, name, strings.Join(Methods(), ", "))
	}
	return presets[i], nil
}

// MethodsWith lists the methods that read a parameter, named as its field of Options in lower case.
func MethodsWith(parameter string) (names []string) {
	for _, p := range presets {
		if strings.Contains(p.steps, parameter+",") || strings.Contains(p.steps, parameter+")") {
			names = append(names, p.name)
		}
	}
	return names
}

var optionList = regexp.MustCompile(`\(.*?\)`)

// text returns the steps with the parameters of opts that are not zero.
func (p preset) text(opts Options) string {
	values := map[string]any{"eta": opts.Eta, "zeta": opts.Zeta, "tol": opts.Tol, "sweeps": opts.Sweeps, "rank": opts.Rank,
		"neighbors": opts.Neighbors, "metric": opts.Metric, "solver": map[leml.Solver]string{leml.Cyclic: "cyclic"}[opts.Solver]}
	if opts.Zeta == math.SmallestNonzeroFloat64 {
		values["zeta"] = "0"
	}
	text := optionList.ReplaceAllStringFunc(p.steps, func(list string) string {
		var given []string
		for option := range strings.SplitSeq(strings.Trim(list, "()"), ",") {
			if v, open := values[option]; !open {
				given = append(given, option)
			} else if !reflect.ValueOf(v).IsZero() {
				given = append(given, fmt.Sprint(option, "=", v))
			}
		}
		return "(" + strings.Join(given, ",") + ")"
	})
	return strings.TrimPrefix(text, "pca() | ") // Without a rank, nothing is reduced.
}

// Steps returns the pipeline that opts ask for, and an error unless it takes data of that kind and,
// with pairs, can learn from those. An empty kind stands for any.
func (opts Options) Steps(kind Kind, pairs bool) (*pipeline.Pipeline, error) {
	text := opts.Pipeline
	switch p, err := find(opts.Method); {
	case text != "" && opts.Method != "":
		return nil, fmt.Errorf("%w: give a method or a pipeline, not both", ErrOption)
	case text != "":
	case err != nil:
		return nil, err
	case opts.Solver != leml.Exact && opts.Solver != leml.Cyclic:
		return nil, fmt.Errorf("%w: there is no solver %d", ErrOption, opts.Solver)
	case kind != "" && p.vectors != (kind == Vectors):
		needs := map[bool]string{true: "vectors", false: "SPD matrices or sets"}[p.vectors]
		return nil, fmt.Errorf("%w: it needs %s, and the data holds %s", ErrMethod, needs, kind.Noun())
	default:
		text = p.text(opts)
	}
	steps, err := pipeline.Parse(text)
	if err == nil && kind != "" {
		err = steps.Check(kind, pairs)
	}
	return steps, err
}
