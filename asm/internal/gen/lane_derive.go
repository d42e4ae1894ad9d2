package main

import (
	. "github.com/spdkit/spdkit/asm/internal/vec"
	"github.com/spdkit/spdkit/internal/micro"
)

// laneDerive is its Go twin for several poles at once, whose running sums overlap. The work has a record
// of l and r for each row and one more, then the entry under the diagonal, and then the triangle K.
func laneDerive(f *Func) {
	f.FlushSubnormals()
	const poles = micro.PoleStep
	B, size := f.B, f.Int("n").Times(f.B)
	entry, record := poles*B, 2*poles*B
	all := func(at Int, offset int) []Vec {
		return each(poles, func(p int) Vec { return at.At(offset + p*B).Copy() })
	}
	last := func() Int { return f.Int("n").Times(record).Plus(f.Base("work")) }
	z := f.Base("z")
	f.For(0, size, B, func(i Int) {
		f.For(i, 0, -B, func(j Int) { z.At(j).Set(f.Zero()) })
		z.Advance(size)
	})
	f.For(0, f.Int("count").Times(B), entry, func(first Int) {
		own, s, lost := f.Base("work"), all(f.Base("s").Plus(first), 0), zeros(f, poles)
		for p := range poles {
			own.At(p * B).Set(lost[p])
		}
		f.For(0, size, B, func(i Int) {
			d, e := f.Base("d").At(i).Copy(), f.Base("e").At(i).Neg()
			for p := range poles {
				r := f.Const(1).Div(d.Add(s[p]).Sub(lost[p]))
				l := e.Mul(r)
				own.At(entry + p*B).Set(r)
				own.At(record + p*B).Set(l)
				lost[p].Set(l.Mul(e))
			}
			own.Advance(record)
		})

		k, h := last().Plus(record), f.Base("h")
		above := f.Var(k)
		f.For(f.Base("work"), last(), record, func(own Int) {
			l, along, left, x := all(own, 0), zeros(f, poles), zeros(f, poles), f.Var(h)
			f.For(f.Base("work"), own, record, func(column Int) {
				given := x.At().Copy()
				for p := range poles {
					along[p].Set(given.AddMul(along[p], column.At(p*B)))
					left[p].Set(along[p].AddMul(l[p], above.At(p*B)))
					k.At(p * B).Set(left[p])
				}
				x.Advance(B)
				above.Advance(entry)
				k.Advance(entry)
			})
			for p := range poles {
				k.At(p * B).Set(x.At().AddMul(l[p], along[p].Add(left[p])))
			}
			k.Advance(entry)
			h.Advance(size)
		})

		// The last row stands in for the one below it, where l is zero.
		k.Advance(-entry)
		below, corner := f.Var(k), last().Plus(entry)
		z := f.Int("n").Times(size).Plus(-B).Plus(f.Base("z"))
		for p := range poles {
			corner.At(p * B).Set(f.Zero())
		}
		f.For(last().Plus(-record), f.Base("work"), -record, func(own Int) {
			weight := each(poles, func(p int) Vec {
				w := f.Base("w").At(first, p*B).Copy()
				return w.AddMul(w, f.Base("s").At(first, p*B)).Mul(own.At(entry + p*B))
			})
			l, along, x, column, next := all(own, record), all(corner, 0), f.Var(z), f.Var(own), k.Plus(-entry)
			step := func() {
				for p := range poles {
					sum := weight[p].Mul(k.At(p*B)).AddMul(l[p], below.At(p*B))
					k.At(p * B).Set(sum)
					along[p].Set(sum.Mul(column.At(entry+p*B)).AddMul(along[p], column.At(record+p*B)))
				}
				x.At().Set(along[0].Add(along[1]).Add(along[2].Add(along[3])).Add(x.At()))
				x.Advance(-B)
				k.Advance(-entry)
				below.Advance(-entry)
				column.Advance(-record)
			}
			inside := func() Cond { return column.Less(f.Base("work")).Not() }
			step()
			f.If(inside(), func() {
				step()
				for p := range poles {
					corner.At(p * B).Set(along[p])
				}
			})
			f.Repeat(inside, step)
			below.Set(next)
			z.Set(z.Minus(size).Plus(-B))
		})
	})
}

// With u = min/max of two eigenvalues, their slope is log u/((u − 1)·max). The rounding of u then
// moves both parts of the quotient alike, and costs no digits however near the two are.
func laneLogSlopes(f *Func) {
	B, size, d, row, one := f.B, f.Int("n").Times(f.B), f.Base("d"), f.Base("a"), f.Const(1)
	f.For(0, size, B, func(i Int) {
		x := d.At(i).Copy()
		row.At(i).Set(row.At(i).Div(x))
		f.For(i.Plus(B), size, B, func(j Int) {
			most := x.Max(d.At(j))
			u := x.Min(d.At(j)).Div(most)
			apart := u.Less(one)
			gap := f.Const(0x1p-1022).Less(u).Keep(apart.Select(u.Sub(one), one))
			row.At(j).Set(row.At(j).Mul(apart.Select(logOf(f, u, f.Const(0)), one).Div(gap)).Div(most))
		})
		row.Advance(size)
	})
}
