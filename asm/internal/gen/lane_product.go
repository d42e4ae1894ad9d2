package main

import (
	. "github.com/spdkit/spdkit/asm/internal/vec"
	"github.com/spdkit/spdkit/internal/micro"
)

func laneDot(f *Func) {
	x, y, at, n, parts := f.Base("x"), f.Base("y"), f.Var(0), f.Len("x"), zeros(f, 4)
	for _, vectors := range []int{4, 1} {
		streamWhole(f, at, n, vectors, func(s span) { parts[s.part].Gain(s.load(x), s.load(y)) })
	}
	f.Base("sum").At().Set(parts[0].Add(parts[1].Add(parts[2]).Add(parts[3])))
}

func laneRow(f *Func) {
	left, c, b, as, bs := f.Int("n"), f.Base("c"), f.Base("b"), f.Int("as").Times(f.B), f.Int("bs").Times(f.B)
	for _, width := range []int{8, 4, 3, 2, 1} {
		f.While(left.Greater(width-1), func() {
			sums, a, row := zeros(f, width), f.Base("a"), f.Var(b)
			f.For(f.Base("f"), f.Base("f").Plus(f.Int("k").Times(f.B)), f.B, func(weight Int) {
				factor := weight.At().Mul(a.At())
				for j, sum := range sums {
					sum.Gain(factor, row.At(j*f.B))
				}
				a.Advance(as)
				row.Advance(bs)
			})
			for j, sum := range sums {
				c.At(j * f.B).Set(sum)
			}
			c.Advance(width * f.B)
			b.Advance(width * f.B)
			left.Advance(-width)
		})
	}
}

// tile is the side of the blocks of the kernels below: nine sums and their operands fill
// the registers of AVX2.
const tile = 3

// laneCongruence takes two products of one form, out(i, j) = Σₚ m(i, p)·in(j, p): first
// Y from A, then the result from Y. Where a side is not a whole number of tiles, the first
// two overlap, since with a triangular M the first are the cheapest.
func laneCongruence(f *Func) {
	B := f.B
	product := func(side int, out, in, cols string, second bool) {
		next := func(i Int, count string) {
			f.IfElse(i.Is(0), func() { i.Set(remainder(f.Int(count).Plus(-1), side).Plus(1)) }, func() { i.Advance(side) })
		}
		ld, j := f.Int("n").Times(B), f.Var(0)
		f.Do(func() Cond {
			i := f.Var(0)
			if !second {
				f.If(f.Int("side").Is(micro.Lower), func() { i.Set(j) })
			}
			f.Do(func() Cond {
				depth, ldm := f.Int("n"), f.Int("n").Times(8)
				m, row := i.Times(ldm).Plus(f.Base("m")), j.Times(ld).Plus(f.Base(in))
				f.If(f.Int("side").Is(micro.Lower), func() { depth.Set(i.Plus(side)) })
				sums, end := each(side, func(int) []Vec { return zeros(f, side) }), m.Plus(depth.Times(8))
				at := func(first, stride Int, q int) Vec {
					return []Vec{first.At(), first.At(stride), first.At(stride.Twice())}[q]
				}
				f.Do(func() Cond {
					x := each(side, func(q int) Vec { return at(row, ld, q).Copy() })
					for r := range side {
						factor := at(m, ldm, r).Splat()
						for q := range side {
							sums[r][q].Gain(factor, x[q])
						}
					}
					row.Advance(B)
					m.Advance(8)
					return m.Less(end)
				})
				ldc := f.Int(cols).Times(B)
				c := i.Times(ldc).Plus(j.Times(B)).Plus(f.Base(out))
				for r := range side {
					for q := range side {
						c.At(q * B).Set(sums[r][q])
					}
					c.Advance(ldc)
				}
				if next(i, "k"); second {
					return i.Greater(j).Not()
				}
				return i.Less(f.Int("k"))
			})
			next(j, cols)
			return j.Less(f.Int(cols))
		})
	}
	both := func(side int) func() {
		return func() {
			product(side, "work", "a", "n", false)
			product(side, "c", "work", "k", true)
		}
	}
	least := f.Int("k")
	f.If(f.Int("n").Less(least), func() { least.Set(f.Int("n")) })
	f.IfElse(least.Less(tile), both(1), both(tile))
}

