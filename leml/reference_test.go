package leml

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/shareddata/research"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// firstGallery returns the logarithms and labels of a split file's first row.
func firstGallery(t *testing.T, logs linalg.Collection, labels []int, splits string) (linalg.Collection, []int) {
	gallery := research.Splits(t, splits)[0]
	picked := make([]int, len(gallery))
	for i, at := range gallery {
		picked[i] = labels[at]
	}
	return linalg.Select(logs, gallery), picked
}

// The expected values come from an independent implementation in NumPy.
func TestReferenceValuesOnETH80(t *testing.T) {
	if testing.Short() {
		t.Skip("fits 401×401 matrices")
	}
	sets, classes := research.ReadSets(t, "data/eth80/eth80.npz")
	eachBackend(t, func(t *testing.T, e *kernels.Engine) {
		check := func(name string, got, want, tol float64) {
			if !(math.Abs(got-want) <= tol) {
				t.Errorf("%s is %.10g, want %.10g", name, got, want)
			}
		}
		all := must(spd.Embed(t.Context(), sets, spd.EmbedOptions{Engine: e, Log: true}))
		plain := make([]float64, 2)
		if err := must(NewMetric(identity(401, 0).sym(), e)).PairSqDistances(t.Context(), plain, all, []Pair{{I: 0, J: 1}, {I: 0, J: 10}}); err != nil {
			t.Fatal(err)
		}
		check("D(0, 1)", plain[0], 111.4599989, 1e-6)
		check("D(0, 10)", plain[1], 331.3733369, 1e-6)

		logs, labels := firstGallery(t, all, classes, "data/eth80/splits.csv")
		p := must(newSpace(t.Context(), must(linalg.NewWorkspace(e)), frame{logs: logs}, allPairs(labels))).problem(func(Pair) bool { return true })
		check("ρ", p.rho, 307.6669254, 1e-6)
		check("τ", p.tau, 62.7928807, 1e-6)
		for _, c := range []struct{ eta, zeta, start, optimum, trace, logDet, active float64 }{
			{1, 0.1, 8.35244017, 4.20951587, 410.57958, 8.13847, 127},
			{10, 0.5, 125.78514662, 22.92255359, 410.50367, -1.74815, 112},
		} {
			m := must(Fit(t.Context(), logs, labels, Options{Engine: e, Eta: c.eta, Zeta: c.zeta, Tol: 1e-13}))
			r, q := m.Report(), m.Q()
			logDet, _ := mat.LogDet(q)
			check("the gap", r.Gap, 0, 1e-13)
			check("P(I)", r.History[0].Objective, c.start, 1e-7)
			check("the optimum", r.Objective, c.optimum, 1e-7)
			check("tr Q", mat.Trace(q), c.trace, 1e-5)
			check("logdet Q", logDet, c.logDet, 1e-5)
			check("the number of active pairs", float64(r.Active), c.active, 0)
		}
	})
}

func TestManyPairsOfEEGConverge(t *testing.T) {
	p, classes := research.Array(t, "data/bci/A01.mat", "P"), research.Labels(t, "data/bci/A01.mat", "Label")
	all := must(linalg.NewBatch(p.Shape[0], p.Shape[1], p.Float))
	if err := linalg.ApplyBatch(t.Context(), all, linalg.Log, all); err != nil {
		t.Fatal(err)
	}
	logs, labels := firstGallery(t, all, classes, "data/bci/A01-split.csv")
	if r := must(Fit(t.Context(), logs, labels, Options{Eta: 10, Zeta: 0.5, MaxEvaluations: 100})).Report(); !r.Converged || r.Pairs != 41328 {
		t.Errorf("a gap of %g after %d evaluations on %d pairs", r.Gap, r.Evaluations, r.Pairs)
	}
}
