package fixedrank

import (
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
)

// loss is the mean of (e/far)²/2 over pairs, as a function of the factor F. It
// maps the n items once, so a pair costs O(r).
type loss struct {
	w         *kernels.Workspace
	z         kernels.Matrix // the items
	pairs     []Pair
	near, far float64
	y, slope  kernels.Matrix // Z·Fᵀ, and the derivative by it
}

// newLoss takes its targets from the distances under start.
func newLoss(w *kernels.Workspace, z, start *mat.Dense, pairs []Pair) (*loss, error) {
	l := &loss{w: w, z: kernels.ViewOf(z), pairs: pairs}
	l.y = kernels.ViewOf(mats.Product(w, l.z, kernels.ViewOf(start).T()))
	l.slope = kernels.ViewOf(copyOf(w, l.y))
	sqDists := make([]float64, len(pairs))
	for i, p := range pairs {
		sqDists[i] = w.SqDistance(l.y.Row(p.I), l.y.Row(p.J))
	}
	var err error
	l.near, l.far, err = targets(sqDists)
	return l, err
}

func (l *loss) target(p Pair) (Relation, float64) {
	if p.Same {
		return AtMost, l.near
	}
	return AtLeast, l.far
}

// at returns the loss of factor.
func (l *loss) at(factor *mat.Dense) (sum float64) {
	l.w.Mul(l.y, 1, l.z, kernels.ViewOf(factor).T(), 0)
	n, _ := l.y.Dims()
	for i := range n {
		clear(l.slope.Row(i))
	}
	count := float64(len(l.pairs))
	for _, p := range l.pairs {
		a, b := l.y.Row(p.I), l.y.Row(p.J)
		rel, target := l.target(p)
		e := rel.residual(l.w.SqDistance(a, b), target) / l.far
		if e == 0 {
			continue
		}
		sum += e * e
		c, da, db := 2*e/(l.far*count), l.slope.Row(p.I), l.slope.Row(p.J)
		for k := range a {
			v := c * (a[k] - b[k])
			da[k] += v
			db[k] -= v
		}
	}
	return sum / (2 * count)
}

// derivative returns the derivative by F where the loss was last taken.
func (l *loss) derivative() *mat.Dense { return mats.Product(l.w, l.slope.T(), l.z) }
