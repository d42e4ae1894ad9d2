package kernels

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/internal/poles"
	"github.com/spdkit/spdkit/internal/testmat"
)

// inLanes runs a Lane kernel on random operands of the given lengths, and its Go
// twin on each lane by itself, and compares all the operands.
func (s *suite) inLanes(name string, kernel, twin func(x [][]float64), lengths ...int) {
	s.Helper()
	lanes := s.w.set.Lanes
	var before, after [][]float64
	for _, n := range lengths {
		x := testmat.Normal(s.rng, n*lanes)
		before, after = append(before, x), append(after, s.place(x))
	}
	kernel(after)
	for lane := range lanes {
		var want [][]float64
		for _, x := range before {
			want = append(want, s.lane(x, lane))
		}
		twin(want)
		for i := range want {
			s.expectSlice(name, s.lane(after[i], lane), want[i], 1e-11)
		}
	}
}

func (s *suite) lane(x []float64, lane int) []float64 {
	lanes := s.w.set.Lanes
	return tabulate(len(x)/lanes, func(i int) float64 { return x[i*lanes+lane] })
}

// interleaved returns guarded lanes, each from a call of f, and those by themselves.
func (s *suite) interleaved(f func(lane int) []float64) (all []float64, each [][]float64) {
	lanes := s.w.set.Lanes
	for lane := range lanes {
		each = append(each, f(lane))
	}
	return s.place(tabulate(len(each[0])*lanes, func(i int) float64 { return each[i%lanes][i/lanes] })), each
}

func (s *suite) elements(n int) []float64 { return s.vector(n * s.w.set.Lanes) }

func (s *suite) expectMatrix(what string, got, want mat.Matrix, tolerance float64) {
	s.Helper()
	s.expectSlice(what, mat.DenseCopyOf(got).RawMatrix().Data, mat.DenseCopyOf(want).RawMatrix().Data, tolerance)
}

func fromLower(n int, a []float64) *mat.SymDense {
	return mat.NewSymDense(n, mat.DenseCopyOf(mat.NewDense(n, n, a).T()).RawMatrix().Data)
}

func congruence(m, a mat.Matrix) *mat.Dense {
	var c mat.Dense
	c.Product(m, a, m.T())
	return &c
}

func TestLaneKernelsMatchTheirTwins(t *testing.T) {
	eachBackend(t, func(s *suite) {
		set := s.w.set
		for m := 2; m <= 19; m++ {
			ld, size := m+1, (m-1)*(m+1)+m
			s.inLanes("LaneScale",
				func(x [][]float64) { set.LaneScale(m, x[0], x[1], x[2]) },
				func(x [][]float64) { laneScaleGo(m, x[0], x[1], x[2]) }, m*m, 1, m)
			s.inLanes("Times", func(x [][]float64) { set.Times(x[0], x[1]) }, func(x [][]float64) { timesGo(x[0], x[1]) }, m, m)
			s.inLanes("LaneMirror",
				func(x [][]float64) { set.LaneMirror(m, m%2*2-1, x[0], x[1], x[2]) },
				func(x [][]float64) { laneMirrorGo(m, m%2*2-1, x[0], x[1], x[2]) }, m*m, 1, 1)
			s.inLanes("LaneReflect",
				func(x [][]float64) { set.LaneReflect(m, x[0], ld, x[1], x[2]) },
				func(x [][]float64) { laneReflectGo(m, x[0], ld, x[1], x[2]) }, size, m, 1)
			s.inLanes("LaneDot", func(x [][]float64) { set.LaneDot(x[0], x[1], x[2]) }, func(x [][]float64) { laneDotGo(x[0], x[1], x[2]) }, 1, m, m)
			s.inLanes("LaneFinish",
				func(x [][]float64) { set.LaneFinish(m, x[0], x[1], x[2], x[3]) },
				func(x [][]float64) { laneFinishGo(m, x[0], x[1], x[2], x[3]) }, m*m, m*m, m, 1)
			s.inLanes("LaneRow",
				func(x [][]float64) { set.LaneRow(m-1, 5, x[0], x[1], x[2], 3, x[3], ld) },
				func(x [][]float64) { laneRowGo(m-1, 5, x[0], x[1], x[2], 3, x[3], ld) }, m-1, 5, 13, 4*ld+m-1)
		}
	})
}

