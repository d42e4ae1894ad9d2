package leml

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

func TestMapGradientsMatchFiniteDifferences(t *testing.T) {
	rng, w := testmat.Rand(1), must(linalg.NewWorkspace(nil))
	low, labels := sampleLogs(rng, 11, 3, 9)
	labels[10] = 77 // It has no neighbour of its class.
	all := partition.Range(0, 11)
	for name, terms := range map[string][]term{
		"labels": {{all, neighbourLoss(labels, 1)}, {all[:7], neighbourLoss(labels[:7], 0.5)}},
		"pairs":  {{all, pairLoss(allPairs(labels))}},
	} {
		var values []float64
		for _, logs := range []linalg.Collection{low, must(w.Dense(t.Context(), low))} {
			f := must(newMapObjective(t.Context(), w, logs, terms, 4))
			start, _ := f.at(t.Context(), f.start)
			rows := floats.AddScaledTo(make([]float64, 36), f.start, 0.2, testmat.Normal(rng, 36))
			_, got := f.at(t.Context(), rows)
			want := fd.Gradient(nil, func(rows []float64) float64 { v, _ := f.at(t.Context(), rows); return v }, rows, &fd.Settings{Formula: fd.Central})
			if values = append(values, start); !floats.EqualApprox(got, want, 1e-6) {
				t.Errorf("%s, %T: got %v, want %v", name, logs, got, want)
			}
		}
		if !(math.Abs(values[0]-values[1]) < 1e-9) {
			t.Errorf("%s: the two forms start at %v", name, values)
		}
	}
}

func TestNeighbourLossIsItsDefinition(t *testing.T) {
	y, labels := testmat.Dense(testmat.Rand(2), 6, 3), []int{0, 1, 0, 1, 1, 0}
	dist := func(i, j int) float64 { return math.Pow(floats.Distance(y.RawRowView(i), y.RawRowView(j), 2), 2) }
	var mean, want float64
	for at := range 36 {
		mean += dist(at/6, at%6) / 30
	}
	for i := range 6 {
		var own, all float64
		for j := range 6 {
			if p := math.Exp(-10 * dist(i, j) / mean); j != i {
				if all += p; labels[j] == labels[i] {
					own += p
				}
			}
		}
		want -= math.Log(own/all) / 6
	}
	if got := neighbourLoss(labels, 1)(must(kernels.NewWorkspace(nil)), mats.Zeros(6, 3), kernels.ViewOf(y)); !(math.Abs(got-want) < 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// One diagonal entry holds the class, and a far larger one is noise.
func TestMapLearnsFromSampledNeighbours(t *testing.T) {
	const n = 3*neighbourhood + 10
	rng, logs, labels := testmat.Rand(3), linalg.MakeBatch(n, 3), make([]int, n)
	for i := range labels {
		labels[i] = i % 2
		logs.At(i).SetSym(0, 0, float64(labels[i])+0.1*rng.NormFloat64())
		logs.At(i).SetSym(1, 1, 3*rng.NormFloat64())
	}
	groups := neighbourhoods(labels, 0)
	if all := slices.Sorted(slices.Values(slices.Concat(groups...))); len(groups) != 4 || len(groups[0]) > neighbourhood || !slices.Equal(all, partition.Range(0, n)) {
		t.Errorf("%d groups, the first of %d", len(groups), len(groups[0]))
	}
	pairs := pairing.Draw(labels, 500, pairing.Floyd(rng))
	for _, m := range []*Map{must(FitMap(t.Context(), logs, labels, MapOptions{})), must(FitMapPairs(t.Context(), logs, pairs, MapOptions{}))} {
		if w := m.W(); !(mat.Norm(w.RowView(0), 2) > 1.3*mat.Norm(w.RowView(1), 2)) {
			t.Errorf("W is %v", mat.Formatted(w))
		}
	}
}
