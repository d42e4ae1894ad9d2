package single

import (
	"math"
	"sync"

	"github.com/spdkit/spdkit/internal/poles"
)

// The logarithm and the fractional powers need no eigenvectors: A = Q·T·Qᵀ for a tridiagonal
// or banded T, f(T) is a sum of shifted inverses, and Q is applied from both sides.

// Rule is how a function is such a sum.
type Rule struct {
	poles.Rule
	Squared bool // the sum is the square root of the function
}

func namedRule(alpha float64) func() *Rule {
	return sync.OnceValue(func() *Rule { return &Rule{Rule: poles.NewShort(alpha)} })
}

// LogRule and SqrtRule return the rules of those functions.
var LogRule, SqrtRule, invSqrtRule = namedRule(0), namedRule(0.5), namedRule(-0.5)

// RuleFor returns the rule of f for matrices of order n, or nil if it has none or eigenvectors
// serve better. It lasts until the next call.
func (w *Workspace) RuleFor(f *Func, n int) *Rule {
	alpha, squared := f.Power, math.Abs(f.Power) > 0.9
	switch {
	case n < w.limits.PolesFrom:
		return nil
	case f.Kind == Log:
		return LogRule()
	case f.Kind == Sqrt || f.Kind == Pow && alpha == 0.5:
		return SqrtRule()
	case f.Kind == InvSqrt || f.Kind == Pow && alpha == -0.5:
		return invSqrtRule()
	case f.Kind != Pow || alpha == math.Trunc(alpha) || !(math.Abs(alpha) <= 1.8):
		return nil
	case squared && !(w.power.Squared && w.power.Alpha == alpha/2):
		w.power = Rule{poles.New(alpha / 2), true}
	case !squared && (w.power.Squared || w.power.Alpha != alpha):
		w.power = Rule{poles.New(alpha), false}
	}
	return &w.power
}

// InPoleRange reports whether every power of a scale that a rule may take is in range.
func InPoleRange(scale float64) bool { return scale > 0x1p-1000 && scale < 0x1p1000 }

// finishPoles sets dst = f(A) from what sumPoles returned, unless that overflows.
func (w *Workspace) finishPoles(dst view, r *Rule, f view, scale float64) bool {
	defer w.Release(w.Mark())
	ends := w.floats.Take(2)
	ends[0] = scale
	r.Ends(ends[:1], ends[1:])
	result := dst
	if r.Squared {
		result = f
	}
	for i := range order(f) {
		row := result.Row(i)[i:]
		w.set.Scale(row, ends[0], f.Row(i)[i:])
		row[0] += ends[1]
	}
	if w.k.Mirror(result); r.Squared {
		if most := w.Largest(f, true); !(most*most*float64(order(f)) <= math.MaxFloat64) {
			return false
		}
		w.k.Gram(dst, f)
	}
	return true
}

// sumPoles borrows the upper triangle of Q·f(T/g)·Qᵀ − f(1)·I, where Q is I if t.v is empty. It returns the
// scale that takes T/g back to A, and a lower bound of the eigenvalues of A. That is 0, and there is no
// sum, if one may be under least in T/g, or under floor in A.
func (w *Workspace) sumPoles(t *reduced, r *Rule, least, floor float64) (f view, scale, bound float64) {
	if math.IsNaN(t.scale) {
		return f, 0, 0
	}
	f = w.Temp(t.n, t.n)
	defer w.Release(w.Mark())
	var d, e []float64
	var lo float64
	if scale = t.scale; t.width == 1 {
		d, e, lo = w.boundTridiagonal(t, &scale)
	} else {
		lo = w.boundBand(t, &scale)
	}
	if !InPoleRange(scale) || !(lo > least && lo*scale > floor) {
		return f, 0, 0
	}
	s, weights := w.floats.Take(poles.Most), w.floats.Zeros(poles.Most)
	fill(s, 1)
	if count := roundUp(r.Store(s, weights, []float64{lo}), w.set.Lanes); t.width == 1 {
		w.sumTridiagonal(f, t.v, d, e, s[:count], weights[:count])
	} else {
		w.sumBand(f, s[:count], weights[:count])
		w.restore(f, t.n, t)
	}
	return f, scale, lo * scale
}
