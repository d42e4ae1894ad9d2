package linalg

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
)

func TestQR(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		rng := testmat.Rand(1)
		for _, shape := range [][2]int{{1, 1}, {5, 1}, {1, 5}, {9, 9}, {30, 55}, {100, 27}, pick([2]int{401, 84}, [2]int{130, 50})} {
			for _, scale := range []float64{1, 1e-200, 1e200} {
				a := testmat.Dense(rng, shape[0], shape[1])
				if shape[1] > 4 { // rank deficient
					a.SetCol(1, make([]float64, shape[0]))
					a.SetCol(3, mat.Col(nil, 0, a))
				}
				a.Scale(scale, a)
				var q, r, product, gram mat.Dense
				must(t, w.QR(&q, &r, a))
				product.Mul(&q, &r)
				gram.Mul(q.T(), &q)
				k := min(shape[0], shape[1])
				expectClose(t, shape, &product, a, 1e-14)
				expectClose(t, shape, &gram, identity(k, 1), 1e-14)
				for i := range k {
					if !(r.At(i, i) >= 0) || w.set().MaxAbs(r.RawRowView(i)[:i]) != 0 {
						t.Fatalf("%v: row %d of R is %v", shape, i, r.RawRowView(i))
					}
				}
			}
		}
		expectFault(t, "NaN", w.QR(nil, nil, mat.NewDense(2, 1, []float64{1, math.NaN()})), ErrNotFinite, -1)
	})
}

func TestCholesky(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		for _, n := range []int{1, 5, 40} {
			// Ill-conditioned enough that the eigenvalues have to decide.
			a := testmat.WithSpectrum(testmat.Rand(2), tabulate(n, func(i int) float64 { return math.Pow(1e-13, float64(i)/float64(max(1, n-1))) }))
			var u mat.TriDense
			var product mat.Dense
			must(t, w.Cholesky(&u, a))
			product.Mul(u.T(), &u)
			expectClose(t, n, &product, a, 1e-15)
		}
	})
}

// randomLowRank returns a positive definite matrix in both forms.
func randomLowRank(t *testing.T, w *Workspace, rng *rand.Rand, m, d int) (*LowRank, *mat.SymDense) {
	vectors, ridge := testmat.Dense(rng, m, d), 1+rng.Float64()
	weights := tabulate(m, func(int) float64 { return rng.Float64() / float64(d) })
	weights[0] = -0.5 / mat.Dot(vectors.RowView(0), vectors.RowView(0))
	dense := identity(d, ridge)
	for k, s := range weights {
		dense.SymRankOne(dense, s, vectors.RowView(k))
	}
	low, err := w.Compress(ridge, weights, vectors)
	must(t, err)
	return low, dense
}

func TestLowRankFunctions(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		rng := testmat.Rand(3)
		for _, shape := range [][2]int{{1, 1}, {1, 6}, {6, 6}, {9, 6}, pick([2]int{42, 90}, [2]int{14, 35})} {
			low, dense := randomLowRank(t, w, rng, shape[0], shape[1])
			expectClose(t, shape, low, dense, 1e-14)
			_, err := NewLowRank(low.Parts())
			must(t, err)
			for _, c := range functions {
				var got mat.SymDense
				must(t, w.Apply(&got, c.f, low))
				expectClose(t, fmt.Sprint(c.name, shape), stored(&got), testmat.Apply(c.scalar, dense), 1e-13)
			}
			got, err := w.LogDet(low)
			if want, _ := mat.LogDet(dense); err != nil || !(math.Abs(got-want) <= 1e-12) {
				t.Errorf("%v: log-determinant %v, %v; want %v", shape, got, err, want)
			}
		}
		singular, err := w.Compress(0, []float64{1}, mat.NewDense(1, 3, []float64{1, 2, 3}))
		must(t, err)
		_, err = w.ApplyAll(t.Context(), Log, LowRanks{singular})
		expectFault(t, "no ridge", err, ErrNotPositiveDefinite, 0)
	})
	_, err := NewLowRank(1, []float64{1}, mat.NewDense(1, 2, []float64{1, 1}))
	expectFault(t, "long vector", err, ErrNotOrthonormal, -1)
}

