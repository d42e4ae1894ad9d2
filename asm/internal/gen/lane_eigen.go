package main

import (
	. "github.com/spdkit/spdkit/asm/internal/vec"
	"github.com/spdkit/spdkit/internal/micro"
)

// coupled is the opposite of an off-diagonal e being negligible between d0 and d1.
func coupled(f *Func, e, d0, d1 Vec) Mask {
	return f.Const(micro.SplitFloor).AddMul(d0.Mul(d1).Abs(), f.Const(micro.SplitRelative)).Less(e.Mul(e))
}

// turn sets (x, y) = (c·x − s·y, s·x + c·y).
func turn(x, y, c, s Vec) {
	a, b := x.Copy(), y.Copy()
	x.Set(a.Mul(c).SubMul(s, b))
	y.Set(a.Mul(s).AddMul(c, b))
}

// laneQL is implicit QL with every lane in step.
//
// A sweep covers the range in which any lane still has an off-diagonal. Where a lane's
// off-diagonal is zero its rotation is the identity and its chase starts afresh, so each of
// its unreduced blocks gets a whole QL step. The shift is Wilkinson's for its topmost block.
func laneQL(f *Func) {
	B, d, e, ld, one := f.B, f.Base("d"), f.Base("e"), f.Int("n").Times(f.B), f.Const(1).Copy()
	top, bottom, sweeps := f.Var(0), ld.Plus(-2*B), f.Int("n").Times(micro.SweepsPerValue)
	f.While(bottom.Greater(-1), func() {
		// Drop the negligible off-diagonals, narrow the range, and find the topmost block.
		d0, d1, e0, from, to := f.Zero(), f.Zero(), one.Copy(), f.Var(bottom), f.Var(top)
		bottom.Set(-1)
		f.For(from, to, -B, func(i Int) {
			above, below, off := d.At(i).Copy(), d.At(i, B).Copy(), e.At(i).Copy()
			live := coupled(f, off, above, below)
			d0.Set(live.Select(above, d0))
			d1.Set(live.Select(below, d1))
			e0.Set(live.Select(off, e0))
			e.At(i).Set(live.Keep(off))
			f.If(live.Any(), func() {
				top.Set(i)
				f.If(bottom.Less(0), func() { bottom.Set(i) })
			})
		})
		sweeps.Advance(-1)
		f.If(sweeps.Less(0), func() { bottom.Set(-1) })
		f.If(bottom.Greater(-1), func() {
			half, square := d1.Sub(d0).Mul(f.Const(0.5)), e0.Mul(e0)
			shift := d0.Sub(square.Div(half.Add(square.AddMul(half, half).Sqrt().Or(half.Sign()))))

			// A step's time is the latency of s, so p and g are found from r², without
			// waiting for the root.
			s, c, p, g, wasLive := one.Copy(), one.Copy(), f.Zero(), d.At(bottom, B).Sub(shift), f.None()
			row := bottom.Times(f.Int("n")).Plus(f.Base("z"))
			f.For(bottom, top, -B, func(i Int) {
				off := e.At(i).Copy()
				live, b, bulge := f.Zero().Less(off.Abs()), c.Mul(off), s.Mul(off)
				square := g.Mul(g).AddMul(bulge, bulge)
				turns := f.Const(micro.TinySquare).Less(square).And(live)
				h, r := d.At(i, B).Sub(p), square.Sqrt()
				q := d.At(i).Sub(h).Mul(bulge).AddMul(g, b.Add(b)).Div(square)
				sine := bulge.Div(r)
				s.Set(turns.Select(sine, live.Select(f.Zero(), one))) // 1 starts a chase afresh
				c.Set(turns.Select(g.Div(r), one))
				e.At(i, B).Set(wasLive.Keep(live.Select(r, g)))
				p.Set(turns.Keep(bulge.Mul(q)))
				d.At(i, B).Set(h.Add(p))
				g.Set(turns.Select(b.Neg().AddMul(g, q), live.Select(b, d.At(i).Sub(shift))))
				f.If(f.Len("z").Greater(0), func() {
					sine := turns.Keep(sine)
					f.For(row, row.Plus(ld), B, func(at Int) { turn(at.At(), at.At(ld), c, sine) })
					row.Set(row.Minus(ld))
				})
				wasLive.Set(live)
			})
			d.At(top).Set(d.At(top).Sub(p))
			e.At(top).Set(wasLive.Keep(g))
		})
	})
}

