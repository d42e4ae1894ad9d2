package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/linalg"
)

// keepGoingFlag belongs to the commands whose result for an item can be missing.
type keepGoingFlag struct {
	KeepGoing bool `help:"Write NaN for the items that fail, and the results of the rest."`
}

// failures gathers the items of a file that fail in any step of a command.
type failures struct {
	keepGoingFlag
	path  string
	data  *dataset.Data
	first *linalg.MatrixError // Its Indices are those of all the steps.
}

// add takes the outcome of a step, and returns an error that is not about items.
func (f *failures) add(err error) error {
	e := itemFault(err)
	if e == nil {
		return blame(f.path, f.data, err)
	}
	indices := slices.Concat(f.indices(), e.Indices, []int{e.Index})
	if f.first == nil || e.Index < f.first.Index {
		f.first = e
	}
	slices.Sort(indices)
	f.first.Indices = slices.Compact(indices)
	return nil
}

func (f *failures) indices() []int {
	if f.first == nil {
		return nil
	}
	return f.first.Indices
}

// rest returns the items that have not failed.
func (f *failures) rest() []int {
	failed, rest := f.indices(), make([]int, 0, f.data.N)
	for i := range f.data.N {
		if len(failed) > 0 && failed[0] == i {
			failed = failed[1:]
		} else {
			rest = append(rest, i)
		}
	}
	return rest
}

// blank makes NaN the share of values that belongs to each failed item.
func (f *failures) blank(values []float64) {
	size := len(values) / f.data.N
	for _, i := range f.indices() {
		for j := range size {
			values[i*size+j] = math.NaN()
		}
	}
}

// settle ends the steps. Failures are an error, or with --keep-going a warning.
func (f *failures) settle(a *app, err error) error {
	if err := f.add(err); err != nil || f.first == nil {
		return err
	}
	err = blame(f.path, f.data, f.first)
	switch {
	case len(f.indices()) == f.data.N:
		return err
	case !f.KeepGoing:
		return fmt.Errorf("%w; --keep-going writes the rest", err)
	}
	a.warn(fmt.Sprintf("%v; writing NaN for %d of %d", err, len(f.indices()), f.data.N))
	a.failed = f.indices()
	return nil
}

// loadFallible is loadBatch for a command that goes on past bad matrices.
func (a *app) loadFallible(path string, flags dataFlags, opts dataset.Options, keep keepGoingFlag) (*linalg.Batch, *failures, error) {
	d, err := a.loadSquare(path, flags, opts)
	if err != nil {
		return nil, nil, err
	}
	f := &failures{keepGoingFlag: keep, path: path, data: d}
	batch, err := matricesOf(d)
	err = f.add(err)
	f.blank(batch.Data())
	return batch, f, err
}
