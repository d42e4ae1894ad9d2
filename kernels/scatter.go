package kernels

const (
	// scatterRows are centred at a time, and stay in the cache while they are multiplied.
	scatterRows = 128
	// scatterColumns is the most for which calling the tile kernel on them beats SymRankK.
	scatterColumns = 64
)

// Scatter stores the mean m of the rows xᵢ of x, and sets the upper triangle of c to
// Σ (xᵢ − m)·(xᵢ − m)ᵀ. A large offset costs no digits, and a constant column gives exact zeros.
func (w *Workspace) Scatter(c Matrix, mean []float64, x Matrix) {
	w.ready()
	defer w.floats.Release(w.floats.Mark())
	s, n, d := w.set, x.rows, x.cols
	c.mustTake(d, d)
	need(len(mean) == d && n > 0 && d > 0 && !x.trans)
	// The rows are taken from a point near the mean, so that one pass serves.
	width, few := roundUp(d, s.NR), min(n, 32)
	sums, squares, panels := w.floats.Zeros(width), w.floats.Zeros(width), w.floats.Take(scatterRows*min(width, 2*scatterColumns))
	copy(mean, x.Row(0))
	for j := 0; j < d; j += s.NR {
		s.Centre(panels, x.data[j:], x.stride, few, min(s.NR, d-j), mean[j:], sums[j:], squares[j:])
	}
	s.Axpy(mean, 1/float64(few), sums)
	clear(sums)
	if d > scatterColumns || s.Library != nil {
		// Some rows at a time are centred and turned, so that the product reads them along its sums.
		centred, turned := w.temp(min(n, 16), d), w.temp(d, min(n, scatterRows))
		for lo := 0; lo < n; lo += scatterRows {
			rows := min(scatterRows, n-lo)
			for at := 0; at < rows; at += 16 {
				some := centred.Slice(0, min(16, rows-at), 0, d)
				for i := range some.rows {
					copy(some.Row(i), x.Row(lo+at+i))
					s.Axpy(some.Row(i), -1, mean)
					s.Axpy(sums[:d], 1, some.Row(i))
				}
				w.Copy(turned.Slice(0, d, at, at+some.rows), some.T())
			}
			w.SymRankK(c, 1, turned.Slice(0, d, 0, rows), float64(min(lo, 1)))
		}
	} else {
		total := w.floats.Zeros(width * width)
		for lo := 0; lo < n; lo += scatterRows {
			rows := min(scatterRows, n-lo)
			for j := 0; j < d; j += s.NR {
				panel, cols := panels[j*rows:], min(s.NR, d-j)
				s.Centre(panel, x.data[lo*x.stride+j:], x.stride, rows, cols, mean[j:], sums[j:], squares[j:])
				for i := 0; i < j+cols; i += s.MR {
					// Whole tiles are the quickest, so only the columns left of one are skipped.
					skip := max(0, i-j)
					s.Tile(rows, panels[i/s.NR*s.NR*rows+i%s.NR:], 1, s.NR, panel[skip:], total[i*width+j+skip:], width, 1, 1,
						min(s.MR, d-i), roundUp(cols, s.MR)-skip, -s.MR)
				}
			}
		}
		for i := range d {
			copy(c.Row(i)[i:], total[i*width+i:])
		}
	}
	w.SymRank1(c, -1/float64(n), sums[:d])
	s.Axpy(mean, 1/float64(n), sums)
}
