package pipeline_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/pipeline"
)

// referenced returns trials of four channels after an average reference, each value rounded by round, and their first three channels.
func referenced(round func(float64) float64) (all, dropped []*mat.Dense, labels []int) {
	all, labels = trials(40, 2)
	for _, set := range all {
		for i := range 20 {
			row, mean := set.RawRowView(i), 0.0
			for c := range row {
				row[c] = round(row[c] + 5)
				mean = round(mean + row[c]/4)
			}
			for c := range row {
				row[c] = round(row[c] - mean)
			}
		}
		dropped = append(dropped, mat.DenseCopyOf(set.Slice(0, 20, 0, 3)))
	}
	return all, dropped, labels
}

func exact(v float64) float64 { return v }

func TestASharedNullSpaceIsAsChannelsDropped(t *testing.T) {
	for tol, round := range map[float64]func(float64) float64{1e-7: exact, 1e-4: func(v float64) float64 { return float64(float32(v)) }} {
		all, dropped, labels := referenced(round)
		for _, text := range []string{"COV | mdm", "COV | knn", "COV | tangent | logistic", "COV | recenter | mdm(metric=stein)", "erp | COV | mdm", "COV | tangent | svm(c=[1,2])"} {
			text = strings.Replace(text, "COV", "cov(estimator=sample)", 1)
			f, plain := fit(t, text, items(all), labels), fit(t, text, items(dropped), labels)
			if !strings.Contains(f.String(), "sample) | subspace | ") || len(f.Report().Warnings) != 1 || strings.Contains(plain.String(), "subspace") || plain.Report().Warnings != nil {
				t.Errorf("%v with %v, and %v", f, f.Report(), plain)
			}
			restored := must(must(pipeline.Parse(f.String())).Restore(t.Context(), f.Shape(), 2, must(f.Arrays()), nil))
			if !mat.EqualApprox(scoresOf(t, restored, items(all)), scoresOf(t, plain, items(dropped)), max(tol, 1e-4*float64(strings.Count(text, "svm")))) {
				t.Errorf("%s differs by more than %g", text, tol)
			}
		}
	}
}

func TestSplitLeavesANullSpaceToTheFit(t *testing.T) {
	all, _, labels := referenced(exact)
	for _, text := range []string{"cov(estimator=sample) | lda", "cov(estimator=empirical) | log | ridge", "cov(estimator=sample) | leml(eta=1, zeta=0.1) | knn"} {
		head, rest, err := must(pipeline.Parse(text)).Split(t.Context(), items(all), false, pipeline.Options{})
		if err != nil {
			t.Fatal(err)
		}
		x := must(head.Transform(t.Context(), items(all), pipeline.TransformOptions{Log: true}))
		f := must(rest.Fit(t.Context(), x, pipeline.Targets{Labels: labels}, pipeline.Options{}))
		if !mat.EqualApprox(scoresOf(t, f, x), scoresOf(t, fit(t, text, items(all), labels), items(all)), 1e-9) || len(f.Report().Warnings) == 0 {
			t.Errorf("%s: the scores differ, or %v", text, f.Report())
		}
	}
}

func TestOnlyWhatNeedsItGetsASubspace(t *testing.T) {
	all, _, labels := referenced(exact)
	for _, text := range []string{"cov(estimator=oas) | mdm", "cov(estimator=sample) | subspace | mdm", "cov(estimator=sample) | csp | lda",
		"cov(estimator=sample) | knn(metric=wasserstein)", "cov(estimator=sample) | mdm(metric=wasserstein)", "cov(estimator=sample) | tangent(metric=euclid) | lda"} {
		if f := fit(t, text, items(all), labels); f.String() != text || f.Report().Warnings != nil {
			t.Errorf("%s became %v, with %v", text, f, f.Report())
		}
	}
}

func TestATrialThatIsSingularInTheRangeIsNamed(t *testing.T) {
	const text = "cov(estimator=sample) | mdm"
	all, _, labels := referenced(exact)
	f := fit(t, text, items(all), labels)
	for _, i := range []int{3, 17} {
		for sample := range 20 {
			row := all[i].RawRowView(sample)
			row[0], row[1] = (row[0]+row[1])/2, (row[0]+row[1])/2
		}
	}
	_, fitErr := must(pipeline.Parse(text)).Fit(t.Context(), items(all), pipeline.Targets{Labels: labels}, pipeline.Options{})
	_, _, err := f.Predict(t.Context(), items(all))
	for _, err := range []error{fitErr, err} {
		if bad, ok := errors.AsType[*linalg.MatrixError](err); !ok || !slices.Equal(bad.Indices, []int{3, 17}) || !errors.Is(err, linalg.ErrNotPositiveDefinite) {
			t.Errorf("got %v", err)
		}
	}
}
