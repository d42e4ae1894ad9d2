package poles

import (
	"math"
	"testing"
)

func TestGaussRulesMatchTheMoments(t *testing.T) {
	for _, p := range []float64{0.1, 0.5, 1, 1.5, 1.9} {
		r, w := gauss(p)
		for degree := range 2 * tail {
			var got float64
			for j := range r {
				got += w[j] * math.Pow(r[j], float64(degree))
			}
			if want := 1 / math.Expm1(step*(p+float64(degree))); !(math.Abs(got-want) <= 1e-14*want) {
				t.Errorf("p = %g: moment %d is %g, want %g", p, degree, got, want)
			}
		}
	}
}

func TestRulesAreExactToRounding(t *testing.T) {
	s, w := make([]float64, Most), make([]float64, Most)
	for _, rule := range []Rule{NewShort(0), NewShort(0.5), NewShort(-0.5), New(0), New(0.5), New(1e-9), New(-0.05), New(0.3), New(0.9), New(-0.9)} {
		alpha, worst, worstSlope := rule.Alpha, 0.0, 0.0
		for _, least := range reach[2:] {
			least = max(least, Least)
			count := rule.Store(s, w, []float64{least})
			for x := least; x <= math.Sqrt2; x *= 1.03 {
				var got, slope float64
				for p := range count {
					got, slope = got+w[p]/(x+s[p]), slope+w[p]*(1+s[p])/((x+s[p])*(x+s[p]))
				}
				want, wantSlope := math.Log(x), 1/x
				if alpha != 0 {
					if want = math.Expm1(alpha * want); math.Abs(want) > 0.5 {
						want = math.Pow(x, alpha) - 1
					}
					wantSlope = alpha * math.Pow(x, alpha) / x
				}
				if x != 1 {
					worst, worstSlope = max(worst, math.Abs(got*(x-1)/want-1)), max(worstSlope, math.Abs(slope/wantSlope-1))
				}
			}
		}
		t.Logf("α = %g, short %t: relative errors %.2g, and %.2g in the derivative", alpha, rule.short != nil, worst, worstSlope)
		if !(worst <= 4e-15 && worstSlope <= 4e-14) {
			t.Fail()
		}
	}
}

func TestEachSpectrumGetsItsOwnPoles(t *testing.T) {
	lo := []float64{1, Least, reach[5], math.Nextafter(reach[5], 0)}
	for _, rule := range []Rule{NewShort(0), New(0.3)} {
		s, w := make([]float64, Most*len(lo)), make([]float64, Most*len(lo))
		count := rule.Store(s, w, lo)
		for k := range lo {
			var alone, weights [Most]float64
			own := rule.Store(alone[:], weights[:], lo[k:k+1])
			for p := range count {
				if at := p*len(lo) + k; w[at] != weights[p] || p < own && s[at] != alone[p] || !(s[at] > 0) {
					t.Fatalf("from %g, pole %d is %g with weight %g; alone it is %g with %g", lo[k], p, s[at], w[at], alone[p], weights[p])
				}
			}
		}
	}
}
