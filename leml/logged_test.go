package leml

import (
	"errors"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/linalg"
)

// largeMatrices returns matrices whose logarithms are positive definite too.
func largeMatrices(t *testing.T) (x *linalg.Batch, labels []int) {
	rng := testmat.Rand(1)
	var all []*mat.SymDense
	for i := range 24 {
		a := testmat.SPD(rng, 4)
		a.ScaleSym(1000, a)
		all, labels = append(all, a), append(labels, i%2)
	}
	x, err := linalg.BatchOf(all...)
	if err != nil {
		t.Fatal(err)
	}
	return x, labels
}

func TestMatricesThatWereNeverLogged(t *testing.T) {
	x, labels := largeMatrices(t)
	opts := Options{Eta: 1, Zeta: 1}
	if _, err := Fit(t.Context(), x, labels, opts); !errors.Is(err, ErrNotLogged) {
		t.Errorf("got %v", err)
	}
	err := linalg.ApplyBatch(t.Context(), x, linalg.Log, x)
	_, marked := Fit(t.Context(), x.Slice(0, 20), labels[:20], opts)
	bare, _ := linalg.NewBatch(x.Len(), x.Dim(), x.Data())
	opts.Logged = true
	_, vouched := Fit(t.Context(), bare, labels, opts)
	if err := errors.Join(err, marked, vouched); err != nil {
		t.Error(err)
	}
}

func TestCyclicWarnsOnlyFarFromTheOptimum(t *testing.T) {
	x, labels := largeMatrices(t)
	if err := linalg.ApplyBatch(t.Context(), x, linalg.Log, x); err != nil {
		t.Fatal(err)
	}
	for eta, far := range map[float64]bool{0.01: false, 100: true} {
		exact, errExact := Fit(t.Context(), x, labels, Options{Eta: eta, Zeta: 1})
		cyclic, err := Fit(t.Context(), x, labels, Options{Eta: eta, Zeta: 1, Solver: Cyclic})
		if err := errors.Join(err, errExact); err != nil {
			t.Fatal(err)
		}
		r := cyclic.Report()
		gap := 1 - exact.Report().Objective/r.Objective
		if gap > farGap != far || strings.Contains(strings.Join(r.Warnings, ""), "gap") != far || !(r.Gap >= gap) {
			t.Errorf("eta %v: the gap is %v, reported as %v with %q", eta, gap, r.Gap, r.Warnings)
		}
	}
}
