package linalg

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
)

// rationalUpdate returns the inverse of P⁻¹ + α·x·xᵀ with no rounding but the last, and its xᵀ·P·x.
func rationalUpdate(p *mat.SymDense, alpha float64, x []float64) (*mat.SymDense, float64) {
	rat := func(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }
	mul := func(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
	y, inner := make([]*big.Rat, len(x)), new(big.Rat)
	for i := range x {
		y[i] = new(big.Rat)
		for j := range x {
			y[i].Add(y[i], mul(rat(p.At(i, j)), rat(x[j])))
		}
		inner.Add(inner, mul(y[i], rat(x[i])))
	}
	over := new(big.Rat).Add(rat(1), mul(rat(alpha), inner))
	over.Inv(over)
	result := mat.NewSymDense(len(x), nil)
	for i := range x {
		for j := range i + 1 {
			v, _ := new(big.Rat).Sub(rat(p.At(i, j)), mul(mul(rat(alpha), over), mul(y[i], y[j]))).Float64()
			result.SetSym(i, j, v)
		}
	}
	along, _ := mul(inner, over).Float64()
	return result, along
}

// expectEntries compares on the unit diagonal of want.
func expectEntries(t *testing.T, what any, got, want *mat.SymDense, tolerance float64) {
	t.Helper()
	for i := range want.SymmetricDim() {
		for j := range i + 1 {
			if !(math.Abs(got.At(i, j)-want.At(i, j)) <= tolerance*math.Sqrt(want.At(i, i)*want.At(j, j))) {
				t.Fatalf("%v: entry (%d, %d) is %g, want %g", what, i, j, got.At(i, j), want.At(i, j))
			}
		}
	}
}

func TestAnOutlierInAnInverseIsAccurateOrRefused(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		rng, one := testmat.Rand(7), identity(1, 1)
		must(t, w.UpdateInverse(one, 1, 1, []float64{1e9}))
		expectEntries(t, "1 + 10¹⁸", one, identity(1, 1e-18), 1e-12)
		for trial := range 300 {
			n, scale := 1+trial%5, math.Pow(10, 14*rng.Float64()*rng.Float64())
			start, x := testmat.SPD(rng, n), testmat.Normal(rng, n)
			for i := range n - 1 + trial%2 { // in half the trials only one channel is loud
				x[i] /= scale
			}
			if trial%4 == 1 {
				x = testmat.Normal(rng, n)
			}
			w.Kernels().Scale(x, scale, x)
			p := testmat.Sym(start)
			step := func(alpha, surelyTaken float64) bool {
				before := testmat.Sym(p)
				err := w.UpdateInverse(p, 1, alpha, x)
				refused := errors.Is(err, ErrInaccurate) || alpha < 0 && errors.Is(err, ErrNotPositiveDefinite)
				if err != nil && (!refused || scale < surelyTaken || !mat.Equal(stored(p), before)) {
					t.Fatalf("order %d, scale %g, α = %g: %v", n, scale, alpha, err)
				}
				return err == nil
			}
			if !step(1, 1000) {
				continue
			}
			want, along := rationalUpdate(start, 1, x)
			expectEntries(t, scale, p, want, 1e-7)
			if _, got := rationalUpdate(p, 0, x); !(math.Abs(got-along) <= 1e-7*along) {
				t.Fatalf("order %d, scale %g: xᵀ·P·x is %g, want %g", n, scale, got, along)
			}
			if step(-1, 10) {
				expectEntries(t, scale, p, start, 1e-7)
			}
		}
	})
}

// Recursive least squares starts from a huge P, so each of its first samples is an outlier.
func TestAnInverseFromAVagueStart(t *testing.T) {
	const n = 12
	rng, w := testmat.Rand(8), workspace(t, backends()[0], 1)
	p, a := identity(n, 1e6), identity(n, 1e-6)
	for range 3 * n {
		x := testmat.Normal(rng, n)
		must(t, w.UpdateInverse(p, 0.99, 1, x))
		a = updated(a, 0.99, 1, x)
	}
	expectEntries(t, "the inverse", p, testmat.Apply(power(-1), a), 1e-8)
}

