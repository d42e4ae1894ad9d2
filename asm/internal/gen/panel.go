package main

import (
	. "github.com/spdkit/spdkit/asm/internal/vec"
)

func copyRows(f *Func) {
	dst, src, ldd, lds, cols := f.Base("dst"), f.Base("src"), f.Int("ldd").Times(8), f.Int("lds").Times(8), f.Int("cols")
	eachRow := func(row func()) {
		f.For(0, f.Int("rows"), 1, func(Int) {
			row()
			dst.Advance(ldd)
			src.Advance(lds)
		})
	}
	width := panel(f.Target) / f.Lanes
	f.IfElse(cols.Is(panel(f.Target)), func() {
		eachRow(func() {
			for j, x := range each(width, func(j int) Vec { return src.At(j * f.B).Copy() }) {
				src.At((width+j)*f.B + 56).Prefetch(1) // the next panel's part of this row
				dst.At(j * f.B).Set(x)
			}
		})
	}, func() {
		rest, whole := cols.Masked(f.Lanes-1), cols.Masked(-f.Lanes).Times(8)
		tail := f.Tail(rest)
		eachRow(func() {
			f.For(0, whole, f.B, func(j Int) { dst.At(j).Set(src.At(j)) })
			f.If(rest.Greater(0), func() { tail.Store(dst.At(whole), tail.Load(src.At(whole))) })
		})
	})
}

func solve(f *Func) {
	m, t, step := f.Int("m"), f.Base("t"), f.Int("step").Times(8)
	first := f.Base("b").Plus(f.Int("first").Times(8))
	own := f.Var(first)
	f.For(0, m, 1, func(Int) {
		x := each(panel(f.Target)/f.Lanes, func(j int) Vec { return own.At(j * f.B).Copy() })
		earlier, entry := f.Var(first), f.Var(t)
		f.While(earlier.Is(own).Not(), func() {
			factor := entry.At().Splat()
			for j := range x {
				x[j].Lose(factor, earlier.At(j*f.B))
			}
			earlier.Advance(step)
			entry.Advance(8)
		})
		inverse := entry.At().Splat()
		for j := range x {
			own.At(j * f.B).Set(x[j].Mul(inverse))
		}
		own.Advance(step)
		t.Advance(m.Times(8))
	})
}

// centre takes a column of vectors at a time, so that its sums stay in registers.
func centre(f *Func) {
	lds, width := f.Int("lds").Times(8), 8*panel(f.Target)
	column := func(j Int, load func(Vec) Vec) {
		dst, src, left := f.Base("dst").Plus(j), f.Base("src").Plus(j), f.Int("rows")
		origin, sums, squares := load(f.Base("origin").At(j)), zeros(f, 4), zeros(f, 4)
		for _, rows := range []int{4, 1} {
			f.While(left.Greater(rows-1), func() {
				for i, sum := range sums[:rows] {
					x := load(src.At()).Sub(origin)
					dst.At(i * width).Set(x)
					sum.Set(sum.Add(x))
					squares[i].Gain(x, x)
					src.Advance(lds)
				}
				dst.Advance(rows * width)
				left.Advance(-rows)
			})
		}
		add := func(total Vec, parts []Vec) { total.Set(parts[0].Add(parts[1]).Add(parts[2].Add(parts[3])).Add(total)) }
		add(f.Base("sums").At(j), sums)
		add(f.Base("squares").At(j), squares)
	}
	whole, rest := f.Int("cols").Masked(-f.Lanes).Times(8), f.Int("cols").Masked(f.Lanes-1)
	f.For(0, whole, f.B, func(j Int) { column(j, Vec.Copy) })
	f.If(rest.Greater(0), func() { column(whole, f.Tail(rest).Load) })
}
