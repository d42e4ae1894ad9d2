package single

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Factor borrows a G with A = Gᵀ·G, which has a row for each eigenvalue of the semidefinite A that
// is positive and not float64's own noise. If A is definite and its diagonal even, G is the
// Cholesky factor, as an Upper view. Its zeros are stored.
func (w *Workspace) Factor(p Precision, a view) (view, *Flaw) {
	var keys []float64
	if w.summary(a).Floor() > 0 {
		keys = w.Diagonal(a)
	}
	g, ok := w.sortedCholesky(a, keys, Float64)
	if ok {
		return g, nil
	}
	if f := w.Admit(Semidefinite, p, a); f != nil {
		return g, f
	}
	if g, ok = w.exactFactor(a); ok {
		return g, nil
	}
	values, z, f := w.Spectrum(Semidefinite, p, a, true)
	if f != nil {
		return g, f
	}
	rank := 0
	for k, value := range values {
		if value > 0 {
			w.set.Scale(z.Row(rank), math.Sqrt(value), z.Row(k))
			rank++
		}
	}
	return z.Slice(0, rank, 0, order(a)), nil
}

// sortedCholesky borrows a factor of A that is triangular once its columns are sorted by falling
// keys, or as they stand for nil. With the large units first, the later rows hold small ones only.
// It reports whether A is clearly definite, and the factor is NaN if there is none at all.
func (w *Workspace) sortedCholesky(a view, keys []float64, p Precision) (g view, clearly bool) {
	g = w.Temp(a.Dims())
	defer w.Release(w.Mark())
	var rank []int
	if keys != nil {
		rank = w.falling(keys)
		a = w.permuted(a, rank)
	}
	if !w.k.Cholesky(g, a) {
		g.Row(0)[0] = math.NaN()
		return g, false
	}
	clearly = w.clearlyDefinite(g, a, p)
	for i := range order(g) {
		clear(g.Row(i)[:i])
	}
	if keys == nil {
		return g.Upper(), clearly
	}
	w.unpermute(g, rank)
	return g, clearly
}

// PivotNoise is the share of the diagonal under which what is left of an n×n matrix is rounding.
func PivotNoise(n int) float64 { return 4 * float64(n+4) * epsilon }

// exactFactor borrows the factor of a matrix that is semidefinite to float64's rounding, and reports
// whether it is. It is Cholesky's method on a unit diagonal, where each step takes the variable of
// which most is left, until only noise is. The columns stay where they are.
func (w *Workspace) exactFactor(a view) (g view, ok bool) {
	const block = 48 // rows that are subtracted as one product
	n, rank := order(a), 0
	g = w.Temp(n, n)
	defer w.Release(w.Mark())
	c, roots := w.unitDiagonal(a)
	if !(w.Largest(c, true) <= 2) {
		return g, false
	}
	left, open, weights := w.Diagonal(c), w.floats.Take(n), w.floats.Take(block)
	fill(open, 1)
	noise := PivotNoise(n)
	data, ld := g.Storage()
	for first := 0; rank == first && rank < n && !w.Stopped(); first += block {
		for ; rank < min(first+block, n); rank++ {
			pivot := floats.MaxIdx(left)
			if !(left[pivot] > noise) {
				break
			}
			row := g.Row(rank)
			for j := range pivot {
				row[j] = c.Row(j)[pivot]
			}
			copy(row[pivot:], c.Row(pivot)[pivot:])
			for i := first; i < rank; i++ {
				weights[i-first] = -data[i*ld+pivot]
			}
			if rank > first {
				w.set.AddRows(weights[:rank-first], data[first*ld:], ld, row)
			}
			w.set.Times(row, open)
			w.set.Scale(row, 1/math.Sqrt(left[pivot]), row)
			for j, x := range row {
				left[j] -= x * x
			}
			left[pivot], open[pivot] = 0, 0
		}
		w.k.SymRankK(c, -1, g.Slice(first, rank, 0, n).T(), 1)
	}
	for i := range rank {
		w.set.Times(g.Row(i), roots)
	}
	return g.Slice(0, rank, 0, n), w.Largest(c, true) <= 16*noise
}

// InverseTranspose borrows U⁻ᵀ for a square U, and reports whether U is far enough from singular, whatever
// the units of its columns, for that to keep half its digits.
func (w *Workspace) InverseTranspose(u view) (inverse view, ok bool) {
	rows, n := u.Dims()
	if rows < n {
		return inverse, false
	}
	inverse = w.Temp(n, n)
	defer w.Release(w.Mark())
	// With the long columns first U = Q·R, and U⁻ᵀ = Q·R⁻ᵀ.
	columns, lengths, sorted := w.Temp(n, n), w.floats.Take(n), w.Temp(n, n)
	w.k.Copy(columns, u.T())
	for j := range lengths {
		lengths[j] = w.set.MaxAbs(columns.Row(j))
	}
	rank := w.falling(lengths)
	for i, j := range rank {
		copy(sorted.Row(i), columns.Row(j))
	}
	q, r := columns, w.Temp(n, n)
	if w.QR(q, r, sorted.T()) != nil {
		return inverse, false
	}
	for i, j := range rank {
		if !(r.Row(i)[i] > 0x1p-26*lengths[j]) {
			return inverse, false
		}
	}
	w.k.Copy(sorted, q.T())
	w.k.Solve(sorted, r.Upper())
	w.k.Copy(inverse, sorted.T())
	w.unpermute(inverse, rank)
	return inverse, true
}
