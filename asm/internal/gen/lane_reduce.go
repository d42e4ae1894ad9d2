package main

import (
	. "github.com/spdkit/spdkit/asm/internal/vec"
	"github.com/spdkit/spdkit/internal/micro"
)

// An element of a Lane kernel is one vector, so these are scalar algorithms, with no tails
// and no shuffles. Indices are kept in bytes.

// eachPair visits the elements (i, j), j < i, of the argument a and their mirror images,
// and then (i, i), for each i in turn.
func eachPair(f *Func, pair func(below, above Vec), diagonal func(x Vec)) {
	size, row := f.Int("n").Times(f.B), f.Base("a")
	f.For(0, size, f.B, func(i Int) {
		column := f.Base("a").Plus(i)
		f.For(0, i, f.B, func(j Int) {
			pair(row.At(j), column.At())
			column.Advance(size)
		})
		diagonal(row.At(i))
		row.Advance(size)
	})
}

func laneScale(f *Func) {
	// The largest exponent field is that of +Inf if there is an Inf or a NaN.
	exponent, most := f.Bits(0x7ff<<52).Copy(), f.Const(0x1p-1022).Copy()
	size, row := f.Int("n").Times(f.B), f.Base("a")
	f.For(0, size, f.B, func(i Int) {
		own := f.Zero()
		f.Base("diagonal").At(i).Set(row.At(i))
		f.For(i, size, f.B, func(j Int) { own.Set(own.Max(exponent.And(row.At(j)))) })
		most.Set(most.Max(own))
		row.Advance(size)
	})
	finite, inverse := most.Less(exponent), f.Const(1).Div(most)
	f.Base("scale").At().Set(most.Add(most.Sub(most))) // Inf − Inf makes the NaN
	scaled := func(x Vec) Vec { return finite.Keep(inverse.Mul(x)) }
	eachPair(f, func(below, above Vec) { below.Set(scaled(above)) }, func(x Vec) { x.Set(scaled(x)) })
}

func laneMirror(f *Func) {
	factor, shift := f.Base("factor").At().Copy(), f.Base("shift").At().Copy()
	mirror := func(from func(below, above Vec) Vec) func() {
		return func() {
			eachPair(f, func(below, above Vec) {
				x := factor.Mul(from(below, above))
				below.Set(x)
				above.Set(x)
			}, func(x Vec) { x.Set(shift.AddMul(factor, x)) })
		}
	}
	f.IfElse(f.Int("side").Is(micro.Upper), mirror(func(_, above Vec) Vec { return above }), mirror(func(below, _ Vec) Vec { return below }))
}

// similarity is a run of steps A ← H·A·H on a lower triangle, H = I − τ·u·uᵀ. A step needs
// p = A·u, and then subtracts u·wᵀ + w·uᵀ. That is put off, and fused with the next product.
type similarity struct {
	*Func
	matrix string
	ld     Int
	size   Int // of the leading block that the step acts on
	u, v   Int // its vector, and that of the update put off
	work   Int // w and p, interleaved
	ahead  Int // what is yet to be asked for
}

func (s similarity) w(j Int, q int) Vec { return s.work.At(j.Twice(), 2*q*s.B) }

func (s similarity) p(j Int, q int) Vec { return s.work.At(j.Twice(), (2*q+1)*s.B) }

