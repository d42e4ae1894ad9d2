package leml

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/linalg"
)

func TestOnlineTakesThePapersStep(t *testing.T) {
	const d, eta = 30, 3.0
	low, labels := sampleLogs(testmat.Rand(1), 8, 2, d)
	for _, logs := range []linalg.Collection{low, densify(low)} {
		want := mat.DenseCopyOf(identity(d, 0).sym())
		typical := traceOfProduct(want, squaredDifference(low[0], low[1]))
		learner, moved := must(NewOnline(d, OnlineOptions{Eta: eta, Near: 0.8 * typical, Far: 1.2 * typical})), 0
		for _, p := range allPairs(labels) {
			square := squaredDifference(low[p.I], low[p.J])
			distance, sign := traceOfProduct(want, square), map[bool]float64{true: 1, false: -1}[p.Same]
			if got := must(learner.Update(logs.Matrix(p.I), logs.Matrix(p.J), p.Same)); !(math.Abs(got-distance) <= 1e-10*distance) {
				t.Fatalf("the squared distance is %v, want %v", got, distance)
			}
			if alpha := sign * eta / (eta + 1) * (1/distance - 1/((1-0.2*sign)*typical)); alpha < 0 {
				square.Product(want, mat.DenseCopyOf(square), want)
				square.Scale(sign*alpha/(1-sign*alpha*distance), square)
				want.Add(want, square)
				moved++
			}
		}
		if err := testmat.RelativeError(must(learner.Metric()).Q(), want); moved == 0 || !(err <= 1e-12) {
			t.Errorf("after %d steps Q has a relative error of %.2g", moved, err)
		}
	}
}

func TestOnlineLearnsToIgnoreANuisance(t *testing.T) {
	rng, learner := testmat.Rand(2), must(NewOnline(2, OnlineOptions{}))
	item := func(class int) mat.Symmetric {
		return mat.NewSymDense(2, []float64{float64(class), 0, 0, 2 * rng.NormFloat64()})
	}
	for i := range 400 {
		must(learner.Update(item(0), item(i%2), i%2 == 0))
	}
	before := must(learner.Metric()).Q()
	if !(before.At(0, 0) > 10*before.At(1, 1)) {
		t.Errorf("Q is %v", before.RawSymmetric().Data)
	}
	_, errNaN := learner.Update(item(0), mat.NewSymDense(2, []float64{math.NaN(), 0, 0, 0}), true)
	_, errDim := learner.Update(item(0), mat.NewSymDense(3, nil), true)
	if !errors.Is(errNaN, linalg.ErrNotFinite) || !errors.Is(errDim, ErrDim) || !mat.Equal(before, must(learner.Metric()).Q()) {
		t.Errorf("bad pairs gave %v and %v, or changed Q", errNaN, errDim)
	}
}
