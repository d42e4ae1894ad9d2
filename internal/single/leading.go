package single

import "math"

// Leading borrows, in rows, up to 32 leading eigenvectors of a semidefinite matrix, whose eigenvalues are over a share
// of the largest. It iterates on a block of vectors, at O(n²) each, which serves only a spectrum that falls steeply.
// So it reports false unless they hold the top two decades, and a few steps give residuals as small as the eigensolver's.
func (w *Workspace) Leading(a view, share float64) (z view, ok bool) {
	const block, mostSteps = 64, 16
	n := order(a)
	if n < 4*block {
		return z, false
	}
	z = w.Temp(block, n)
	defer w.Release(w.Mark())
	whole, images, basis := w.Full(a), w.Temp(block, n), w.Temp(n, block)
	small, values := w.Temp(block, block), w.floats.Take(block)
	for i, k := range w.falling(w.Diagonal(a))[:block] {
		copy(images.Row(i), whole.Row(k))
	}
	// Each row holds a vector and its image, so that one turn serves both.
	both := w.Temp(block, 2*n)
	vectors, turned := both.Slice(0, block, 0, n), both.Slice(0, block, n, 2*n)
	for step, last := 0, 1.0; step < mostSteps && w.QR(basis, view{}, images.T()) == nil; step++ {
		w.k.Copy(vectors, basis.T())
		w.k.Mul(turned, 1, vectors, whole, 0)
		w.k.Mul(small.Upper(), 1, vectors, turned.T(), 0)
		if w.TurnRows(values, both, small) != nil {
			break
		}
		count := block / 2
		for count > 0 && !(values[count-1] > share*values[0]) {
			count--
		}
		if count == 0 || step > 0 && values[count] > values[0]/100 {
			break
		}
		w.k.Copy(images, turned)
		for i, value := range values[:count] {
			w.set.Axpy(turned.Row(i), -value, vectors.Row(i))
		}
		residual := math.Sqrt(w.SumSquares(turned.Slice(0, count, 0, n))/float64(count)) / values[0]
		if residual < 4*epsilon || residual < 32*epsilon && residual > last/2 { // It has reached rounding.
			w.k.Copy(z, vectors)
			return z.Slice(0, count, 0, n), true
		}
		// A step shrinks the residual by about the ratio of the last eigenvalue in the block to the last one wanted.
		if last = residual; step > 0 && !(residual*math.Pow(math.Abs(values[block-1])/values[count-1], float64(mostSteps-step)) < epsilon) {
			break
		}
	}
	return z, false
}
