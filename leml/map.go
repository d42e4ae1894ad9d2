package leml

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/leml/internal/pairsum"
	"github.com/spdkit/spdkit/linalg"
)

// Map takes a logarithm T of order d to Wᵀ·T·W, the logarithm of a point on the manifold of k×k
// SPD matrices. It is immutable and safe for concurrent use.
type Map struct {
	engine *kernels.Engine
	rows   *mat.Dense // Wᵀ
}

// NewMap returns the map of a d×k matrix W, which it copies. It runs on e, which may be nil.
func NewMap(w mat.Matrix, e *kernels.Engine) *Map {
	return &Map{engine: e, rows: mat.DenseCopyOf(w.T())}
}

// W returns a copy of the map's matrix.
func (m *Map) W() *mat.Dense { return mat.DenseCopyOf(m.rows.T()) }

// Transform maps each logarithm.
func (m *Map) Transform(ctx context.Context, logs linalg.Collection) (mapped *linalg.Batch, err error) {
	k, d := m.rows.Dims()
	if argument.Len(logs) == 0 {
		return linalg.MakeBatch(0, k), nil
	}
	if logs.Dim() != d {
		return nil, fmt.Errorf("%w: the matrices are of order %d, and the map takes order %d", ErrDim, logs.Dim(), d)
	}
	err = linalg.With(m.engine, func(w *linalg.Workspace) error {
		mapped, err = pairsum.Congruences(ctx, w, m.rows, logs)
		return err
	})
	if err != nil {
		return nil, err
	}
	return mapped, nil
}
