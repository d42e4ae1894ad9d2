package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/internal/format/npy"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/testmat"
)

func TestEveryRunSaysHowItRead(t *testing.T) {
	inFixtures(t)
	var stdout, stderr strings.Builder
	const want = "sets.npz: 18 sets of 6×6 images; array X; divided by 255"
	if run(t.Context(), strings.Fields("dist sets.npz --json"), &stdout, &stderr); stderr.String() != "read "+want+"\n" {
		t.Errorf("standard error has %q", stderr.String())
	}
	if got := decoded[struct{ Input string }](t, "dist sets.npz").Input; got != want {
		t.Errorf("input is %q", got)
	}
}

func TestAModelMatchesColumnsByName(t *testing.T) {
	t.Chdir(t.TempDir())
	writeText(t, "train.csv", "u,v,label\n0.5,9,a\n9,0.5,b\n")
	writeText(t, "turned.csv", "V,extra,u\n9,7.5,0.5\n")
	writeText(t, "other.csv", "u,w\n0.5,9\n")
	succeed(t, "fit train.csv --method euclid -o m.npz")
	if got := decoded[predictions](t, "predict m.npz turned.csv").Predictions[0]; got.Label != "a" || got.Scores[0] != 0 {
		t.Errorf("got %+v", got)
	}
	refused(t, `column named "v"`, "predict m.npz other.csv")

	writeText(t, "a.csv", ",p,q\np,2,1\nq,1,5\n")
	writeText(t, "b.csv", ",q,p\np,1,2\nq,5,1\n")
	writeText(t, "c.csv", ",q,p\nq,5,1\np,1,2\n")
	for _, name := range []string{"b.csv", "c.csv"} {
		if got := decoded[written](t, "dist a.csv", name).Values[0]; got != 0 {
			t.Errorf("%s is at %v", name, got)
		}
	}
}

func TestAModelKeepsWhereSamplesLie(t *testing.T) {
	t.Chdir(t.TempDir())
	values := testmat.Normal(testmat.Rand(1), 12*3*40)
	for i := range 6 {
		floats.Scale(5, values[2*i*120:][:40])
	}
	y := dataset.Strings("y", slices.Repeat([]string{"loud", "calm"}, 6))
	save(t, "mne.npz", dataset.Numbers("X", values, 12, 3, 40), y)
	refused(t, "--samples columns", "fit mne.npz --plain --method mdm -o m.npz")
	succeed(t, "fit mne.npz --plain --method mdm --samples columns -o m.npz")
	if got := *decoded[predictions](t, "predict m.npz mne.npz").Accuracy; got != 100 {
		t.Errorf("accuracy %v", got)
	}
	near(t, "variance", decoded[written](t, "embed mne.npz --plain --estimator sample --samples columns").Values[:1], []float64{stat.Variance(values[:40], nil)}, 1e-12)
}

func TestLeadingAxesAreKept(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "bands.npy", dataset.Numbers("X", slices.Repeat([]float64{2, 1, 1, 2}, 6), 3, 2, 2, 2))
	save(t, "volume.npy", dataset.Numbers("X", slices.Repeat([]float64{4.5, 1, 3, 2, 0, 5}, 12), 2, 3, 2, 6))
	for line, want := range map[string][]int{
		"apply log bands.npy -o out.mat": {3, 2, 2, 2}, "eig bands.npy --values-only": {3, 2, 2}, "mean bands.npy --kind spd": {2, 2},
		"apply inv volume.npy --triangle lower": {2, 3, 2, 3, 3},
	} {
		if got := decoded[written](t, line).Shape; !slices.Equal(got, want) {
			t.Errorf("%s: %v", line, got)
		}
	}
	near(t, "lower", decoded[written](t, "mean volume.npy --triangle lower").Values, []float64{4.5, 1, 2, 1, 3, 0, 2, 0, 5}, 1e-12)
	refused(t, "symmetric 2×2 matrices over 2 leading axes", "mean bands.npy")
	refused(t, "--triangle lower", "mean volume.npy")
	writeText(t, "scan.nii.gz", "x")
	refused(t, "nibabel", "mean scan.nii.gz")
}

