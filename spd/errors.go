package spd

import (
	"errors"
	"fmt"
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

// namedError is a MatrixError that calls its item something other than "matrix".
type namedError struct {
	noun  string
	cause *linalg.MatrixError
}

func (e namedError) Error() string { return e.noun + strings.TrimPrefix(e.cause.Error(), "matrix") }

func (e namedError) Unwrap() error { return e.cause }

// named says which argument a MatrixError is about. Other errors pass unchanged.
func named(noun string, err error) error {
	if m, ok := err.(*linalg.MatrixError); ok {
		return namedError{noun, m}
	}
	return err
}

func need(shapesFit bool) {
	if !shapesFit {
		panic(mat.ErrShape)
	}
}

// unindexed drops an index that counts something the caller did not give.
func unindexed(err error) error {
	if m, ok := err.(*linalg.MatrixError); ok {
		return fault(m.Err, m.Detail)
	}
	return err
}
