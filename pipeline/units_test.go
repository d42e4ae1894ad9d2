package pipeline_test

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/pipeline"
)

// scaledTrials has its channels, in turn, times the scales.
func scaledTrials(scales ...float64) (pipeline.Items, []int) {
	sets, labels := trials(40, 2)
	for _, set := range sets {
		set.Apply(func(_, c int, v float64) float64 { return v * scales[c%len(scales)] }, set)
	}
	return items(sets), labels
}

func TestEachEstimatorHasItsOwnRuleForUnits(t *testing.T) {
	for _, c := range []struct {
		text             string
		loud, under, gap bool // whether it standardises
	}{
		{"cov | mdm", true, true, true},
		{"cov(units=one) | mdm", false, false, false},
		{"cov(estimator=oas) | mdm", false, false, true},
		{"cov(estimator=oas, units=one) | mdm", false, false, false},
		{"cov(estimator=sample) | mdm", false, false, false},
		{"delay | cov(estimator=shrinkage) | mdm", false, false, true},
		{"erp | cov(estimator=ledoit-wolf) | mdm", false, false, true},
		{"xdawn(filters=1) | cov(estimator=empirical) | mdm", false, false, true},
		{"xdawn(filters=1) | cov(estimator=oas, units=one) | mdm", false, false, false},
	} {
		for i, scales := range [][]float64{{1e6, 1, 1, 1}, {3e3, 3e3, 1, 1}, {3e4, 3e4, 1, 1}} {
			x, labels := scaledTrials(scales...)
			if got := fit(t, c.text, x, labels).Shape().Units != nil; got != []bool{c.loud, c.under, c.gap}[i] {
				t.Errorf("%s at the scales %v: standardised is %v", c.text, scales, got)
			}
		}
	}
}

func TestAChosenEstimatorTreatsUnitsAsItDoesAlone(t *testing.T) {
	x, labels := scaledTrials(1, 1, 1, 1e3)
	for _, text := range []string{
		"cov(estimator=[oas,ridge]) | mdm", "cov(estimator=[sample,ridge]) | mdm", "cov(units=[one,auto]) | mdm",
		"delay | erp | cov(estimator=[oas,ridge]) | mdm",
	} {
		chosen := fit(t, text, x, labels)
		alone := fit(t, chosen.String(), x, labels)
		if !mat.EqualApprox(scoresOf(t, chosen, x), scoresOf(t, alone, x), 1e-12) || len(chosen.Shape().Units) != len(alone.Shape().Units) {
			t.Errorf("%s differs from %v", text, alone)
		}
	}
}
