package main

import (
	. "github.com/spdkit/spdkit/asm/internal/vec"
	"github.com/spdkit/spdkit/internal/micro"
)

// span is one vector's worth of each of several arrays.
type span struct {
	at     Int // in bytes
	offset int
	tail   *Tail // nil for a whole vector
	part   int   // which of four partial sums it adds to
}

func (s span) load(array Int) Vec {
	if s.tail != nil {
		return s.tail.Load(array.At(s.at, s.offset))
	}
	return array.At(s.at, s.offset).Copy()
}

func (s span) store(array Int, x Vec) {
	if s.tail != nil {
		s.tail.Store(array.At(s.at, s.offset), x)
	} else {
		array.At(s.at, s.offset).Set(x)
	}
}

// stream covers n elements from byte at on: four vectors at a time, then one, then the tail.
func stream(f *Func, at, n Int, step func(s span)) {
	streamWhole(f, at, n, 4, step)
	streamShort(f, at, n, step)
}

func streamWhole(f *Func, at, n Int, vectors int, step func(s span)) {
	f.While(n.Greater(vectors*f.Lanes-1), func() {
		for part := range vectors {
			step(span{at: at, offset: part * f.B, part: part})
		}
		at.Advance(vectors * f.B)
		n.Advance(-vectors * f.Lanes)
	})
}

func streamShort(f *Func, at, n Int, step func(s span)) {
	streamWhole(f, at, n, 1, step)
	f.If(n.Greater(0), func() {
		tail := f.Tail(n)
		step(span{at: at, tail: &tail, part: 1})
	})
}

// streamInto is stream over the argument y. On x86 it first does the elements before the
// first aligned vector of a long y, because a store that straddles two cache lines costs
// double. Only kernels without a sum use it, so that no result depends on an address.
func streamInto(f *Func, step func(s span, y Int)) {
	y, n, at := f.Base("y"), f.Len("y"), f.Var(0)
	if f.Arch == "amd64" {
		f.If(n.Greater(4*f.Lanes-1), func() {
			bytes := at.Minus(y).Masked(f.B - 1)
			f.If(bytes.Greater(0), func() {
				head := bytes.Shifted(3)
				tail := f.Tail(head)
				step(span{at: at, tail: &tail}, y)
				at.Set(bytes)
				n.Set(n.Minus(head))
			})
		})
	}
	stream(f, at, n, func(s span) { step(s, y) })
}

// gather streams over the named argument, and combines the four partial results by op.
func gather(f *Func, name string, op func(x, y Vec) Vec, step func(s span, part Vec)) Vec {
	parts := zeros(f, 4)
	stream(f, f.Var(0), f.Len(name), func(s span) { step(s, parts[s.part]) })
	return op(op(parts[0], parts[1]), op(parts[2], parts[3])).Fold(op)
}

func sum(f *Func, name string, step func(s span, part Vec)) {
	f.Result("ret").SetFirst(gather(f, name, Vec.Add, step))
}

func dot(f *Func) {
	x, y := f.Base("x"), f.Base("y")
	sum(f, "x", func(s span, part Vec) { part.Gain(s.load(x), s.load(y)) })
}

func sqDist(f *Func) {
	x, y := f.Base("x"), f.Base("y")
	sum(f, "x", func(s span, part Vec) {
		gap := s.load(x).Sub(s.load(y))
		part.Gain(gap, gap)
	})
}

// Max may drop NaN, so flaws gathers the bits of x − x, which is 0 for finite x.
func maxAbs(f *Func) {
	x, flaws, magnitude := f.Base("x"), f.Zero(), f.Bits(1<<63-1).Copy()
	most := gather(f, "x", Vec.Max, func(s span, part Vec) {
		v := s.load(x)
		flaws.Set(flaws.Or(v.Sub(v)))
		part.Set(part.Max(v.And(magnitude)))
	})
	f.Result("ret").SetFirst(most.Add(flaws.Fold(Vec.Or)))
}

func scale(f *Func) {
	alpha, x := f.Float("alpha"), f.Base("x")
	streamInto(f, func(s span, y Int) { s.store(y, s.load(x).Mul(alpha)) })
}

func flush(f *Func) {
	alpha, x := f.Float("alpha"), f.Base("x")
	streamInto(f, func(s span, y Int) { s.store(y, flushed(f, s.load(x).Mul(alpha))) })
}

func flushed(f *Func, x Vec) Vec { return f.Const(micro.Negligible).Less(x.Abs()).Keep(x) }

