// Package doubled computes in twice the precision of float64, for the few sums that cancel too much for one.
package doubled

import "math"

// Number has about 32 digits: the float nearest to it, and what that leaves over.
type Number struct{ High, Low float64 }

// Sum returns a + b exactly.
func Sum(a, b float64) Number {
	s := a + b
	fromB := s - a
	return Number{s, (a - (s - fromB)) + (b - fromB)}
}

// Product returns a·b exactly.
func Product(a, b float64) Number {
	p := float64(a * b) // the conversion keeps the compiler from fusing it with a later sum
	return Number{p, math.FMA(a, b, -p)}
}

// Plus returns a + b.
func (a Number) Plus(b Number) Number {
	s := Sum(a.High, b.High)
	return Sum(s.High, s.Low+a.Low+b.Low)
}

// Times returns a·b.
func (a Number) Times(b Number) Number {
	p := Product(a.High, b.High)
	return Sum(p.High, p.Low+a.High*b.Low+a.Low*b.High)
}

// Over returns a/b.
func (a Number) Over(b Number) Number {
	q := a.High / b.High
	rest := a.Plus(b.Times(Number{High: -q}))
	return Sum(q, rest.High/b.High)
}
