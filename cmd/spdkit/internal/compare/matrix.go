package compare

import (
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// matrix is a row-major view. Unlike a mat.Dense it may have no rows, as the
// basis of a set of one image does. Vectors are always rows.
type matrix = kernels.Matrix

func identity(rows, cols int) matrix {
	m := mats.Zeros(rows, cols)
	for i := range min(rows, cols) {
		m.Row(i)[i] = 1
	}
	return m
}

func height(m matrix) int {
	rows, _ := m.Dims()
	return rows
}

func width(m matrix) int {
	_, cols := m.Dims()
	return cols
}

// rowRange returns rows lo to hi−1 of m, sharing its storage.
func rowRange(m matrix, lo, hi int) matrix { return m.Slice(lo, hi, 0, width(m)) }

// top returns the first n rows of m, or all if it has fewer.
func top(m matrix, n int) matrix { return rowRange(m, 0, min(n, height(m))) }

func clone(w *linalg.Workspace, m matrix) matrix {
	c := mats.Zeros(m.Dims())
	w.Kernels().Copy(c, m)
	return c
}

// dense copies m, which is not empty.
func dense(w *linalg.Workspace, m matrix) *mat.Dense {
	d := mat.NewDense(height(m), width(m), nil)
	w.Kernels().Copy(kernels.ViewOf(d), m)
	return d
}

func product(w *linalg.Workspace, a, b matrix) matrix {
	c := mats.Zeros(height(a), width(b))
	w.Kernels().Mul(c, 1, a, b, 0)
	return c
}

// combine returns α·A + β·B.
func combine(w *linalg.Workspace, alpha float64, a matrix, beta float64, b matrix) matrix {
	c := mats.Zeros(a.Dims())
	for i := range height(c) {
		w.Kernels().Scale(c.Row(i), alpha, a.Row(i))
		w.Kernels().AddScaled(c.Row(i), beta, b.Row(i))
	}
	return c
}

// submatrix copies the given rows and columns of m.
func submatrix(m matrix, rows, cols []int) matrix {
	s := mats.Zeros(len(rows), len(cols))
	for r, i := range rows {
		from, to := m.Row(i), s.Row(r)
		for c, j := range cols {
			to[c] = from[j]
		}
	}
	return s
}

// mapped returns f of every element of m.
func mapped(m matrix, f func(float64) float64) matrix {
	out := mats.Zeros(m.Dims())
	for i := range height(m) {
		to := out.Row(i)
		for j, x := range m.Row(i) {
			to[j] = f(x)
		}
	}
	return out
}

func viewOfSym(s *mat.SymDense) matrix {
	raw := s.RawSymmetric()
	return kernels.View(raw.N, raw.N, raw.Stride, raw.Data)
}

// member returns matrix i of b, sharing its storage.
func member(b *linalg.Batch, i int) matrix {
	d := b.Dim()
	return kernels.View(d, d, d, b.Data()[i*d*d:])
}

// eigen returns the eigenvalues, descending, and the eigenvectors of the
// symmetric matrix in the upper triangle of a.
func eigen(w *linalg.Workspace, a matrix) (values []float64, vectors matrix, err error) {
	values, rows, err := mats.Spectrum(w, dense(w, a))
	if err != nil {
		return nil, matrix{}, err
	}
	return values, kernels.ViewOf(rows), nil
}

// inverseFactor returns the lower triangular F with F·A·Fᵀ = I.
func inverseFactor(w *linalg.Workspace, a matrix) (*mat.Dense, error) {
	u, f := clone(w, a), mat.NewDense(height(a), height(a), nil)
	if !w.Kernels().Cholesky(u, u) {
		return nil, &linalg.MatrixError{Index: -1, Err: linalg.ErrNotPositiveDefinite}
	}
	w.Kernels().InvertLower(kernels.ViewOf(f), u.Upper().T())
	return f, nil
}

// orthonormal returns orthonormal rows that span those of x, which are
// independent.
func orthonormal(w *linalg.Workspace, x matrix) (matrix, error) {
	q := dense(w, x.T())
	if err := w.QR(q, nil, q); err != nil {
		return matrix{}, err
	}
	return clone(w, kernels.ViewOf(q).T()), nil
}

// denseSym copies the symmetric matrix in the upper triangle of m.
func denseSym(w *linalg.Workspace, m matrix) *mat.SymDense {
	return mat.NewSymDense(height(m), dense(w, m).RawMatrix().Data)
}
