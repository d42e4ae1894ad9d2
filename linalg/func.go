package linalg

import (
	"math"

	"github.com/spdkit/spdkit/internal/micro"
)

// Func is a function f of a symmetric matrix: f(V·Λ·Vᵀ) = V·f(Λ)·Vᵀ. It is one of
// Log, Exp, Sqrt, InvSqrt and Inv, a [Pow] or a [Scalar].
type Func interface {
	domain() domain
	// eval replaces each element of x, which is in the domain, by its image.
	eval(set *micro.Set, x []float64)
}

type named int

// The named functions. Log, InvSqrt and Inv need a positive definite matrix. Exp
// takes any. Sqrt takes a semidefinite one, and counts as 0 the eigenvalues that are
// rounding noise.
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

// Scalar is the function that it computes on each eigenvalue. It takes any
// symmetric matrix, and may be called from several goroutines at once.
type Scalar func(eigenvalue float64) float64

func (f named) domain() domain {
	switch f {
	case Exp:
		return exponents
	case Sqrt:
		return semidefinite
	}
	return definite
}

func (f named) eval(set *micro.Set, x []float64) {
	switch f {
	case Log:
		set.Log(x)
	case Exp:
		set.Exp(x)
	case Sqrt:
		for i, v := range x {
			x[i] = math.Sqrt(v)
		}
	case InvSqrt:
		for i, v := range x {
			x[i] = 1 / math.Sqrt(v)
		}
	case Inv:
		for i, v := range x {
			x[i] = 1 / v
		}
	default:
		panic("linalg: unknown function")
	}
}

func (p Pow) domain() domain {
	switch {
	case p < 0:
		return definite
	case float64(p) == math.Trunc(float64(p)):
		return anySymmetric
	}
	return semidefinite
}

func (p Pow) eval(_ *micro.Set, x []float64) {
	for i, v := range x {
		x[i] = realPower(v, float64(p))
	}
}

func (Scalar) domain() domain { return anySymmetric }

func (f Scalar) eval(_ *micro.Set, x []float64) {
	for i, v := range x {
		x[i] = f(v)
	}
}

// mapValues replaces eigenvalues by their images under f.
func (w *Workspace) mapValues(values []float64, f Func) *flaw {
	if f.eval(w.set, values); math.IsNaN(w.set.MaxAbs(values)) {
		return overflow
	}
	return nil
}

// realPower is math.Pow without the error of rounding p·log v, which is large far from 1.
func realPower(v, p float64) float64 {
	if !(v > 0) || p == math.Trunc(p) || math.Abs(p) > 512 {
		return math.Pow(v, p)
	}
	fraction, exponent := math.Frexp(v)
	whole := math.Round(p * float64(exponent))
	return math.Ldexp(math.Pow(fraction, p)*math.Exp(math.Ln2*math.FMA(p, float64(exponent), -whole)), int(whole))
}
