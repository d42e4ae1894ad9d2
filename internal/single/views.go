package single

import (
	"cmp"
	"slices"

	"github.com/spdkit/spdkit/kernels"
)

type view = kernels.Matrix

func order(a view) int {
	n, _ := a.Dims()
	return n
}

func matrix(rows, cols, stride int, data []float64) view {
	return kernels.View(rows, cols, stride, data)
}

func square(n int, data []float64) view { return kernels.View(n, n, n, data) }

// Full borrows a copy of the symmetric a with both triangles set.
func (w *Workspace) Full(a view) view {
	v := w.Temp(a.Dims())
	w.k.Copy(v, a)
	w.k.Mirror(v)
	return v
}

// Largest returns the greatest magnitude in a, or in its upper triangle, and NaN
// if an entry there is not finite.
func (w *Workspace) Largest(a view, upper bool) (most float64) {
	for i := range order(a) {
		row := a.Row(i)
		if upper {
			row = row[i:]
		}
		most = max(most, w.set.MaxAbs(row))
	}
	return most
}

// AddToDiagonal sets A += x·I.
func AddToDiagonal(a view, x float64) {
	for i := range order(a) {
		a.Row(i)[i] += x
	}
}

func fill(x []float64, value float64) {
	for i := range x {
		x[i] = value
	}
}

// Equal reports whether a and b have the same upper triangle.
func Equal(a, b view) bool {
	for i := range order(a) {
		if !slices.Equal(a.Row(i)[i:], b.Row(i)[i:]) {
			return false
		}
	}
	return true
}

// Diagonal borrows the diagonal of a.
func (w *Workspace) Diagonal(a view) []float64 {
	x := w.floats.Take(order(a))
	for i := range x {
		x[i] = a.Row(i)[i]
	}
	return x
}

// falling borrows the indices of the keys, largest first.
func (w *Workspace) falling(keys []float64) []int {
	rank := w.ints.Take(len(keys))
	for i := range rank {
		rank[i] = i
	}
	slices.SortStableFunc(rank, func(i, j int) int { return cmp.Compare(keys[j], keys[i]) })
	return rank
}

// permuted borrows a symmetric matrix with its rows and columns in the order rank.
func (w *Workspace) permuted(a view, rank []int) view {
	result := w.Temp(a.Dims())
	defer w.Release(w.Mark())
	whole := w.Full(a)
	for i, p := range rank {
		from, to := whole.Row(p), result.Row(i)
		for j, q := range rank {
			to[j] = from[q]
		}
	}
	return result
}

// unpermute moves each column j of g to column rank[j].
func (w *Workspace) unpermute(g view, rank []int) {
	defer w.Release(w.Mark())
	old := w.floats.Take(len(rank))
	for i := range order(g) {
		row := g.Row(i)
		copy(old, row)
		for j, to := range rank {
			row[to] = old[j]
		}
	}
}

// SumSquares returns the sum of the squares of all the entries of a.
func (w *Workspace) SumSquares(a view) (sum float64) {
	for i := range order(a) {
		sum += w.set.Dot(a.Row(i), a.Row(i))
	}
	return sum
}
