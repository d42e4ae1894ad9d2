package kernels

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
)

// dominant returns a matrix whose triangles are well conditioned.
func (s *suite) dominant(n int) *mat.Dense {
	a := testmat.Dense(s.rng, n, n)
	a.Scale(1/float64(n), a)
	for i := range n {
		a.Set(i, i, 2+s.rng.Float64())
	}
	return a
}

func TestSolve(t *testing.T) {
	eachBackend(t, func(s *suite) {
		for _, n := range sizes() {
			for layout := range 4 {
				a, x := s.dominant(n), testmat.Dense(s.rng, n, 1+s.rng.IntN(70))
				av := s.operand(a, layout&1 == 0, part(layout&2-1))
				var b mat.Dense
				b.Mul(a, x)
				bv, column := s.operand(&b, false, whole), s.place(mat.Col(nil, 0, &b))
				s.w.Solve(bv, av)
				s.expect("Solve", bv, x, 16*eps*float64(n))
				s.w.SolveVec(column, av)
				s.expectSlice("SolveVec", column, mat.Col(nil, 0, x), 16*eps*float64(n))
			}
		}
	})
}

func TestInvertLower(t *testing.T) {
	eachBackend(t, func(s *suite) {
		for _, n := range sizes() {
			a := s.dominant(n)
			av, x := s.operand(a, n%2 == 0, lower), s.operand(testmat.Dense(s.rng, n, n), false, whole)
			var want mat.Dense
			if err := want.Inverse(a); err != nil {
				s.Fatal(err)
			}
			s.w.InvertLower(x, av)
			s.expect("InvertLower", x, &want, 4*eps*float64(n))
		}
	})
}

func TestCholesky(t *testing.T) {
	eachBackend(t, func(s *suite) {
		for _, n := range append(sizes(), packedCholesky+19) {
			u := s.dominant(n)
			s.operand(u, false, upper) // zeroes the lower triangle
			var a mat.Dense
			a.Mul(u.T(), u)
			av, apart := s.operand(&a, false, upper), s.operand(s.dominant(n), false, upper)
			for _, dst := range []Matrix{apart, av} {
				if !s.w.Cholesky(dst, av) {
					s.Fatalf("order %d refused", n)
				}
				s.expect("Cholesky", dst, u, 4*eps*float64(n))
			}

			bad, i := []float64{-1, 0, math.NaN()}[n%3], s.rng.IntN(n)
			a.Set(i, i, bad)
			if s.w.Cholesky(apart, s.operand(&a, false, upper)) {
				s.Fatalf("order %d accepted with %v on the diagonal", n, bad)
			}
		}
	})
}

func TestSqDistancesAndGram(t *testing.T) {
	eachBackend(t, func(s *suite) {
		for _, shape := range [][3]int{{1, 9, 5}, {9, 1, 1}, {7, 30, 33}, {27, 13, centredColumns + 50}} {
			x, y := testmat.Dense(s.rng, shape[0], shape[2]), testmat.Dense(s.rng, shape[1], shape[2])
			// Far from the origin, with a pair that differs in the ninth digit.
			x.Apply(func(_, _ int, v float64) float64 { return v + 1e4 }, x)
			y.Apply(func(_, _ int, v float64) float64 { return v + 1e4 }, y)
			y.SetRow(0, slices.Clone(x.RawRowView(0)))
			y.Set(0, 0, y.At(0, 0)+1e-5)
			xv := s.operand(x, false, whole)
			for other, view := range map[*mat.Dense]Matrix{x: xv, y: s.operand(y, false, whole)} {
				got := mat.NewDense(shape[0], view.rows, nil)
				s.w.SqDistances(ViewOf(got), xv, view)
				for i := range xv.rows {
					for j := range view.rows {
						var want float64
						for k, v := range x.RawRowView(i) {
							want += (v - other.At(j, k)) * (v - other.At(j, k))
						}
						if !(math.Abs(got.At(i, j)-want) <= 1e-11*want) {
							s.Fatalf("shape %v: distance (%d, %d) is %v, want %v", shape, i, j, got.At(i, j), want)
						}
					}
				}
			}
			var want mat.Dense
			want.Mul(x, x.T())
			gram := s.operand(testmat.Dense(s.rng, shape[0], shape[0]), false, whole)
			s.w.Gram(gram, xv)
			s.expect("Gram", gram, &want, 1e-13*want.At(0, 0))
		}
	})
}