// sweep makes the update, or finds p and returns uᵀ·p, or both. It reads the last element
// of u last, so that the root and the division that give it are not waited for.
func (s similarity) sweep(update, product bool) Vec {
	total, i, first := s.Zero(), s.Var(0), s.Base(s.matrix)
	rows := func(height int) {
		load := func(wanted bool, at func(q int) Vec) []Vec {
			if !wanted {
				return nil
			}
			return each(height, func(q int) Vec { return at(q).Copy() })
		}
		vi, wi := load(update, func(q int) Vec { return s.v.At(i, q*s.B) }), load(update, func(q int) Vec { return s.w(i, q) })
		ui, sums := load(product, func(q int) Vec { return s.u.At(i, q*s.B) }), load(product, func(int) Vec { return s.Zero() })
		for at := 0; at < 2*height*s.B; at += 64 { // All the sweeps have about n²/2 rows.
			s.ahead.At(at).Prefetch(2)
		}
		s.ahead.Advance(2 * height * s.B)
		rows := rowsFrom(first, s.ld, height)
		entry := func(q int, at Vec, vj, wj Vec) Vec {
			x := at.Copy()
			if update {
				x = x.SubMul(vi[q], wj).SubMul(wi[q], vj)
				at.Set(x)
			}
			return x
		}
		s.For(0, i, s.B, func(j Int) {
			var vj, wj, uj, pj Vec
			if update {
				vj, wj = s.v.At(j).Copy(), s.w(j, 0).Copy()
			}
			if product {
				uj, pj = s.u.At(j).Copy(), s.p(j, 0).Copy()
			}
			for q, row := range rows {
				if x := entry(q, row.At(j), vj, wj); product {
					sums[q].Gain(x, uj)
					pj.Gain(x, ui[q])
				}
			}
			if product {
				s.p(j, 0).Set(pj)
			}
		})
		for q, row := range rows {
			for c := range q + 1 {
				var vc, wc Vec
				if update {
					vc, wc = vi[c], wi[c]
				}
				switch x := entry(q, row.At(i, c*s.B), vc, wc); {
				case product && c < q:
					sums[q].Gain(x, ui[c])
					sums[c].Gain(x, ui[q])
				case product:
					own := sums[q].AddMul(x, ui[q])
					total.Gain(ui[q], sums[q].Add(own))
					sums[q] = own
				}
			}
		}
		for q, sum := range sums {
			s.p(i, q).Set(sum)
		}
		first.Set(rows[height-1].Plus(s.ld))
		i.Advance(height * s.B)
	}
	height := 2 * ((s.Registers + 1) / 16)
	s.While(i.Less(s.size.Masked((height-1)*s.B)), func() { rows(1) })
	s.While(i.Less(s.size), func() { rows(height) })
	return total
}

// correction returns the function that stores and returns wⱼ = τ·pⱼ − ½τ²·(uᵀ·p)·uⱼ.
func (s similarity) correction(tau, total Vec) func(j Int, q int) Vec {
	share := tau.Mul(s.Const(0.5)).Mul(tau.Mul(total))
	return func(j Int, q int) Vec {
		w := tau.Mul(s.p(j, q)).SubMul(share, s.u.At(j, q*s.B))
		s.w(j, q).Set(w)
		return w
	}
}

// With s = sign(x_last)·‖x‖, u is x plus s in its last place, and τ = 1/(s·u_last).
func laneReduce(f *Func) {
	f.FlushSubnormals()
	B, ld := f.B, f.Int("n").Times(f.B)
	s := similarity{Func: f, matrix: "a", ld: ld, size: ld.Plus(-B), work: f.Base("work"), ahead: f.Base("ahead")}
	s.u = f.Int("n").Plus(-1).Times(ld).Plus(f.Base("a"))
	s.v = f.Var(s.u)
	f.Base("e").At(s.size).Set(f.Zero())
	f.Base("d").At(s.size).Set(s.u.At(s.size))
	f.If(s.size.Greater(0), func() {
		square, head := f.Zero(), s.u.At(s.size, -B).Copy()
		f.For(0, s.size.Plus(-B), B, func(j Int) {
			x := s.u.At(j).Copy()
			square.Gain(x, x)
		})
		step := func(update bool) {
			live := f.Const(micro.TinySquare).Less(square)
			length := square.AddMul(head, head).Sqrt().Or(head.Sign())
			last := head.Add(length)
			s.u.At(s.size, -B).Set(last)
			s.u.At(s.size).Set(f.Zero())
			f.Base("e").At(s.size, -B).Set(live.Select(length.Neg(), head))
			f.Base("tau").At(s.size).Set(live.Keep(f.Const(1).Div(length.Mul(last))))
			total := s.sweep(update, true)

			// The next row takes its update at once.
			w := s.correction(f.Base("tau").At(s.size).Copy(), total)
			s.size.Advance(-B)
			next, ui, wi := s.u.Minus(ld), s.u.At(s.size).Copy(), w(s.size, 0)
			f.Base("d").At(s.size).Set(next.At(s.size).SubMul(ui.Add(ui), wi))
			entry := func(j Int, q int) Vec {
				x := next.At(j, q*B).SubMul(ui, w(j, q)).SubMul(wi, s.u.At(j, q*B))
				next.At(j, q*B).Set(x)
				return x
			}
			head.Set(entry(s.size, -1))
			square.Set(f.Zero())
			f.For(0, s.size.Plus(-B), B, func(j Int) {
				x := entry(j, 0)
				square.Gain(x, x)
			})
			s.v.Set(s.u)
			s.u.Set(next)
		}
		s.work.At().Set(f.Zero())
		f.If(s.size.Greater(B), func() { step(false) })
		f.While(s.size.Greater(B), func() { step(true) })
		f.Base("e").At().Set(head)
		s.u.At(B).Set(f.Zero())
		f.Base("d").At().Set(f.Base("a").At().SubMul(s.v.At().Add(s.v.At()), s.work.At()))
	})
}

