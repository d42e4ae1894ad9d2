package linalg

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
)

func failedIn(err error) []int {
	if m, ok := errors.AsType[*MatrixError](err); ok {
		return m.Indices
	}
	return nil
}

func TestSingularInFloat32(t *testing.T) {
	rng := testmat.Rand(4)
	for _, n := range pick([]int{3, 8, 22, 70}, []int{3, 22}) {
		for _, decades := range []float64{0, 1, 2, 8} {
			units := unitsOf(rng, n, decades, false)
			b := batchOf(t, 20, func(i int) *mat.SymDense {
				a := testmat.AverageReferenced(rng, n, func(x float64) float64 { return x })
				if i == 19 {
					a = testmat.SPD(rng, n)
				}
				return testmat.InUnits(a, units)
			})
			for i, x := range b.data {
				b.data[i] = testmat.Float32(x)
			}
			b.SetPrecision(Float32)
			eachBackend(t, func(t *testing.T, w *Workspace) {
				dst := MakeBatch(b.n, n)
				for _, err := range []error{
					w.ApplyBatch(t.Context(), dst, Log, b), w.ApplyBatch(t.Context(), dst, Inv, b.Slice(0, b.n)), w.Check(t.Context(), Log, b),
				} {
					if failed := failedIn(err); len(failed) != 19 || failed[18] != 18 || !strings.Contains(err.Error(), "singular in float32") {
						t.Fatalf("order %d over %v decades: %v", n, decades, err)
					}
				}
				must(t, w.Check(t.Context(), Sqrt, b))
				must(t, w.ApplyBatch(t.Context(), dst, Sqrt, b))
				for i := range 19 {
					expectScaled(t, n, squared(dst.At(i)), b.At(i), 2e-5)
					if decades == 0 { // The stored numbers are taken as they are.
						expectClose(t, n, dst.At(i), testmat.Apply(func(x float64) float64 { return math.Sqrt(max(0, x)) }, b.At(i)), math.Sqrt(4*float64(n)*epsilon))
					}
				}
			})
		}
	}
}

func TestAdviceFitsTheCause(t *testing.T) {
	for _, c := range []struct {
		entries []float64
		want    string
	}{
		{[]float64{0, 0, 0, 0}, "it is zero"},
		{[]float64{0, 0.5, 0.5, 0}, "diagonal is zero"},
		{[]float64{1, 0, 0, 0}, "diagonal entry 1 is zero"},
		{[]float64{1, 0, 0, -1e-30}, "diagonal entry 1 is negative"},
		{[]float64{1, 2, 2, 1}, "repair"},
		{[]float64{1, 2e-20, 2e-20, 1e-40}, "repair"},
		{[]float64{1, 1, 1, 0}, "repair"},
		{[]float64{1, 1, 1, 1}, "shrinkage"},
	} {
		b := batchOf(t, 16, func(int) *mat.SymDense { return mat.NewSymDense(2, c.entries) })
		eachBackend(t, func(t *testing.T, w *Workspace) {
			for _, f := range []Func{Log, Inv} {
				err := w.ApplyBatch(t.Context(), MakeBatch(16, 2), f, b)
				if len(failedIn(err)) != 16 || !strings.Contains(err.Error(), c.want) || c.want != "shrinkage" && strings.Contains(err.Error(), "shrinkage") {
					t.Errorf("%v: got %v, want %q", c.entries, err, c.want)
				}
			}
		})
	}
}

func TestFailuresAreListedWithoutAllocating(t *testing.T) {
	for _, d := range []int{3, 20} {
		const n = 2000
		var want []int
		b := batchOf(t, n, func(i int) *mat.SymDense {
			if i%2 == 0 {
				return identity(d, 2)
			}
			want = append(want, i)
			return constant(d, float64(i%3-1))
		})
		w, dst, logDets := workspace(t, backends()[0], 1), MakeBatch(n, d), make([]float64, n)
		var err error
		if allocs := testing.AllocsPerRun(2, func() { err = w.ApplyBatch(t.Context(), dst, Log, b) }); allocs > 12 {
			t.Errorf("%v allocations", allocs)
		}
		if !slices.Equal(failedIn(err), want) || !slices.Equal(failedIn(w.LogDetBatch(t.Context(), logDets, b)), want) ||
			!strings.HasSuffix(err.Error(), "(1000 failed: 1, 3, 5, 7, 9, 11, 13, 15, …)") {
			t.Fatal(err)
		}
		for i := range n {
			if failed := i%2 == 1; math.IsNaN(dst.item(i)[1]) != failed || math.IsNaN(logDets[i]) != failed {
				t.Fatalf("matrix %d gave %v and %v", i, dst.item(i), logDets[i])
			}
		}
	}
}

func TestSymmetryIsJudgedInEachUnit(t *testing.T) {
	data := []float64{
		1e7, 0, 0, 0, 1, 0.9, 0, -0.9, 1,
		1, 0, 0, 0, 1e-26, 1e-27, 0, 1.0000001e-27, 1e-26,
		1, 0, 0, 0, 1e-26, 1e-27, 0, 2e-27, 1e-26,
		0, 1, 1e-17, 1.0000001, 0, 2, -1e-17, 2, 0,
		1, 0, 0, math.NaN(), 1, 0, 0, 0, 1,
	}
	if b, err := NewBatch(5, 3, data); b.Len() != 5 || !errors.Is(err, ErrNotSymmetric) || !slices.Equal(failedIn(err), []int{0, 2, 4}) {
		t.Error(err)
	}
}

func TestOverlapPanics(t *testing.T) {
	w, ctx := workspace(t, "go", 1), t.Context()
	all := batchOf(t, 5, func(int) *mat.SymDense { return identity(2, 2) })
	a, b, large := all.Slice(0, 4), all.Slice(1, 5), identity(4, 2)
	block := func(i int) *mat.SymDense { return large.SliceSym(i, i+2).(*mat.SymDense) }
	for name, call := range map[string]func(){
		"ApplyBatch":      func() { w.ApplyBatch(ctx, b, Log, a) },
		"CongruenceBatch": func() { w.CongruenceBatch(ctx, a, identity(2, 1), b) },
		"DerivativeBatch": func() { w.DerivativeBatch(ctx, a, Log, b, a) },
		"EigenBatch":      func() { w.EigenBatch(ctx, make([]float64, 8), b.data, a) },
		"values":          func() { w.EigenBatch(ctx, a.data[:8], nil, a) },
		"LogDetBatch":     func() { w.LogDetBatch(ctx, a.data[:4], a) },
		"Apply":           func() { w.Apply(block(0), Log, block(1)) },
	} {
		if message, _ := recovered(call).(string); !strings.Contains(message, "overlaps") {
			t.Errorf("%s: %q", name, message)
		}
	}
	must(t, w.Apply(block(0), Log, block(2)))
	must(t, w.ApplyBatch(ctx, all.Slice(0, 2), Log, all.Slice(2, 4)))
}
