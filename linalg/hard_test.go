package linalg

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
)

// On either side of the limit of the fast route, a quiet channel keeps eight digits.
func TestAQuietChannelOnBothSidesOfTheLimit(t *testing.T) {
	rng := testmat.Rand(1)
	for _, n := range pick([]int{3, 5, 22}, []int{3, 5}) {
		for _, quiet := range []float64{1e-3, 3e-4, 5e-5, 1e-5} {
			units := tabulate(n, func(int) float64 { return 1 })
			units[rng.IntN(n)] = quiet
			a := testmat.InUnits(testmat.SPD(rng, n), units)
			log, what := testmat.ExactEigen(a).Log(), fmt.Sprint(n, " at ", quiet)
			eachBackend(t, func(t *testing.T, w *Workspace) {
				for _, got := range both(t, w, Log, a) {
					expectClose(t, what, got, log, 1e-8)
				}
				for _, got := range both(t, w, Sqrt, a) {
					expectScaled(t, what+" sqrt", squared(got), a, 5e-8)
				}
				for _, got := range both(t, w, Exp, log) {
					expectScaled(t, what+" exp", got, a, 5e-8)
				}
			})
		}
	}
}

// Exact arithmetic is too slow here, so each result is held to an identity in the rows' own units.
func TestUnlikeUnitsAtLargeOrders(t *testing.T) {
	rng := testmat.Rand(2)
	for _, n := range pick([]int{64, 131}, []int{33}) {
		equal := constant(n, 0.9)
		for i := range n {
			equal.SetSym(i, i, 1)
		}
		for k, c := range []*mat.SymDense{testmat.SPD(rng, n), testmat.SPD(rng, n), equal, testmat.SPD(rng, n)} {
			a := testmat.InUnits(c, unitsOf(rng, n, []float64{8, 8, 8, 30}[k], k%2 == 0))
			want, err := LogDet(a)
			must(t, err)
			eachBackend(t, func(t *testing.T, w *Workspace) {
				what := fmt.Sprint("order ", n, ", case ", k)
				for _, got := range both(t, w, Sqrt, a) {
					expectScaled(t, what+" sqrt", squared(got), a, 1e-13)
				}
				for _, got := range both(t, w, InvSqrt, a) {
					var white mat.Dense
					white.Product(got, a, got)
					expectClose(t, what+" invsqrt", &white, identity(n, 1), 2e-12)
				}
				for _, log := range both(t, w, Log, a) {
					if !(math.Abs(log.Trace()-want) <= 1e-13*math.Abs(want)) {
						t.Errorf("%s: the logarithm has the trace %v, want %v", what, log.Trace(), want)
					}
					for _, got := range both(t, w, Exp, log) {
						expectScaled(t, what+" exp", got, a, 1e-11)
					}
				}
			})
		}
	}
}

func TestExponentialsOfEveryWidth(t *testing.T) {
	rng := testmat.Rand(3)
	for _, n := range pick([]int{3, 4, 13}, []int{5}) {
		for _, width := range []float64{0, 1e-9, 0.03, 1, 10, 30, 120, 140, 500} {
			for _, top := range []float64{0, -300, 590, 650} {
				a := testmat.WithSpectrum(rng, tabulate(n, func(i int) float64 { return top - width*float64(i)/float64(n-1) }))
				want := testmat.ExactEigen(a).Apply(math.Exp)
				eachBackend(t, func(t *testing.T, w *Workspace) {
					for _, got := range both(t, w, Exp, a) {
						expectClose(t, fmt.Sprint(n, width, top), got, want, 1e-14+8*epsilon*(width+math.Abs(top)))
					}
				})
			}
		}
	}
	eachBackend(t, func(t *testing.T, w *Workspace) {
		for _, n := range pick([]int{3, 8, 70, 150}, []int{3, 8}) {
			for _, got := range both(t, w, Exp, constant(n, 0)) {
				expectClose(t, "zero", got, identity(n, 1), 0)
			}
			a := testmat.Sym(testmat.Dense(testmat.Rand(1), n, n))
			for _, got := range both(t, w, Exp, a) {
				expectClose(t, n, got, testmat.Apply(math.Exp, a), 1e-12)
			}
		}
	})
}

