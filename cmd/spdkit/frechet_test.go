package main

import (
	"math"
	"strings"
	"testing"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
)

func TestFrechetDistanceOfTwoFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	// The means are (0, 0) and (3, 4), and the covariances diag(2, 8)/3 and 4 times that.
	save(t, "x.npy", dataset.Numbers("X", []float64{1, 0, -1, 0, 0, 2, 0, -2}, 4, 2))
	save(t, "y.csv", dataset.Numbers("X", []float64{5, 4, 1, 4, 3, 8, 3, 0}, 4, 2))
	save(t, "wide.npy", dataset.Numbers("X", []float64{1, 2, 3, 4, 5, 7}, 2, 3))
	if got := decoded[map[string]any](t, "frechet x.npy y.csv")["squared_distance"].(float64); !(math.Abs(got-25-10.0/3) < 1e-13) {
		t.Errorf("got %v, want 25 + 10/3", got)
	}
	var out, messages strings.Builder
	if run(t.Context(), []string{"frechet", "x.npy", "wide.npy"}, &out, &messages) != exitFailure || !strings.Contains(messages.String(), "set wide.npy has the wrong number of features") {
		t.Errorf("unlike features: %s", &messages)
	}
}