func TestLaneRestoreUndoesLaneReduceAndLaneTurnRepeatsIt(t *testing.T) {
	eachBackend(t, func(s *suite) {
		for n := 1; n <= 19; n++ {
			a, given := s.interleaved(func(lane int) []float64 {
				x := testmat.Normal(s.rng, n*n)
				clear(x[(n-1)*n:][:(lane+n)%2*(n-1)]) // a row that needs no reflector
				return x
			})
			d, e, tau, work := s.elements(n), s.elements(n), s.elements(n), s.elements(2*n)
			s.w.set.LaneReduce(n, a, d, e, tau, work, nil)
			z, _ := s.interleaved(func(lane int) []float64 {
				return mat.DenseCopyOf(tridiagonal(s.lane(d, lane), s.lane(e, lane), 0)).RawMatrix().Data
			})
			s.w.set.LaneRestore(n, z, a, tau, work, nil)
			for lane, want := range given {
				s.expectMatrix("Q·T·Qᵀ", fromLower(n, s.lane(z, lane)), fromLower(n, want), 1e-13)
				s.expectValue("the last of e", s.lane(e, lane)[n-1], 0, 0)
			}
			s.w.set.LaneTurn(n, z, a, tau, work, nil)
			for lane := range given {
				s.expectMatrix("Qᵀ·A·Q", fromLower(n, s.lane(z, lane)), tridiagonal(s.lane(d, lane), s.lane(e, lane), 0), 1e-13)
			}
		}
	})
}

func (s *suite) expectEigen(what string, a mat.Symmetric, values, vectors []float64) {
	s.Helper()
	n := len(values)
	z, tolerance := mat.NewDense(n, n, vectors), 8*eps*float64(n)
	identity := mat.NewDiagDense(n, slices.Repeat([]float64{1}, n))
	s.expectMatrix(what+": Z·Zᵀ", congruence(z, identity), identity, tolerance)
	s.expectMatrix(what+": Z·A·Zᵀ", congruence(z, a), mat.NewDiagDense(n, values), tolerance*max(1, mat.Norm(a, 1)))
}

func TestLaneQL(t *testing.T) {
	eachBackend(t, func(s *suite) {
		for n := 1; n <= 24; n++ {
			d, diagonals := s.interleaved(func(lane int) []float64 {
				return tabulate(n, func(i int) float64 { return []float64{s.rng.NormFloat64(), math.Abs(float64(i - n/2)), 0}[(lane+n)%3] })
			})
			e, offs := s.interleaved(func(lane int) []float64 {
				// Each lane splits in its own places.
				return append(tabulate(n-1, func(int) float64 { return []float64{0, 1e-14, 1, 1, s.rng.NormFloat64()}[s.rng.IntN(5)] }), 0)
			})
			z, _ := s.interleaved(func(int) []float64 {
				return tabulate(n*n, func(i int) float64 { return float64(1 - min(1, i%(n+1))) })
			})
			alone := s.place(d)
			s.w.set.LaneQL(n, alone, s.place(e), nil)
			s.w.set.LaneQL(n, d, e, z)
			s.expectSlice("LaneQL without vectors", alone, d, 0)
			s.expectSlice("LaneQL's e", e, make([]float64, len(e)), 0)
			for lane := range diagonals {
				s.expectEigen("LaneQL", tridiagonal(diagonals[lane], offs[lane], 0), s.lane(d, lane), s.lane(z, lane))
			}
		}
	})
}

func TestLaneEigen2And3(t *testing.T) {
	eachBackend(t, func(s *suite) {
		for trial := range 1200 {
			n := 2 + trial%2
			a, given := s.interleaved(func(int) []float64 {
				values, centre := testmat.Normal(s.rng, n), float64(s.rng.IntN(3)-1)
				for i := range values {
					values[i] = centre + math.Ldexp(values[i], -[]int{0, 0, 25, 52, 2000}[s.rng.IntN(5)])
				}
				if s.rng.IntN(8) == 0 {
					return mat.DenseCopyOf(mat.NewDiagDense(n, values)).RawMatrix().Data
				}
				return mat.DenseCopyOf(testmat.WithSpectrum(s.rng, values)).RawMatrix().Data
			})
			d, z := s.elements(n), s.elements(n*n)
			if n == 2 {
				s.w.set.LaneEigen2(a, d, z)
			} else {
				s.w.set.LaneEigen3(a, d, z)
				back := s.elements(9)
				s.w.set.LaneCompose3(back, d, z)
				for lane, x := range given {
					s.expectMatrix("LaneCompose3", mat.NewDense(3, 3, s.lane(back, lane)), fromLower(3, x), 1e-14)
				}
			}
			for lane, x := range given {
				s.expectEigen("the closed form", fromLower(n, x), s.lane(d, lane), s.lane(z, lane))
			}
		}
	})
}

