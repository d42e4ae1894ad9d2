package pipeline_test

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/neighbors"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/pipeline"
	"github.com/spdkit/spdkit/spd"
)

func fit(t *testing.T, text string, x pipeline.Items, labels []int) *pipeline.Fitted {
	t.Helper()
	f, err := must(pipeline.Parse(text)).Fit(t.Context(), x, pipeline.Targets{Labels: labels}, pipeline.Options{Width: 2})
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return f
}

func scoresOf(t *testing.T, f *pipeline.Fitted, x pipeline.Items) *mat.Dense {
	t.Helper()
	_, scores, err := f.Predict(t.Context(), x)
	if err != nil {
		t.Fatalf("%v: %v", f, err)
	}
	return scores
}

func TestBadTextSaysWhatWouldFit(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "is not a step",
		"cov || mdm":                "is not a step",
		"cov(estimator=oas | mdm":   "is not a step",
		"tangnet":                   "the steps are erp, xdawn",
		"csp(filter=2)":             "its options are filters",
		"csp(2)":                    "name=value",
		"csp(filters=2, filters=3)": "twice",
		"csp(filters=2.5)":          "a whole number",
		"csp(filters=[])":           "is empty",
		"svm(c=nan)":                "a positive number",
		"log(base=2)":               "no options",
		"cov(estimator=lwf)":        "choose from ridge, sample",
		"cov(estimator=[ridge,oas], amount=1) | mdm":   "not oas",
		"mdm(metric=thompson)":                         "choose from riemann",
		"erp | tangent":                                "between them: cov, gaussian",
		"cov | logistic":                               "between them: csp, tangent",
		"tangent | cov":                                "the steps that take those are",
		"mdm | knn":                                    "must be the last",
		"tangent | knn(metric=stein)":                  "needs SPD matrices",
		"svm(c=[" + strings.Repeat("1,", 1000) + "1])": "combinations",
	} {
		if _, err := pipeline.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
	const usual = "cov(estimator=oas) | tangent | svm(kernel=rbf, c=[0.1,10], balanced=true)"
	if got := must(pipeline.Parse(" COV( estimator = 'oas' )|tangent()|svm(C=[.1, 1e1],balanced=True,kernel=rbf,)")).String(); got != usual {
		t.Errorf("got %s", got)
	}
}

// chains use every step.
var chains = []string{
	"erp(class=2) | cov | recenter | fgda | mdm(metric=logeuclid)",
	"xdawn(filters=1) | delay(lags=1) | gaussian(estimator=oas) | leml(eta=1, zeta=0.1, rank=5) | tangent | pca(rank=9) | itml | svm(kernel=rbf)",
	"cov | leml(eta=1, zeta=0.1) | knn(neighbors=3)",
	"cov | leml(eta=1, zeta=0.1, rank=3) | knn(metric=stein)",
	"cov | csp | fixedrank(rank=2) | pls",
	"cov | sqrt | lda",
	"cov | log | pairlda | logistic(l1=0.5)",
	"tangent | lda",
	"cov | tangent | svm",
	"pls",
	"cov(estimator=sample) | subspace | shift(by=0.5) | tangent | firstvalue",
	"orientations(bins=3) | gaussian | lemlmap(rank=3) | ridge",
}

func TestEveryStepSurvivesSavingAndRefusesDamage(t *testing.T) {
	sets, labels := trials(30, 3)
	x := items(sets)
	for _, s := range pipeline.Steps() {
		if !slices.ContainsFunc(chains, func(text string) bool {
			return slices.Contains(regexp.MustCompile(`\w+`).FindAllString(text, -1), s.Name)
		}) {
			t.Errorf("no chain has %s", s.Name)
		}
	}
	for _, text := range chains {
		f := fit(t, text, x, labels)
		restore := func(arrays map[string]pipeline.Array) (*pipeline.Fitted, error) {
			return must(pipeline.Parse(f.String())).Restore(t.Context(), f.Shape(), 3, arrays, nil)
		}
		if !mat.EqualApprox(scoresOf(t, must(restore(must(f.Arrays()))), x), scoresOf(t, f, x), 1e-10) {
			t.Errorf("%s: the restored scores differ", text)
		}
		for name, a := range must(f.Arrays()) {
			for _, damaged := range []pipeline.Array{
				{},
				{Shape: a.Shape, Values: slices.Repeat([]float64{math.NaN()}, len(a.Values))},
				{Shape: append([]int{1}, a.Shape...), Values: a.Values},
			} {
				arrays := must(f.Arrays())
				arrays[name] = damaged
				if _, err := restore(arrays); !errors.Is(err, pipeline.ErrFormat) {
					t.Errorf("%s with a damaged %s: %v", text, name, err)
				}
			}
		}
	}
}

func TestSplitChangesNoScore(t *testing.T) {
	sets, labels := trials(30, 3)
	for _, text := range append(chains, "delay | cov(amount=[0.1,1]) | mdm", "cov | knn(metric=[logeuclid,riemann])") {
		head, rest, err := must(pipeline.Parse(text)).Split(t.Context(), items(sets), false, pipeline.Options{Width: 2})
		if err != nil {
			t.Fatal(err)
		}
		x := must(head.Transform(t.Context(), items(sets), pipeline.TransformOptions{Log: true}))
		f := must(rest.Fit(t.Context(), x, pipeline.Targets{Labels: labels}, pipeline.Options{Width: 2}))
		if !mat.EqualApprox(scoresOf(t, f, x), scoresOf(t, fit(t, text, items(sets), labels), items(sets)), 1e-6) {
			t.Errorf("%s: the scores differ", text)
		}
	}
}

