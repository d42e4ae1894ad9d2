package kernels

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/spdkit/spdkit/internal/testmat"
)

func tabulate(n int, f func(i int) float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = f(i)
	}
	return x
}

func total(n int, f func(i int) float64) (sum float64) {
	for i := range n {
		sum += f(i)
	}
	return sum
}

func TestVectorKernels(t *testing.T) {
	eachBackend(t, func(s *suite) {
		set := s.w.set
		for n := range 150 {
			x, y, z, tol := s.vector(n), s.vector(n), s.vector(n), 8*eps*float64(n)
			s.expectValue("Dot", set.Dot(x, y), total(n, func(i int) float64 { return x[i] * y[i] }), tol)
			s.expectValue("SqDist", set.SqDist(x, y), total(n, func(i int) float64 { return (x[i] - y[i]) * (x[i] - y[i]) }), tol)

			want := tabulate(n, func(i int) float64 { return y[i] + 0.5*x[i] })
			set.Axpy(y, 0.5, x)
			s.expectSlice("Axpy", y, want, 0)
			want = tabulate(n, func(i int) float64 { return y[i] - x[i] + 3*z[i] })
			set.Axpy2(y, -1, x, 3, z)
			s.expectSlice("Axpy2", y, want, 16*eps)
			want = tabulate(n, func(i int) float64 { return 0.5*y[i] - 3*z[i] })
			s.expectValue("Combine of finite numbers", set.Combine(y, 0.5, y, -3, z), 0, 0)
			s.expectSlice("Combine", y, want, 16*eps)
			if bad := s.place(x); n > 0 {
				bad[s.rng.IntN(n)] = math.MaxFloat64
				if flaw := set.Combine(bad, 2, bad, 1, z); !math.IsNaN(flaw) {
					s.Fatalf("Combine returned %g for an overflow among %d", flaw, n)
				}
			}
			want = tabulate(n, func(i int) float64 { return y[i] + 2*x[i] })
			s.expectValue("AxpyDot", set.AxpyDot(y, 2, x, z), total(n, func(i int) float64 { return want[i] * z[i] }), 4*tol)
			s.expectSlice("AxpyDot", y, want, 0)
			want = tabulate(n, func(i int) float64 { return y[i] - 4*x[i] })
			s.expectValue("DotAxpy", set.DotAxpy(y, -4, x, z), total(n, func(i int) float64 { return x[i] * z[i] }), tol)
			s.expectSlice("DotAxpy", y, want, 0)
			want = tabulate(n, func(i int) float64 { return 4*z[i] - y[i]/2 })
			other := tabulate(n, func(i int) float64 { return z[i] + 2*y[i] })
			set.Mix(y, z, 1, 2, 4, -0.5)
			s.expectSlice("Mix", y, want, 0)
			s.expectSlice("Mix", z, other, 0)
			want = tabulate(n, func(i int) float64 { return 3 * x[i] })
			set.Scale(y, 3, x)
			s.expectSlice("Scale", y, want, 0)
			set.Flush(y, 0x1p-100, x)
			for i, v := range x {
				if kept := math.Abs(v) > 1; kept && y[i] != v*0x1p-100 || !kept && y[i] != 0 {
					s.Fatalf("Flush made %v of %v", y[i], v)
				}
			}

			s.expectValue("MaxAbs", set.MaxAbs(x), slices.Max(append(tabulate(n, func(i int) float64 { return math.Abs(x[i]) }), 0)), 0)
			for i := range x {
				good := x[i]
				if x[i] = []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[i%3]; !math.IsNaN(set.MaxAbs(x)) {
					s.Fatalf("MaxAbs, length %d: missed %v at %d", n, x[i], i)
				}
				x[i] = good
			}
		}
	})
}

