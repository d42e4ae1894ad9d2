package linalg

import (
	"math"
	"sync"

	"github.com/spdkit/spdkit/internal/poles"
)

// The logarithm and the fractional powers need no eigenvectors: A = Q·T·Qᵀ for a tridiagonal
// or banded T, f(T) is a sum of shifted inverses, and Q is applied from both sides.

// rule is how a function is such a sum.
type rule struct {
	poles.Rule
	squared bool // the sum is the square root of the function
}

func namedRule(alpha float64) func() *rule {
	return sync.OnceValue(func() *rule { return &rule{Rule: poles.New(alpha)} })
}

var logRule, sqrtRule, invSqrtRule = namedRule(0), namedRule(0.5), namedRule(-0.5)

// ruleFor returns the rule of f for matrices of order n, or nil if eigenvectors serve better.
func (w *Workspace) ruleFor(f Func, n int) *rule {
	if n < w.limits.poles {
		return nil
	}
	p, _ := f.(Pow)
	if pointer, ok := f.(*Pow); ok {
		p = *pointer
	}
	switch alpha, squared := float64(p), math.Abs(float64(p)) > 0.9; {
	case is(f, Log):
		return logRule()
	case is(f, Sqrt) || p == 0.5:
		return sqrtRule()
	case is(f, InvSqrt) || p == -0.5:
		return invSqrtRule()
	case alpha == math.Trunc(alpha) || !(math.Abs(alpha) <= 1.8):
		return nil
	case squared && !(w.power.squared && w.power.Alpha == alpha/2):
		w.power = rule{poles.New(alpha / 2), true}
	case !squared && (w.power.squared || w.power.Alpha != alpha):
		w.power = rule{poles.New(alpha), false}
	}
	return &w.power
}

// inPoleRange reports whether every power of a scale that a rule may take is in range.
func inPoleRange(scale float64) bool { return scale > 0x1p-1000 && scale < 0x1p1000 }

// applyByPoles sets dst = f(A) from its reduced form, unless an eigenvalue may be under floor.
func (w *Workspace) applyByPoles(dst view, r *rule, t *reduced, floor float64) bool {
	defer w.release(w.mark())
	f, scale, ok := w.sumPoles(t, r, poles.Least, floor)
	if !ok {
		return false
	}
	w.restore(f, t)
	ends := w.floats.Take(2)
	ends[0] = scale
	r.Ends(ends[:1], ends[1:])
	result := dst
	if r.squared {
		result = f
	}
	for i := range t.n {
		row := result.Row(i)[i:]
		w.set.Scale(row, ends[0], f.Row(i)[i:])
		row[0] += ends[1]
	}
	if w.k.Mirror(result); r.squared {
		if most := w.largest(f, true); !(most*most*float64(t.n) <= math.MaxFloat64) {
			return false
		}
		w.k.Gram(dst, f)
	}
	return true
}

// sumPoles borrows the upper triangle of f(T/g) − f(1)·I, and returns the scale that takes T/g
// back to A. It refuses if an eigenvalue may be under least in T/g, or under floor in A.
func (w *Workspace) sumPoles(t *reduced, r *rule, least, floor float64) (f view, scale float64, ok bool) {
	if math.IsNaN(t.scale) {
		return f, 0, false
	}
	f = w.temp(t.n, t.n)
	defer w.release(w.mark())
	var d, e []float64
	var lo float64
	if scale = t.scale; t.width == 1 {
		d, e, lo = w.boundTridiagonal(t, &scale)
	} else {
		lo = w.boundBand(t, &scale)
	}
	if !inPoleRange(scale) || !(lo > least && lo*scale > floor) {
		return f, 0, false
	}
	lanes := w.set.Lanes
	bound, s, weights := w.floats.Take(lanes), w.floats.Take(poles.Most*lanes), w.floats.Take(poles.Most*lanes)
	fill(bound, lo)
	count := w.set.LanePoles(r.Table[:], bound, s, weights)
	for p := range roundUp(count, lanes) {
		if p < count {
			s[p], weights[p] = s[p*lanes], weights[p*lanes]
		} else {
			s[p], weights[p] = 1, 0
		}
	}
	if count = roundUp(count, lanes); t.width == 1 {
		w.sumTridiagonal(f, d, e, s[:count], weights[:count])
	} else {
		w.sumBand(f, s[:count], weights[:count])
	}
	return f, scale, true
}
