package kernels

// threadedWork is the number of multiply-adds from which a second thread repays
// its waking.
const threadedWork = 1 << 21

// Mul sets C = α·A·B + β·C. A and B may be transposed or triangular, and the
// zeros of a triangle are skipped. If c is an Upper view, only that triangle is
// computed. With β = 0, C is not read.
func (w *Workspace) Mul(c Matrix, alpha float64, a, b Matrix, beta float64) {
	w.ready()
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
	if p.depth = k; k > s.KC {
		p.depth = ceilDiv(k, ceilDiv(k, s.KC))
	}
	threaded := w.Workers() > 1 && float64(m)*float64(n)*float64(k) >= threadedWork
	if pieces := p.divide(w, threaded); threaded {
		w.Parallel(pieces, p)
	} else {
		for i := range pieces {
			p.Run(w, i)
		}
	}
	p.a.data, p.b.data, p.c.data = nil, nil, nil
}

// product is a Mul in progress, cut into blocks of C. Each block packs its own
// part of B and reads A in place, so threads share nothing, and an element's sum
// is ordered by depth alone.
type product struct {
	a, b, c           Matrix
	alpha, beta       float64
	depth, widest     int // of a block's packed panels
	height, rowBlocks int
	cuts              []int // the columns between blocks, in the order of the work
}

// narrowest is the fewest columns that repay a pass over A.
const narrowest = 24

// divide cuts C into blocks and returns their number. The dearest columns of a
// triangle come first, and for threads the blocks shrink, so that all finish together.
func (p *product) divide(w *Workspace, threaded bool) int {
	s, m, n := w.set, p.c.rows, p.c.cols
	p.height, p.rowBlocks, p.widest = m, 1, min(n, max(s.Packed/p.depth, narrowest))
	if !threaded && p.depth*n <= s.Packed {
		p.cuts = append(p.cuts[:0], 0, n)
		return 1
	}
	panels, widest, shares := ceilDiv(n, s.NR), max(1, s.Packed/(p.depth*s.NR)), 1
	switch workers := w.Workers(); {
	case !threaded:
	case n >= 4*workers*narrowest:
		shares = workers + 1
	default:
		if p.c.part != whole || p.a.part != whole {
			workers *= 2
		}
		p.height = roundUp(ceilDiv(m, workers), s.MR)
		p.rowBlocks = ceilDiv(m, p.height)
	}
	p.cuts = p.cuts[:0]
	for left := panels; ; left -= min(left, max(ceilDiv(left, max(shares, ceilDiv(left, widest))), narrowest/s.NR)) {
		cut := left
		if p.b.part == lower {
			cut = panels - left
		}
		if p.cuts = append(p.cuts, min(cut*s.NR, n)); left == 0 {
			return (len(p.cuts) - 1) * p.rowBlocks
		}
	}
}

// Run computes one block.
func (p *product) Run(w *Workspace, piece int) {
	s, i0, cuts := w.set, piece%p.rowBlocks*p.height, p.cuts[piece/p.rowBlocks:]
	i1, j0, j1 := min(i0+p.height, p.c.rows), min(cuts[0], cuts[1]), max(cuts[0], cuts[1])
	if p.c.part == upper {
		i1 = min(i1, j1)
	}
	mark := w.floats.Mark()
	panels := w.floats.Take(p.depth * (p.widest + 2*s.NR))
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
	case p.a.part != whole || csa > 64: // Columns far apart would miss the cache at every step.
		a, rsa, csa = buffer, roundUp(aHi-aLo, 8), 1
		w.copyBlock(a, rsa, &p.a, i0, aLo, i1-i0, aHi-aLo)
	default:
		a = p.a.from(i0, aLo)
	}
	for j := j0; j < j1; j += s.NR {
		n := min(s.NR, j1-j)
		bLo, bHi := clip(k0, k1, -p.b.part, j, j+n)
		panel := panels[(j-j0)*p.depth:]
		for i, m := i0, 0; i < i1; i += m {
			skip, diag := 0, -s.MR
			switch m = min(s.MR, i1-i); {
			case p.c.part == upper && i >= j:
				skip, diag = i-j, 0
			case p.a.part != whole: // each tile has its own depth
			case p.c.part == upper:
				m = min(i1, j) - i
			default:
				m = i1 - i
			}
			if skip >= n {
				break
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
