package accel

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	gonumblas "gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/blas/testblas"
	gonumlapack "gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/lapack/testlapack"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/guard"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
)

func restore() {
	blas64.Use(gonumblas.Implementation{})
	lapack64.Use(gonumlapack.Implementation{})
}

// eachEngine runs a test as shipped, and then on every back end with nothing too small.
func eachEngine(t *testing.T, test func(t *testing.T, e *kernels.Engine)) {
	t.Run("default", func(t *testing.T) { test(t, nil) })
	defer func(was int) { small = was }(small)
	small = 0
	for _, name := range guard.Backends(kernels.Backends()) {
		e, err := kernels.NewEngine(kernels.Options{Backend: name})
		if err != nil {
			t.Fatal(err)
		}
		t.Run(name, func(t *testing.T) { test(t, e) })
	}
}

func TestGonumsSuites(t *testing.T) {
	eachEngine(t, func(t *testing.T, e *kernels.Engine) {
		b, l := BLAS{Engine: e}, LAPACK{Engine: e}
		testblas.DgemvTest(t, b)
		testblas.DgerTest(t, b)
		testblas.DsymvTest(t, b)
		testblas.DsyrTest(t, b)
		testblas.Dsyr2Test(t, b)
		testblas.DtrmvTest(t, b)
		testblas.DtrsvTest(t, b)
		testblas.TestDgemm(t, b)
		testblas.DsymmTest(t, b)
		testblas.DsyrkTest(t, b)
		testblas.Dsyr2kTest(t, b)
		testblas.DtrmmTest(t, b)
		testblas.DtrsmTest(t, b)
		testlapack.DpotrfTest(t, l)
		testlapack.DpotrsTest(t, l)
		testlapack.DpotriTest(t, l)
		testlapack.DpoconTest(t, l)
		testlapack.DsyevTest(t, l)
	})
}

// routines call each routine on operands of order n in a stride of n + 3, with the flags that
// the bits of variant choose.
func routines(n, variant int) map[string]func(impl blas.Float64, a, b, c []float64) {
	bit := func(i int) int { return variant >> i & 1 }
	ul, tA, tB := []blas.Uplo{blas.Upper, blas.Lower}[bit(0)], []blas.Transpose{blas.NoTrans, blas.Trans}[bit(1)], []blas.Transpose{blas.NoTrans, blas.Trans}[bit(2)]
	s, d, beta, inc := []blas.Side{blas.Left, blas.Right}[bit(2)], []blas.Diag{blas.NonUnit, blas.Unit}[bit(3)], float64(bit(3))/2, 1+2*bit(2)
	m, ld := n-n/4, n+3
	return map[string]func(impl blas.Float64, a, b, c []float64){
		// Without its assembly, gonum's transposed Dgemv clears all of a longer y.
		"Dgemv":  func(i blas.Float64, a, b, c []float64) { i.Dgemv(tA, m, n, 2, a, ld, b, inc, beta, c[:inc*n], inc) },
		"Dger":   func(i blas.Float64, a, b, c []float64) { i.Dger(m, n, 2, a, inc, b, inc, c, ld) },
		"Dsymv":  func(i blas.Float64, a, b, c []float64) { i.Dsymv(ul, n, 2, a, ld, b, inc, beta, c, inc) },
		"Dsyr":   func(i blas.Float64, a, _, c []float64) { i.Dsyr(ul, n, 2, a, inc, c, ld) },
		"Dsyr2":  func(i blas.Float64, a, b, c []float64) { i.Dsyr2(ul, n, 2, a, inc, b, inc, c, ld) },
		"Dtrmv":  func(i blas.Float64, a, b, c []float64) { copy(c[:inc*n], b); i.Dtrmv(ul, tA, d, n, a, ld, c, inc) },
		"Dtrsv":  func(i blas.Float64, a, b, c []float64) { copy(c[:inc*n], b); i.Dtrsv(ul, tA, d, n, a, ld, c, inc) },
		"Dgemm":  func(i blas.Float64, a, b, c []float64) { i.Dgemm(tA, tB, m, n, n, 2, a, ld, b, ld, beta, c, ld) },
		"Dsymm":  func(i blas.Float64, a, b, c []float64) { i.Dsymm(s, ul, m, n, 2, a, ld, b, ld, beta, c, ld) },
		"Dsyrk":  func(i blas.Float64, a, _, c []float64) { i.Dsyrk(ul, tA, n, m, 2, a, ld, beta, c, ld) },
		"Dsyr2k": func(i blas.Float64, a, b, c []float64) { i.Dsyr2k(ul, tA, n, m, 2, a, ld, b, ld, beta, c, ld) },
		"Dtrmm":  func(i blas.Float64, a, b, c []float64) { copy(c, b); i.Dtrmm(s, ul, tA, d, m, n, 2, a, ld, c, ld) },
		"Dtrsm of one column": func(i blas.Float64, a, b, c []float64) {
			copy(c, b)
			i.Dtrsm(blas.Left, ul, tA, d, n, 1, 1, a, ld, c, ld)
		},
		"Dtrsm": func(i blas.Float64, a, b, c []float64) { copy(c, b); i.Dtrsm(s, ul, tA, d, m, n, 2, a, ld, c, ld) },
	}
}