func TestCovariancesAfterExactMeasurements(t *testing.T) {
	rng := testmat.Rand(4)
	for trial := range pick(200, 20) {
		n := 3 + trial%7
		p := mat.DenseCopyOf(testmat.SPD(rng, n))
		for k := range 1 + trial%2 { // P ← (I − K·H)·P, which is not even symmetric
			var change mat.Dense
			gain := mat.VecDenseCopyOf(p.ColView(k))
			gain.ScaleVec(1/p.At(k, k), gain)
			change.Outer(1, gain, p.RowView(k))
			p.Sub(p, &change)
		}
		b, err := BatchOf(p)
		must(t, err)
		eachBackend(t, func(t *testing.T, w *Workspace) {
			must(t, w.Check(t.Context(), Sqrt, b))
			for _, got := range both(t, w, Sqrt, b.At(0)) {
				expectClose(t, trial, squared(got), p, 1e-13)
			}
		})
	}
}

func TestPrecisionChangesNoValue(t *testing.T) {
	rng := testmat.Rand(5)
	for _, n := range pick([]int{3, 22, 70}, []int{3, 22}) {
		a := testmat.WithSpectrum(rng, tabulate(n, func(i int) float64 { return math.Pow(3e-7, float64(i)/float64(n-1)) }))
		b := batchOf(t, 5, func(int) *mat.SymDense { return a })
		for i, x := range b.data {
			b.data[i] = testmat.Float32(x)
		}
		eachBackend(t, func(t *testing.T, w *Workspace) {
			plain, marked := MakeBatch(5, n), MakeBatch(5, n)
			b.SetPrecision(Float64)
			must(t, w.ApplyBatch(t.Context(), plain, Sqrt, b))
			b.SetPrecision(Float32)
			must(t, w.ApplyBatch(t.Context(), marked, Sqrt, b))
			expectClose(t, n, marked.At(4), plain.At(4), 0)
		})
	}
	product := BatchOn(1, 2, []float64{1, 3e-5, -2e-5, 1})
	w := workspace(t, "", 1)
	check := func() error {
		_, err := w.CheckEntries(t.Context(), product)
		return err
	}
	expectFault(t, "in float64", check(), ErrNotSymmetric, 0)
	product.SetPrecision(Float32)
	must(t, check())
	product.data[1] = 0.01
	expectFault(t, "in float32", check(), ErrNotSymmetric, 0)
}

func TestFloorsAndPseudoPowers(t *testing.T) {
	rng := testmat.Rand(6)
	for _, n := range pick([]int{2, 3, 7, 30, 70}, []int{3, 7}) {
		spectrum := func(first float64) *mat.SymDense {
			return testmat.WithSpectrum(rng, tabulate(n, func(i int) float64 { return []float64{first, 0.5 + float64(i)}[min(i, 1)] }))
		}
		eachBackend(t, func(t *testing.T, w *Workspace) {
			for _, first := range []float64{-1, 0, 0.09, 0.11, 0.4} {
				a := spectrum(first)
				for f, scalar := range map[Func]func(float64) float64{nil: func(x float64) float64 { return x }, Log: math.Log, Inv: power(-1), Pow(-0.25): power(-0.25), Exp: math.Exp} {
					for _, got := range both(t, w, Floored{f, 0.1}, a) {
						expectClose(t, fmt.Sprint(n, first, f), got, testmat.Apply(func(x float64) float64 { return scalar(max(x, 0.1)) }, a), 1e-12)
					}
				}
			}
			for first, f := range map[float64]PseudoPow{0: {Power: -1}, 1e-4: {-0.5, 1e-3}} {
				a := spectrum(first)
				want := testmat.Apply(func(x float64) float64 { return math.Pow(max(x, 0.5), f.Power) * math.Round(min(x, 1)) }, a)
				for _, got := range both(t, w, f, a) {
					expectClose(t, fmt.Sprint(n, f), got, want, 1e-12)
				}
				if first == 0 {
					b := batchOf(t, 4, func(int) *mat.SymDense { return a })
					for i, x := range b.data {
						b.data[i] = testmat.Float32(x)
					}
					b.SetPrecision(Float32)
					must(t, w.ApplyBatch(t.Context(), b, f, b))
					expectClose(t, "from float32", b.At(3), want, 1e-5)
				}
			}
			expectFault(t, n, w.Apply(new(mat.SymDense), PseudoPow{Power: -1}, spectrum(-1)), ErrNotPositiveDefinite, -1)
		})
	}
	units := mat.NewSymDense(3, []float64{1, 0, 0, 0, 1e-20, 1e-20, 0, 1e-20, 1e-20})
	eachBackend(t, func(t *testing.T, w *Workspace) {
		for _, got := range both(t, w, PseudoPow{Power: -1}, units) {
			expectScaled(t, "a small unit is no noise", got, mat.NewSymDense(3, []float64{1, 0, 0, 0, 25e18, 25e18, 0, 25e18, 25e18}), 1e-14)
		}
	})
}

