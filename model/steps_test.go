package model_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/npy"
	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/pipeline"
	"github.com/spdkit/spdkit/spd"
)

// version2 has a pipeline for each file in testdata/v2-steps. Between them they use every step of that format.
var version2 = map[string]string{
	"evoked":    "erp(class=2) | cov | recenter | fgda | mdm(metric=logeuclid)",
	"long":      "xdawn(filters=1) | delay(lags=1) | gaussian(estimator=oas) | leml(eta=1, zeta=0.1, rank=5) | tangent | pca(rank=9) | itml | svm(kernel=rbf)",
	"leml":      "cov | leml(eta=1, zeta=0) | knn(neighbors=3)",
	"leml-map":  "cov | leml(eta=1, zeta=0.1, rank=3) | knn(metric=stein)",
	"csp":       "cov | csp | fixedrank(geometry=flat, rank=2) | pls",
	"sqrt":      "cov | sqrt | lda",
	"pairlda":   "cov | log | pairlda | logistic(l1=0.5, balanced=false)",
	"lda":       "tangent | lda",
	"svm":       "cov(estimator=sample) | tangent(metric=riemann) | svm(c=[0.1,1])",
	"pls":       "pls",
	"ridge":     "cov | tangent | ridge",
	"nearest":   "cov | knn",
	"lemlmap":   "orientations(bins=3) | gaussian | lemlmap(rank=3) | ridge",
	"logarithm": "cov(estimator=empirical) | knn(metric=logeuclid)",
}

// waves returns 30 trials of 20 samples of 4 channels. Each class has a loud channel and a wave of its own.
func waves(start int) (model.Data, []int) {
	var sets []*mat.Dense
	var labels []int
	for i := start; i < start+30; i++ {
		y, set := i*i%7%3, mat.NewDense(20, 4, nil)
		set.Apply(func(t, c int, _ float64) float64 {
			k := (i*20+t)*4 + c
			noise := math.Sin(float64(k * k % 1009))
			if c == y {
				noise *= 1.5
			}
			return noise + 0.3*math.Sin(0.3*float64(t*(1+y))+float64(c))
		}, set)
		sets, labels = append(sets, set), append(labels, y)
	}
	return model.Data{Sets: spd.SetsOf(sets...)}, labels
}

func fitWaves(t *testing.T, steps string) *model.Model {
	data, labels := waves(0)
	m, err := model.Fit(t.Context(), data, labels, model.Options{Pipeline: steps, Preprocessing: model.Preprocessing{Height: 2, Width: 2}})
	must(t, err)
	return m
}

func outputsOnWaves(t *testing.T, m *model.Model) outputs {
	probes, _ := waves(30)
	probes = probes.Range(0, 5)
	p, err := m.Predict(t.Context(), probes)
	must(t, err)
	var d mat.Dense
	must(t, m.Distances(t.Context(), &d, probes, model.Data{}))
	if strings.Contains(m.Steps(), "svm") { // The release gave the votes alone, and the margins add under 1/3 to them.
		p.Scores.Apply(func(_, _ int, score float64) float64 { return math.Round(score) }, p.Scores)
	}
	return outputs{p.Labels, p.Scores.RawMatrix().Data, d.RawRowView(0)}
}

// The files and their outputs are those of the release that brought format 2. A new fit must agree with them too.
func TestVersion2FilesOfEveryStep(t *testing.T) {
	for name, steps := range version2 {
		path := "testdata/v2-steps/" + name
		saved, err := model.Load(t.Context(), path+".npz", model.LoadOptions{})
		must(t, err)
		var want outputs
		text, err := os.ReadFile(path + ".json")
		must(t, errors.Join(err, json.Unmarshal(text, &want)))
		moved, err := saved.On(t.Context(), nil)
		must(t, err)
		for _, m := range []*model.Model{saved, moved} {
			if got := outputsOnWaves(t, m); !got.matches(want) {
				t.Errorf("%s gives %v, want %v", name, got, want)
			}
		}
		again := fitWaves(t, steps)
		if got := outputsOnWaves(t, again); again.Steps() != saved.Steps() || !floats.EqualApprox(got.Scores, want.Scores, 1e-4) {
			t.Errorf("a new %s gives %v, want %v", again.Steps(), got, want)
		}
	}
}

