package experiment

import (
	"math"
	"testing"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/shareddata"
	"github.com/spdkit/spdkit/pipeline"
)

// The figures are an independent NumPy prototype's, whose PLS had 7 components.
func TestETH80(t *testing.T) {
	if testing.Short() {
		t.Skip("runs on the whole data set")
	}
	d, err := dataset.Load(t.Context(), shareddata.Path(t, "data/eth80/eth80-bicubic.npz"), dataset.Options{})
	must(t, err)
	splits, err := dataset.ReadSplits(t.Context(), shareddata.Path(t, "data/eth80/splits.csv"), d.N, nil)
	must(t, err)
	got, err := Eval(t.Context(), &method.Data{Items: pipeline.Items{Sets: d.Sets()}}, d.Labels, splits,
		Options{Methods: []string{"lem", "stein", "aim", "cdl-lda", "cdl-pls"}})
	must(t, err)
	for i, want := range []struct{ accuracy, within float64 }{{87.75, 0}, {82, 0}, {86.25, 0}, {93.25, 0}, {93, 2}} {
		if r := got.Results[i]; !(math.Abs(r.Accuracy-want.accuracy) <= want.within) {
			t.Errorf("%s: %v, want %v", r.Method, r.Accuracy, want.accuracy)
		}
	}
}
