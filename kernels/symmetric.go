package kernels

// SymRank1 sets A += α·x·xᵀ on the upper triangle of a.
func (w *Workspace) SymRank1(a Matrix, alpha float64, x []float64) {
	w.ready()
	n := len(x)
	a.mustTake(n, n)
	if lib := w.set.Library; lib != nil && n > 0 {
		lib.Rank1(a.operand(), alpha, x)
		return
	}
	for i, xi := range x {
		w.set.Axpy(a.data[i*a.stride:][i:n], alpha*xi, x[i:])
	}
}

// SymRank2 sets A += α·(x·yᵀ + y·xᵀ) on the upper triangle of a.
func (w *Workspace) SymRank2(a Matrix, alpha float64, x, y []float64) {
	w.ready()
	n := len(x)
	a.mustTake(n, len(y))
	need(n == len(y))
	if lib := w.set.Library; lib != nil && n > 0 {
		lib.Rank2(a.operand(), alpha, x, y)
		return
	}
	for i, xi := range x {
		w.set.Axpy2(a.data[i*a.stride:][i:n], alpha*xi, y[i:], alpha*y[i], x[i:])
	}
}

// SymRankK sets C = α·A·Aᵀ + β·C on the upper triangle of c. Pass a.T() for Aᵀ·A.
func (w *Workspace) SymRankK(c Matrix, alpha float64, a Matrix, beta float64) {
	w.Mul(c.Upper(), alpha, a, a.T(), beta)
}

// SymRank2K sets C = α·(A·Bᵀ + B·Aᵀ) + β·C on the upper triangle of c.
func (w *Workspace) SymRank2K(c Matrix, alpha float64, a, b Matrix, beta float64) {
	w.Mul(c.Upper(), alpha, a, b.T(), beta)
	w.Mul(c.Upper(), alpha, b, a.T(), 1)
}

// SymMulVec sets y = A·x for the symmetric matrix in the upper triangle of a.
func (w *Workspace) SymMulVec(y []float64, a Matrix, x []float64) {
	w.ready()
	n := len(x)
	need(len(y) == n && a.rows == n && a.cols == n && !a.trans)
	if lib := w.set.Library; lib != nil && n > 0 {
		lib.SymMulVec(y, a.operand(), x)
		return
	}
	// From the last row up, each row starts its own element of y.
	for i := n - 1; i >= 0; i-- {
		row := a.data[i*a.stride:][i:n]
		y[i] = row[0]*x[i] + w.set.DotAxpy(y[i+1:], x[i], row[1:], x[i+1:])
	}
}
