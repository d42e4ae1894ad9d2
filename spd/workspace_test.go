package spd

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/linalg"
)

func TestOneDistanceMatchesTheTableAndAllocatesNothing(t *testing.T) {
	w := must(NewWorkspace(nil))
	for _, d := range []int{1, 2, 3, 7, 22, 70} {
		x := randomBatch(uint64(d), 2, d)
		a, b := x.At(0), x.At(1)
		for _, m := range Metrics() {
			what := fmt.Sprint(m, " at order ", d)
			nearValue(t, what, must(w.Distance(m, a, b)), distancesOf(m, x, nil, nil).At(0, 1), 1e-11)
			if vectorKernels(w.w).Library == nil && testing.AllocsPerRun(3, func() { must(w.Distance(m, a, b)) }) > 0 {
				t.Errorf("%s allocates", what)
			}
		}
	}
}

// B = F·diag(exp ℓ)·Fᵀ and A = F·Fᵀ are at the distance ‖ℓ‖, which here passes every limit of
// the quick formula.
func TestRiemannDistancesAtEverySpread(t *testing.T) {
	rng := testmat.Rand(1)
	for _, d := range []int{2, 3, 4, 9, 22, 64, 80} {
		f := testmat.Orthonormal(rng, d, d)
		matrices, want := []*mat.SymDense{diagonalIn(f, make([]float64, d))}, []float64{0}
		for _, size := range []float64{1e-4, 1e-3, 0.01, 0.1, 0.17, 0.19, 0.5, 1, 2} {
			logs := testmat.Normal(rng, d)
			floats.Scale(size, logs)
			matrices, want = append(matrices, diagonalIn(f, logs)), append(want, floats.Norm(logs, 2))
		}
		got := distancesOf(Riemann, must(linalg.BatchOf(matrices...)), nil, nil)
		for j := 1; j < len(want); j++ {
			nearValue(t, fmt.Sprint("order ", d, ", distance ", want[j]), got.At(j, 0), want[j], 1e-12+4*float64(d)*epsilon/want[j])
		}
	}
}

func diagonalIn(f *mat.Dense, logs []float64) *mat.SymDense {
	var a mat.Dense
	a.Apply(func(_, j int, x float64) float64 { return x * math.Exp(logs[j]) }, f)
	a.Mul(&a, f.T())
	return testmat.Sym(&a)
}
