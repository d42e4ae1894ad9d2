package lanes

import (
	"math"

	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/internal/single"
)

// Apply returns f(A), and overwrites a. It closes the lanes that are not clearly in f's domain.
//
// It takes the quickest route that serves each lane: a sum of shifted inverses or a series in the
// tridiagonal form, then eigenvectors, then rotations.
func (g *Group) Apply(f *single.Func, a Matrix) Matrix {
	if g.open == 0 {
		return a
	}
	if f.Kind == single.Inv && !f.Floored {
		return g.invert(a)
	}
	dom := f.Domain()
	if a.narrow > 0 {
		dom = single.Definite
	}
	var result Matrix
	var done laneSet
	if f.IsIdentity() && f.Floored {
		result = g.Copy(g.Filled(a))
		if done = g.above(a, f.Floor); done == g.open {
			return result
		}
	}
	g.reduce(&a)
	if g.open == 0 {
		return a
	}
	plain := g.open
	if f.Kind == single.Exp && !f.Floored {
		graded := g.gradedExponents()
		plain &^= graded
		if plain != 0 && g.n > 3 {
			result, done = g.bySeries(&a, plain)
		}
		if graded != 0 {
			squared, more := g.bySquaring(g.original(&a), graded)
			result, done = g.merged(result, done, squared, more)
		}
	} else if rule := g.w.RuleFor(f, g.n); rule != nil && g.n > 3 {
		result, done = g.byPoles(f, dom, rule, &a)
		plain = g.mayBeSingular(dom)
	}
	if done == g.open {
		return result
	}
	z, more := g.spectrum(dom, &a, true, plain&^done, g.open&^done)
	if more != 0 {
		rest, finite := g.ofSpectrum(f, &a, z, more)
		result, done = g.merged(result, done, rest, finite)
	}
	g.open = done
	if g.open == 0 {
		return a
	}
	return result
}

// merged returns one matrix with the given lanes of a and of b, and those lanes.
func (g *Group) merged(a Matrix, ofA laneSet, b Matrix, ofB laneSet) (Matrix, laneSet) {
	if ofA == 0 {
		return b, ofB
	}
	g.blend(a.x, b.x, ofB)
	return a, ofA | ofB
}

// mayBeSingular returns the lanes that eigenvectors may serve where poles do not. Zero
// matrices are left out, since the careful side is quicker for them.
func (g *Group) mayBeSingular(dom single.Domain) (lanes laneSet) {
	for lane, scale := range g.scale {
		if dom != single.Definite && scale > 0x1p-1022 {
			lanes |= 1 << lane
		}
	}
	return lanes & g.open
}

// ofSpectrum returns Zᵀ·f(Λ)·Z in the room of a, and those of the lanes in which that is finite.
func (g *Group) ofSpectrum(f *single.Func, a *Matrix, z []float64, lanes laneSet) (Matrix, laneSet) {
	for rest := lanes; rest != 0 && f.Kind == single.PseudoPow; rest &= rest - 1 {
		lane := rest.first()
		values := g.own(g.work, g.d, lane)
		f.Truncate(a.precision, values, g.own(g.work[g.n:], g.diagonal, lane), z[lane:], g.n*g.lanes, g.lanes)
		g.set.Transpose(g.d[lane:], g.lanes, values, 0, 1, g.n)
	}
	// The other lanes get eigenvalues that the function must take anyway.
	for rest := (1<<g.lanes - 1) &^ lanes; rest != 0; rest &= rest - 1 {
		for i := 0; i < len(g.d); i += g.lanes {
			g.d[i+rest.first()] = g.d[i+lanes.first()]
		}
	}
	f.Eval(g.set, g.d)
	if f.Kind != single.Log {
		lanes &^= g.notFinite(g.d)
	}
	return g.compose(a.x, g.d, z), lanes
}

// choosePoles returns the lanes whose reduced matrices are clearly definite and not graded, and how
// many poles it has stored for them.
func (g *Group) choosePoles(f *single.Func, dom single.Domain, rule *single.Rule, a *Matrix) (done laneSet, count int) {
	s, n, clear := g.set, g.n, g.clear(a)
	s.LaneBounds(n, g.d, g.e, g.r, g.scale, g.lo, g.work)
	var suspect laneSet
	for lane, lo := range g.lo {
		if lo > single.Resolved(n) && single.InPoleRange(g.scale[lane]) && (!f.Floored || lo*g.scale[lane] >= f.Floor) {
			done |= 1 << lane
		}
		if lo <= clear {
			suspect |= 1 << lane
		}
	}
	if done &= g.open; done&suspect != 0 {
		if dom == single.Symmetric { // by its floor
			dom = single.Semidefinite
		}
		done = done&^suspect | g.trusted(dom, a, done&suspect, func(lane int) float64 { return g.lo[lane] * g.scale[lane] })
	}
	if done == 0 {
		return 0, 0
	}
	g.blend(g.lo, g.ones, (1<<g.lanes-1)&^done)
	return done, rule.Store(g.poles, g.weights, g.lo)
}

// byPoles returns f of the reduced matrices, and the lanes that it has done.
func (g *Group) byPoles(f *single.Func, dom single.Domain, rule *single.Rule, a *Matrix) (result Matrix, done laneSet) {
	s, n := g.set, g.n
	done, count := g.choosePoles(f, dom, rule, a)
	if done == 0 {
		return result, 0
	}
	result = g.newMatrix(whole)
	s.LaneResolve(n, count, result.x, g.d, g.e, g.r, g.poles, g.weights, g.work)
	s.LaneRestore(n, result.x, a.x, g.tau, g.work, g.ahead(a.x))
	factor := g.lo
	copy(factor, g.scale)
	rule.Ends(factor, g.shift)
	s.LaneMirror(n, micro.Lower, result.x, factor, g.shift)
	for lane, corner := range result.x[:g.lanes] {
		if math.IsNaN(corner) {
			done &^= 1 << lane
		}
	}
	if rule.Squared {
		result = g.Filled(g.Gram(result))
		done &^= g.notFinite(result.x)
	}
	return result, done
}

// Power returns Yᵖ with an exponent p for each lane, for a y that is marked Narrow. It overwrites y.
func (g *Group) Power(y Matrix, p Vector) Matrix {
	if g.n > 3 {
		return g.Apply(&single.Func{Kind: single.Exp}, g.Scale(g.Apply(&single.Func{Kind: single.Log}, y), p))
	}
	values, z := g.Eigen(single.Definite, y, true)
	if g.open == 0 {
		return y
	}
	g.set.Log(values)
	g.set.LaneRow(g.n, 1, values, g.ones, p, 0, values, 0)
	g.Finite(values)
	g.set.Exp(values)
	return g.compose(y.x, values, z.x)
}
