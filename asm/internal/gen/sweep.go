package main

import (
	. "github.com/spdkit/spdkit/asm/internal/vec"
)

func sweep(f *Func) {
	if f.Registers > 16 {
		sweepRows(f, 4, true)
	} else {
		sweepRows(f, 2, true)
	}
}

func sweepProduct(f *Func) { sweepRows(f, 4, false) }

// sweepRows takes height rows together, with their elements of v, w and u in registers.
// The height must divide the block.
func sweepRows(f *Func, height int, update bool) {
	n, ld, u, col := f.Int("n").Times(8), f.Int("lda").Times(8), f.Base("u"), f.Base("col")
	var v, w Int
	if update {
		v, w = f.Base("v"), f.Base("w")
	}
	i := f.Int("from").Masked(-height).Times(8)
	f.Do(func() Cond {
		splats := func(x Int) []Vec { return each(height, func(q int) Vec { return x.At(i, 8*q).Splat() }) }
		ui, sums := splats(u), zeros(f, height)
		var vi, wi []Vec
		if update {
			vi, wi = splats(v), splats(w)
		}
		rows, j := rowsFrom(i.Times(f.Int("lda")).Plus(f.Base("a")), ld, height), i.Masked(-8*block(f.Target))
		columns := func(diagonal bool) {
			for at := 0; at < 8*block(f.Target); at += f.B {
				var vj, wj, uj Vec
				if update {
					vj, wj = v.At(j, at).Copy(), w.At(j, at).Copy()
				}
				if !diagonal {
					uj = u.At(j, at).Copy()
				}
				total := col.At(j, at).Copy()
				for q, row := range rows {
					x := row.At(j, at).Copy()
					if update {
						x = x.SubMul(vi[q], wj).SubMul(wi[q], vj)
						row.At(j, at).Set(x)
					}
					if total.Gain(x, ui[q]); !diagonal {
						sums[q].Gain(x, uj)
					}
				}
				col.At(j, at).Set(total)
			}
			j.Advance(8 * block(f.Target))
		}
		columns(true)
		if f.Name == "AVX2" && update {
			// Rows are too short for the processor to learn them, so each step asks for a line of the next two.
			f.If(n.Minus(j).Masked(f.B).Is(f.B), func() { columns(false) })
			next := rowsFrom(rows[height-1].Plus(ld), ld, height)
			f.While(j.Less(n), func() {
				for _, row := range next {
					row.At(j).Prefetch(1)
					columns(false)
				}
			})
		} else {
			f.While(j.Less(n), func() { columns(false) })
		}
		row := f.Base("row")
		for q, sum := range sums {
			row.At(i, 8*q).SetFirst(sum.Fold(Vec.Add))
		}
		i.Advance(8 * height)
		return i.Less(f.Int("to").Times(8))
	})
}

func chase(f *Func) {
	f.FlushSubnormals()
	b := band(f.Target)
	width, ld, u, tau := b/f.Lanes, f.Int("ld").Times(8), f.Base("u"), f.Float("tau")
	uj := each(width, func(j int) Vec { return u.At(j * f.B).Copy() })
	scaled, row := each(width, func(j int) Vec { return uj[j].Mul(tau) }), f.Base("a")
	f.For(0, f.Int("rows"), 1, func(Int) {
		x := each(width, func(j int) Vec { return row.At(j * f.B).Copy() })
		inner := x[0].Mul(scaled[0])
		for j := 1; j < width; j++ {
			inner.Gain(x[j], scaled[j])
		}
		inner = inner.Sum()
		for j := range x {
			row.At(j * f.B).Set(x[j].SubMul(inner, uj[j]))
		}
		row.Advance(ld)
	})
	inner := zeros(f, 2*width)
	lastRows := func(step func(ui Vec, row Int)) {
		own := row.Minus(ld.Times(b))
		f.For(0, 8*b, 8, func(i Int) {
			step(u.At(i).Splat(), own)
			own.Advance(ld)
		})
	}
	lastRows(func(ui Vec, row Int) {
		for j := range inner {
			inner[j].Gain(ui, row.At(j*f.B))
		}
	})
	for j := range inner {
		inner[j].Set(inner[j].Mul(tau))
	}
	lastRows(func(ui Vec, row Int) {
		for j := range inner {
			row.At(j*f.B).Lose(ui, inner[j])
		}
	})
}