// laneCholesky finishes a tile of U at a time: it subtracts the rows above, and then
// factors it, on the diagonal, or substitutes. The rows left over come first, singly.
func laneCholesky(f *Func) {
	B, ld, i, row := f.B, f.Int("n").Times(f.B), f.Var(0), f.Var(0)
	rows := func(side int) {
		own := rowsFrom(f.Base("u").Plus(row), ld, side)
		inverses := f.Base("inverse").Plus(i)
		gathered := func(j Int, diagonal bool) [][]Vec {
			x, source := make([][]Vec, side), f.Base("a").Plus(row).Plus(j)
			for r := range side {
				x[r] = make([]Vec, side)
				for q := range side {
					if diagonal && q == r {
						x[r][q] = f.Float("stretch").Mul(source.At(q * B))
					} else if !diagonal || q > r {
						x[r][q] = source.At(q * B).Copy()
					}
				}
				source.Advance(ld)
			}
			above := f.Base("u")
			f.While(above.Less(own[0]), func() {
				right := each(side, func(q int) Vec { return above.At(j, q*B).Copy() })
				for r := range side {
					left, first := right[r], r
					if !diagonal {
						left, first = above.At(i, r*B).Copy(), 0
					}
					for q := first; q < side; q++ {
						x[r][q].Lose(left, right[q])
					}
				}
				above.Advance(ld)
			})
			return x
		}
		x := gathered(i, true)
		for r := range side {
			root := x[r][r].Sqrt()
			reciprocal := f.Const(1).Div(x[r][r])
			inverse := root.Mul(reciprocal)
			own[r].At(i, r*B).Set(root)
			if r == 0 {
				inverses.At().Set(inverse)
			} else { // a NaN from a root must reach the last
				before := inverses.At((r - 1) * B).Copy()
				inverses.At(r * B).Set(inverse.Add(before.Sub(before)))
			}
			for p := r + 1; p < side; p++ {
				own[r].At(i, p*B).Set(x[r][p].Mul(inverse))
				ratio := x[r][p].Mul(reciprocal) // the next pivot need not wait for the root
				for q := p; q < side; q++ {
					x[p][q].Lose(ratio, x[r][q])
				}
			}
		}
		f.For(i.Plus(side*B), ld, side*B, func(j Int) {
			x := gathered(j, false)
			for r := range side {
				inverse := inverses.At(r * B).Copy()
				for q := range side {
					x[r][q] = x[r][q].Mul(inverse)
					own[r].At(j, q*B).Set(x[r][q])
				}
				for p := r + 1; p < side; p++ {
					factor := own[r].At(i, p*B).Copy()
					for q := range side {
						x[p][q].Lose(factor, x[r][q])
					}
				}
			}
		})
		i.Advance(side * B)
		row.Advance(ld.Times(side))
	}
	f.While(i.Less(remainder(f.Int("n"), tile).Times(B)), func() { rows(1) })
	f.While(i.Less(ld), func() { rows(tile) })
}

func laneFinish(f *Func) {
	B, size, a, u, share := f.B, f.Int("n").Times(f.B), f.Base("a"), f.Base("u"), f.Const(1).Copy()
	zero := f.Zero()
	f.For(0, size, B, func(i Int) {
		f.For(0, i, B, func(j Int) { u.At(j).Set(zero) })
		inverse := f.Base("inverse").At(i).Copy()
		share.Set(share.Mul(inverse.Mul(a.At(i)).Mul(inverse)))
		a.Advance(size)
		u.Advance(size)
	})
	f.Base("ratio").At().Set(share)
}

