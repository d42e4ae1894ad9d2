package classify

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/kernelfit"
	"github.com/spdkit/spdkit/internal/kernelfit/fitted"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// projection is an affine function of a logarithm T: the Map of its inner products
// tr(T·Bᵢ) with the basis. A nil Coef stands for the identity.
type projection struct {
	kernelfit.Map
	basis linalg.Collection
	logs  bool // the inputs are logarithms already
}

// storeProjection puts into s the function m of the inner products with the gallery.
// A dense gallery is folded into one matrix Σᵢ Coefᵢⱼ·Tᵢ for each output, which is
// smaller and quicker. A low-rank one would lose its form, so it is kept.
func storeProjection(w *linalg.Workspace, s *fitted.State, gallery linalg.Collection, m kernelfit.Map) {
	n, d, outputs := gallery.Len(), gallery.Dim(), len(m.Offset)
	s.Arrays[arrayOffset] = mat.NewDense(1, outputs, m.Offset)
	dense, ok := gallery.(*linalg.Batch)
	if !ok {
		s.Matrices, s.Arrays[arrayCoef] = slices.Clone(gallery.(linalg.LowRanks)), m.Coef
		return
	}
	kw, folded := w.Kernels(), linalg.MakeBatch(outputs, d)
	rows := kernels.View(outputs, d*d, d*d, folded.Data())
	kw.Mul(rows, 1, kernels.ViewOf(m.Coef).T(), kernels.View(n, d*d, d*d, dense.Data()), 0)
	for j := range outputs {
		kw.Mirror(kernels.View(d, d, d, rows.Row(j)))
	}
	s.Matrices = folded
}

// projectionOf is the inverse of storeProjection.
func projectionOf(s fitted.State) (p projection, err error) {
	p.basis, p.logs = s.Matrices, s.Logs
	outputs := s.Matrices.Len()
	if coef := s.Arrays[arrayCoef]; coef != nil {
		_, outputs = coef.Dims()
		if p.Coef, err = array(s, arrayCoef, s.Matrices.Len(), outputs); err != nil {
			return p, err
		}
	}
	offset, err := array(s, arrayOffset, 1, outputs)
	if err != nil {
		return p, err
	}
	p.Offset = offset.RawRowView(0)
	return p, nil
}

// apply returns a row of outputs for each matrix of x.
func (p projection) apply(ctx context.Context, w *linalg.Workspace, x linalg.Collection) (*mat.Dense, error) {
	logs, err := logarithms(ctx, w, x, p.logs)
	if err != nil {
		return nil, err
	}
	products := new(mat.Dense)
	if err := w.Gram(ctx, products, logs, p.basis); err != nil {
		return nil, err
	}
	if p.Coef != nil {
		return p.Apply(w, products), nil
	}
	for i := range x.Len() {
		floats.Add(products.RawRowView(i), p.Offset)
	}
	return products, nil
}