func TestGramAndSqDistances(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		rng := testmat.Rand(4)
		for _, d := range []int{7, 150} { // by packed triangles, and by factors
			var low LowRanks
			dense := batchOf(t, 8, func(i int) *mat.SymDense {
				l, a := randomLowRank(t, w, rng, 1+i, d)
				low = append(low, l)
				return a
			})
			gram, squares := mat.NewDense(8, 8, nil), mat.NewDense(8, 8, nil)
			for i := range 8 {
				for j := range 8 {
					var x mat.Dense
					x.MulElem(dense.At(i), dense.At(j))
					gram.Set(i, j, mat.Sum(&x))
					x.Sub(dense.At(i), dense.At(j))
					squares.Set(i, j, math.Pow(mat.Norm(&x, 2), 2))
				}
			}
			for _, pair := range [][2]Collection{{low, nil}, {dense, nil}, {low, dense}, {low, low}} {
				var got mat.Dense
				must(t, w.Gram(t.Context(), &got, pair[0], pair[1]))
				expectClose(t, "Gram", &got, gram, 1e-13)
				must(t, w.SqDistances(t.Context(), &got, pair[0], pair[1]))
				expectClose(t, "SqDistances", &got, squares, 1e-12)
			}

			near := *low[3]
			near.scalar += 0x1p-25
			var got, packed mat.Dense
			must(t, w.SqDistances(t.Context(), &got, append(Select(low, []int{3, 0, 1, 2, 4, 5}), &near), nil))
			if want := float64(d) * 0x1p-50; !(math.Abs(got.At(0, 6)-want) <= 1e-6*want) || got.At(0, 0) != 0 {
				t.Errorf("near-equal matrices: %v, want %v", got.At(0, 6), want)
			}

			back := MakeBatch(8, d)
			must(t, w.Pack(t.Context(), &packed, low))
			w.Unpack(back, &packed)
			expectClose(t, "Unpack", stored(back.At(5)), dense.At(5), 1e-14)
		}
	})
}

// nearby returns a random matrix of rank r, and one of rank r + extra whose every part differs from it by about step.
func nearby(t *testing.T, w *Workspace, rng *rand.Rand, r, extra, d int, step float64) (x, y *LowRank) {
	vectors, noise := testmat.Dense(rng, r+extra, d), testmat.Dense(rng, r+extra, d)
	weights := make([]float64, r+extra)
	for k := range r {
		weights[k] = rng.NormFloat64()
	}
	x, err := w.Compress(-3, weights[:r], vectors.Slice(0, r, 0, d))
	must(t, err)
	noise.Scale(step, noise)
	vectors.Add(vectors, noise)
	fill(weights[r:], step)
	y, err = w.Compress(-3+step, weights, vectors)
	must(t, err)
	return x, y
}

func TestNearlyEqualLowRanksMatchTheDenseForm(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		rng := testmat.Rand(5)
		for _, c := range [][3]int{{1, 0, 40}, {5, 0, 150}, {5, 3, 150}, {41, 1, 200}, {4, 1, 6}} {
			for _, step := range []float64{0.1, 1e-2, 3e-3, 1e-3, 1e-6, 1e-9, 1e-12} { // on both sides of the switch
				x, y := nearby(t, w, rng, c[0], c[1], c[2], step)
				var difference, got mat.Dense
				difference.Sub(x, y)
				want, size := mat.Norm(&difference, 2), mat.Norm(x, 2)
				must(t, w.SqDistances(t.Context(), &got, LowRanks{x}, LowRanks{y}))
				for _, square := range []float64{got.At(0, 0), w.jointSqDist(y, x)} {
					if !(math.Abs(math.Sqrt(square)-want) <= 1e-15*size+1e-11*want) {
						t.Errorf("%v, step %g: the distance is %v, want %v", c, step, math.Sqrt(square), want)
					}
				}
			}
		}
	})
}

func TestNearlyEqualLowRanksAreNotExpanded(t *testing.T) {
	const d = 128*128 + 1
	w := new(Workspace)
	x, y := nearby(t, w, testmat.Rand(6), 4, 0, d, 1e-8)
	same, heavier := *x, *x
	same.weights, same.basis = slices.Clone(x.weights), mat.DenseCopyOf(x.basis)
	heavier.weights = slices.Clone(x.weights)
	heavier.weights[0] += 0x1p-10
	var got mat.Dense
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	must(t, w.SqDistances(t.Context(), &got, LowRanks{x}, LowRanks{&same, &heavier, y}))
	runtime.ReadMemStats(&after)
	if got.At(0, 0) != 0 || !(math.Abs(got.At(0, 1)/0x1p-20-1) <= 1e-6) || !(got.At(0, 2) > 0) {
		t.Errorf("the squared distances are %v", got.RawRowView(0))
	}
	if took := after.TotalAlloc - before.TotalAlloc; took > d*d/4 {
		t.Errorf("it took %d bytes", took)
	}
}