// A file beyond 64 MB stays on the disk. This one is copies of a small one, but for one bad matrix.
func TestLargeFilesGiveTheResultsOfSmallOnes(t *testing.T) {
	if testing.Short() {
		t.Skip("writes files of 70 MB")
	}
	inFixtures(t)
	const copies, bad = 30_000, 400_000
	values := slices.Repeat(readArray(t, "spd.npz", "X").Float, copies)
	save(t, "many.npy", dataset.Numbers("X", values, items*copies, 4, 4))
	succeed(t, "fit spd.npz --method mdm -o m.npz")
	last := func(name string, n int) []float64 {
		all := readArray(t, "out.npz", name).Float
		return all[len(all)-n:]
	}
	for line, name := range map[string]string{"apply log": "X", "tangent": "X", "mean --metric logchol": "X", "eig": "values", "predict m.npz": "scores"} {
		succeed(t, line+" spd.npz -o out.npz")
		want := readArray(t, "out.npz", name).Float
		succeed(t, line+" many.npy -o out.npz")
		near(t, line, last(name, len(want)), want, 1e-8)
	}
	values[bad*16] = -1
	save(t, "many.npy", dataset.Numbers("X", values, items*copies, 4, 4))
	for _, line := range []string{"apply log", "mean", "predict m.npz"} {
		refused(t, "matrix 400000 is not positive", line+" many.npy -o none.csv")
	}
	if _, err := os.Stat("none.csv"); err == nil {
		t.Error("a failed run left its output")
	}
}

func TestTilesGiveTheWholeTable(t *testing.T) {
	inFixtures(t)
	defer func(usual int) { tileSide = usual }(tileSide)
	tileSide = 5
	succeed(t, "fit spd.npz --eta 1 --zeta 0.1 -o m.npz")
	for _, line := range []string{"dist spd.npz", "dist sets.npz sets.npz --metric logeuclid", "dist spd.npz --metric kl", "dist spd.npz --model m.npz"} {
		succeed(t, line+" -o d.npy")
		file := strings.NewReader(readText(t, "d.npy"))
		got, err := npy.Read(file, file.Size())
		must(t, err)
		near(t, line, got.Floats(), decoded[written](t, line).Values, 1e-7)
	}
}

func TestWorkThatCannotFitIsRefused(t *testing.T) {
	if room, _ := memory.Room(); room > 2e11 {
		t.Skip("this machine has room for it")
	}
	t.Chdir(t.TempDir())
	pixels := testmat.Normal(testmat.Rand(1), 120*2*128*128)
	save(t, "wide.npz", dataset.Numbers("X", pixels, 120, 2, 128, 128), dataset.Strings("y", slices.Repeat([]string{"a", "b"}, 60)))
	// Without a ridge there is no low-rank form.
	refused(t, "16384×16384 matrices needs about", "fit wide.npz --pipeline cov(estimator=sample)|knn(metric=euclid) -o m.npz")
}

func TestNamesCannotCommandATerminal(t *testing.T) {
	t.Chdir(t.TempDir())
	const name = "\x1b[2J\u009b\u202ex"
	writeText(t, "a.csv", strings.ReplaceAll("id,u,@ id,label\n@,0.5,1,@\nb,1.5,2,@\nc,7.5,3,y\nd,8.5,4,y\n", "@", name))
	for _, line := range []string{
		"fit a.csv --method euclid -o m.npz", "predict m.npz a.csv", "eval a.csv --method euclid", "eval a.csv --method euclid --gallery 3",
		"dist a.csv --model m.npz --top 1", "mean a.csv --drop none",
	} {
		for _, flag := range []string{"", " --json"} {
			var shown strings.Builder
			run(t.Context(), strings.Fields(line+flag), &shown, &shown)
			if strings.ContainsAny(shown.String(), "\x1b\u009b\u202e") || !strings.Contains(shown.String(), `\u009b`) {
				t.Errorf("%s%s: %q", line, flag, shown.String())
			}
		}
	}
	succeed(t, "predict m.npz a.csv -o p.csv")
	if got := decoded[predictions](t, "predict m.npz a.csv").Classes[0]; got != name || !strings.Contains(readText(t, "p.csv"), name) {
		t.Errorf("JSON has %q, and the file %q", got, readText(t, "p.csv"))
	}
}

func TestTooManyClassesAreRefused(t *testing.T) {
	if room, _ := memory.Room(); room > 2e11 {
		t.Skip("this machine has room for it")
	}
	t.Chdir(t.TempDir())
	const n = 300_000
	labels := make([]float64, n)
	for i := range labels {
		labels[i] = float64(i / 2)
	}
	save(t, "many.npz", dataset.Numbers("X", testmat.Normal(testmat.Rand(1), 2*n), n, 2), dataset.Numbers("y", labels, n))
	refused(t, "150000 classes needs about", "fit many.npz --pipeline logistic -o m.npz")
	refused(t, "150000 classes needs about", "eval many.npz --method euclid --repeats 1")
}
