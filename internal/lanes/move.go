package lanes

import (
	"math"

	"github.com/spdkit/spdkit/internal/single"
)

// Load returns the symmetric matrices of In[k].
func (g *Group) Load(k int) Matrix {
	return Matrix{x: g.LoadVector(k), precision: g.In[k].Precision}
}

// LoadMapped returns f of the symmetric matrices of In[0], and of those of In[1]. If half the lanes
// are idle, they take the second, so that one pair costs as much as one matrix.
func (g *Group) LoadMapped(f func(g *Group, a Matrix) Matrix) (a, b Matrix) {
	a, b = g.Load(0), g.Load(1)
	half := g.lanes / 2
	if g.count > half || a.precision != b.precision {
		return f(g, a), f(g, b)
	}
	g.blend(a.x[half:], b.x, g.held())
	g.open |= g.open << half
	a = f(g, a)
	g.open &= g.open >> half
	copy(b.x, a.x)
	g.blend(b.x, a.x[half:], g.held())
	b.form, b.precision = a.form, a.precision
	return a, b
}

// LoadGeneral returns the square matrices of In[k], which need not be symmetric.
func (g *Group) LoadGeneral(k int) Matrix { return Matrix{x: g.LoadVector(k), form: whole} }

// LoadVector returns all the numbers of each item of In[k], row after row.
func (g *Group) LoadVector(k int) Vector {
	a := &g.In[k]
	size := a.Rows * a.Cols
	x := g.NewVector(size)
	if a.Index != nil || !a.packed() && g.count > 1 {
		g.gather(x, a, g.Index)
		return x
	}
	src, rows := a.Data[g.first*a.Step:], 1
	if !a.packed() {
		rows, size = a.Rows, a.Cols
	}
	for p := range rows {
		to, from := x[p*size*g.lanes:], src[p*a.Stride:]
		if g.count < g.lanes {
			g.set.Transpose(to, g.lanes, from, 0, g.lanes, size)
		}
		if g.count > 1 || g.lanes == 1 {
			g.set.Transpose(to, g.lanes, from, a.Step, g.count, size)
		}
	}
	return x
}

// LoadChosen is Load, with the matrix at item(lane) in each lane.
func (g *Group) LoadChosen(k int, item func(lane int) int) Matrix {
	a := g.newMatrix(half)
	a.precision = g.In[k].Precision
	g.gather(a.x, &g.In[k], item)
	return a
}

func (g *Group) gather(x Vector, a *Array, item func(lane int) int) {
	mark, size := g.w.Mark(), a.Rows*a.Cols
	together := g.NewVector(size)
	for lane := range g.lanes {
		if src := a.from(item(lane)); a.packed() {
			copy(together[lane*size:], src[:size])
		} else {
			g.set.Copy(together[lane*size:], a.Cols, src, a.Stride, a.Rows, a.Cols)
		}
	}
	g.set.Transpose(x, g.lanes, together, size, g.lanes, size)
	g.w.Release(mark)
}

// Spread returns one symmetric matrix, of plain numbers, in every lane.
func (g *Group) Spread(plain []float64) Matrix {
	a := g.newMatrix(half)
	g.set.Transpose(a.x, g.lanes, plain, 0, g.lanes, g.n*g.n)
	return a
}

// Store writes the open lanes of m to Out[k], with both triangles.
func (g *Group) Store(k int, m Matrix) { g.StoreVector(k, g.Filled(m).x) }

// StoreFinite is Store, but first closes the lanes in which m is not finite.
func (g *Group) StoreFinite(k int, m Matrix) { g.StoreVector(k, g.Finite(g.Filled(m).x)) }

