// Package poles writes the logarithm and the fractional powers as sums of shifted inverses.
//
// For f(x) = xᵅ with −1 < α < 1, and for f(x) = log x with α = 0,
//
//	f(x) = f(1) + (x − 1)·c·∫ tᵅ/((x + t)·(1 + t)) dt  over t > 0,
//
// where c is sin(πα)/π, or 1 for the logarithm. The trapezoid rule with a step of ½ in log t
// gives the integral to rounding. Its nodes are kept from a little above the spectrum to a
// little below, and each infinite tail is replaced by its own Gauss rule. A function that is
// used often repays the search for a shorter sum that is as good, which is in short.go.
package poles

import (
	"math"
	"sync"

	"github.com/spdkit/spdkit/internal/micro"
)

const (
	// Most is the greatest number of poles, which serves a spectrum down to Least.
	Most  = 96
	Least = 0x1p-54

	step = 0.5
	tail = 6 // poles that stand for each infinite tail
	// The nodes reach three times past each end of the spectrum.
	top = 3 * math.Sqrt2
)

// reach[k] is how far down a spectrum is served by k·PoleStep nodes, or by as many poles of a short sum.
var reach = func() (lo [(Most-2*tail)/micro.PoleStep + 1]float64) {
	for k := range lo {
		lo[k] = 16 * math.Sqrt2 * math.Exp(-step*micro.PoleStep*float64(k))
	}
	return lo
}()

// Rule gives the poles s and weights w of f(x) = f(1) + (x − 1)·Σ w/(x + s), for x up to √2.
type Rule struct {
	// Alpha is the exponent, or 0 for the logarithm.
	Alpha float64
	// The upper tail, the lower tail and the nodes, descending. The lower tail depends on the last
	// node t that is kept, with weight v: its (r, ω) stands for s = t·r and w = v·ω·(1 + t)/(1 + s).
	s, w  [Most]float64
	short *[len(reach)]shortSum // for each reach, or nil
}

type shortSum struct {
	found sync.Once
	s, w  [Most - 2*tail]float64
}

// New returns the rule for an exponent of size at most 0.9. Nearer to ±1, a tail would
// decay too slowly.
func New(alpha float64) (rule Rule) {
	c := 1.0
	if rule.Alpha = alpha; alpha != 0 {
		c = math.Sin(math.Pi*alpha) / math.Pi
	}
	put := func(k int, s, w float64) { rule.s[k], rule.w[k] = s, w }
	r, omega := gauss(1 - alpha)
	for j := range tail {
		s := top / r[j]
		put(j, s, c*step*top*math.Pow(top, alpha)*omega[j]/(r[j]*r[j])/(1+s))
	}
	r, omega = gauss(1 + alpha)
	for j := range tail {
		put(tail+j, r[j], omega[j])
	}
	factor := c * step * math.Pow(top, alpha)
	for k := range Most - 2*tail {
		u := -step * float64(k)
		t, power := top*math.Exp(u), float64(alpha*u)
		put(2*tail+k, t, factor*t*math.Exp(power)*(1+math.FMA(alpha, u, -power))/(1+t))
	}
	return rule
}

// NewShort is New with twelve poles fewer in every sum. Each is found when it is first needed,
// in tens of microseconds. The rule is safe for concurrent use.
func NewShort(alpha float64) Rule {
	rule := New(alpha)
	rule.short = new([len(reach)]shortSum)
	return rule
}

// Store writes the poles and weights for several spectra, which start at the elements of lo, from Least
// to 1. Pole p of spectrum k goes to s[p·len(lo)+k]. It returns how many each has, a multiple of
// PoleStep. One that needs fewer ends with zero weights.
func (r *Rule) Store(s, w, lo []float64) (count int) {
	var counts [micro.MaxLanes]int
	for k, least := range lo {
		class := 2
		for reach[class] > least {
			class++
		}
		counts[k] = r.store(s[k:], w[k:], len(lo), class)
		count = max(count, counts[k])
	}
	for k := range lo {
		for at := counts[k]*len(lo) + k; at < count*len(lo); at += len(lo) {
			s[at], w[at] = 1, 0
		}
	}
	return count
}