// laneEigen3 has no iteration. With its trace removed and its squared norm made 6, the matrix
// B has the eigenvalues β³ − 3·β = det B, of which the largest in size is at least √3 from
// the others. So the adjugate of B − β·I gives its eigenvector accurately, and one rotation
// in the plane across that gives the rest.
func laneEigen3(f *Func) {
	B, a, d, z, one := f.B, f.Base("a"), f.Base("d"), f.Base("z"), f.Const(1)
	entry := func(i, j int) Vec { return a.At((3*max(i, j) + min(i, j)) * B) }
	inner := func(x, y []Vec) Vec { return x[0].Mul(y[0]).AddMul(x[1], y[1]).AddMul(x[2], y[2]) }
	on, off := each(3, func(i int) Vec { return entry(i, i).Copy() }), each(3, func(i int) Vec { return entry((i+1)%3, (i+2)%3).Copy() })
	for range 2 { // the second time removes the rounding of the first
		trace := on[0].Add(on[1]).Add(on[2])
		on = each(3, func(i int) Vec { return on[i].SubMul(trace, f.Const(1./3)) })
	}
	square := inner(on, on).Mul(f.Const(1./6)).AddMul(inner(off, off), f.Const(1./3))
	shrink := f.Const(micro.TinySquare).Less(square).Keep(square.Sqrt().Mul(one.Div(square)))
	on, off = each(3, func(i int) Vec { return on[i].Mul(shrink) }), each(3, func(i int) Vec { return off[i].Mul(shrink) })
	minor := func(i int) Vec { return off[i].Mul(off[i]).MulSub(on[(i+1)%3], on[(i+2)%3]) }
	cofactor := func(i int) Vec { return on[i].Mul(off[i]).MulSub(off[(i+1)%3], off[(i+2)%3]) }
	determinant := inner([]Vec{on[0], off[2], off[1]}, []Vec{minor(0), cofactor(2), cofactor(1)})
	size := determinant.Abs()
	// A quintic, fitted to 2·cos(⅓·arccos(size/2)), is within 1.4·10⁻⁶ of the root. One step of Halley's cubes that.
	line := func(c0, c1 float64) Vec { return f.Const(c0).AddMul(size, f.Const(c1)) }
	squared := size.Mul(size)
	root := line(1.73205212, 0.16661886).AddMul(squared, line(-0.02376251, 0.00547491).AddMul(squared, line(-0.00112081, 0.00012171)))
	value, slope := size.MulSub(root, f.Const(-3).AddMul(root, root)), one.MulSub(root, root)
	root = root.Sub(value.Mul(slope).Div(value.Mul(root).MulSub(slope.Mul(f.Const(3)), slope)))
	root = root.Or(determinant.Sign())
	on = each(3, func(i int) Vec { return on[i].Sub(root) })
	minors, cofactors := each(3, minor), each(3, cofactor)
	v, most := []Vec{minors[0], cofactors[2], cofactors[1]}, minors[0]
	for i := 1; i < 3; i++ {
		better := most.Less(minors[i])
		most = most.Max(minors[i])
		v = each(3, func(j int) Vec {
			if j == i {
				return better.Select(minors[i], v[j])
			}
			return better.Select(cofactors[3-i-j], v[j])
		})
	}

	// The reflector that takes v to the last axis has the other two vectors as its rows.
	length := inner(v, v).Sqrt().Or(v[2].Sign())
	sum := v[2].Add(length)
	v = each(3, func(j int) Vec { return v[j].Div(length) })
	factor := length.Neg().Div(sum) // −1/(1 + v₂), without waiting for v₂
	basis := func(i int) []Vec { return each(3, func(j int) Vec { return z.At((3*i + j) * B) }) }
	for i := range 2 {
		scaled := factor.Mul(v[i])
		basis(i)[i].Set(one.AddMul(scaled, v[i]))
		basis(i)[1-i].Set(scaled.Mul(v[1-i]))
		basis(i)[2].Set(v[i].Neg())
	}
	image := func(x []Vec) []Vec {
		return each(3, func(i int) Vec { return inner(each(3, func(j int) Vec { return entry(i, j) }), x) })
	}
	for j, x := range v {
		basis(2)[j].Set(x)
	}
	d.At(2 * B).Set(inner(image(v), v))
	first := image(each(3, func(j int) Vec { return basis(0)[j].Copy() }))
	d0, e := inner(first, basis(0)), inner(first, basis(1))
	d1 := inner(image(each(3, func(j int) Vec { return basis(1)[j].Copy() })), basis(1))
	c, s := rotation(f, d, d0, d1, e)
	for j := range 3 {
		turn(basis(0)[j], basis(1)[j], c, s)
	}
}

func laneEigen2(f *Func) {
	B, a, z := f.B, f.Base("a"), f.Base("z")
	c, s := rotation(f, f.Base("d"), a.At().Copy(), a.At(3*B).Copy(), a.At(2*B).Copy())
	for i, x := range []Vec{c, s.Neg(), s, c} {
		z.At(i * B).Set(x)
	}
}

