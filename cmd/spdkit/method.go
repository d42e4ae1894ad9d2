package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/experiment"
	"github.com/spdkit/spdkit/internal/method"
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

var (
	cdlMethods     = []string{"leml-cdl-lda", "leml-cdl-pls"}
	lemlMethods    = append([]string{"leml"}, cdlMethods...)
	vectorLearners = []string{"itml", "fixedrank-flat", "fixedrank-polar"}
	vectorMethods  = append([]string{"euclid"}, vectorLearners...)
)

// usersOf lists the methods that read each flag.
var usersOf = map[string][]string{
	"eta":       lemlMethods,
	"zeta":      lemlMethods,
	"tol":       lemlMethods,
	"solver":    lemlMethods,
	"sweeps":    slices.Concat(lemlMethods, vectorLearners),
	"rank":      slices.Concat(lemlMethods, vectorMethods),
	"neighbors": slices.Concat([]string{"leml", "lem", "aim", "stein"}, vectorMethods),
	"metric":    {"mdm", "tangent-lr"},
}

// params checks the flags, and warns of those that none of the methods reads.
func (f methodFlags) params(a *app, methods []string) (method.Params, error) {
	metric, err := spd.ParseMetric(cmp.Or(f.Metric, "riemann"))
	err = cmp.Or(err, positive("eta", f.Eta), positive("tol", f.Tol), positive("sweeps", f.Sweeps), positive("rank", f.Rank), positive("neighbors", f.Neighbors))
	p := method.Params{
		Eta: valueOf(f.Eta), Zeta: valueOf(f.Zeta), Tol: valueOf(f.Tol), Cyclic: f.Solver == "cyclic", Sweeps: valueOf(f.Sweeps),
		Rank: valueOf(f.Rank), Neighbors: valueOf(f.Neighbors), Metric: metric, Seed: a.Seed,
	}
	switch {
	case err != nil:
		return p, err
	case !(p.Zeta >= 0) || math.IsInf(p.Zeta, 0):
		return p, fmt.Errorf("--zeta %v: give 0 or a positive number", p.Zeta)
	case p.Tol >= 1:
		return p, errors.New("--tol is a relative gap; give a number between 0 and 1")
	case f.Zeta != nil && p.Zeta == 0:
		p.Zeta = experiment.Zero
	}
	warnUnused(a, methods, p.Cyclic)
	return p, nil
}

func warnUnused(a *app, methods []string, cyclic bool) {
	runs := func(some []string) bool {
		return slices.ContainsFunc(methods, func(m string) bool { return m == "all" || slices.Contains(some, m) })
	}
	for _, flag := range slices.Sorted(maps.Keys(usersOf)) {
		switch {
		case !runs(usersOf[flag]):
			a.ignore("it applies only to "+strings.Join(usersOf[flag], ", "), flag)
		case flag == "sweeps" && !cyclic && !runs(vectorLearners):
			a.ignore("LEML sweeps only with --solver cyclic", flag)
		case flag == "rank" && !runs(slices.Concat(cdlMethods, vectorMethods)) && a.parsed.Selected().Name != "fit":
			a.ignore("leml measures distances at full rank; it reduces for leml-cdl-lda and leml-cdl-pls", flag)
		}
	}
}

// spellParameters lists parameters by name, as in "eta 10, zeta 0.5".
func spellParameters(parameters map[string]float64) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		parts = append(parts, fmt.Sprintf("%s %.6g", name, parameters[name]))
	}
	return strings.Join(parts, ", ")
}
