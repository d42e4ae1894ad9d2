package model_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/npy"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/spd"
)

// wideSets returns 12 sets of 4 samples, which vary along a direction that their class has.
func wideSets(seed uint64, features int) (model.Data, []int) {
	rng, marks := testmat.Rand(seed), testmat.Dense(testmat.Rand(99), 3, features)
	var sets []*mat.Dense
	var labels []int
	for i := range 12 {
		set := testmat.Dense(rng, 4, features)
		for row := range 4 {
			floats.AddScaled(set.RawRowView(row), float64(2*row-3), marks.RawRowView(i%3))
		}
		sets, labels = append(sets, set), append(labels, i%3)
	}
	return model.Data{Sets: spd.SetsOf(sets...)}, labels
}

// contents returns the format version and the arrays of a model file.
func contents(t *testing.T, file []byte) (int, map[string]*array.Array) {
	archive, err := npy.OpenArchive(bytes.NewReader(file), int64(len(file)))
	must(t, err)
	arrays := map[string]*array.Array{}
	for _, v := range archive.Variables() {
		arrays[v.Name], err = archive.Read(v.Name)
		must(t, err)
	}
	var about struct {
		Version int `json:"format_version"`
	}
	must(t, json.Unmarshal([]byte(arrays["meta"].Text[0]), &about))
	return about.Version, arrays
}

func TestQIsCompactBeyondOrder2048(t *testing.T) {
	for _, c := range []struct {
		method        string
		order, mapped int
	}{{"leml", 2048, 0}, {"leml", 2049, 60}, {"leml-cdl-lda", 2049, 60}, {"leml-cdl-pls", 2049, 60}} {
		data, labels := wideSets(1, c.order-1)
		probes, truth := wideSets(2, c.order-1)
		fitted, err := model.Fit(t.Context(), data, labels, model.Options{Method: c.method, Eta: 1, Zeta: 0.5})
		must(t, err)
		var file bytes.Buffer
		must(t, fitted.Write(&file))
		version, arrays := contents(t, file.Bytes())
		if compact := c.order > 2048; (version == 3) != compact || (arrays["Q"] == nil) != compact || (arrays["Q_bases"] != nil) != compact {
			t.Fatalf("%+v: the file has format %d, and an array Q: %v", c, version, arrays["Q"] != nil)
		}
		loaded, err := read(t, file.Bytes())
		must(t, err)
		want, err := fitted.Predict(t.Context(), probes)
		must(t, err)
		got, err := loaded.Predict(t.Context(), probes)
		must(t, err)
		if !slices.Equal(got.Labels, truth) || !mat.EqualApprox(got.Scores, want.Scores, 1e-12) {
			t.Errorf("%+v: the loaded model gives %v, and the fitted one %v", c, got.Labels, want.Labels)
		}
		if c.mapped == 0 {
			continue
		}
		for rank, order := range map[int]int{0: c.mapped, 7: 7} {
			mapped, err := loaded.Transform(t.Context(), probes, model.TransformOptions{Rank: rank})
			must(t, err)
			if mapped.SPD.Dim() != order {
				t.Errorf("%+v: rank %d maps to order %d", c, rank, mapped.SPD.Dim())
			}
		}
	}
}

// Format 2 has Q as one array at any order. This builds such a file by the manual's formula.
func TestFormat2BeyondOrder2048PredictsTheSame(t *testing.T) {
	const d = 2049
	data, labels := wideSets(1, d-1)
	probes, _ := wideSets(2, d-1)
	fitted, err := model.Fit(t.Context(), data, labels, model.Options{Eta: 1, Zeta: 0.5})
	must(t, err)
	var compact, dense bytes.Buffer
	must(t, fitted.Write(&compact))
	_, arrays := contents(t, compact.Bytes())
	weights := arrays["Q_weights"].Floats()
	basis, q := mat.NewDense(len(weights), d, arrays["Q_bases"].Floats()), mat.NewDense(d, d, nil)
	var weighted mat.Dense
	weighted.Mul(mat.NewDiagDense(len(weights), weights), basis)
	q.Mul(basis.T(), &weighted)
	for i := range d {
		q.Set(i, i, q.At(i, i)+arrays["Q_scalars"].Floats()[0])
	}
	arrays["Q"] = &array.Array{Shape: []int{d, d}, Float: q.RawMatrix().Data}
	arrays["meta"].Text[0] = strings.Replace(arrays["meta"].Text[0], `"format_version":3`, `"format_version":2`, 1)
	writer := npy.NewArchiveWriter(&dense)
	for name, a := range arrays {
		if !strings.HasPrefix(name, "Q_") {
			must(t, writer.Add(name, a))
		}
	}
	must(t, writer.Close())
	old, err := read(t, dense.Bytes())
	must(t, err)
	want, err := fitted.Predict(t.Context(), probes)
	must(t, err)
	got, err := old.Predict(t.Context(), probes)
	must(t, err)
	if !mat.EqualApprox(got.Scores, want.Scores, 1e-10) {
		t.Errorf("the scores are %v, want %v", got.Scores, want.Scores)
	}
}