func TestDerivativesAgainstExactArithmetic(t *testing.T) {
	rng := testmat.Rand(7)
	functions := map[Func]testmat.Function{Log: testmat.ExactLog, Exp: testmat.ExactExp, Sqrt: testmat.ExactPow(0.5), InvSqrt: testmat.ExactPow(-0.5),
		Inv: testmat.ExactPow(-1), Pow(0.3): testmat.ExactPow(0.3), Pow(-1.5): testmat.ExactPow(-1.5), Pow(3): testmat.ExactPow(3)}
	for _, n := range pick([]int{2, 3, 4, 9}, []int{3, 5}) {
		for name, value := range map[string]func(i int) float64{
			"condition 10":  func(i int) float64 { return math.Pow(10, -float64(i)/float64(n-1)) },
			"condition 1e8": func(i int) float64 { return math.Pow(1e8, -float64(i)/float64(n-1)) },
			"repeated":      func(i int) float64 { return float64(1 + i/3) },
			"nearly":        func(i int) float64 { return 2 + 1e-9*float64(i) },
		} {
			a, h := testmat.WithSpectrum(rng, tabulate(n, value)), testmat.Sym(testmat.Dense(rng, n, n))
			exact := testmat.ExactEigen(a)
			tolerance := 1e-14 + 8*epsilon*exact.Values()[n-1]/exact.Values()[0]
			points, directions := batchOf(t, 5, func(int) *mat.SymDense { return a }), batchOf(t, 5, func(int) *mat.SymDense { return h })
			for f, precise := range functions {
				want := exact.Derivative(precise, h)
				eachBackend(t, func(t *testing.T, w *Workspace) {
					got := MakeBatch(11, n)
					must(t, errors.Join(w.Derivative(got.At(10), f, a, h), w.DerivativeBatch(t.Context(), got.Slice(0, 5), f, points, directions),
						w.DerivativeBatch(t.Context(), got.Slice(5, 10), f, points.Slice(0, 1), directions)))
					for _, i := range []int{4, 9, 10} {
						expectClose(t, fmt.Sprint(f, " at order ", n, ", ", name, ", way ", i), stored(got.At(i)), want, tolerance)
					}
				})
			}
		}
	}
}

// The gradients of a deep network can be of any size.
func TestDerivativesAreLinearInDirectionsOfAnySize(t *testing.T) {
	rng := testmat.Rand(9)
	for _, n := range pick([]int{3, 9, 70}, []int{3, 9}) {
		a, h := testmat.SPD(rng, n), testmat.Sym(testmat.Dense(rng, n, n))
		sizes := []float64{1, 1e-290, 1e-35, 1e-22, 1e250}
		points := batchOf(t, len(sizes), func(int) *mat.SymDense { return a })
		directions := batchOf(t, len(sizes), func(i int) *mat.SymDense {
			var scaled mat.SymDense
			scaled.ScaleSym(sizes[i], h)
			return &scaled
		})
		eachBackend(t, func(t *testing.T, w *Workspace) {
			for _, f := range []Func{Log, Exp, InvSqrt, Pow(0.3), Inv} {
				got := MakeBatch(len(sizes), n)
				must(t, w.DerivativeBatch(t.Context(), got, f, points, directions))
				for i, size := range sizes {
					floats.Scale(1/size, got.item(i))
					expectClose(t, fmt.Sprint(f, " at order ", n, ", size ", size), got.At(i), got.At(0), 1e-13)
				}
			}
		})
	}
}

