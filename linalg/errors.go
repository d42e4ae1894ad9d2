package linalg

import (
	"errors"
	"fmt"
)

// The causes that a [MatrixError] wraps.
var (
	ErrNotFinite           = errors.New("has a NaN or infinite entry")
	ErrNotSymmetric        = errors.New("is not symmetric")
	ErrNotPositiveDefinite = errors.New("is not positive definite")
	ErrOverflow            = errors.New("gives a result that is not finite")
	ErrNoConvergence       = errors.New("did not converge")
)

// MatrixError says what is wrong with a matrix, and which one it is.
type MatrixError struct {
	Index  int    // place in the batch, from 0; −1 for a single matrix
	Err    error  // the cause, for errors.Is
	Detail string // figures and advice; may be empty
}

// Error returns the index, the cause and the detail as one line.
func (e *MatrixError) Error() string {
	text := fmt.Sprintf("matrix %v", e.Err)
	if e.Index >= 0 {
		text = fmt.Sprintf("matrix %d %v", e.Index, e.Err)
	}
	if e.Detail != "" {
		text += ": " + e.Detail
	}
	return text
}

// Unwrap returns the cause.
func (e *MatrixError) Unwrap() error { return e.Err }

func fault(cause error) error { return &MatrixError{Index: -1, Err: cause} }

func notDefinite(least, most float64) error {
	return &MatrixError{-1, ErrNotPositiveDefinite, fmt.Sprintf(
		"its smallest eigenvalue is %.3g and its largest %.3g; if it is a covariance, estimate it with shrinkage", least, most)}
}

// atIndex places an error about a single matrix in its batch.
func atIndex(err error, i int) error {
	if m, ok := err.(*MatrixError); ok && m.Index < 0 {
		return &MatrixError{i, m.Err, m.Detail}
	}
	return err
}
