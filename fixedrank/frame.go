package fixedrank

import (
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
)

const (
	// A frame is multiplied out after this many turns, or when ‖T‖·‖T⁻¹‖ has
	// grown by this factor: rounding errors add up, amplified by its square.
	maxTurns  = 256
	maxGrowth = 8
	// maxMove bounds the squared norm of a move, which keeps orthonormalise
	// accurate. Long before it, a step turns the subspace by a right angle.
	maxMove = 1e10
)

// frame is r orthonormal vectors, the rows of Uᵀ = T·Y. Turning them towards a
// vector changes Y by rank one and leaves the rest to the r×r matrix T, so it
// costs one pass of a stream where a QR factorisation would take O(d·r²).
type frame struct {
	w          *kernels.Workspace
	y          *stream
	t, inverse kernels.Matrix
	turns      int // since T was the identity

	coords  []float64 // Uᵀv for the vector v last read
	sqNorm  float64   // ‖v‖²
	outside float64   // ‖v − U·Uᵀv‖²

	gram, tmp kernels.Matrix
	c, row    []float64
}

func newFrame(w *kernels.Workspace, u kernels.Matrix) *frame {
	r, _ := u.Dims()
	f := &frame{
		w: w, y: newStream(w, u), t: square(r), inverse: square(r), gram: square(r), tmp: square(r),
		coords: make([]float64, r), c: make([]float64, r), row: make([]float64, r),
	}
	// Multiplying out once sets up the memory that later calls need.
	setIdentity(f.t)
	f.multiplyOut()
	return f
}

// read resolves v = plus − less along the frame, and returns ‖v‖².
func (f *frame) read(plus, less []float64) float64 {
	f.sqNorm = f.y.read(plus, less)
	f.w.MulVec(f.coords, f.t, f.y.product)
	f.outside = max(f.sqNorm-f.w.Dot(f.coords, f.coords), 0)
	return f.sqNorm
}

// turn sets U = qf(U + (I − U·Uᵀ)·v·aᵀ) for the vector v just read. If that is
// too far, it changes nothing and returns false.
func (f *frame) turn(a []float64) bool {
	w, u := f.w, f.coords
	length, along := w.Dot(a, a)*f.sqNorm, w.Dot(a, u)
	if !(length <= maxMove) {
		return false
	}
	if length > 4 || along > 0.5 {
		// T would lose its conditioning at once.
		rows := f.current()
		for k, c := range u {
			w.AddScaled(f.y.last, -c, rows.Row(k))
		}
		next := f.y.scratch()
		w.Copy(next, rows)
		addOuter(w, next, 1, a, f.y.last)
		return f.accept()
	}

	// Before qf the rows are (I − a·uᵀ)·T·(Y + c·vᵀ), with c = T⁻¹a/(1 − aᵀu).
	w.MulVec(f.c, f.inverse, a)
	f.y.update(1/(1-along), f.c)
	addOuter(w, f.inverse, 1/(1-along), f.c, u)
	w.MulVec(f.row, f.t.T(), u)
	addOuter(w, f.t, -1, a, f.row)

	// Their Gram matrix is I + outside·a·aᵀ = CᵀC, and qf multiplies them by C⁻ᵀ.
	setIdentity(f.gram)
	w.SymRank1(f.gram, f.outside, a)
	w.Cholesky(f.gram, f.gram)
	w.Solve(f.t, f.gram.Upper().T())
	w.Mul(f.tmp, 1, f.inverse, f.gram.Upper().T(), 0)
	f.inverse, f.tmp = f.tmp, f.inverse

	f.turns++
	limit := maxGrowth * float64(len(a))
	if f.turns == maxTurns || mats.Inner(w, f.t, f.t)*mats.Inner(w, f.inverse, f.inverse) > limit*limit {
		f.multiplyOut()
	}
	return true
}

// accept makes the frame qf of the stream's scratch matrix, and reports whether
// it could. T must be the identity.
func (f *frame) accept() bool {
	for range 2 {
		if !orthonormalise(f.w, f.y.scratch(), f.gram) {
			return false
		}
	}
	f.y.swap()
	return true
}

// current returns Uᵀ, and leaves T the identity.
func (f *frame) current() kernels.Matrix {
	if f.turns > 0 {
		f.multiplyOut()
	}
	return f.y.current()
}

// multiplyOut moves T into Y, and removes the drift from orthonormality.
func (f *frame) multiplyOut() {
	f.w.Mul(f.y.scratch(), 1, f.t, f.y.current(), 0)
	f.y.swap()
	orthonormalise(f.w, f.y.current(), f.gram)
	setIdentity(f.t)
	setIdentity(f.inverse)
	f.turns = 0
}