// rotation diagonalises [d₀ e; e d₁] as turn applies it, and stores the two eigenvalues at d.
// With δ = (d₁ − d₀)/2, h = √(δ² + e²) and u = |δ| + h, the cosine and sine are u and
// sign(δ)·e over √(u² + e²), and the diagonal moves by sign(δ)·2·h·s².
func rotation(f *Func, d Int, d0, d1, e Vec) (c, s Vec) {
	live, half, one := coupled(f, e, d0, d1), d1.Sub(d0).Mul(f.Const(0.5)), f.Const(1)
	h, sign := e.Mul(e).AddMul(half, half).Sqrt(), half.Sign()
	u, twice := half.Xor(sign).Add(h), h.Add(h)
	length := e.Mul(e).AddMul(u, u).Sqrt()
	c, s = live.Select(u.Div(length), one), live.Keep(e.Xor(sign).Div(length))
	move := twice.Xor(sign).Mul(s)
	d.At().Set(d0.SubMul(move, s))
	d.At(f.B).Set(d1.AddMul(move, s))
	return c, s
}

func laneCompose3(f *Func) {
	B, a, d, z := f.B, f.Base("a"), f.Base("d"), f.Base("z")
	for i := range 3 {
		weighted := each(3, func(k int) Vec { return d.At(k * B).Mul(z.At((3*k + i) * B)) })
		for j := range i + 1 {
			x := weighted[0].Mul(z.At(j*B)).AddMul(weighted[1], z.At((3+j)*B)).AddMul(weighted[2], z.At((6+j)*B))
			a.At((3*i + j) * B).Set(x)
			if j < i {
				a.At((3*j + i) * B).Set(x)
			}
		}
	}
}

// laneJacobi takes the pairs (p, q) by rising p + q. Those of one sum share no row, so all their
// angles are found before any is turned, and the roots and divisions overlap.
func laneJacobi(f *Func) {
	f.FlushSubnormals()
	B, size, one := f.B, f.Int("n").Times(f.B), f.Const(1)
	cosines, tangents := f.Zero(), f.Zero() // the largest squares
	// The pairs of one sum start at the rows top and bottom, and move inwards.
	top := f.Base("g")
	bottom, last := top.Plus(size), f.Int("n").Plus(-1).Times(size).Plus(top)
	pairs := func(visit func(x, y, work Int)) {
		x, y, work := f.Var(top), f.Var(bottom), f.Base("work")
		f.While(x.Less(y), func() {
			visit(x, y, work)
			x.Advance(size)
			y.Set(y.Minus(size))
			work.Advance(2 * B)
		})
	}
	f.While(top.Less(last), func() {
		pairs(func(x, y, work Int) {
			sums, j := [][]Vec{zeros(f, 3), zeros(f, 3)}, f.Var(0)
			columns := func(count int) {
				for q, sum := range sums[:count] {
					u, v := x.At(j, q*B).Copy(), y.At(j, q*B).Copy()
					sum[0].Gain(u, u)
					sum[1].Gain(v, v)
					sum[2].Gain(u, v)
				}
				j.Advance(count * B)
			}
			f.If(size.Masked(B).Is(B), func() { columns(1) })
			f.While(j.Less(size), func() { columns(2) })
			a, b, inner := sums[0][0].Add(sums[1][0]), sums[0][1].Add(sums[1][1]), sums[0][2].Add(sums[1][2])
			square, half := inner.Mul(inner), b.Sub(a).Mul(f.Const(0.5))
			turns := f.Float("floor").Less(a.Min(b)).And(f.Const(0).Less(square.Mul(f.Base("live").At())))
			t := turns.Keep(inner.Div(half.Add(square.AddMul(half, half).Sqrt().Or(half.Sign()))))
			c := one.Div(one.AddMul(t, t).Sqrt())
			work.At().Set(c)
			work.At(B).Set(c.Mul(t))
			cosines.Set(cosines.Max(turns.Keep(square.Div(a.Mul(b)))))
			tangents.Set(tangents.Max(t.Mul(t)))
		})
		pairs(func(x, y, work Int) {
			c, s := work.At().Copy(), work.At(B).Copy()
			f.For(0, size, B, func(j Int) { turn(x.At(j), y.At(j), c, s) })
		})
		f.IfElse(bottom.Less(last), func() { bottom.Advance(size) }, func() { top.Advance(size) })
	})
	f.Base("live").At().Set(f.Const(micro.SettledSquare).Less(cosines.Mul(cosines.Max(tangents))).Keep(one))
}
