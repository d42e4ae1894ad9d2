package linalg

import (
	"math"

	"github.com/spdkit/spdkit/internal/single"
)

// Func is a function f of a symmetric matrix: f(V·Λ·Vᵀ) = V·f(Λ)·Vᵀ. It is one of Log, Exp, Sqrt,
// InvSqrt and Inv, a [Pow], a [PseudoPow], a [Floored] or a [Scalar].
type Func interface{ function() single.Func }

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

func (f named) function() single.Func {
	if f < Log || f > Inv {
		panic("linalg: unknown function")
	}
	return single.Func{Kind: single.Kind(f)}
}

func (p Pow) function() single.Func { return single.Func{Kind: single.Pow, Power: float64(p)} }

func (p PseudoPow) function() single.Func {
	if !(p.Cutoff >= 0) {
		panic("linalg: the cutoff of a PseudoPow is negative or NaN")
	}
	return single.Func{Kind: single.PseudoPow, Power: p.Power, Cutoff: p.Cutoff}
}

func (f Floored) function() single.Func {
	of := single.Func{Kind: single.Pow, Power: 1}
	if f.Of != nil {
		of = f.Of.function()
	}
	if of.Kind == single.PseudoPow || math.IsNaN(0*f.Floor) {
		panic("linalg: a floor must be finite, and a PseudoPow takes none")
	}
	if !of.Floored || of.Floor < f.Floor {
		of.Floored, of.Floor = true, f.Floor
	}
	return of
}

func (f Scalar) function() single.Func { return single.Func{Kind: single.Scalar, Scalar: f} }

func domainOf(f Func) single.Domain {
	function := f.function()
	return function.Domain()
}
