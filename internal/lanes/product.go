package lanes

import "github.com/spdkit/spdkit/internal/micro"

// Filled returns m with every element held. Products do that to a symmetric operand each
// time, so it pays for one that is used in many.
func (g *Group) Filled(m Matrix) Matrix {
	if m.form == half {
		g.set.LaneMirror(g.n, micro.Upper, m.x, g.ones, g.zeros)
		m.form = whole
	}
	return m
}

// Copy returns a copy of m.
func (g *Group) Copy(m Matrix) Matrix {
	m.x = append(g.NewVector(g.n * g.n)[:0], m.x...)
	return m
}

// Assign copies src over dst, which then outlives it, and returns that.
func (g *Group) Assign(dst, src Matrix) Matrix {
	copy(dst.x, src.x)
	src.x = dst.x
	return src
}

// Identity returns x·I.
func (g *Group) Identity(x float64) Matrix {
	m := g.newMatrix(triangle)
	clear(m.x)
	g.Shift(m, x)
	return m
}

// Shift adds x to the diagonal of m, in place, and returns m.
func (g *Group) Shift(m Matrix, x float64) Matrix {
	for i := range g.n {
		entries := m.x[i*(g.n+1)*g.lanes:][:g.lanes]
		for lane := range entries {
			entries[lane] += x
		}
	}
	return m
}

// Diagonal returns that of m.
func (g *Group) Diagonal(m Matrix) Vector {
	d := g.NewVector(g.n)
	g.set.Copy(d, g.lanes, m.x, (g.n+1)*g.lanes, g.n, g.lanes)
	return d
}

// Triangle returns, in place, the upper triangle of m with the entries off the diagonal times factor,
// and f of those on it. With symmetric, it stands for a symmetric matrix, and otherwise for itself.
func (g *Group) Triangle(m Matrix, factor float64, f func(x []float64), symmetric bool) Matrix {
	d := g.Diagonal(m)
	f(d)
	g.set.Scale(m.x, factor, m.x)
	g.set.Copy(m.x, (g.n+1)*g.lanes, d, g.lanes, g.n, g.lanes)
	if symmetric {
		return Matrix{x: m.x}
	}
	return g.upper(m.x)
}

// upper makes x an upper triangle.
func (g *Group) upper(x []float64) Matrix {
	for i := 1; i < g.n; i++ {
		clear(x[i*g.n*g.lanes:][:i*g.lanes])
	}
	return Matrix{x: x, form: triangle}
}

// Scale multiplies m by a number for each lane, in place, and returns m.
func (g *Group) Scale(m Matrix, by Vector) Matrix {
	g.set.LaneRow(g.n*g.n, 1, m.x, g.ones, by, 0, m.x, 0)
	return m
}

// Multiple multiplies m by α, in place, and returns m.
func (g *Group) Multiple(alpha float64, m Matrix) Matrix {
	g.set.Scale(m.x, alpha, m.x)
	return m
}

// Add sets A ← α·A + β·B, and returns it.
func (g *Group) Add(alpha float64, a Matrix, beta float64, b Matrix) Matrix {
	if alpha != 1 {
		g.set.Scale(a.x, alpha, a.x)
	}
	g.set.Axpy(a.x, beta, b.x)
	switch {
	case a.form == half || b.form == half:
		return Matrix{x: a.x}
	case a.form == b.form:
		return Matrix{x: a.x, form: a.form}
	}
	return Matrix{x: a.x, form: whole}
}

// Between sets A ← (1 − t)·A + t·B, for a t in each lane, and returns it. It overwrites B.
func (g *Group) Between(a, b Matrix, t Vector) Matrix {
	rest := g.NewVector(1)
	for lane, x := range t {
		rest[lane] = 1 - x
	}
	return g.Add(1, g.Scale(a, rest), 1, g.Scale(b, t))
}

// Times multiplies each entry of the symmetric A by the same one of the symmetric B, and returns A.
func (g *Group) Times(a, b Matrix) Matrix {
	g.set.Times(a.x, b.x)
	return Matrix{x: a.x}
}

