package linalg

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
)

var poleFuncs = []struct {
	f      Func
	scalar func(float64) float64
}{
	{Log, math.Log}, {Sqrt, math.Sqrt}, {InvSqrt, power(-0.5)},
	{Pow(0.01), power(0.01)}, {Pow(-0.3), power(-0.3)}, {Pow(0.9), power(0.9)}, {Pow(-0.99), power(-0.99)}, {Pow(1.5), power(1.5)},
}

// power corrects math.Pow, which loses digits far from 1, by a power of two whose exponent is exact.
func power(p float64) func(float64) float64 {
	return func(x float64) float64 {
		fraction, exponent := math.Frexp(x)
		exact := new(big.Float).SetPrec(100).SetFloat64(p)
		whole, _ := exact.Mul(exact, big.NewFloat(float64(exponent))).Int64()
		rest, _ := exact.Sub(exact, big.NewFloat(float64(whole))).Float64()
		return math.Ldexp(math.Pow(fraction, p)*math.Pow(2, rest), int(whole))
	}
}

// definiteCases are hard for a sum of inverses. They reach the limit of definiteness.
func definiteCases(rng *rand.Rand, n int) []hardCase {
	spectrum := func(f func(i int) float64) *mat.SymDense { return testmat.WithSpectrum(rng, tabulate(n, f)) }
	spread := func(condition float64) *mat.SymDense {
		return spectrum(func(i int) float64 { return math.Pow(condition, -float64(i)/float64(max(1, n-1))) })
	}
	entrywise := func(a mat.Matrix, factor func(i, j int) float64) *mat.SymDense {
		var m mat.Dense
		m.Apply(func(i, j int, x float64) float64 { return x * factor(min(i, j), max(i, j)) }, a)
		return testmat.Sym(&m)
	}
	is := func(condition bool) float64 {
		if condition {
			return 1
		}
		return 0
	}
	limit := 1 / (20 * float64(n*n) * epsilon)
	return []hardCase{
		{"condition 10", spread(10)}, {"condition 1e4", spread(1e4)}, {"condition 1e8", spread(1e8)}, {"at the limit", spread(limit)},
		{"one tiny", spectrum(func(i int) float64 { return 1e-9 + is(i > 0)*(1+rng.Float64()) })},
		{"one huge", spectrum(func(i int) float64 { return 1 + rng.Float64() + is(i == 0)*1e9 })},
		{"repeated", spectrum(func(i int) float64 { return float64(1 + i%3) })},
		{"near the identity", spectrum(func(int) float64 { return 1 + 1e-8*rng.NormFloat64() })},
		{"diagonal", entrywise(spread(100), func(i, j int) float64 { return is(i == j) })},
		{"block diagonal", entrywise(spread(1e3), func(i, j int) float64 { return is(i/5 == j/5) })},
		{"decaying", entrywise(spread(100), func(i, j int) float64 { return math.Pow(1e-9, float64(j-i)) })},
		{"second differences", banded(n, func(int) float64 { return 2 }, func(int) float64 { return -1 })},
		{"huge", entrywise(spread(100), func(_, _ int) float64 { return 1e150 })},
		{"tiny", entrywise(spread(100), func(_, _ int) float64 { return 1e-150 })},
	}
}

// The error, against 256-bit arithmetic, is within 10× that of gonum's LAPACK, or 10⁻¹⁴. One
// error of LAPACK's may be small by luck, so it is taken at its worst over the rows reversed too.
func TestPolesAreAsAccurateAsLAPACK(t *testing.T) {
	type trial struct {
		hardCase
		f     Func
		want  *mat.SymDense
		bound float64
	}
	var trials []trial
	rng := testmat.Rand(1)
	for _, n := range pick([]int{4, 7, 13, 30}, []int{5, 12}) {
		for _, c := range definiteCases(rng, n) {
			exact := testmat.ExactEigen(c.a)
			for _, f := range poleFuncs {
				want := exact.Apply(f.scalar)
				if f.f == Log {
					want = exact.Log()
				}
				theirs := max(testmat.RelativeError(testmat.Apply(f.scalar, c.a), want), testmat.RelativeError(testmat.Apply(f.scalar, reversed(c.a)), reversed(want)))
				trials = append(trials, trial{c, f.f, want, max(10*theirs, 1e-14)})
			}
		}
	}
	eachBackend(t, func(t *testing.T, w *Workspace) {
		for _, c := range trials {
			b := batchOf(t, 1, func(int) *mat.SymDense { return c.a })
			must(t, w.ApplyBatch(context.Background(), b, c.f, b))
			if err := testmat.RelativeError(stored(b.At(0)), c.want); !(err <= c.bound) {
				t.Errorf("%v of %s, order %d: relative error %.3g, want at most %.3g", c.f, c.name, b.d, err, c.bound)
			}
		}
	})
}

