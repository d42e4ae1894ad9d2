package kernels

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
)

// checkMul draws the layout, the triangles and β at random.
func (s *suite) checkMul(m, n, k int) {
	s.Helper()
	parts := []part{whole, whole, upper, lower}
	a, b, c := testmat.Dense(s.rng, m, k), testmat.Dense(s.rng, k, n), testmat.Dense(s.rng, m, n)
	av := s.operand(a, s.rng.IntN(2) == 0, parts[s.rng.IntN(4)])
	bv := s.operand(b, s.rng.IntN(2) == 0, parts[s.rng.IntN(4)])
	cv := s.operand(c, false, parts[s.rng.IntN(3)])
	alpha, beta := s.rng.NormFloat64(), []float64{0, 1, -0.5}[s.rng.IntN(3)]
	for i := 0; beta == 0 && i < len(cv.data); i++ {
		cv.data[i] = math.NaN()
	}
	var want mat.Dense
	want.Mul(a, b)
	want.Apply(func(i, j int, x float64) float64 { return alpha*x + beta*c.At(i, j) }, &want)
	s.w.Mul(cv, alpha, av, bv, beta)
	what := fmt.Sprint("Mul, depth ", k, ", β ", beta, ", parts ", av.part, bv.part, cv.part, ", transposed ", av.trans, bv.trans)
	s.expect(what, cv, &want, 32*eps*float64(k+1))
}

func TestMul(t *testing.T) {
	eachBackend(t, func(s *suite) {
		for m := 1; m <= 26; m++ {
			for n := 1; n <= 50; n++ {
				s.checkMul(m, n, 1+s.rng.IntN(40))
			}
		}
		for _, n := range sizes() {
			s.checkMul(n, n, n)
			s.checkMul(n, n, n)
		}
	})
}

func TestMulAcrossBlocks(t *testing.T) {
	eachBackend(t, func(s *suite) {
		for range 3 {
			s.checkMul(30, 40, 2000)
		}
		small := *s.w.set
		small.KC, small.Packed = 16, 16*2*small.NR
		s.w.set = &small
		for range 150 {
			s.checkMul(1+s.rng.IntN(90), 1+s.rng.IntN(130), 1+s.rng.IntN(90))
		}
	})
}

func TestMulOfNoDepthScales(t *testing.T) {
	c := []float64{1, 2, 3, 4}
	workspace(t, "", 1).Mul(View(2, 2, 2, c).Upper(), 1, View(2, 0, 0, nil), View(0, 2, 2, nil), 3)
	if want := []float64{3, 6, 3, 12}; !slices.Equal(c, want) {
		t.Errorf("got %v, want %v", c, want)
	}
}

func TestMulIsTheSameAtAnyWorkerCount(t *testing.T) {
	rng := testmat.Rand(2)
	a, b := ViewOf(testmat.Dense(rng, 150, 450)), ViewOf(testmat.Dense(rng, 450, 170))
	for _, name := range slices.DeleteFunc(Backends(), func(s string) bool { return s == "openblas" }) {
		want, got := mat.NewDense(150, 170, nil), mat.NewDense(150, 170, nil)
		workspace(t, name, 1).Mul(ViewOf(want), 1.5, a, b, 0)
		for _, workers := range []int{2, 3, 7} {
			workspace(t, name, workers).Mul(ViewOf(got), 1.5, a, b, 0)
			if !mat.Equal(got, want) {
				t.Errorf("%s: %d workers change the result", name, workers)
			}
		}
	}
}

func TestSymmetricUpdates(t *testing.T) {
	eachBackend(t, func(s *suite) {
		for _, n := range sizes() {
			k := 1 + s.rng.IntN(30)
			c, a, b := testmat.Dense(s.rng, n, n), testmat.Dense(s.rng, n, k), testmat.Dense(s.rng, n, k)
			cv, av, bv := s.operand(c, false, upper), s.operand(a, n%2 == 0, whole), s.operand(b, n%3 == 0, whole)
			x, y := s.vector(n), s.vector(n)
			want, tolerance := testmat.Sym(c), 64*eps*float64(k+1)

			s.w.SymRank1(cv, 0.5, x)
			want.SymRankOne(want, 0.5, mat.NewVecDense(n, x))
			s.expect("SymRank1", cv, want, tolerance)

			s.w.SymRank2(cv, -2, x, y)
			want.RankTwo(want, -2, mat.NewVecDense(n, x), mat.NewVecDense(n, y))
			s.expect("SymRank2", cv, want, tolerance)

			s.w.SymRankK(cv, 0.25, av, 1)
			want.SymRankK(want, 0.25, a)
			s.expect("SymRankK", cv, want, tolerance)

			var ab mat.Dense
			ab.Mul(a, b.T())
			s.w.SymRank2K(cv, 2, av, bv, -1)
			c.Apply(func(i, j int, _ float64) float64 { return 2*(ab.At(i, j)+ab.At(j, i)) - want.At(i, j) }, c)
			s.expect("SymRank2K", cv, c, 4*tolerance)
		}
	})
}

func TestMatrixTimesVector(t *testing.T) {
	eachBackend(t, func(s *suite) {
		for _, n := range sizes() {
			var want mat.VecDense
			a, x, y := testmat.Dense(s.rng, n, n), s.vector(n), s.vector(n)
			y[0] = math.NaN()
			s.w.SymMulVec(y, s.operand(a, false, upper), x)
			want.MulVec(testmat.Sym(a), mat.NewVecDense(n, x))
			s.expectSlice("SymMulVec", y, want.RawVector().Data, 8*eps*float64(n))

			a, x = testmat.Dense(s.rng, n, n+3), s.vector(n+3)
			s.w.MulVec(y, s.operand(a, n%2 == 0, part(n%3-1)), x)
			want.MulVec(a, mat.NewVecDense(n+3, x))
			s.expectSlice("MulVec", y, want.RawVector().Data, 8*eps*float64(n))
		}
	})
}

func TestCopyAndMirror(t *testing.T) {
	eachBackend(t, func(s *suite) {
		for _, n := range sizes() {
			for _, cols := range []int{n, 1 + s.rng.IntN(50), 12, 24} {
				a := testmat.Dense(s.rng, n, cols)
				dst := s.operand(testmat.Dense(s.rng, n, cols), false, whole)
				s.w.Copy(dst, s.operand(a, s.rng.IntN(2) == 0, part(s.rng.IntN(3)-1)))
				s.expect("Copy", dst, a, 0)
			}
			a := testmat.Dense(s.rng, n, n)
			v := s.operand(a, false, upper)
			s.w.Mirror(v)
			s.expect("Mirror", v.Slice(0, n, 0, n), testmat.Sym(a), 0)
		}
	})
}
