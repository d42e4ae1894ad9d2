package linalg

import (
	"context"
	"math"
	"slices"
)

// domain is the set of matrices that a function takes. Membership is judged on the
// matrix scaled to a unit diagonal, C = D⁻¹·A·D⁻¹, so that the units of the rows do
// not matter. Most matrices are far enough from the border to tell without forming C.
type domain int

const (
	anySymmetric domain = iota
	semidefinite
	definite
	// exponents is any symmetric matrix too, for Exp: there it is the differences
	// on the diagonal, not the ratios, that make the result badly scaled.
	exponents
	// normwise is any symmetric matrix, with no care for its small eigenvalues.
	normwise
)

func (dom domain) restricted() bool { return dom == semidefinite || dom == definite }

// Check returns the error that ApplyAll would give for the matrices of c that f does
// not take, at a fraction of the cost. With Log it tests for positive definite
// matrices, and with Sqrt for semidefinite ones.
func (w *Workspace) Check(ctx context.Context, f Func, c Collection) error {
	w.ready()
	b, ok := c.(*Batch)
	if !ok {
		return w.Each(ctx, c.Len(), func(w *Workspace, i int) error {
			defer w.release(w.mark())
			low := c.(LowRanks)[i]
			need(low.SymmetricDim() == c.Dim())
			return w.admitLowRank(w.lowRankValues(low), f.domain(), c.Dim()).err()
		})
	}
	within := f.domain()
	inLanes := within.restricted() && w.suitsLanes(b.n, b.d, w.limits.lanes)
	return w.run(ctx, inLanes, job{src: b, within: within, inLanes: checkInLanes, alone: func(w *Workspace, b *job, i int) *flaw {
		return w.admit(b.within, b.src.precision, b.src.view(i))
	}})
}

// admit tests one matrix for a domain.
func (w *Workspace) admit(dom domain, p Precision, a view) *flaw {
	defer w.release(w.mark())
	if dom == definite {
		_, f := w.factor(p, a)
		return f
	}
	if math.IsNaN(w.largest(a, true)) {
		return notFinite
	}
	if dom != semidefinite {
		return nil
	}
	// C + τ·I has a Cholesky factor if no eigenvalue of C is below −τ.
	n := order(a)
	lifted, lift := w.temp(n, n), p.lift(n)
	w.k.Copy(lifted, a)
	for i := range n {
		lifted.Row(i)[i] *= lift
	}
	if w.k.Cholesky(lifted, lifted) {
		return nil
	}
	_, f := w.nullity(dom, p, a)
	return f
}

// diagonal summarises the diagonal of a matrix.
type diagonal struct {
	least, most float64 // magnitudes; the least that is not zero
	low, high   float64 // with their signs
}

// diagonalOf takes the n entries x[0], x[step], …
func diagonalOf(x []float64, n, step int) diagonal {
	d := diagonal{least: math.Inf(1), low: x[0], high: x[0]}
	for i := range n {
		v := x[i*step]
		if v < d.low {
			d.low = v
		} else if v > d.high {
			d.high = v
		}
		if v = math.Abs(v); v < d.least && v != 0 {
			d.least = v
		}
	}
	d.most = max(d.high, -d.low)
	return d
}

func (w *Workspace) diagonalOf(a view) diagonal {
	defer w.release(w.mark())
	x := w.floats.Take(order(a))
	for i := range x {
		x[i] = a.Row(i)[i]
	}
	return diagonalOf(x, len(x), 1)
}

// gradedRatio is the ratio on the diagonal beyond which a reduction by reflectors,
// which errs by ε·‖A‖, would leave the small rows fewer than ten digits.
const gradedRatio = 0x1p18

// graded reports whether a matrix, or for exponents its exponential, is badly scaled.
func (d diagonal) graded(dom domain) bool {
	if dom == exponents {
		return d.high-d.low > 18*math.Ln2
	}
	return dom != normwise && d.most > gradedRatio*d.least
}

