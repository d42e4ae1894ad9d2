package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"image"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/cmd/spdkit/internal/experiment"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/model"
)

func isPNG(t *testing.T, path string) {
	t.Helper()
	_, err := png.Decode(strings.NewReader(readText(t, path)))
	must(t, err)
}

func TestEvalKeepsItsContract(t *testing.T) {
	inFixtures(t)
	writeText(t, "splits.csv", "0,1,6,7,12,13\n0,1,6,7\n")
	results := decoded[struct{ Results []map[string]any }](t, "eval spd.npz --splits splits.csv --method lem,leml --eta 1 --zeta 0 --plot p.png").Results
	for i, name := range []string{"lem", "leml"} {
		r := results[i]
		for _, key := range []string{"accuracy", "std", "fit_seconds", "predict_seconds"} {
			if _, ok := r[key].(float64); !ok {
				t.Errorf("%s is %v", key, r[key])
			}
		}
		if parameters := fmt.Sprint(r["parameters"]); name == "leml" && !strings.Contains(parameters, "zeta:0]") {
			t.Errorf("--zeta 0 is reported as %s", parameters)
		}
		// The second gallery lacks a class, which is 6 of its 14 probes.
		if splits := r["splits"].([]any); r["method"] != name || len(splits) != 2 {
			t.Errorf("%v", r)
		} else {
			near(t, name, []float64{splits[0].(float64), splits[1].(float64), r["accuracy"].(float64)}, []float64{100, 800.0 / 14, 50 + 400.0/14}, 1e-12)
		}
	}
	isPNG(t, "p.png")
}

func TestAllMethodsRunOrSayWhyNot(t *testing.T) {
	inFixtures(t)
	ran := map[string]bool{}
	for _, file := range []string{"sets.npz", "spd.npz", "vectors.npz"} {
		all := decoded[struct {
			scores
			Omitted []struct{ Method, Reason string }
		}](t, "eval --method all --gallery 4 --repeats 1 --eta 1 --zeta 0.1", file)
		for _, r := range all.Results {
			if ran[r.Method] = true; !(r.Accuracy >= 80) {
				t.Errorf("%s on %s: %v", r.Method, file, r.Accuracy)
			}
		}
		if file == "spd.npz" && !strings.Contains(fmt.Sprint(all.Omitted), "dcc it needs sets") {
			t.Errorf("omitted: %v", all.Omitted)
		}
	}
	if got := slices.Sorted(maps.Keys(ran)); !slices.Equal(got, slices.Sorted(slices.Values(experiment.Names()))) {
		t.Errorf("ran only %v", got)
	}
}

func TestVerify(t *testing.T) {
	inFixtures(t)
	const line = "verify spd.npz --pairs pairs.csv --method lem,leml --eta 1 --zeta 0.1"
	results := decoded[scores](t, line+" --plot roc.png").Results
	for _, r := range results {
		if r.Accuracy != 100 || r.AUC != 1 || r.EER != 0 || len(r.Splits) != 2 {
			t.Errorf("%+v", r)
		}
	}
	if text := succeed(t, line); len(results) != 2 || !strings.Contains(text, "36 pairs in 2 folds") {
		t.Error(text)
	}
	isPNG(t, "roc.png")
}

func TestEveryModelPredictsItsTrainingData(t *testing.T) {
	inFixtures(t)
	for _, name := range model.Methods() {
		data := "spd.npz"
		if _, err := (model.Options{Method: name}).Build(model.Vectors, false); err == nil {
			data = "vectors.npz"
		}
		succeed(t, "fit -o m.npz --method "+name, data)
		succeed(t, "predict m.npz -o p.csv", data)
		rows, err := csv.NewReader(strings.NewReader(readText(t, "p.csv"))).ReadAll()
		must(t, err)
		if want := []string{"item", "label", "score_=1+1", "score_cat", "score_émeu"}; len(rows) != items+1 || !slices.Equal(rows[0], want) {
			t.Fatalf("%s: %v", name, rows)
		}
		for i, row := range rows[1:] {
			if row[0] != fmt.Sprint(i) || row[1] != []string{"'=1+1", "cat", "émeu"}[i/perClass] {
				t.Errorf("%s: %v", name, row)
			}
		}
	}
}

