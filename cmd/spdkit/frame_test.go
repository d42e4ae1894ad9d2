package main

import (
	"context"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/spdkit/spdkit/bench"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/spd"
)

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for _, command := range newParser(new(commandLine)).Model.Children {
		if command.Hidden {
			continue
		}
		if help := succeed(t, command.Name+" --help"); !strings.Contains(help, "    spdkit "+command.Name) {
			t.Errorf("%s has no example:\n%s", command.Name, help)
		}
		for _, example := range strings.Split(command.Detail, "\tspdkit ")[1:] {
			example, _, _ = strings.Cut(example, ">")
			if _, err := newParser(new(commandLine), kong.Writers(io.Discard, io.Discard)).Parse(strings.Fields(example)); err != nil {
				t.Errorf("%s: %v", example, err)
			}
		}
	}
}

func TestInfoAndVersion(t *testing.T) {
	info := decoded[struct {
		Version, Backend string
		Backends         []string
		Threads          int
	}](t, "info --backend go --threads 3")
	if info.Backend != "go" || info.Threads != 3 || !slices.Equal(info.Backends, kernels.Backends()) {
		t.Errorf("%+v", info)
	}
	if got := succeed(t, "--version"); got != "spdkit "+info.Version+"\n" {
		t.Errorf("--version prints %q", got)
	}
}

func TestBenchTimesTheNamedBackend(t *testing.T) {
	if testing.Short() {
		t.Skip("works on large matrices")
	}
	backend := kernels.Backends()[0]
	rows := decoded[struct{ Results []bench.QuickRow }](t, "bench --backend", backend).Results
	if len(rows) == 0 || slices.ContainsFunc(rows, func(r bench.QuickRow) bool { return r.Backend != backend || r.Work == "" || r.Seconds <= 0 }) {
		t.Errorf("%+v", rows)
	}
}

func TestListedNamesParse(t *testing.T) {
	for i, name := range strings.Split(vars()["metrics"], ", ") {
		if m, err := spd.ParseMetric(name); err != nil || int(m) != i {
			t.Errorf("%s: %v, %v", name, m, err)
		}
	}
	for i, name := range strings.Split(vars()["estimators"], ", ") {
		if e, err := spd.ParseEstimator(name); err != nil || int(e) != i {
			t.Errorf("%s: %v, %v", name, e, err)
		}
	}
}