// settles reports whether the eigenvalues values[0], values[step], … of an n×n matrix
// that is not graded show it to be in the domain. If so, it has made zero those that
// are rounding noise.
func (dom domain) settles(values []float64, step, n int, p Precision, d diagonal) bool {
	if !dom.restricted() {
		return true
	}
	s := spreadOf(values, step, n, p)
	if s.least > p.ceiling(n)*d.most { // λ_min(C) ≥ λ_min(A)/max aᵢᵢ
		return true
	}
	// On an even diagonal, the noise of the whole matrix is noise in every row.
	even := 1024.0
	if p != Float64 {
		even = 16
	}
	if dom == definite || !(d.most <= even*d.low) || !s.semidefinite() {
		return false
	}
	for i := 0; i < len(values); i += step {
		if values[i] <= s.noise {
			values[i] = 0
		}
	}
	return true
}

// nullity returns how many eigenvalues of a are rounding noise, if it is in the
// restricted domain.
func (w *Workspace) nullity(dom domain, p Precision, a view) (count int, f *flaw) {
	defer w.release(w.mark())
	if f := w.screen(dom, a); f != nil {
		return 0, f
	}
	n := order(a)
	c, rank := w.temp(n, n), w.ints.Take(n)
	for i := range rank {
		rank[i] = i
	}
	w.unitDiagonal(c, a, rank)
	values, _, f := w.decompose(c, false)
	if f != nil { // an entry of C overflowed, where none may pass 1
		return 0, w.negativeEigenvalue(a)
	}
	noise, f := w.judge(dom, p, values)
	for _, v := range values {
		if v <= noise {
			count++
		}
	}
	return count, f
}

// judge tests the eigenvalues of C, and returns the size of their noise.
func (w *Workspace) judge(dom domain, p Precision, values []float64) (noise float64, f *flaw) {
	switch s := spreadOf(values, 1, len(values), p); {
	case dom.restricted() && !s.semidefinite():
		return 0, w.notDefinite(flaw{symptom: indefinite, least: s.least, most: s.most})
	case dom == definite && s.least <= s.noise:
		return 0, w.notDefinite(flaw{symptom: singular, least: s.least, most: s.most, precision: p})
	default:
		return s.noise, nil
	}
}

// screen refuses what the diagonal rules out of a restricted domain, and any matrix
// that is not finite.
func (w *Workspace) screen(dom domain, a view) *flaw {
	most, n := w.largest(a, true), order(a)
	switch {
	case math.IsNaN(most):
		return notFinite
	case !dom.restricted():
		return nil
	case most == 0 && dom == definite:
		return zeroMatrix
	}
	for i := range n {
		entry := a.Row(i)[i]
		if entry > 0 {
			continue
		}
		flat := w.set.MaxAbs(a.Row(i)[i:]) == 0
		for j := range i {
			flat = flat && a.Row(j)[i] == 0
		}
		switch {
		case flat && dom == semidefinite:
		case flat || entry < 0:
			return w.notDefinite(flaw{symptom: badEntry, row: i, least: entry})
		case w.diagonalOf(a).most == 0:
			return w.notDefinite(flaw{symptom: zeroDiagonal})
		default:
			return w.negativeEigenvalue(a)
		}
	}
	return nil
}

// negativeEigenvalue words the flaw of a matrix that is known to have one, but
// cannot be scaled to a unit diagonal.
func (w *Workspace) negativeEigenvalue(a view) *flaw {
	defer w.release(w.mark())
	values, _, f := w.decompose(a, false)
	if f != nil {
		return f
	}
	return w.notDefinite(flaw{symptom: negative, least: slices.Min(values), most: slices.Max(values)})
}

// unitDiagonal sets the upper triangle of c to that of C, with its rows and columns
// in the order rank, and borrows the diagonal of D in that order. A zero on the
// diagonal of a gives an infinite entry of C wherever that row is not zero.
func (w *Workspace) unitDiagonal(c, a view, rank []int) (roots []float64) {
	roots = w.floats.Take(len(rank))
	for i, p := range rank {
		roots[i] = math.Sqrt(math.Abs(a.Row(p)[p]))
	}
	for i, p := range rank {
		row := c.Row(i)
		for j := i; j < len(rank); j++ {
			if row[j] = a.Row(min(p, rank[j]))[max(p, rank[j])]; row[j] != 0 {
				row[j] = row[j] / roots[i] / roots[j]
			}
		}
	}
	return roots
}
