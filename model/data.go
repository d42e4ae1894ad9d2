package model

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/itml"
	"github.com/spdkit/spdkit/internal/method"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// Data is one or more items of one kind. Exactly one field is set.
type Data struct {
	// Sets are turned into matrices by the default of [spd.Embed].
	Sets spd.Sets
	// SPD holds the matrices themselves, not their logarithms.
	SPD linalg.Collection
	// Vectors has a row for each item.
	Vectors *mat.Dense
}

// Kind is what the items of some Data are.
type Kind string

// The kinds, after the fields of Data.
const (
	Sets    Kind = "sets"
	SPD     Kind = "spd"
	Vectors Kind = "vectors"
)

var kinds = map[Kind]method.Kind{Sets: method.Sets, SPD: method.SPD, Vectors: method.Vectors}

func (d Data) fields() (n int) {
	for _, set := range []bool{!argument.Nil(d.Sets), !argument.Nil(d.SPD), d.Vectors != nil} {
		if set {
			n++
		}
	}
	return n
}

// open checks d, and returns it as the learners take it, with its kind and size.
func (d Data) open(e *kernels.Engine) (items *method.Data, kind Kind, dim int, err error) {
	if d.fields() != 1 {
		return nil, "", 0, fmt.Errorf("%w: exactly one of Sets, SPD and Vectors must be given", ErrData)
	}
	if argument.Nil(d.Sets) {
		d.Sets = nil
	}
	if argument.Nil(d.SPD) {
		d.SPD = nil
	}
	items = &method.Data{Sets: d.Sets, SPD: d.SPD, Vectors: d.Vectors, Engine: e}
	if items.Len() == 0 {
		return nil, "", 0, fmt.Errorf("%w: there are no items", ErrData)
	}
	switch {
	case d.Sets != nil:
		_, dim = d.Sets.Dims(0) // Embed checks the others against it.
		return items, Sets, dim, nil
	case d.Vectors != nil:
		return items, Vectors, d.Vectors.RawMatrix().Cols, itml.CheckFinite(d.Vectors)
	}
	low, _ := d.SPD.(linalg.LowRanks)
	for i, m := range low {
		if m == nil {
			return nil, "", 0, fmt.Errorf("%w: matrix %d is nil", ErrData, i)
		}
		if m.SymmetricDim() != low.Dim() {
			return nil, "", 0, fmt.Errorf("%w: matrix %d has order %d, and the first has %d", ErrData, i, m.SymmetricDim(), low.Dim())
		}
	}
	return items, SPD, d.SPD.Dim(), nil
}

// accept checks that d is like the data that m was fitted on.
func (m *Model) accept(d Data) (*method.Data, error) {
	items, kind, dim, err := d.open(m.learner.Engine)
	if err == nil && (kind != m.about.Kind || dim != m.about.Dim) {
		err = fmt.Errorf("%w: the model takes %s, but these are %s", ErrData, describe(m.about.Kind, m.about.Dim), describe(kind, dim))
	}
	if err == nil {
		items.Embedding.Units = m.about.units()
	}
	return items, err
}

func describe(kind Kind, dim int) string {
	switch kind {
	case SPD:
		return fmt.Sprintf("%d×%d SPD matrices", dim, dim)
	case Sets:
		return fmt.Sprintf("sets with %d values in each image or sample", dim)
	}
	return fmt.Sprintf("vectors of %d values", dim)
}

func (d description) units() []float64 {
	if d.Units == nil {
		return []float64{1}
	}
	return d.Units
}