func TestModelDistancesFollowFromQ(t *testing.T) {
	inFixtures(t)
	succeed(t, "fit spd.npz --pairs pairs.csv --eta 10 --zeta 0.5 -o m.npz --plot c.png")
	isPNG(t, "c.png")
	q, logs := readArray(t, "m.npz", "Q").Floats(), decoded[written](t, "apply log spd.npz").Values
	var want []float64
	for a := range slices.Chunk(logs, 16) {
		for b := range slices.Chunk(logs, 16) {
			trace := 0.0 // Of Q·Δ².
			for e := range 64 {
				i, j, k := e/16, e/4%4, e%4
				trace += q[4*i+j] * (a[4*j+k] - b[4*j+k]) * (a[4*k+i] - b[4*k+i])
			}
			want = append(want, trace)
		}
	}
	near(t, "one file", decoded[written](t, "dist spd.npz --model m.npz --squared").Values, want, 1e-10)
	near(t, "two files", decoded[written](t, "dist spd.npz spd.npz --model m.npz --squared").Values, want, 1e-10)

	if got := decoded[written](t, "transform m.npz spd.npz --rank 2 -o small.npz"); !slices.Equal(got.Shape, []int{items, 2, 2}) {
		t.Errorf("shape %v", got.Shape)
	}
	near(t, "--log", decoded[written](t, "transform m.npz spd.npz --rank 2 --log").Values, decoded[written](t, "apply log small.npz").Values, 1e-9)

	succeed(t, "fit vectors.npz --method fixedrank-polar --rank 3 -o v.npz")
	if got := decoded[written](t, "transform v.npz vectors.npz"); !slices.Equal(got.Shape, []int{items, 3}) {
		t.Errorf("shape %v", got.Shape)
	}
}

func TestModelCarriesItsPreprocessing(t *testing.T) {
	inFixtures(t)
	for i, pixels := range slices.Collect(slices.Chunk(readArray(t, "sets.npz", "X").Byte, 36)) {
		set := i / 12
		dir := filepath.Join("photos", classNames[set/perClass], fmt.Sprint("take ", set))
		var b bytes.Buffer
		must(t, png.Encode(&b, &image.Gray{Pix: pixels, Stride: 6, Rect: image.Rect(0, 0, 6, 6)}))
		must(t, os.MkdirAll(dir, 0o700))
		writeText(t, filepath.Join(dir, fmt.Sprint(i, ".png")), b.String())
	}
	succeed(t, "fit photos --size 5x6 --equalize --mirror --eta 1 --zeta 0.1 -o m.npz")
	fromFolder, fromArray := decoded[predictions](t, "predict m.npz photos"), decoded[predictions](t, "predict m.npz sets.npz")
	if *fromFolder.Accuracy != 100 || *fromArray.Accuracy != 100 {
		t.Errorf("accuracies %v and %v", *fromFolder.Accuracy, *fromArray.Accuracy)
	}
	one := decoded[predictions](t, "predict m.npz", "photos/cat/take 7").Predictions
	if len(one) != 1 || one[0].Label != "cat" {
		t.Fatalf("%+v", one)
	}
	near(t, "one set", one[0].Scores, fromArray.Predictions[7].Scores, 1e-9)
	succeed(t, "predict m.npz photos/cat -o p.npz")
	if got := readArray(t, "p.npz", "item").Text; len(got) != perClass || got[0] != "take 6" {
		t.Errorf("items %q", got)
	}
}

func TestLearningHelpsInTheDemo(t *testing.T) {
	if testing.Short() {
		t.Skip("works on 401×401 matrices")
	}
	r := decoded[scores](t, "demo").Results
	if !(r[0].Accuracy <= 90) || !(r[1].Accuracy >= r[0].Accuracy+5) {
		t.Errorf("%v without learning, %v with", r[0].Accuracy, r[1].Accuracy)
	}
}

func TestLEMLAtFullResolution(t *testing.T) {
	t.Chdir(t.TempDir())
	pixels := testmat.Normal(testmat.Rand(1), 4*2*128*128)
	save(t, "wide.npz", dataset.Numbers("X", pixels, 4, 2, 128, 128), dataset.Strings("y", []string{"a", "a", "b", "b"}))
	// Each set spans its two images and the embedding's extra coordinate.
	for method, order := range map[string]int{"leml": 12, "leml-map --rank 5": 5} {
		decoded[map[string]any](t, "fit wide.npz -o m.npz --method "+method)
		if got := decoded[written](t, "transform m.npz wide.npz").Shape; !slices.Equal(got, []int{4, order, order}) {
			t.Errorf("%s transforms to the shape %v", method, got)
		}
	}
}
