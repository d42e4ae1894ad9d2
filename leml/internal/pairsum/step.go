package pairsum

import (
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/scratch"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Stepper updates a matrix Q by one pair at a time.
type Stepper struct {
	k      *kernels.Workspace
	direct *difference
	buf    scratch.Stack[float64]
}

// NewStepper returns a Stepper for the goroutine that holds w.
func NewStepper(w *linalg.Workspace) *Stepper {
	return &Stepper{k: w.Kernels(), direct: newDifference(w)}
}

// Step sets Q += β·Q·Δ²·Q, on both triangles, with β = rule(tr(Q·Δ²)).
func (s *Stepper) Step(q kernels.Matrix, items linalg.Collection, p Pair, rule func(sqDist float64) (beta float64)) {
	if low, ok := items.(linalg.LowRanks); ok && s.factoredStep(q, low[p.I], low[p.J], rule) {
		return
	}
	if beta := rule(s.direct.set(items, p.I, items, p.J).sqDist(q)); beta != 0 {
		s.k.SymRankK(q, beta, s.direct.product, 1)
		s.k.Mirror(q)
	}
}

// factoredStep stacks both bases as V, so that Δ = g·I + Vᵀ·S·V, and with P = V·Q
//
//	Δ² = g²·I + Vᵀ·M·V,  M = 2g·S + S·V·Vᵀ·S,  Q·Δ²·Q = g²·Q² + Pᵀ·M·P.
//
// It does nothing and returns false if the dense step is cheaper or more accurate.
func (s *Stepper) factoredStep(q kernels.Matrix, x, y *linalg.LowRank, rule func(float64) float64) bool {
	k, d, r := s.k, x.SymmetricDim(), x.Rank()+y.Rank()
	if 2*r > d {
		return false
	}
	s.buf.Release(0)
	ax, sx, ux := factors(x)
	ay, sy, uy := factors(y)
	g, weights := ax-ay, s.buf.Take(r)
	copy(weights, sx)
	k.Scale(weights[len(sx):], -1, sy)
	v, p, mp, m := borrow(&s.buf, r, d), borrow(&s.buf, r, d), borrow(&s.buf, r, d), borrow(&s.buf, r, r)
	k.Copy(v.Slice(0, len(sx), 0, d), ux)
	k.Copy(v.Slice(len(sx), r, 0, d), uy)
	scaleRows(k, p, weights, v)
	k.Gram(m, p)
	for i, x := range weights {
		m.Row(i)[i] += 2 * g * x
	}
	k.Mul(p, 1, v, q, 0)
	k.Mul(mp, 1, m, p, 0)
	size := g * g * mats.Trace(q)
	sqDist := size + mats.Inner(k, mp, v)
	for i, x := range weights {
		size += x * x * k.Dot(p.Row(i), v.Row(i))
	}
	if !(sqDist > cancellation*size) {
		return false
	}
	if beta := rule(sqDist); beta != 0 {
		if g != 0 {
			old := borrow(&s.buf, d, d)
			k.Copy(old, q)
			k.Mul(q.Upper(), beta*g*g, old, old, 1)
		}
		k.Mul(q.Upper(), beta, p.T(), mp, 1)
		k.Mirror(q)
	}
	return true
}
