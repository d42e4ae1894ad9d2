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
// takes any. Sqrt takes a singular one too: eigenvalues from −16·n·ε·λ_max to
// n·ε·λ_max are rounding noise, and count as 0.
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
		return anySymmetric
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
		x[i] = math.Pow(v, float64(p))
	}
}

func (Scalar) domain() domain { return anySymmetric }

func (f Scalar) eval(_ *micro.Set, x []float64) {
	for i, v := range x {
		x[i] = f(v)
	}
}

// domain is the set of matrices that a function takes.
type domain int

const (
	anySymmetric domain = iota
	semidefinite
	definite
)

// admit checks the eigenvalues values[0], values[step], … of an n×n matrix, and
// in the semidefinite domain makes zero those that are rounding noise.
func (dom domain) admit(values []float64, step, n int) error {
	if dom == anySymmetric {
		return nil
	}
	least, most := values[0], values[0]
	for i := step; i < len(values); i += step {
		least, most = min(least, values[i]), max(most, values[i])
	}
	noise := float64(n) * epsilon * math.Abs(most)
	if least > noise {
		return nil
	}
	if dom == definite || least < -16*noise {
		return notDefinite(least, most)
	}
	for i := 0; i < len(values); i += step {
		if values[i] <= noise {
			values[i] = 0
		}
	}
	return nil
}

// mapValues replaces the eigenvalues of an n×n matrix by their images under f.
func (w *Workspace) mapValues(values []float64, f Func, n int) error {
	if err := f.domain().admit(values, 1, n); err != nil {
		return err
	}
	if f.eval(w.set, values); math.IsNaN(w.set.MaxAbs(values)) {
		return fault(ErrOverflow)
	}
	return nil
}
