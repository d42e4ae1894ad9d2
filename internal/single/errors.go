package single

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The causes that a [Error] wraps.
var (
	ErrNotFinite           = errors.New("has a NaN or infinite entry")
	ErrNotSymmetric        = errors.New("is not symmetric")
	ErrNotPositiveDefinite = errors.New("is not positive definite")
	ErrOverflow            = errors.New("gives a result that is not finite")
	ErrNoConvergence       = errors.New("did not converge")
)

// Error is linalg.MatrixError, whose comment is its contract.
type Error struct {
	Index   int    // place of the first in the batch, from 0; −1 for a single matrix
	Indices []int  // places of all that failed, ascending; nil for a single matrix
	Err     error  // the cause, for errors.Is
	Detail  string // figures and advice; may be empty
	Noun    string // what the item is called, if not "matrix"
}

// Error returns the first item, its cause and detail, and the first several of any
// other items, as one line.
func (e *Error) Error() string { return e.Describe(strconv.Itoa) }

// Describe is Error with the items named by name instead of their indices.
func (e *Error) Describe(name func(index int) string) string {
	text := cmp.Or(e.Noun, "matrix")
	if e.Index >= 0 {
		text = strings.TrimSpace(text + " " + name(e.Index))
	}
	text += " " + e.Err.Error()
	if e.Detail != "" {
		text += ": " + e.Detail
	}
	if len(e.Indices) < 2 {
		return text
	}
	const several = 8
	var names []string
	for _, i := range e.Indices[:min(several, len(e.Indices))] {
		names = append(names, name(i))
	}
	if len(e.Indices) > several {
		names = append(names, "…")
	}
	return fmt.Sprintf("%s (%d failed: %s)", text, len(e.Indices), strings.Join(names, ", "))
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Renumbered returns a copy of e in which each index i is whole(i): the error of a
// part of a collection, as one about the whole.
func (e *Error) Renumbered(whole func(i int) int) *Error {
	moved := *e
	if e.Index >= 0 {
		moved.Index, moved.Indices = whole(e.Index), make([]int, len(e.Indices))
		for k, i := range e.Indices {
			moved.Indices[k] = whole(i)
		}
		slices.Sort(moved.Indices)
	}
	return &moved
}

// Flaw is why one matrix failed; nil means that it did not. It is a constant or
// belongs to a workspace, until that finds another, so failing allocates nothing.
type Flaw struct {
	Cause       error
	noun        string
	symptom     symptom
	row         int
	least, most float64
	precision   Precision
}

// The flaws that have no figures.
var (
	NotFinite     = &Flaw{Cause: ErrNotFinite}
	Overflow      = &Flaw{Cause: ErrOverflow}
	NoConvergence = &Flaw{Cause: ErrNoConvergence}
	cancelled     = &Flaw{Cause: context.Canceled}
	zeroMatrix    = &Flaw{Cause: ErrNotPositiveDefinite, symptom: allZero}
)

// symptom is the way in which a matrix is not positive definite.
type symptom int

const (
	allZero      symptom = iota + 1
	zeroDiagonal         // under entries that are not zero
	badEntry             // least, on the diagonal in row
	singular             // least and most are eigenvalues, on a unit diagonal
	indefinite           // the same
	negative             // least and most are eigenvalues of the matrix itself
	vanishing            // the same, but least is noise
)

func (w *Workspace) notDefinite(f Flaw) *Flaw {
	w.found, w.found.Cause = f, ErrNotPositiveDefinite
	return &w.found
}

// Blame returns f, which may be nil, as a flaw of what the noun names.
func (w *Workspace) Blame(noun string, f *Flaw) *Flaw {
	if f == nil {
		return nil
	}
	w.found = *f
	w.found.noun = noun
	return &w.found
}

// Singular reports whether the matrix is semidefinite, and was refused as not definite.
func (f *Flaw) Singular() bool { return f.symptom == singular }

// Err returns the flaw as the error about a single matrix.
func (f *Flaw) Err() error {
	if f == nil {
		return nil
	}
	return &Error{Index: -1, Err: f.Cause, Detail: f.detail(), Noun: f.noun}
}

func (f *Flaw) detail() string {
	const shrink = "if it is a covariance, estimate it with shrinkage"
	const repair = "repair it, unless it is a logarithm or a difference (spdkit repair, spd.Nearest)"
	switch f.symptom {
	case allZero:
		return "it is zero, so leave it out"
	case zeroDiagonal:
		return "its diagonal is zero; if it holds correlations, put ones there"
	case badEntry:
		if f.least == 0 {
			return fmt.Sprintf("diagonal entry %d is zero; if that variable is flat, drop it", f.row)
		}
		return fmt.Sprintf("diagonal entry %d is negative, %.3g; %s", f.row, f.least, repair)
	case singular:
		return fmt.Sprintf("it is singular in %v: scaled to a unit diagonal, its smallest eigenvalue is %.3g and its largest %.3g; %s",
			f.precision, f.least, f.most, shrink)
	case indefinite:
		return fmt.Sprintf("scaled to a unit diagonal, its smallest eigenvalue is %.3g and its largest %.3g; %s", f.least, f.most, repair)
	case vanishing:
		return fmt.Sprintf("it is singular: its smallest eigenvalue is %.3g and its largest %.3g; %s", f.least, f.most, shrink)
	case negative:
		return fmt.Sprintf("its smallest eigenvalue is %.3g and its largest %.3g; %s", f.least, f.most, repair)
	}
	return ""
}
