// Package model fits a method or a pipeline from end to end, on sets, SPD matrices or vectors,
// and saves it with its preprocessing and class names. Its files are those of the
// spdkit command: plain .npz archives that NumPy opens without pickle.
//
// Data of the wrong kind or size, and a damaged file, give errors and never a
// panic. Inputs are never modified, and may be reused once a call returns.
package model

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/pipeline"
)

// The causes that the package's errors wrap, besides those of the learners.
var (
	// ErrMethod is for a method that is unknown, or cannot do what was asked.
	ErrMethod = pipeline.ErrMethod
	// ErrOption is for an option outside its range.
	ErrOption = pipeline.ErrOption
	// ErrData is for items or labels of the wrong kind, size or number.
	ErrData = pipeline.ErrData
	// ErrFormat is for a file that is no model, or is damaged.
	ErrFormat = pipeline.ErrFormat
	// ErrVersion is for a file in a newer format.
	ErrVersion = errors.New("the model file is too new")
)

type (
	// Data is one or more items of one kind: Sets, SPD or Vectors, perhaps with their Groups.
	Data = pipeline.Items
	// Kind is what the items of some Data are.
	Kind = pipeline.Kind
	// Pair is two items, by index from 0, and whether they are of the same class.
	Pair = pipeline.Pair
	// Report tells how a fit went.
	Report = pipeline.Report
	// TransformOptions configure Transform. The zero value is the default.
	TransformOptions = pipeline.TransformOptions
)

// The kinds, after the fields of Data.
const (
	Sets    = pipeline.Sets
	SPD     = pipeline.SPD
	Vectors = pipeline.Vectors
)

// Model is a fitted pipeline with its class names. It is immutable and safe for concurrent use.
type Model struct {
	about    meta
	fitted   *pipeline.Fitted
	warnings []string // about the labels
}

// Method returns the name of the model's method, or its pipeline as it was given.
func (m *Model) Method() string { return m.about.Method }

// Steps returns the model's pipeline as it was fitted: with any embedding, and one value for each option.
func (m *Model) Steps() string { return m.fitted.String() }

// Kind returns the kind of data that the model takes.
func (m *Model) Kind() Kind { return m.about.Kind }

// Dim returns the order of the matrices that the model takes, or the number of
// features in each vector or sample.
func (m *Model) Dim() int { return m.about.Dim }

// Classes returns the name of the class for each column of scores, in ascending
// order of label. It is empty for a model fitted without labels.
func (m *Model) Classes() []string { return slices.Clone(m.about.Classes) }

// Columns returns the names of the columns that the model was fitted on, or nil.
func (m *Model) Columns() []string { return slices.Clone(m.about.Columns) }

// Preprocessing returns the record that the model was fitted with.
func (m *Model) Preprocessing() Preprocessing { return m.about.Preprocessing }

// Parameters returns the values that the fit was given, chose or reached, by name.
func (m *Model) Parameters() map[string]float64 { return maps.Clone(m.about.Parameters) }

// Has reports whether a step of the model has any of the traits.
func (m *Model) Has(t pipeline.Trait) bool { return m.fitted.Has(t) }

// Report tells how the fit went. It is not saved, so it is zero after Load.
func (m *Model) Report() Report {
	r := m.fitted.Report()
	r.Warnings = slices.Concat(m.warnings, r.Warnings)
	return r
}

// On returns a copy of the model, without its Report, that runs on another engine.
func (m *Model) On(ctx context.Context, e *kernels.Engine) (*Model, error) {
	fitted, err := m.fitted.On(ctx, e)
	if err != nil {
		return nil, err
	}
	return &Model{about: m.about, fitted: fitted}, nil
}
