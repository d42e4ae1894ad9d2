package pairsum

import (
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/scratch"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// difference is one Δ as a dense matrix. It costs O(d³) to use, and loses nothing
// to cancellation.
type difference struct {
	k              *kernels.Workspace
	buf            *scratch.Stack[float64] // which it empties and fills
	delta, product kernels.Matrix          // Δ, and Q·Δ for the last Q
}

func newDifference(w *linalg.Workspace) *difference {
	return &difference{k: w.Kernels(), buf: new(scratch.Stack[float64])}
}

// set makes Δ = Aᵢ − Bⱼ, and returns x.
func (x *difference) set(a linalg.Collection, i int, b linalg.Collection, j int) *difference {
	x.buf.Release(0)
	x.delta = expand(x.k, x.buf, a, i, 0)
	x.product = expand(x.k, x.buf, b, j, 0)
	for r := range a.Dim() {
		x.k.AddScaled(x.delta.Row(r)[r:], -1, x.product.Row(r)[r:])
	}
	x.k.Mirror(x.delta)
	return x
}

func (x *difference) sqNorm() float64 { return upperSqNorm(x.k, x.delta) }

// sqDist returns tr(Q·Δ²).
func (x *difference) sqDist(q kernels.Matrix) float64 {
	x.k.Mul(x.product, 1, q, x.delta, 0)
	return mats.Inner(x.k, x.product, x.delta)
}

// addSquare adds w·Δ² to the upper triangle of dst.
func (x *difference) addSquare(dst kernels.Matrix, w float64) { x.k.SymRankK(dst, w, x.delta, 1) }
