package pairsum

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func workspace(backend string, workers int) *linalg.Workspace {
	return must(linalg.NewWorkspace(must(kernels.NewEngine(kernels.Options{Backend: backend, Workers: workers}))))
}

// everywhere runs f on every back end, with the usual block sizes and with tiny ones.
func everywhere(t *testing.T, f func(t *testing.T, w *linalg.Workspace)) {
	for _, backend := range kernels.Backends() {
		t.Run(backend, func(t *testing.T) { f(t, workspace(backend, 3)) })
		t.Run(backend+"/tiny", func(t *testing.T) {
			defer func(a, b, c int) { chunkElements, slabElements, packedElements = a, b, c }(chunkElements, slabElements, packedElements)
			chunkElements, slabElements, packedElements = 200, 900, 400
			f(t, workspace(backend, 3))
		})
	}
}

// sampleItems returns items of unequal rank with a large common scalar. The last is a
// copy of the first, and the one before it differs from the second by 1e-7.
func sampleItems(rng *rand.Rand, n, d int) linalg.LowRanks {
	items := make(linalg.LowRanks, n)
	for i := range items {
		r := 1 + rng.IntN(4)
		items[i] = must(linalg.NewLowRank(-20+rng.NormFloat64(), testmat.Normal(rng, r), testmat.Orthonormal(rng, r, d)))
	}
	a, s, u := items[1].Parts()
	s = slices.Clone(s)
	s[0] += 1e-7
	items[n-2] = must(linalg.NewLowRank(a, s, u))
	items[n-1] = must(linalg.NewLowRank(items[0].Parts()))
	return items
}

func squareOf(a, b mat.Matrix) *mat.Dense {
	var delta, square mat.Dense
	delta.Sub(a, b)
	square.Mul(&delta, &delta)
	return &square
}

func naiveDistance(q, a, b mat.Matrix) float64 {
	var product mat.Dense
	product.Mul(q, squareOf(a, b))
	return mat.Trace(&product)
}

// near allows for the rounding of entries near 20 in a difference of 1e-7.
func near(got, want float64) bool {
	if math.Abs(want) < 1e-12 {
		return math.Abs(got-want) <= 1e-5*math.Abs(want)
	}
	return math.Abs(got-want) <= 1e-10*max(1, math.Abs(want))
}

func TestOperatorMatchesNaiveSums(t *testing.T) {
	const n, d = 24, 17
	rng := testmat.Rand(1)
	items := sampleItems(rng, n, d)
	lists := map[string][]Pair{"sparse": {{9, 2}, {2, 9}, {4, 4}, {0, n - 1}, {1, n - 2}}}
	for i := range n {
		for j := range i {
			lists["all"] = append(lists["all"], Pair{j, i})
		}
		if i%2 == 0 {
			lists["sparse"] = append(lists["sparse"], Pair{i, (i + 7) % n})
		}
	}
	definite, indefinite := mat.DenseCopyOf(testmat.SPD(rng, d)), mat.DenseCopyOf(testmat.Sym(testmat.Dense(rng, d, d)))
	everywhere(t, func(t *testing.T, w *linalg.Workspace) {
		for _, name := range []string{"sparse", "all"} {
			list := lists[name]
			for _, route := range []string{"factored", "expanded", "batch"} {
				var c linalg.Collection = items
				if route == "batch" {
					c = must(w.Dense(t.Context(), items))
				}
				op := must(newOperator(t.Context(), w, c, list, newGraph(n, list), route == "factored"))
				got := make([]float64, len(list))
				for _, q := range []*mat.Dense{definite, indefinite, mat.NewDense(d, d, nil)} {
					if err := op.SqDistances(t.Context(), got, kernels.ViewOf(q)); err != nil {
						t.Fatal(err)
					}
					for at, p := range list {
						if want := naiveDistance(q, items[p.I], items[p.J]); !near(got[at], want) {
							t.Fatalf("%s, %s: pair %v is at %g, want %g", name, route, p, got[at], want)
						}
					}
				}
				for _, share := range []float64{1, 0.05} {
					weights, want, scatter := testmat.Normal(rng, len(list)), mat.NewDense(d, d, nil), mat.NewDense(d, d, nil)
					for at, p := range list {
						term := squareOf(items[p.I], items[p.J])
						if plain := op.Plain()[at]; !near(plain, mat.Trace(term)) {
							t.Fatalf("%s, %s: pair %v has the plain distance %g, want %g", name, route, p, plain, mat.Trace(term))
						} else if plain < 1e-12 {
							weights[at] = 1e9 // as a solver weighs near-equal items
						} else if at > 0 && rng.Float64() > share {
							weights[at] = 0
						}
						term.Scale(weights[at], term)
						want.Add(want, term)
					}
					if err := op.Scatter(t.Context(), kernels.ViewOf(scatter), weights); err != nil {
						t.Fatal(err)
					}
					if e := testmat.RelativeError(scatter, want); e > 1e-10 {
						t.Errorf("%s, %s: the scatter is off by %g", name, route, e)
					}
				}
			}
		}
	})
}