func TestLogAndExp(t *testing.T) {
	eachBackend(t, func(s *suite) {
		check := func(name string, kernel func([]float64), f func(float64) float64, x []float64) {
			got := s.place(x)
			kernel(got)
			for i, v := range x {
				// 2 ulp for the kernel and 1 for package math.
				if want := f(v); got[i] != want && !(math.Abs(got[i]-want) <= 3*eps*math.Abs(want)+0x1p-1074) {
					s.Fatalf("%s(%v) = %v, want %v", name, v, got[i], want)
				}
			}
		}
		set := s.w.set
		for n := range 200 {
			check("log", set.Log, math.Log, tabulate(n, func(int) float64 { return math.Exp(1400*s.rng.Float64() - 700) }))
			check("log", set.Log, math.Log, tabulate(n, func(int) float64 { return 1 + math.Ldexp(s.rng.Float64()-0.5, -s.rng.IntN(50)) }))
			check("exp", set.Exp, math.Exp, tabulate(n, func(int) float64 { return math.Ldexp(1400*s.rng.Float64()-700, -s.rng.IntN(20)) }))
		}
		logs := map[float64]float64{1: 0, 0x1p-1074: -1074 * math.Ln2, 0x1p-1030: -1030 * math.Ln2, math.MaxFloat64: 1024 * math.Ln2}
		for x, want := range logs {
			check("log", set.Log, func(float64) float64 { return want }, []float64{x})
		}
		exps := map[float64]float64{0: 1, 709.5: 1.3549863193146328e308, 710: math.Inf(1), 1e300: math.Inf(1), -740: 4.2e-322, -800: 0, -1e300: 0}
		for x, want := range exps {
			check("exp", set.Exp, func(float64) float64 { return want }, []float64{x})
		}
	})
}

func TestSecularKernels(t *testing.T) {
	eachBackend(t, func(s *suite) {
		set := s.w.set
		for n := range 70 {
			// With the root at 0, a kernel that read zeros past the end would divide by 0.
			d, z, x := s.vector(n), s.vector(n), s.vector(n)
			delta := func(j int) float64 { return (d[j] - 0.25) + 0.25 }
			size := total(n, func(j int) float64 { return math.Abs(z[j]) * (1 + 1/(delta(j)*delta(j))) })
			sum, slope := set.SecularSums(d, z, 0.25, -0.25)
			s.expectValue("SecularSums", sum, total(n, func(j int) float64 { return z[j] / delta(j) }), 16*eps*size)
			s.expectValue("SecularSums", slope, total(n, func(j int) float64 { return z[j] / delta(j) / delta(j) }), 16*eps*size)

			want := tabulate(n, func(j int) float64 { return z[j] / delta(j) })
			s.expectValue("SecularVector", set.SecularVector(d, z, x, 0.25, -0.25), total(n, func(j int) float64 { return want[j] * want[j] }), 16*eps)
			s.expectSlice("SecularVector", x, want, 0)

			want = tabulate(n, func(j int) float64 { return z[j] * (delta(j) / (d[j] - 3)) })
			set.SecularWeights(d, z, 0.25, -0.25, 3)
			s.expectSlice("SecularWeights", z, want, 0)
		}
	})
}

func TestSkewSeesEveryEntry(t *testing.T) {
	eachBackend(t, func(s *suite) {
		for n := 1; n <= 13; n++ {
			a, gaps := s.place(tabulate(3*n*n, func(at int) float64 { return float64(at/(n*n) + at/n%n*(at%n)) })), s.vector(3)
			for at := n * n; at < 2*n*n; at++ {
				given, moved := a[at], float64(min(1, (at-n*n)%(n+1)))
				a[at] = given - 1
				s.w.set.Skew(gaps, a, n)
				if gaps[0] != 0 || gaps[2] != 0 || !(gaps[1] >= moved && gaps[1] <= 8*moved) {
					s.Fatalf("at order %d, moving entry %d gives %v", n, at, gaps)
				}
				a[at] = math.Inf(1)
				s.w.set.Skew(gaps, a, n)
				if gaps[1] <= math.MaxFloat64 {
					s.Fatalf("at order %d, infinity in entry %d gives %v", n, at, gaps)
				}
				a[at] = given
			}
		}
	})
}

