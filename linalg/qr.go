package linalg

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/micro"
)

// QR computes the thin factorisation A = Q·R of an m×n matrix. With k = min(m, n),
// Q is m×k with orthonormal columns, even if A is rank deficient, and R is k×n,
// upper triangular, with no negative diagonal entry. q or r may be nil, or a.
func (w *Workspace) QR(q, r *mat.Dense, a mat.Matrix) error {
	defer w.release(w.mark())
	m, n := a.Dims()
	k := min(m, n)
	f, bad := w.factorRows(w.general(a).T())
	if bad != nil {
		return bad.err()
	}
	basis := w.temp(k, m)
	for i := range k {
		clear(basis.Row(i))
		sign := math.Copysign(1, f.l.Row(i)[i])
		basis.Row(i)[i] = sign
		for j := i; j < n; j++ {
			f.l.Row(j)[i] *= sign
		}
	}
	if r != nil {
		w.k.Copy(denseResult(r, k, n), f.l.T())
	}
	if q != nil {
		w.applyReflectors(basis, f.v, f.y)
		w.k.Copy(denseResult(q, m, k), basis.T())
	}
	return nil
}

// rowFactors is X = [L 0]·H_last···H₀: row i of L holds the coordinates of row i
// of X in an orthonormal basis, which the reflectors (v, y) stand for.
type rowFactors struct{ l, v, y view }

// factorRows borrows the Householder factorisation of x's rows. Within a block
// the reflectors are applied one by one, and to the later rows all at once.
func (w *Workspace) factorRows(x view) (f rowFactors, bad *flaw) {
	rows, cols := x.Dims()
	s, k := w.set, min(rows, cols)
	a := w.temp(rows, cols)
	w.k.Copy(a, x)
	// Each row is scaled by itself, so that a short one is not taken for zero.
	scales := w.floats.Take(rows)
	for i := range rows {
		most := s.MaxAbs(a.Row(i))
		if math.IsNaN(most) {
			return f, notFinite
		}
		scales[i] = binade(most)
		s.Scale(a.Row(i), 1/scales[i], a.Row(i))
	}
	f = rowFactors{l: w.temp(rows, k), v: a.Slice(0, k, 0, cols), y: w.temp(k, cols)}
	for b, start := 0, 0; start < k; b, start = b+1, start+w.limits.reflectors {
		end := min(start+w.limits.reflectors, k)
		for i := start; i < end; i++ {
			row, l := a.Row(i), f.l.Row(i)
			beta, tau := micro.Reflector(row[i:], s.Dot, s.Scale)
			copy(l, row[:i])
			l[i] = beta
			clear(l[i+1:])
			clear(row[start:i])
			if tau == 0 {
				row[i] = 0
			}
			u := row[i&^7:] // from a cache line on
			for j := i + 1; j < end; j++ {
				other := a.Row(j)[i&^7:]
				s.Axpy(other, -tau*s.Dot(other, u), u)
			}
		}
		v, y := w.block(f.v, b), w.block(f.y, b)
		w.prepareBlock(y, v)
		w.reflect(a.Slice(end, rows, start, cols), y, v) // the transposed block
	}
	for i := range rows {
		if i >= k {
			copy(f.l.Row(i), a.Row(i))
		}
		s.Scale(f.l.Row(i), scales[i], f.l.Row(i))
	}
	if math.IsNaN(w.largest(f.l, false)) {
		return f, overflow
	}
	return f, nil
}

// orthonormalize borrows X = L·U⁻ᵀ·Q, for a lower triangular L and orthonormal rows U⁻ᵀ·Q, from
// two Cholesky factors of inner products, which is quicker than reflectors. The first leaves
// the rows of Q nearly orthonormal, and the second mends what is left. It fails if the rows
// of X are close to dependent.
func (w *Workspace) orthonormalize(x view) (l, q, u view, ok bool) {
	rows, cols := x.Dims()
	if rows > cols {
		return l, q, u, false
	}
	first, u := w.temp(rows, rows), w.temp(rows, rows)
	w.k.SymRankK(first, 1, x, 0)
	if d := w.diagonalOf(first); !(d.low > 0x1p-800 && d.high < 0x1p800) || !w.k.Cholesky(first, first) {
		return l, q, u, false
	}
	l, q = w.temp(rows, rows), w.temp(rows, cols)
	w.k.Copy(q, x)
	w.k.Solve(q, first.Upper().T())
	w.k.SymRankK(u, 1, q, 0)
	addToDiagonal(u, -1)
	gap := w.largest(u, true)
	if addToDiagonal(u, 1); !(gap*float64(rows) < 0.01) || !w.k.Cholesky(u, u) {
		return l, q, u, false
	}
	w.k.Mul(l, 1, first.Upper().T(), u.Upper().T(), 0)
	return l, q, u.Upper(), true
}
