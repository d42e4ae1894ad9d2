package experiment

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/method"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/internal/synth"
	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/pipeline"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRegistry(t *testing.T) {
	entries, _, err := Options{Methods: []string{all}}.choose(pipeline.Sets, false)
	must(t, err)
	if !slices.EqualFunc(entries, table1, func(e *entry, name string) bool { return e.Method == name }) || table1[19] != "leml-cdl-pls" {
		t.Error("all is not Table 1")
	}
	if entries, _, _ := (Options{Methods: []string{all}}).choose(pipeline.Sets, true); len(entries) != 15 {
		t.Errorf("%d methods verify; the paper has figures for 14, and the map is one more", len(entries))
	}
	if _, _, err := (Options{Methods: []string{"dcc"}}).choose(pipeline.SPD, false); err == nil || !strings.Contains(err.Error(), "needs sets") {
		t.Errorf("dcc on matrices: %v", err)
	}
}

func TestEvalByHand(t *testing.T) {
	d := &method.Data{Items: pipeline.Items{Vectors: mat.NewDense(4, 1, []float64{0, 6, 10, 11})}}
	got, err := Eval(t.Context(), d, []int{0, 0, 1, 1}, [][]int{{0, 2}, {1, 3}}, Options{Methods: []string{"euclid"}})
	must(t, err)
	r := got.Results[0]
	if r.Accuracy != 75 || !(math.Abs(r.Std-25*math.Sqrt2) <= 1e-12) || !slices.Equal(slices.Concat(r.Confusion...), []int{1, 1, 0, 2}) {
		t.Errorf("got %+v", r)
	}
}

func TestSharingChangesNoResult(t *testing.T) {
	sets := synth.New(synth.Config{Classes: 3, SetsPerClass: 4, Images: 4, Height: 6, Width: 6})
	splits, err := Splits(sets.Labels(), []string{"a", "b", "c"}, 2, 3, 0)
	must(t, err)
	opts := Options{Methods: []string{"lem", "aim", "stein", "leml", "leml-cdl-lda", "leml-cdl-pls"}, Model: model.Options{Eta: 1, Zeta: 0.1}}
	together, err := Eval(t.Context(), &method.Data{Items: pipeline.Items{Sets: sets}}, sets.Labels(), splits, opts)
	must(t, err)
	for _, r := range together.Results {
		if !(r.SharedSeconds >= 0) || !(r.FitSeconds >= 0) {
			t.Errorf("%s has a negative time", r.Method)
		}
		for s := range splits {
			opts.Methods = []string{r.Method}
			alone, err := Eval(t.Context(), &method.Data{Items: pipeline.Items{Sets: sets}}, sets.Labels(), splits[s:s+1], opts)
			must(t, err)
			if got := alone.Results[0].Accuracy; got != r.Splits[s] {
				t.Errorf("%s, split %d: %v alone, %v together", r.Method, s, got, r.Splits[s])
			}
		}
	}
}

func TestThresholdComesFromTheOtherFolds(t *testing.T) {
	// Each fold is separable, but at distances that the other does not prepare for.
	d := &method.Data{Items: pipeline.Items{Vectors: mat.NewDense(5, 1, []float64{0, 1, 2, 10, 20})}}
	pairs := []pairing.Pair{{J: 1, Same: true}, {J: 2}, {J: 3, Same: true}, {J: 4}}
	got, err := Verify(t.Context(), d, pairs, []int{0, 0, 1, 1}, Options{Methods: []string{"euclid"}})
	must(t, err)
	if r := got.Results[0]; r.Accuracy != 50 || r.AUC != 1 || r.EER != 0 {
		t.Errorf("got %+v", r)
	}
}

func TestCurvesWithTies(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var curves []curve
	var total float64
	for n := 2; n < 40; n++ {
		scores, pairs := make([]float64, n), make([]pairing.Pair, n)
		for i := range n {
			scores[i], pairs[i].Same = float64(rng.IntN(4)), i%3 == 0
		}
		var wins, games float64
		for i := range n {
			for j := range n {
				if pairs[i].Same && !pairs[j].Same {
					wins, games = wins+(1+max(-1, min(1, scores[j]-scores[i])))/2, games+1
				}
			}
		}
		c := newCurve(scores, pairs)
		if !(math.Abs(c.area()-wins/games) <= 1e-12) {
			t.Errorf("area %v, want %v", c.area(), wins/games)
		}
		curves, total = append(curves, c), total+wins/games
	}
	if got, want := meanCurve(curves).area(), total/float64(len(curves)); !(math.Abs(got-want) <= 1e-12) {
		t.Errorf("the mean curve has area %v, want %v", got, want)
	}
	if got := newCurve([]float64{1, 1, 1}, []pairing.Pair{{Same: true}, {}, {}}).equalError(); got != 0.5 {
		t.Errorf("equal scores have an EER of %v", got)
	}
}

// area is the chance that a same-class pair scores under a different-class one,
// with a tie counting half.
func (c curve) area() (area float64) {
	for i, p := range c[1:] {
		area += (p.FPR - c[i].FPR) * (p.TPR + c[i].TPR) / 2
	}
	return area
}
