package main

import (
	"math"

	. "github.com/spdkit/spdkit/asm/internal/vec"
)

// laneExtent bisects for both ends at once, as the largest eigenvalues of −T and T. Each lies
// between the largest entry of the diagonal and Gershgorin's bound, and is under x just if
// x·I less that matrix has positive pivots.
func laneExtent(f *Func) {
	f.FlushSubnormals()
	B, size, d, e, gap := f.B, f.Int("n").Times(f.B), f.Base("d"), f.Base("e"), f.Base("gap").At()
	signed := func(end int, i Int) Vec {
		if end == 0 {
			return d.At(i).Neg()
		}
		return d.At(i).Copy()
	}
	lowest := func(int) Vec { return f.Const(math.Inf(-1)).Copy() }
	inner, outer, before := each(2, lowest), each(2, lowest), f.Zero()
	f.For(0, size, B, func(i Int) {
		after := e.At(i).Abs()
		for end := range 2 {
			x := signed(end, i)
			inner[end].Set(inner[end].Max(x))
			outer[end].Set(outer[end].Max(x.Add(before).Add(after)))
		}
		before.Set(after)
	})
	// excess is how much too wide a bracket still is.
	excess := func(end int) Vec { return outer[end].Sub(inner[end]).SubMul(gap, f.Const([]float64{4, 1}[end])) }
	f.Repeat(func() Cond { return f.Const(0).Less(excess(0).Max(excess(1))).Any() }, func() {
		x, lost := each(2, func(end int) Vec { return inner[end].Add(outer[end]).Mul(f.Const(0.5)) }), zeros(f, 2)
		above := each(2, func(int) Mask { return f.Const(0).Less(f.Const(1)) })
		f.For(0, size, B, func(i Int) {
			square := e.At(i).Mul(e.At(i))
			for end := range 2 {
				pivot := x[end].Sub(signed(end, i)).Sub(lost[end])
				above[end].Set(above[end].And(f.Const(0).Less(pivot)))
				lost[end].Set(square.Div(pivot))
			}
		})
		for end := range 2 {
			wide := f.Const(0).Less(excess(end))
			outer[end].Set(wide.And(above[end]).Select(x[end], outer[end]))
			inner[end].Set(wide.Select(above[end].Select(inner[end], x[end]), inner[end]))
		}
	})
	f.Base("lo").At().Set(outer[0].Neg())
	f.Base("hi").At().Set(outer[1])
}

// laneClenshaw takes two rows at a time, which share their loads. The first and the last row
// stand in for those beyond them, where T has a zero.
func laneClenshaw(f *Func) {
	f.FlushSubnormals()
	B, ld, size := f.B, f.Int("ld").Times(f.B), f.Int("n").Times(f.B)
	i, own, above, before := f.Var(0), f.Base("x"), f.Base("x"), f.Zero()
	rows := func(height int) {
		x := append([]Int{above}, rowsFrom(own, ld, height+1)...)
		f.If(i.Plus(height*B).Is(size), func() { x[height+1].Set(x[height]) })
		y := rowsFrom(own.Minus(f.Base("x")).Plus(f.Base("y")), ld, height)
		d, e := each(height, func(q int) Vec { return f.Base("d").At(i, q*B).Copy() }), []Vec{before}
		for q := range height {
			e = append(e, f.Base("e").At(i, q*B).Copy())
		}
		entry := func(q int, old, up, here, down Vec) Vec {
			return old.MulSub(e[q], up).AddMul(d[q], here).AddMul(e[q+1], down)
		}
		j := i.Minus(f.Int("width").Times(B))
		f.If(j.Less(0), func() { j.Set(0) })
		f.While(j.Less(i), func() {
			column := each(height+2, func(r int) Vec { return x[r].At(j).Copy() })
			for q, row := range y {
				row.At(j).Set(entry(q, row.At(j), column[q], column[q+1], column[q+2]))
			}
			j.Advance(B)
		})
		f.If(i.Greater(0), func() { j.Advance(-B) })
		for q, row := range y {
			left := x[1].At(j) // X(i − 1, i), by symmetry
			if q == 1 {
				row.At(i).Set(entry(q, row.At(i), x[1].At(i), x[2].At(i), x[3].At(i)))
				left = x[2].At(i)
			}
			row.At(i, q*B).Set(entry(q, row.At(i, q*B), left, x[q+1].At(i, q*B), x[q+2].At(i, q*B)).Add(f.Base("c").At()))
		}
		before.Set(e[height])
		above.Set(x[height])
		own.Set(x[height+1])
		i.Advance(height * B)
	}
	f.If(size.Masked(B).Is(B), func() { rows(1) })
	f.While(i.Less(size), func() { rows(2) })
}
