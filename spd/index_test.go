package spd

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/linalg"
)

// clustered returns sample covariances about a few centres, with some repeated.
func clustered(seed uint64, n, d int) *linalg.Batch {
	rng, x := testmat.Rand(seed), linalg.MakeBatch(n, d)
	var mixes []*mat.Dense
	for range 6 {
		mixes = append(mixes, testmat.Dense(rng, d, d+2))
	}
	for i := range n {
		var samples mat.Dense
		samples.Mul(mixes[i%len(mixes)], testmat.Dense(rng, d+2, 8*d))
		if x.At(i).SymOuterK(1, &samples); i%50 == 49 {
			copy(item(x, i), item(x, i-48))
		}
	}
	return x
}

func TestIndexAgreesWithTheFullTable(t *testing.T) {
	for _, size := range [][2]int{{5, 3}, {700, 2}, {900, 7}} {
		all := clustered(1, size[0]+20, size[1])
		x := all.Slice(0, size[0])
		for _, m := range Metrics() {
			ix := must(NewIndex(ctx, m, x, Options{}))
			if (ix.sketch == nil) != (x.Len() == 5) {
				t.Fatalf("%v: the sketch of %d items is %v", m, x.Len(), ix.sketch)
			}
			for _, queries := range []*linalg.Batch{all.Slice(0, 3), all.Slice(x.Len(), all.Len())} {
				table := distancesOf(m, queries, x, nil)
				for _, k := range []int{1, 4, min(150, x.Len())} {
					ids, distances := make([]int, queries.Len()*k), make([]float64, queries.Len()*k)
					check(t, ix.NearestAll(ctx, ids, distances, queries))
					check(t, ix.Nearest(ctx, ids[:k], distances[:k], queries.At(0)))
					for q := range queries.Len() {
						row := table.RawRowView(q)
						for j, want := range slices.Sorted(slices.Values(row))[:k] {
							what := fmt.Sprintf("%v, order %d, query %d, neighbour %d", m, x.Dim(), q, j)
							nearValue(t, what, distances[q*k+j], want, 1e-9)
							nearValue(t, what, row[ids[q*k+j]], want, 1e-9)
						}
						if found := slices.Compact(slices.Sorted(slices.Values(ids[q*k:][:k]))); len(found) != k {
							t.Fatalf("%v: an item is listed twice", m)
						}
					}
				}
			}
		}
	}
}

func TestBoundsHold(t *testing.T) {
	x := clustered(2, 300, 4)
	for _, m := range Metrics() {
		ix := must(NewIndex(ctx, m, x, Options{}))
		table, q := distancesOf(m, x.Slice(0, 1), linalg.Select(x, ix.ids), nil), mat.NewDense(1, 10, nil)
		check(t, linalg.With(nil, func(w *linalg.Workspace) error {
			_, err := ix.sketch.coordinates(ctx, w, q, ix.items.Range(slices.Index(ix.ids, 0), slices.Index(ix.ids, 0)+1).(*linalg.Batch))
			for _, n := range ix.sketch.within(w.Kernels(), nil, q.RawRowView(0), 0, x.Len(), math.Inf(1)) {
				if least := ix.geometry.bound.least(math.Sqrt(n.distance)/ix.sketch.scale, 4); !(least <= table.At(0, n.id)*(1+1e-9)+1e-9) {
					t.Errorf("%v: the bound %g exceeds the distance %g", m, least, table.At(0, n.id))
				}
			}
			return err
		}))
	}
}

func TestIndexTiesScalesAndErrors(t *testing.T) {
	for _, scale := range []float64{1, 1e150, 1e-150} {
		x, ids := mapped(clustered(3, 400, 3), func(a *mat.SymDense) *mat.SymDense { return testmat.Sym(times(scale)(a)) }), make([]int, 2)
		for _, m := range []Metric{Riemann, Euclid, Wasserstein} {
			ix, q := must(NewIndex(ctx, m, x, Options{})), x.At(49)
			if check(t, ix.Nearest(ctx, ids, nil, q)); !slices.Equal(ids, []int{1, 49}) {
				t.Errorf("%v at %g: the two equal matrices are %v", m, scale, ids)
			}
			if m != Euclid {
				refused(t, "a bad query", ix.Nearest(ctx, ids, nil, scalar(3, -1)), linalg.ErrNotPositiveDefinite, -1)
			}
			refused(t, "a NaN query", ix.Nearest(ctx, ids, nil, scalar(3, math.NaN())), linalg.ErrNotFinite, -1)
			if !errors.Is(ix.Nearest(ctx, ids, nil, scalar(2, 1)), ErrDim) || !errors.Is(ix.Nearest(ctx, make([]int, 401), nil, q), ErrOption) {
				t.Error("a wrong order or count passed")
			}
		}
		x.At(7).SetSym(0, 0, -1)
		_, err := NewIndex(ctx, Riemann, x, Options{})
		refused(t, "a bad item", err, linalg.ErrNotPositiveDefinite, 7)
	}
}

func TestIndexOfLogarithmsInEitherForm(t *testing.T) {
	rng, sets := testmat.Rand(4), make([]*mat.Dense, 12)
	for i := range sets {
		sets[i] = testmat.Dense(rng, 5, 40)
	}
	x, logs := must(Embed(ctx, SetsOf(sets...), EmbedOptions{})), must(Embed(ctx, SetsOf(sets...), EmbedOptions{Log: true}))
	row := distancesOf(LogEuclid, x.Range(0, 1), x, nil).RawRowView(0)
	want := spreadOver(12, 12)
	slices.SortFunc(want, func(i, j int) int { return cmp.Compare(row[i], row[j]) })
	for _, c := range []linalg.Collection{logs, dense(logs)} {
		ids := make([]int, 12)
		if check(t, must(NewIndex(ctx, Euclid, c, Options{})).Nearest(ctx, ids, nil, logs.Matrix(0))); !slices.Equal(ids, want) {
			t.Errorf("got %v, want %v", ids, want)
		}
	}
}
