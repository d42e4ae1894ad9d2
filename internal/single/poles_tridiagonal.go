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

// sumTridiagonal sets the upper triangle of f to Q·F·Qᵀ, for the Q of some reflectors, which may be none, and
// F = (T − I)·Σ wₚ·Gₚ, where Gₚ = (T + sₚ·I)⁻¹. Off the diagonal F is −Σ wₚ·(1 + sₚ)·Gₚ, in which nothing cancels.
//
// Above the diagonal Gₚ(i, j) = lᵢₚ·Gₚ(i+1, j). So all that lies above row k, from column k on, is a product: of
// running products of l, and row k of each Gₚ. The reflectors go from the last column to the first, and act on
// those few rows in place of the many. A block of rows is formed only when they reach its diagonal.
func (w *Workspace) sumTridiagonal(f, reflectors view, d, e, s, weights []float64) {
	n, count, height := len(d), len(s), w.limits.Reflectors
	if n < w.limits.BandFrom && height == 2*w.set.NR { // Smaller blocks waste less, while the cache keeps up with their passes.
		height /= 2
	}
	l, g, on, beside := w.floats.Take(n*count), w.floats.Take((n+1)*count), w.floats.Take(n), w.floats.Take(n)
	w.set.Pivots(n, d, e, s, weights, l, g, on, beside)
	by, ones, unused := w.floats.Take(count), w.floats.Take(count), w.floats.Take(height)
	for p, pole := range s {
		by[p], ones[p] = -(1 + pole), 1
	}
	y, rows, products := w.prepareReflectors(reflectors, height), w.Temp(count, n), w.floats.Take(height*count)
	data, ld := f.Storage()
	for b := ceilDiv(n, height) - 1; b >= 0; b-- {
		start, end := b*height, min(n, (b+1)*height)
		for j := start; j < end; j++ {
			top := g[j*count:][:count]
			if j > start {
				w.set.Chain(j-start, top, l[start*count:], products, by, data[start*ld+j:], ld)
				top = products[:count]
			}
			w.set.Times(top, by)
			w.k.Copy(rows.Slice(0, count, j, j+1), matrix(count, 1, 1, top))
			data[j*ld+j] = (d[j]-1)*on[j] + e[j]*beside[j]
			if j > 0 {
				data[j*ld+j] += e[j-1] * beside[j-1]
			}
		}
		if end < n {
			w.set.Chain(height, ones, l[start*count:], products, ones, unused, 1)
			w.k.Mul(f.Slice(start, end, end, n), 1, matrix(height, count, count, products), rows.Slice(0, count, end, n), 0)
			for p, factor := range products[:count] {
				w.set.Flush(rows.Row(p)[end:], factor, rows.Row(p)[end:])
			}
		}
		if start < order(reflectors) {
			var above view // Nothing lies above the first block.
			if start > 0 {
				above = rows.Slice(0, count, start, n)
			}
			w.applyTwoSided(f, start, above, block(reflectors, b, height), block(y, b, height))
		}
	}
}
