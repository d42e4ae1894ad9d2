package spd

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/linalg"
)

var logChol = flatGeometry("logchol", flatMap{batch: logFactors, back: fromLogFactor, logarithmic: true}, nil)

// logFactors holds each factor in the upper triangle of a symmetric matrix, whose norm counts
// the entries off the diagonal twice.
func logFactors(ctx context.Context, w *linalg.Workspace, dst, src *linalg.Batch) error {
	if err := w.CholeskyBatch(ctx, dst, src); err != nil {
		return err
	}
	set, d := vectorKernels(w), dst.Dim()
	for i := range dst.Len() {
		// The last row lies below the triangle but for its end, so it can lend its room to the diagonal.
		u := item(dst, i)
		diagonal := u[(d-1)*d:]
		for p := range diagonal {
			diagonal[p] = u[p*d+p]
		}
		set.Log(diagonal)
		set.Scale(u[:(d-1)*d], 1/math.Sqrt2, u)
		for p, l := range diagonal {
			u[p*d+p] = l
		}
		clear(diagonal[:d-1])
	}
	return nil
}

func fromLogFactor(w *linalg.Workspace, dst, image *mat.SymDense) error {
	d := image.SymmetricDim()
	u := mat.NewDense(d, d, nil)
	for p := range d {
		row := symView(image).Row(p)[p:]
		w.Kernels().Scale(u.RawRowView(p)[p:], math.Sqrt2, row)
		u.Set(p, p, math.Exp(row[0]))
	}
	return store(w, dst, gramOf(w, u))
}
