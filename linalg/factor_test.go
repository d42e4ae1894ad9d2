package linalg

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
)

func updated(a *mat.SymDense, beta, alpha float64, rows ...[]float64) *mat.SymDense {
	var b mat.SymDense
	b.ScaleSym(beta, a)
	for _, x := range rows {
		b.SymRankOne(&b, alpha, mat.NewVecDense(len(x), x))
	}
	return testmat.Sym(&b)
}

func matrixOf(f *Factor) *mat.SymDense {
	var a mat.SymDense
	f.Matrix(&a)
	return &a
}

func TestFactorAgreesWithGonum(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		rng := testmat.Rand(1)
		var f Factor
		for _, n := range []int{1, 2, 9, 41, 5} {
			a := testmat.SPD(rng, n)
			must(t, w.Factorize(&f, a))
			x, few, many := testmat.Normal(rng, n), testmat.Dense(rng, 2, n), testmat.Dense(rng, n+3, n)
			must(t, f.Update(0.9, 2, x))
			must(t, f.Update(1.5, -2.5, x))
			a = updated(a, 1.35, 0.5, x)
			for _, rows := range []*mat.Dense{few, many} {
				must(t, f.UpdateRows(0.5, 3, rows))
				must(t, f.UpdateRows(1, -1, rows))
				a = updated(a, 0.5, 2, slices.Collect(slices.Chunk(rows.RawMatrix().Data, n))...)
			}
			expectClose(t, "the matrix", stored(matrixOf(&f)), a, 1e-14)

			var want mat.Cholesky
			var inverse, wantInverse mat.SymDense
			var solved, wantSolved mat.Dense
			want.Factorize(a)
			must(t, errors.Join(f.Inverse(&inverse), want.InverseTo(&wantInverse), want.SolveTo(&wantSolved, many.T())))
			expectClose(t, "the inverse", stored(&inverse), &wantInverse, 1e-12)
			f.Solve(&solved, many.T())
			expectClose(t, "a solve", &solved, &wantSolved, 1e-12)
			y := make([]float64, n)
			f.SolveVec(y, many.RawRowView(0))
			expectClose(t, "a vector's solve", mat.NewVecDense(n, y), wantSolved.ColView(0), 1e-12)
			v := mat.NewVecDense(n, x)
			expectClose(t, "Mahalanobis and LogDet", mat.NewVecDense(2, []float64{f.Mahalanobis(x), f.LogDet()}),
				mat.NewVecDense(2, []float64{mat.Inner(v, &wantInverse, v), want.LogDet()}), 1e-12)
		}
	})
}

// A sliding window adds a row and takes one out, so nothing is forgotten by decay.
func TestFactorStaysAccurateOverALongStream(t *testing.T) {
	const n, window = 20, 60
	rng, w := testmat.Rand(2), workspace(t, backends()[0], 1)
	rows := slices.Collect(slices.Chunk(testmat.Normal(rng, window*n), n))
	var sliding, decaying Factor
	running := updated(constant(n, 0), 1, 1, rows...)
	must(t, errors.Join(w.Factorize(&sliding, running), w.Factorize(&decaying, running)))
	for i := range pick(100_000, 2000) {
		x := testmat.Normal(rng, n)
		must(t, errors.Join(sliding.Update(1, 1, x), sliding.Update(1, -1, rows[i%window]), decaying.Update(0.99, 0.01, x)))
		rows[i%window] = x
		running.ScaleSym(0.99, running)
		running.SymRankOne(running, 0.01, mat.NewVecDense(n, x))
	}
	expectClose(t, "sliding", matrixOf(&sliding), updated(constant(n, 0), 1, 1, rows...), 1e-11)
	expectClose(t, "decaying", matrixOf(&decaying), running, 1e-13)
}

func TestARefusedUpdateChangesNothing(t *testing.T) {
	rng, w := testmat.Rand(3), workspace(t, backends()[0], 1)
	for trial := range 200 {
		n := 2 + trial%30
		rows := slices.Collect(slices.Chunk(testmat.Normal(rng, n*n), n))
		a, x := updated(constant(n, 0), 1, 1, rows...), rows[0]
		var f Factor
		var inverse mat.SymDense
		must(t, errors.Join(w.Factorize(&f, a), w.Apply(&inverse, Inv, a)))
		before, kept, broken := matrixOf(&f), mat.DenseCopyOf(&inverse), append([]float64{math.NaN()}, x[1:]...)
		for _, c := range []struct{ got, want error }{
			{f.Update(1, -1, x), ErrNotPositiveDefinite}, // singular, but for rounding
			{f.Update(1, -1.01, x), ErrNotPositiveDefinite},
			{f.UpdateRows(1, -0.6, mat.NewDense(2, n, slices.Concat(x, x))), ErrNotPositiveDefinite},
			{f.Update(1, 1, broken), ErrNotFinite},
			{f.Update(0, 1, x), ErrOption},
			{f.Update(1e308, 1e308, slices.Repeat([]float64{2}, n)), ErrOverflow},
			{w.Factorize(&f, constant(n+1, 1)), ErrNotPositiveDefinite},
			{w.UpdateInverse(&inverse, 1, -1, x), ErrNotPositiveDefinite},
			{w.UpdateInverse(&inverse, 1, 1, broken), ErrNotFinite},
		} {
			if !errors.Is(c.got, c.want) {
				t.Fatalf("order %d: got %v, want %v", n, c.got, c.want)
			}
		}
		if !mat.Equal(matrixOf(&f), before) || !mat.Equal(&inverse, kept) {
			t.Fatal("a refusal changed the matrix")
		}
	}
}

