package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/spdkit/spdkit/cmd/spdkit/internal/dataset"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/model"
)

type merits struct {
	Results []struct {
		Method        string
		Accuracy, AUC float64
		Balanced      float64 `json:"balanced_accuracy"`
		Splits        []float64
		Chosen        []string
	}
}

func refused(t *testing.T, want, line string, more ...string) {
	t.Helper()
	if _, stderr, status := spdkit(t, line, more...); status != 1 || !strings.Contains(stderr, want) {
		t.Errorf("%s: status %d: %s; want %q", line, status, stderr, want)
	}
}

func TestMethodsAreTheirSteps(t *testing.T) {
	inFixtures(t)
	listed := decoded[struct {
		Steps, Methods []struct{ Name, Steps string }
	}](t, "steps")
	if text := succeed(t, "steps"); len(listed.Steps) < 20 || !strings.Contains(text, "filters=4") {
		t.Error(text)
	}
	for _, m := range listed.Methods {
		data := "sets.npz"
		if _, err := (model.Options{Method: m.Name}).Build(model.Vectors, false); err == nil {
			data = "vectors.npz"
		}
		r := decoded[merits](t, "eval --gallery 2 --repeats 1 --method "+m.Name, data, "--pipeline", m.Steps).Results
		if len(r) != 2 || r[1].Method != m.Steps || r[0].Accuracy != r[1].Accuracy {
			t.Errorf("%+v", r)
		}
	}
	r := decoded[scores](t, "verify spd.npz --pairs pairs.csv --method cdl-lda --pipeline lda --pipeline tangent|pca(rank=[2,3])").Results
	if r[0].AUC != r[1].AUC || r[2].AUC != 1 {
		t.Errorf("%+v", r)
	}
	refused(t, "between them: csp", "eval missing.npz --pipeline cov|svm")
	refused(t, "no classifier", "eval missing.npz --pipeline cov|tangent")
	refused(t, "cannot learn from pairs", "verify missing.npz --pairs pairs.csv --pipeline csp|knn")
	refused(t, "not both", "fit spd.npz --method lem --pipeline mdm -o m.npz")
	refused(t, "erp needs sets", "eval vectors.npz --kind vectors --pipeline erp|cov|mdm")
}

func TestAModelKeepsItsEstimator(t *testing.T) {
	inFixtures(t)
	succeed(t, "embed sets.npz --plain --estimator shrinkage --amount 0.3 -o c.npz")
	succeed(t, "fit c.npz --method tangent-lr -o late.npz")
	succeed(t, "fit sets.npz --plain --estimator shrinkage --amount 0.3 --method tangent-lr -o flags.npz")
	succeed(t, "fit sets.npz --pipeline cov(estimator=shrinkage,amount=0.3)|tangent|logistic -o steps.npz")
	want := decoded[predictions](t, "predict late.npz c.npz").Predictions[7].Scores
	for _, name := range []string{"flags.npz", "steps.npz"} {
		near(t, name, decoded[predictions](t, "predict", name, "sets.npz").Predictions[7].Scores, want, 1e-9)
	}
	succeed(t, "fit sets.npz --pipeline cov(estimator=shrinkage,amount=0.3) -o plain.npz")
	near(t, "no classifier", decoded[written](t, "transform plain.npz sets.npz").Values, readArray(t, "c.npz", "X").Float, 1e-12)
	refused(t, "no classifier", "predict plain.npz sets.npz")
}

// Each subject has a place of its own, and a label that means nothing.
func TestGroupsStayOnOneSide(t *testing.T) {
	t.Chdir(t.TempDir())
	table, list := "x,z,label,%s\n", "subject\n"
	for i := range 48 {
		table, list = table+fmt.Sprintf("%d,0.%d,%d,s%d\n", i/6, i%6, i/6%2, i/6), list+fmt.Sprintln(i/6)
	}
	writeText(t, "auto.csv", fmt.Sprintf(table, "groups"))
	writeText(t, "named.csv", fmt.Sprintf(table, "visit"))
	writeText(t, "list.csv", list)
	for line, splits := range map[string]int{"auto.csv": 8, "named.csv --groups visit": 8, "auto.csv --groups list.csv": 8, "auto.csv --folds 4": 4} {
		if r := decoded[merits](t, "eval --method euclid "+line).Results[0]; len(r.Splits) != splits || r.Balanced > 50 {
			t.Errorf("%s: %+v", line, r)
		}
	}
	if r := decoded[merits](t, "eval --method euclid auto.csv --groups none --folds 3").Results[0]; len(r.Splits) != 3 || r.Accuracy != 100 || r.AUC != 1 {
		t.Errorf("%+v", r)
	}
	refused(t, `no array or column "session"`, "eval --method euclid auto.csv --groups session")
	refused(t, "need as many groups", "eval --method euclid auto.csv --folds 9")
}