func TestPowersOfNumbersKeepTheirDigits(t *testing.T) {
	rng := testmat.Rand(10)
	eachBackend(t, func(t *testing.T, w *Workspace) {
		for _, p := range []float64{0.3, -0.7, 2.5, -3.9, 4.1} {
			for _, exponent := range []int{-251, -249, -60, 0, 1, 249} {
				if math.Abs(p*float64(exponent)) > 1000 {
					continue
				}
				var got mat.SymDense
				a := mat.NewSymDense(1, []float64{math.Ldexp(1+rng.Float64(), exponent)})
				must(t, w.Apply(&got, Pow(p), a))
				want, _ := testmat.ExactPow(p)(big.NewFloat(a.At(0, 0)).SetPrec(256)).Float64()
				if !(math.Abs(got.At(0, 0)/want-1) <= 4*epsilon) {
					t.Errorf("%g to the power %g is %g, want %g", a.At(0, 0), p, got.At(0, 0), want)
				}
			}
		}
	})
}

func TestFunctionsWithNumbersOutOfRange(t *testing.T) {
	w, ctx, nan := workspace(t, "", 1), t.Context(), math.NaN()
	a := batchOf(t, 2, func(int) *mat.SymDense { return identity(3, 2) })
	low, err := NewLowRank(1, []float64{1}, mat.NewDense(1, 3, []float64{1, 0, 0}))
	must(t, err)
	for _, f := range []Func{Pow(nan), PseudoPow{Power: nan}, PseudoPow{Cutoff: -1}, PseudoPow{Cutoff: 1}, Floored{Floor: nan}, Floored{Of: Pow(nan)}, Floored{Of: PseudoPow{}}} {
		_, ofAll := w.ApplyAll(ctx, f, LowRanks{low})
		for way, err := range []error{ofAll, w.Apply(a.At(0), f, a.At(0)), w.ApplyBatch(ctx, a, f, a), w.Check(ctx, f, a), w.DerivativeBatch(ctx, a, f, a, a)} {
			if !errors.Is(err, ErrOption) || !mat.Equal(a.At(0), identity(3, 2)) {
				t.Errorf("%#v, way %d: got %v, want ErrOption and no change", f, way, err)
			}
		}
	}
}

func TestDerivativesOfFloorsAndOfNoFunction(t *testing.T) {
	rng := testmat.Rand(8)
	for _, n := range pick([]int{3, 6, 70}, []int{3, 6}) {
		eachBackend(t, func(t *testing.T, w *Workspace) {
			a := batchOf(t, 9, func(k int) *mat.SymDense {
				return testmat.WithSpectrum(rng, tabulate(n, func(i int) float64 { return float64(i/2+k%3) - 0.75 }))
			})
			h, got := batchOf(t, 9, func(int) *mat.SymDense { return testmat.Sym(testmat.Dense(rng, n, n)) }), MakeBatch(9, n)
			for f, scalar := range map[Func]func(float64) float64{nil: func(x float64) float64 { return x }, Log: math.Log} {
				must(t, w.DerivativeBatch(t.Context(), got, Floored{f, 0.1}, a, h))
				for i := range 9 {
					var want mat.Dense
					at := func(step float64) *mat.SymDense {
						var moved mat.SymDense
						moved.ScaleSym(step, h.At(i))
						moved.AddSym(&moved, a.At(i))
						return testmat.Apply(func(x float64) float64 { return scalar(max(x, 0.1)) / 2e-5 }, &moved)
					}
					want.Sub(at(1e-5), at(-1e-5))
					expectClose(t, fmt.Sprint(f, n, i), stored(got.At(i)), &want, 1e-7)
				}
			}
			for _, f := range []Func{Scalar(math.Sin), PseudoPow{Power: -1}} {
				if err := w.DerivativeBatch(t.Context(), got, f, a, h); !errors.Is(err, ErrOption) {
					t.Errorf("got %v, want that there is no derivative", err)
				}
			}
			expectFault(t, "a root at zero", w.Derivative(got.At(0), Sqrt, constant(n, 1), h.At(0)), ErrNotPositiveDefinite, -1)
		})
	}
}