func TestSweep(t *testing.T) {
	eachBackend(t, func(s *suite) {
		block := s.w.set.Block
		for n := block; n <= 40; n += block {
			for from := range n {
				ld := n + 3
				a, v, w, u, col, row := s.vector((n-1)*ld+n), s.vector(n), s.vector(n), s.vector(n), s.vector(n), s.vector(n)
				clear(v[:from])
				clear(w[:from])
				clear(u[:from])
				wantA, wantCol, wantRow := slices.Clone(a), slices.Clone(col), make([]float64, n)
				for i := from; i < n; i++ {
					for j := i / block * block; j < n; j++ {
						wantA[i*ld+j] -= v[i]*w[j] + w[i]*v[j]
						wantCol[j] += wantA[i*ld+j] * u[i]
						if j/block > i/block {
							wantRow[i] += wantA[i*ld+j] * u[j]
						}
					}
				}
				again, middle := s.place(col), min(n, (from+n)/2/block*block+block)
				s.w.set.Sweep(n, from, middle, a, ld, v, w, u, col, row)
				if middle < n {
					s.w.set.Sweep(n, middle, n, a, ld, v, w, u, col, row)
				}
				s.expectSlice("Sweep's matrix", a, wantA, 1e-14)
				s.expectSlice("Sweep's column sums", col, wantCol, 1e-13)
				s.expectSlice("Sweep's row sums", row[from:], wantRow[from:], 1e-13)
				clear(row)
				s.w.set.SweepProduct(n, from, n, a, ld, u, again, row)
				s.expectSlice("SweepProduct's column sums", again, wantCol, 1e-13)
				s.expectSlice("SweepProduct's row sums", row[from:], wantRow[from:], 1e-13)
			}
		}
	})
}

func TestChaseAndClimb(t *testing.T) {
	eachBackend(t, func(s *suite) {
		b := s.w.set.Band
		for _, rows := range []int{b, 2*b - 1} {
			ld := 2*b + 3
			a, u := s.vector((rows-1)*ld+2*b), s.vector(b)
			var want, h mat.Dense
			want.SetRawMatrix(blas64.General{Rows: rows, Cols: 2 * b, Stride: ld, Data: slices.Clone(a)})
			h.Outer(-0.3, mat.NewVecDense(b, u), mat.NewVecDense(b, u))
			for i := range b {
				h.Set(i, i, h.At(i, i)+1)
			}
			right, left := want.Slice(0, rows, 0, b).(*mat.Dense), want.Slice(rows-b, rows, 0, 2*b).(*mat.Dense)
			right.Mul(right, &h)
			left.Mul(&h, left)
			s.w.set.Chase(rows, a, ld, u, 0.3)
			s.expectSlice("Chase", a, want.RawMatrix().Data, 1e-13)
		}
		for rows := 4; rows <= 24; rows += 4 {
			l, g, sum := s.vector(rows*b), s.vector((rows+b)*b), s.vector(rows*b)
			scaleGo(l, 0.2, l)
			wantG, wantSum := slices.Clone(g), slices.Clone(sum)
			for at := rows*b - 1; at >= 0; at-- {
				wantG[at] = total(b, func(k int) float64 { return l[at/b*b+k] * wantG[at+(1+k)*b] })
				wantSum[at] += wantG[at]
			}
			s.w.set.Climb(rows, l, g, sum)
			s.expectSlice("Climb", g, wantG, 1e-13)
			s.expectSlice("Climb's sum", sum, wantSum, 1e-13)
		}
	})
}

func TestPivotsAndChainGiveShiftedInverses(t *testing.T) {
	eachBackend(t, func(s *suite) {
		for n := 2; n < 12; n++ {
			count := (1 + n%3) * s.w.set.Lanes
			d, e := definiteTridiagonal(s.rng, n)
			poles, w := tabulate(count, func(p int) float64 { return float64(p) / 3 }), testmat.Normal(s.rng, count)
			want := sumOfInverses(d, e, poles, w)
			l, g, on, beside := s.vector(n*count), s.vector((n+1)*count), s.vector(n), s.vector(n)
			s.w.set.Pivots(n, s.place(d), s.place(e), s.place(poles), s.place(w), l, g, on, beside)
			s.expectSlice("Pivots", on, tabulate(n, func(i int) float64 { return want.At(i, i) }), 1e-13)
			s.expectSlice("Pivots", beside, tabulate(n-1, func(i int) float64 { return want.At(i, i+1) }), 1e-13)
			column := s.vector(2*n - 3)
			s.w.set.Chain(n-1, g[(n-1)*count:][:count], l, s.vector((n-1)*count), slices.Repeat([]float64{2}, count), column, 2)
			for i := range n - 1 {
				s.expectValue("Chain", column[2*i], 2*want.At(i, n-1), 1e-13)
			}
		}
	})
}

