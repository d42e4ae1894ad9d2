package pipeline_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify"
	"github.com/spdkit/spdkit/pipeline"
	"github.com/spdkit/spdkit/spd"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// trials returns trials of 20 samples of 4 channels, in unequal classes. Each class has a loud
// channel and a wave of its own.
func trials(n, classes int) (sets []*mat.Dense, labels []int) {
	for i := range n {
		y, set := i*i%7%classes, mat.NewDense(20, 4, nil)
		set.Apply(func(t, c int, _ float64) float64 {
			k, gain := (i*20+t)*4+c, 1.0
			if c == y {
				gain = 1.5
			}
			return math.Sin(float64(k*k%1009))*gain + 0.3*math.Sin(0.3*float64(t*(1+y))+float64(c))
		}, set)
		sets, labels = append(sets, set), append(labels, y)
	}
	return sets, labels
}

func items(sets []*mat.Dense) pipeline.Items { return pipeline.Items{Sets: spd.SetsOf(sets...)} }

// The scores are those of pyRiemann 0.12 and scikit-learn, run to convergence.
func TestStepsMatchTheirTwins(t *testing.T) {
	for _, c := range []struct {
		text string
		want []float64
	}{
		{"erp | COV | mdm", []float64{0.8652346, 0.1347654}},
		{"xdawn(filters=2) | COV | tangent | logistic(balanced=true)", []float64{0.07463491, 0.83544, 0.08992513}},
		{"delay(lags=2) | COV | tangent | lda", []float64{0.1028649, 0.8971351, 2.29754e-30}},
		{"COV | fgda | mdm", []float64{0.3210449, 0.3535388, 0.3254162}},
		{"delay(lags=2) | COV | fgda | mdm", []float64{0.5032978, 0.4967022}},
		{"COV | csp(filters=2) | lda", []float64{0.9990615, 0.000938519}},
		{"COV | csp(filters=3) | logistic", []float64{0.1684564, 0.5346508, 0.2968927}},
		{"COV | tangent | logistic(l1=1, c=3, balanced=true)", []float64{0.9176299, 0.08237008}},
		{"COV | tangent | logistic(l1=0.5, c=2)", []float64{0.1155999, 0.6999807, 0.1844194}},
		{"COV | tangent | svm(c=0.5, balanced=true)", []float64{0.8632335, -0.8632335}},
		{"COV | tangent | svm(kernel=rbf, c=3)", []float64{0.6217785, -0.6217785}},
	} {
		sets, labels := trials(31, len(c.want))
		p := must(pipeline.Parse(strings.Replace(c.text, "COV", "cov(estimator=oas)", 1)))
		f := must(p.Fit(t.Context(), items(sets[:30]), pipeline.Targets{Labels: labels[:30]}, pipeline.Options{}))
		_, scores, err := f.Predict(t.Context(), items(sets[30:]))
		if err != nil || !floats.EqualApprox(scores.RawRowView(0), c.want, 5e-5) {
			t.Errorf("%s: got %v, %v; want %v", c.text, scores.RawRowView(0), err, c.want)
		}
	}
}

func TestPotatoMatchesItsTwin(t *testing.T) {
	sets, _ := trials(40, 2)
	sets[3].Scale(9, sets[3])
	sets[17].Scale(3, sets[17])
	x := must(spd.Embed(t.Context(), spd.SetsOf(sets...), spd.EmbedOptions{Plain: true, Estimator: spd.OAS}))
	z, clean, err := must(classify.FitPotato(t.Context(), x, classify.PotatoOptions{})).Scores(t.Context(), x)
	if err != nil || !floats.EqualApprox([]float64{z[0], z[3], z[17]}, []float64{1.03885774, 5.91501614, 4.85107083}, 1e-6) {
		t.Errorf("got %v, %v", z, err)
	}
	for i, ok := range clean {
		if ok == (i == 3 || i == 17) {
			t.Errorf("trial %d: clean is %v", i, ok)
		}
	}
}
