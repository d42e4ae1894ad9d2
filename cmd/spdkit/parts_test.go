package main

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
)

// Copies of a file are enough items for three parts, which start within a copy.
const copies = 3*leastPart/items + 1

func TestPartsGiveTheResultsOfTheWhole(t *testing.T) {
	inFixtures(t)
	for file, method := range map[string]string{"sets.npz": "leml --eta 1 --zeta 0.1 --rank 3", "spd.npz": "tangent-lr", "vectors.npz": "fixedrank-flat"} {
		x := readArray(t, file, "X")
		save(t, "many.npy", dataset.Numbers("X", slices.Repeat(x.Floats(), copies), append([]int{items * copies}, x.Shape[1:]...)...))
		succeed(t, "fit -o m.npz --method "+method, file)

		few, many := decoded[written](t, "transform m.npz", file), decoded[written](t, "transform m.npz many.npy")
		near(t, method, many.Values, slices.Repeat(few.Values, copies), 1e-10)

		want, got := decoded[predictions](t, "predict m.npz", file).Predictions, decoded[predictions](t, "predict m.npz many.npy").Predictions
		if len(got) != items*copies {
			t.Fatalf("%s: %d predictions", method, len(got))
		}
		for i, row := range got {
			if row.Item != strconv.Itoa(i) || row.Label != want[i%items].Label {
				t.Fatalf("%s: row %d is %v", method, i, row)
			}
			near(t, method, row.Scores, want[i%items].Scores, 1e-10)
		}
	}
}

func TestErrorInAPartCountsInTheWhole(t *testing.T) {
	inFixtures(t)
	values := slices.Repeat(readArray(t, "spd.npz", "X").Float, copies)
	values[300*16] = -1
	save(t, "many.npy", dataset.Numbers("X", values, items*copies, 4, 4))
	succeed(t, "fit spd.npz --eta 1 --zeta 0.1 -o m.npz")
	for _, command := range []string{"predict", "transform"} {
		if _, stderr, _ := spdkit(t, command+" m.npz many.npy"); !strings.Contains(stderr, "many.npy: matrix 300 is not positive") {
			t.Errorf("%s: %s", command, stderr)
		}
	}
}

// watcher calls seen whenever text is written to it.
type watcher struct {
	text string
	seen func()
}

func (w watcher) Write(p []byte) (int, error) {
	if strings.Contains(string(p), w.text) {
		w.seen()
	}
	return len(p), nil
}

func TestSpinnerRunsUntilTheWorkEnds(t *testing.T) {
	drawn, failure := make(chan struct{}), errors.New("failure")
	b := &bar{w: watcher{"distances", sync.OnceFunc(func() { close(drawn) })}}
	if err := b.spin("distances", func() error { <-drawn; return failure }); err != failure || b.shown != nil {
		t.Errorf("got %v, and the bar is %v", err, b.shown)
	}
}

// A result beyond 16 MB is written while the rest is computed, though its data is in memory.
func TestResultsWrittenInParts(t *testing.T) {
	inFixtures(t)
	const copies = 150_000 / items
	save(t, "many.npy", dataset.Numbers("X", slices.Repeat(readArray(t, "spd.npz", "X").Float, copies), items*copies, 4, 4))
	succeed(t, "apply sqrt many.npy -o out.npz")
	near(t, "roots", readArray(t, "out.npz", "X").Float, slices.Repeat(decoded[written](t, "apply sqrt spd.npz").Values, copies), 1e-14)
}
