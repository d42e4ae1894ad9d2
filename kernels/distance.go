package kernels

const (
	// cancellation is the share of ‖x‖² + ‖y‖² under which a squared distance
	// taken from inner products has lost too many digits to keep.
	cancellation = 1e-4
	// centredColumns is how many columns are centred and multiplied at a time.
	centredColumns = 2048
	// fewRows is the count under which centring and packing cost more than
	// taking each difference.
	fewRows = 6
)

// SqDistance returns ‖x − y‖².
func (w *Workspace) SqDistance(x, y []float64) float64 {
	w.ready()
	need(len(x) == len(y))
	return w.set.SqDist(x, y)
}

// Gram sets G = X·Xᵀ, both triangles: the inner products of the rows of x.
func (w *Workspace) Gram(g, x Matrix) {
	w.SymRankK(g, 1, x, 0)
	w.Mirror(g)
}

// SqDistances sets element (i, j) of dst to the squared distance between row i of x
// and row j of y. Passing the same view twice halves the work, and gives exact
// symmetry. Near-equal rows keep their relative accuracy, and equal rows give 0.
func (w *Workspace) SqDistances(dst, x, y Matrix) {
	w.ready()
	need(x.cols == y.cols && !x.trans && !y.trans)
	dst.mustTake(x.rows, y.rows)
	if min(x.rows, y.rows) < fewRows || x.cols == 0 {
		for j := range y.rows {
			for i := range x.rows {
				dst.Row(i)[j] = w.set.SqDist(x.Row(i), y.Row(j))
			}
		}
		return
	}
	defer w.floats.Release(w.floats.Mark())
	same := &x.data[0] == &y.data[0] && x.rows == y.rows && x.stride == y.stride
	if dst.part = whole; same {
		dst.part = upper
	}
	xx, yy := w.floats.Zeros(x.rows), w.floats.Zeros(y.rows)
	for k := 0; k < x.cols; k += centredColumns {
		mark, end := w.floats.Mark(), min(k+centredColumns, x.cols)
		mean := w.floats.Zeros(end - k)
		for j := range y.rows {
			w.set.Axpy(mean, 1/float64(y.rows), y.Row(j)[k:end])
		}
		cy := w.centred(y.Slice(0, y.rows, k, end), mean, yy)
		cx := cy
		if !same {
			cx = w.centred(x.Slice(0, x.rows, k, end), mean, xx)
		}
		w.Mul(dst, -2, cx, cy.T(), float64(min(k, 1)))
		w.floats.Release(mark)
	}
	if same {
		xx = yy
	}
	for i := range x.rows {
		row := dst.Row(i)
		for j, _ := dst.part.span(i, y.rows); j < y.rows; j++ {
			norms := xx[i] + yy[j]
			if row[j] += norms; !(row[j] > cancellation*norms) {
				row[j] = w.set.SqDist(x.Row(i), y.Row(j))
			}
		}
	}
	if same {
		w.Mirror(dst)
	}
}

// centred returns the rows of x less mean, and adds their squared norms to norms.
func (w *Workspace) centred(x Matrix, mean, norms []float64) Matrix {
	c := w.temp(x.rows, x.cols)
	for i := range x.rows {
		row := c.Row(i)
		copy(row, x.Row(i))
		w.set.Axpy(row, -1, mean)
		norms[i] += w.set.Dot(row, row)
	}
	return c
}
