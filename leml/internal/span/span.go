// Package span writes matrices a·I + Uᵀ·S·U of order d in a basis that holds the rows of all their
// U. There they have the order r of that basis, and outside it each is just a·I.
//
// The basis is built from the last matrix to the first, so the coordinates form a staircase: the
// later a matrix comes, the more of its trailing coordinates are zero.
package span

import (
	"fmt"
	"runtime/debug"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Order returns the r of a basis for the items, which is the sum of their ranks.
func Order(items linalg.LowRanks) (r int) {
	for _, item := range items {
		r += item.Rank()
	}
	return r
}

// Orthonormal returns the items in a basis, and that basis as the columns of a d×r matrix. Its last
// spare columns are orthogonal to every item. r = Order(items) + spare must be at most d.
//
// It takes 4·d·r² operations. Vectors that depend on the others need no care: they add columns
// that no item uses.
func Orthonormal(e *kernels.Engine, items linalg.LowRanks, spare int) (linalg.LowRanks, *mat.Dense, error) {
	vectors, err := stack(items, spare, 5)
	if err != nil {
		return nil, nil, err
	}
	r, d := vectors.Dims()
	defer Collect(r * d)
	// The factorisation borrows several times the size of the basis, which a shared workspace would keep.
	w, err := linalg.NewWorkspace(e)
	if err != nil {
		return nil, nil, err
	}
	basis, triangle := mat.NewDense(d, r, nil), mat.NewDense(r, r, nil)
	w.Kernels().Copy(kernels.ViewOf(basis), kernels.ViewOf(vectors).T())
	Collect(r * d)
	if err := w.QR(basis, triangle, basis); err != nil {
		return nil, nil, err
	}
	inside, err := unstack(w.Kernels(), items, kernels.ViewOf(triangle))
	return inside, basis, err
}

// ridge is added to the inner products of an Implicit basis, so that they have a Cholesky factor.
const ridge = 1e-11

// Implicit is a basis that is never formed, at a quarter of the cost of Orthonormal. With the items'
// vectors as the rows of V and V·Vᵀ + ridge·I = Rᵀ·R, it is R⁻ᵀ·V.
//
// The ridge amounts to giving each vector a tiny part in a dimension of its own, which Lift leaves out.
// So the basis is orthonormal only along directions that the vectors truly reach, and a caller
// must check that Lift keeps the lengths that it relies on.
type Implicit struct {
	Items         linalg.LowRanks // in the basis
	vectors, root kernels.Matrix
}

// NewImplicit returns a basis of order Order(items) + 1, whose last direction no item reaches. It returns
// nil if rounding error outweighs the ridge.
func NewImplicit(k *kernels.Workspace, items linalg.LowRanks) (*Implicit, error) {
	vectors, err := stack(items, 1, 2)
	if err != nil {
		return nil, err
	}
	r, _ := vectors.Dims()
	b := &Implicit{vectors: kernels.ViewOf(vectors), root: mats.Zeros(r, r)}
	k.SymRankK(b.root, 1, b.vectors, 0)
	mats.AddDiagonal(b.root, ridge)
	if !k.Cholesky(b.root, b.root) {
		return nil, nil
	}
	b.Items, err = unstack(k, items, b.root)
	return b, err
}

// Lift returns the vectors of length d whose coordinates are the given rows.
func (b *Implicit) Lift(k *kernels.Workspace, rows kernels.Matrix) *mat.Dense {
	n, r := rows.Dims()
	coefficients := mats.Zeros(r, n)
	k.Copy(coefficients, rows.T())
	k.Solve(coefficients, b.root.Upper())
	return mats.Product(k, coefficients.T(), b.vectors)
}

// stack returns the items' vectors as rows, the last item's first, and then spare rows of zeros.
// There must be room for so many copies of them.
func stack(items linalg.LowRanks, spare, copies int) (*mat.Dense, error) {
	r, d := Order(items)+spare, items.Dim()
	if err := memory.Check(fmt.Sprintf("the span of %d vectors of length %d", r, d), copies, r, d); err != nil {
		return nil, err
	}
	vectors, end := mat.NewDense(r, d, nil), r-spare
	for _, item := range items {
		_, _, u := item.Parts()
		vectors.Slice(end-item.Rank(), end, 0, d).(*mat.Dense).Copy(u)
		end -= item.Rank()
	}
	return vectors, nil
}

// unstack returns the items with the columns of an upper triangle in place of their stacked vectors.
func unstack(k *kernels.Workspace, items linalg.LowRanks, triangle kernels.Matrix) (linalg.LowRanks, error) {
	r, _ := triangle.Dims()
	rows := mat.NewDense(r, r, nil)
	k.Copy(kernels.ViewOf(rows), triangle.Upper().T())
	inside, end := make(linalg.LowRanks, len(items)), Order(items)
	for i, item := range items {
		a, s, _ := item.Parts()
		var err error
		inside[i], err = linalg.NewLowRank(a, s, rows.Slice(end-len(s), end, 0, r).(*mat.Dense))
		if err != nil {
			return nil, err
		}
		end -= len(s)
	}
	return inside, nil
}

// Collect gives back the memory of a stage that has dropped arrays of so many numbers, if they are large.
// Left to itself, Go would keep it while the next stage took more, in pieces of other sizes.
func Collect(numbers int) {
	if numbers >= 1<<21 {
		debug.FreeOSMemory()
	}
}
