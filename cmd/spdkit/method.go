package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/leml"
	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/pipeline"
	"github.com/spdkit/spdkit/spd"
)

// methodFlags are the parameters of the methods. One that is not given is left
// to the method.
type methodFlags struct {
	Eta       *float64 `placeholder:"X" help:"LEML: the weight of the pairs. The default is chosen on the training data."`
	Zeta      *float64 `placeholder:"X" help:"LEML: the margin, in standard deviations. The default is chosen on the training data."`
	Tol       *float64 `placeholder:"X" help:"LEML: the relative duality gap at which the exact solver stops. The default is 0.0001."`
	Solver    string   `placeholder:"NAME" enum:"exact,cyclic" default:"exact" help:"LEML: exact (the default), or the paper's cyclic rule."`
	Sweeps    *int     `placeholder:"N" help:"The passes over the pairs, for the cyclic solver (10 by default), itml and the fixed-rank methods."`
	Rank      *int     `placeholder:"K" help:"The order of the matrices that LEML maps to, or the length that vectors are reduced to."`
	Neighbors *int     `placeholder:"K" help:"How many nearest neighbours vote. The default is 1."`
	Metric    string   `placeholder:"NAME" choices:"${metrics}" help:"The geometry of mdm and tangent-lr. The default is riemann."`
}

var methodFlagNames = []string{"eta", "zeta", "tol", "solver", "sweeps", "rank", "neighbors", "metric"}

// options checks the flags, and warns of those that none of the methods reads.
func (f methodFlags) options(a *app, methods []string) (model.Options, error) {
	metric, err := spd.ParseMetric(cmp.Or(f.Metric, "riemann"))
	err = cmp.Or(err, positive("eta", f.Eta), positive("tol", f.Tol), positive("sweeps", f.Sweeps), positive("rank", f.Rank), positive("neighbors", f.Neighbors))
	opts := model.Options{
		Engine: a.engine, Eta: valueOf(f.Eta), Zeta: valueOf(f.Zeta), Tol: valueOf(f.Tol), Sweeps: valueOf(f.Sweeps),
		Rank: valueOf(f.Rank), Neighbors: valueOf(f.Neighbors), Metric: metric, Seed: a.Seed, NoMargin: f.Zeta != nil && *f.Zeta == 0,
	}
	if f.Solver == "cyclic" {
		opts.Solver = leml.Cyclic
	}
	switch {
	case err != nil:
		return opts, err
	case !(opts.Zeta >= 0) || math.IsInf(opts.Zeta, 0):
		return opts, fmt.Errorf("--zeta %v: give 0 or a positive number", opts.Zeta)
	case opts.Tol >= 1:
		return opts, errors.New("--tol is a relative gap; give a number between 0 and 1")
	}
	warnUnused(a, methods, opts.Solver == leml.Cyclic)
	return opts, nil
}

// methodsWith lists the named methods whose steps change with one of methodFlagNames.
func methodsWith(flag string) []string {
	given := map[string]model.Options{"eta": {Eta: 2}, "zeta": {NoMargin: true}, "tol": {Tol: 0.1}, "solver": {Solver: leml.Cyclic},
		"sweeps": {Sweeps: 2}, "rank": {Rank: 2}, "neighbors": {Neighbors: 2}, "metric": {Metric: spd.Euclid}}[flag]
	return slices.DeleteFunc(model.Methods(), func(name string) bool {
		given.Method = name
		with, _ := given.Build("", false) // These values suit every method.
		without, _ := model.Options{Method: name}.Build("", false)
		return with.String() == without.String()
	})
}

func warnUnused(a *app, methods []string, cyclic bool) {
	if len(methods) == 0 {
		a.ignore("a pipeline takes its options in its own text", methodFlagNames...)
		return
	}
	for _, flag := range methodFlagNames {
		users := methodsWith(flag)
		running := slices.DeleteFunc(slices.Clone(users), func(m string) bool { return !slices.Contains(methods, m) && !slices.Contains(methods, "all") })
		switch {
		case len(running) == 0:
			a.ignore("it applies only to "+strings.Join(users, ", "), flag)
		case flag == "sweeps" && !cyclic && !slices.ContainsFunc(running, func(m string) bool { return !slices.Contains(methodsWith("solver"), m) }):
			a.ignore("LEML sweeps only with --solver cyclic", flag)
		case flag == "rank" && slices.Equal(running, []string{"leml"}) && a.parsed.Selected().Name != "fit":
			a.ignore("leml measures distances at full rank; it reduces for leml-cdl-lda and leml-cdl-pls", flag)
		}
	}
}

// checkEmbedding warns of embedding flags that have no effect, since the data holds no sets or every
// pipeline embeds them by itself. It also says if any method or pipeline standardises them.
func checkEmbedding(a *app, path string, d *dataset.Data, embedding spd.EmbedOptions, methods, pipelines []string) {
	used := len(methods) > 0
	for _, text := range pipelines {
		p, _ := pipeline.Parse(text) // It has been checked.
		used = used || !p.Takes(pipeline.Sets)
	}
	if d.Kind != dataset.Sets {
		a.ignore(path+" holds no sets", embedFlagNames...)
	} else if !used {
		a.ignore("the pipeline has its own step for that", "estimator", "amount", "plain")
	}
	a.noteUnits(embedding, d, len(methods) > 0, pipelines)
}

// allPlain reports whether every method and pipeline takes plain covariances of sets.
func allPlain(flag bool, methods, pipelines []string) bool {
	return (flag || len(methods) == 0) && !slices.ContainsFunc(pipelines, func(text string) bool {
		p, _ := pipeline.Parse(text) // It has been checked.
		return !p.Has(pipeline.DropsMean) && (!flag || p.Has(pipeline.KeepsMean))
	})
}

// spellParameters lists parameters by name, as in "eta 10, zeta 0.5".
func spellParameters(parameters map[string]float64) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		parts = append(parts, fmt.Sprintf("%s %.6g", name, parameters[name]))
	}
	return strings.Join(parts, ", ")
}
