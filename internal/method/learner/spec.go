// Package learner joins the public learners into the methods that can be saved as
// models. Experiments and package model both run them from here.
//
// Each method turns items into features, and then either takes the nearest gallery
// items or hands the features to a classifier.
package learner

import (
	"slices"

	"github.com/spdkit/spdkit/internal/method"
	"github.com/spdkit/spdkit/spd"
)

// Input is what a method starts from.
type Input int

// The inputs. Sets are embedded to give the first two.
const (
	Matrices Input = iota
	Logs
	Vectors
)

// Spec describes a method.
type Spec struct {
	Name  string
	Input Input
	// UsesLEML says that the method starts by learning LEML's metric.
	UsesLEML bool
	// Rule is the kind of its classifier, or "" for the nearest neighbours.
	Rule string

	metric spd.Metric // Of the nearest neighbours among matrices or logarithms.
}

// The rules, named as package classify saves them.
const (
	MDM       = "mdm"
	TangentLR = "tangent-lr"
	LDA       = "cdl-lda"
	PLS       = "cdl-pls"
)

var specs = []Spec{
	{Name: "leml", Input: Logs, UsesLEML: true},
	{Name: "leml-cdl-lda", Input: Logs, UsesLEML: true, Rule: LDA},
	{Name: "leml-cdl-pls", Input: Logs, UsesLEML: true, Rule: PLS},
	{Name: "lem", Input: Logs, metric: spd.LogEuclid},
	{Name: "aim", metric: spd.Riemann},
	{Name: "stein", metric: spd.Stein},
	{Name: "cdl-lda", Input: Logs, Rule: LDA},
	{Name: "cdl-pls", Input: Logs, Rule: PLS},
	{Name: "mdm", Rule: MDM},
	{Name: "tangent-lr", Rule: TangentLR},
	{Name: "euclid", Input: Vectors},
	{Name: "itml", Input: Vectors},
	{Name: "fixedrank-flat", Input: Vectors},
	{Name: "fixedrank-polar", Input: Vectors},
}

// Specs lists the methods, the default first.
func Specs() []Spec { return slices.Clone(specs) }

// Find returns the method of the given name.
func Find(name string) (Spec, bool) {
	i := slices.IndexFunc(specs, func(s Spec) bool { return s.Name == name })
	if i < 0 {
		return Spec{}, false
	}
	return specs[i], true
}

// ComparisonOnly names the methods that run in experiments and have no saved form.
func ComparisonOnly() []string {
	return []string{"spdml-aim", "spdml-stein", "rsr", "lek-kp", "lek-ke", "lek-kg",
		"itml-lem", "dcc", "gda", "ahisd", "chisd", "ssdml"}
}

// Kinds lists the data that the method takes.
func (s Spec) Kinds() []method.Kind {
	if s.Input == Vectors {
		return []method.Kind{method.Vectors}
	}
	return []method.Kind{method.SPD, method.Sets}
}

// fixedDistance says that the method is a distance of package spd, and learns nothing.
func (s Spec) fixedDistance() bool { return s.Input != Vectors && !s.UsesLEML && s.Rule == "" }
