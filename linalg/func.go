package linalg

import (
	"fmt"
	"math"

	"github.com/spdkit/spdkit/internal/single"
)

// Func is a function f of a symmetric matrix: f(V·Λ·Vᵀ) = V·f(Λ)·Vᵀ. It is one of Log, Exp, Sqrt,
// InvSqrt and Inv, a [Pow], a [PseudoPow], a [Floored] or a [Scalar]. One whose numbers are out of
// range gives an error that wraps [ErrOption].
type Func interface{ function() (single.Func, error) }

type named int

// The named functions. Log, InvSqrt and Inv need a positive definite matrix. Exp
// takes any. Sqrt takes a semidefinite one, and counts as 0 the eigenvalues that are
// negative by rounding, or at float64's own noise.
const (
	Log named = iota
	Exp
	Sqrt
	InvSqrt
	Inv
)

// Pow is the function λᵖ, as in Pow(0.25). A negative power needs a positive
// definite matrix, a fraction takes what Sqrt does, and the rest take any.
type Pow float64

// PseudoPow is λᵖ for the eigenvalues above a cutoff, and 0 for the others. It takes what Sqrt
// does. A Power of −1 gives the pseudo-inverse, and −0.5 whitens within the range of the matrix.
type PseudoPow struct {
	Power float64
	// Cutoff is a share of the largest eigenvalue. Zero leaves out those that rounding to the batch's
	// [Precision] explains, each in the units of its own rows.
	Cutoff float64
}

// Floored is Of(max(λ, Floor)), as in Floored{Of: InvSqrt, Floor: 1e-6}. A nil Of only raises the
// eigenvalues. It takes any symmetric matrix, if Of takes Floor·I. Of may not be a PseudoPow.
type Floored struct {
	Of    Func
	Floor float64
}

// Scalar is the function that it computes on each eigenvalue. It takes any
// symmetric matrix, and may be called from several goroutines at once.
type Scalar func(eigenvalue float64) float64

func (f named) function() (single.Func, error) {
	if f < Log || f > Inv {
		panic("linalg: unknown function")
	}
	return single.Func{Kind: single.Kind(f)}, nil
}

func (p Pow) function() (single.Func, error) {
	if math.IsNaN(0 * float64(p)) {
		return single.Func{}, fmt.Errorf("%w: the power is %g; it must be finite", ErrOption, p)
	}
	return single.Func{Kind: single.Pow, Power: float64(p)}, nil
}

func (p PseudoPow) function() (single.Func, error) {
	f, err := Pow(p.Power).function()
	if !(p.Cutoff >= 0 && p.Cutoff < 1) {
		err = fmt.Errorf("%w: the cutoff is %g; it must be at least 0 and under 1", ErrOption, p.Cutoff)
	}
	f.Kind, f.Cutoff = single.PseudoPow, p.Cutoff
	return f, err
}

func (f Floored) function() (of single.Func, err error) {
	of = single.Func{Kind: single.Pow, Power: 1}
	if f.Of != nil {
		of, err = f.Of.function()
	}
	switch {
	case math.IsNaN(0 * f.Floor):
		err = fmt.Errorf("%w: the floor is %g; it must be finite", ErrOption, f.Floor)
	case of.Kind == single.PseudoPow:
		err = fmt.Errorf("%w: a pseudo-inverse power has a cutoff, and takes no floor", ErrOption)
	case !of.Floored || of.Floor < f.Floor:
		of.Floored, of.Floor = true, f.Floor
	}
	return of, err
}

func (f Scalar) function() (single.Func, error) {
	return single.Func{Kind: single.Scalar, Scalar: f}, nil
}