// StoreVector writes the open lanes of x to Out[k], row after row, if that is wanted.
func (g *Group) StoreVector(k int, x Vector) {
	a := &g.Out[k]
	if a.Data == nil {
		return
	}
	size := a.Rows * a.Cols
	if g.open == g.held() && a.Index == nil && a.packed() {
		g.set.Transpose(a.Data[g.first*a.Step:], a.Step, x, g.lanes, size, g.count)
		return
	}
	for lanes := g.open; lanes != 0; lanes &= lanes - 1 {
		lane := lanes.first()
		dst := a.from(g.first + lane)
		for p, at := 0, lane; p < a.Rows; p++ {
			row := dst[p*a.Stride:][:a.Cols]
			for q := range row {
				row[q] = x[at]
				at += g.lanes
			}
		}
	}
}

// StoreEntry writes a number to row p of each item of Out[k], with NaN for the closed lanes. It
// then opens them all again, for an item that is many results of which some may fail.
func (g *Group) StoreEntry(k, p int, x Vector) {
	a := &g.Out[k]
	dst := a.Data[g.first*a.Step+p*a.Stride:]
	for lane, v := range x[:g.count] {
		if !g.open.has(lane) {
			v = math.NaN()
		}
		dst[lane*a.Step] = v
	}
	g.open, g.passed = g.held(), 0
}

// StoreEigen writes the eigenvalues to Out[0], ascending, and the eigenvectors to the columns of Out[1].
func (g *Group) StoreEigen(values Vector, z Matrix) {
	n, lanes, rank := g.n, g.lanes, g.w.Ints(g.n)
	for open := g.open; open != 0; open &= open - 1 {
		lane := open.first()
		for j := range rank {
			rank[j] = j*lanes + lane
		}
		single.SortByValue(rank, values)
		sorted := g.Out[0].from(g.first + lane)
		for j, at := range rank {
			sorted[j] = values[at]
		}
		if g.Out[1].Data == nil {
			continue
		}
		columns, stride := g.Out[1].from(g.first+lane), g.Out[1].Stride
		for j, at := range rank {
			column, vector := columns[j:], z.x[(at-lane)*n+lane:]
			for p := range n {
				column[p*stride] = vector[p*lanes]
			}
		}
	}
}

// Falling returns the order of the variables in each lane, by falling keys. That of lane l starts at [l·n].
func (g *Group) Falling(keys Vector) []int {
	order := g.w.Ints(g.n * g.lanes)
	for lane := range g.lanes {
		rank, own := order[lane*g.n:][:g.n], g.own(g.work, keys, lane)
		for j := range rank {
			rank[j], own[j] = j, -own[j]
		}
		single.SortByValue(rank, own)
	}
	return order
}

// Permuted returns a symmetric matrix with its rows and columns in the order from Falling.
func (g *Group) Permuted(a Matrix, order []int) Matrix {
	n, lanes, from, result := g.n, g.lanes, g.Filled(a).x, a
	result.x, result.form = g.NewVector(n*n), half
	for lane := range lanes {
		rank := order[lane*n:][:n]
		for i, p := range rank {
			row, at := from[p*n*lanes+lane:], i*(n+1)*lanes+lane
			for _, q := range rank[i:] {
				result.x[at] = row[q*lanes]
				at += lanes
			}
		}
	}
	return result
}

// Restored undoes Permuted.
func (g *Group) Restored(a Matrix, order []int) Matrix {
	back := g.w.Ints(len(order))
	for at, p := range order {
		back[at-at%g.n+p] = at % g.n
	}
	return g.Permuted(a, back)
}

// ahead returns memory for a long kernel to ask for in the cache while it computes: in turn the two inputs of
// the next group, and the output of this one. After those, and where they would crowd the cache, it
// returns the kernel's own matrix, which is there already.
func (g *Group) ahead(own []float64) []float64 {
	for g.fetched < 3 && len(own) <= 8192 {
		a, first := &g.Out[0], g.first
		if g.fetched < 2 {
			a, first = &g.In[g.fetched], g.first+g.lanes
		}
		g.fetched++
		if a.Index == nil && a.Step == g.n*g.n && first*a.Step < len(a.Data) {
			return a.Data[first*a.Step:]
		}
	}
	return own
}
