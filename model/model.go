// Package model fits a method from end to end, on sets, SPD matrices or vectors,
// and saves it with its preprocessing and class names. Its files are those of the
// spdkit command: plain .npz archives that NumPy opens without pickle.
//
// Data of the wrong kind or size, and a damaged file, give errors and never a
// panic. Inputs are never modified, and may be reused once a call returns.
package model

import (
	"errors"
	"maps"
	"slices"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/method/learner"
	"github.com/spdkit/spdkit/leml"
)

// The causes that the package's errors wrap, besides those of the learners.
var (
	// ErrMethod is for a method that is unknown, or cannot do what was asked.
	ErrMethod = errors.New("unsuitable method")
	// ErrOption is for an option outside its range.
	ErrOption = argument.ErrOption
	// ErrData is for items or labels of the wrong kind, size or number.
	ErrData = errors.New("unsuitable data")
	// ErrFormat is for a file that is no model, or is damaged.
	ErrFormat = errors.New("not a valid model file")
	// ErrVersion is for a file in a newer format.
	ErrVersion = errors.New("the model file is too new")
)

// Model is a fitted method. It is immutable and safe for concurrent use.
type Model struct {
	about   description
	learner *learner.Learner
	report  Report
}

// description is what a model knows besides its learner.
type description struct {
	Units         []float64          `json:"units,omitempty"` // Of the features of sets, if they are unlike.
	Method        string             `json:"method"`
	Kind          Kind               `json:"kind"`
	Dim           int                `json:"dim"`
	Parameters    map[string]float64 `json:"parameters"`
	Preprocessing Preprocessing      `json:"preprocessing"`
	Classes       []string           `json:"classes"`
	Labels        []int              `json:"labels"` // The caller's label for each class.
}

// Preprocessing records how raw data became the data that a model was fitted on.
// The spdkit command does the same to the files that it gives to the model. This
// package only keeps the record: its functions take data that is ready.
type Preprocessing struct {
	Height   int     `json:"height"` // Of the images; 0 if unknown.
	Width    int     `json:"width"`
	Equalize bool    `json:"equalize"`  // Each image's histogram was equalised.
	Mirror   bool    `json:"mirror"`    // Each set gained its images' mirror images.
	Scale    float64 `json:"scale"`     // Values were divided by it. Fit takes 0 for 1.
	EightBit bool    `json:"eight_bit"` // The raw values were whole numbers from 0 to 255.
}

// Report tells how a fit went.
type Report struct {
	Warnings []string
	History  []leml.Step // Of LEML's solver, if the method has one.
}

// Method returns the name of the model's method.
func (m *Model) Method() string { return m.about.Method }

// Kind returns the kind of data that the model takes.
func (m *Model) Kind() Kind { return m.about.Kind }

// Dim returns the order of the matrices that the model takes, or the number of
// features in each vector or sample.
func (m *Model) Dim() int { return m.about.Dim }

// Classes returns the name of the class for each column of scores, in ascending
// order of label. It is empty for a model fitted on pairs alone.
func (m *Model) Classes() []string { return slices.Clone(m.about.Classes) }

// Preprocessing returns the record that the model was fitted with.
func (m *Model) Preprocessing() Preprocessing { return m.about.Preprocessing }

// Parameters returns the values that the fit was given, chose or reached, by name.
func (m *Model) Parameters() map[string]float64 { return maps.Clone(m.about.Parameters) }

// Report tells how the fit went. It is not saved, so it is zero after Load.
func (m *Model) Report() Report {
	return Report{slices.Clone(m.report.Warnings), slices.Clone(m.report.History)}
}