func TestAnOutlierLeavesAFactorAccuratelyOrNotAtAll(t *testing.T) {
	rng, w := testmat.Rand(9), workspace(t, backends()[0], 1)
	for _, n := range []int{1, 4, 30} {
		for _, k := range []int{1, 2, 8} { // rows one by one, and afresh
			for scale, want := range map[float64]error{300: nil, 3e5: ErrInaccurate} {
				a, rows := testmat.SPD(rng, n), testmat.Dense(rng, k, n)
				rows.Scale(scale, rows)
				var f Factor
				must(t, errors.Join(w.Factorize(&f, a), f.UpdateRows(1, 1, rows)))
				before := matrixOf(&f)
				switch err := f.UpdateRows(1, -1, rows); {
				case want == nil:
					must(t, err)
					expectEntries(t, n, matrixOf(&f), a, 1e-7)
				case !errors.Is(err, want) && !errors.Is(err, ErrNotPositiveDefinite) || !mat.Equal(matrixOf(&f), before):
					t.Errorf("%d rows of order %d: got %v, want a refusal that changes nothing", k, n, err)
				}
			}
		}
	}
}

func TestFactorizeTakesAGaussianProcess(t *testing.T) {
	for _, name := range backends() {
		gaussianProcess(t, workspace(t, name, 2), 200, 3e-12)
	}
	if !testing.Short() {
		gaussianProcess(t, workspace(t, backends()[0], 2), 2000, 1e-10)
	}
}

func gaussianProcess(t *testing.T, w *Workspace, n int, jitter float64) {
	kernel := func(jitter float64) *mat.SymDense {
		a := identity(n, 1+jitter)
		for i := range n {
			for j := range i {
				gap := float64(i-j) / float64(n)
				a.SetSym(i, j, math.Exp(-gap*gap/2))
			}
		}
		return a
	}
	a := kernel(jitter)
	var f Factor
	must(t, w.Factorize(&f, a))
	b, x := tabulate(n, func(i int) float64 { return math.Sin(float64(i) / float64(n)) }), make([]float64, n)
	f.SolveVec(x, b)
	var residual mat.VecDense
	solved := mat.NewVecDense(n, x)
	residual.MulVec(a, solved)
	residual.SubVec(&residual, mat.NewVecDense(n, b))
	if backward := residual.Norm(2) / (mat.Norm(a, 2) * solved.Norm(2)); !(backward <= epsilon) {
		t.Errorf("%s, order %d: the solve has a backward error of %g", w.set().Name, n, backward)
	}
	var want mat.Cholesky
	if !want.Factorize(a) || !(math.Abs(f.LogDet()/want.LogDet()-1) <= 1e-5) {
		t.Errorf("the log-determinant is %v, and gonum's %v", f.LogDet(), want.LogDet())
	}
	must(t, f.UpdateRows(1, 1e-20, testmat.Dense(testmat.Rand(1), n/5, n)))

	n = 100
	if err := w.Factorize(&f, kernel(0)); !errors.Is(err, ErrNotPositiveDefinite) || !strings.Contains(err.Error(), "jitter of 1e-12") {
		t.Errorf("with no jitter: %v", err)
	}
	must(t, w.Factorize(&f, kernel(1e-12)))
}

// About half of these pass a plain Cholesky factorisation.
func TestFactorizeRefusesSingularCovariances(t *testing.T) {
	rng, w := testmat.Rand(10), workspace(t, backends()[0], 1)
	for trial := range pick(200, 20) {
		n := 3 + 7*(trial%20)
		samples := testmat.Dense(rng, n, []int{n - 1, 20 * n}[trial/2%2])
		for j := range samples.RawRowView(0) {
			if trial/2%2 == 1 {
				samples.Set(n-1, j, samples.At(0, j)+samples.At(1, j))
			}
		}
		var a mat.SymDense
		a.SymOuterK(1, samples)
		if err := w.Factorize(new(Factor), &a); !errors.Is(err, ErrNotPositiveDefinite) && w.Cholesky(new(mat.TriDense), &a) != nil {
			t.Errorf("order %d: got %v", n, err)
		}
	}
}

func TestUpperAtReadsTheFactorsOfABatch(t *testing.T) {
	rng := testmat.Rand(11)
	a := batchOf(t, 3, func(int) *mat.SymDense { return testmat.SPD(rng, 4) })
	factors := MakeBatch(3, 4)
	must(t, new(Workspace).CholeskyBatch(t.Context(), factors, a))
	var product mat.Dense
	u := factors.UpperAt(2)
	product.Mul(u.T(), u)
	expectClose(t, "Uᵀ·U", &product, a.At(2), 1e-14)
	u.SetTri(0, 1, 77)
	if !slices.Contains(factors.Data(), 77) {
		t.Error("the view is a copy")
	}
}
