package single

// boundTridiagonal borrows T/g for the g of LaneBounds, by which it multiplies scale, and
// returns a lower bound of its eigenvalues.
func (w *Workspace) boundTridiagonal(t *reduced, scale *float64) (d, e []float64, lo float64) {
	n, lanes := t.n, w.set.Lanes
	d, e = w.floats.Take(n), w.floats.Take(n)
	defer w.Release(w.Mark())
	x := w.floats.Take((4*n + 2) * lanes)
	unit, bound := x[4*n*lanes:][:lanes], x[(4*n+1)*lanes:]
	w.set.Transpose(x, lanes, t.d, 0, lanes, n)
	w.set.Transpose(x[n*lanes:], lanes, t.e, 0, lanes, n)
	fill(unit, 1)
	w.set.LaneBounds(n, x, x[n*lanes:], x[2*n*lanes:], unit, bound, x[3*n*lanes:])
	w.set.Scale(d, 1/unit[0], t.d)
	w.set.Scale(e, 1/unit[0], t.e)
	*scale *= unit[0]
	return d, e, bound[0]
}

// tridiagonalSum is F = (T − I)·Σ wₚ·Gₚ in progress, where Gₚ = (T + sₚ·I)⁻¹. Off the diagonal
// that is −Σ wₚ·(1 + sₚ)·Gₚ, in which nothing cancels. Above it Gₚ(i, j) = lᵢₚ·Gₚ(i+1, j), so
// a panel of columns is one product: of running products of l, and one row of each Gₚ.
type tridiagonalSum struct {
	f        []float64
	n, ld    int
	l, g     []float64
	by, ones []float64 // −(1 + sₚ), and 1
}

func (w *Workspace) sumTridiagonal(f view, d, e, s, weights []float64) {
	n, count, t := len(d), len(s), &w.chains
	*t = tridiagonalSum{n: n, l: w.floats.Take(n * count), g: w.floats.Take((n + 1) * count), by: w.floats.Take(count), ones: w.floats.Take(count)}
	t.f, t.ld = f.Storage()
	on, beside := w.floats.Take(n), w.floats.Take(n)
	w.set.Pivots(n, d, e, s, weights, t.l, t.g, on, beside)
	for p, pole := range s {
		t.by[p], t.ones[p] = -(1 + pole), 1
	}
	w.parallelIf(n >= threadedOrder, ceilDiv(n, w.set.NR), t)
	before := 0.0
	for i := range n {
		after := e[i] * beside[i]
		f.Row(i)[i], before = (d[i]-1)*on[i]+before+after, after
	}
}

// run fills one panel above the diagonal, the tallest first.
func (t *tridiagonalSum) run(w *Workspace, piece int) {
	defer w.Release(w.Mark())
	s, count := w.set, len(t.by)
	first := (ceilDiv(t.n, s.NR) - 1 - piece) * s.NR
	width := min(s.NR, t.n-first)
	const rows = 48 // of products at a time
	panel, products, unused := w.floats.Take(count*s.NR), w.floats.Take(rows*count), w.floats.Take(rows)
	for j := range width {
		top := t.g[(first+j)*count:][:count]
		if j > 0 {
			s.Chain(j, top, t.l[first*count:], products, t.by, t.f[first*t.ld+first+j:], t.ld)
			top = products[:count]
		}
		for p, x := range top {
			panel[p*s.NR+j] = x * t.by[p]
		}
	}
	last := w.floats.Take(count)
	copy(last, t.ones)
	for end := first; end > 0; end -= rows {
		start := max(0, end-rows)
		s.Chain(end-start, last, t.l[start*count:], products, t.ones, unused, 1)
		s.Tile(count, products, count, 1, panel, t.f[start*t.ld+first:], t.ld, 1, 0, end-start, width, -s.MR)
		copy(last, products)
	}
}
