package spd

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/lbfgs"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// descent moves along geodesics towards a Riemann or Stein mean, or a median.
//
// An estimate C is held as a whitener W, with W·C·Wᵀ = I. The step S leads to
// exp(−S/2)·W, which carries the frame along in parallel, so that the steps and
// gradients of different iterations can be combined as they stand.
type descent struct {
	cost         costFunc
	start, frame *mat.Dense // its Cholesky factor, and its whitener
	// wide says that the matrices differ so much, as by their quiet channels, that whitening loses them.
	wide bool

	// The matrices. Unless they are wide or in parts, they have been whitened by the start once and for
	// all, so that ill-conditioning common to them adds no fresh rounding to each pass.
	x        *linalg.Batch
	whitened bool
	moved    *linalg.Batch // for Riemann, their logarithms at the latest estimate
	weights  []float64
	parts    *parted // which gives x and weights, a part at a time
}

// costFunc returns the cost at the identity for the matrices Y = W·X·Wᵀ, and its downhill. A nil whitener is the identity.
type costFunc func(ctx context.Context, w *linalg.Workspace, p *descent, whitener *mat.Dense) (cost float64, downhill []float64, err error)

// logs sets p.moved to log Y.
func (p *descent) logs(ctx context.Context, w *linalg.Workspace, whitener *mat.Dense) error {
	if whitener == nil {
		return w.ApplyBatch(ctx, p.moved, linalg.Log, p.x)
	}
	return logsFrom(ctx, w, p.moved, whitener.RawMatrix().Data, p.x)
}

// descentMean returns the mean that minimises a cost.
func descentMean(cost costFunc) meanFunc {
	return func(ctx context.Context, w *linalg.Workspace, _ *geometry, dst *mat.SymDense, a linalg.Collection, it *iteration) error {
		p, err := newDescent(ctx, w, cost, a, it)
		if err != nil {
			return err
		}
		return p.mean(ctx, w, dst, it)
	}
}

// estimate is a point of a descent.
type estimate struct {
	whitener *mat.Dense
	cost     float64
	downhill []float64 // minus the gradient, scaled for a unit step near the mean
	slope    float64   // its norm
}

// startDescent starts from the Jeffreys mean, which is the Riemann and the Stein mean of two matrices of
// equal weight, and is close to them for more.
func startDescent(w *linalg.Workspace, cost costFunc, both twoMeans, d int, it *iteration) (*descent, error) {
	start, err := both.midpoint(w, d)
	if err != nil {
		return nil, err
	}
	p := &descent{cost: cost}
	if p.start, p.frame, err = whitening(w, start); err != nil {
		return nil, named("the result", err)
	}
	it.roundingLevel(epsilon * both[2*d*d])
	// At the start, the whitened matrices and their inverses have the same mean.
	var mean mat.SymDense
	p.wide = w.Congruence(&mean, p.frame, mat.NewSymDense(d, both[d*d:2*d*d])) != nil || mean.Trace() > 1e4+100*float64(d)
	return p, nil
}

func newDescent(ctx context.Context, w *linalg.Workspace, cost costFunc, a linalg.Collection, it *iteration) (*descent, error) {
	both, err := bothMeans(ctx, w, a, it.weights)
	if err != nil {
		return nil, err
	}
	p, err := startDescent(w, cost, both, a.Dim(), it)
	if err != nil {
		return nil, err
	}
	x, err := w.Dense(ctx, a)
	if err != nil {
		return nil, err
	}
	p.x, p.moved, p.weights = x, borrow(x.Len(), x.Dim()), it.weights
	if p.wide {
		return p, nil
	}
	p.x, p.whitened = borrow(x.Len(), x.Dim()), true
	return p, w.CongruenceBatch(ctx, p.x, p.frame, x)
}

// origin returns the estimate at the start.
func (p *descent) origin(ctx context.Context, w *linalg.Workspace) (estimate, error) {
	e, err := p.evaluate(ctx, w, nil)
	e.whitener = mats.Eye(p.start.Dims())
	return e, relative("the others", err)
}

// finish ends the descent. It sets dst to the estimate, which is (WᵀW)⁻¹ in the frame of the start.
func (p *descent) finish(w *linalg.Workspace, dst *mat.SymDense, e estimate) error {
	if p.whitened {
		giveBack(p.x, nil)
		giveBack(p.moved, nil)
	}
	c, err := apply(w, linalg.Inv, gramOf(w, e.whitener))
	if err == nil {
		err = w.Congruence(c, p.start.T(), c)
	}
	if err != nil {
		return named("the result", err)
	}
	return store(w, dst, c)
}

// mean finds the mean by L-BFGS.
func (p *descent) mean(ctx context.Context, w *linalg.Workspace, dst *mat.SymDense, it *iteration) error {
	here, err := p.origin(ctx, w)
	if err != nil {
		return err
	}
	past := &lbfgs.History{Memory: 8}
	k := w.Kernels()
	step := stepFrom(k, past, here.downhill)
	for !it.done(here.slope) {
		next, err := p.move(ctx, w, here, step)
		if ctx.Err() != nil || p.parts != nil && p.parts.err != nil {
			return cmp.Or(ctx.Err(), err)
		}
		if err != nil || !next.improves(k, here, step) {
			k.Scale(step, 0.3, step)
			continue
		}
		past.Add(k, step, floats.SubTo(here.downhill, here.downhill, next.downhill))
		here, step = next, stepFrom(k, past, next.downhill)
	}
	return p.finish(w, dst, here)
}

// improves reports whether the step that led to e was a gain. Near the mean the cost
// is flat to rounding, and the gradient must decide: the cost is convex, so it has
// fallen if the step still leads downhill.
func (e estimate) improves(k *kernels.Workspace, last estimate, step []float64) bool {
	return e.cost < last.cost || k.Dot(e.downhill, step) >= 0 || e.slope < min(last.slope, 1e-3)
}

func (p *descent) move(ctx context.Context, w *linalg.Workspace, from estimate, step []float64) (estimate, error) {
	half := mat.NewSymDense(p.start.RawMatrix().Rows, nil)
	w.Kernels().Scale(half.RawSymmetric().Data, -0.5, step)
	if err := w.Apply(half, linalg.Exp, half); err != nil {
		return estimate{}, err
	}
	return p.evaluate(ctx, w, product(w, symView(half), kernels.ViewOf(from.whitener)))
}

// evaluate returns the estimate of a whitener, which is in the frame of the start. Nil is the identity.
func (p *descent) evaluate(ctx context.Context, w *linalg.Workspace, whitener *mat.Dense) (e estimate, err error) {
	e.whitener = whitener
	if !p.whitened && whitener == nil {
		whitener = p.frame
	} else if !p.whitened {
		whitener = product(w, kernels.ViewOf(whitener), kernels.ViewOf(p.frame))
	}
	if p.parts == nil {
		e.cost, e.downhill, err = p.cost(ctx, w, p, whitener)
	} else {
		e.cost, e.downhill, err = p.costOfParts(ctx, w, whitener)
	}
	e.slope = math.Sqrt(w.Kernels().Dot(e.downhill, e.downhill))
	return e, err
}

// stepFrom returns the quasi-Newton step.
func stepFrom(k *kernels.Workspace, past *lbfgs.History, downhill []float64) []float64 {
	// Far from the matrices the Stein cost has almost no curvature.
	const longest = 10
	step := past.Times(k, downhill)
	k.Scale(step, min(1, longest/math.Sqrt(k.Dot(step, step))), step)
	return step
}
