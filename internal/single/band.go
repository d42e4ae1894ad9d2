package single

import "github.com/spdkit/spdkit/internal/micro"

// reduceToBand borrows the reduction of A/scale to a band. It takes as many rows at a time
// as the band is wide, so all but a few operations are products.
func (w *Workspace) reduceToBand(src view, scale float64) reduced {
	s, n, b := w.set, order(src), w.set.Band
	a, band := w.Temp(n, n), w.floats.Zeros(n*(b+1))
	for i := range n {
		s.Flush(a.Row(i)[i:], 1/scale, src.Row(i)[i:])
	}
	v := a.Slice(0, n-b-1, b, n)
	defer w.Release(w.Mark())
	y := w.Temp(b, n)
	for k := 0; k < n; k += b {
		end, count := min(k+b, n), min(b, order(v)-k)
		for i := k; i < end; i++ {
			row := a.Row(i)
			if copy(band[i*(b+1):][:b+1], row[i:]); i >= order(v) {
				continue
			}
			beta, tau := micro.Reflector(row[i+b:], s.Dot, s.Flush)
			band[i*(b+1)+b] = beta
			clear(row[b+min(k, i-i%w.limits.Reflectors) : i+b])
			if tau == 0 {
				row[i+b] = 0
			}
			for j := i + 1; j < end; j++ {
				other := a.Row(j)[k+b:]
				s.Axpy(other, -tau*s.Dot(other, row[k+b:]), row[k+b:])
			}
		}
		if count > 0 {
			block, y := v.Slice(k, k+count, k, n-b), y.Slice(0, count, 0, n-b-k)
			w.prepareBlock(y, block)
			w.applyTwoSided(a, end, view{}, y, block)
		}
	}
	return reduced{n: n, width: b, scale: scale, band: band, v: v}
}

// chase stores the tridiagonal form of a band, and keeps no reflectors.
//
// For each row, a reflector clears it beyond the first off-diagonal, and makes a bulge one
// block further down. Only the first row of each bulge is cleared in turn: the next rows'
// passes take the rest. Diagonal blocks are held whole.
func (w *Workspace) chase(d, e []float64, t *reduced) {
	defer w.Release(w.Mark())
	s, n, b := w.set, t.n, t.width
	ld := 3 * b // element (i, j) is at i·ld + j
	a, u := w.floats.Zeros((n+b+2)*(ld+1)), w.floats.Take(b)
	for i := range n {
		for k, x := range t.band[i*(b+1):][:b+1] {
			if a[i*ld+i+k] = x; k < b {
				a[(i+k)*ld+i] = x
			}
		}
	}
	for i := range n {
		for row, first := i, i+1; first < n; row, first = first, first+b {
			last, x := first+b-1, a[row*ld+first:][:b]
			for j := first; j < last; j++ {
				a[last*ld+j] = a[j*ld+last] // the block has moved on by one since it was whole
			}
			copy(u, x)
			beta, tau := micro.Reflector(u, s.Dot, s.Scale)
			clear(x)
			if x[0] = beta; tau != 0 {
				s.Chase(last-row, a[(row+1)*ld+first:], ld, u, tau)
			}
		}
		d[i], e[i] = a[i*ld+i], a[i*ld+i+1]
	}
}
