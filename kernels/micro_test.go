package kernels

import (
	"math"
	"slices"
	"testing"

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
			want = tabulate(n, func(i int) float64 { return y[i] + 2*x[i] })
			s.expectValue("AxpyDot", set.AxpyDot(y, 2, x, z), total(n, func(i int) float64 { return want[i] * z[i] }), 4*tol)
			s.expectSlice("AxpyDot", y, want, 0)
			want = tabulate(n, func(i int) float64 { return y[i] - 4*x[i] })
			s.expectValue("DotAxpy", set.DotAxpy(y, -4, x, z), total(n, func(i int) float64 { return x[i] * z[i] }), tol)
			s.expectSlice("DotAxpy", y, want, 0)
			want = tabulate(n, func(i int) float64 { return 3 * x[i] })
			set.Scale(y, 3, x)
			s.expectSlice("Scale", y, want, 0)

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
				s.w.set.Sweep(n, from, a, ld, v, w, u, col, row)
				s.expectSlice("Sweep's matrix", a, wantA, 1e-14)
				s.expectSlice("Sweep's column sums", col, wantCol, 1e-13)
				s.expectSlice("Sweep's row sums", row[from:], wantRow[from:], 1e-13)
			}
		}
	})
}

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
		of := func(x []float64) []float64 {
			return tabulate(len(x)/lanes, func(i int) float64 { return x[i*lanes+lane] })
		}
		var want [][]float64
		for _, x := range before {
			want = append(want, of(x))
		}
		twin(want)
		for i := range want {
			s.expectSlice(name, of(after[i]), want[i], 1e-11)
		}
	}
}

// LaneQL orders its sweeps differently from its twin, so the eigensolver's tests
// in package linalg check it, by residuals.
func TestLaneKernels(t *testing.T) {
	eachBackend(t, func(s *suite) {
		set := s.w.set
		for _, at := range [][4]int{{0, 1, 2, 5}, {0, 2, 1, 5}, {1, 2, 1, 2}} {
			s.inLanes("LaneRotate",
				func(x [][]float64) { set.LaneRotate(x[0], x[1], at[0], at[1], at[2], at[3]) },
				func(x [][]float64) { laneRotateGo(x[0], x[1], at[0], at[1], at[2], at[3]) }, 27, 27)
		}
		for m := 2; m <= 19; m++ {
			ld, size := m+1, (m-1)*(m+1)+m
			s.inLanes("LaneScale",
				func(x [][]float64) { set.LaneScale(m, x[0], x[1]) },
				func(x [][]float64) { laneScaleGo(m, x[0], x[1]) }, m*m, 1)
			s.inLanes("LaneReflector",
				func(x [][]float64) { set.LaneReflector(m, x[0], x[1], x[2]) },
				func(x [][]float64) { laneReflectorGo(m, x[0], x[1], x[2]) }, m, 1, 1)
			s.inLanes("LaneSimilar",
				func(x [][]float64) { set.LaneSimilar(m, x[0], ld, x[1], x[2], x[3]) },
				func(x [][]float64) { laneSimilarGo(m, x[0], ld, x[1], x[2], x[3]) }, size, m, 1, m)
			s.inLanes("LaneReflect",
				func(x [][]float64) { set.LaneReflect(m, x[0], ld, x[1], x[2]) },
				func(x [][]float64) { laneReflectGo(m, x[0], ld, x[1], x[2]) }, size, m, 1)
			s.inLanes("LaneRow",
				func(x [][]float64) { set.LaneRow(m-1, 5, x[0], x[1], x[2], 3, x[3], ld) },
				func(x [][]float64) { laneRowGo(m-1, 5, x[0], x[1], x[2], 3, x[3], ld) }, m-1, 5, 13, 4*ld+m-1)
		}
	})
}
