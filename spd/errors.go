package spd

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/linalg"
)

var (
	// ErrOption is wrapped by the error for an option or argument outside its
	// range, and for a metric that does not have the operation asked for.
	ErrOption = argument.ErrOption
	// ErrEmpty is returned when there is no set or matrix to work on. A nil
	// collection is an empty one.
	ErrEmpty = errors.New("no sets or matrices were given")
)

// The faults of a set, which a [linalg.MatrixError] wraps.
var (
	ErrTooFewSamples = errors.New("has too few samples")
	ErrNoVariance    = errors.New("has no variance")
	ErrFeatures      = errors.New("has the wrong number of features")
)

func badOption(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrOption, fmt.Sprintf(format, args...))
}

// fault returns an error about a single matrix, which Workspace.Each gives an index.
func fault(cause error, detail string) *linalg.MatrixError {
	return &linalg.MatrixError{Index: -1, Err: cause, Detail: detail}
}

// named says which argument a MatrixError is about, unless it says so already. Other
// errors pass unchanged.
func named(noun string, err error) error {
	if m, ok := err.(*linalg.MatrixError); ok && m.Noun == "" {
		renamed := *m
		renamed.Noun = noun
		return &renamed
	}
	return err
}

// relative says that a MatrixError is about the matrices as seen from some point.
func relative(point string, err error) error {
	if _, ok := err.(*linalg.MatrixError); ok {
		return fmt.Errorf("relative to %s, %w", point, err)
	}
	return err
}

// failures gathers the items that fail in any of several passes over a batch, so that
// the passes can go on with the rest.
type failures struct {
	first   error // that of the lowest item, from the earliest pass
	indices []int
	stop    error // one that is not about items
}

// add takes the outcome of a pass, and reports whether to go on.
func (f *failures) add(err error) bool {
	m, ok := errors.AsType[*linalg.MatrixError](err)
	if !ok || m.Index < 0 {
		f.stop = cmp.Or(f.stop, err)
		return f.stop == nil
	}
	if f.first == nil || m.Index < f.indices[0] {
		f.first = err
	}
	f.indices = append(f.indices, m.Indices...)
	slices.Sort(f.indices)
	f.indices = slices.Compact(f.indices)
	return f.stop == nil
}

// finish makes the failed matrices of dst, unless it is nil, NaN, and returns the error that lists them.
func (f *failures) finish(dst *linalg.Batch) error {
	if f.stop != nil || f.first == nil {
		return f.stop
	}
	for k := 0; dst != nil && k < len(f.indices); k++ {
		fill(item(dst, f.indices[k]), math.NaN())
	}
	m, _ := errors.AsType[*linalg.MatrixError](f.first)
	m.Indices = f.indices
	if m != f.first { // The wrapper's text has the old list.
		return relative(basePoint, m)
	}
	return m
}

const basePoint = "the base point"

func need(shapesFit bool) {
	if !shapesFit {
		panic(mat.ErrShape)
	}
}

// unindexed drops an index that counts something the caller did not give.
func unindexed(err error) error {
	if m, ok := err.(*linalg.MatrixError); ok && (m.Noun == "" || strings.HasSuffix(m.Noun, " pair")) {
		return fault(m.Err, m.Detail)
	}
	return err
}
