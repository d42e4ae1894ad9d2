package main

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/spdkit/spdkit/internal/shareddata"
)

// The accuracies come from NumPy and pyRiemann. Where splits are drawn, theirs
// differ from ours, and the tolerance is about three standard errors.
func TestResearchDataNeedsOnlyFlags(t *testing.T) {
	if testing.Short() {
		t.Skip("works on full data sets")
	}
	t.Chdir(shareddata.Path(t, "data"))
	for _, c := range []struct {
		line      string
		want, tol float64
	}{
		{"eth80/eth80.npz --splits eth80/splits.csv --method lem", 89.75, 1e-9},
		{"virus --size 20x20 --gallery 3 --repeats 100 --method lem", 24.5, 2},
		{"bci/A01.mat --label-var Label --splits bci/A01-split.csv --method mdm", 80.90, 0.01},
		{"vectors/arcene.mat --splits vectors/arcene-splits.csv --method euclid", 82.3, 1e-9},
		{"connectomes/train_FNC.csv --labels connectomes/train_labels.csv --gallery 30 --repeats 100 --method lem", 65.6, 3},
	} {
		if got := decoded[scores](t, "eval "+c.line).Results[0].Accuracy; !(math.Abs(got-c.want) <= c.tol) {
			t.Errorf("%s: %v, want %v", c.line, got, c.want)
		}
	}
}

func TestMATLABCellsGiveTheSameDistances(t *testing.T) {
	if testing.Short() {
		t.Skip("works on full data sets")
	}
	labels, text := filepath.Join(t.TempDir(), "labels.txt"), ""
	for i := range 40 {
		text += fmt.Sprintln(i / 5)
	}
	writeText(t, labels, text)
	t.Chdir(shareddata.Path(t, "data/eth80"))
	const cells = " cells-v5.mat --var ETH_train --size 20x20"
	if r := decoded[scores](t, "eval --method lem"+cells+" --labels", labels).Results[0]; !(r.Accuracy >= 60) {
		t.Errorf("accuracy %v", r.Accuracy)
	}
	all := slices.Sorted(slices.Values(decoded[written](t, "dist --metric logeuclid eth80.npz").Values))
	for _, d := range decoded[written](t, "dist --metric logeuclid"+cells).Values {
		if i, _ := slices.BinarySearch(all, d-1e-10); i == len(all) || !(all[i] <= d+1e-10) {
			t.Fatalf("the array has no distance of %v", d)
		}
	}
}
