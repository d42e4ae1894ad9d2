package kernels

// libraryMul is Mul on a back end of whole operations. Those take no triangular
// factor beside a separate result, so triangles are filled out with zeros.
func (w *Workspace) libraryMul(c Matrix, alpha float64, a, b Matrix, beta float64) {
	defer w.floats.Release(w.floats.Mark())
	m, n, k := c.rows, c.cols, a.cols
	gram := m == n && &a.data[0] == &b.data[0] && a.stride == b.stride && a.trans != b.trans && a.part == -b.part
	a = w.filled(a)
	if gram && c.part == upper {
		w.set.Library.RankK(n, k, c.operand(), alpha, a.operand(), beta)
		return
	}
	b = w.filled(b)
	p := &w.product
	*p = product{a: a, b: b, c: c, alpha: alpha, beta: beta, height: m}
	if c.part == upper {
		p.height = libraryStrip
	} else if float64(m)*float64(n)*float64(k) >= threadedWork {
		p.height = ceilDiv(m, w.Workers())
	}
	w.Parallel(ceilDiv(m, p.height), (*libraryProduct)(p))
	*p = product{}
}

// libraryStrip is the height of the strips in which a triangle is computed.
const libraryStrip = 96

// libraryProduct is a product cut into strips of rows.
type libraryProduct product

func (p *libraryProduct) Run(w *Workspace, piece int) {
	i0, n, k := piece*p.height, p.c.cols, p.a.cols
	i1 := min(i0+p.height, p.c.rows)
	a, c := p.a.Slice(i0, i1, 0, k), p.c.Slice(i0, i1, 0, n)
	if p.c.part == whole {
		w.set.Library.Mul(i1-i0, n, k, c.operand(), p.alpha, a.operand(), p.b.operand(), p.beta)
		return
	}
	if i0 >= n {
		return
	}
	defer w.floats.Release(w.floats.Mark())
	b, full := p.b.Slice(0, k, i0, n), w.temp(i1-i0, n-i0)
	w.set.Library.Mul(i1-i0, n-i0, k, full.operand(), p.alpha, a.operand(), b.operand(), 0)
	c = c.Slice(0, i1-i0, i0, n).Upper()
	w.scaleMatrix(c, p.beta)
	for i := range min(c.rows, c.cols) {
		w.set.Axpy(c.Row(i)[i:], 1, full.Row(i)[i:])
	}
}

// filled returns m, copied out with its zeros if it is a triangle.
func (w *Workspace) filled(m Matrix) Matrix {
	if m.part == whole {
		return m
	}
	full := w.temp(m.rows, m.cols)
	w.Copy(full, m)
	return full
}
