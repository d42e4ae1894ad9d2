package kernels

// threadedWork is the number of multiply-adds from which a second thread repays
// its waking.
const threadedWork = 1 << 21

// Mul sets C = α·A·B + β·C. A and B may be transposed or triangular, and the
// zeros of a triangle are skipped. If c is an Upper view, only that triangle is
// computed. With β = 0, C is not read.
func (w *Workspace) Mul(c Matrix, alpha float64, a, b Matrix, beta float64) {
	need(a.cols == b.rows)
	c.mustTake(a.rows, b.cols)
	m, n, k := c.rows, c.cols, a.cols
	switch {
	case m == 0 || n == 0:
		return
	case k == 0:
		w.scaleMatrix(c, beta)
		return
	case w.set.Library != nil:
		w.libraryMul(c, alpha, a, b, beta)
		return
	}
	s, p := w.set, &w.product
	p.a, p.b, p.c, p.alpha, p.beta = a, b, c, alpha, beta
	p.depth, p.width, p.height, p.rowBlocks = k, n, m, 1
	if k > s.KC {
		p.depth = ceilDiv(k, ceilDiv(k, s.KC))
	}
	threaded := w.Workers() > 1 && float64(m)*float64(n)*float64(k) >= threadedWork
	if !threaded && p.depth*n <= s.Packed {
		p.Run(w, 0)
	} else {
		p.divide(w, threaded)
	}
	p.a.data, p.b.data, p.c.data = nil, nil, nil
}

// product is a Mul in progress, cut into height×width blocks of C. Each block
// packs its own part of B and reads A in place, so threads share nothing, and
// an element's sum is ordered by depth alone.
type product struct {
	a, b, c              Matrix
	alpha, beta          float64
	depth, width, height int
	rowBlocks            int
}

func (p *product) divide(w *Workspace, threaded bool) {
	s, m, n := w.set, p.c.rows, p.c.cols
	panels := ceilDiv(n, s.NR)
	blocks := ceilDiv(panels, max(1, s.Packed/(p.depth*s.NR)))
	if threaded {
		// Blocks of a triangle differ in cost, so it takes more to even out.
		want := w.Workers()
		if p.c.part != whole || p.b.part != whole {
			want *= 2
		}
		if panels >= 3*want {
			blocks = roundUp(blocks, want)
		} else {
			p.height = roundUp(ceilDiv(m, want), s.MR)
			p.rowBlocks = ceilDiv(m, p.height)
		}
	}
	p.width = ceilDiv(panels, blocks) * s.NR
	pieces := ceilDiv(n, p.width) * p.rowBlocks
	if threaded {
		w.Parallel(pieces, p)
		return
	}
	for i := range pieces {
		p.Run(w, i)
	}
}

// Run computes one block. The rightmost come first: in an upper triangle they
// are the largest.
func (p *product) Run(w *Workspace, piece int) {
	s := w.set
	i0, j0 := 0, 0
	if p.width < p.c.cols || p.rowBlocks > 1 {
		i0 = piece % p.rowBlocks * p.height
		j0 = ((p.c.cols-1)/p.width - piece/p.rowBlocks) * p.width
	}
	i1, j1 := min(i0+p.height, p.c.rows), min(j0+p.width, p.c.cols)
	if p.c.part == upper {
		i1 = min(i1, j1)
	}
	mark := w.floats.Mark()
	panels := w.floats.Take(p.depth * (p.width + s.NR))
	rows := w.floats.Take(s.MC * (p.depth + 8))
	beta := p.beta
	for k0 := 0; k0 < p.a.cols && i0 < i1; k0 += p.depth {
		k1 := min(k0+p.depth, p.a.cols)
		for j := j0; j < j1; j += s.NR {
			n := min(s.NR, j1-j)
			if lo, hi := clip(k0, k1, -p.b.part, j, j+n); lo < hi {
				w.copyBlock(panels[(j-j0)*p.depth+(lo-k0)*s.NR:], s.NR, &p.b, lo, j, hi-lo, n)
			}
		}
		for i := i0; i < i1; i += s.MC {
			p.strip(w, rows, panels, i, min(i+s.MC, i1), j0, j1, k0, k1, beta)
		}
		beta = 1
	}
	w.floats.Release(mark)
}

// clip narrows the columns k0 to k1−1 to those in which rows i0 to i1−1 of a
// matrix of part p have an element.
func clip(k0, k1 int, p part, i0, i1 int) (lo, hi int) {
	switch p {
	case upper:
		return max(k0, i0), k1
	case lower:
		return k0, min(k1, i1)
	}
	return k0, k1
}

// strip multiplies rows i0 to i1−1 of A by the packed panels.
func (p *product) strip(w *Workspace, buffer, panels []float64, i0, i1, j0, j1, k0, k1 int, beta float64) {
	s := w.set
	aLo, aHi := clip(k0, k1, p.a.part, i0, i1)
	var a []float64
	rsa, csa := p.a.steps()
	switch {
	case aLo >= aHi:
	case p.a.trans && (p.a.part != whole || csa > 64):
		// Columns far apart would miss the cache at every step.
		t := p.a.T()
		a, csa = buffer, s.MC
		w.copyBlock(a, csa, &t, aLo, i0, aHi-aLo, i1-i0)
	case p.a.part != whole:
		a, rsa = buffer, roundUp(aHi-aLo, 8)
		w.copyBlock(a, rsa, &p.a, i0, aLo, i1-i0, aHi-aLo)
	default:
		a = p.a.from(i0, aLo)
	}
	for j := j0; j < j1; j += s.NR {
		n := min(s.NR, j1-j)
		bLo, bHi := clip(k0, k1, -p.b.part, j, j+n)
		panel := panels[(j-j0)*p.depth:]
		for i := i0; i < i1; i += s.MR {
			m, skip, diag := min(s.MR, i1-i), 0, -s.MR
			if p.c.part == upper && i >= j {
				if skip, diag = i-j, 0; skip >= n {
					break
				}
			}
			c := p.c.data[i*p.c.stride+j+skip:]
			if lo, hi := clip(bLo, bHi, p.a.part, i, i+m); lo < hi {
				s.Tile(hi-lo, a[(i-i0)*rsa+(lo-aLo)*csa:], rsa, csa, panel[(lo-k0)*s.NR+skip:], c, p.c.stride, p.alpha, beta, m, n-skip, diag)
			} else if beta != 1 {
				s.Tile(0, nil, 0, 0, nil, c, p.c.stride, p.alpha, beta, m, n-skip, diag)
			}
		}
	}
}

// scaleMatrix sets C = β·C, without reading C if β is 0.
func (w *Workspace) scaleMatrix(c Matrix, beta float64) {
	for i := range c.rows {
		lo, hi := c.part.span(i, c.cols)
		if row := c.Row(i)[lo:hi]; beta == 0 {
			clear(row)
		} else {
			w.set.Scale(row, beta, row)
		}
	}
}
