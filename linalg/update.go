package linalg

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// UpdateInverse takes the inverse of a positive definite A to that of β·A + α·x·xᵀ, for β > 0, in
// O(d²) steps. A result that would not be positive definite is an error, and changes nothing.
//
// Rounding builds up faster here than in a [Factor], which is the better choice for a long stream.
func (w *Workspace) UpdateInverse(inverse *mat.SymDense, beta, alpha float64, x []float64) error {
	defer w.release(w.mark())
	p, y := w.symmetric(inverse), w.floats.Take(len(x))
	w.k.SymMulVec(y, p, x)
	if err := w.checkUpdate(beta, alpha, x); err != nil {
		return err
	}
	// By Sherman and Morrison it is P/β − α·y·yᵀ/(β·(β + α·xᵀ·y)), for y = P·x.
	inner, size := w.set.Dot(x, y), 0.0
	for i, v := range x {
		size += v * p.Row(i)[i] * v
	}
	left, most := beta+alpha*inner, w.set.MaxAbs(y)
	weight := -alpha / beta / left
	switch {
	case math.IsNaN(most):
		return notFinite.err()
	case !(left > 0) || alpha < 0 && left <= -alpha*8*float64(len(x))*epsilon*size:
		return updateError(ErrNotPositiveDefinite)
	case !(w.diagonalOf(p).most/beta+math.Abs(weight)*most*most+left <= math.MaxFloat64):
		return updateError(ErrOverflow)
	}
	for i, v := range y {
		row := p.Row(i)[i:]
		if beta != 1 {
			w.set.Scale(row, 1/beta, row)
		}
		w.set.Axpy(row, weight*v, y[i:])
	}
	w.k.Mirror(p)
	return nil
}

// UpdateEigen takes the eigenvalues and eigenvectors of a symmetric A, as Eigen stores them, to
// those of β·A + α·x·xᵀ, for β > 0. The values take O(d²) steps and the vectors one product. Each
// value errs by about ε times the largest. An error changes nothing.
func (w *Workspace) UpdateEigen(values []float64, vectors *mat.Dense, beta, alpha float64, x []float64) error {
	defer w.release(w.mark())
	n, m := len(values), &w.merging
	v := denseResult(vectors, n, n)
	m.d, m.z, m.side, m.split = w.floats.Take(n), w.floats.Take(n), w.ints.Take(n), n
	w.k.MulVec(m.z, v.T(), x)
	if err := w.checkUpdate(beta, alpha, x); err != nil {
		return err
	}
	unit := binade(w.set.MaxAbs(m.z))
	if math.IsNaN(w.set.MaxAbs(values) + w.set.MaxAbs(m.z)) {
		return notFinite.err()
	}
	// It is a merge with one half, of the matrix or of its negative, so that ρ ≥ 0.
	sign := math.Copysign(1, alpha)
	w.set.Scale(m.d, sign*beta, values)
	w.set.Scale(m.z, 1/unit, m.z)
	square := w.set.Dot(m.z, m.z)
	w.set.Scale(m.z, 1/math.Sqrt(cmp.Or(square, 1)), m.z)
	if m.rho = math.Abs(alpha) * unit * unit * square; !(m.rho+w.set.MaxAbs(m.d) <= math.MaxFloat64) {
		return updateError(ErrOverflow)
	}
	rows, sorted := w.temp(n, n), w.ints.Take(n)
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
