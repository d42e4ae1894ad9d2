package fixedrank

import (
	"testing"

	"gonum.org/v1/gonum/mat"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// accuracy returns the part of the probes that 3 neighbours label rightly.
func accuracy(t *testing.T, m *Metric, x mat.Matrix, labels []int, probes mat.Matrix, truth []int) float64 {
	right := 0
	for i, got := range must(must(NewClassifier(t.Context(), m, x, labels, 3)).Predict(t.Context(), probes)) {
		if got == truth[i] {
			right++
		}
	}
	return float64(right) / float64(len(truth))
}
