package main

import (
	"math"

	. "github.com/spdkit/spdkit/asm/internal/vec"
	"github.com/spdkit/spdkit/internal/micro"
)

// The lower bound is 1/‖T⁻¹‖∞, which is one solve with the off-diagonals made negative.
func laneBounds(f *Func) {
	f.FlushSubnormals()
	B, size, d, e, r, y := f.B, f.Int("n").Times(f.B), f.Base("d"), f.Base("e"), f.Base("r"), f.Base("work")
	one := f.Const(1).Copy()
	most, before := one.Copy(), f.Zero()
	f.For(0, size, B, func(i Int) {
		after := e.At(i).Abs()
		most.Set(most.Max(before.Add(after).Add(d.At(i))))
		before.Set(after)
	})
	unit, scale := most.Mul(f.Const(math.Sqrt2)).And(f.Bits(0x7ff<<52)), f.Base("scale").At()
	scale.Set(unit.Mul(scale))
	shrink, positive, square, off, inverse, x := one.Div(unit), f.Zero().Less(one), f.Zero(), f.Zero(), f.Zero(), f.Zero()
	f.For(0, size, B, func(i Int) {
		di, ei := shrink.Mul(d.At(i)), shrink.Mul(e.At(i))
		d.At(i).Set(di)
		e.At(i).Set(ei)
		pivot := di.SubMul(square, inverse)
		x.Set(one.AddMul(off.Mul(inverse), x))
		y.At(i).Set(x)
		positive.Set(positive.And(f.Const(0).Less(pivot)))
		inverse.Set(one.Div(pivot))
		r.At(i).Set(inverse)
		off.Set(ei.Abs())
		square.Set(ei.Mul(ei))
	})
	norm := one.Copy()
	f.For(size.Plus(-B), 0, -B, func(i Int) {
		ri := r.At(i).Copy()
		x.Set(ri.Mul(y.At(i)).AddMul(ri.Mul(e.At(i).Abs()), x))
		norm.Set(x.Less(norm).Select(norm, x)) // keeps a NaN
	})
	f.Base("lo").At().Set(positive.Keep(one.Div(norm)))
}

// laneResolve uses determinants, which take one division for each pole. With θᵢ that of the
// first i rows of T + s·I and φᵢ that of the rows from i on, each times the rₖ of its rows,
//
//	(T + s·I)⁻¹ᵢⱼ = rᵢ·mᵢ₋₁···mⱼ·θⱼ·φᵢ₊₁/θₙ  for j ≤ i, where mₖ = −eₖ·rₖ.
//
// These only grow along their recurrences, so they start at the bottom of the range.
func laneResolve(f *Func) {
	f.FlushSubnormals()
	// The work is a record for each row, with one before and one after.
	const poles = micro.PoleStep
	B := f.B
	inverse, ratio, coupling, left, right, record := 0, B, 2*B, 3*B, (3+poles)*B, (3+2*poles)*B
	size, first := f.Int("n").Times(B), f.Base("work").Plus(record)
	end := f.Int("n").Times(record).Plus(first)
	eachRow := func(step func(at Int, d, e, r Vec)) {
		at, d, e, r := f.Var(first), f.Base("d"), f.Base("e"), f.Base("r")
		f.For(0, size, B, func(i Int) {
			step(at, d.At(i).Copy(), e.At(i).Copy(), r.At(i).Copy())
			at.Advance(record)
		})
	}
	before, zero := f.Zero(), f.Zero()
	eachRow(func(at Int, d, e, r Vec) {
		at.At(inverse).Set(r)
		at.At(ratio).Set(d.Mul(r))
		at.At(coupling).Set(before.Mul(r))
		before.Set(e.Mul(e).Mul(r))
	})
	end.At(coupling).Set(zero)
	for p := range poles {
		first.At(left + p*B - record).Set(zero)
		end.At(right + p*B).Set(zero)
	}
	row := f.Base("z")
	f.For(0, size, B, func(i Int) {
		f.For(i, 0, -B, func(j Int) { row.At(j).Set(zero) })
		row.Advance(size)
	})

	f.For(0, f.Int("count").Times(B), poles*B, func(k Int) {
		list := f.Base("s")
		s, x := each(poles, func(p int) Vec { return list.At(k, p*B).Copy() }), each(poles, func(int) Vec { return f.Const(0x1p-900).Copy() })
		recur := func(at Int, slot, previous, link int) {
			r, c := at.At(inverse).Copy(), at.At(link).Copy()
			for p := range poles {
				at.At(slot + p*B).Set(x[p])
				x[p].Set(c.Mul(at.At(previous+slot+p*B)).MulSub(at.At(ratio).AddMul(s[p], r), x[p]))
			}
		}
		f.For(first, end, record, func(at Int) { recur(at, left, -record, coupling) })
		weights := f.Base("w")
		for p := range poles {
			beyond := x[p].Mul(f.Const(0x1p123)) // Inf if the quotient could underflow
			x[p].Set(weights.At(k, p*B).Div(x[p]).Add(beyond.Sub(beyond)))
		}
		f.For(end.Plus(-record), first, -record, func(at Int) { recur(at, right, record, record+coupling) })

		// Rows go together, and so reach a little past the diagonal.
		own, row := f.Var(first), f.Base("z")
		rows := func(height int) {
			v := each(height, func(q int) []Vec {
				return each(poles, func(p int) Vec { return own.At(q*record + right + p*B).Copy() })
			})
			own.Advance(height * record)
			rows, j := rowsFrom(row, size, height), f.Var(0)
			f.For(first, own, record, func(at Int) {
				sums := each(height, func(q int) Vec { return rows[q].At(j).Copy() })
				for p := range poles {
					u := at.At(left + p*B).Copy()
					for q, sum := range sums {
						sum.Gain(u, v[q][p])
					}
				}
				for q, sum := range sums {
					rows[q].At(j).Set(sum)
				}
				j.Advance(B)
			})
			row.Set(rows[height-1].Plus(size))
		}
		f.While(own.Less(remainder(f.Int("n"), tile).Times(record).Plus(first)), func() { rows(1) })
		f.While(own.Less(end), func() { rows(tile) })
	})

	// The sum S commutes with T, so a row of (T − I)·S needs only that row of S.
	m, diagonal, off := ratio, coupling, left
	eachRow(func(at Int, d, e, r Vec) {
		at.At(m).Set(e.Mul(r).Neg())
		at.At(diagonal).Set(d.Sub(f.Const(1)))
		at.At(off).Set(e)
	})
	corner := f.Base("z")
	f.For(first, end, record, func(own Int) {
		at, x, product, after := f.Var(own), f.Var(corner), own.At(inverse).Copy(), f.Zero()
		f.If(own.Plus(record).Less(end), func() {
			after.Set(corner.At(size).Mul(own.At(record + inverse).Mul(own.At(m))).Mul(own.At(off)))
		})
		here := product.Mul(x.At())
		f.While(at.Greater(first), func() {
			product.Set(product.Mul(at.At(m - record)))
			next, e := product.Mul(x.At(-B)), at.At(off-record).Copy()
			x.At().Set(after.AddMul(here, at.At(diagonal)).AddMul(next, e))
			after.Set(here.Mul(e))
			here.Set(next)
			at.Advance(-record)
			x.Advance(-B)
		})
		x.At().Set(after.AddMul(here, at.At(diagonal)))
		corner.Advance(size.Plus(B))
	})
}

