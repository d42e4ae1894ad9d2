package spd

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/spdkit/spdkit/linalg"
)

// Multiplying all matrices by c multiplies a point by c, a distance by cᵖ for the metric's
// degree p, and the gradient of its square by c²ᵖ⁻¹.
func TestItemsInAnyCommonUnit(t *testing.T) {
	degrees := map[Metric]float64{Riemann: 0, LogEuclid: 0, Stein: 0, Wasserstein: 0.5, Euclid: 1, Harmonic: -1}
	orders := []int{2, 3, 7, 22, 70}
	if testing.Short() {
		orders = orders[1:3]
	}
	for _, e := range engines(t) {
		for _, d := range orders {
			for m, degree := range degrees {
				const n = 5
				results := func(c float64) [][]float64 {
					a, b, opts := mapped(randomBatch(1, n, d), times(c)), mapped(randomBatch(2, n, d), times(c)), Options{Engine: e}
					squares, gradient, points, means := make([]float64, n), like(a), like(a), linalg.MakeBatch(2, d)
					check(t, SqDistanceGradients(t.Context(), squares, gradient, nil, m, a, b, opts))
					if m != Stein {
						check(t, Geodesics(t.Context(), points, m, a, b, []float64{0.3}, opts))
					}
					check(t, Means(t.Context(), means, m, a, [][]int{{0, 1, 2}, {3, 4}}, nil, MeanOptions{Engine: e}))
					floats.Scale(math.Pow(c, -2*degree), squares)
					floats.Scale(math.Pow(c, 1-2*degree), gradient.Data())
					floats.Scale(1/c, points.Data())
					floats.Scale(1/c, means.Data())
					return [][]float64{squares, gradient.Data(), points.Data(), means.Data()}
				}
				want := results(1)
				for _, c := range []float64{1e-90, 1e-24, 1e12, 1e90} {
					for k, got := range results(c) {
						if gap := floats.Distance(got, want[k], 2); !(gap <= 1e-9*floats.Norm(want[k], 2)) {
							t.Errorf("%v at order %d, times %g: result %d moved by %g", m, d, c, k, gap)
						}
					}
				}
			}
		}
	}
}
