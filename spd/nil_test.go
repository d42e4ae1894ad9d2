package spd

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/linalg"
)

func TestNilCollectionsAreEmpty(t *testing.T) {
	ctx, one := t.Context(), mat.NewSymDense(1, []float64{1})
	space := must(NewTangentSpace(Riemann, one, nil))
	_, embed := Embed(ctx, nil, EmbedOptions{})
	for _, none := range []linalg.Collection{nil, (*linalg.Batch)(nil), linalg.LowRanks(nil)} {
		_, mean := Mean(ctx, &mat.SymDense{}, Riemann, none, MeanOptions{})
		for i, err := range []error{
			embed,
			mean,
			Distances(ctx, &mat.Dense{}, Riemann, none, nil, Options{}),
			LogEuclidKernel(ctx, &mat.Dense{}, none, nil, Options{}),
			Recenter(ctx, nil, none, one, nil, Options{}),
			space.Vectors(ctx, &mat.Dense{}, none),
		} {
			if err != ErrEmpty {
				t.Errorf("%T, case %d: %v", none, i, err)
			}
		}
		if err := Validate(ctx, none, Options{}); err != nil {
			t.Errorf("%T: %v", none, err)
		}
	}
}

func TestNilPointersLeaveAnArgumentOut(t *testing.T) {
	x := must(linalg.NewBatch(2, 1, []float64{4, 16}))
	var d mat.Dense
	err := Distances(t.Context(), &d, Euclid, x, (*linalg.Batch)(nil), Options{})
	if err != nil || d.At(0, 1) != 12 {
		t.Errorf("distances %v, %v", d, err)
	}
	err = Recenter(t.Context(), x, x, x.At(0), (*mat.SymDense)(nil), Options{})
	if err != nil || x.Data()[0] != 1 || x.Data()[1] != 4 {
		t.Errorf("whitened %v, %v", x.Data(), err)
	}
}
