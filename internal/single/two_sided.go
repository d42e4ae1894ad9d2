package single

// twoSided is A ← (I − Yᵀ·V)·A·(I − Vᵀ·Y) in progress on an upper triangle, for the few rows of V
// and Y, which act from column start on. With X = A·Vᵀ and M = V·X, that is
//
//	A −= (X − Yᵀ·M)·Y + Yᵀ·Xᵀ.
//
// Rows that lie above start only lose X·Y. All is cut into pieces of rows, first to find X and
// then to subtract, and the pieces write nothing that another reads in that phase.
type twoSided struct {
	a             []float64
	ld, n, start  int
	above, y      view      // from column start on
	count, pieces int       // rows of V; pieces from start on
	vT            []float64 // Vᵀ in panels
	left          []float64 // [X Yᵀ] by rows, from start on
	right         []float64 // [Y; Xᵀ] in panels
	m             []float64 // each piece's share of M, in panels
}

// pieceRows is a multiple of every tile's sides, and productDepth keeps a panel of Vᵀ in L1.
const pieceRows, productDepth = 48, 96

func (w *Workspace) applyTwoSided(a view, start int, above, v, y view) {
	defer w.Release(w.Mark())
	s, t, count := w.set, &w.siding, order(v)
	m, panels := order(a)-start, ceilDiv(count, s.NR)
	*t = twoSided{n: order(a), start: start, above: above, y: y, count: count, pieces: ceilDiv(m, pieceRows)}
	t.a, t.ld = a.Storage()
	t.vT, t.left = w.floats.Take(panels*m*s.NR), w.floats.Take(m*2*count)
	size := panels * count * s.NR
	t.right, t.m = w.floats.Take(roundUp(m, s.NR)*2*count), w.floats.Zeros(t.pieces*size)
	data, ldv := v.Storage()
	for c := 0; c < count; c += s.NR {
		s.Transpose(t.vT[c*m:], s.NR, data[c*ldv:], ldv, min(s.NR, count-c), m)
	}
	threaded := (order(above)+m)*m >= threadedOrder*threadedOrder
	w.parallelIf(threaded, t.pieces, (*twoSidedProduct)(t))
	for piece := 1; piece < t.pieces; piece++ {
		s.Axpy(t.m[:size], 1, t.m[piece*size:])
	}
	w.parallelIf(threaded, t.pieces+ceilDiv(order(above), pieceRows), t)
}

// multiply adds to the rows of x, or for the first columns sets them to, A·Vᵀ over columns lo
// to hi−1, counted from start. Element (i, k) of A is a[i·rs+k·cs].
func (t *twoSided) multiply(w *Workspace, x []float64, rows int, a []float64, rs, cs, lo, hi int) {
	s := w.set
	for k := lo; k < hi; k += productDepth {
		for c := 0; c < t.count; c += s.NR {
			panel := t.vT[c*(t.n-t.start)+k*s.NR:]
			s.Tile(min(productDepth, hi-k), a[k*cs:], rs, cs, panel, x[c:], 2*t.count, 1, float64(min(1, k)), rows, min(s.NR, t.count-c), -s.MR)
		}
	}
}

type twoSidedProduct twoSided

func (p *twoSidedProduct) run(w *Workspace, piece int) {
	t, s := (*twoSided)(p), w.set
	count, at := t.count, piece*pieceRows
	i := t.start + at
	rows := min(pieceRows, t.n-i)
	x := t.left[at*2*count:][:rows*2*count]
	w.k.Mirror(matrix(rows, rows, t.ld, t.a[i*t.ld+i:]))
	t.multiply(w, x, rows, t.a[t.start*t.ld+i:], 1, t.ld, 0, at)
	t.multiply(w, x, rows, t.a[i*t.ld+t.start:], t.ld, 1, at, t.n-t.start)
	y, ldy := t.y.Storage()
	s.Transpose(x[count:], 2*count, y[at:], ldy, count, rows)
	s.Flush(x, 1, x)
	for j := 0; j < rows; j += s.NR {
		panel, width := t.right[(at+j)*2*count:], min(s.NR, rows-j)
		s.Copy(panel, s.NR, y[at+j:], ldy, count, width)
		s.Transpose(panel[count*s.NR:], s.NR, x[j*2*count:], 2*count, width, count)
	}
	share := t.m[piece*len(t.m)/t.pieces:]
	for c := 0; c < count; c += s.NR {
		s.Tile(rows, x, 1, 2*count, t.vT[c*(t.n-t.start)+at*s.NR:], share[c*count:], s.NR, 1, 0, count, min(s.NR, count-c), -s.MR)
	}
}

// run subtracts from one piece of rows. Each goes from the panel that holds its diagonal.
func (t *twoSided) run(w *Workspace, piece int) {
	s, count := w.set, t.count
	if piece >= t.pieces {
		defer w.Release(w.Mark())
		i, m := (piece-t.pieces)*pieceRows, t.n-t.start
		rows := min(pieceRows, order(t.above)-i)
		a, ld := t.above.Slice(i, i+rows, 0, m).Storage()
		x := w.floats.Zeros(rows * 2 * count)
		t.multiply(w, x, rows, a, ld, 1, 0, m)
		s.Flush(x, 1, x)
		for j := 0; j < m; j += s.NR {
			s.Tile(count, x, 2*count, 1, t.right[j*2*count:], a[j:], ld, -1, 1, rows, min(s.NR, m-j), -s.MR)
		}
		return
	}
	i, x := t.start+piece*pieceRows, t.left[piece*pieceRows*2*count:]
	rows := min(pieceRows, t.n-i)
	for c := 0; c < count; c += s.NR {
		s.Tile(count, x[count:], 2*count, 1, t.m[c*count:], x[c:], 2*count, -1, 1, rows, min(s.NR, count-c), -s.MR)
	}
	for j := i; j < t.n; j += s.NR {
		s.Tile(2*count, x, 2*count, 1, t.right[(j-t.start)*2*count:], t.a[i*t.ld+j:], t.ld, -1, 1, min(rows, j+s.NR-i), min(s.NR, t.n-j), -s.MR)
	}
}

// restore sets the upper triangle of f to that of Q·F·Qᵀ, for the Q of a reduction. F is zero beyond
// so many diagonals, and a row takes no work until the reflectors reach those.
func (w *Workspace) restore(f view, diagonals int, t *reduced) {
	defer w.Release(w.Mark())
	_, cols := t.v.Dims()
	y := w.prepareReflectors(t.v, w.limits.Reflectors)
	for b := ceilDiv(order(t.v), w.limits.Reflectors) - 1; b >= 0; b-- {
		start := t.n - cols + b*w.limits.Reflectors
		w.applyTwoSided(f, start, f.Slice(max(0, start-diagonals), start, start, t.n), block(t.v, b, w.limits.Reflectors), block(y, b, w.limits.Reflectors))
	}
}
