package linalg

import (
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestCallsOnTheDefaultEngine(t *testing.T) {
	a := mat.NewSymDense(2, []float64{4, 2, 2, 4})
	batch, err := BatchOf(a, a)
	must(t, err)
	var u mat.TriDense
	one, both := make([]float64, 2), make([]float64, 4)
	must(t, Cholesky(&u, a))
	must(t, Eigen(one, nil, a))
	must(t, EigenBatch(t.Context(), both, nil, batch))
	got := append(append(one, both...), u.At(0, 0), u.At(0, 1), u.At(1, 1)*u.At(1, 1))
	if want := []float64{2, 6, 2, 6, 2, 6, 2, 1, 3}; !floats.EqualApprox(got, want, 1e-14) {
		t.Errorf("got %v, want %v", got, want)
	}
}
