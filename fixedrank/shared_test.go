package fixedrank

import (
	"maps"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/shareddata/research"
)

func TestLearningTheSubspaceBeatsReducingFirst(t *testing.T) {
	if testing.Short() {
		t.Skip("fits 120 metrics on real data")
	}
	const rank = 5
	for name, floor := range map[string]float64{"arcene": 82, "Prostate-GE": 90} {
		path := "data/vectors/" + name + ".mat"
		data, all := research.Array(t, path, "X"), research.Labels(t, path, "Y")
		data.ReverseAxes()
		vectors, dim := data.Floats(), data.Shape[1]
		splits := research.Splits(t, "data/vectors/"+name+"-splits.csv")
		part := func(split []int, inside bool) (*mat.Dense, []int) {
			var values []float64
			var labels []int
			for i, label := range all {
				if slices.Contains(split, i) == inside {
					values, labels = append(values, vectors[i*dim:][:dim]...), append(labels, label)
				}
			}
			return mat.NewDense(len(labels), dim, values), labels
		}
		score := make(map[string]float64)
		for _, split := range splits {
			x, labels := part(split, true)
			probes, truth := part(split, false)
			pca := must(PCA(t.Context(), x, rank, nil))
			reduced := must(FitITML(t.Context(), x, labels, ITMLOptions{Rank: rank}))
			for method, m := range map[string]*Metric{
				"pca":          pca,
				"itml":         reduced,
				"flat":         must(Fit(t.Context(), x, labels, Options{Rank: rank})),
				"polar":        must(Fit(t.Context(), x, labels, Options{Rank: rank, Geometry: Polar})),
				"online flat":  must(Fit(t.Context(), x, labels, Options{Rank: rank, Online: true})),
				"online polar": must(Fit(t.Context(), x, labels, Options{Rank: rank, Online: true, Geometry: Polar})),
			} {
				score[method] += 100 * accuracy(t, m, x, labels, probes, truth) / float64(len(splits))
			}
		}
		for _, method := range slices.Sorted(maps.Keys(score)) {
			t.Logf("%s, %s: %.1f", name, method, score[method])
		}
		for _, geometry := range []string{"flat", "polar"} {
			if !(score[geometry] >= floor) {
				t.Errorf("%s, %s: %.1f%% correct, want %v", name, geometry, score[geometry], floor)
			}
			if !(min(score[geometry], score["online "+geometry]) > max(score["itml"], score["pca"])) {
				t.Errorf("%s, %s: no better than reducing first", name, geometry)
			}
		}
	}
}