// Sum returns the sum of the at most n² elements of x.
func (g *Group) Sum(x Vector) Vector { return g.Dot(x, g.ones) }

// Dot returns Σ xᵢ·yᵢ, over the elements of x.
func (g *Group) Dot(x, y Vector) Vector {
	sum := g.NewVector(1)
	g.set.LaneDot(sum, x, y)
	return sum
}

// Inner returns the sum of the products of the entries of A and B.
func (g *Group) Inner(a, b Matrix) Vector { return g.Dot(g.Filled(a).x, g.Filled(b).x) }

// Trace returns that of m.
func (g *Group) Trace(m Matrix) Vector {
	sum := g.NewVector(1)
	g.set.LaneRow(1, g.n, sum, g.ones, g.ones, 0, m.x, g.n+1)
	return sum
}

// Product returns A·B, and skips the zeros of a triangle.
func (g *Group) Product(a, b Matrix) Matrix { return g.product(g.newMatrix(whole), a, b) }

// SymmetricProduct is Product for a result that is known to be symmetric.
func (g *Group) SymmetricProduct(a, b Matrix) Matrix { return g.product(g.newMatrix(half), a, b) }

// Gram returns Xᵀ·X.
func (g *Group) Gram(x Matrix) Matrix {
	x = g.Filled(x)
	return g.SymmetricProduct(x.T(), x)
}

// Congruence returns M·A·Mᵀ.
func (g *Group) Congruence(m, a Matrix) Matrix {
	m = g.Filled(m)
	return g.SymmetricProduct(g.Product(m, a), m.T())
}

func (g *Group) product(c, a, b Matrix) Matrix {
	skip := 0
	if c.form == half {
		skip = micro.ResultUpper
	}
	operand := func(m Matrix, upper, lower int) (row, column int) {
		g.Filled(m)
		row, column = g.n, 1
		if m.form&turned != 0 {
			row, column, upper = 1, g.n, lower
		}
		if m.form&^turned == triangle {
			skip |= upper
		}
		return row, column
	}
	ars, acs := operand(a, micro.LeftUpper, micro.LeftLower)
	brs, bcs := operand(b, micro.RightUpper, micro.RightLower)
	if g.open != 0 {
		g.set.LaneProduct(g.n, skip, c.x, a.x, ars, acs, b.x, brs, bcs)
	}
	return c
}

// CongruenceBy returns M·A·Mᵀ for one k×n matrix of plain numbers, with k ≤ n. If side is
// micro.Lower, M is square and zero above its diagonal. With k < n, the result can only be stored.
func (g *Group) CongruenceBy(m []float64, k, side int, a Matrix) Matrix {
	c := g.newMatrix(half)
	mark := g.w.Mark()
	g.set.LaneCongruence(k, g.n, side, c.x, m, g.Filled(a).x, g.NewVector(g.n*g.n))
	g.w.Release(mark)
	if k < g.n {
		g.set.LaneMirror(k, micro.Upper, c.x, g.ones, g.zeros)
		c.x, c.form = c.x[:k*k*g.lanes], whole
	}
	return c
}

// compose sets both triangles of dst to Xᵀ·diag(weights)·X.
func (g *Group) compose(dst, weights, x []float64) Matrix {
	n, lanes := g.n, g.lanes
	if n == 3 {
		g.set.LaneCompose3(dst, weights, x)
		return Matrix{x: dst, form: whole}
	}
	for i := range n {
		g.set.LaneRow(i+1, n, dst[i*n*lanes:], weights, x[i*lanes:], n, x, n)
	}
	g.set.LaneMirror(n, micro.Lower, dst, g.ones, g.zeros)
	return Matrix{x: dst, form: whole}
}

// RowTimes replaces each of the rows that make up x, of n elements, by its product with M.
func (g *Group) RowTimes(x Vector, m Matrix) Vector {
	for size, at := g.n*g.lanes, 0; at < len(x); at += size {
		copy(g.work, x[at:][:size])
		g.set.LaneRow(g.n, g.n, x[at:], g.ones, g.work, 1, m.x, g.n)
	}
	return x
}
