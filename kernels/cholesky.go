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
func (w *Workspace) choleskyPacked(u, a Matrix) bool {
	defer w.floats.Release(w.floats.Mark())
	s, n := w.set, a.rows
	mr, nr := s.MR, s.NR
	panels := ceilDiv(n, nr)
	start := func(p int) int { return nr * nr * p * (p + 1) / 2 } // panel p has (p+1)·NR rows
	packed, block := w.floats.Take(start(panels)), w.floats.Take(mr*mr)
	clear(packed[start(panels-1):])
	for p := range panels {
		s.Copy(packed[start(p):], nr, a.data[p*nr:], a.stride, min(n, (p+1)*nr), min(nr, n-p*nr))
	}
	for i := 0; i < n; i += mr {
		m, first, skip := min(mr, n-i), i/nr, i%nr
		own := packed[start(first):]
		above, diagonal := own[skip:], own[i*nr+skip:]
		s.Tile(i, above, 1, nr, above, diagonal, nr, -1, 1, m, min(nr-skip, n-i), 0)
		for p := first + 1; p < panels && i > 0; p++ {
			panel := packed[start(p):]
			s.Tile(i, above, 1, nr, panel, panel[i*nr:], nr, -1, 1, m, min(nr, n-p*nr), -mr)
		}
		var pivots [micro.MaxLanes]float64
		if !factorBlock(block, pivots[:m], diagonal, nr) {
			return false
		}
		for p := first; p < panels; p++ {
			s.Solve(m, block, packed[start(p):], i*nr, nr)
		}
		for k, pivot := range pivots[:m] {
			diagonal[k*nr+k] = pivot
		}
	}
	for p := range panels {
		j, panel := p*nr, packed[start(p):]
		width := min(nr, n-j)
		s.Copy(u.data[j:], u.stride, panel, nr, j, width)
		for k := range width {
			copy(u.data[(j+k)*u.stride+j:][k:width], panel[(j+k)*nr+k:])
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