func TestARareClassShows(t *testing.T) {
	t.Chdir(t.TempDir())
	table := "a,b,label\n"
	for i := range 100 {
		table += fmt.Sprintf("0.0%d,0.5,%v\n", i%7, i%10 == 0)
	}
	writeText(t, "rare.csv", table)
	const line = "eval rare.csv --kind vectors --folds 5 --pipeline logistic"
	if r, text := decoded[merits](t, line).Results[0], succeed(t, line); r.Accuracy != 90 || r.Balanced != 50 || !strings.Contains(text, "50.00") || !strings.Contains(text, "largest class has 90.00%") {
		t.Errorf("%+v\n%s", r, text)
	}
}

func TestPotatoFindsTheLoudTrial(t *testing.T) {
	t.Chdir(t.TempDir())
	rng := testmat.Rand(1)
	values := testmat.Normal(rng, 40*50*3)
	floats.Scale(20, values[9*150:][:150])
	save(t, "trials.npy", dataset.Numbers("X", values, 40, 50, 3))
	if got := decoded[struct{ Rejected []int }](t, "potato trials.npy --plain").Rejected; !slices.Equal(got, []int{9}) {
		t.Errorf("rejected %v", got)
	}
	if rows := strings.Fields(succeed(t, "potato trials.npy --train trials.npy --plain")); rows[0] != "item,z,clean" || !strings.HasSuffix(rows[10], ",0") {
		t.Errorf("%v", rows)
	}
}

func TestTopIsTheStartOfEachSortedRow(t *testing.T) {
	inFixtures(t)
	succeed(t, "fit spd.npz --eta 1 --zeta 0.1 -o m.npz")
	for _, line := range []string{"dist spd.npz", "dist spd.npz spd.npz --metric kl --squared", "dist spd.npz --model m.npz --squared"} {
		all, top := decoded[written](t, line).Values, decoded[written](t, line+" --top 3")
		for i := range items {
			row := all[i*items:][:items]
			near(t, line, top.Values[3*i:][:3], slices.Sorted(slices.Values(row))[:3], 1e-9)
			near(t, line, top.Values[3*i:][:3], partition.Pick(row, top.Indices[3*i:][:3]), 1e-9)
		}
	}
	succeed(t, "dist spd.npz --top 2 -o top.npz")
	if got := readArray(t, "top.npz", "indices"); !slices.Equal(got.Shape, []int{items, 2}) || got.Floats()[2] != 1 {
		t.Errorf("%+v", got)
	}
	refused(t, "only 18 items", "dist spd.npz --top 19")
}

func TestAnInterpolatedChannelIsNoObstacle(t *testing.T) {
	t.Chdir(t.TempDir())
	values, labels := testmat.Normal(testmat.Rand(1), 24*30*3), ""
	var wide []float64
	for i := range 24 {
		labels += fmt.Sprintln(i % 2)
		for sample := range slices.Chunk(values[i*90:][:90], 3) {
			sample[i%2] *= 1.3
			wide = append(wide, sample[0], sample[1], (sample[0]+sample[1])/2, sample[2])
		}
	}
	writeText(t, "y.txt", labels)
	save(t, "three.npy", dataset.Numbers("X", values, 24, 30, 3))
	save(t, "four.npy", dataset.Numbers("X", wide, 24, 30, 4))
	const flags = " --plain --estimator sample"
	const eval = " --labels y.txt --folds 3 --method aim,mdm,tangent-lr,stein,lem,cdl-lda" + flags
	got, want := decoded[merits](t, "eval four.npy"+eval).Results, decoded[merits](t, "eval three.npy"+eval).Results
	for i := range 4 {
		if !slices.Equal(got[i].Splits, want[i].Splits) || got[i].AUC != want[i].AUC {
			t.Errorf("got %+v, want %+v", got[i], want[i])
		}
	}
	if _, stderr, status := spdkit(t, "fit four.npy --labels y.txt --method mdm -o m.npz"+flags); status != 0 || !strings.Contains(stderr, "3 of 4 dimensions") {
		t.Errorf("status %d: %s", status, stderr)
	}
	succeed(t, "embed four.npy -o c.npy"+flags)
	for _, command := range []string{"dist", "mean", "tangent"} {
		refused(t, "--pipeline subspace", command+" c.npy")
		refused(t, "--pipeline subspace", command+" four.npy"+flags)
	}
	succeed(t, "fit c.npy --pipeline subspace -o range.npz")
	succeed(t, "transform range.npz c.npy -o small.npy")
	near(t, "distances", decoded[written](t, "dist small.npy").Values, decoded[written](t, "dist three.npy"+flags).Values, 1e-9)
}

func TestAgesAsLabelsGetAWarning(t *testing.T) {
	t.Chdir(t.TempDir())
	table := "a,b,label\n"
	for i := range 24 {
		table += fmt.Sprintf("%d.5,0.%d,%d\n", i*i%11, i%7, 20+i/2)
	}
	writeText(t, "ages.csv", table)
	for _, line := range []string{"fit -o m.npz", "eval --folds 2"} {
		if _, stderr, status := spdkit(t, line+" ages.csv --pipeline ridge"); status != 0 || !strings.Contains(stderr, "look like measurements") {
			t.Errorf("%s: status %d: %s", line, status, stderr)
		}
	}
}
