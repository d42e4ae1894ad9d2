package kernel

import (
	"errors"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/linalg"
)

func linearLearners(t *testing.T, labels []int) map[string]Learner {
	all := map[string]Learner{"ridge": func(w *linalg.Workspace, gram mat.Matrix) (Map, error) {
		m, _, err := FitRidge(t.Context(), w, gram, labels)
		return m, err
	}}
	for name, fit := range learners(workspace(t)) {
		all[name] = func(_ *linalg.Workspace, gram mat.Matrix) (Map, error) { return fit(t.Context(), gram, labels) }
	}
	return all
}

func TestFactorsGiveWhatTheirProductGives(t *testing.T) {
	w := workspace(t)
	for seed, shape := range [][2]int{{30, 29}, {30, 30}, {30, 31}, {90, 7}, {45, 1}} {
		x, labels := clouds(uint64(seed), shape[0], shape[1], 3)
		if shape[1] == 7 {
			x.SetCol(1, mat.Col(nil, 0, x))
		}
		for name, learn := range linearLearners(t, labels) {
			gram := product(x, x.T())
			dual, dualErr := learn(w, gram)
			m, err := LearnLinear(w, x, learn)
			if err = errors.Join(err, dualErr); err != nil {
				t.Fatal(name, shape, err)
			}
			got, want := m.Apply(w, x), dual.Apply(w, gram) // The signs of features are arbitrary.
			if e := testmat.RelativeError(product(got, got.T()), product(want, want.T())); !(e <= 1e-6) {
				t.Errorf("%s on %v: error %g", name, shape, e)
			}
		}
	}
}

func TestMemoryIsLinearInTheItems(t *testing.T) {
	const n = 20_000 // Their Gram matrix would take 3.2 GB.
	w := workspace(t)
	x, labels := clouds(1, n, 6, 3)
	matrices := linalg.MakeBatch(n, 3)
	w.Unpack(matrices, x)
	for name, learn := range linearLearners(t, labels) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		m, vectorErr := LearnLinear(w, x, learn)
		p, err := Learn(t.Context(), w, matrices, learn)
		runtime.ReadMemStats(&after)
		if err = errors.Join(err, vectorErr); err != nil || after.TotalAlloc-before.TotalAlloc > 200<<20 {
			t.Fatalf("%s took %d bytes: %v", name, after.TotalAlloc-before.TotalAlloc, err)
		}
		if got, err := p.Apply(t.Context(), w, matrices.Slice(0, 9)); err != nil || !mat.EqualApprox(product(got, got.T()), gramOf(m.Apply(w, x.Slice(0, 9, 0, 6))), 1e-8) {
			t.Errorf("%s differs between matrices and their vectors: %v", name, err)
		}
	}
}

func gramOf(x *mat.Dense) *mat.Dense { return product(x, x.T()) }

func TestTooManyClassesAreAnError(t *testing.T) {
	const n = 1 << 20
	x := testmat.Dense(testmat.Rand(1), n, 1)
	for name, learn := range linearLearners(t, partition.Range(0, n)) {
		if name == "pairs" {
			continue
		}
		_, err := LearnLinear(workspace(t), x, learn)
		if _, ok := errors.AsType[*memory.Error](err); !ok {
			t.Errorf("%s: %v", name, err)
		}
	}
}