// operands makes a well conditioned as a triangle.
func operands(n int) (a, b, c []float64) {
	rng, size := testmat.Rand(uint64(n)), n*(n+3)
	a = testmat.Normal(rng, size)
	for i := range a {
		if a[i] /= float64(2 * n); i%(n+4) == 0 {
			a[i] += 1.5
		}
	}
	return a, testmat.Normal(rng, size), testmat.Normal(rng, size)
}

func TestEveryFlagAgreesWithGonum(t *testing.T) {
	eachEngine(t, func(t *testing.T, e *kernels.Engine) {
		for _, n := range []int{3, 13, 130} {
			a, b, c := operands(n)
			for variant := range 16 {
				for name, run := range routines(n, variant) {
					got, want := slices.Clone(c), slices.Clone(c)
					run(BLAS{Engine: e}, a, b, got)
					run(gonumblas.Implementation{}, a, b, want)
					if !slices.EqualFunc(got, want, func(x, y float64) bool { return math.Abs(x-y) <= 1e-12 }) {
						t.Fatalf("%s differs at order %d with the flags %04b", name, n, variant)
					}
				}
			}
		}
	})
}

// gonum skips a zero, whether of a triangle or stored, where a plain product would make a NaN of it.
func TestNaNAndInfSpreadNoFurtherThanInGonum(t *testing.T) {
	eachEngine(t, func(t *testing.T, e *kernels.Engine) {
		for _, n := range []int{3, 13, 130} {
			for trial := range 64 {
				a, b, c := operands(n)
				rng := testmat.Rand(uint64(trial))
				for i := range a {
					if trial >= 32 && i%(n+4) != 0 && rng.IntN(2) == 0 {
						a[i], b[i] = 0, 0
					}
				}
				spoilt := [][]float64{a, b}[trial/16%2]
				for _, row := range []int{0, rng.IntN(n - n/4)} {
					spoilt[row*(n+3)+rng.IntN(n)] = []float64{math.NaN(), math.Inf(1)}[rng.IntN(2)]
				}
				for name, run := range routines(n, trial%16) {
					if n > 100 && trial%5 != 0 && strings.ContainsAny(name[len(name)-1:], "mk") {
						continue // level 3 is slow in gonum, and order 13 has covered it
					}
					got, want := slices.Clone(c), slices.Clone(c)
					run(BLAS{Engine: e}, a, b, got)
					run(gonumblas.Implementation{}, a, b, want)
					if !slices.EqualFunc(got, want, agreesIfFinite) {
						t.Errorf("%s differs at order %d with the flags %04b, in trial %d", name, n, trial%16, trial)
					}
				}
				ul := []blas.Uplo{blas.Upper, blas.Lower}[trial%2]
				got, want := slices.Clone(a), slices.Clone(a)
				LAPACK{Engine: e}.Dpotri(ul, n, got, n+3)
				gonumlapack.Implementation{}.Dpotri(ul, n, want, n+3)
				if !slices.EqualFunc(got, want, agreesIfFinite) {
					t.Errorf("Dpotri differs at order %d, in trial %d", n, trial)
				}
			}
		}
	})
}