// Later items use ever fewer columns, as in the coordinates of their span.
func TestOperatorOnAStaircase(t *testing.T) {
	const n, d = 20, 67
	rng := testmat.Rand(4)
	items := make(linalg.LowRanks, n)
	var list []Pair
	for i := range items {
		basis, width := mat.NewDense(3, d, nil), 3*(n-i)
		basis.Slice(0, 3, 0, width).(*mat.Dense).Copy(testmat.Orthonormal(rng, 3, width))
		items[i] = must(linalg.NewLowRank(rng.NormFloat64(), testmat.Normal(rng, 3), basis))
		for j := range i {
			if rng.IntN(5) > 0 {
				list = append(list, Pair{i, j})
			}
		}
	}
	q, weights := mat.DenseCopyOf(testmat.SPD(rng, d)), testmat.Normal(rng, len(list))
	wantDist, want := make([]float64, len(list)), mat.NewDense(d, d, nil)
	for at, p := range list {
		term := squareOf(items[p.I], items[p.J])
		term.Scale(weights[at], term)
		want.Add(want, term)
		wantDist[at] = naiveDistance(q, items[p.I], items[p.J])
	}
	everywhere(t, func(t *testing.T, w *linalg.Workspace) {
		op, got, scatter := must(newOperator(t.Context(), w, items, list, newGraph(n, list), true)), make([]float64, len(list)), mat.NewDense(d, d, nil)
		for range 2 {
			if err := errors.Join(op.SqDistances(t.Context(), got, kernels.ViewOf(q)), op.Scatter(t.Context(), kernels.ViewOf(scatter), weights)); err != nil {
				t.Fatal(err)
			}
			if off := testmat.RelativeError(scatter, want); !slices.EqualFunc(got, wantDist, near) || !(off < 1e-12) {
				t.Fatalf("the scatter is off by %g, and the distances are %v, want %v", off, got, wantDist)
			}
		}
	})
}

func TestGalleryMatchesNaiveDistances(t *testing.T) {
	const n, d = 9, 13
	rng := testmat.Rand(2)
	items, q := sampleItems(rng, n, d), testmat.SPD(rng, d)
	var factor mat.Cholesky
	factor.Factorize(q)
	root := CholeskyFactors(kernels.ViewOf(mat.DenseCopyOf(q)), kernels.ViewOf(mat.DenseCopyOf(factor.RawU())).Upper())
	everywhere(t, func(t *testing.T, w *linalg.Workspace) {
		forms := []linalg.Collection{items, must(w.Dense(t.Context(), items))}
		for _, gallery := range forms {
			g := must(NewGallery(t.Context(), w, root, gallery))
			for _, probes := range forms {
				for _, picked := range [][]int{{1}, {0, 1, 2, 3, 4, 5}} {
					got := mat.NewDense(len(picked), n, nil)
					if err := g.SqDistances(t.Context(), w, kernels.ViewOf(got), linalg.Select(probes, picked)); err != nil {
						t.Fatal(err)
					}
					for i, at := range picked {
						for j := range n {
							if want := naiveDistance(q, items[at], items[j]); !near(got.At(i, j), want) {
								t.Fatalf("%T to %T: (%d, %d) is %g, want %g", probes, gallery, at, j, got.At(i, j), want)
							}
						}
					}
				}
			}
		}
	})
}