func TestABadTrialIsNamed(t *testing.T) {
	for _, text := range chains {
		sets, labels := trials(30, 3)
		f := fit(t, text, items(sets), labels)
		sets[21].Set(2, 2, math.Inf(1))
		_, fitErr := must(pipeline.Parse(text)).Fit(t.Context(), items(sets), pipeline.Targets{Labels: labels}, pipeline.Options{Width: 2})
		_, _, err := f.Predict(t.Context(), items(sets))
		for _, err := range []error{fitErr, err} {
			if m, ok := errors.AsType[*linalg.MatrixError](err); !ok || m.Index != 21 || !errors.Is(err, linalg.ErrNotFinite) {
				t.Errorf("%s: %v", text, err)
			}
		}
	}
	sets, labels := trials(30, 2)
	f := fit(t, "erp | cov | mdm", items(sets), labels)
	sets[4] = mat.DenseCopyOf(sets[4].Slice(0, 19, 0, 4))
	if _, _, err := f.Predict(t.Context(), items(sets)); err == nil || !strings.Contains(err.Error(), "19 samples") {
		t.Errorf("a short trial: %v", err)
	}
}

// Twins of an item are in its group. So one neighbour looks perfect unless groups are kept whole,
// and many are better where they are, since a quarter of the groups have the wrong label.
func TestListsAreChosenOverWholeGroups(t *testing.T) {
	x := pipeline.Items{Vectors: mat.NewDense(400, 1, nil)}
	var labels, groups []int
	for i := range 400 {
		g := i / 10
		x.Vectors.Set(i, 0, float64(g%2*100+g))
		labels, groups = append(labels, g%2^(g/2%4/3)), append(groups, g)
	}
	const text = "knn(neighbors=[1,101])"
	if got := fit(t, text, x, labels).String(); got != "knn(neighbors=1)" {
		t.Errorf("without groups: %s", got)
	}
	x.Groups = groups
	if f := fit(t, text, x, labels); f.String() != "knn(neighbors=101)" || f.Report().Parameters["neighbors"] != 101 {
		t.Errorf("with groups: %v, %v", f, f.Report())
	}
	if f := fit(t, "pca(rank=[5,1]) | knn", x, labels); f.String() != "pca(rank=1) | knn" || len(f.Report().Warnings) != 1 {
		t.Errorf("a rank that cannot be had: %v, %v", f, f.Report())
	}
}

func TestRecenterUndoesTheGainsOfANewSession(t *testing.T) {
	sets, labels := trials(30, 2)
	x := items(sets)
	x.Groups = make([]int, 30)
	f := fit(t, "cov(estimator=sample) | recenter | mdm", x, labels)
	want := scoresOf(t, f, x)
	if !mat.EqualApprox(scoresOf(t, f, items(sets)), want, 1e-8) {
		t.Error("without groups, it does not whiten by the training mean")
	}
	for _, set := range sets {
		set.Scale(50, set)
	}
	if !mat.EqualApprox(scoresOf(t, f, x), want, 1e-8) {
		t.Error("the gain shows")
	}
	x.Groups[7] = 1
	if _, _, err := f.Predict(t.Context(), x); err == nil || !strings.Contains(err.Error(), "7 is alone") {
		t.Errorf("a group of one: %v", err)
	}
}

func TestFiltersTakeUnlikeUnitsAndAnAverageReference(t *testing.T) {
	for _, text := range []string{"xdawn(filters=2) | cov | tangent | lda", "erp | cov(estimator=oas) | mdm", "cov | csp | lda"} {
		var results []*mat.Dense
		for _, unit := range []float64{1e-6, 1e-9} {
			sets, labels := trials(60, 2)
			for _, set := range sets {
				set.Apply(func(_, c int, v float64) float64 { return v * math.Pow(unit, float64(c/2)) }, set)
			}
			results = append(results, scoresOf(t, fit(t, text, items(sets), labels), items(sets)))
		}
		if !mat.EqualApprox(results[0], results[1], 1e-6) {
			t.Errorf("%s depends on the unit", text)
		}
		sets, labels := trials(60, 2)
		for _, set := range sets {
			for i := range 20 {
				floats.AddConst(-stat.Mean(set.RawRowView(i), nil), set.RawRowView(i))
			}
		}
		if got := mats.Best(scoresOf(t, fit(t, text, items(sets), labels), items(sets)), []int{0, 1}); partition.AUC(floatsOf(got), func(i int) bool { return labels[i] == 1 }) < 0.7 {
			t.Errorf("%s on an average reference: %v", text, got)
		}
	}
}

func floatsOf(labels []int) (values []float64) {
	for _, label := range labels {
		values = append(values, float64(label))
	}
	return values
}

func TestLargeGalleriesScoreAsTablesDo(t *testing.T) {
	const n = 2100
	rng, all, labels := testmat.Rand(1), linalg.MakeBatch(n+5, 3), slices.Repeat([]int{0, 1}, n/2)
	for i := range all.Len() {
		all.At(i).CopySym(testmat.SPD(rng, 3))
	}
	gallery, probes := pipeline.Items{SPD: all.Slice(0, n)}, pipeline.Items{SPD: all.Slice(n, n+5)}
	for _, metric := range []string{"riemann", "logeuclid"} {
		for _, k := range []int{1, 7} {
			f := fit(t, fmt.Sprintf("knn(metric=%s, neighbors=%d)", metric, k), gallery, labels)
			want := mat.NewDense(5, 2, nil)
			must(must(neighbors.New(labels, k)).Predict(t.Context(), want, 5, func(dst *mat.Dense, _, _ int) error {
				return spd.Distances(t.Context(), dst, must(spd.ParseMetric(metric)), probes.SPD, gallery.SPD, spd.Options{})
			}))
			if !mat.EqualApprox(scoresOf(t, f, probes), want, 1e-9) {
				t.Errorf("%v differs", f)
			}
		}
	}
}
