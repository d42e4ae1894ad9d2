package single

import (
	"math"
	"slices"
)

// finished is the share of the largest eigenvalue above which a turn leaves a row with all its digits.
const finished = 1e-4

// Peel makes the rows of g orthogonal in their first cols columns, by an orthogonal matrix from the
// left. Further columns are carried along. It stores the lengths of the rows, which are the singular
// values, largest first, and gives them length 1 in those columns. It returns how many are not zero;
// the others are left as rounding noise.
//
// Each column errs by ε times its own size, so a matrix with columns in unlike units keeps even
// its smallest singular values. The eigenvectors of G·Gᵀ are good only for the longest rows, so
// those are finished first, and the rest are turned again among themselves.
func (w *Workspace) Peel(lengths []float64, g view, cols int) (rank int, f *Flaw) {
	defer w.Release(w.Mark())
	m := order(g)
	measured, squares, noise := g.Slice(0, m, 0, cols), lengths[:m], w.floats.Zeros(cols)
	most := w.Largest(measured, false)
	if math.IsNaN(most) {
		return 0, Overflow
	}
	// The longest row gets a square near the top of the range, which leaves most room for the shortest.
	const top = 0x1p400
	unit := Binade(most)
	for i := range m {
		row := measured.Row(i)
		w.set.Scale(row, 1/unit, row)
		w.set.Scale(row, top, row)
		for j, x := range row {
			noise[j] += 64 * epsilon * epsilon * x * x
		}
	}
	for rank < m && !isNoise(measured, rank, noise) {
		_, width := g.Dims()
		values, f := w.turnLongRows(g.Slice(rank, m, 0, width), cols)
		if f != nil {
			return 0, f
		}
		count := 0
		for count < len(values) && values[count] > finished*values[0] {
			count++
		}
		if count == 0 {
			break
		}
		for first, passes := rank, 0; first < m && passes < 32 && w.separate(g, cols, squares, first, rank+count); passes++ {
			first = rank + count
		}
		rank += count
	}
	clear(squares)
	for i := range rank {
		row := measured.Row(i)
		length := math.Sqrt(w.set.Dot(row, row))
		w.set.Scale(row, 1/length, row)
		lengths[i] = length / top * unit
	}
	return rank, nil
}

// isNoise reports whether, from row first on, no entry of g has a square above its column's noise.
func isNoise(g view, first int, noise []float64) bool {
	for i := first; i < order(g); i++ {
		for j, x := range g.Row(i) {
			if x*x > noise[j] {
				return false
			}
		}
	}
	return true
}

// turnLongRows is TurnRows for the rows of g, in their first cols columns. It leaves out any at the end
// that are in a much smaller unit, if their angles with the others are small enough for separate.
func (w *Workspace) turnLongRows(g view, cols int) ([]float64, *Flaw) {
	m, width := g.Dims()
	values := w.floats.Take(m)
	defer w.Release(w.Mark())
	gram := w.Temp(m, m)
	w.k.SymRankK(gram, 1, g.Slice(0, m, 0, cols), 0)
	squares := w.Diagonal(gram)
	least, long := finished*slices.Max(squares), m
	for short := 0.0; long > 1 && short+squares[long-1] < least/1000; long-- {
		short += squares[long-1]
	}
	if long < m && !(w.Largest(gram.Slice(0, long, long, m), false)*float64(m) < 0x1p-27*least) {
		long = m
	}
	return values[:long], w.TurnRows(values[:long], g.Slice(0, long, 0, width), gram.Slice(0, long, 0, long))
}

// TurnRows sets G ← Vᵀ·G for the eigenvectors V of gram, which it overwrites. It stores the
// eigenvalues, which like the new rows have the largest first.
func (w *Workspace) TurnRows(sorted []float64, g, gram view) *Flaw {
	defer w.Release(w.Mark())
	values, z, f := w.Decompose(gram, true)
	if f != nil {
		return f
	}
	for i, k := range w.falling(values) {
		sorted[i] = values[k]
		copy(gram.Row(i), z.Row(k))
	}
	old := w.Temp(g.Dims())
	w.k.Copy(old, g)
	w.k.Mul(g, 1, gram, old, 0)
	return nil
}

// separate removes from each row s of g, from first on, its trace of each earlier row b among those
// before end. It turns all such pairs at once by their small angles t = s·b/(‖b‖² − ‖s‖²), as
// s ← s − t·b and b ← b + t·s. Rows of nearly equal length, whose angle is not small, are skipped.
//
// It reports whether it must be repeated. The entries that s should have in the columns of b are
// about ‖s‖²/‖b‖, and they are lost in the rounding of a much larger trace.
func (w *Workspace) separate(g view, cols int, squares []float64, first, end int) (again bool) {
	defer w.Release(w.Mark())
	m, width := g.Dims()
	for i := range m {
		row := g.Row(i)[:cols]
		squares[i] = w.set.Dot(row, row)
	}
	// The angles lie below a diagonal, so the products go by blocks.
	const block = 96
	angles := w.Temp(m-first, end)
	for lo := first; lo < m; lo += block {
		hi := min(lo+block, m)
		w.k.Mul(angles.Slice(lo-first, hi-first, 0, min(hi, end)), 1, g.Slice(lo, hi, 0, cols), g.Slice(0, min(hi, end), 0, cols).T(), 0)
	}
	for i := first; i < m; i++ {
		row, s := angles.Row(i-first), squares[i]
		clear(row[min(i, end):])
		for j, b := range squares[:min(i, end)] {
			t := row[j] / (b - s)
			size := math.Abs(t)
			if !(size < 0x1p-26) {
				t, size = 0, 0
			}
			row[j] = t
			again = again || size*b > 16*s
		}
	}
	old := w.Temp(m, width)
	w.k.Copy(old.Slice(0, end, 0, width), g.Slice(0, end, 0, width))
	for lo := first; lo < m; lo += block {
		hi := min(lo+block, m)
		w.k.Mul(g.Slice(lo, hi, 0, width), -1, angles.Slice(lo-first, hi-first, 0, min(hi, end)), old.Slice(0, min(hi, end), 0, width), 1)
	}
	w.k.Copy(old.Slice(first, m, 0, width), g.Slice(first, m, 0, width))
	for left := 0; left < end; left += block {
		right, top, bottom := min(left+block, end), max(first, left), m
		for bottom > top && w.set.MaxAbs(angles.Row(bottom - 1 - first)[left:right]) <= 4*epsilon {
			bottom--
		}
		if bottom > top {
			w.k.Mul(g.Slice(left, right, 0, width), 1, angles.Slice(top-first, bottom-first, left, right).T(), old.Slice(top, bottom, 0, width), 1)
		}
	}
	return again
}
