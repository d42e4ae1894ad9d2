package spd

import (
	"errors"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/linalg"
)

func TestMeansOfPartsAreThoseOfTheWhole(t *testing.T) {
	rng, x := testmat.Rand(1), linalg.MakeBatch(50, 4)
	for i := range x.Len() {
		x.At(i).CopySym(testmat.SPD(rng, 4))
	}
	parts := func(yield func(linalg.Collection, error) bool) {
		_ = yield(x.Range(0, 1), nil) && yield(x.Range(1, 20), nil) && yield(x.Range(20, 50), nil)
	}
	for _, m := range Metrics() {
		var got, want [2]mat.SymDense
		var errs [4]error
		_, errs[0] = Mean(t.Context(), &want[0], m, x, MeanOptions{})
		_, errs[1] = Median(t.Context(), &want[1], m, x, MeanOptions{})
		_, errs[2] = MeanOfParts(t.Context(), &got[0], m, parts, MeanOptions{})
		_, errs[3] = MedianOfParts(t.Context(), &got[1], m, parts, MeanOptions{})
		for i := range got {
			if (errs[i] == nil) != (errs[i+2] == nil) || errs[i] == nil && !mat.EqualApprox(&got[i], &want[i], 1e-8) {
				t.Errorf("%v, %d: %v, %v", m, i, errs[i], errs[i+2])
			}
		}
	}
	x.At(30).SetSym(0, 0, -1)
	_, err := MeanOfParts(t.Context(), &mat.SymDense{}, Riemann, parts, MeanOptions{})
	if bad, ok := errors.AsType[*linalg.MatrixError](err); !ok || bad.Index != 30 {
		t.Errorf("got %v", err)
	}
}

func TestPassesGiveTheMeanOfTheWhole(t *testing.T) {
	rng, x := testmat.Rand(2), linalg.MakeBatch(40, 5)
	for i := range x.Len() {
		x.At(i).CopySym(testmat.SPD(rng, 5))
	}
	for _, m := range slices.DeleteFunc(Metrics(), func(m Metric) bool { return !m.HasMean() }) {
		var got, want mat.SymDense
		var earlier [][]float64
		for got.IsEmpty() {
			var average []float64
			for _, part := range []linalg.Collection{x.Range(0, 7), x.Range(7, 40)} {
				own, err := MeanPass(t.Context(), &got, m, part, earlier, MeanOptions{})
				if average == nil {
					average = make([]float64, len(own))
				}
				if floats.AddScaled(average, float64(part.Len())/40, own); err != nil {
					t.Fatal(m, err)
				}
			}
			earlier = append(earlier, average)
		}
		if _, err := Mean(t.Context(), &want, m, x, MeanOptions{}); err != nil || !mat.EqualApprox(&got, &want, 1e-8) {
			t.Errorf("%v after %d passes: %v", m, len(earlier), err)
		}
	}
}