func (r *Rule) store(s, w []float64, stride, class int) (count int) {
	count = class * micro.PoleStep
	if r.short == nil {
		return r.trapezoid(s, w, stride, count)
	}
	sum := &r.short[class]
	sum.found.Do(func() {
		var t, v [Most]float64
		long := r.trapezoid(t[:], v[:], 1, count)
		shorten(sum.s[:count], sum.w[:count], t[:long], v[:long])
	})
	for p, pole := range sum.s[:count] {
		s[p*stride], w[p*stride] = pole, sum.w[p]
	}
	return count
}

// trapezoid stores so many nodes and the two tails, and returns the number of poles.
func (r *Rule) trapezoid(s, w []float64, stride, nodes int) (count int) {
	count = 2*tail + nodes
	for p, pole := range r.s[:count] {
		s[p*stride], w[p*stride] = pole, r.w[p]
	}
	last, weight := r.s[count-1], r.w[count-1]
	for at := tail * stride; at < 2*tail*stride; at += stride {
		s[at] *= last
		w[at] *= weight * (1 + last) / (1 + s[at])
	}
	return count
}

// gauss returns the Gauss rule of the masses rᵖ at r = q, q², q³, …, where q = e^−step.
//
// Their orthogonal polynomials in x = r/q are the little q-Jacobi ones, whose monic recurrence
// is x·Pₙ = Pₙ₊₁ + (Aₙ + Cₙ)·Pₙ + Aₙ₋₁·Cₙ·Pₙ₋₁.
func gauss(p float64) (nodes, weights [tail]float64) {
	less := func(power float64) float64 { return -math.Expm1(-step * power) } // 1 − q^power
	var centre, coupling [tail]float64
	before := 0.0
	for i := range tail {
		n, c := float64(i), 0.0
		a := math.Exp(-step*n) * less(n+p) * less(n+p) / (less(2*n+p) * less(2*n+p+1))
		if i > 0 {
			c = math.Exp(-step*(n+p-1)) * less(n) * less(n) / (less(2*n+p-1) * less(2*n+p))
		}
		centre[i], coupling[i], before = a+c, before*c, a
	}
	// Newton's steps fall onto the largest root that is not yet divided out. No root is
	// more than q times the one above it.
	var roots [tail]float64
	for j, x := tail-1, 1.0; j >= 0; j, x = j-1, 0.7*x {
		for converged := false; ; {
			value, previous, slope, lastSlope, norm, sum := 1.0, 0.0, 0.0, 0.0, 1.0, 0.0
			for i := range tail {
				if i > 0 {
					norm *= coupling[i]
				}
				sum += value * value / norm
				slope, lastSlope = value+(x-centre[i])*slope-coupling[i]*lastSlope, slope
				value, previous = (x-centre[i])*value-coupling[i]*previous, value
			}
			if converged {
				roots[j], nodes[j], weights[j] = x, math.Exp(-step)*x, 1/math.Expm1(step*p)/sum
				break
			}
			for _, root := range roots[j+1:] {
				slope -= value / (x - root)
			}
			x -= value / slope
			converged = math.Abs(value/slope) < 1e-9*x
		}
	}
	return nodes, weights
}

// Ends replaces each scale, a power of two, by the factor, and stores the shift, of
// f(scale·x) = factor·(f(x) − f(1)) + shift.
func (r *Rule) Ends(scale, shift []float64) {
	for i, s := range scale {
		switch r.Alpha {
		case 0:
			scale[i], shift[i] = 1, float64(exponent(s))*math.Ln2
			continue
		case 0.5:
			s = math.Sqrt(s)
		case -0.5:
			s = math.Sqrt(1 / s)
		default: // math.Pow would lose the rounding of α·log s
			e := float64(exponent(s))
			whole := math.Round(r.Alpha * e)
			s = math.Ldexp(math.Exp(math.Ln2*math.FMA(r.Alpha, e, -whole)), int(whole))
		}
		scale[i], shift[i] = s, s
	}
}

func exponent(x float64) int { return int(math.Float64bits(x)>>52) - 1023 }
