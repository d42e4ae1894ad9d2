package spd

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

func wassersteinMean(ctx context.Context, w *linalg.Workspace, _ *geometry, dst *mat.SymDense, a linalg.Collection, it *iteration) error {
	factors, err := factorsOf(ctx, w, a)
	if err != nil {
		return err
	}
	defer giveBack(factors, nil)
	return barycentre(ctx, w, dst, it, func(f func(*linalg.Batch, []float64) ([]float64, error)) ([]float64, error) {
		return f(factors, it.weights)
	})
}

// averager returns the mean over all the matrices of a vector, given its weighted mean over the factors of some.
type averager func(f func(factors *linalg.Batch, weights []float64) ([]float64, error)) ([]float64, error)

// barycentre finds the Wasserstein mean as the fixed point of U ← Σ wᵢ·Zᵢ. That step never raises the sum of
// squares, but it crawls towards a mean of low rank, so its steps are combined by Anderson's method.
func barycentre(ctx context.Context, w *linalg.Workspace, dst *mat.SymDense, it *iteration, average averager) error {
	k := w.Kernels()
	arithmetic, err := average(func(factors *linalg.Batch, weights []float64) ([]float64, error) {
		d := factors.Dim()
		sum := make([]float64, d*d)
		for i, weight := range weights {
			k.SymRankK(square(d, sum), weight, viewOf(factors, i).T(), 1)
		}
		k.Mirror(square(d, sum))
		return sum, nil
	})
	if err != nil {
		return err
	}
	d := int(math.Sqrt(float64(len(arithmetic))))
	start, err := factorsOf(ctx, w, linalg.BatchOn(1, d, arithmetic))
	if err != nil {
		return named("the result", unindexed(err))
	}
	// Each column of a step is measured in its own unit, if the mean is definite and so has one.
	u, units, trace := start.Data(), make([]float64, d*d), mat.NewSymDense(d, arithmetic).Trace()
	definite := k.Dot(u[(d-1)*d:], u[(d-1)*d:]) > 0
	for at := range units {
		if units[at] = 1 / math.Sqrt(max(trace, math.SmallestNonzeroFloat64)); definite {
			units[at] = 1 / math.Sqrt(arithmetic[at%d*(d+1)]) / math.Sqrt(float64(d))
		}
	}
	var past anderson
	for least := math.Inf(1); ; {
		next, err := average(func(factors *linalg.Batch, weights []float64) ([]float64, error) {
			aligned, sum := borrow(factors.Len(), d), make([]float64, d*d)
			defer giveBack(aligned, nil)
			err := alignAll(ctx, w, aligned, square(d, u), factors)
			k.MulVec(sum, kernels.View(len(weights), d*d, d*d, aligned.Data()).T(), weights)
			return sum, err
		})
		if err != nil {
			return err
		}
		step := floats.SubTo(make([]float64, d*d), next, u)
		floats.Mul(step, units)
		if it.done(norm(k, step)) {
			return storeFinite(w, dst, gramOf(w, mat.NewDense(d, d, next)))
		}
		// This is the sum of squares but for a constant. If it has risen, start again from the last plain step.
		cost := k.Dot(u, u) - 2*k.Dot(u, next)
		if len(past.images) > 1 && cost > least+1e-12*trace {
			u, past = past.images[len(past.images)-1], anderson{}
			continue
		}
		least, u = cost, past.next(k, next, step)
	}
}

// anderson holds the latest images of a fixed-point map, and the steps that led to them.
type anderson struct{ images, steps [][]float64 }

// next adds an image, and returns the combination of those held whose steps combine to the shortest.
func (a *anderson) next(k *kernels.Workspace, image, step []float64) []float64 {
	const memory = 8
	first := max(0, len(a.images)-memory)
	a.images, a.steps = append(a.images[first:], image), append(a.steps[first:], step)
	// The shares minimise γᵀ·G·γ, for the inner products G of the steps, and sum to 1.
	m := len(a.steps)
	gram, shares := make([]float64, m*m), slices.Repeat([]float64{1}, m)
	for i, x := range a.steps {
		for j := i; j < m; j++ {
			gram[i*m+j] = k.Dot(x, a.steps[j])
		}
		gram[i*m+i] *= 1 + 1e-12
	}
	u := square(m, gram)
	if !k.Cholesky(u, u) {
		return image
	}
	k.SolveVec(shares, u.Upper().T())
	k.SolveVec(shares, u.Upper())
	mixed, total := slices.Clone(image), floats.Sum(shares)
	for i, other := range a.images[:m-1] {
		for p, x := range other {
			mixed[p] += shares[i] / total * (x - image[p])
		}
	}
	return mixed
}

// barycentreInLanes takes plain steps, each from the Cholesky factor of the last.
func barycentreInLanes(g *lanes.Group, s *slots) {
	w, factors := g.Workspace(), s.factors(g)
	mean := s.sum(g, func(k int) lanes.Matrix { return s.load(g, k) })
	for pass, mark := 0, w.Mark(); ; pass++ {
		u := g.Cholesky(mean)
		z := s.sum(g, func(k int) lanes.Matrix { return alignedInLanes(g, u, factors[k]) })
		next, step := g.Gram(z), g.Shift(g.Divide(z, u), -1)
		if !s.goOn(g, pass, g.Inner(step, step), func() lanes.Matrix { return next }) {
			return
		}
		mean = g.Assign(mean, next)
		w.Release(mark)
	}
}
