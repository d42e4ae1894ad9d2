package compare

import (
	"math"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/linalg"
)

// hullRidge is SSDML's λ₁.
const hullRidge = 0.001

// ridgeHull is a set as SSDML sees it. The weights a and b of two sets' images
// minimise ‖z‖² + λ₁·(‖a‖² + ‖b‖²), where z = A·a − B·b and Σa = Σb = 1.
//
// Measured from equal weights, that is ridge regression of the difference of the
// means on the centred images, whose solution meets the constraints by itself. Any
// rows with the scatter of the centred images serve as well, and there need be no
// more of them than pixels.
type ridgeHull struct {
	mean   []float64
	spread matrix // those rows
	gram   matrix // their inner products
}

// newRidgeHull returns the hull of the rows of x, which it overwrites.
func newRidgeHull(w *linalg.Workspace, x matrix) (ridgeHull, error) {
	mean := mats.Centre(w.Kernels(), x)
	s, err := subspaceOf(w, x)
	gram := mats.Zeros(len(s.energy), len(s.energy))
	for i, e := range s.energy {
		w.Kernels().Scale(s.basis.Row(i), math.Sqrt(e), s.basis.Row(i))
		gram.Row(i)[i] = e
	}
	return ridgeHull{mean, s.basis, gram}, err
}

// through returns the hull of the images x·Lᵀ.
func (h ridgeHull) through(w *linalg.Workspace, l matrix) ridgeHull {
	mean, spread := make([]float64, height(l)), product(w, h.spread, l.T())
	w.Kernels().MulVec(mean, l, h.mean)
	return ridgeHull{mean, spread, product(w, spread, spread.T())}
}

// ridgeWeights returns the best weights for the spreads of a and then b.
func ridgeWeights(w *linalg.Workspace, a, b ridgeHull) ([]float64, error) {
	k, split := w.Kernels(), height(a.spread)
	n := split + height(b.spread)
	system, x := mats.Zeros(n, n), make([]float64, n)
	k.Copy(system.Slice(0, split, 0, split), a.gram)
	k.Mul(system.Slice(0, split, split, n), 1, a.spread, b.spread.T(), 0)
	k.Copy(system.Slice(split, n, split, n), b.gram)
	// With huge values λ₁ would be lost in rounding, and the system singular.
	mats.AddDiagonal(system, max(hullRidge, 1e-13*mats.Trace(system)))
	if !k.Cholesky(system, system) {
		return nil, overflow(linalg.ErrNotFinite, "a pair of sets")
	}
	e := difference(w, b, a, nil)
	k.MulVec(x[:split], a.spread, e)
	k.MulVec(x[split:], b.spread, e)
	k.SolveVec(x, system.Upper().T())
	k.SolveVec(x, system.Upper())
	return x, nil
}

// difference returns z for the weights x. With none, it is that of the means.
func difference(w *linalg.Workspace, a, b ridgeHull, x []float64) []float64 {
	k, split, z := w.Kernels(), height(a.spread), append([]float64(nil), a.mean...)
	k.AddScaled(z, -1, b.mean)
	for i, weight := range x {
		if i < split {
			k.AddScaled(z, weight, a.spread.Row(i))
		} else {
			k.AddScaled(z, weight, b.spread.Row(i-split))
		}
	}
	return z
}

// ridgeDistance measures ‖z‖² between hulls.
func ridgeDistance(hulls []ridgeHull) measure {
	return func(w *linalg.Workspace, i, j int) (float64, error) {
		x, err := ridgeWeights(w, hulls[i], hulls[j])
		z := difference(w, hulls[i], hulls[j], x)
		return w.Kernels().Dot(z, z), err
	}
}
