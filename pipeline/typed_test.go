package pipeline_test

import (
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/classify"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/pipeline"
	"github.com/spdkit/spdkit/spd"
)

// FirstValue is a classifier that is a plain value, and takes the first values of a vector for its scores.
type FirstValue struct{}

type firstValue struct{ pipeline.Setting }

func (*FirstValue) Declare(pipeline.Kind) pipeline.Declaration {
	return pipeline.Declaration{Name: "firstvalue", From: []pipeline.Kind{pipeline.Vectors}, To: pipeline.Scores, Learns: pipeline.FromLabels,
		New: func(s pipeline.Setting) pipeline.Learner { return firstValue{s} }}
}

func (firstValue) Meaning() string { return "a value" }

func (s firstValue) Score(_ context.Context, dst *mat.Dense, x pipeline.Items) ([]int, error) {
	dst.Copy(x.Vectors)
	return mats.Best(dst, partition.Range(0, s.Classes)), nil
}

func init() { pipeline.Register(&FirstValue{}) }

// Unregistered has a field that is no option.
type Unregistered struct{ Weights []float64 }

func (*Unregistered) Declare(in pipeline.Kind) pipeline.Declaration {
	d := (&FirstValue{}).Declare(in)
	d.Name = "unregistered"
	return d
}

func TestTypedStepsAreTheirText(t *testing.T) {
	type steps = []pipeline.Step
	for text, typed := range map[string]steps{
		"xdawn(filters=2) | cov(estimator=ledoit-wolf) | mdm(metric=stein)": {&pipeline.Xdawn{Filters: 2}, &pipeline.Cov{Estimator: spd.LedoitWolf}, &pipeline.MDM{Metric: spd.Stein}},
		"leml(eta=1, zeta=0) | knn(metric=riemann)":                         {&pipeline.LEML{Eta: 1, Zeta: new(0.0)}, &pipeline.KNN{Metric: new(spd.Riemann)}},
		"shift(by=[0.1,2]) | knn(neighbors=[3,1])":                          {pipeline.Grid(&Shift{}, &Shift{By: 2}), pipeline.Grid(&pipeline.KNN{Neighbors: 3}, &pipeline.KNN{})},
	} {
		p := must(pipeline.New(typed...))
		if p.String() != text || !reflect.DeepEqual(p.Steps(), must(pipeline.Parse(text)).Steps()) {
			t.Errorf("got %v, want %s", p, text)
		}
	}
	step := &pipeline.CSP{Filters: 2}
	p := must(pipeline.New(step))
	step.Filters, p.Steps()[0].(*pipeline.CSP).Filters = 3, 5
	if got := p.Steps()[0].(*pipeline.CSP).Filters; got != 2 {
		t.Errorf("the pipeline changed with its step, to %d filters", got)
	}
	for want, typed := range map[string]steps{
		"at least one step":   nil,
		"filters is -1":       {&pipeline.CSP{Filters: -1}},
		"c is NaN":            {&pipeline.SVM{C: math.NaN()}},
		"choose from linear":  {&pipeline.SVM{Kernel: "cubic"}},
		"rank is left out":    {pipeline.Grid(&pipeline.PCA{}, &pipeline.PCA{Rank: 2}), &pipeline.KNN{}},
		"steps of one type":   {pipeline.Grid(&pipeline.KNN{}, pipeline.Grid(&pipeline.KNN{}, &pipeline.MDM{}))},
		"a step is nil":       {&pipeline.Cov{}, nil},
		"step is nil":         {(*pipeline.MDM)(nil)},
		"between them":        {&pipeline.Cov{}, &pipeline.Logistic{}},
		"pipeline.Register f": {&Unregistered{}},
	} {
		if _, err := pipeline.New(typed...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRegisterRefusesWhatAFileWouldConfuse(t *testing.T) {
	for want, step := range map[string]pipeline.Step{"already": &pipeline.CSP{}, "an option for each field": &Unregistered{}} {
		func() {
			defer func() {
				if got, _ := recover().(string); !strings.Contains(got, want) {
					t.Errorf("got %q, want %q", got, want)
				}
			}()
			pipeline.Register(step)
		}()
	}
}

func TestTheCoreNamesNoStep(t *testing.T) {
	var names []string
	for _, s := range pipeline.Steps() {
		names = append(names, s.Name)
	}
	for _, path := range must(filepath.Glob("*.go")) {
		if strings.HasPrefix(path, "step_") || strings.HasSuffix(path, "_test.go") || path == "registry.go" {
			continue
		}
		ast.Inspect(must(parser.ParseFile(token.NewFileSet(), path, nil, 0)), func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.SelectorExpr:
				return false
			case *ast.Ident:
				if n.IsExported() && n.Name != "Log" && slices.Contains(names, strings.ToLower(n.Name)) { // Log is also a field.
					t.Errorf("%s names %s", path, n.Name)
				}
			case *ast.BasicLit:
				if slices.Contains(names, strings.Trim(n.Value, `"`)) {
					t.Errorf("%s names %s", path, n.Value)
				}
			}
			return true
		})
	}
}

func TestStepsScoreAsTheirFunctions(t *testing.T) {
	ctx := t.Context()
	sets, labels := trials(40, 3)
	x := must(spd.Embed(ctx, spd.SetsOf(sets...), spd.EmbedOptions{Plain: true}))
	train, test, labels := x.Range(0, 30), x.Range(30, 40), labels[:30]
	for text, twin := range map[string]classify.Classifier{
		"knn":                must(classify.NewKNN(ctx, train, labels, classify.KNNOptions{})),
		"knn(neighbors=3)":   must(classify.FitKNN(ctx, train, labels, classify.KNNOptions{Neighbors: 3})),
		"tangent | logistic": must(classify.FitTangentLR(ctx, train, labels, classify.TangentLROptions{})),
		"lda":                must(classify.FitCDLLDA(ctx, train, labels, classify.CDLLDAOptions{})),
		"pls":                must(classify.FitCDLPLS(ctx, train, labels, classify.CDLPLSOptions{})),
	} {
		var want mat.Dense
		must(twin.Scores(ctx, &want, test))
		if !mat.EqualApprox(scoresOf(t, fit(t, text, pipeline.Items{SPD: train}, labels), pipeline.Items{SPD: test}), &want, 1e-12) {
			t.Errorf("%s differs from its function", text)
		}
	}
	var votes mat.Dense
	must(must(classify.FitKNN(ctx, train, labels, classify.KNNOptions{})).Scores(ctx, &votes, test))
	if row := votes.RawRowView(0); floats.Max(row) != 1 || floats.Sum(row) != 1 {
		t.Errorf("one neighbour's votes are %v", row)
	}
}

func TestProgressMovesAndNeverGoesBack(t *testing.T) {
	sets, labels := trials(1100, 2)
	for _, text := range []string{"cov | tangent | svm", "cov | tangent | ridge", "cov(estimator=sample) | mdm", "cov | tangent | logistic(c=[1,2])"} {
		var shares []float64
		must(must(pipeline.Parse(text)).Fit(t.Context(), items(sets), pipeline.Targets{Labels: labels}, pipeline.Options{
			Progress: func(done, total int) { shares = append(shares, float64(done)/float64(total)) }}))
		if shares = slices.Compact(shares); len(shares) < 4 || !slices.IsSorted(shares) || !(shares[len(shares)-1] <= 1) {
			t.Errorf("%s: %v", text, shares)
		}
	}
}

// The scores of so many items and classes would take 550 GB.
func TestTooManyClassesAreAnError(t *testing.T) {
	const n = 1 << 18
	x, labels := pipeline.Items{Vectors: testmat.Dense(testmat.Rand(1), n, 2)}, partition.Range(0, n)
	labels[n-1] = 0
	for _, text := range []string{"logistic", "logistic(l1=1)", "svm", "svm(kernel=rbf)", "ridge", "pls", "lda", "knn"} {
		f, err := must(pipeline.Parse(text)).Fit(t.Context(), x, pipeline.Targets{Labels: labels}, pipeline.Options{})
		if err == nil {
			_, _, err = f.Predict(t.Context(), x)
		}
		if _, ok := errors.AsType[*memory.Error](err); !ok {
			t.Errorf("%s: %v", text, err)
		}
	}
}
