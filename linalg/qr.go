package linalg

import (
	"gonum.org/v1/gonum/mat"
)

// QR computes the thin factorisation A = Q·R of an m×n matrix. With k = min(m, n),
// Q is m×k with orthonormal columns, even if A is rank deficient, and R is k×n,
// upper triangular, with no negative diagonal entry. q or r may be nil, or a.
func (w *Workspace) QR(q, r *mat.Dense, a mat.Matrix) error {
	defer w.release(w.mark())
	m, n := a.Dims()
	var basis, triangle view
	if q != nil {
		basis = denseResult(q, m, min(m, n))
	}
	if r != nil {
		triangle = denseResult(r, min(m, n), n)
	}
	return w.core().QR(basis, triangle, w.general(a)).Err()
}
