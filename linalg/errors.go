package linalg

import (
	"errors"

	"github.com/spdkit/spdkit/internal/single"
)

// The causes that a [MatrixError] wraps.
var (
	ErrNotFinite           = single.ErrNotFinite
	ErrNotSymmetric        = single.ErrNotSymmetric
	ErrNotPositiveDefinite = single.ErrNotPositiveDefinite
	ErrOverflow            = single.ErrOverflow
	ErrNoConvergence       = single.ErrNoConvergence
)

// MatrixError says which matrices failed, and what is wrong with the first. Its fields are
//
//	Index   int    // place of the first in the batch, from 0; −1 for a single matrix
//	Indices []int  // places of all that failed, ascending; nil for a single matrix
//	Err     error  // the cause, for errors.Is
//	Detail  string // figures and advice; may be empty
//	Noun    string // what the item is called, if not "matrix"
//
// Error gives all that in one line, and Describe(name) does so with each item named by
// name(index). Renumbered(whole) returns a copy in which each index i is whole(i).
type MatrixError = single.Error

// Renumber is Renumbered for an error that gives items by index. It returns any
// other error as it is.
func Renumber(err error, whole func(i int) int) error {
	if m, ok := errors.AsType[*MatrixError](err); ok && m.Index >= 0 {
		return m.Renumbered(whole)
	}
	return err
}