func TestLaneCongruenceAndCholesky(t *testing.T) {
	eachBackend(t, func(s *suite) {
		for n := 1; n <= 14; n++ {
			a, given := s.interleaved(func(int) []float64 { return mat.DenseCopyOf(testmat.SPD(s.rng, n)).RawMatrix().Data })
			all := slices.Clone(a)
			for k := 1; k <= n+1; k++ {
				m, side := testmat.Dense(s.rng, min(k, n), n), micro.Whole
				if k > n {
					side = micro.Lower
					m.Apply(func(i, j int, x float64) float64 { return x * float64(min(1, max(0, i+1-j))) }, m)
				}
				k, a := min(k, n), s.place(all)
				c := s.elements(k * k)
				s.w.set.LaneCongruence(k, n, side, c, s.place(m.RawMatrix().Data), a, s.elements(k*n))
				for lane, x := range given {
					s.expectMatrix("LaneCongruence", mat.NewSymDense(k, s.lane(c, lane)), congruence(m, mat.NewDense(n, n, x)), 1e-12)
				}
			}
			a = s.place(all)
			u, inverse := s.elements(n*n), s.elements(n)
			s.w.set.LaneCholesky(n, u, a, inverse, 1.5)
			for lane, x := range given {
				factor, got := mat.NewTriDense(n, mat.Upper, s.lane(u, lane)), mat.Dense{}
				got.Mul(factor.T(), factor)
				for i := range n {
					got.Set(i, i, got.At(i, i)/1.5)
					s.expectValue("LaneCholesky's inverse", s.lane(inverse, lane)[i]*factor.At(i, i), 1, 2*eps)
				}
				s.expectMatrix("LaneCholesky", &got, mat.NewDense(n, n, x), 1e-13)
			}
			for _, bad := range []float64{-1, 0, math.NaN(), math.Inf(1)} {
				a[s.rng.IntN(n)*(n+1)*s.w.set.Lanes] = bad
				if s.w.set.LaneCholesky(n, u, a, inverse, 1); s.lane(inverse, 0)[n-1] <= math.MaxFloat64 {
					s.Fatalf("LaneCholesky of order %d passed %v on the diagonal", n, bad)
				}
				for i, x := range given[0] {
					a[i*s.w.set.Lanes] = x
				}
			}
		}
	})
}

func TestLanePoleKernelsGiveLogarithms(t *testing.T) {
	rule := poles.NewShort(0)
	eachBackend(t, func(s *suite) {
		set := s.w.set
		for n := 1; n <= 14; n++ {
			var offs [][]float64
			d, diagonals := s.interleaved(func(lane int) []float64 {
				d, e := definiteTridiagonal(s.rng, n)
				floats.Scale(3, e)
				floats.Scale(3, d)
				floats.AddConst(float64(lane*lane), d)
				offs = append(offs, e)
				return d
			})
			e, _ := s.interleaved(func(lane int) []float64 { return offs[lane] })
			r, work, lanes := s.elements(n), s.elements(11*(n+2)), set.Lanes
			scale, lo, sum, logDet := slices.Repeat([]float64{1}, lanes), make([]float64, lanes), make([]float64, lanes), make([]float64, lanes)
			set.LaneBounds(n, d, e, r, scale, lo, work)
			shifts, weights, z := s.elements(poles.Most), s.elements(poles.Most), s.elements(n*n)
			count := rule.Store(shifts, weights, lo)
			set.LaneResolve(n, count, z, d, e, r, shifts, weights, work)
			set.LaneLogSquares(n, count, d, e, shifts, weights, sum, logDet, work[len(work)-(n+9)*lanes:])
			for lane := range diagonals {
				want := testmat.Apply(func(x float64) float64 {
					if x /= scale[lane]; !(lo[lane] <= x*(1+8*eps) && x <= math.Sqrt2) {
						s.Fatalf("LaneBounds gave %g and √2 for the eigenvalue %g", lo[lane], x)
					}
					return math.Log(x)
				}, tridiagonal(diagonals[lane], offs[lane], 0))
				s.expectMatrix("LaneResolve", fromLower(n, s.lane(z, lane)), want, 2e-14)
				s.expectValue("LaneLogSquares", sum[lane], math.Pow(mat.Norm(want, 2), 2), 1e-13)
				s.expectValue("LaneLogSquares' determinant", logDet[lane], want.Trace(), 1e-13)
			}
		}
	})
}

func TestLaneLogSlopes(t *testing.T) {
	eachBackend(t, func(s *suite) {
		const n = 7
		d, values := s.interleaved(func(int) []float64 {
			x := math.Exp(20 * s.rng.NormFloat64())
			return []float64{x, x * (1 + 1e-9*s.rng.Float64()), x, math.Nextafter(x, 0), x * s.rng.Float64(), 1e200, 1e-200}
		})
		a := s.place(slices.Repeat([]float64{3}, n*n*s.w.set.Lanes))
		s.w.set.LaneLogSlopes(n, a, d)
		for lane, x := range values {
			for at, got := range s.lane(a, lane) {
				i, j := at/n, at%n
				lo, hi := min(x[i], x[j]), max(x[i], x[j])
				switch {
				case j < i:
					s.expectValue("under the diagonal", got, 3, 0)
				case lo == hi:
					s.expectValue("the derivative", got*lo, 3, 4*eps)
				case lo/hi > 0:
					s.expectValue("the slope", got*(hi-lo)/math.Log1p((hi-lo)/lo), 3, 16*eps)
				case !math.IsNaN(0 * got):
					s.Fatalf("the slope between %g and %g is %g", lo, hi, got)
				}
			}
		}
	})
}
