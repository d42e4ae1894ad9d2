package lanes

import (
	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/internal/single"
)

// Derivative returns that of f at A in the direction H, and overwrites both. It closes the lanes in which
// A is not clearly where f has one. The routes are those of Apply, but for the series.
func (g *Group) Derivative(f *single.Func, a, h Matrix) Matrix {
	if f.Kind == single.Inv && !f.Floored { // −A⁻¹·H·A⁻¹
		return g.Multiple(-1, g.Congruence(g.invert(a), h))
	}
	h.form = half
	result, dom := h, f.SmoothDomain()
	var done laneSet
	if f.IsIdentity() && f.Floored {
		done = g.above(a, f.Floor)
	}
	if done == g.open {
		return result
	}
	g.reduce(&a)
	plain := g.open
	if rule := g.w.RuleFor(f, g.n); rule != nil && !rule.Squared && g.n > 3 {
		result, done = g.derivativeByPoles(f, dom, rule, &a, h)
		plain = g.mayBeSingular(dom)
	}
	if done == g.open {
		return result
	}
	vectors, more := g.spectrum(dom, &a, true, plain&^done, g.open&^done)
	g.open = done | more
	if more == 0 {
		return result
	}
	z := Matrix{x: vectors, form: whole}
	turned := g.Congruence(z, h)
	g.timesSlopes(f, turned, more)
	rest := g.Filled(g.Congruence(z.T(), turned))
	g.blend(rest.x, result.x, done) // Congruence has filled h.
	return rest
}

// timesSlopes multiplies some lanes of the upper triangle of m by the slopes of f between the eigenvalues in g.d.
func (g *Group) timesSlopes(f *single.Func, m Matrix, lanes laneSet) {
	if f.Kind == single.Log && !f.Floored {
		g.set.LaneLogSlopes(g.n, m.x, g.d)
		return
	}
	for ; lanes != 0; lanes &= lanes - 1 {
		lane := lanes.first()
		values := g.own(g.work, g.d, lane)
		for i, x := range values {
			for j := i; j < g.n; j++ {
				m.x[(i*g.n+j)*g.lanes+lane] *= f.Slope(x, values[j])
			}
		}
	}
}

// derivativeByPoles differentiates the sum of shifted inverses term by term, so that equal eigenvalues
// are nothing special. It returns the lanes that it has done, and keeps the upper triangle of h.
func (g *Group) derivativeByPoles(f *single.Func, dom single.Domain, rule *single.Rule, a *Matrix, h Matrix) (Matrix, laneSet) {
	done, count := g.choosePoles(f, dom, rule, a)
	if done == 0 {
		return h, 0
	}
	s, n, result := g.set, g.n, g.newMatrix(whole)
	defer g.w.Release(g.w.Mark())
	// The kernels drop what is negligible beside 1, so H is scaled as A was.
	size, diagonal := g.NewVector(1), g.NewVector(n)
	s.LaneScale(n, h.x, size, diagonal)
	s.LaneTurn(n, h.x, a.x, g.tau, g.work, g.ahead(a.x))
	s.LaneDerive(n, count, result.x, h.x, g.d, g.e, g.poles, g.weights, g.NewVector(2*(n+3)*(n+3)))
	s.Copy(h.x, (n+1)*g.lanes, diagonal, g.lanes, n, g.lanes)
	s.LaneRestore(n, result.x, a.x, g.tau, g.work, g.ahead(a.x))
	factor := g.lo
	copy(factor, g.scale)
	rule.Ends(factor, g.shift)
	for lane, scale := range g.scale {
		if !single.InPoleRange(factor[lane] / scale) {
			done &^= 1 << lane
		}
		factor[lane] = factor[lane] / scale * size[lane]
	}
	s.LaneMirror(n, micro.Lower, result.x, factor, g.zeros)
	return result, done
}