func TestUpdatesOfAnInverseAndOfEigenpairs(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		rng := testmat.Rand(4)
		for _, n := range []int{1, 2, 7, 40} {
			for _, c := range hardCases(rng, n) {
				x, values, vectors := testmat.Normal(rng, n), make([]float64, n), new(mat.Dense)
				must(t, w.Eigen(values, vectors, c.a))
				alpha := []float64{1, -0.3, 0, 1e-20}[rng.IntN(4)] * mat.Norm(c.a, 2) / float64(4*n)
				clear(x[:rng.IntN(n+1)/2])
				must(t, w.UpdateEigen(values, vectors, 2, alpha, x))
				checkEigen(t, fmt.Sprint(c.name, " of order ", n), updated(c.a, 2, alpha, x), values, vectors)
			}
			a, x := testmat.SPD(rng, n), testmat.Normal(rng, n)
			inverse := testmat.Apply(power(-1), a)
			must(t, errors.Join(w.UpdateInverse(inverse, 0.5, 2, x), w.UpdateInverse(inverse, 1, -1, x)))
			expectClose(t, "the inverse", stored(inverse), testmat.Apply(power(-1), updated(a, 0.5, 1, x)), 1e-12)
		}
	})
}

func TestEigenLargest(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		rng := testmat.Rand(5)
		for _, n := range pick([]int{1, 2, 9, 40, 105}, []int{2, 40}) {
			for _, c := range hardCases(rng, n) {
				k := 1 + rng.IntN(n)
				all, values, v := make([]float64, n), make([]float64, k), new(mat.Dense)
				must(t, errors.Join(w.Eigen(all, nil, c.a), w.EigenLargest(values, v, c.a)))
				var residual, gram mat.Dense
				residual.Mul(stored(c.a), v)
				residual.Apply(func(i, j int, x float64) float64 { return x - v.At(i, j)*all[n-k+j] }, &residual)
				gram.Mul(v.T(), v)
				unit := 10 * float64(max(n, 4)) * epsilon
				expectClose(t, c.name, &gram, identity(k, 1), unit)
				if !(mat.Norm(&residual, 2) <= unit*mat.Norm(c.a, 2) && math.Abs(values[0]-all[n-k]) <= unit*mat.Norm(c.a, 2)) {
					t.Errorf("%s of order %d: the largest %d are wrong", c.name, n, k)
				}
			}
		}
	})
}

func TestUpdatesAllocateNothing(t *testing.T) {
	const n = 40
	rng, w := testmat.Rand(6), workspace(t, "go", 1)
	a, x, rows, values := testmat.SPD(rng, n), testmat.Normal(rng, n), testmat.Dense(rng, 3, n), make([]float64, n)
	var f Factor
	var inverse mat.SymDense
	var solved, vectors, top mat.Dense
	if allocs := testing.AllocsPerRun(2, func() {
		must(t, errors.Join(w.Factorize(&f, a), f.Update(1, 1, x), f.Update(1, -1, x), f.UpdateRows(1, 1, rows), f.Inverse(&inverse),
			w.UpdateInverse(&inverse, 1, 1, x), w.Eigen(values, &vectors, a), w.UpdateEigen(values, &vectors, 1, 1, x), w.EigenLargest(values[:3], &top, a)))
		f.SolveVec(values, x)
		f.Solve(&solved, a)
		values[0] = f.LogDet() + f.Mahalanobis(x)
	}); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func TestTriangles(t *testing.T) {
	want := mat.NewDense(3, 3, []float64{1, 2, 3, 2, 4, 5, 3, 5, 6})
	for order, packed := range map[Triangle][]float32{UpperByRows: {1, 2, 3, 4, 5, 6}, LowerByRows: {1, 2, 4, 3, 5, 6}} {
		b, back := MakeBatch(2, 3), make([]float64, 12)
		must(t, FromTriangles(b, slices.Concat(packed, packed), order))
		ToTriangles(back, b, order)
		if !mat.Equal(stored(b.At(1)), want) || b.Precision() != Float32 || back[8] != float64(packed[2]) {
			t.Errorf("order %d gave %v in %v, and back %v", order, b.data, b.Precision(), back)
		}
		back[7] = math.Inf(1)
		expectFault(t, order, FromTriangles(b, back, order), ErrNotFinite, 1)
	}
}
