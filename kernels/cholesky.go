package kernels

import (
	"math"

	"github.com/spdkit/spdkit/internal/micro"
)

// packedCholesky is the largest order factored in one piece: the block that a
// step reads, a quarter of the matrix at most, should stay in L2.
const packedCholesky = 512

// Cholesky sets the upper triangle of u, which may be a, to the U of A = Uᵀ·U, and
// reports whether every pivot was positive; if not, that triangle is garbage.
// A singular matrix can pass by rounding: package linalg checks for that.
func (w *Workspace) Cholesky(u, a Matrix) bool {
	w.ready()
	n := a.rows
	u.mustTake(n, n)
	a.mustTake(n, n)
	switch {
	case n == 0:
		return true
	case n <= packedCholesky && w.set.Library == nil:
		return w.choleskyPacked(u, a)
	}
	for i := 0; i < n && &u.data[0] != &a.data[0]; i++ {
		copy(u.Row(i)[i:], a.Row(i)[i:])
	}
	if w.set.Library != nil {
		return w.set.Library.Cholesky(n, u.operand())
	}
	h := roundUp(n/2, w.set.NR)
	top, right, rest := u.Slice(0, h, 0, h), u.Slice(0, h, h, n), u.Slice(h, n, h, n)
	if !w.Cholesky(top, top) {
		return false
	}
	w.Solve(right, top.Upper().T())
	w.SymRankK(rest, -1, right.T(), 1)
	return w.Cholesky(rest, rest)
}

// choleskyPacked works on a copy held as packed panels, which serves as all
// three operands of the tile kernel. Each step finishes MR rows of U: it
// subtracts the rows above, factors the diagonal block, and substitutes.
// The first panel is the narrow one, since it has the fewest rows.
func (w *Workspace) choleskyPacked(u, a Matrix) bool {
	defer w.floats.Release(w.floats.Mark())
	s, n := w.set, a.rows
	mr, nr := s.MR, s.NR
	panels := ceilDiv(n, nr)
	pad := panels*nr - n
	start := func(p int) int { return nr * nr * p * (p + 1) / 2 } // panel p has room for (p+1)·NR rows
	packed, block := w.floats.Take(start(panels)), w.floats.Take(mr*mr)
	clear(packed[:start(1)])
	for p := range panels {
		lo, hi := max(p*nr-pad, 0), (p+1)*nr-pad
		s.Copy(packed[start(p)+nr-(hi-lo):], nr, a.data[lo:], a.stride, hi, hi-lo)
	}
	for i, m := 0, 0; i < n; i += m {
		first, skip := (i+pad)/nr, (i+pad)%nr
		m = mr - skip%mr
		own := packed[start(first):]
		above, diagonal := own[skip:], own[i*nr+skip:]
		if i > 0 {
			s.Tile(i, above, 1, nr, above, diagonal, nr, -1, 1, m, nr-skip, 0)
			for p := first + 1; p < panels; p++ {
				panel := packed[start(p):]
				s.Tile(i, above, 1, nr, panel, panel[i*nr:], nr, -1, 1, m, nr, -mr)
			}
		}
		var pivots [micro.MaxLanes]float64
		if !factorBlock(block, pivots[:m], diagonal, nr) {
			return false
		}
		for p := first; p < panels; p++ {
			s.Solve(m, block, packed[start(p):], i*nr, nr)
		}
		// Solve rounds the diagonal block in its own way, and a small pivot magnifies the difference.
		// U must hold the very numbers that the rest of its rows were solved with.
		for k, pivot := range pivots[:m] {
			for j, x := range block[k*m:][:k] {
				diagonal[j*nr+k] = x
			}
			diagonal[k*nr+k] = pivot
		}
	}
	for p := range panels {
		lo, hi := max(p*nr-pad, 0), (p+1)*nr-pad
		panel := packed[start(p)+nr-(hi-lo):]
		s.Copy(u.data[lo:], u.stride, panel, nr, lo, hi-lo)
		for i := lo; i < hi; i++ {
			copy(u.data[i*u.stride:][i:hi], panel[i*nr+i-lo:])
		}
	}
	return true
}

// factorBlock stores in l the lower factor of the block in a's upper triangle,
// with reciprocals on the diagonal, and the diagonal itself in pivots.
func factorBlock(l, pivots, a []float64, ld int) bool {
	m := len(pivots)
	for j := range m {
		lj := l[j*m:][:j]
		pivot := a[j*ld+j]
		for _, x := range lj {
			pivot -= x * x
		}
		if !(pivot > 0) {
			return false
		}
		pivots[j] = math.Sqrt(pivot)
		inverse := 1 / pivots[j]
		l[j*m+j] = inverse
		for i := j + 1; i < m; i++ {
			li, sum := l[i*m:][:j+1], a[j*ld+i]
			for p, x := range lj {
				sum -= x * li[p]
			}
			li[j] = sum * inverse
		}
	}
	return true
}