func TestCompletion(t *testing.T) {
	for line, want := range map[string]string{
		"e":                          "eval embed eig",
		"--threads 2 pre":            "predict",
		"apply in":                   "invsqrt inv",
		"apply -o x.npy s":           "sqrt",
		"apply log ":                 "",
		"eval x --ga":                "--gallery",
		"eval x --method lem,leml-":  "lem,leml-cdl-lda lem,leml-cdl-pls lem,leml-map lem,leml-map-ridge",
		"dist --metric=log":          "--metric=logeuclid --metric=logchol",
		"dist --metric = w":          "wasserstein",
		"fit --solver =":             "exact cyclic",
		"fit --solver ":              "exact cyclic",
		"fit --labels ":              "",
		"completion --json --quiet ": "bash zsh fish",
	} {
		if got := strings.Join(strings.Fields(succeed(t, "__complete", strings.Split(line, " ")...)), " "); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	inFixtures(t)
	y := dataset.Strings("y", []string{"a", "a", "b", "b"})
	ramp := make([]float64, 48)
	for i := range ramp {
		ramp[i] = float64(i * i % 31)
	}
	save(t, "lone.npz", dataset.Numbers("X", ramp, 4, 1, 3, 4), y)
	save(t, "still.npz", dataset.Numbers("X", slices.Concat(ramp[:36], slices.Repeat([]float64{7}, 12)), 4, 3, 2, 2), y)
	save(t, "nan.npz", dataset.Numbers("X", append(ramp[:47:47], math.NaN()), 4, 3, 2, 2), y)
	save(t, "five.npz", dataset.Numbers("X", ramp, 4, 3, 2, 1, 2), y)
	save(t, "indefinite.npy", dataset.Numbers("X", []float64{2, 1, 1, 2, 1, 2, 2, 1}, 2, 2, 2))
	save(t, "many.npy", dataset.Numbers("X", slices.Repeat([]float64{0.5}, 50_000), 50_000, 1, 1))
	writeText(t, "skew.csv", "2,9\n0,2\n")
	writeText(t, "one-class.txt", strings.Repeat("cat\n", items))
	writeText(t, "named.csv", "id,p,q,r,s\ngood,2,1,1,2\nbad one,1,2,2,1\n")
	writeText(t, "singular.csv", "1,1\n1,1\n")
	huge := readArray(t, "vectors.npz", "X").Float
	huge[13*7] = 1e200
	save(t, "huge.npz", dataset.Numbers("X", huge, items, 7), dataset.Strings("y", readArray(t, "vectors.npz", "y").Text))
	succeed(t, "fit spd.npz --method mdm -o mdm.npz")
	save(t, "two.npz", dataset.Numbers("X", []float64{2, 1, 1, 2, 5, 0, 0, 1}, 2, 2, 2), dataset.Strings("y", []string{"a", "b"}))
	succeed(t, "fit two.npz --method aim -o aim.npz")
	writeText(t, "cut.npz", readText(t, "mdm.npz")[:300])

	for line, want := range map[string]string{
		"evil":                  "eval",
		"info --bogus":          "--bogus",
		"info --backend vax":    "available: ",
		"info --threads -1":     "threads",
		"info --cpuprofile a/b": "folder a does not exist",

		"eval missing.npz":                     "missing.npz: file does not exist",
		"eval five.npz":                        "at most four axes",
		"eval nan.npz":                         "NaN at index [3,2,1,1]",
		"eval lone.npz":                        "set 0 has too few samples",
		"eval still.npz":                       "set 3 has no variance",
		"eval sets.npz --labels one-class.txt": "class",
		"fit sets.npz --labels one-class.txt -o m.npz": "class",
		"eval a.csv":                     "has no labels",
		"eval spd.npz --gallery 7":       "=1+1",
		"eval spd.npz --method dcc":      "needs sets",
		"eval spd.npz --zeta 99 --eta 1": "zeta",

		// Flags and outputs are checked before the data is opened.
		"eval missing.npz --method nope":               "nope",
		"eval missing.npz --eta 0":                     "--eta 0",
		"eval missing.npz --eta NaN":                   "--eta NaN",
		"eval missing.npz --zeta -1":                   "--zeta -1",
		"eval missing.npz --tol 2":                     "--tol",
		"eval missing.npz --rank 0":                    "--rank 0",
		"eval missing.npz --scale 0":                   "--scale 0",
		"eval missing.npz --size 20":                   "--size",
		"eval missing.npz --repeats 0":                 "--repeats 0",
		"eval missing.npz --splits s --gallery 2":      "one way",
		"eval missing.npz --plot a.doc":                "a.doc",
		"fit missing.npz -o m.csv":                     ".npz",
		"fit missing.npz -o a/m.npz":                   "folder a does not exist",
		"fit missing.npz -o m.npz --method gda":        "model",
		"apply log missing.npy -o out.txt":             "out.txt",
		"apply pow missing.npy":                        "--power",
		"apply log missing.npy --power 2":              "--power",
		"eig missing.npy -o out.npy":                   "--values-only",
		"dist missing.npy --metric manhattan":          "logeuclid",
		"embed missing.npy --estimator oas --amount 1": "--amount",

		"apply log indefinite.npy -o out.npy": "indefinite.npy: matrix 1 is not positive definite",
		"apply log skew.csv":                  "not symmetric",
		"apply log sets.npz":                  "spdkit embed",
		"embed spd.npz":                       "--kind sets",
		"dist a.csv spd.npz":                  "one size",
		"dist many.npy -o out.npy":            "limit",
		"mean spd.npz --metric thompson":      "thompson",
		"tangent spd.npz --base a.csv":        "4×4",
		"predict cut.npz spd.npz":             "cut.npz",
		"predict spd.npz spd.npz":             "model",
		"predict mdm.npz a.csv":               "a.csv",
		"predict mdm.npz vectors.npz":         "vectors.npz",

		// The file and the item at fault, as the user knows them.
		"apply log named.csv":                    `named.csv: matrix "bad one" is not`,
		"apply log singular.csv":                 "singular.csv: the matrix is not",
		"eval still.npz --method lem":            "still.npz: lem: set 3 has",
		"eval huge.npz --method itml":            "huge.npz: vector 13 holds 1e+200",
		"dist two.npz named.csv":                 `spdkit: named.csv: matrix "bad one" is not`,
		"dist named.csv two.npz":                 `spdkit: named.csv: matrix "bad one" is not`,
		"dist a.csv named.csv --model aim.npz":   `spdkit: named.csv: matrix "bad one" is not`,
		"dist named.csv two.npz --model aim.npz": `spdkit: named.csv: matrix "bad one" is not`,
		"dist two.npz spd.npz --model aim.npz":   "spdkit: spd.npz: holds 18 matrices of 4×4, but the model takes those of 2×2",
		"transform mdm.npz spd.npz":              "spdkit: mdm.npz: ",
		"predict mdm.npz sets.npz":               "spdkit embed",
		"eval vectors.npz":                       "--method such as euclid",
		"fit vectors.npz -o m.npz":               "--method such as euclid",
		"tangent missing.npy --metric stein":     "wasserstein",

		"fit spd.npz -o ./spd.npz":                "would replace the input",
		"predict mdm.npz spd.npz -o mdm.npz":      "would replace the input",
		"dist spd.npz --model mdm.npz -o mdm.npz": "would replace the input",
	} {
		stdout, stderr, status := spdkit(t, line)
		if status == 0 || stdout != "" || !strings.Contains(stderr, want) || strings.Count(stderr, "\n") > 2 || strings.Contains(stderr, "internal error") {
			t.Errorf("%s: status %d, output %q, and %q does not say %q", line, status, stdout, stderr, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	inFixtures(t)
	succeed(t, "fit vectors.npz --method euclid -o v.npz")
	writeText(t, "s.csv", "0,1,2,3,4,5,6,12\n")
	writeText(t, "other.txt", strings.Repeat("cat\ndog\n", items/2))
	for line, want := range map[string]string{
		"eval spd.npz --method lem --eta 3":                 "ignoring --eta",
		"eval spd.npz --method lem --metric stein":          "ignoring --metric",
		"eval spd.npz --method lem --plain":                 "ignoring --plain",
		"eval spd.npz --eta 1 --zeta 0.1 --sweeps 3":        "ignoring --sweeps",
		"eval spd.npz --method lem,leml --eta 1 --zeta 0.1": "",
		"eval spd.npz --method lem --eta 3 --quiet":         "",
		"eval spd.npz --method mdm --metric stein":          "",
		"transform v.npz vectors.npz --log":                 "ignoring --log",
		"mean spd.npz --metric euclid --tol 0.1":            "ignoring --tol",
		"mean spd.npz --metric euclid --median --tol 0.1":   "",
		"mean spd.npz --metric stein --tol 0.1":             "",
		"tangent spd.npz --metric LogEuclid":                "",
		"help eval":                                         "",
		"eval spd.npz --method lem --splits s.csv":          "no split has a probe of the class of item 0",
		"predict v.npz vectors.npz --labels other.txt":      `does not know, such as "dog"`,
	} {
		if _, stderr, status := spdkit(t, line); status != 0 || !strings.Contains(stderr, want) || want == "" && stderr != "" {
			t.Errorf("%s: status %d, %q", line, status, stderr)
		}
	}
}

func TestFailureLeavesTheOldFile(t *testing.T) {
	inFixtures(t)
	writeText(t, "out.npz", "old")
	writeText(t, "singular.csv", "1,1\n1,1\n")
	before, err := os.ReadDir(".")
	must(t, err)
	if _, _, status := spdkit(t, "apply log singular.csv -o out.npz"); status != exitFailure {
		t.Errorf("status %d", status)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, line := range []string{"apply log spd.npz -o out.npz", "fit sets.npz -o out.npz", "eval sets.npz"} {
		var stderr strings.Builder
		if status := run(ctx, strings.Fields(line), io.Discard, &stderr); status != exitInterrupted || stderr.String() != "spdkit: interrupted\n" {
			t.Errorf("%s: status %d, %q", line, status, stderr.String())
		}
	}
	if after, _ := os.ReadDir("."); len(after) != len(before) || readText(t, "out.npz") != "old" {
		t.Errorf("the folder holds %v", after)
	}
}

func TestProfiles(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "info --cpuprofile cpu --memprofile mem")
	for _, path := range []string{"cpu", "mem"} {
		if !strings.HasPrefix(readText(t, path), "\x1f\x8b") {
			t.Errorf("%s is not a gzip file", path)
		}
	}
}

func TestBarIsDrawnAndErased(t *testing.T) {
	var screen strings.Builder
	if newBar(&screen) != nil {
		t.Error("a bar on something that is not a terminal")
	}
	b := &bar{w: &screen}
	if b.show("aim", 0, 4); !strings.Contains(screen.String(), "aim   0%") {
		t.Errorf("%q", screen.String())
	}
	if b.show("leml", 1, 4); !strings.Contains(screen.String(), "leml  25%") {
		t.Errorf("%q", screen.String())
	}
	if b.show("leml", 4, 4); !strings.HasSuffix(screen.String(), " \r") {
		t.Errorf("%q", screen.String())
	}
}

func TestDuration(t *testing.T) {
	for seconds, want := range map[float64]string{0: "0 ns", 4.56e-8: "45.6 ns", 7.9e-4: "790 µs", 0.0112: "11.2 ms", 0.9999: "1 s", 1234.4: "1234 s"} {
		if got := duration(seconds); got != want {
			t.Errorf("%v: got %q, want %q", seconds, got, want)
		}
	}
}
