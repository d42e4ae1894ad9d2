package main

import (
	. "github.com/spdkit/spdkit/asm/internal/vec"
)

// The kernels that sum shifted inverses of one large matrix.

// pivots has the poles across the vectors. They are independent, which hides the
// latency of each division.
func pivots(f *Func) {
	f.FlushSubnormals()
	width, s, l, g := f.Len("s").Times(8), f.Base("s"), f.Base("l"), f.Base("g")
	d, e, n, one := f.Base("d"), f.Base("e"), f.Int("n").Times(8), f.Const(1).Copy()
	// Row i of g starts as what the rows before take from its pivot.
	f.For(0, width, f.B, func(p Int) { g.At(p).Set(f.Zero()) })
	f.For(0, n, 8, func(i Int) {
		di, ei, next := d.At(i).Splat(), e.At(i).Splat().Neg(), g.Plus(width)
		f.For(0, width, f.B, func(p Int) {
			inverse := one.Div(di.Add(s.At(p)).Sub(g.At(p)))
			ratio := inverse.Mul(ei)
			g.At(p).Set(inverse)
			l.At(p).Set(ratio)
			next.At(p).Set(ratio.Mul(ei))
		})
		g.Set(next)
		l.Advance(width)
	})
	w := f.Base("w")
	f.For(n.Plus(-8), 0, -8, func(i Int) {
		below, on, beside := f.Var(g), f.Zero(), f.Zero()
		g.Set(g.Minus(width))
		l.Set(l.Minus(width))
		f.For(0, width, f.B, func(p Int) {
			right := l.At(p).Mul(below.At(p))
			own := w.At(p).Mul(g.At(p)).AddMul(right, l.At(p))
			g.At(p).Set(own)
			on.Set(on.Add(own))
			beside.Set(beside.Add(right))
		})
		f.Base("on").At(i).SetFirst(on.Fold(Vec.Add))
		f.Base("beside").At(i).SetFirst(beside.Fold(Vec.Add))
	})
}

func chain(f *Func) {
	width, rows := f.Len("x").Times(8), f.Int("rows")
	x, step, by := f.Base("x"), f.Int("step").Times(8), f.Base("by")
	l, out := f.Base("l").Plus(rows.Times(width)), f.Base("out").Plus(rows.Times(width))
	sums := f.Base("sums").Plus(rows.Times(step))
	f.For(0, rows, 1, func(Int) {
		sum := f.Zero()
		l.Set(l.Minus(width))
		out.Set(out.Minus(width))
		sums.Set(sums.Minus(step))
		f.For(0, width, f.B, func(p Int) {
			v := flushed(f, x.At(p).Mul(l.At(p)))
			out.At(p).Set(v)
			sum.Gain(v, by.At(p))
		})
		sums.At().SetFirst(sum.Fold(Vec.Add))
		x.Set(out)
	})
}

// climb finds four rows at a time. The rows that were found last come last in each sum.
func climb(f *Func) {
	f.FlushSubnormals()
	const height = 4
	b := band(f.Target)
	width, l, g, sum := b/f.Lanes, f.Base("l"), f.Base("g"), f.Base("sum")
	f.For(f.Int("rows").Plus(-height).Times(8*b), 0, -8*b*height, func(at Int) {
		l, g, sum := l.Plus(at), g.Plus(at), sum.Plus(at)
		x := each(height, func(int) []Vec { return zeros(f, width) })
		for row := b + height - 1; row >= 0; row-- {
			var known []Vec
			if row >= height {
				known = each(width, func(j int) Vec { return g.At(8*b*row + j*f.B).Copy() })
			} else {
				known = x[row]
				for j, v := range known {
					g.At(8*b*row + j*f.B).Set(v)
					sum.At(8*b*row + j*f.B).Set(v.Add(sum.At(8*b*row + j*f.B)))
				}
			}
			for i := min(row, height) - 1; i >= max(0, row-b); i-- {
				factor := l.At(8 * (b*i + row - i - 1)).Splat()
				for j, v := range known {
					x[i][j].Gain(factor, v)
				}
			}
		}
	})
}
