package mats

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/testmat"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

func TestSpectrumDescendsAndFixesSigns(t *testing.T) {
	w, err := linalg.NewWorkspace(nil)
	if err != nil {
		t.Fatal(err)
	}
	a := mat.DenseCopyOf(testmat.SPD(testmat.Rand(1), 7))
	values, rows, err := Spectrum(w, a)
	if err != nil {
		t.Fatal(err)
	}
	for i, v := range values {
		if row := rows.RawRowView(i); i > 0 && !(v <= values[i-1]) || !(floats.Max(row) >= -floats.Min(row)) {
			t.Errorf("eigenpair %d is %v, %v", i, v, row)
		}
	}
	var want mat.Dense
	want.Mul(mat.NewDiagDense(7, values), rows)
	if e := testmat.RelativeError(Product(w.Kernels(), kernels.ViewOf(rows), kernels.ViewOf(a)), &want); e > 1e-13 {
		t.Errorf("V·A differs from Λ·V by %g", e)
	}
	view := kernels.ViewOf(a)
	AddDiagonal(view, 2)
	sum := floats.Sum(values) + 2*7
	for _, got := range []float64{Trace(view), Inner(w.Kernels(), view, kernels.ViewOf(Eye(7, 7)))} {
		if !(math.Abs(got-sum) <= 1e-13*sum) {
			t.Errorf("the trace is %v, not %v", got, sum)
		}
	}
}
