package main

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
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

// The figures are those of pyRiemann and scikit-learn.
func TestEEGPipelines(t *testing.T) {
	if testing.Short() {
		t.Skip("works on full data sets")
	}
	t.Chdir(shareddata.Path(t, "data"))
	const mi, ssvep, p300 = "eeg/mi.npz --splits eeg/mi-splits.csv", "eeg/ssvep.npz --splits eeg/ssvep-splits.csv", "eeg/muse-p300.npz --splits eeg/muse-p300-splits.csv"
	const a01 = "bci/A01.mat --label-var Label --splits bci/A01-split.csv"
	for _, c := range []struct {
		data, steps   string
		balanced, auc float64
	}{
		{mi, "COV|mdm", 91, 0.99}, {mi, "COV|fgda|mdm", 96, 0.99}, {mi, "COV|csp(filters=6)|lda", 96, 0.99}, {mi, "COV|tangent|svm", 96, 0.99},
		{ssvep, "delay(lags=3)|COV|tangent|svm", 98.94, 0.9994}, {ssvep, "COV|tangent|svm(kernel=rbf)", 99.52, 0.9989},
		{p300, "erp|COV|mdm", 62.59, 0.6694}, {p300, "erp|COV|tangent|logistic(balanced=true)", 69.06, 0.7499},
		{p300, "xdawn(filters=2)|COV|tangent|logistic", 54.14, 0.7360},
		{"eeg/muse-p300.npz --groups session", "erp|COV|recenter|tangent|logistic", math.NaN(), 0.7313},
		{a01, "fgda|mdm", 80.21, 0}, {a01, "csp(filters=6)|lda", 81.94, 0}, {a01, "tangent|svm", 76.39, 0}, {a01, "tangent|logistic(c=0.1)", 82.29, 0},
	} {
		r := decoded[merits](t, "eval "+c.data+" --pipeline", strings.Replace(c.steps, "COV", "cov(estimator=oas)", 1)).Results[0]
		if math.Abs(r.Balanced-c.balanced) > 0.4 || !(math.Abs(r.AUC-c.auc) <= 0.002) {
			t.Errorf("%s, %s: %v and %v, want %v and %v", c.data, c.steps, r.Balanced, r.AUC, c.balanced, c.auc)
		}
	}
}