func axpy(f *Func) {
	alpha, x := f.Float("alpha"), f.Base("x")
	streamInto(f, func(s span, y Int) { s.store(y, s.load(y).AddMul(alpha, s.load(x))) })
}

func axpy2(f *Func) {
	alpha, x, beta, z := f.Float("alpha"), f.Base("x"), f.Float("beta"), f.Base("z")
	streamInto(f, func(s span, y Int) { s.store(y, s.load(y).AddMul(alpha, s.load(x)).AddMul(beta, s.load(z))) })
}

func combine(f *Func) {
	alpha, x, beta, z, flaws := f.Float("alpha"), f.Base("x"), f.Float("beta"), f.Base("z"), f.Zero()
	streamInto(f, func(s span, y Int) {
		v := s.load(x).Mul(alpha).AddMul(beta, s.load(z))
		s.store(y, v)
		flaws.Set(flaws.Or(v.Sub(v)))
	})
	f.Result("ret").SetFirst(flaws.Fold(Vec.Or))
}

func mix(f *Func) {
	x, a, b, c, d := f.Base("x"), f.Float("a"), f.Float("b"), f.Float("c"), f.Float("d")
	streamInto(f, func(s span, y Int) {
		u, v := s.load(x), s.load(y)
		s.store(x, u.Mul(a).AddMul(b, v))
		s.store(y, u.Mul(c).AddMul(d, v))
	})
}

// This one streams a y that is far larger than the caches, 8 KB of a row at a time.
func axpyDot(f *Func) {
	y, alpha, x, z := f.Base("y"), f.Float("alpha"), f.Base("x"), f.Base("z")
	sum(f, "y", func(s span, part Vec) {
		y.At(s.at, s.offset+8192).Prefetch(2)
		factor, v := s.load(z), s.load(y).AddMul(alpha, s.load(x))
		s.store(y, v)
		part.Gain(v, factor)
	})
}

func dotAxpy(f *Func) {
	y, alpha, x, z := f.Base("y"), f.Float("alpha"), f.Base("x"), f.Base("z")
	sum(f, "y", func(s span, part Vec) {
		v := s.load(x)
		part.Gain(v, s.load(z))
		s.store(y, s.load(y).AddMul(alpha, v))
	})
}

// byRows takes the rows of the argument a four at a time, and then singly, with their elements of y.
func byRows(f *Func, body func(rows []Int, y Int, columns func(step func(s span)))) {
	first, ld, y, left := f.Base("a"), f.Int("lda").Times(8), f.Base("y"), f.Len("y")
	for _, height := range []int{4, 1} {
		f.While(left.Greater(height-1), func() {
			rows := rowsFrom(first, ld, height)
			body(rows, y, func(step func(s span)) {
				at, n := f.Var(0), f.Len("x")
				streamWhole(f, at, n, 2, step)
				streamShort(f, at, n, step)
			})
			first.Set(rows[height-1].Plus(ld))
			y.Advance(8 * height)
			left.Advance(-height)
		})
	}
}

func dotRows(f *Func) {
	x := f.Base("x")
	byRows(f, func(rows []Int, y Int, columns func(func(span))) {
		sums := zeros(f, 2*len(rows))
		columns(func(s span) {
			v := s.load(x)
			for q, row := range rows {
				sums[2*q+s.part].Gain(v, s.load(row))
			}
		})
		for q := range rows {
			y.At(8 * q).SetFirst(sums[2*q].Add(sums[2*q+1]).Fold(Vec.Add))
		}
	})
}

func addRows(f *Func) {
	x := f.Base("x")
	byRows(f, func(rows []Int, y Int, columns func(func(span))) {
		factors := each(len(rows), func(q int) Vec { return y.At(8 * q).Splat() })
		columns(func(s span) {
			sum := s.load(x)
			for q, row := range rows {
				sum.Gain(factors[q], s.load(row))
			}
			s.store(x, sum)
		})
	})
}

func addOuter(f *Func) {
	x := f.Base("x")
	byRows(f, func(rows []Int, y Int, columns func(func(span))) {
		factors := each(len(rows), func(q int) Vec { return y.At(8 * q).Splat() })
		columns(func(s span) {
			v := s.load(x)
			for q, row := range rows {
				s.store(row, s.load(row).AddMul(factors[q], v))
			}
		})
	})
}

func times(f *Func) {
	x := f.Base("x")
	streamInto(f, func(s span, y Int) { s.store(y, s.load(y).Mul(s.load(x))) })
}