func TestAStepThatIsNotRegistered(t *testing.T) {
	file, err := os.ReadFile("testdata/v2-steps/ridge.npz")
	must(t, err)
	_, err = read(t, rewrite(t, file, func(name string, a *array.Array) bool {
		if name == "meta" {
			a.Text[0] = strings.ReplaceAll(a.Text[0], "tangent", "mine")
		}
		return true
	}))
	if !errors.Is(err, pipeline.ErrUnknownStep) || !errors.Is(err, model.ErrFormat) || !strings.Contains(err.Error(), `registers its steps: unsuitable method: there is no step "mine"`) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyArraysThatFitAStepAreExpanded(t *testing.T) {
	file, err := os.ReadFile("testdata/v2-steps/ridge.npz")
	must(t, err)
	const size = 1 << 22
	for name, sound := range map[string]bool{"stray": true, "coef": false} {
		var swollen bytes.Buffer
		in, err := npy.OpenArchive(bytes.NewReader(file), int64(len(file)))
		must(t, err)
		out := npy.NewArchiveWriter(&swollen)
		for _, v := range in.Variables() {
			if a, err := in.Read(v.Name); v.Name != name {
				must(t, errors.Join(err, out.Add(v.Name, a)))
			}
		}
		must(t, errors.Join(out.Add(name, &array.Array{Shape: []int{size}, Float: make([]float64, size)}), out.Close()))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err = read(t, swollen.Bytes())
		runtime.ReadMemStats(&after)
		if (err == nil) != sound || after.TotalAlloc-before.TotalAlloc > 2*size {
			t.Errorf("a large %s took %d bytes: %v", name, after.TotalAlloc-before.TotalAlloc, err)
		}
	}
}

func TestPredictionAsJSON(t *testing.T) {
	probes, _ := waves(30)
	want, err := fitWaves(t, "cov | mdm").Predict(t.Context(), probes)
	must(t, err)
	text, err := json.Marshal(want)
	var got model.Prediction
	must(t, errors.Join(err, json.Unmarshal(text, &got)))
	if !reflect.DeepEqual(got.Names, want.Names) || !mat.Equal(got.Scores, want.Scores) || !bytes.Contains(text, []byte(`"Scores":[[0.`)) {
		t.Errorf("got %s", text)
	}
	if err := json.Unmarshal([]byte(`{"Scores": [[1, 2], [3]]}`), &got); !errors.Is(err, model.ErrData) {
		t.Errorf("ragged scores: %v", err)
	}
}

func TestLabelsThatLookLikeMeasurements(t *testing.T) {
	data, labels := waves(0)
	data, labels = data.Range(0, 28), labels[:28]
	for _, c := range []struct {
		steps  string
		names  []string
		warned bool
	}{
		{"cov | tangent | ridge", strings.Fields("21 22.5 30 41 42 57 60 71"), true},
		{"cov | tangent | ridge", strings.Fields("21 22.5 30 41 42 57 60"), false},
		{"cov | tangent | ridge", strings.Fields("21 22.5 30 41 42 57 60 old"), false},
		{"cov | tangent", strings.Fields("21 22.5 30 41 42 57 60 71"), false},
	} {
		for i := range labels {
			labels[i] = i % len(c.names)
		}
		m, err := model.Fit(t.Context(), data, labels, model.Options{Pipeline: c.steps, Classes: c.names})
		must(t, err)
		if got := m.Report().Warnings; strings.Contains(strings.Join(got, ""), "classifies") != c.warned {
			t.Errorf("%+v: %v", c, got)
		}
	}
}