// laneProduct takes the result a tile at a time. Where the order is not a whole number of
// tiles, the first two overlap.
func laneProduct(f *Func) {
	B := f.B
	product := func(side int) func() {
		next := func(i Int) {
			f.IfElse(i.Is(0), func() { i.Set(remainder(f.Int("n").Plus(-1), side).Plus(1)) }, func() { i.Advance(side) })
		}
		given := func(flag int, then func()) { f.If(f.Int("skip").Masked(flag).Is(flag), then) }
		at := func(first, stride Int, q int) Vec {
			return []Vec{first.At(), first.At(stride), first.At(stride.Twice())}[q]
		}
		return func() {
			i := f.Var(0)
			f.Do(func() Cond {
				j := f.Var(0)
				given(micro.ResultUpper, func() { j.Set(i) })
				f.Do(func() Cond {
					from, to := f.Var(0), f.Int("n")
					given(micro.LeftUpper, func() { from.Set(i) })
					given(micro.RightLower, func() { f.If(from.Less(j), func() { from.Set(j) }) })
					given(micro.LeftLower, func() { to.Set(i.Plus(side)) })
					given(micro.RightUpper, func() { f.If(j.Plus(side).Less(to), func() { to.Set(j.Plus(side)) }) })
					ars, acs := f.Int("ars").Times(B), f.Int("acs").Times(B)
					a := i.Times(ars).Plus(from.Times(acs)).Plus(f.Base("a"))
					brs, bcs := f.Int("brs").Times(B), f.Int("bcs").Times(B)
					b := j.Times(bcs).Plus(from.Times(brs)).Plus(f.Base("b"))
					sums := each(side, func(int) []Vec { return zeros(f, side) })
					f.While(from.Less(to), func() {
						x := each(side, func(q int) Vec { return at(b, bcs, q).Copy() })
						for r := range side {
							factor := at(a, ars, r).Copy()
							for q := range side {
								sums[r][q].Gain(factor, x[q])
							}
						}
						a.Advance(acs)
						b.Advance(brs)
						from.Advance(1)
					})
					ld := f.Int("n").Times(B)
					c := i.Times(ld).Plus(j.Times(B)).Plus(f.Base("c"))
					for r := range side {
						for q := range side {
							c.At(q * B).Set(sums[r][q])
						}
						c.Advance(ld)
					}
					next(j)
					return j.Less(f.Int("n"))
				})
				next(i)
				return i.Less(f.Int("n"))
			})
		}
	}
	f.IfElse(f.Int("n").Less(tile), product(1), product(tile))
}

// laneSolve substitutes through a few rows at once, so that their sums overlap.
func laneSolve(f *Func) {
	B, ld, left, first, start := f.B, f.Int("n").Times(f.B), f.Int("rows"), f.Base("x"), f.Var(0)
	for _, height := range []int{4, 3, 2, 1} {
		f.While(left.Greater(height-1), func() {
			rows := rowsFrom(first, ld, height)
			// column finishes element j of each row. Its terms are those of the elements from, from + step, …
			column := func(j, from Int, step int, u Int, stride any) {
				sums, p := each(height, func(q int) Vec { return rows[q].At(j).Copy() }), f.Var(from)
				f.While(p.Is(j).Not(), func() {
					factor := u.At().Copy()
					for q, row := range rows {
						sums[q].Lose(factor, row.At(p))
					}
					u.Advance(stride)
					p.Advance(step)
				})
				inverse := f.Base("inverse").At(j).Copy()
				for q, row := range rows {
					row.At(j).Set(sums[q].Mul(inverse))
				}
			}
			f.IfElse(f.Int("side").Is(micro.Lower), func() {
				f.For(ld.Plus(-B), 0, -B, func(j Int) {
					column(j, ld.Plus(-B), -B, j.Times(f.Int("n")).Plus(ld).Plus(-B).Plus(f.Base("u")), -B)
				})
			}, func() {
				f.For(start, ld, B, func(j Int) { column(j, start, B, start.Times(f.Int("n")).Plus(j).Plus(f.Base("u")), ld) })
			})
			f.If(f.Int("side").Is(micro.Upper), func() { start.Advance(height * B) })
			first.Set(rows[height-1].Plus(ld))
			left.Advance(-height)
		})
	}
}
