package pairsum

import (
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/scratch"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// borrow lends a rows×cols matrix whose rows start on cache lines.
func borrow(s *scratch.Stack[float64], rows, cols int) kernels.Matrix {
	stride := roundUp(cols, 8)
	return kernels.View(rows, cols, stride, s.Take(rows*stride))
}

// stacks holds scratch memory for each worker of a workspace.
type stacks []scratch.Stack[float64]

func newStacks(w *linalg.Workspace) stacks { return make(stacks, w.Kernels().Workers()) }

// of returns the stack of the worker that holds w, emptied.
func (s stacks) of(w *linalg.Workspace) *scratch.Stack[float64] {
	own := &s[0]
	if len(s) > 1 {
		own = &s[w.Kernels().Index()]
	}
	own.Release(0)
	return own
}

// factors returns the a, s and U of the matrix a·I + Uᵀ·diag(s)·U.
func factors(l *linalg.LowRank) (a float64, s []float64, u kernels.Matrix) {
	a, s, basis := l.Parts()
	return a, s, kernels.ViewOf(basis)
}

func stored(b *linalg.Batch, i int) kernels.Matrix {
	d := b.Dim()
	return kernels.View(d, d, d, b.Data()[i*d*d:])
}

// scaleRows sets dst = diag(s)·src.
func scaleRows(k *kernels.Workspace, dst kernels.Matrix, s []float64, src kernels.Matrix) {
	for i, x := range s {
		k.Scale(dst.Row(i), x, src.Row(i))
	}
}

// expand borrows a matrix whose upper triangle is that of item i less shift·I.
func expand(k *kernels.Workspace, buf *scratch.Stack[float64], items linalg.Collection, i int, shift float64) kernels.Matrix {
	d := items.Dim()
	t := borrow(buf, d, d)
	defer buf.Release(buf.Mark())
	switch items := items.(type) {
	case *linalg.Batch:
		k.Copy(t, stored(items, i))
	case linalg.LowRanks:
		a, s, u := factors(items[i])
		su := borrow(buf, len(s), d)
		scaleRows(k, su, s, u)
		k.Mul(t.Upper(), 1, u.T(), su, 0)
		shift -= a
	}
	mats.AddDiagonal(t, -shift)
	return t
}

// sqNorm returns the squared Frobenius norm of item i.
func sqNorm(k *kernels.Workspace, items linalg.Collection, i int) (sum float64) {
	if b, ok := items.(*linalg.Batch); ok {
		return upperSqNorm(k, stored(b, i))
	}
	a, s, _ := factors(items.(linalg.LowRanks)[i])
	for _, x := range s {
		sum += (a + x) * (a + x)
	}
	return sum + float64(items.Dim()-len(s))*a*a
}

// meanEigenvalue returns tr T/d for item i.
func meanEigenvalue(items linalg.Collection, i int) float64 {
	d := float64(items.Dim())
	if b, ok := items.(*linalg.Batch); ok {
		return mats.Trace(stored(b, i)) / d
	}
	a, s, _ := factors(items.(linalg.LowRanks)[i])
	for _, x := range s {
		a += x / d
	}
	return a
}

// upperSqNorm returns ‖A‖² for the symmetric matrix in a's upper triangle.
func upperSqNorm(k *kernels.Workspace, a kernels.Matrix) (sum float64) {
	d, _ := a.Dims()
	for i := range d {
		row := a.Row(i)[i:]
		sum += row[0]*row[0] + 2*k.Dot(row[1:], row[1:])
	}
	return sum
}

// addTranspose sets the upper triangle of dst to A + Aᵀ.
func addTranspose(k *kernels.Workspace, dst, a kernels.Matrix) {
	k.Copy(dst, a.T())
	d, _ := a.Dims()
	for i := range d {
		k.AddScaled(dst.Row(i)[i:], 1, a.Row(i)[i:])
	}
}

func roundUp(a, b int) int { return (a + b - 1) / b * b }
