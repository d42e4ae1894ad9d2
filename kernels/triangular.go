package kernels

import "github.com/spdkit/spdkit/internal/micro"

// Solve sets B = T⁻¹·B, where t is a square Upper or Lower view, or the
// transpose of one. If both are Lower views, b's zeros must be stored, and are skipped.
func (w *Workspace) Solve(b, t Matrix) {
	w.ready()
	bIsLower := b.part == lower && t.part == lower
	if bIsLower {
		b.part = whole
	}
	b.mustTake(t.rows, b.cols)
	w.solve(b, t, bIsLower)
}

// InvertLower sets X = L⁻¹, zeros included, where l is a square Lower view or
// the transpose of an Upper one.
func (w *Workspace) InvertLower(x, l Matrix) {
	w.ready()
	x.mustTake(l.rows, l.rows)
	need(l.part == lower)
	for i := range x.rows {
		clear(x.Row(i))
		x.Row(i)[i] = 1
	}
	w.solve(x, l, true)
}

// SolveVec sets x = T⁻¹·x, with t as in Solve.
func (w *Workspace) SolveVec(x []float64, t Matrix) {
	w.ready()
	n := len(x)
	need(t.rows == n && t.cols == n && t.part != whole)
	for step := range n {
		// The known elements are those before i in a lower triangle.
		i, lo, hi := step, 0, step
		if t.part == upper {
			i, lo, hi = n-1-step, n-step, n
		}
		stored := t.data[i*t.stride:][:n]
		if !t.trans {
			x[i] = (x[i] - w.set.Dot(stored[lo:hi], x[lo:hi])) / stored[i]
			continue
		}
		if lo, hi = i+1, n; t.part == upper {
			lo, hi = 0, i
		}
		x[i] /= stored[i]
		w.set.Axpy(x[lo:hi], -x[i], stored[lo:hi])
	}
}

func (w *Workspace) solve(b, t Matrix, bIsLower bool) {
	need(t.rows == t.cols && t.part != whole)
	m, s := t.rows, w.set
	if m == 0 || b.cols == 0 {
		return
	}
	if s.Library != nil {
		s.Library.Solve(m, b.cols, b.operand(), t.operand(), (t.part == lower) != t.trans)
		return
	}
	defer w.floats.Release(w.floats.Mark())
	if t.trans && t.stride > 64 && b.cols > s.NR {
		// Every panel reads all of T, which is quicker along its rows.
		rows := w.temp(m, m)
		w.Copy(rows, t)
		rows.part = t.part
		t = rows
	}
	p := &w.solving
	*p = substitution{b: b, t: t, bIsLower: bIsLower, blocks: w.floats.Take(roundUp(m, s.MR) * s.MR)}
	for i := 0; i < m; i += s.MR {
		p.diagonalBlock(p.blocks[i*s.MR:], i, min(s.MR, m-i))
	}
	if panels := ceilDiv(b.cols, s.NR); float64(m)*float64(m)*float64(b.cols) >= 2*threadedWork {
		w.Parallel(panels, p)
	} else {
		for i := range panels {
			p.Run(w, i)
		}
	}
	*p = substitution{}
}

// substitution is a Solve in progress. Each piece is one packed panel of B.
type substitution struct {
	b, t     Matrix
	blocks   []float64 // the diagonal blocks of T, as Set.Solve takes them
	bIsLower bool      // and so is the result: the zeros are skipped
}

// diagonalBlock stores the m×m block at (i0, i0) in the order of substitution,
// which is backwards in an upper triangle.
func (p *substitution) diagonalBlock(dst []float64, i0, m int) {
	first, step := i0, 1
	if p.t.part == upper {
		first, step = i0+m-1, -1
	}
	for i := range m {
		for j := range i + 1 {
			dst[i*m+j] = p.t.from(first+i*step, first+j*step)[0]
		}
		dst[i*m+i] = 1 / dst[i*m+i]
	}
}

func (p *substitution) Run(w *Workspace, piece int) {
	s, rows := w.set, p.b.rows
	j, top := piece*s.NR, 0
	n := min(s.NR, p.b.cols-j)
	if p.bIsLower {
		top = j
	}
	mark := w.floats.Mark()
	panel := w.floats.Take(rows * s.NR)
	if n < s.NR {
		clear(panel)
	}
	s.Copy(panel[top*s.NR:], s.NR, p.b.from(top, j), p.b.stride, rows-top, n)
	if p.t.part == lower {
		for i := top; i < rows; i += s.MR {
			m := min(s.MR, rows-i)
			p.eliminate(s, panel, i, m, n, top, i)
			s.Solve(m, p.blocks[i*s.MR:], panel, i*s.NR, s.NR)
		}
	} else {
		for i := (rows - 1) / s.MR * s.MR; i >= 0; i -= s.MR {
			m := min(s.MR, rows-i)
			p.eliminate(s, panel, i, m, n, i+m, rows)
			s.Solve(m, p.blocks[i*s.MR:], panel, (i+m-1)*s.NR, -s.NR)
		}
	}
	s.Copy(p.b.from(top, j), p.b.stride, panel[top*s.NR:], s.NR, rows-top, n)
	w.floats.Release(mark)
}

// eliminate subtracts the solved rows lo to hi−1 from the m rows at i.
func (p *substitution) eliminate(s *micro.Set, panel []float64, i, m, n, lo, hi int) {
	if lo < hi {
		rsa, csa := p.t.steps()
		s.Tile(hi-lo, p.t.from(i, lo), rsa, csa, panel[lo*s.NR:], panel[i*s.NR:], s.NR, -1, 1, m, n, -s.MR)
	}
}
