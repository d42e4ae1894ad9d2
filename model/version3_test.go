package model_test

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/spd"
)

// release3 lists the files in testdata/v3. Only a compact Q makes a file one of format 3. The others hold
// the steps, options and ways of fitting that came with it. Those fitted on waves have more items than features.
var release3 = []struct {
	name, steps string
	format      int
	data        func(start int) (model.Data, []int)
}{
	{"compact-knn", "cov | leml(eta=1, zeta=0.5) | knn", 3, longWaves},
	{"compact-lda", "cov | leml(eta=1, zeta=0.5) | lda", 3, longWaves},
	{"subspace-implied", "cov(estimator=sample) | tangent | logistic", 2, referencedWaves},
	{"subspace", "cov(estimator=empirical) | subspace(tol=1e-9) | mdm", 2, referencedWaves},
	{"units-auto", "cov(estimator=oas) | mdm", 2, unlikeWaves},
	{"units-one", "cov(estimator=oas, units=one) | mdm", 2, unlikeWaves},
	{"svm", "cov | tangent | svm", 2, waves},
	{"ridge", "cov | ridge", 2, waves},
	{"pls", "cov | pls", 2, waves},
	{"lda", "cov | lda", 2, waves},
	{"pairlda", "cov | tangent | pairlda | knn", 2, waves},
}

// longWaves returns 6 sets of 2 samples of 2,049 features, which vary along a wave that their class has.
func longWaves(start int) (model.Data, []int) {
	var sets []*mat.Dense
	var labels []int
	for i := start; i < start+6; i++ {
		set := mat.NewDense(2, 2049, nil)
		set.Apply(func(t, c int, _ float64) float64 {
			k := ((i*2+t)*2049 + c) % 10007
			return math.Sin(float64(k*k%10007)) + float64(2*t-1)*math.Sin(0.3*float64(c*(1+i%2)))
		}, set)
		sets, labels = append(sets, set), append(labels, i%2)
	}
	return model.Data{Sets: spd.SetsOf(sets...)}, labels
}

// changedWaves returns waves, with change applied to each sample.
func changedWaves(start int, change func(sample []float64)) (model.Data, []int) {
	data, labels := waves(start)
	var sets []*mat.Dense
	for i := range labels {
		set := mat.NewDense(20, 4, data.Sets.Set(make([]float64, 80), i))
		for t := range 20 {
			change(set.RawRowView(t))
		}
		sets = append(sets, set)
	}
	return model.Data{Sets: spd.SetsOf(sets...)}, labels
}

func referencedWaves(start int) (model.Data, []int) {
	return changedWaves(start, func(sample []float64) { floats.AddConst(-floats.Sum(sample)/4, sample) })
}

func unlikeWaves(start int) (model.Data, []int) {
	return changedWaves(start, func(sample []float64) { floats.Scale(1e-6, sample[:2]) })
}

func outputsOnProbes(t *testing.T, m *model.Model, data func(int) (model.Data, []int)) outputs {
	probes, _ := data(30)
	probes = probes.Range(0, 5)
	p, err := m.Predict(t.Context(), probes)
	must(t, err)
	var d mat.Dense
	must(t, m.Distances(t.Context(), &d, probes, model.Data{}))
	return outputs{p.Labels, p.Scores.RawMatrix().Data, d.RawRowView(0)}
}

// Release 0.3.0 wrote these files and their outputs, so nothing here may write them. A new fit must agree with them too.
func TestFilesOfTheReleaseThatBroughtFormat3(t *testing.T) {
	for _, c := range release3 {
		t.Run(c.name, func(t *testing.T) {
			path := "testdata/v3/" + c.name
			file, err := os.ReadFile(path + ".npz")
			must(t, err)
			if format, _ := contents(t, file); format != c.format {
				t.Errorf("the file has format %d, want %d", format, c.format)
			}
			saved, err := read(t, file)
			must(t, err)
			var want outputs
			text, err := os.ReadFile(path + ".json")
			must(t, errors.Join(err, json.Unmarshal(text, &want)))
			if got := outputsOnProbes(t, saved, c.data); !got.matches(want) {
				t.Errorf("it gives %v, want %v", got, want)
			}
			data, labels := c.data(0)
			again, err := model.Fit(t.Context(), data, labels, model.Options{Pipeline: c.steps})
			must(t, err)
			if got := outputsOnProbes(t, again, c.data); again.Steps() != saved.Steps() || !floats.EqualApprox(got.Scores, want.Scores, 1e-4) {
				t.Errorf("a new %s gives %v, want %v", again.Steps(), got, want)
			}
		})
	}
}
