package classify

import (
	"math"
	"slices"
	"testing"

	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/shareddata/research"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("real data")
	}
}

// correct returns how many items outside the gallery c labels rightly.
func correct(t *testing.T, c Classifier, x linalg.Collection, labels, gallery []int) (right int) {
	probes := slices.DeleteFunc(partition.Range(0, x.Len()), func(i int) bool { return slices.Contains(gallery, i) })
	for j, label := range must(c.Predict(t.Context(), linalg.Select(x, probes))) {
		if label == labels[probes[j]] {
			right++
		}
	}
	return right
}

// The percentages are pyRiemann 0.12's.
func TestEEGAccuracy(t *testing.T) {
	skipIfShort(t)
	for subject, want := range map[string]map[string]float64{
		"A01": {"mdm": 80.90, "mdm-logeuclid": 80.21, "tangent-lr": 79.17, "knn-logeuclid": 69.44},
		"A03": {"mdm": 71.88, "mdm-logeuclid": 69.79, "tangent-lr": 85.42, "knn-logeuclid": 69.44},
	} {
		path := "data/bci/" + subject + ".mat"
		p, all := research.Array(t, path, "P"), research.Labels(t, path, "Label")
		x, gallery := must(linalg.NewBatch(p.Shape[0], p.Shape[1], p.Float)), research.Splits(t, "data/bci/"+subject+"-split.csv")[0]
		for name, percent := range want {
			c := must(fits[name](t.Context(), linalg.Select(x, gallery), partition.Pick(all, gallery), nil))
			got, trials := correct(t, c, x, all, gallery), math.Round(percent/100*float64(x.Len()-len(gallery)))
			slack := 1.0
			if name == "tangent-lr" {
				slack = 2 // scikit-learn stops short of the optimum
			}
			t.Logf("%s %s: %d right, against %g", subject, name, got, trials)
			if !(math.Abs(float64(got)-trials) <= slack) {
				t.Errorf("%s %s: outside %g trials", subject, name, slack)
			}
		}
	}
}

// The counts are those of an independent NumPy implementation.
func TestETH80Counts(t *testing.T) {
	ctx := t.Context()
	skipIfShort(t)
	sets, all := research.ReadSets(t, "data/eth80/eth80-bicubic.npz")
	splits := research.Splits(t, "data/eth80/splits.csv")
	x := must(spd.Embed(ctx, sets, spd.EmbedOptions{}))
	var lda, pls []int
	for _, gallery := range splits {
		g, labels := linalg.Select(x, gallery), partition.Pick(all, gallery)
		lda = append(lda, correct(t, must(FitCDLLDA(ctx, g, labels, CDLLDAOptions{})), x, all, gallery))
		pls = append(pls, correct(t, must(FitCDLPLS(ctx, g, labels, CDLPLSOptions{Components: 7})), x, all, gallery))
	}
	if want := []int{38, 36, 34, 39, 39, 39, 38, 36, 38, 36}; !slices.Equal(lda, want) {
		t.Errorf("CDL-LDA: got %v, want %v", lda, want)
	}
	if want := []int{37, 35, 35, 39, 37, 38, 36, 39, 39, 37}; !slices.Equal(pls, want) {
		t.Errorf("CDL-PLS: got %v, want %v", pls, want)
	}
}