func agreesIfFinite(got, want float64) bool {
	return math.IsNaN(0*want) || math.Abs(got-want) <= 1e-12
}

func TestBadArgumentsPanicAsInGonum(t *testing.T) {
	a, b, c := operands(130)
	for name, run := range routines(130, 0) {
		panicOf := func(impl blas.Float64) (value any) {
			defer func() { value = recover() }()
			run(impl, a[:50], b, c)
			return nil
		}
		if got, want := panicOf(BLAS{}), panicOf(gonumblas.Implementation{}); got == nil || got != want {
			t.Errorf("%s panicked with %v, want %v", name, got, want)
		}
	}
}

func TestUseServesConcurrentCallers(t *testing.T) {
	a := testmat.SPD(testmat.Rand(1), 150)
	results := func() []mat.Matrix {
		var eigen mat.EigenSym
		var svd mat.SVD
		var cholesky mat.Cholesky
		var qr mat.QR
		var inverse mat.SymDense
		var byLU, byQR mat.Dense
		qr.Factorize(a)
		if !eigen.Factorize(a, true) || !svd.Factorize(a, mat.SVDThin) || !cholesky.Factorize(a) ||
			cholesky.InverseTo(&inverse) != nil || byLU.Inverse(a) != nil || qr.SolveTo(&byQR, false, &byLU) != nil {
			t.Error("a factorisation failed")
		}
		return []mat.Matrix{&eigen, mat.NewVecDense(150, svd.Values(nil)), &inverse, &byLU, &byQR}
	}
	want := results()
	if err := Use(nil); err != nil {
		t.Fatal(err)
	}
	defer restore()
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() {
			for i, got := range results() {
				if err := testmat.RelativeError(got, want[i]); !(err <= 1e-12) {
					t.Errorf("result %d has a relative error of %.2g", i, err)
				}
			}
		})
	}
	callers.Wait()
}

func bothWays(b *testing.B, name string, run func()) {
	for _, on := range []string{"gonum", "accel"} {
		b.Run(name+"/data=generated/backend="+on, func(b *testing.B) {
			if on == "accel" {
				e, err := kernels.NewEngine(kernels.Options{Workers: 1})
				if err != nil || Use(e) != nil {
					b.Fatal(err)
				}
				defer restore()
			}
			for b.Loop() {
				run()
			}
		})
	}
}

// Run these with -cpu 1, since gonum's product takes every core.
func BenchmarkMat(b *testing.B) {
	for _, n := range []int{3, 8, 22, 64, 400} {
		rng := testmat.Rand(1)
		a, x := testmat.SPD(rng, n), testmat.Dense(rng, n, n)
		var product mat.Dense
		var eigen mat.EigenSym
		var cholesky mat.Cholesky
		var inverse mat.SymDense
		var qr mat.QR
		var lu mat.LU
		var svd mat.SVD
		for _, work := range []struct {
			name string
			run  func()
		}{
			{"Mul", func() { product.Mul(x, x) }},
			{"EigenSym", func() { eigen.Factorize(a, true) }},
			{"Cholesky", func() { cholesky.Factorize(a) }},
			{"Inverse", func() { _ = cholesky.Factorize(a) && cholesky.InverseTo(&inverse) == nil }},
			{"QR", func() { qr.Factorize(x) }},
			{"LU", func() { lu.Factorize(x) }},
			{"SVD", func() { svd.Factorize(x, mat.SVDThin) }},
		} {
			bothWays(b, fmt.Sprintf("work=%s/n=%d", work.name, n), work.run)
		}
	}
}

func BenchmarkBLAS(b *testing.B) {
	for _, n := range []int{3, 12, 16, 24, 48, 80, 128, 400} {
		x, y, z := operands(n)
		for _, variant := range []int{0, 15} {
			for name, run := range routines(n, variant) {
				bothWays(b, fmt.Sprintf("work=%s/flags=%d/n=%d", name, variant, n), func() { run(blas64.Implementation(), x, y, z) })
			}
		}
	}
}
