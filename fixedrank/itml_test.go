package fixedrank

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/linalg"
)

func classes(n, count int) []int {
	labels := make([]int, n)
	for i := range labels {
		labels[i] = i % count
	}
	return labels
}

// plain is ITML on a d×d matrix, with gonum alone.
func plain(x *mat.Dense, pairs []Pair, gamma float64, sweeps int) *mat.Dense {
	_, d := x.Dims()
	diffs, start := make([]mat.VecDense, len(pairs)), make([]float64, len(pairs))
	for c, p := range pairs {
		diffs[c].SubVec(x.RowView(p.I), x.RowView(p.J))
		start[c] = mat.Dot(&diffs[c], &diffs[c])
	}
	near, far, _ := targets(start)
	a, mu := mats.Eye(d, d), make([]float64, len(pairs))
	for range sweeps {
		for c, pair := range pairs {
			sign, bound := -1.0, far
			if pair.Same {
				sign, bound = 1, near
			}
			var av mat.VecDense
			av.MulVec(a, &diffs[c])
			p := mat.Dot(&av, &diffs[c])
			alpha := min(mu[c], sign*gamma/(gamma+1)*(1/p-1/bound+sign*mu[c]/gamma))
			mu[c] -= alpha
			a.RankOne(a, sign*alpha/(1-sign*alpha*p), &av, &av)
		}
	}
	return a
}

func TestFitMatchesPlainITMLInTheSpan(t *testing.T) {
	for _, d := range []int{1, 5, 12, 30} {
		for _, gamma := range []float64{0.1, 1, 10} {
			x, labels := testmat.Dense(testmat.Rand(1), 12, d), classes(12, 3)
			r := must(FitITML(t.Context(), x, labels, ITMLOptions{Gamma: gamma}))
			span := must(PCA(t.Context(), x, 0, nil)).Factor()
			want := mul(span, plain(x, labelPairs(labels, 100, 0), gamma, r.report.Iterations), span.T())
			if e := testmat.RelativeError(mul(span, r.Factor().T(), r.Factor(), span.T()), want); e > 1e-10 {
				t.Errorf("d = %d, γ = %v: relative error %g", d, gamma, e)
			}
			if !(gamma > 1) && !r.report.Converged {
				t.Errorf("d = %d, γ = %v: no convergence in %d sweeps", d, gamma, r.report.Iterations)
			}
		}
	}
}

func TestRankReducesFirst(t *testing.T) {
	x, labels := testmat.Dense(testmat.Rand(2), 15, 40), classes(15, 2)
	x.SetRow(1, x.RawRowView(0)) // one item in two classes
	pca := must(PCA(t.Context(), x, 3, nil)).Factor()
	want := mul(must(FitITML(t.Context(), mul(x, pca.T()), labels, ITMLOptions{})).Factor(), pca)
	got := must(FitITML(t.Context(), x, labels, ITMLOptions{Rank: 3})).Factor()
	if e := testmat.RelativeError(mul(got.T(), got), mul(want.T(), want)); e > 1e-10 {
		t.Errorf("relative error %g", e)
	}
}

func TestPCAMatchesGonum(t *testing.T) {
	for _, d := range []int{4, 10, 50} {
		x := testmat.Dense(testmat.Rand(3), 10, d)
		x.Apply(func(_, j int, v float64) float64 { return v + float64(100*j) }, x)
		var pc stat.PC
		var want mat.Dense
		pc.PrincipalComponents(x, nil)
		pc.VectorsTo(&want)
		m := must(PCA(t.Context(), x, 3, nil))
		cosines := mul(m.Factor(), want.Slice(0, d, 0, 3))
		cosines.MulElem(cosines, cosines)
		if e := testmat.RelativeError(cosines, mats.Eye(3, 3)); e > 1e-12 || !(math.Abs(m.centre[2]-stat.Mean(mat.Col(nil, 2, x), nil)) <= 1e-12) {
			t.Errorf("d = %d: relative error %g, centre %v", d, e, m.centre[2])
		}
		if k, _ := must(PCA(t.Context(), x, 0, nil)).Factor().Dims(); k != min(9, d) {
			t.Errorf("d = %d: the span has %d dimensions", d, k)
		}
	}
}

func TestTargets(t *testing.T) {
	if near, far, err := targets([]float64{30, 0, 10, 20}); !(math.Abs(near-11) <= 1e-12) || !(math.Abs(far-29) <= 1e-12) || err != nil {
		t.Errorf("got %v, %v, %v", near, far, err)
	}
}

func TestPairsAreDistinctTrueAndBalanced(t *testing.T) {
	for _, c := range []struct{ n, classes, limit, same, other int }{
		{9, 3, 100, 9, 27}, {9, 3, 30, 9, 21}, {9, 3, 10, 5, 5}, {50_000, 10_000, 200, 100, 100},
	} {
		labels := classes(c.n, c.classes)
		drawn := labelPairs(labels, c.limit, 1)
		for _, pairs := range [][]Pair{drawn, must(limitPairs(labelPairs(labels, 1000, 1), c.n, c.limit, 1))} {
			seen, count := map[Pair]bool{}, map[bool]int{}
			for _, p := range pairs {
				if seen[p] || p.I >= p.J || p.Same != (labels[p.I] == labels[p.J]) {
					t.Fatalf("%+v: bad pair %v", c, p)
				}
				seen[p] = true
				count[p.Same]++
			}
			if count[true] != c.same || count[false] != c.other {
				t.Errorf("%+v: %v", c, count)
			}
		}
		if !slices.Equal(drawn, labelPairs(labels, c.limit, 1)) || c.limit != 100 && slices.Equal(drawn, labelPairs(labels, c.limit, 2)) {
			t.Errorf("%+v: the seed does not decide the sample", c)
		}
	}
}

func TestITMLErrors(t *testing.T) {
	x, labels := testmat.Dense(testmat.Rand(4), 6, 3), classes(6, 2)
	for _, opts := range []ITMLOptions{{Gamma: -1}, {Gamma: math.NaN()}, {Sweeps: -1}, {Rank: 4}, {Rank: -1}, {MaxPairs: 1}} {
		if _, err := FitITML(t.Context(), x, labels, opts); err == nil {
			t.Errorf("%+v is accepted", opts)
		}
	}
	for _, p := range []Pair{{I: 0, J: 6, Same: false}, {I: -1, J: 2, Same: false}, {I: 2, J: 2, Same: false}, {I: 2, J: 3, Same: true}} {
		if _, err := FitITMLPairs(t.Context(), x, []Pair{{I: 0, J: 1, Same: true}, p}, ITMLOptions{}); !errors.Is(err, ErrPairs) {
			t.Errorf("%v: %v", p, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := FitITML(ctx, x, labels, ITMLOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	x.Set(4, 1, math.Inf(1))
	if _, err := FitITML(t.Context(), x, labels, ITMLOptions{}); !errors.Is(err, linalg.ErrNotFinite) {
		t.Errorf("infinite entry: %v", err)
	}
}
