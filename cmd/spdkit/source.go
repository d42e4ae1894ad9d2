package main

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// source gives the SPD matrices of a file, or of its sets, a part at a time. It records the items
// that fail, and leaves them out.
type source struct {
	*failures
	a         *app
	embedding spd.EmbedOptions
	// reference, if it is set, is what the sets are compared with. They are embedded by its units.
	reference *source
	// whole is all the matrices of data in memory, once they have been asked for together and none has failed.
	whole linalg.Collection
}

// loadSource reads SPD matrices or sets. A large file stays on the disk.
func (a *app) loadSource(path string, flags sourceFlags, opts dataset.Options, keep *keepGoingFlag) (*source, error) {
	embedding, err := flags.embedFlags.options(a)
	if err != nil {
		return nil, err
	}
	opts.Prefer, opts.Plain, opts.InParts = dataset.SPD, flags.Plain, true
	d, err := a.load(path, flags.dataFlags, flags.imageFlags, opts)
	if err != nil {
		return nil, err
	}
	if d.Kind != dataset.Sets {
		if err = checkSquare(path, d); err == nil {
			a.ignore(path+" holds no sets", embedFlagNames...)
		}
	}
	return &source{a: a, embedding: embedding, failures: &failures{keepGoingFlag: valueOf(keep), strict: keep == nil, path: path, data: d}}, err
}

// all returns every matrix, or an error if any fails.
func (s *source) all() (linalg.Collection, error) {
	matrices, _, err := s.part(0, s.data.N)
	return matrices, cmp.Or(err, s.settle(s.a))
}

// side returns the order of the matrices.
func (s *source) side() int {
	if s.data.Kind == dataset.Sets && !s.embedding.Plain {
		return s.data.Dim + 1
	}
	return s.data.Dim
}

// part returns the matrices from lo to hi − 1 that have not failed, or nil, and their numbering in the file.
func (s *source) part(lo, hi int) (matrices linalg.Collection, whole func(int) int, err error) {
	if s.whole != nil && s.first == nil {
		return s.whole.Range(lo, hi), from(lo), nil
	}
	part, err := s.data.Part(lo, hi)
	if err != nil {
		return nil, nil, readError{err}
	}
	items, err := checkedItems(part)
	for whole = from(lo); ; {
		if err = s.add(err, whole); err != nil {
			return nil, nil, readError{err}
		}
		some, failed := items, s.among(lo, hi)
		if len(failed) == hi-lo {
			return nil, nil, nil
		} else if len(failed) > 0 {
			kept := slices.DeleteFunc(partition.Range(0, hi-lo), func(i int) bool { _, found := slices.BinarySearch(failed, lo+i); return found })
			some, whole = items.Select(kept), func(i int) int { return lo + kept[i] }
		}
		if matrices = some.SPD; some.Sets != nil {
			matrices, err = s.embed(some.Sets)
		}
		if err == nil {
			if hi-lo == s.data.N && s.first == nil {
				s.whole = matrices
			}
			return matrices, whole, nil
		}
	}
}

// spans yields the ends of the parts in which to read all the matrices.
func (s *source) spans() iter.Seq2[int, int] {
	if s.data.OnDisk() {
		return s.data.Spans(s.side() * s.side())
	}
	return func(yield func(lo, hi int) bool) { yield(0, s.data.N) }
}

// check records the matrices on which a metric is not defined.
func (s *source) check(metric spd.Metric) error {
	for lo, hi := range s.spans() {
		matrices, whole, err := s.part(lo, hi)
		if matrices != nil {
			err = s.add(metric.Check(s.a.ctx, matrices, s.a.engine), whole)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// mapped returns the values, so many for an item, that f gives for the matrices lo to hi − 1. Those of failed items are NaN.
func (s *source) mapped(lo, hi, size int, f func(linalg.Collection) ([]float64, error)) ([]float64, error) {
	matrices, whole, err := s.part(lo, hi)
	var values []float64
	if matrices != nil {
		values, err = f(matrices)
		err = s.add(err, whole)
	}
	if err != nil || len(values) == (hi-lo)*size {
		return values, err
	}
	spread := memory.Make[float64]("holding the result", hi-lo, size)
	for i := range len(values) / size {
		copy(spread[(whole(i)-lo)*size:][:size], values[i*size:])
	}
	s.blank(spread, lo, hi)
	return spread, nil
}

var errFailed = errors.New("some matrices have failed")

// centre returns the mean or the median of the matrices that the metric takes.
func (s *source) centre(metric spd.Metric, median bool, opts spd.MeanOptions) (*mat.SymDense, error) {
	find, inParts := spd.Mean, spd.MeanOfParts
	if median {
		find, inParts = spd.Median, spd.MedianOfParts
	}
	opts.Engine, opts.Progress = s.a.engine, s.a.bar.track("mean")
	for checked := false; ; checked = true {
		var centre mat.SymDense
		var err error
		known, whole := len(s.indices()), from(0)
		if s.data.OnDisk() {
			_, err = inParts(s.a.ctx, &centre, metric, func(yield func(linalg.Collection, error) bool) {
				for lo, hi := range s.spans() {
					matrices, _, err := s.part(lo, hi)
					if len(s.indices()) > known {
						err = errFailed
					}
					if (matrices != nil || err != nil) && !yield(matrices, err) {
						return
					}
				}
			}, opts)
		} else {
			var matrices linalg.Collection
			if matrices, whole, err = s.part(0, s.data.N); len(s.indices()) > known {
				err = errFailed
			} else if err == nil {
				_, err = find(s.a.ctx, &centre, metric, matrices, opts)
			}
		}
		if checked || err != errFailed && itemFault(err) == nil {
			return &centre, blame(s.path, s.data, linalg.Renumber(err, whole))
		}
		// Every matrix that fails is found before the next try.
		if err := s.check(metric); err != nil || s.first != nil && !s.KeepGoing || len(s.indices()) == s.data.N {
			return nil, cmp.Or(err, s.settle(s.a))
		}
	}
}
