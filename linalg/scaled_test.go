package linalg

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestReweighted(t *testing.T) {
	low, err := NewLowRank(1, []float64{2}, mat.NewDense(1, 2, []float64{0.6, 0.8}))
	if err != nil {
		t.Fatal(err)
	}
	got, err := low.Reweighted(3, []float64{25})
	if err != nil || !mat.EqualApprox(got, mat.NewDense(2, 2, []float64{12, 12, 12, 19}), 1e-14) {
		t.Errorf("got %v, %v", got, err)
	}
	if scalar, weights, _ := low.Parts(); scalar != 1 || weights[0] != 2 {
		t.Error("the original changed")
	}
	if _, err := low.Reweighted(3, []float64{math.Inf(1)}); !errors.Is(err, ErrNotFinite) {
		t.Errorf("an infinite weight: %v", err)
	}
}
