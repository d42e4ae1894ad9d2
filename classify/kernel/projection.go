package kernel

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Projection is an affine function of a symmetric matrix T: the Map of its inner products
// tr(T·Bᵢ) with a basis. A nil Coef stands for the identity.
type Projection struct {
	Map
	Basis linalg.Collection
}

// Learner finds a Map from a Gram matrix, as the Fit functions do.
type Learner func(w *linalg.Workspace, gram mat.Matrix) (Map, error)

// Learn returns, as a function of matrices, the Map that learn finds from the Gram matrix of the
// gallery. A dense gallery is folded into one matrix Σᵢ Coefᵢⱼ·Tᵢ for each output, which is
// smaller and quicker. A low-rank one would lose its form, so it is kept.
func Learn(ctx context.Context, w *linalg.Workspace, gallery linalg.Collection, learn Learner) (Projection, error) {
	n, d, length := gallery.Len(), gallery.Dim(), gallery.Dim()*(gallery.Dim()+1)/2
	held := new(mat.Dense)
	var gram mat.Matrix = held
	err := checkMemory(4, n, min(n, length))
	if err == nil && n > length {
		gram, err = factored{held, held}, w.Pack(ctx, held, gallery)
	} else if err == nil {
		err = w.Gram(ctx, held, gallery, nil)
	}
	if err != nil {
		return Projection{}, err
	}
	m, err := learn(w, gram)
	if err != nil {
		return Projection{}, err
	}
	outputs := len(m.Offset)
	dense, ok := gallery.(*linalg.Batch)
	if !ok {
		return Projection{m, slices.Clone(gallery.(linalg.LowRanks))}, nil
	}
	kw, folded := w.Kernels(), linalg.MakeBatch(outputs, d)
	rows := kernels.View(outputs, d*d, d*d, folded.Data())
	kw.Mul(rows, 1, kernels.ViewOf(m.Coef).T(), kernels.View(n, d*d, d*d, dense.Data()), 0)
	for j := range outputs {
		kw.Mirror(kernels.View(d, d, d, rows.Row(j)))
	}
	return Projection{Map{Offset: m.Offset}, folded}, nil
}

func checkMemory(copies, n, width int) error {
	return memory.Check(fmt.Sprintf("learning from the inner products of %d items", n), copies, n, width)
}

// Apply returns a row of outputs for each matrix of x.
func (p Projection) Apply(ctx context.Context, w *linalg.Workspace, x linalg.Collection) (*mat.Dense, error) {
	products := new(mat.Dense)
	if err := w.Gram(ctx, products, x, p.Basis); err != nil {
		return nil, err
	}
	if p.Coef != nil {
		return p.Map.Apply(w, products), nil
	}
	for i := range x.Len() {
		floats.Add(products.RawRowView(i), p.Offset)
	}
	return products, nil
}

// LearnLinear is Learn for the rows of x. Its Map takes vectors themselves, not inner products.
func LearnLinear(w *linalg.Workspace, x *mat.Dense, learn Learner) (Map, error) {
	k := w.Kernels()
	n, d := x.Dims()
	if err := checkMemory(4, n, min(n, d)); err != nil {
		return Map{}, err
	}
	moved := mat.DenseCopyOf(x)
	z, gram := kernels.ViewOf(moved), mat.Matrix(factored{moved, moved})
	mean := mats.Centre(k, z)
	if n <= d {
		gram = mat.NewDense(n, n, nil)
		k.Gram(kernels.ViewOf(dense(gram)), z)
	}
	m, err := learn(w, gram)
	if err != nil {
		return m, err
	}
	m.Coef = mats.Product(k, z.T(), kernels.ViewOf(m.Coef))
	for j, v := range mean {
		k.AddScaled(m.Offset, -v, m.Coef.RawRowView(j))
	}
	return m, nil
}
