package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/internal/testmat"
)

// writeNPY writes little-endian values as NumPy would.
func writeNPY(t *testing.T, path, descr, shape string, values any) {
	t.Helper()
	header := fmt.Sprintf("%-117s\n", "{'descr': '"+descr+"', 'fortran_order': False, 'shape': ("+shape+"), }")
	file, err := binary.Append([]byte("\x93NUMPY\x01\x00\x76\x00"+header), binary.LittleEndian, values)
	must(t, err)
	must(t, os.WriteFile(path, file, 0o600))
}

// says runs a command line, and checks its status and words on standard error.
func says(t *testing.T, line string, status int, words ...string) (stderr string) {
	t.Helper()
	_, stderr, got := spdkit(t, line)
	if got != status || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(stderr, word) }) {
		t.Errorf("%s: status %d and %q; want %d and %q", line, got, stderr, status, words)
	}
	return stderr
}

func TestKeepGoing(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "good.npy", dataset.Numbers("X", []float64{2, 1, 1, 2, 5, 0, 0, 1, 3, 1, 1, 1}, 3, 2, 2))
	save(t, "x.npy", dataset.Numbers("X", []float64{0, 0, 0, 0, 2, 1, 1, 2, 1, 0, math.NaN(), 1, 5, 0, 0, 1, 2, 1, -1, 2, 3, 1, 1, 1}, 6, 2, 2))
	for command, failed := range map[string][]int{"apply log": {0, 2, 4}, "tangent": {0, 2, 4}, "eig --values-only": {2, 4}} {
		if command != "tangent" { // which stops at the first step that fails
			says(t, command+" x.npy -o out.npy", exitFailure, fmt.Sprintf("(%d failed: ", len(failed)), "2, 4)", "--keep-going")
		}
		if _, err := os.Stat("out.npy"); err == nil {
			t.Fatal("a failed command wrote its output")
		}
		says(t, command+" x.npy --keep-going", 0, "warning", fmt.Sprintf("%d of 6", len(failed)))
		got := decoded[struct {
			Values []*float64
			Failed []int
		}](t, command+" x.npy --keep-going")
		want := decoded[written](t, command+" good.npy").Values
		size := len(want) / 3
		for i, value := range got.Values {
			if item := i / size; (value == nil) != slices.Contains(failed, item) || !slices.Equal(got.Failed, failed) {
				t.Fatalf("%s: value %d is %v, and %v failed", command, i, value, got.Failed)
			} else if item%2 == 1 && !(math.Abs(*value-want[item/2*size+i%size]) <= 1e-12) {
				t.Errorf("%s: value %d is %v", command, i, *value)
			}
		}
	}
	says(t, "tangent x.npy", exitFailure, "(3 failed: 0, 2, 4)")
	says(t, "mean x.npy", exitFailure, "matrix 0 is not positive", "(3 failed: 0, 2, 4)")
}

func TestFloat32IsJudgedAsFloat32(t *testing.T) {
	t.Chdir(t.TempDir())
	rng := testmat.Rand(1)
	var values []float32
	for range 20 {
		for _, v := range testmat.AverageReferenced(rng, 6, testmat.Float32).RawSymmetric().Data {
			values = append(values, float32(v))
		}
	}
	writeNPY(t, "x.npy", "<f4", "20, 6, 6", values)
	for _, line := range []string{"dist", "dist --metric logchol", "dist --metric logeuclid", "mean", "apply inv", "tangent"} {
		says(t, line+" x.npy", exitFailure, "singular in float32", "20 failed")
	}
	for _, line := range []string{"apply sqrt", "dist --metric wasserstein", "mean --metric euclid", "tangent --metric euclid"} {
		succeed(t, line+" x.npy")
	}
}

func TestAdvice(t *testing.T) {
	inFixtures(t)
	writeText(t, "asymmetric.csv", "1e7,0,0\n0,1,0.9\n0,-0.9,1\n")
	writeNPY(t, "hermitian.npy", "<c16", "1, 1", []complex128{1})
	says(t, "tangent a.csv", exitFailure, "--base")
	says(t, "apply log asymmetric.csv", exitFailure, "not symmetric")
	if message := says(t, "dist hermitian.npy", exitFailure, "complex"); strings.Contains(message, "real part") {
		t.Error(message)
	}
}

func TestRepair(t *testing.T) {
	t.Chdir(t.TempDir())
	writeText(t, "a.csv", "1,2\n2,1\n")
	says(t, "apply sqrt a.csv", exitFailure, "spdkit repair")
	near(t, "definite", decoded[written](t, "repair a.csv").Values, []float64{1.5, 1.5, 1.5, 1.5}, 1e-7)
	near(t, "correlation", decoded[written](t, "repair a.csv --correlation --floor 0.1").Values, []float64{1, 0.9, 0.9, 1}, 1e-12)
	succeed(t, "repair a.csv -o b.csv")
	succeed(t, "apply log b.csv")
}

func TestTrialsInUnlikeUnits(t *testing.T) {
	t.Chdir(t.TempDir())
	values, labels := testmat.Normal(testmat.Rand(2), 24*80*4), slices.Repeat([]string{"a", "b"}, 12)
	for i := range values {
		values[i] *= []float64{1e-5, 1e-13, 1e-5, 1e-13 * float64(1+2*(i/320%2))}[i%4]
	}
	save(t, "x.npz", dataset.Numbers("X", values, 24, 80, 4), dataset.Strings("y", labels))
	accuracy := func(flags string) float64 {
		return decoded[scores](t, "eval x.npz --method mdm "+flags).Results[0].Accuracy
	}
	for _, flags := range []string{"", "--plain", "--plain --estimator oas", "--plain --estimator ledoit-wolf", "--plain --estimator sample"} {
		if got := accuracy(flags); got != 100 {
			t.Errorf("%q: %v%%", flags, got)
		}
	}
	if got := accuracy("--plain --one-unit"); !(got < 80) {
		t.Errorf("in one unit: %v%%", got)
	}
	succeed(t, "fit x.npz --method mdm -o m.npz")
	if got := decoded[struct{ Accuracy float64 }](t, "predict m.npz x.npz").Accuracy; got != 100 {
		t.Errorf("a saved model: %v%%", got)
	}
}
