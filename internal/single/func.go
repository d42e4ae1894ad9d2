package single

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/spdkit/spdkit/internal/micro"
)

// Kind is a family of functions.
type Kind int

// The first five are in the order of linalg's.
const (
	Log Kind = iota
	Exp
	Sqrt
	InvSqrt
	Inv
	Pow
	PseudoPow // is Pow, but 0 where the matrix is singular
	Scalar
)

// Func is a function of a symmetric matrix, as linalg.Func describes them.
type Func struct {
	Kind    Kind
	Power   float64
	Cutoff  float64 // of PseudoPow, as a share of the largest eigenvalue; 0 for rounding
	Floored bool    // eigenvalues are first raised to Floor
	Floor   float64
	Scalar  func(float64) float64
}

// Domain returns the matrices that f takes.
func (f *Func) Domain() Domain {
	dom := Symmetric
	switch {
	case f.Kind == Log || f.Kind == InvSqrt || f.Kind == Inv || f.Kind == Pow && f.Power < 0:
		dom = Definite
	case f.Kind == Sqrt || f.Kind == PseudoPow || f.Kind == Pow && f.Power != math.Trunc(f.Power):
		dom = Semidefinite
	case f.Kind == Exp:
		return Exponents
	}
	if f.Floored && (f.Floor > 0 || f.Floor == 0 && dom == Semidefinite) {
		return Symmetric
	}
	return dom
}

// IsIdentity reports whether f changes nothing but what lies under its floor.
func (f *Func) IsIdentity() bool { return f.Kind == Pow && f.Power == 1 }

// Eval replaces each element of x, which is in the domain, by its image.
func (f *Func) Eval(set *micro.Set, x []float64) {
	for i := 0; f.Floored && i < len(x); i++ {
		x[i] = max(x[i], f.Floor)
	}
	switch f.Kind {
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
	case Pow, PseudoPow:
		for part := range slices.Chunk(x, powersAtOnce) {
			f.powers(set, part)
		}
	case Scalar:
		for i, v := range x {
			x[i] = f.Scalar(v)
		}
	}
}

const powersAtOnce = 32

// powers is realPower on the vector kernels, for ordinary numbers and exponents. With x = m·2ᵏ and
// p·k = j + r for a whole j, xᵖ = 2ʲ·exp(r·log 2 + p·log m).
func (f *Func) powers(set *micro.Set, x []float64) {
	var given, factors, rests [powersAtOnce]float64
	p := f.Power
	quick := p != math.Trunc(p) && math.Abs(p) < 4
	for i, v := range x {
		given[i], x[i] = v, 1
		if quick && v > 0x1p-250 && v < 0x1p250 {
			k := int(math.Float64bits(v*math.Sqrt2)>>52) - 1023
			j := math.RoundToEven(p * float64(k))
			x[i], factors[i], rests[i] = v*powerOfTwo(-k), powerOfTwo(int(j)), math.FMA(p, float64(k), -j)
		}
	}
	set.Log(x)
	for i, log := range x {
		x[i] = p*log + math.Ln2*rests[i]
	}
	set.Exp(x)
	for i, v := range given[:len(x)] {
		x[i] *= factors[i]
		if factors[i] == 0 && (v != 0 || f.Kind == Pow) {
			x[i] = realPower(v, p)
		}
	}
}

func powerOfTwo(k int) float64 { return math.Float64frombits(uint64(k+1023) << 52) }

// Truncate makes zero the eigenvalues that a PseudoPow leaves out. Element j of eigenvector k
// is z[k·ld+j·step]. Rounding the entries of A by a share u moves the eigenvalue of z by at
// most u·(Σ |zⱼ|·√aⱼⱼ)², so each is judged in the units of its own rows.
func (f *Func) Truncate(p Precision, values, diagonal, z []float64, ld, step int) {
	if f.Cutoff > 0 {
		dropUpTo(values, f.Cutoff*slices.Max(values))
		return
	}
	rounding, trace := p.noise(0, 0, 1), floats.Sum(diagonal)
	for k, value := range values {
		size := 0.0
		for j := 0; j < len(diagonal) && value <= rounding*trace; j++ {
			size += math.Abs(z[k*ld+j*step]) * math.Sqrt(max(0, diagonal[j]))
		}
		if value <= rounding*size*size {
			values[k] = 0
		}
	}
}

// MapValues replaces eigenvalues by their images under f.
func (w *Workspace) MapValues(values []float64, f *Func) *Flaw {
	f.Eval(w.set, values)
	if math.IsNaN(w.set.MaxAbs(values)) {
		return Overflow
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
