package main

import (
	"encoding/json"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/npy"
	"github.com/spdkit/spdkit/internal/synth"
	"github.com/spdkit/spdkit/internal/testmat"
)

// spdkit runs a command line, split at spaces, with the words in more after it.
func spdkit(t *testing.T, line string, more ...string) (stdout, stderr string, status int) {
	var out, errs strings.Builder
	status = run(t.Context(), append(strings.Fields(line), more...), &out, &errs)
	return out.String(), readingLine.ReplaceAllString(errs.String(), ""), status
}

// readingLine says how a file was read. TestEveryRunSaysHowItRead checks it.
var readingLine = regexp.MustCompile(`(?m)^read .*\n`)

// succeed returns the standard output of a command line that must work.
func succeed(t *testing.T, line string, more ...string) string {
	t.Helper()
	stdout, stderr, status := spdkit(t, line, more...)
	if status != 0 {
		t.Fatalf("%s: status %d: %s", line, status, stderr)
	}
	return stdout
}

// decoded returns the JSON result of a command line that must work.
func decoded[T any](t *testing.T, line string, more ...string) (result T) {
	t.Helper()
	if err := json.Unmarshal([]byte(succeed(t, "--json "+line, more...)), &result); err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return result
}

// scores holds the keys that scripts read from eval and verify.
type scores struct {
	Results []struct {
		Method                  string
		Accuracy, Std, AUC, EER float64
		Splits                  []float64
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeText(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func readText(t *testing.T, path string) string {
	t.Helper()
	raw, err := os.ReadFile(path)
	must(t, err)
	return string(raw)
}

func save(t *testing.T, path string, arrays ...dataset.Output) {
	t.Helper()
	must(t, dataset.Save(t.Context(), path, arrays...))
}

// readArray returns one array of a .npz file.
func readArray(t *testing.T, path, name string) *array.Array {
	t.Helper()
	r := strings.NewReader(readText(t, path))
	archive, err := npy.OpenArchive(r, r.Size())
	must(t, err)
	a, err := archive.Read(name)
	must(t, err)
	return a
}

// near fails unless got matches want to tol times want's largest entry.
func near(t *testing.T, what string, got, want []float64, tol float64) {
	t.Helper()
	tol *= max(slices.Max(want), -slices.Min(want))
	if !slices.EqualFunc(got, want, func(g, w float64) bool { return math.Abs(g-w) <= tol }) {
		t.Errorf("%s: got %d values from %v, want %d from %v", what, len(got), got[:min(len(got), 9)], len(want), want[:min(len(want), 9)])
	}
}

// The classes of the generated files. A spreadsheet would run the first.
var classNames = []string{"=1+1", "cat", "émeu"}

const (
	perClass = 6
	items    = 3 * perClass
)

// inFixtures moves the test to a new folder with labelled data of each kind, in
// classes that lie well apart, and with two matrices and some pairs.
func inFixtures(t *testing.T) {
	t.Chdir(t.TempDir())
	rng := testmat.Rand(1)
	sets := synth.New(synth.Config{Classes: 3, SetsPerClass: perClass, Images: 12, Height: 6, Width: 6})
	var labels []string
	var pixels, matrices, vectors []float64
	pairs := "a,b,same,fold\n"
	for i := range items {
		class := sets.Label(i)
		labels = append(labels, classNames[class])
		for k, v := range sets.Set(nil, i) {
			if k%3 == class && k/36%2 == 0 { // Each class has stripes that flash.
				v = 1
			}
			pixels = append(pixels, math.Round(255*v))
		}
		m, v := testmat.SPD(rng, 4).RawSymmetric().Data, testmat.Normal(rng, 7)
		m[5*class] += 200
		v[class] += 20
		matrices, vectors = append(matrices, m...), append(vectors, v...)
		a, fold := strconv.Itoa(i), strconv.Itoa(i%2)
		pairs += a + "," + strconv.Itoa(class*perClass+(i+2)%perClass) + ",1," + fold + "\n"
		pairs += a + "," + strconv.Itoa((i+perClass)%items) + ",0," + fold + "\n"
	}
	y := dataset.Strings("y", labels)
	save(t, "sets.npz", dataset.Numbers("X", pixels, items, 12, 6, 6), y)
	save(t, "spd.npz", dataset.Numbers("X", matrices, items, 4, 4), y)
	save(t, "vectors.npz", dataset.Numbers("X", vectors, items, 7), y)
	writeText(t, "pairs.csv", pairs)
	writeText(t, "a.csv", "2,1\n1,2\n")
	writeText(t, "b.csv", "5,0\n0,1\n")
}
