package compare

import (
	"math"
	"os"
	"testing"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/shareddata/research"
	"github.com/spdkit/spdkit/pipeline"
)

// The figures in this file come from an independent implementation in NumPy.
const eth80 = "data/eth80/eth80-bicubic.npz"

// eth80Right is the probes labelled rightly, out of 40, in each split.
var eth80Right = map[string][10]int{
	"spdml-aim":   {38, 36, 35, 38, 38, 37, 35, 36, 38, 36},
	"spdml-stein": {38, 37, 35, 37, 35, 38, 35, 35, 38, 33},
	"rsr":         {38, 34, 32, 38, 36, 38, 36, 37, 37, 36},
	"lek-kp":      {39, 36, 33, 39, 39, 37, 38, 38, 39, 36},
	"lek-ke":      {39, 36, 34, 39, 38, 37, 38, 38, 39, 36},
	"lek-kg":      {39, 36, 33, 39, 38, 38, 37, 37, 39, 36},
	"itml-lem":    {38, 35, 33, 38, 40, 39, 37, 36, 39, 36},
	"dcc":         {36, 32, 34, 36, 35, 39, 33, 36, 36, 34},
	"gda":         {39, 36, 34, 40, 40, 39, 36, 36, 39, 35},
	"ahisd":       {29, 29, 27, 30, 29, 31, 27, 27, 32, 29},
	"chisd":       {28, 28, 28, 29, 29, 29, 26, 26, 33, 27},
	"ssdml":       {36, 30, 29, 35, 33, 31, 30, 29, 35, 30},
}

func TestETH80Values(t *testing.T) {
	sets, _ := load(t, eth80)
	w, d := workspace(t), &method.Data{Items: pipeline.Items{Sets: setList{sets[0], sets[1], sets[10]}}}
	kernel := must(projectionKernel(t.Context(), w, d))(t)
	hulls := must(perSet(t.Context(), w, d, "hulls", newHull))(t)
	for other, want := range map[int][3]float64{1: {7.003347, 0.057088, 0.057088}, 2: {2.356104, 0.749096, 2.290563}} {
		got := [3]float64{kernel.At(0, other), must(affineSqDist(w, hulls[0], hulls[other]))(t), must(convexSqDist(w, hulls[0], hulls[other]))(t)}
		for i, name := range []string{"projection kernel", "AHISD", "CHISD"} {
			if !(math.Abs(got[i]-want[i]) <= 1e-6) {
				t.Errorf("%s of pair %d = %.7f, want %.6f", name, other, got[i], want[i])
			}
		}
	}
}

func TestETH80FirstSplit(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds")
	}
	d, labels, splits := loadETH80(t)
	for _, name := range []string{"lek-kp", "lek-ke", "lek-kg", "itml-lem", "gda", "ahisd"} {
		if right, _ := identify(t, named(name), d, labels, splits[0]); right != eth80Right[name][0] {
			t.Errorf("%s labels %d probes rightly, want %d", name, right, eth80Right[name][0])
		}
	}
}

func TestETH80AllSplits(t *testing.T) {
	if os.Getenv("SPDKIT_TABLE1") == "" {
		t.Skip("set SPDKIT_TABLE1=1 to run every method on every split")
	}
	d, labels, splits := loadETH80(t)
	for _, m := range Methods() {
		t.Run(m.Name, func(t *testing.T) {
			var rights [10]int
			var got, want float64
			for s, gallery := range splits {
				rights[s], _ = identify(t, m, d, labels, gallery)
				got, want = got+float64(rights[s])/4, want+float64(eth80Right[m.Name][s])/4
			}
			t.Logf("%.2f%% against %.2f%%: %v", got, want, rights)
			margin := 2.0
			switch m.Name {
			case "spdml-aim", "spdml-stein", "dcc", "ssdml": // not convex
				margin = 3
			}
			if !(math.Abs(got-want) <= margin) {
				t.Errorf("more than %g points apart", margin)
			}
		})
	}
}

func loadETH80(t *testing.T) (d *method.Data, labels []int, splits [][]int) {
	sets, labels := load(t, eth80)
	splits = research.Splits(t, "data/eth80/splits.csv")
	return &method.Data{Items: pipeline.Items{Sets: sets}}, labels, splits
}
