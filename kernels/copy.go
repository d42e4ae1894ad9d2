package kernels

// strip is the number of rows transposed in one call: few enough for their
// cache lines to stay in L1 from one column to the next.
const strip = 32

// Copy sets dst = src, which may be transposed or triangular. Every element of
// dst is written.
func (w *Workspace) Copy(dst, src Matrix) {
	w.ready()
	dst.mustTake(src.rows, src.cols)
	if src.rows == 0 || src.cols == 0 {
		return
	}
	if src.part == whole || src.trans {
		w.copyBlock(dst.data, dst.stride, &src, 0, 0, src.rows, src.cols)
		return
	}
	for i := range src.rows {
		lo, hi := src.part.span(i, src.cols)
		row := dst.Row(i)
		clear(row[:lo])
		copy(row[lo:hi], src.Row(i)[lo:hi])
		clear(row[hi:])
	}
}

// copyBlock copies the rows×cols block at (i0, j0) of src, with zeros for the
// elements outside a triangle.
func (w *Workspace) copyBlock(dst []float64, ld int, src *Matrix, i0, j0, rows, cols int) {
	if src.trans {
		for j := 0; j < cols; j += strip {
			w.set.Transpose(dst[j:], ld, src.from(i0, j0+j), src.stride, min(strip, cols-j), rows)
		}
	} else {
		w.set.Copy(dst, ld, src.from(i0, j0), src.stride, rows, cols)
	}
	switch src.part {
	case upper:
		for i := max(0, j0-i0+1); i < rows; i++ {
			clear(dst[i*ld:][:min(i0+i-j0, cols)])
		}
	case lower:
		for i := range min(rows, j0+cols-1-i0) {
			clear(dst[i*ld:][max(0, i0+i+1-j0):cols])
		}
	}
}

// Mirror copies the upper triangle of the square a onto its lower triangle.
func (w *Workspace) Mirror(a Matrix) {
	w.ready()
	a.mustTake(a.rows, a.rows)
	w.mirror(a.data, a.stride, a.rows)
}

func (w *Workspace) mirror(a []float64, ld, n int) {
	if n < 8 {
		for i := 1; i < n; i++ {
			for j := range i {
				a[i*ld+j] = a[j*ld+i]
			}
		}
		return
	}
	for n >= 8 {
		h := min(strip, n/8*4)
		w.mirror(a, ld, h)
		w.set.Transpose(a[h*ld:], ld, a[h:], ld, h, n-h)
		a, n = a[h*ld+h:], n-h
	}
	w.mirror(a, ld, n)
}
