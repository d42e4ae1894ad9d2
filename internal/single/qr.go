package single

import (
	"math"

	"github.com/spdkit/spdkit/internal/micro"
)

// QR stores the thin factorisation A = Q·R, where R has no negative diagonal entry. An empty view is not wanted.
func (w *Workspace) QR(q, r, a view) *Flaw {
	defer w.Release(w.Mark())
	m, n := a.Dims()
	k := min(m, n)
	f, bad := w.factorRows(a.T())
	if bad != nil {
		return bad
	}
	basis := w.Temp(k, m)
	for i := range k {
		clear(basis.Row(i))
		sign := math.Copysign(1, f.l.Row(i)[i])
		basis.Row(i)[i] = sign
		for j := i; j < n; j++ {
			f.l.Row(j)[i] *= sign
		}
	}
	if order(r) > 0 {
		w.k.Copy(r, f.l.T())
	}
	if order(q) > 0 {
		w.applyReflectors(basis, f.v, f.y)
		w.k.Copy(q, basis.T())
	}
	return nil
}

// rowFactors is X = [L 0]·H_last···H₀: row i of L holds the coordinates of row i
// of X in an orthonormal basis, which the reflectors (v, y) stand for.
type rowFactors struct{ l, v, y view }

// factorRows borrows the Householder factorisation of x's rows. Within a block
// the reflectors are applied one by one, and to the later rows all at once.
func (w *Workspace) factorRows(x view) (f rowFactors, bad *Flaw) {
	rows, cols := x.Dims()
	s, k := w.set, min(rows, cols)
	a := w.Temp(rows, cols)
	w.k.Copy(a, x)
	// Each row is scaled by itself, so that a short one is not taken for zero.
	scales := w.floats.Take(rows)
	for i := range rows {
		most := s.MaxAbs(a.Row(i))
		if math.IsNaN(most) {
			return f, NotFinite
		}
		scales[i] = Binade(most)
		s.Scale(a.Row(i), 1/scales[i], a.Row(i))
	}
	f = rowFactors{l: w.Temp(rows, k), v: a.Slice(0, k, 0, cols), y: w.Temp(k, cols)}
	for b, start := 0, 0; start < k; b, start = b+1, start+w.limits.Reflectors {
		end := min(start+w.limits.Reflectors, k)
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
		v, y := block(f.v, b, w.limits.Reflectors), block(f.y, b, w.limits.Reflectors)
		w.prepareBlock(y, v)
		w.reflect(a.Slice(end, rows, start, cols), y, v) // the transposed block
	}
	for i := range rows {
		if i >= k {
			copy(f.l.Row(i), a.Row(i))
		}
		s.Scale(f.l.Row(i), scales[i], f.l.Row(i))
	}
	if math.IsNaN(w.Largest(f.l, false)) {
		return f, Overflow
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
	first, u := w.Temp(rows, rows), w.Temp(rows, rows)
	w.k.SymRankK(first, 1, x, 0)
	if d := w.summary(first); !(d.Low > 0x1p-800 && d.High < 0x1p800) || !w.k.Cholesky(first, first) {
		return l, q, u, false
	}
	l, q = w.Temp(rows, rows), w.Temp(rows, cols)
	w.k.Copy(q, x)
	w.k.Solve(q, first.Upper().T())
	w.k.SymRankK(u, 1, q, 0)
	AddToDiagonal(u, -1)
	gap := w.Largest(u, true)
	if AddToDiagonal(u, 1); !(gap*float64(rows) < 0.01) || !w.k.Cholesky(u, u) {
		return l, q, u, false
	}
	w.k.Mul(l, 1, first.Upper().T(), u.Upper().T(), 0)
	return l, q, u.Upper(), true
}

// Compress writes Σₖ weightsₖ·vₖ·vₖᵀ, over the rows of v, as a like sum over the orthonormal rows of
// basis, whose weights it stores in ascending order.
func (w *Workspace) Compress(ascending []float64, basis view, weights []float64, v view) *Flaw {
	defer w.Release(w.Mark())
	r := len(ascending)
	l, q, last, quick := w.orthonormalize(v)
	var f rowFactors
	if !quick {
		var bad *Flaw
		if f, bad = w.factorRows(v); bad != nil {
			return bad
		}
		l = f.l
	}
	// In the basis of the factorisation the sum is the small Lᵀ·diag(weights)·L.
	small, turn := w.Temp(r, r), w.Temp(r, r)
	w.Compose(small, weights, l)
	values, z, bad := w.Decompose(small, true)
	if bad == NotFinite {
		return Overflow
	} else if bad != nil {
		return bad
	}
	w.sortEigen(ascending, turn, values, z)
	if quick {
		w.k.Solve(turn, last)
		w.k.Mul(basis, 1, turn.T(), q, 0)
	} else {
		w.k.Copy(basis.Slice(0, r, 0, r), turn.T())
		w.applyReflectors(basis, f.v, f.y)
	}
	return nil
}