// definiteTridiagonal has its eigenvalues between 0.1 and 1.4.
func definiteTridiagonal(rng *rand.Rand, n int) (d, e []float64) {
	d, e = tabulate(n, func(int) float64 { return 0.5 + rng.Float64()/2 }), tabulate(n, func(int) float64 { return 0.4*rng.Float64() - 0.2 })
	e[n-1] = 0
	return d, e
}

func tridiagonal(d, e []float64, shift float64) *mat.SymDense {
	a := mat.NewSymDense(len(d), nil)
	for i := range d {
		if a.SetSym(i, i, d[i]+shift); i > 0 {
			a.SetSym(i-1, i, e[i-1])
		}
	}
	return a
}

func sumOfInverses(d, e, poles, weights []float64) *mat.Dense {
	sum := mat.NewDense(len(d), len(d), nil)
	for p, pole := range poles {
		sum.Add(sum, testmat.Apply(func(x float64) float64 { return weights[p] / x }, tridiagonal(d, e, pole)))
	}
	return sum
}

func TestScatter(t *testing.T) {
	eachBackend(t, func(s *suite) {
		for _, d := range []int{1, 2, 3, 7, 12, 13, 22, 25, 49, 64, 65} {
			for _, n := range []int{2, 5, 33, 128, 263} {
				x, mean := testmat.Dense(s.rng, n, d), s.vector(d)
				x.Apply(func(_, j int, v float64) float64 { return float64(j%5)*math.Round(1024*v)/1024 + 0x1p30 }, x)
				view, c := s.operand(x, false, whole), s.operand(mat.NewDense(d, d, nil), false, upper)
				s.w.Scatter(c, mean, view)
				x.Apply(func(_, _ int, v float64) float64 { return v - 0x1p30 }, x)
				var want mat.SymDense
				stat.CovarianceMatrix(&want, x, nil)
				want.ScaleSym(float64(n-1), &want)
				s.expect("Scatter", c, &want, 1e-13*float64(n))
				s.expectSlice("Scatter's mean", mean, tabulate(d, func(j int) float64 { return 0x1p30 + stat.Mean(mat.Col(nil, j, x), nil) }), 2*eps)
				if c.data[0] != 0 {
					s.Fatalf("a constant column has the scatter %g", c.data[0])
				}
			}
		}
	})
}

func TestRowKernels(t *testing.T) {
	eachBackend(t, func(s *suite) {
		for rows := 1; rows < 10; rows++ {
			for cols := 1; cols < 36; cols++ {
				ld := cols + 2
				a, x, y := s.vector((rows-1)*ld+cols), s.vector(cols), s.vector(rows)
				s.w.set.DotRows(y, a, ld, x)
				s.expectSlice("DotRows", y, tabulate(rows, func(i int) float64 { return total(cols, func(j int) float64 { return a[i*ld+j] * x[j] }) }), 1e-13)
				want := tabulate(cols, func(j int) float64 { return x[j] + total(rows, func(i int) float64 { return a[i*ld+j] * y[i] }) })
				s.w.set.AddRows(y, a, ld, x)
				s.expectSlice("AddRows", x, want, 1e-13)
				want = slices.Clone(a)
				for at := range rows * cols {
					want[at/cols*ld+at%cols] += y[at/cols] * x[at%cols]
				}
				s.w.set.AddOuter(y, a, ld, x)
				s.expectSlice("AddOuter", a, want, 1e-13)
			}
		}
	})
}