func TestStepAndCongruencesMatchGonum(t *testing.T) {
	const n, d = 6, 20
	rng := testmat.Rand(3)
	items, start, by := sampleItems(rng, n, d), testmat.SPD(rng, d), testmat.Dense(rng, 7, d)
	everywhere(t, func(t *testing.T, w *linalg.Workspace) {
		for _, c := range []linalg.Collection{items, must(w.Dense(t.Context(), items))} {
			for _, p := range []Pair{{0, 1}, {3, 2}, {1, n - 2}} {
				got, want := mat.DenseCopyOf(start), new(mat.Dense)
				distance := naiveDistance(start, items[p.I], items[p.J])
				NewStepper(w).Step(kernels.ViewOf(got), c, p, func(sqDist float64) float64 { return -0.5 / sqDist })
				want.Product(start, squareOf(items[p.I], items[p.J]), start)
				want.Scale(-0.5/distance, want)
				want.Add(want, start)
				if e := testmat.RelativeError(got, want); e > 1e-12/min(1, math.Sqrt(distance)) {
					t.Errorf("%T: the step on %v is off by %g", c, p, e)
				}
			}
			mapped := must(Congruences(t.Context(), w, by, c))
			for i := range n {
				var want mat.Dense
				want.Product(by, items[i], by.T())
				if e := testmat.RelativeError(mapped.At(i), &want); e > 1e-13 {
					t.Errorf("%T: image %d is off by %g", c, i, e)
				}
			}
		}
	})
}

func TestRouteFollowsTheOperationCount(t *testing.T) {
	for _, c := range []struct {
		n, rank  int
		factored bool
	}{{40, 42, true}, {141, 161, false}} {
		basis := mat.NewDense(c.rank, 401, nil)
		for i := range c.rank {
			basis.Set(i, i, 1)
		}
		items := slices.Repeat(linalg.LowRanks{must(linalg.NewLowRank(1, make([]float64, c.rank), basis))}, c.n)
		var list []Pair
		for i := range c.n {
			for j := range i {
				list = append(list, Pair{j, i})
			}
		}
		if got := factorsAreBetter(items, newGraph(c.n, list)); got != c.factored {
			t.Errorf("%d sets of rank %d: factored is %v", c.n, c.rank, got)
		}
	}
}

func TestBadItemsAndCancellation(t *testing.T) {
	w, batch := workspace("", 2), linalg.MakeBatch(3, 2)
	batch.At(1).SetSym(0, 1, 1)
	list := []Pair{{0, 1}, {1, 2}}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := New(ctx, w, batch, list); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave %v", err)
	}
	batch.At(2).SetSym(0, 1, math.NaN())
	eye := kernels.View(2, 2, 2, []float64{1, 0, 0, 1})
	_, listed := New(t.Context(), w, batch, list)
	_, gallery := NewGallery(t.Context(), w, CholeskyFactors(eye, eye.Upper()), batch)
	probes := must(NewGallery(t.Context(), w, CholeskyFactors(eye, eye.Upper()), batch.Slice(0, 2))).SqDistances(t.Context(), w, kernels.ViewOf(mat.NewDense(3, 2, nil)), batch)
	for _, err := range []error{listed, gallery, probes} {
		if want := "matrix 2 has a NaN or infinite entry"; fmt.Sprint(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
