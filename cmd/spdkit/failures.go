package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// keepGoingFlag belongs to the commands whose result for an item can be missing.
type keepGoingFlag struct {
	KeepGoing bool `help:"Pass over the items that fail. Their results are NaN."`
}

// failures gathers the items of a file that fail in any step of a command.
type failures struct {
	keepGoingFlag
	strict bool   // The command has no such flag.
	remedy string // What becomes of them, if it is not NaN.
	path   string
	data   *dataset.Data
	first  *linalg.MatrixError // Its Indices are those of all the steps.
}

// add takes the outcome of a step on some items, whose places in the file whole gives. It returns an
// error that is not about items.
func (f *failures) add(err error, whole func(i int) int) error {
	e := itemFault(err)
	if e == nil {
		return blame(f.path, f.data, err)
	}
	e = e.Renumbered(whole)
	if len(e.Indices) == 0 {
		e.Indices = []int{e.Index}
	}
	// Items fail in order, but for those of the present part.
	from, _ := slices.BinarySearch(f.indices(), e.Index)
	indices := append(f.indices(), e.Indices...)
	if f.first == nil || e.Index < f.first.Index {
		f.first = e
	}
	slices.Sort(indices[from:])
	f.first.Indices = indices[:from+len(slices.Compact(indices[from:]))]
	return nil
}

// from returns the numbering of a part that starts at item lo.
func from(lo int) func(int) int { return func(i int) int { return lo + i } }

func (f *failures) indices() []int {
	if f.first == nil {
		return nil
	}
	return f.first.Indices
}

// among returns the failed items from lo to hi − 1.
func (f *failures) among(lo, hi int) []int {
	first, _ := slices.BinarySearch(f.indices(), lo)
	end, _ := slices.BinarySearch(f.indices(), hi)
	return f.indices()[first:end]
}

// blank makes NaN the share of values that belongs to each failed item from lo to hi − 1.
func (f *failures) blank(values []float64, lo, hi int) {
	size := len(values) / (hi - lo)
	for _, i := range f.among(lo, hi) {
		for j := range size {
			values[(i-lo)*size+j] = math.NaN()
		}
	}
}

// settle ends the steps. Failures are an error, or with --keep-going a warning.
func (f *failures) settle(a *app) error {
	if f.first == nil {
		return nil
	}
	err := blame(f.path, f.data, f.first)
	switch {
	case len(f.indices()) == f.data.N || f.strict:
		return err
	case !f.KeepGoing:
		return fmt.Errorf("%w; --keep-going writes the rest", err)
	}
	a.warn(fmt.Sprintf("%v; %s %d of %d", err, cmp.Or(f.remedy, "writing NaN for"), len(f.indices()), f.data.N))
	a.failed = f.indices()
	return nil
}

// settle is that of the failures, with the way out if the matrices fail for a null space that they share.
func (s *source) settle(a *app) error {
	err := s.failures.settle(a)
	if err == nil || !errors.Is(s.first, linalg.ErrNotPositiveDefinite) {
		return err
	}
	// A source that has no failures yet gives the failed matrices too.
	again := source{a: a, embedding: s.embedding, failures: &failures{path: s.path, data: s.data}}
	some, _, _ := again.part(0, min(s.data.N, 64))
	common, badMatrix := spd.FitSubspace(a.ctx, some, spd.SubspaceOptions{Engine: a.engine})
	if badMatrix != nil || common.Basis.RawMatrix().Rows == s.side() {
		return err
	}
	if _, stillSingular := common.Transform(a.ctx, some); stillSingular != nil {
		return err
	}
	return fmt.Errorf("%w. The matrices share a null space, and span %d of %d dimensions; the step subspace takes them there: "+
		"run fit with --pipeline subspace, and then transform", err, common.Basis.RawMatrix().Rows, s.side())
}

// loadFallible reads matrices for a command that takes them in parts, and goes on past bad ones.
func (a *app) loadFallible(path string, flags dataFlags, opts dataset.Options, keep keepGoingFlag) (*failures, error) {
	opts.Axes, opts.InParts = true, true
	d, err := a.loadSquare(path, flags, opts)
	return &failures{keepGoingFlag: keep, path: path, data: d}, err
}

// batch returns the matrices lo to hi − 1, with NaN for those that are not finite and symmetric.
func (f *failures) batch(lo, hi int) (*linalg.Batch, error) {
	part, err := f.data.Part(lo, hi)
	if err != nil {
		return nil, err
	}
	batch, err := matricesOf(part)
	err = f.add(err, from(lo))
	f.blank(batch.Data(), lo, hi)
	return batch, err
}
