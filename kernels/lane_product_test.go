package kernels

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/internal/testmat"
)

// triangles returns random n×n matrices in lanes, which are zero outside the given side.
func (s *suite) triangles(n, side int) (all []float64, each []*mat.Dense) {
	all, lanes := s.interleaved(func(int) []float64 {
		return tabulate(n*n, func(at int) float64 {
			switch i, j := at/n, at%n; {
			case i == j:
				return 3 + s.rng.Float64()
			case side*(j-i) < 0:
				return 0
			}
			return s.rng.NormFloat64()
		})
	})
	for _, x := range lanes {
		each = append(each, mat.NewDense(n, n, x))
	}
	return all, each
}

func TestLaneProduct(t *testing.T) {
	eachBackend(t, func(s *suite) {
		for n := 1; n <= 10; n++ {
			for form := range 18 {
				left, right, upper := form%3-1, form/3%3-1, form >= 9
				skip := []int{micro.LeftLower, 0, micro.LeftUpper}[left+1] | []int{micro.RightLower, 0, micro.RightUpper}[right+1] | form/9*micro.ResultUpper
				a, as := s.triangles(n, left)
				b, bs := s.triangles(n, -right) // which is read transposed
				c := s.elements(n * n)
				s.w.set.LaneProduct(n, skip, c, a, n, 1, b, 1, n)
				for lane := range as {
					var want mat.Dense
					want.Mul(as[lane], bs[lane].T())
					if got := mat.NewDense(n, n, s.lane(c, lane)); upper {
						s.expectMatrix("the upper triangle of A·Bᵀ", testmat.Sym(got), testmat.Sym(&want), 1e-13)
					} else {
						s.expectMatrix("A·Bᵀ", got, &want, 1e-13)
					}
				}
			}
		}
	})
}

func TestLaneSolve(t *testing.T) {
	eachBackend(t, func(s *suite) {
		for n := 1; n <= 11; n++ {
			for side := micro.Lower; side <= micro.Upper; side++ {
				u, us := s.triangles(n, micro.Upper)
				x, xs := s.triangles(n, max(side, 0))
				inverse, _ := s.interleaved(func(lane int) []float64 { return tabulate(n, func(i int) float64 { return 1 / us[lane].At(i, i) }) })
				s.w.set.LaneSolve(n, n, side, x, u, inverse)
				for lane, factor := range us {
					var back mat.Dense
					if got := mat.NewDense(n, n, s.lane(x, lane)); side == micro.Lower {
						back.Mul(got, factor.T())
					} else {
						back.Mul(got, factor)
					}
					s.expectMatrix("X·U⁻¹·U", &back, xs[lane], 1e-13)
				}
			}
		}
	})
}

func TestLaneJacobiKeepsTheGramMatrixAndIdleLanes(t *testing.T) {
	eachBackend(t, func(s *suite) {
		for n := 1; n <= 9; n++ {
			g, given := s.triangles(n, micro.Upper)
			live, work := s.place(tabulate(s.w.set.Lanes, func(lane int) float64 { return float64(1 - lane%3/2) })), s.elements(n)
			for sweeps := 0; slices.Contains(live, 1); sweeps++ {
				if s.w.set.LaneJacobi(n, g, live, work, 0); sweeps == 12 {
					s.Fatalf("order %d does not converge", n)
				}
			}
			for lane, before := range given {
				var rows, got, want mat.Dense
				after := mat.NewDense(n, n, s.lane(g, lane))
				if lane%3 == 2 {
					s.expectMatrix("an idle lane", after, before, 0)
					continue
				}
				got.Mul(after.T(), after)
				want.Mul(before.T(), before)
				rows.Mul(after, after.T())
				s.expectMatrix("Gᵀ·G", &got, &want, 1e-13)
				s.expectMatrix("G·Gᵀ", &rows, rows.DiagView(), 1e-13)
			}
		}
	})
}

func TestLaneExtentAndClenshaw(t *testing.T) {
	eachBackend(t, func(s *suite) {
		for n := 1; n <= 12; n++ {
			d, ds := s.interleaved(func(int) []float64 { return testmat.Normal(s.rng, n) })
			e, es := s.interleaved(func(int) []float64 { return append(testmat.Normal(s.rng, n-1), 0) })
			gap, gaps := s.interleaved(func(int) []float64 { return []float64{0.01 + s.rng.Float64()/4} })
			lo, hi, c := s.elements(1), s.elements(1), s.elements(1)
			s.w.set.LaneExtent(n, d, e, gap, lo, hi)
			const steps = 5
			x, y := s.place(make([]float64, n*n*len(c))), s.place(make([]float64, n*n*len(c)))
			for width := range steps {
				s.w.set.LaneClenshaw(n, width, n, y, x, d, e, c)
				x, y = y, x
			}
			for lane := range ds {
				t, values := tridiagonal(ds[lane], es[lane], 0), new(mat.EigenSym)
				values.Factorize(t, false)
				below, above := values.RawValues()[0]-lo[lane], hi[lane]-values.RawValues()[n-1]
				if !(math.Min(below, above) > -1e-14 && below <= 4*gaps[lane][0] && above <= gaps[lane][0]) {
					s.Fatalf("order %d: the bounds are %g below and %g above, for a gap of %g", n, below, above, gaps[lane][0])
				}
				want := testmat.Apply(func(v float64) (sum float64) {
					for k, before := 0, 0.0; k < steps; k++ {
						sum, before = c[lane]+v*sum-before, sum
					}
					return sum
				}, t)
				s.expectMatrix("Clenshaw's sum", fromLower(n, s.lane(x, lane)), want, 1e-11)
			}
		}
	})
}

func TestLaneDerive(t *testing.T) {
	eachBackend(t, func(s *suite) {
		const count = 2 * micro.PoleStep
		for n := 1; n <= 9; n++ {
			d, ds := s.interleaved(func(int) []float64 { return tabulate(n, func(int) float64 { return 2 + s.rng.Float64() }) })
			e, es := s.interleaved(func(int) []float64 {
				return append(tabulate(n-1, func(int) float64 { return 2*s.rng.Float64() - 1 }), 0)
			})
			poles, shifts := s.interleaved(func(int) []float64 { return tabulate(count, func(int) float64 { return s.rng.Float64() }) })
			w, h, z := s.elements(count), s.elements(n*n), s.elements(n*n)
			s.w.set.LaneDerive(n, count, z, h, d, e, poles, w, s.elements(2*(n+3)*(n+3)))
			for lane := range ds {
				want := mat.NewDense(n, n, nil)
				for p, shift := range shifts[lane] {
					term := congruence(testmat.Apply(func(x float64) float64 { return 1 / x }, tridiagonal(ds[lane], es[lane], shift)), fromLower(n, s.lane(h, lane)))
					term.Scale(s.lane(w, lane)[p]*(1+shift), term)
					want.Add(want, term)
				}
				s.expectMatrix("Σ G·H·G", fromLower(n, s.lane(z, lane)), want, 1e-13)
			}
		}
	})
}