// With φ(t) = Σ log((λ + t)/(1 + t)), Σ log² λ = 2·∫ (φ(t) − φ(0)/(1 + t)) dt/t. The poles of
// the logarithm are a rule for that, and φ is the logarithm of a determinant.
func laneLogSquares(f *Func) {
	f.FlushSubnormals()
	B, size, d, e, squares, one := f.B, f.Int("n").Times(f.B), f.Base("d"), f.Base("e"), f.Base("work"), f.Const(1)
	squares.At().Set(f.Zero())
	f.For(0, size, B, func(i Int) { squares.At(i, B).Set(e.At(i).Mul(e.At(i))) })
	// determinants multiplies each x by det(T + s·I).
	determinants := func(s, x []Vec) {
		before := zeros(f, len(s))
		f.For(0, size, B, func(i Int) {
			for p := range s {
				term := before[p].Mul(squares.At(i))
				before[p].Set(x[p])
				x[p].Set(term.MulSub(s[p].Add(d.At(i)), x[p]))
			}
		})
	}
	determinant := one.Copy()
	determinants(zeros(f, 1), []Vec{determinant})
	// Every other determinant is larger. Out of range, the result is 0/0.
	valid := f.Const(0x1p-900).Less(determinant).Keep(one)
	f.Base("logDet").At().Set(logOf(f, determinant, f.Const(0)))
	sum := f.Base("sum")
	sum.At().Set(f.Zero().Div(valid))

	f.For(0, f.Int("count").Times(B), micro.PoleStep*B, func(k Int) {
		poles, weights, spare := f.Base("s").Plus(k), f.Base("w").Plus(k), squares.Plus(size).Plus(B)
		// Each starts as (1 + s)⁻ⁿ, by squaring.
		power := each(micro.PoleStep, func(p int) Vec {
			s := poles.At(p * B).Copy()
			grown := s.Add(one)
			both := one.Div(s.Mul(grown))
			shrink := both.Mul(s)
			spare.At(2 * p * B).Set(both.Mul(grown).Mul(grown).Mul(weights.At(p * B)))
			spare.At((2*p + 1) * B).Set(shrink)
			return shrink
		})
		x, bits := each(micro.PoleStep, func(int) Vec { return one.Copy() }), f.Int("n")
		f.Do(func() Cond {
			f.If(bits.Masked(1).Is(1), func() {
				for p := range x {
					x[p].Set(x[p].Mul(power[p]))
				}
			})
			for p := range x {
				power[p].Set(power[p].Mul(power[p]))
			}
			bits.Set(bits.Shifted(1))
			return bits.Greater(0)
		})
		determinants(each(micro.PoleStep, func(p int) Vec { return poles.At(p * B).Copy() }), x)
		total, logDet := sum.At().Copy(), f.Base("logDet").At()
		for p := range x {
			total.Gain(logOf(f, x[p], f.Const(0)).SubMul(logDet, spare.At((2*p+1)*B)), spare.At(2*p*B))
		}
		sum.At().Set(total)
	})
	sum.At().Set(sum.At().Add(sum.At()))
}
