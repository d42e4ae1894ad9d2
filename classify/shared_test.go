package classify

import (
	"math"
	"slices"
	"testing"

	"github.com/spdkit/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/internal/kernelfit"
	"github.com/spdkit/spdkit/internal/shareddata"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

func load(t *testing.T, data, splits string, opts dataset.Options) (*dataset.Data, [][]int) {
	if testing.Short() {
		t.Skip("real data")
	}
	d := must(dataset.Load(t.Context(), shareddata.Path(t, data), opts))
	return d, must(dataset.ReadSplits(t.Context(), shareddata.Path(t, splits), d.N))
}

// correct returns how many items outside the gallery c labels rightly.
func correct(t *testing.T, c Classifier, x linalg.Collection, labels, gallery []int) (right int) {
	probes := slices.DeleteFunc(count(x.Len()), func(i int) bool { return slices.Contains(gallery, i) })
	for j, label := range must(c.Predict(t.Context(), linalg.Select(x, probes))) {
		if label == labels[probes[j]] {
			right++
		}
	}
	return right
}

// The percentages are pyRiemann 0.12's.
func TestEEGAccuracy(t *testing.T) {
	for subject, want := range map[string]map[string]float64{
		"A01": {"mdm": 80.90, "mdm-logeuclid": 80.21, "tangent-lr": 79.17, "knn-logeuclid": 69.44},
		"A03": {"mdm": 71.88, "mdm-logeuclid": 69.79, "tangent-lr": 85.42, "knn-logeuclid": 69.44},
	} {
		d, splits := load(t, "data/bci/"+subject+".mat", "data/bci/"+subject+"-split.csv", dataset.Options{LabelVar: "Label"})
		x, gallery := must(linalg.NewBatch(d.N, d.Dim, d.Values)), splits[0]
		for name, percent := range want {
			c := must(fits[name](t.Context(), linalg.Select(x, gallery), kernelfit.Pick(d.Labels, gallery), nil))
			got, trials := correct(t, c, x, d.Labels, gallery), math.Round(percent/100*float64(d.N-len(gallery)))
			slack := 1.0
			if name == "tangent-lr" {
				slack = 2 // scikit-learn stops short of the optimum
			}
			t.Logf("%s %s: %d right, against %g", subject, name, got, trials)
			if math.Abs(float64(got)-trials) > slack {
				t.Errorf("%s %s: outside %g trials", subject, name, slack)
			}
		}
	}
}

type imageSets struct{ *dataset.Data }

func (s imageSets) Len() int                           { return s.N }
func (s imageSets) Dims(i int) (samples, features int) { return s.SetSize(i), s.Dim }

// The counts are those of an independent NumPy implementation.
func TestETH80Counts(t *testing.T) {
	ctx := t.Context()
	d, splits := load(t, "data/eth80/eth80-bicubic.npz", "data/eth80/splits.csv", dataset.Options{})
	x := must(spd.Embed(ctx, imageSets{d}, spd.EmbedOptions{}))
	var lda, pls []int
	for _, gallery := range splits {
		g, labels := linalg.Select(x, gallery), kernelfit.Pick(d.Labels, gallery)
		lda = append(lda, correct(t, must(FitCDLLDA(ctx, g, labels, CDLLDAOptions{})), x, d.Labels, gallery))
		pls = append(pls, correct(t, must(FitCDLPLS(ctx, g, labels, CDLPLSOptions{Components: 7})), x, d.Labels, gallery))
	}
	if want := []int{38, 36, 34, 39, 39, 39, 38, 36, 38, 36}; !slices.Equal(lda, want) {
		t.Errorf("CDL-LDA: got %v, want %v", lda, want)
	}
	if want := []int{37, 35, 35, 39, 37, 38, 36, 39, 39, 37}; !slices.Equal(pls, want) {
		t.Errorf("CDL-PLS: got %v, want %v", pls, want)
	}
}