func reversed(a *mat.SymDense) *mat.SymDense {
	data := slices.Clone(mat.DenseCopyOf(a).RawMatrix().Data)
	slices.Reverse(data)
	return mat.NewSymDense(a.SymmetricDim(), data)
}

// A Scalar always takes the eigensolver. Each route may err by n·ε·‖A‖ in an eigenvalue.
func TestPolesAgreeWithEigenvectors(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		rng := testmat.Rand(2)
		for _, n := range pick([]int{1, 2, 5, 6, 9, 17, 24, 25, 29, 37, 48, 49, 64, 65, 97, 150}, []int{6, 29, 50}) {
			for k, c := range definiteCases(rng, n) {
				f, values := poleFuncs[(n+k)%len(poleFuncs)], make([]float64, n)
				var got, want mat.SymDense
				must(t, w.Apply(&got, f.f, c.a))
				must(t, w.Apply(&want, Scalar(f.scalar), c.a))
				must(t, w.Eigen(values, nil, c.a))
				moved, blur := 0.0, 4*float64(n)*epsilon*values[n-1]
				for _, x := range values {
					moved = math.Hypot(moved, f.scalar(x+blur)-f.scalar(x))
				}
				expectClose(t, fmt.Sprint(f.f, " of ", c.name, ", order ", n), stored(&got), &want, 2e-14+2*moved/mat.Norm(&want, 2))
			}
		}
	})
}

func TestLargeOrdersGiveTheSameBitsOnAnyWorkers(t *testing.T) {
	if testing.Short() {
		t.Skip("the lowered thresholds reach the same code")
	}
	name, rng := backends()[0], testmat.Rand(3)
	for _, n := range []int{300, 710} {
		a := testmat.SPD(rng, n)
		var first mat.SymDense
		var firstValues []float64
		for _, workers := range []int{1, 2, 5} {
			w, root, values := workspace(t, name, workers), mat.SymDense{}, make([]float64, n)
			must(t, w.Apply(&root, Sqrt, a))
			must(t, w.Eigen(values, nil, a))
			if workers == 1 {
				first, firstValues = root, values
				square := mat.NewDense(n, n, nil)
				square.Mul(stored(&root), stored(&root))
				expectClose(t, "the root's square", square, a, 1e-14)
			} else if name != "openblas" && !(mat.Equal(&root, &first) && slices.Equal(values, firstValues)) {
				t.Errorf("order %d: %d workers changed the result", n, workers)
			}
		}
	}
}

func TestNoResultDependsOnTheRestOfTheBatch(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		ctx, rng := context.Background(), testmat.Rand(4)
		for _, n := range pick([]int{2, 3, 4, 9, 22, 40}, []int{3, 9}) {
			cases := append(definiteCases(rng, n), hardCase{"zero", constant(n, 0)}, hardCase{"singular", constant(n, 1)}, hardCase{"negative", identity(n, -1)})
			rng.Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
			all, together, alone := batchOf(t, len(cases), func(i int) *mat.SymDense { return cases[i].a }), MakeBatch(len(cases), n), MakeBatch(1, n)
			for _, f := range []Func{Log, Sqrt, Pow(-0.3)} {
				if w.ApplyBatch(ctx, together, f, all) == nil {
					t.Fatal("a negative matrix passed")
				}
				for i, c := range cases {
					err := w.ApplyBatch(ctx, alone, f, all.Slice(i, i+1))
					if failed := math.IsNaN(together.item(i)[0]); failed != (err != nil) || !failed && !slices.Equal(alone.data, together.item(i)) {
						t.Errorf("%v of %s, order %d, differs alone (%v)", f, c.name, n, err)
					}
				}
			}
		}
	})
}

func TestTheIdentityIsExact(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		for _, n := range []int{3, 8, 30, 70} {
			var log, root mat.SymDense
			must(t, w.Apply(&log, Log, identity(n, 1)))
			must(t, w.Apply(&root, Sqrt, identity(n, 4)))
			if !mat.Equal(&log, constant(n, 0)) || !mat.Equal(&root, identity(n, 2)) {
				t.Errorf("order %d: log I or √(4·I) is not exact", n)
			}
		}
	})
}

func TestCholeskyBatch(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *Workspace) {
		rng := testmat.Rand(5)
		for _, n := range []int{2, 7, 20, 66} {
			a, u := batchOf(t, 11, func(int) *mat.SymDense { return testmat.SPD(rng, n) }), MakeBatch(11, n)
			fill(a.item(9), 1)
			expectFault(t, n, w.CholeskyBatch(context.Background(), u, a), ErrNotPositiveDefinite, 9)
			for _, i := range []int{0, 8, 10} {
				var want mat.Cholesky
				want.Factorize(a.At(i))
				expectClose(t, n, stored(u.At(i)), want.RawU(), 1e-13)
			}
		}
	})
}
