package kernels

// Dot returns xᵀ·y.
func (w *Workspace) Dot(x, y []float64) float64 {
	w.ready()
	need(len(x) == len(y))
	return w.set.Dot(x, y)
}

// Scale sets y = α·x. The two may be the same slice.
func (w *Workspace) Scale(y []float64, alpha float64, x []float64) {
	w.ready()
	need(len(x) == len(y))
	w.set.Scale(y, alpha, x)
}

// AddScaled sets y += α·x.
func (w *Workspace) AddScaled(y []float64, alpha float64, x []float64) {
	w.ready()
	need(len(x) == len(y))
	w.set.Axpy(y, alpha, x)
}

// AddScaledDot sets y += α·x and returns yᵀ·z for the new y, in one pass.
func (w *Workspace) AddScaledDot(y []float64, alpha float64, x, z []float64) float64 {
	w.ready()
	need(len(x) == len(y) && len(z) == len(y))
	return w.set.AxpyDot(y, alpha, x, z)
}

// MulVec sets y = A·x. A may be transposed or triangular.
func (w *Workspace) MulVec(y []float64, a Matrix, x []float64) {
	w.ready()
	need(a.rows == len(y) && a.cols == len(x))
	if a.part == whole && len(x) > 0 && len(y) > 0 {
		if a.trans {
			clear(y)
			w.set.AddRows(x, a.data, a.stride, y)
		} else {
			w.set.DotRows(y, a.data, a.stride, x)
		}
		return
	}
	if !a.trans {
		for i := range y {
			lo, hi := a.part.span(i, a.cols)
			y[i] = w.set.Dot(a.Row(i)[lo:hi], x[lo:hi])
		}
		return
	}
	clear(y)
	a = a.T()
	for i, xi := range x {
		lo, hi := a.part.span(i, a.cols)
		w.set.Axpy(y[lo:hi], xi, a.Row(i)[lo:hi])
	}
}
