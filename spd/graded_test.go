package spd

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/linalg"
)

// inLevels returns a matrix whose channels have a few units, or one each, over so many decades.
func inLevels(rng *rand.Rand, d int, decades float64) *mat.SymDense {
	units, levels := make([]float64, d), []int{2, 3, d}[rng.IntN(3)]
	for i, at := range rng.Perm(d) {
		units[at] = math.Pow(10, -decades*float64(i%levels)/float64(levels-1))
	}
	if rng.IntN(2) == 0 {
		return testmat.InUnits(powerLaw(rng, d, 2), units)
	}
	return testmat.InUnits(testmat.SPD(rng, d), units)
}

// From order 10, lanes turn a graded matrix by eigenvectors before they rotate it. That depends on how
// far apart its units are, and must cost no digits on either side.
func TestGradedBatchesKeepEveryEigenvalueAndRatio(t *testing.T) {
	rng, orders := testmat.Rand(11), []int{9, 10, 12}
	if testing.Short() {
		orders = orders[1:2]
	}
	for _, d := range orders {
		for _, decades := range []float64{2.5, 3.5, 3.9, 4.5, 6, 9, 20} {
			a, b := inLevels(rng, d, decades), inLevels(rng, d, decades)
			graded := inLevels(rng, d, 2*decades)
			values, want := testmat.ExactEigen(graded).Values(), map[Metric]float64{}
			for _, ratio := range testmat.NewExactPair(a, b).Values() {
				want[Riemann], want[Thompson] = math.Hypot(want[Riemann], math.Log(ratio)), max(want[Thompson], math.Abs(math.Log(ratio)))
			}
			for _, e := range engines(t) {
				got := make([]float64, 4*d)
				check(t, must(linalg.NewWorkspace(e)).EigenBatch(ctx, got, nil, repeated(graded, 4)))
				for i, value := range values {
					nearValue(t, "an eigenvalue over its exact value", got[i]/value, 1, 2e-13)
				}
				for m, distance := range want {
					check(t, ItemDistances(ctx, got[:4], m, repeated(a, 4), repeated(b, 4), Options{Engine: e}))
					nearValue(t, m.String(), got[0], distance, 1e-12)
				}
			}
		}
	}
}
