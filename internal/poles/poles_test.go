package poles

import (
	"math"
	"testing"

	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/kernels"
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
	k, err := kernels.NewWorkspace(nil)
	if err != nil {
		t.Fatal(err)
	}
	set := micro.SetOf(k)
	lo, s, w := make([]float64, set.Lanes), make([]float64, Most*set.Lanes), make([]float64, Most*set.Lanes)
	for _, alpha := range []float64{0, 0.5, -0.5, 1e-9, -0.05, 0.3, 0.9, -0.9} {
		rule, worst := New(alpha), 0.0
		for least := 1.0; least >= Least; least /= 1.9 {
			for lane := range lo {
				lo[lane] = least
			}
			count := set.LanePoles(rule.Table[:], lo, s, w)
			for x := least; x <= math.Sqrt2; x *= 1.07 {
				var got float64
				for p := range count {
					got += w[p*set.Lanes] / (x + s[p*set.Lanes])
				}
				want := math.Log(x)
				if alpha != 0 {
					if want = math.Expm1(alpha * want); math.Abs(want) > 0.5 {
						want = math.Pow(x, alpha) - 1
					}
				}
				if x != 1 {
					worst = max(worst, math.Abs(got*(x-1)/want-1))
				}
			}
		}
		if !(worst <= 4e-15) {
			t.Errorf("α = %g: relative error %.2g", alpha, worst)
		}
	}
}