// pass is one step on a whole matrix. A row under the block only loses w_i·u, with w_i = τ·(row·u),
// and that is put off too.
func (s similarity) pass(tau func() Vec) {
	f, B := s.Func, s.B
	total := s.sweep(true, true)
	factor := tau().Copy()
	w := s.correction(factor, total)
	f.For(0, s.size, B, func(j Int) { w(j, 0) })

	i, first := f.Var(s.size), s.size.Times(f.Int("n")).Plus(f.Base(s.matrix))
	for _, height := range []int{4, 2, 1} {
		fits := func() Cond { return i.Plus((height - 1) * B).Less(s.ld) }
		f.Repeat(fits, func() {
			rows, wi, sums := rowsFrom(first, s.ld, height), each(height, func(q int) Vec { return s.w(i, q).Copy() }), zeros(f, height)
			f.For(0, s.size, B, func(j Int) {
				vj, uj := s.v.At(j).Copy(), s.u.At(j).Copy()
				for q, row := range rows {
					x := row.At(j).SubMul(wi[q], vj)
					row.At(j).Set(x)
					sums[q].Gain(x, uj)
				}
			})
			for q, sum := range sums {
				s.w(i, q).Set(sum.Mul(factor))
			}
			first.Set(rows[height-1].Plus(s.ld))
			i.Advance(height * B)
		})
	}
	s.v.Set(s.u)
}

// A row joins the block with its update still put off, since the element of u that it meets there is zero.
func laneRestore(f *Func) {
	f.FlushSubnormals()
	B, ld := f.B, f.Int("n").Times(f.B)
	s := similarity{Func: f, matrix: "z", ld: ld, size: f.Var(2 * B), work: f.Base("work"), ahead: f.Base("ahead")}
	s.v = f.Base("a").Plus(ld)
	s.u = s.v.Plus(ld)
	f.For(0, ld, B, func(j Int) { s.w(j, 0).Set(f.Zero()) })
	f.While(s.size.Less(ld), func() {
		s.pass(func() Vec { return f.Base("tau").At(s.size) })
		s.u.Advance(ld)
		s.size.Advance(B)
	})
	f.If(ld.Greater(2*B), func() { s.sweep(true, false) })
}

// laneTurn takes the same steps backwards. Each block is that of the step before, which u fills with
// its zero. The pass with row 1 of a, which is no reflector, only makes the last update.
func laneTurn(f *Func) {
	f.FlushSubnormals()
	B, ld := f.B, f.Int("n").Times(f.B)
	s := similarity{Func: f, matrix: "z", ld: ld, size: f.Var(ld), work: f.Base("work"), ahead: f.Base("ahead")}
	s.u = f.Int("n").Plus(-1).Times(ld).Plus(f.Base("a"))
	s.v = f.Var(s.u)
	f.For(0, ld, B, func(j Int) { s.w(j, 0).Set(f.Zero()) })
	f.While(s.size.Greater(B), func() {
		s.pass(func() Vec { return f.Base("tau").At(s.size, -B) })
		s.u.Set(s.u.Minus(ld))
		s.size.Advance(-B)
	})
}

func laneReflect(f *Func) {
	f.FlushSubnormals()
	left, size, ld := f.Int("m"), f.Int("m").Times(f.B), f.Int("ld").Times(f.B)
	first, u, tau := f.Base("z"), f.Base("u"), f.Base("tau").At().Copy()
	for _, height := range []int{4, 2, 1} {
		f.While(left.Greater(height-1), func() {
			rows, sums := rowsFrom(first, ld, height), zeros(f, height)
			columns := func(step func(sum, uj, x Vec)) {
				f.For(0, size, f.B, func(j Int) {
					uj := u.At(j).Copy()
					for q, row := range rows {
						step(sums[q], uj, row.At(j))
					}
				})
			}
			columns(func(sum, uj, x Vec) { sum.Gain(uj, x) })
			for _, sum := range sums {
				sum.Set(sum.Mul(tau))
			}
			columns(func(sum, uj, x Vec) { x.Lose(sum, uj) })
			first.Set(rows[height-1].Plus(ld))
			left.Advance(-height)
		})
	}
}
