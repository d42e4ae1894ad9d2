package leml

import (
	"errors"
	"math"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

func TestDistancesMatchTheDefinition(t *testing.T) {
	const n, d = 7, 9
	defer func(usual int) { galleryElements = usual }(galleryElements)
	galleryElements = 3 * d * (d + 1) / 2
	rng := testmat.Rand(1)
	low, labels := sampleLogs(rng, n, 3, d)
	q, want, list := testmat.SPD(rng, d), mat.NewDense(n, n, nil), allPairs(labels)
	want.Apply(func(i, j int, _ float64) float64 { return traceOfProduct(q, squaredDifference(low[i], low[j])) }, want)
	eachBackend(t, func(t *testing.T, e *kernels.Engine) {
		m := must(NewMetric(q, e))
		var callers sync.WaitGroup
		for _, logs := range slices.Repeat([]linalg.Collection{low, densify(low)}, 4) {
			c := must(NewClassifier(t.Context(), m, logs, labels))
			callers.Go(func() {
				var all, across, probed mat.Dense
				listed := make([]float64, len(list))
				if err := errors.Join(m.SqDistances(t.Context(), &all, logs, nil), m.SqDistances(t.Context(), &across, low, logs),
					c.SqDistances(t.Context(), &probed, low), m.PairSqDistances(t.Context(), listed, logs, list)); err != nil {
					t.Error(err)
					return
				}
				for i, got := range []*mat.Dense{&all, &across, &probed} {
					if off := testmat.RelativeError(got, want); off > 1e-13 || !(mat.Trace(got) <= 1e-30) || i == 0 && mat.Trace(got) != 0 {
						t.Errorf("%T, call %d: off by %g, with the diagonal %g", logs, i, off, mat.Trace(got))
					}
				}
				for at, p := range list {
					if !(math.Abs(listed[at]/want.At(p.I, p.J)-1) <= 1e-12) {
						t.Errorf("%T: pair %v is at %g, want %g", logs, p, listed[at], want.At(p.I, p.J))
					}
				}
				if got := must(c.Predict(t.Context(), logs)); !slices.Equal(got, labels) {
					t.Errorf("%T: the gallery is labelled %v, want %v", logs, got, labels)
				}
			})
		}
		callers.Wait()
	})
}

func TestDistancesSurviveCancellation(t *testing.T) {
	rng := testmat.Rand(3)
	// Near-zero matrices held as a large scalar and weights that undo it.
	var undone linalg.LowRanks
	for range 3 {
		weights := testmat.Normal(rng, 3)
		for i, x := range weights {
			weights[i] = 20 + 1e-6*x
		}
		undone = append(undone, must(linalg.NewLowRank(-20, weights, testmat.Orthonormal(rng, 3, 3))))
	}
	// The first two differ only where the second metric is almost blind.
	blind := must(linalg.NewBatch(3, 3, []float64{1, 0, 0, 0, 2, 0, 0, 0, 3, 1, 0, 0, 0, 2, 0, 0, 0, 4, -5, 1, 0, 1, 0, 0, 0, 0, 0}))
	for _, c := range []struct {
		logs linalg.Collection
		q    mat.Symmetric
		tol  float64
	}{{undone, testmat.SPD(rng, 3), 1e-6}, {blind, mat.NewDiagDense(3, []float64{1, 1, 1e-14}), 1e-12}} {
		m, dense, list := must(NewMetric(c.q, nil)), densify(c.logs), allPairs(make([]int, 3))
		all, listed := new(mat.Dense), make([]float64, len(list))
		if err := errors.Join(m.SqDistances(t.Context(), all, c.logs, nil), m.PairSqDistances(t.Context(), listed, c.logs, list)); err != nil {
			t.Fatal(err)
		}
		for at, p := range list {
			want := traceOfProduct(c.q, squaredDifference(dense.At(p.I), dense.At(p.J)))
			if !(math.Abs(all.At(p.I, p.J)/want-1) < c.tol && math.Abs(listed[at]/want-1) < c.tol) {
				t.Errorf("%T: pair %v is at %g and %g, want %g", c.logs, p, all.At(p.I, p.J), listed[at], want)
			}
		}
	}
}

func TestTransform(t *testing.T) {
	const d = 6
	rng := testmat.Rand(2)
	low, _ := sampleLogs(rng, 3, 3, d)
	q := testmat.SPD(rng, d)
	var eigen mat.EigenSym
	var vectors mat.Dense
	eigen.Factorize(q, true)
	eigen.VectorsTo(&vectors)
	m := must(NewMetric(q, nil))
	for rank, order := range map[int]int{0: d, 2: 2} {
		w := mat.NewDense(d, order, nil)
		for j := range order {
			v := mat.Col(nil, d-1-j, &vectors)
			largest := slices.MaxFunc(v, func(a, b float64) int { return int(math.Copysign(1, math.Abs(a)-math.Abs(b))) })
			for i, x := range v {
				w.Set(i, j, x*math.Copysign(math.Pow(eigen.RawValues()[d-1-j], 0.25), largest))
			}
		}
		for _, logs := range []linalg.Collection{low, densify(low)} {
			mapped := must(m.Transform(t.Context(), logs, rank))
			for i := range low {
				var want mat.Dense
				want.Product(w.T(), low[i], w)
				if off := testmat.RelativeError(mapped.At(i), &want); off > 1e-12 {
					t.Errorf("%T, rank %d: image %d is off by %g", logs, rank, i, off)
				}
			}
		}
	}
	if _, err := m.Transform(t.Context(), linalg.MakeBatch(1, d+1), 0); !errors.Is(err, ErrDim) {
		t.Errorf("matrices of another order gave %v", err)
	}
	if none := must(m.Transform(t.Context(), nil, 2)); none.Len() != 0 {
		t.Errorf("no matrices gave %d", none.Len())
	}
	if _, err := m.Transform(t.Context(), low, d+1); !errors.Is(err, ErrOption) {
		t.Errorf("too large a rank gave %v", err)
	}
}
