package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spdkit/spdkit/pipeline"
	"github.com/spdkit/spdkit/spd"
)

// preset is a named method.
type preset struct {
	name    string
	vectors bool // It takes vectors, and not sets or matrices.
	steps   func(o Options) chain
}

type chain = []pipeline.Step

var presets = []preset{
	{"leml", false, func(o Options) chain { return chain{o.leml(), o.knn(nil)} }},
	{"leml-cdl-lda", false, func(o Options) chain { return chain{o.leml(), &pipeline.LDA{}} }},
	{"leml-cdl-pls", false, func(o Options) chain { return chain{o.leml(), &pipeline.PLS{}} }},
	{"leml-map", false, func(o Options) chain { return chain{&pipeline.LEMLMap{Rank: o.Rank}, o.knn(nil)} }},
	{"leml-map-ridge", false, func(o Options) chain { return chain{&pipeline.LEMLMap{Rank: o.Rank}, &pipeline.Ridge{}} }},
	{"lem", false, func(o Options) chain { return chain{o.knn(new(spd.LogEuclid))} }},
	{"aim", false, func(o Options) chain { return chain{o.knn(new(spd.Riemann))} }},
	{"stein", false, func(o Options) chain { return chain{o.knn(new(spd.Stein))} }},
	{"cdl-lda", false, func(Options) chain { return chain{&pipeline.LDA{}} }},
	{"cdl-pls", false, func(Options) chain { return chain{&pipeline.PLS{}} }},
	{"mdm", false, func(o Options) chain { return chain{&pipeline.MDM{Metric: o.Metric}} }},
	{"tangent-lr", false, func(o Options) chain { return chain{&pipeline.Tangent{Metric: o.Metric}, &pipeline.Logistic{}} }},
	{"euclid", true, Options.euclid},
	{"itml", true, func(o Options) chain { return chain{&pipeline.ITML{Rank: o.Rank, Sweeps: o.Sweeps}, o.knn(nil)} }},
	{"fixedrank-flat", true, func(o Options) chain { return o.fixedRank("flat") }},
	{"fixedrank-polar", true, func(o Options) chain { return o.fixedRank("polar") }},
}

func (opts Options) leml() pipeline.Step {
	step := &pipeline.LEML{Eta: opts.Eta, Tol: opts.Tol, Solver: opts.Solver, Sweeps: opts.Sweeps, Rank: opts.Rank}
	if opts.NoMargin {
		step.Zeta = new(0.0)
	} else if opts.Zeta != 0 {
		step.Zeta = &opts.Zeta
	}
	return step
}

func (opts Options) knn(m *spd.Metric) pipeline.Step {
	return &pipeline.KNN{Neighbors: opts.Neighbors, Metric: m}
}

func (opts Options) euclid() chain {
	if opts.Rank == 0 {
		return chain{opts.knn(nil)}
	}
	return chain{&pipeline.PCA{Rank: opts.Rank}, opts.knn(nil)}
}

func (opts Options) fixedRank(geometry string) chain {
	return chain{&pipeline.FixedRank{Geometry: geometry, Rank: opts.Rank, Sweeps: opts.Sweeps}, opts.knn(nil)}
}

// Methods lists the named methods, the default first.
func Methods() (names []string) {
	for _, p := range presets {
		names = append(names, p.name)
	}
	return names
}

func find(name string) (preset, error) {
	i := slices.Index(Methods(), cmp.Or(name, presets[0].name))
	if i < 0 {
		return preset{}, fmt.Errorf("%w: the method %q has no saved model; choose from %s", ErrMethod, name, strings.Join(Methods(), ", "))
	}
	return presets[i], nil
}

// Build returns the pipeline that opts ask for, and an error unless it takes data of that kind and,
// with pairs, can learn from those. An empty kind stands for any.
func (opts Options) Build(kind Kind, pairs bool) (steps *pipeline.Pipeline, err error) {
	p, err := find(opts.Method)
	switch {
	case opts.Pipeline != "" && opts.Method != "" || opts.Steps != nil && opts.Pipeline+opts.Method != "":
		err = fmt.Errorf("%w: give a method or a pipeline, not both", ErrOption)
	case opts.Pipeline != "":
		steps, err = pipeline.Parse(opts.Pipeline)
	case opts.Steps != nil:
		steps, err = pipeline.New(opts.Steps...)
	case err != nil:
	case kind != "" && p.vectors != (kind == Vectors):
		needs := map[bool]string{true: "vectors", false: "SPD matrices or sets"}[p.vectors]
		err = fmt.Errorf("%w: it needs %s, and the data holds %s", ErrMethod, needs, kind.Noun())
	default:
		steps, err = pipeline.New(p.steps(opts)...)
	}
	if err == nil && kind != "" {
		err = steps.Check(kind, pairs)
	}
	return steps, err
}
