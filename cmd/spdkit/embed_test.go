package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/internal/testmat"
)

// loudTrials returns trials of four channels, of which the last two have a gain that depends on the trial.
func loudTrials(count, samples int, gain func(trial int) float64) []float64 {
	values := testmat.Normal(testmat.Rand(3), count*samples*4)
	for i := range values {
		if i%4 >= 2 {
			values[i] *= gain(i / (4 * samples))
		}
	}
	return values
}

func saysStandardised(t *testing.T, command string) bool {
	t.Helper()
	_, stderr, status := spdkit(t, command)
	if status != 0 {
		t.Fatalf("%s: %s", command, stderr)
	}
	return strings.Contains(stderr, unlikeUnits)
}

func TestTheCommandSaysWhenItStandardises(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, gain := range []float64{5e3, 2e4} {
		save(t, "x.npz", dataset.Numbers("X", loudTrials(12, 60, func(int) float64 { return gain }), 12, 60, 4),
			dataset.Strings("y", slices.Repeat([]string{"a", "b"}, 6)))
		for command, want := range map[string]bool{
			"embed x.npz --plain":                                      true,
			"embed x.npz --plain --one-unit":                           false,
			"embed x.npz --plain --estimator sample":                   false,
			"embed x.npz --plain --estimator oas":                      gain > 1e4,
			"mean x.npz --plain --estimator ledoit-wolf":               gain > 1e4,
			"eval x.npz --method mdm --estimator shrinkage":            gain > 1e4,
			"eval x.npz --pipeline cov(estimator=oas)|mdm":             gain > 1e4,
			"fit x.npz -o m.npz --pipeline cov|mdm":                    true,
			"fit x.npz -o m.npz --pipeline cov(units=one)|mdm":         false,
			"fit x.npz -o m.npz --pipeline cov(estimator=sample)|mdm":  false,
			"fit x.npz -o m.npz --pipeline erp|cov(estimator=oas)|mdm": gain > 1e4,
		} {
			if got := saysStandardised(t, command); got != want {
				t.Errorf("%s at a gain of %g: the note is %v", command, gain, got)
			}
		}
	}
}

func TestSetsAreEmbeddedAsWhatTheyAreComparedWith(t *testing.T) {
	t.Chdir(t.TempDir())
	values := loudTrials(12, 60, func(trial int) float64 { return max(1, 100*float64(trial-9)) })
	save(t, "all.npy", dataset.Numbers("X", values, 12, 60, 4))
	save(t, "pops.npy", dataset.Numbers("X", values[10*240:], 2, 60, 4))
	near(t, "distances", decoded[written](t, "dist pops.npy all.npy --plain").Values, decoded[written](t, "dist all.npy --plain").Values[10*12:], 1e-10)
	z := func(files string) []float64 { return decoded[struct{ Z []float64 }](t, "potato --plain "+files).Z }
	near(t, "z-scores", z("pops.npy --train all.npy"), z("all.npy")[10:], 1e-10)
}

// A file of 64 MB stays on the disk. Just over or under half of its trials have a gap, at its start or its end.
func TestUnitsOfAFileInPartsComeFromAllItsSets(t *testing.T) {
	if testing.Short() {
		t.Skip("writes large files")
	}
	t.Chdir(t.TempDir())
	const count, samples = 4201, 500
	for _, c := range []struct{ lo, hi int }{{0, 2101}, {2100, count}, {0, 2100}, {2101, count}} {
		save(t, "x.npy", dataset.Numbers("X", loudTrials(count, samples, func(trial int) float64 {
			if trial >= c.lo && trial < c.hi {
				return 1e6
			}
			return 1
		}), count, samples, 4))
		if got := saysStandardised(t, "embed x.npy --plain --estimator oas -o out.npy"); got != (c.hi-c.lo > count/2) {
			t.Errorf("with a gap in trials %v, the note is %v", c, got)
		}
	}
}
