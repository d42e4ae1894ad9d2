// Package chebyshev sums the exponential of a tridiagonal matrix as a Chebyshev series.
//
// On an interval of width 2h that ends at hi, with x = 1 + (λ − hi)/h,
//
//	exp λ = exp(hi)·(c₀ + Σ cₖ·Tₖ(x)),  where cₖ = 2·exp(−h)·Iₖ(h), the first halved,
//
// and Iₖ is the modified Bessel function. The sum errs by about ε·exp(hi), so hi must be
// close to the largest eigenvalue.
package chebyshev

import (
	"math"
	"sync"

	"github.com/spdkit/spdkit/internal/micro"
)

// MostDegree is that of the widest series.
const MostDegree = 72

// The half-widths h that have a series are 2^(m/4), for m from −steps to steps.
const steps = 24

type series struct {
	h            float64
	coefficients []float64
}

var table = sync.OnceValue(func() (all []series) {
	for m := -steps; m <= steps; m++ {
		all = append(all, seriesFor(math.Exp2(float64(m)/4)))
	}
	return all
})

// seriesFor runs Iₖ₋₁ = Iₖ₊₁ + (2k/h)·Iₖ down from far above, where any start will do, and
// scales the coefficients to their known sum, which is 1.
func seriesFor(h float64) series {
	c := make([]float64, 32+int(2*h))
	c[len(c)-2] = 1
	for k := len(c) - 2; k > 0; k-- {
		c[k-1] = c[k+1] + 2*float64(k)/h*c[k]
	}
	c[0] /= 2
	sum := 0.0
	for k := len(c) - 1; k >= 0; k-- {
		sum += c[k]
	}
	for c[len(c)-1] < 0x1p-54*sum {
		c = c[:len(c)-1]
	}
	for k := range c {
		c[k] /= sum
	}
	return series{h, c}
}

// constant is the series of a multiple of the identity.
var constant = series{1, []float64{1}}

// seriesCovering returns the narrowest series for a spectrum of the given width, or nil.
func seriesCovering(width float64) *series {
	if width == 0 {
		return &constant
	}
	all := table()
	_, exponent := math.Frexp(width / 2)
	for m := max(0, 4*(exponent-1)+steps); m < len(all); m++ {
		if 2*all[m].h >= width {
			return &all[m]
		}
	}
	return nil
}

// Work is how many elements of work Exp needs.
const Work = 5

// Exp takes the tridiagonal matrix scale·T in each lane, where T has entries up to about 1. It
// sets the lower triangle of z to the exponential, but for a factor that replaces scale.
// Element (i, j) is at [i·ld+j], where ld is n or more than MostDegree + 2.
//
// It returns how many diagonals below the main one are not zero, and a bit for each lane whose
// spectrum is too wide or too far out. It overwrites d, e, work and spare, which is as long as z.
func Exp(set *micro.Set, n, ld int, z, d, e, scale, spare, work []float64) (degree int, failed uint) {
	lanes := set.Lanes
	gap, lo, hi, c, by := work[:lanes], work[lanes:2*lanes], work[2*lanes:3*lanes], work[3*lanes:4*lanes], work[4*lanes:5*lanes]
	for lane := range gap {
		gap[lane] = 0x1p-12
		if scale[lane] < 0x1p10 {
			gap[lane] = min(0.25/scale[lane], 0x1p10)
		}
	}
	set.LaneExtent(n, d, e, gap, lo, hi)
	var chosen [micro.MaxLanes]*series
	for lane, s := range scale[:lanes] {
		chosen[lane] = seriesCovering(s * (hi[lane] - lo[lane]))
		if chosen[lane] == nil || !(s < 0x1p10 && math.Abs(s*hi[lane]) < 600) {
			chosen[lane], s, failed = &constant, 0, failed|1<<lane
		}
		degree = max(degree, len(chosen[lane].coefficients)-1)
		// T becomes twice the x of the series.
		by[lane], scale[lane] = 2*s/chosen[lane].h, s*hi[lane]
		for i := lane; i < n*lanes; i += lanes {
			d[i] = (d[i]-hi[lane])*by[lane] + 2
			e[i] *= by[lane]
		}
	}
	set.Exp(scale[:lanes])

	// Clenshaw's rule is Bₖ = cₖ·I + 2X·Bₖ₊₁ − Bₖ₊₂, with X for 2X in the last step.
	clear(z)
	clear(spare)
	next, last := z, spare
	if degree%2 == 1 {
		next, last = spare, z
	}
	for k := degree; k >= 0; k-- {
		for lane, s := range chosen[:lanes] {
			c[lane] = 0
			if k < len(s.coefficients) {
				c[lane] = s.coefficients[k]
			}
		}
		if k == 0 {
			set.Scale(d[:n*lanes], 0.5, d)
			set.Scale(e[:n*lanes], 0.5, e)
		}
		set.LaneClenshaw(n, degree-k, ld, next, last, d, e, c)
		next, last = last, next
	}
	return degree, failed
}
