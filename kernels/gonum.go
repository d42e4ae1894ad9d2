package kernels

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"
)

// ViewOfSym returns a view of the square array behind m. Its upper triangle is the
// matrix, as the symmetric kernels take it; gonum does not keep the lower one, which
// [Workspace.Mirror] fills.
func ViewOfSym(m *mat.SymDense) Matrix {
	raw := m.RawSymmetric()
	return View(raw.N, raw.N, raw.Stride, raw.Data)
}

// ViewOfTri returns an Upper or Lower view of m's triangle.
func ViewOfTri(m *mat.TriDense) Matrix {
	raw := m.RawTriangular()
	v := View(raw.N, raw.N, raw.Stride, raw.Data)
	if raw.Uplo == blas.Lower {
		return v.Lower()
	}
	return v.Upper()
}
