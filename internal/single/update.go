package single

import (
	"cmp"
	"math"
	"slices"
)

// UpdateEigen takes the eigenvalues and eigenvectors of A, as Eigen stores them, to those of
// β·A + α·x·xᵀ, unless it fails.
func (w *Workspace) UpdateEigen(values []float64, v view, beta, alpha float64, x []float64) *Flaw {
	defer w.Release(w.Mark())
	n, m := len(values), &w.merging
	m.d, m.z, m.side, m.split = w.floats.Take(n), w.floats.Take(n), w.ints.Take(n), n
	w.k.MulVec(m.z, v.T(), x)
	unit := Binade(w.set.MaxAbs(m.z))
	if math.IsNaN(w.set.MaxAbs(values) + w.set.MaxAbs(m.z)) {
		return NotFinite
	}
	// It is a merge with one half, of the matrix or of its negative, so that ρ ≥ 0.
	sign := math.Copysign(1, alpha)
	w.set.Scale(m.d, sign*beta, values)
	w.set.Scale(m.z, 1/unit, m.z)
	square := w.set.Dot(m.z, m.z)
	w.set.Scale(m.z, 1/math.Sqrt(cmp.Or(square, 1)), m.z)
	if m.rho = math.Abs(alpha) * unit * unit * square; !(m.rho+w.set.MaxAbs(m.d) <= math.MaxFloat64) {
		return w.Blame("the updated matrix", Overflow)
	}
	rows, sorted := w.Temp(n, n), w.ints.Take(n)
	w.k.Copy(rows, v.T())
	for i := range sorted {
		sorted[i], m.side[i] = i, leftHalf
	}
	slices.SortFunc(sorted, func(i, j int) int { return cmp.Compare(m.d[i], m.d[j]) })
	unsorted := m.d
	m.rows, m.wanted = rows, n
	w.solveMerge(sorted, w.ints.Take(n))
	w.set.Scale(unsorted, sign, unsorted)
	w.sortEigen(values, v, unsorted, rows)
	return nil
}
