package neighbors

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/partition"
)

func TestVotesScoresAndTies(t *testing.T) {
	labels := []int{5, 5, 2, 2, 9}
	distances := mat.NewDense(3, 5, []float64{
		2, 3, 4, 5, 1,
		3, 4, 2, 5, 9,
		1, 1, 1, 1, 1,
	})
	firstScores := map[int][]float64{1: {-4, -2, -1}, 4: {0.25, 0.5, 0.25}}
	for k, want := range map[int][]int{1: {9, 2, 5}, 2: {9, 2, 5}, 3: {5, 5, 5}, 4: {5, 2, 5}, 5: {5, 2, 5}} {
		rule, _ := New(labels, k)
		scores := mat.NewDense(3, 3, nil)
		got, err := rule.Predict(t.Context(), scores, 3, func(dst *mat.Dense, _, _ int) error { dst.Copy(distances); return nil })
		if err != nil || !slices.Equal(got, want) || firstScores[k] != nil && !slices.Equal(scores.RawRowView(0), firstScores[k]) {
			t.Errorf("k = %d: got %v and %v, want %v", k, got, scores.RawRowView(0), want)
		}
		// Listed items may come in any order.
		if got := rule.Decide(make([]float64, 3), []int{4, 3, 2, 1, 0}, distances.RawRowView(2)); got != want[2] {
			t.Errorf("k = %d: got %d from a list", k, got)
		}
	}
}

func TestPredictGoesByBlocks(t *testing.T) {
	rule, _ := New(partition.Range(0, mostDistances/2), 1)
	got, _ := rule.Predict(t.Context(), nil, 3, func(dst *mat.Dense, lo, hi int) error {
		for i := lo; i < hi; i++ {
			dst.Set(i-lo, 10*i, -1)
		}
		return nil
	})
	if !slices.Equal(got, []int{0, 10, 20}) {
		t.Errorf("got %v", got)
	}
}
