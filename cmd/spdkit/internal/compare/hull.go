package compare

import (
	"math"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/linalg"
)

// hullEnergy is the share of a set's variance that its hull keeps.
const hullEnergy = 0.95

// hull is a set of images projected on its leading principal directions.
type hull struct {
	mean   []float64
	basis  matrix
	coords matrix // images × directions
}

// newHull returns the hull of the rows of x, which it overwrites.
func newHull(w *linalg.Workspace, x matrix) (hull, error) {
	mean := mats.Centre(w.Kernels(), x)
	s, err := subspaceOf(w, x)
	if err != nil {
		return hull{}, err
	}
	basis := clone(w, top(s.basis, s.holding(hullEnergy)))
	return hull{mean, basis, product(w, x, basis.T())}, nil
}

// join returns an orthonormal basis of the directions of both hulls that starts
// with a's, the coordinates in it of the difference of their means, and the
// squared length of the rest of that difference.
func join(w *linalg.Workspace, a, b hull) (basis matrix, offset []float64, rest float64) {
	k, dim := w.Kernels(), len(a.mean)
	n := height(a.basis)
	basis = mats.Zeros(n+height(b.basis)+1, dim)
	k.Copy(top(basis, n), a.basis)
	// reject takes the basis so far out of v. The second pass removes the rounding
	// error of the first, which is all that is left of a shared direction.
	reject := func(v []float64) (square float64) {
		for range 2 {
			for i := range n {
				k.AddScaled(v, -k.Dot(v, basis.Row(i)), basis.Row(i))
			}
		}
		return k.Dot(v, v)
	}
	for j := range height(b.basis) {
		v := basis.Row(n)
		copy(v, b.basis.Row(j))
		if square := reject(v); square > 1e-20 {
			k.Scale(v, 1/math.Sqrt(square), v)
			n++
		}
	}
	e := basis.Row(n)
	copy(e, a.mean)
	k.AddScaled(e, -1, b.mean)
	offset = make([]float64, n)
	k.MulVec(offset, top(basis, n), e)
	if n < dim {
		rest = reject(e)
	}
	return top(basis, n), offset, rest
}

// affineSqDist returns the squared distance between the affine spans of a and b.
func affineSqDist(w *linalg.Workspace, a, b hull) (float64, error) {
	_, _, rest := join(w, a, b)
	return rest, nil
}

// convexSqDist returns the squared distance between the convex hulls of a and b:
// that between their spans, plus what remains along them.
func convexSqDist(w *linalg.Workspace, a, b hull) (float64, error) {
	k, split := w.Kernels(), height(a.coords)
	basis, offset, rest := join(w, a, b)
	points := mats.Zeros(split+height(b.coords), height(basis))
	for i := range split {
		copy(points.Row(i), a.coords.Row(i))
		k.AddScaled(points.Row(i), 1, offset)
	}
	k.Mul(rowRange(points, split, height(points)), -1, b.coords, product(w, b.basis, basis.T()), 0)
	_, z, err := nearestPoints(k, points, split)
	return rest + k.Dot(z, z), err
}
