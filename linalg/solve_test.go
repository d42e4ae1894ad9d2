package linalg

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
)

func TestSolvesAndSamplesOfABatch(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		rng, ctx := testmat.Rand(1), t.Context()
		for _, c := range pick([][2]int{{1, 1}, {3, 1}, {6, 3}, {22, 1}, {5, 1000}, {70, 2}}, [][2]int{{3, 1}, {6, 3}, {2, 70}}) {
			const n, bad = 10, 6
			d, each := c[0], c[1]
			a := batchOf(t, n, func(int) *mat.SymDense { return testmat.SPD(rng, d) })
			a.At(bad).SetSym(0, 0, -1)
			x := testmat.Dense(rng, n*each, d+1).Slice(0, n*each, 0, d).(*mat.Dense)
			var solved, samples mat.Dense
			squares := make([]float64, n*each)
			for _, err := range []error{w.SolveBatch(ctx, &solved, a, x), w.MahalanobisBatch(ctx, squares, a, x), w.CorrelateBatch(ctx, &samples, a, x)} {
				expectFault(t, c, err, ErrNotPositiveDefinite, bad)
			}
			for row := 0; row < n*each; row += 1 + each/3 {
				var factor mat.Cholesky
				if !factor.Factorize(a.At(row / each)) {
					if !math.IsNaN(squares[row]) || !math.IsNaN(solved.At(row, d-1)) || !math.IsNaN(samples.At(row, 0)) {
						t.Errorf("%v: row %d of the bad matrix is not NaN", c, row)
					}
					continue
				}
				var want mat.VecDense
				must(t, factor.SolveVecTo(&want, x.RowView(row)))
				expectClose(t, c, solved.RowView(row), &want, 1e-12)
				expectClose(t, c, constant(1, squares[row]), constant(1, mat.Dot(&want, x.RowView(row))), 1e-12)
				want.MulVec(factor.RawU().T(), x.RowView(row))
				expectClose(t, c, samples.RowView(row), &want, 1e-13)

				var f Factor
				var u mat.TriDense
				sample := make([]float64, d)
				must(t, w.Factorize(&f, a.At(row/each)))
				f.U(&u)
				f.Correlate(sample, x.RawRowView(row))
				expectClose(t, c, &u, factor.RawU(), 1e-13)
				expectClose(t, c, mat.NewVecDense(d, sample), &want, 1e-13)
			}
		}
	})
}

func TestCongruenceByEachItemsOwnMatrix(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		rng := testmat.Rand(2)
		for _, c := range [][2]int{{1, 1}, {3, 3}, {10, 10}, {2, 5}, {5, 2}} {
			const n = 9
			k, d := c[0], c[1]
			a, m := batchOf(t, n, func(int) *mat.SymDense { return testmat.SPD(rng, d) }), testmat.Normal(rng, n*k*d)
			own, oneA, oneM := MakeBatch(n, k), MakeBatch(n, k), MakeBatch(n, k)
			must(t, errors.Join(w.CongruenceEach(t.Context(), own, m, a), w.CongruenceEach(t.Context(), oneA, m, a.Slice(0, 1)),
				w.CongruenceEach(t.Context(), oneM, m[:k*d], a)))
			want := func(i, j int) *mat.Dense {
				var p mat.Dense
				by := mat.NewDense(k, d, m[i*k*d:][:k*d])
				p.Product(by, a.At(j), by.T())
				return &p
			}
			for i := range n {
				expectClose(t, c, stored(own.At(i)), want(i, i), 1e-13)
				expectClose(t, c, stored(oneA.At(i)), want(i, 0), 1e-13)
				expectClose(t, c, stored(oneM.At(i)), want(0, i), 1e-13)
			}
		}
	})
}
