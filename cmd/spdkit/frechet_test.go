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

func TestFrechetTakesNoCovarianceForSamples(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "stats.npz", dataset.Numbers("mu", []float64{3, 4}, 2), dataset.Numbers("sigma", []float64{2, 1, 1, 3}, 2, 2))
	save(t, "square.npy", dataset.Numbers("X", []float64{2, 1, 0, 3}, 2, 2))
	refused(t, "stats.npz: holds a symmetric matrix", "frechet square.npy stats.npz")
	succeed(t, "frechet square.npy square.npy")
	succeed(t, "frechet square.npy stats.npz --kind vectors")
}

func TestTwoTablesAreNotPairedAgainstTheirHeadings(t *testing.T) {
	t.Chdir(t.TempDir())
	writeText(t, "a.csv", "u,v\n0.5,9\n1.5,7\n4,8\n")
	writeText(t, "turned.csv", "v,u\n9,0.5\n7,1.5\n8,4\n")
	writeText(t, "renamed.csv", "u,w\n0.5,9\n1.5,7\n4,8\n")
	writeText(t, "both.csv", "w,u\n9,0.5\n7,1.5\n8,4\n")
	for _, name := range []string{"turned.csv", "renamed.csv"} {
		if got := decoded[map[string]any](t, "frechet a.csv", name)["squared_distance"].(float64); !(got < 1e-13) {
			t.Errorf("%s is at %v", name, got)
		}
	}
	refused(t, `has "u" in another place`, "frechet a.csv both.csv")
	writeText(t, "m.csv", ",p,q\np,2,1\nq,1,5\n")
	writeText(t, "n.csv", ",r,p\nr,5,1\np,1,2\n")
	refused(t, `has "p" in another place`, "dist m.csv n.csv")
}
