package main

import (
	"math"

	. "github.com/spdkit/spdkit/asm/internal/vec"
)

const (
	// ln 2 in two parts; the first has 32 bits, so its product with an exponent is exact.
	ln2High, ln2Low = 0.6931471803691238, 1.9082149292705877e-10
	// For a whole number k, the low bits of k + exponentBias are the exponent field of 2ᵏ.
	exponentBias = 1<<52 + 1023
)

// inPlace replaces every element of the argument x by its image.
func inPlace(f *Func, image func(f *Func, x Vec) Vec) {
	x, n := f.Base("x"), f.Len("x")
	f.While(n.Greater(f.Lanes-1), func() {
		x.At().Set(image(f, x.At().Copy()))
		x.Advance(f.B)
		n.Advance(-f.Lanes)
	})
	f.If(n.Greater(0), func() {
		tail := f.Tail(n)
		tail.Store(x.At(), image(f, tail.Load(x.At())))
	})
}

// polynomial returns Σ coefficient(k)·xᵏ over k ≤ degree.
func polynomial(f *Func, x Vec, degree int, coefficient func(k int) float64) Vec {
	sum := f.Const(coefficient(degree))
	for k := degree - 1; k >= 0; k-- {
		sum = f.Const(coefficient(k)).AddMul(sum, x)
	}
	return sum
}

// logOf takes a normal x to log(x/2^lift). With x = 2ᵏ·(1 + g), √½ ≤ 1 + g < √2 and
// s = g/(2 + g), log(1 + g) = 2·atanh s = g − s·(g − R), where R = 2s²/3 + 2s⁴/5 + ….
func logOf(f *Func, x, lift Vec) Vec {
	rootHalf := math.Float64bits(math.Sqrt2 / 2)
	// The addition carries into the exponent when the significand is √2 or more.
	x = x.AddBits(f.Bits(math.Float64bits(1) - rootHalf))
	k := x.Shift(-52).Or(f.Const(1 << 52)).Sub(f.Const(exponentBias)).Sub(lift)
	g := x.And(f.Bits(1<<52 - 1)).AddBits(f.Bits(rootHalf)).Sub(f.Const(1))
	s := g.Div(g.Add(f.Const(2)))
	square := s.Mul(s)
	rest := g.SubMul(square, polynomial(f, square, 9, func(k int) float64 { return 2 / float64(2*k+3) }))
	return g.Add(k.Mul(f.Const(ln2Low)).SubMul(s, rest)).AddMul(k, f.Const(ln2High))
}

func logs(f *Func) {
	inPlace(f, func(f *Func, x Vec) Vec {
		subnormal := x.Less(f.Const(0x1p-1022))
		return logOf(f, subnormal.Select(x.Mul(f.Const(1<<52)), x), subnormal.Keep(f.Const(52)))
	})
}

// With x = k·ln 2 + r and |r| ≤ ½·ln 2, exp x = 2ᵏ·exp r. The power is applied in two
// halves, so that overflow and underflow happen only at the end.
func exps(f *Func) {
	rounder := f.Const(3 << 51) // numbers near it have no fraction
	round := func(x Vec) Vec { return x.Add(rounder).Sub(rounder) }
	powerOfTwo := func(k Vec) Vec { return k.Add(f.Const(exponentBias)).Shift(52) }
	inPlace(f, func(f *Func, x Vec) Vec {
		x = x.Max(f.Const(-750)).Min(f.Const(710)) // beyond which the result is 0 or +Inf
		k := round(x.Mul(f.Const(math.Log2E)))
		r := x.SubMul(k, f.Const(ln2High)).SubMul(k, f.Const(ln2Low))
		y := polynomial(f, r, 13, func(k int) float64 { return 1 / math.Round(math.Gamma(float64(k+1))) })
		half := round(k.Mul(f.Const(0.5)))
		return y.Mul(powerOfTwo(k.Sub(half))).Mul(powerOfTwo(half))
	})
}
