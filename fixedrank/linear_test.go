package fixedrank

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/spdkit/spdkit/internal/testmat"
)

func TestLinearGradientsMatchFiniteDifferences(t *testing.T) {
	const s = 0.05
	opts := OnlineOptions{Raw: true, Step: s}
	for _, c := range []struct {
		learner interface {
			Update([]float64, float64) (float64, error)
			Weights() []float64
		}
		sigma func(float64) float64
	}{
		{must(NewLMS(6, opts)), func(t float64) float64 { return t }},
		{must(NewPerceptron(6, opts)), math.Tanh},
	} {
		rng, want := testmat.Rand(1), make([]float64, 6)
		for i := range 20 {
			x, y := testmat.Normal(rng, 6), float64(i%2*2-1)
			loss := func(w []float64) float64 { return math.Pow(c.sigma(floats.Dot(w, x))-y, 2) / 2 }
			floats.AddScaled(want, -s, fd.Gradient(nil, loss, want, &fd.Settings{Formula: fd.Central}))
			must(c.learner.Update(x, y))
		}
		closeTo(t, "weights", column(c.learner.Weights()), column(want), 1e-8)
	}
}

func TestLinearLearnersInAnyUnits(t *testing.T) {
	for _, units := range []float64{1e-9, 1, 1e9} {
		rng := testmat.Rand(2)
		w := testmat.Normal(rng, 8)
		lms, perceptron := must(NewLMS(8, OnlineOptions{})), must(NewPerceptron(8, OnlineOptions{}))
		wrong := 0
		for i := range 4000 {
			x := testmat.Normal(rng, 8)
			floats.Scale(units, x)
			y := floats.Dot(w, x)
			if i >= 3000 && must(perceptron.Predict(x))*y <= 0 {
				wrong++
			}
			must(lms.Update(x, y))
			must(perceptron.Update(x, math.Copysign(1, y)))
		}
		closeTo(t, "weights", column(lms.Weights()), column(w), 1e-9)
		closeTo(t, "prediction", scalar(must(lms.Predict(w))), scalar(floats.Dot(w, w)), 1e-9)
		if wrong > 50 {
			t.Errorf("the perceptron is wrong %d times in 1000", wrong)
		}
	}
}

func TestLinearErrors(t *testing.T) {
	rng, l := testmat.Rand(3), must(NewLMS(8, OnlineOptions{Raw: true, Step: 1}))
	var err error
	for i := 0; i < 100 && err == nil; i++ {
		_, err = l.Update(testmat.Normal(rng, 8), 1)
	}
	if !errors.Is(err, ErrDiverged) || !allFinite(l.Weights()) {
		t.Errorf("error %v, weights %v", err, l.Weights())
	}
	if _, err := must(NewPerceptron(1, OnlineOptions{})).Update([]float64{1}, 0); err == nil {
		t.Error("the label 0 is accepted")
	}
	if _, err := NewLMS(0, OnlineOptions{}); err == nil {
		t.Error("the dimension 0 is accepted")
	}
}
