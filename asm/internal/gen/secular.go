package main

import (
	. "github.com/spdkit/spdkit/asm/internal/vec"
)

// deltas returns the reader of δ. Past the end it is 1, so that nothing is divided by zero.
func deltas(f *Func) func(s span) Vec {
	d, origin, tau := f.Base("d"), f.Float("origin"), f.Float("tau")
	return func(s span) Vec {
		delta := s.load(d).Sub(origin).Sub(tau)
		if s.tail != nil {
			return s.tail.Select(delta, f.Const(1))
		}
		return delta
	}
}

// Division sets the pace, so two vectors share one: 1/a = b/(a·b). Deflation keeps |δ|
// far from the limits of the exponent.
func secularSums(f *Func) {
	delta, zz, one, sums, slopes := deltas(f), f.Base("zz"), f.Const(1).Copy(), zeros(f, 2), zeros(f, 2)
	add := func(s span, inverse Vec) {
		term, half := s.load(zz).Mul(inverse), s.part%2
		sums[half].Set(sums[half].Add(term))
		slopes[half].Gain(term, inverse)
	}
	at, n := f.Var(0), f.Len("d")
	f.While(n.Greater(2*f.Lanes-1), func() {
		first, second := span{at: at}, span{at: at, offset: f.B, part: 1}
		a, b := delta(first), delta(second)
		both := one.Div(a.Mul(b))
		add(first, b.Mul(both))
		add(second, a.Mul(both))
		at.Advance(2 * f.B)
		n.Advance(-2 * f.Lanes)
	})
	streamShort(f, at, n, func(s span) { add(s, one.Div(delta(s))) })
	f.Result("sum").SetFirst(sums[0].Add(sums[1]).Fold(Vec.Add))
	f.Result("slope").SetFirst(slopes[0].Add(slopes[1]).Fold(Vec.Add))
}

// What lies past the end is computed, whatever it gives, but not stored.
func secularWeights(f *Func) {
	delta, d, prod, pole := deltas(f), f.Base("d"), f.Base("prod"), f.Float("pole")
	streamShort(f, f.Var(0), f.Len("d"), func(s span) { s.store(prod, delta(s).Div(s.load(d).Sub(pole)).Mul(s.load(prod))) })
}

func secularVector(f *Func) {
	delta, z, x, sum := deltas(f), f.Base("z"), f.Base("x"), f.Zero()
	streamShort(f, f.Var(0), f.Len("d"), func(s span) {
		v := s.load(z).Div(delta(s))
		s.store(x, v)
		sum.Gain(v, v)
	})
	f.Result("ret").SetFirst(sum.Fold(Vec.Add))
}
