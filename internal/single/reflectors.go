package single

// A block of reflectors with vectors in the rows of V is applied at once as
//
//	H_last···H_first = I − Vᵀ·Y,  where  Y = L⁻¹·V
//
// and L is the lower triangle of V·Vᵀ with its diagonal halved. A zero row stands
// for the identity. The size of the blocks divides limits.Reflectors, and the
// block that starts at row k is read from column k on.

// reflection is an application of reflectors in progress.
type reflection struct {
	z, v, y view
	height  int // rows of z in one piece of work, or of a block that is prepared
}

// block returns the rows of m that belong to block b of the reflectors, in blocks of a size.
func block(m view, b, size int) view {
	rows, cols := m.Dims()
	return m.Slice(b*size, min((b+1)*size, rows), b*size, cols)
}

// prepareBlock computes the Y of one block.
func (w *Workspace) prepareBlock(y, v view) {
	defer w.Release(w.Mark())
	count := order(v)
	gram := w.Temp(count, count)
	w.k.SymRankK(gram, 1, v, 0)
	for i := range count {
		diagonal := &gram.Row(i)[i]
		if *diagonal /= 2; *diagonal == 0 {
			*diagonal = 1
		}
	}
	w.k.Copy(y, v)
	w.k.Solve(y, gram.Upper().T())
	for i := range count {
		w.set.Flush(y.Row(i), 1, y.Row(i))
	}
}

// reflect sets Z −= (Z·Vᵀ)·Y for one block.
func (w *Workspace) reflect(z, v, y view) {
	mark := w.Mark()
	inner := w.Temp(order(z), order(v))
	w.k.Mul(inner, 1, z, v.T(), 0)
	w.k.Mul(z, -1, inner, y, 1)
	w.Release(mark)
}

// prepareReflectors borrows the Y of every block of v.
func (w *Workspace) prepareReflectors(v view, size int) view {
	w.reflecting = reflection{v: v, y: w.Temp(v.Dims()), height: size}
	w.parallelIf(order(v) >= threadedOrder, ceilDiv(order(v), size), (*preparation)(&w.reflecting))
	return w.reflecting.y
}

type preparation reflection

func (r *preparation) run(w *Workspace, b int) {
	w.prepareBlock(block(r.y, b, r.height), block(r.v, b, r.height))
}

// applyReflectors sets Z = Z·H_last···H₀. The rows of Z are independent, so each
// worker takes a strip of them through all the blocks.
func (w *Workspace) applyReflectors(z, v, y view) {
	rows, cols := z.Dims()
	strips := ceilDiv(rows*cols, max(stripElements, stripRows*cols))
	if rows >= threadedOrder {
		strips = roundUp(strips, w.k.Workers())
	}
	w.reflecting = reflection{z, v, y, roundUp(ceilDiv(rows, strips), 8)}
	w.parallel(ceilDiv(rows, w.reflecting.height), &w.reflecting)
	w.reflecting = reflection{}
}

// A strip should stay in L2, yet have enough rows to repay packing the blocks.
const stripElements, stripRows = 90_000, 200

func (r *reflection) run(w *Workspace, strip int) {
	rows, cols := r.z.Dims()
	lo := strip * r.height
	for b := ceilDiv(order(r.v), w.limits.Reflectors) - 1; b >= 0; b-- {
		z := r.z.Slice(lo, min(lo+r.height, rows), b*w.limits.Reflectors, cols)
		w.reflect(z, block(r.v, b, w.limits.Reflectors), block(r.y, b, w.limits.Reflectors))
	}
}
