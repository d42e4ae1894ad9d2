package compare

import (
	"math"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
)

// factor is the Cholesky factor U of a Gram matrix G = Uᵀ·U whose vectors come
// and go one at a time, as they do in an active-set solver.
type factor struct {
	k *kernels.Workspace
	u matrix // the leading n×n upper triangle is in use
	n int
}

func newFactor(k *kernels.Workspace, capacity int) *factor {
	return &factor{k: k, u: mats.Zeros(capacity, capacity)}
}

func (f *factor) triangle() matrix { return f.u.Slice(0, f.n, 0, f.n).Upper() }

// reduce overwrites a new vector's inner products with the present ones by its
// column of U. Given its squared length, it returns its squared distance from
// their span.
func (f *factor) reduce(column []float64, square float64) (pivot float64) {
	f.k.SolveVec(column, f.triangle().T())
	return square - f.k.Dot(column, column)
}

// add appends a vector, given the results of reduce.
func (f *factor) add(column []float64, pivot float64) {
	for i, x := range column {
		f.u.Row(i)[f.n] = x
	}
	f.u.Row(f.n)[f.n] = math.Sqrt(pivot)
	f.n++
}

// remove deletes vector at, and restores the triangle by Givens rotations.
func (f *factor) remove(at int) {
	for i := range f.n {
		row := f.u.Row(i)[:f.n]
		from := max(at+1, i)
		copy(row[from-1:], row[from:])
	}
	f.n--
	for i := at; i < f.n; i++ {
		upper, lower := f.u.Row(i)[i:f.n], f.u.Row(i + 1)[i:f.n]
		r := math.Hypot(upper[0], lower[0])
		cos, sin := upper[0]/r, lower[0]/r
		for j, x := range upper {
			upper[j], lower[j] = cos*x+sin*lower[j], cos*lower[j]-sin*x
		}
	}
}

// solve sets x = G⁻¹·x.
func (f *factor) solve(x []float64) {
	f.k.SolveVec(x, f.triangle().T())
	f.k.SolveVec(x, f.triangle())
}
