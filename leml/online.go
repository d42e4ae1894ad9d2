package leml

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/leml/internal/pairsum"
	"github.com/spdkit/spdkit/linalg"
)

// OnlineOptions configure an [Online] learner. The zero value is the default.
type OnlineOptions struct {
	// Engine runs the steps and the methods of the Metric. Nil is the default engine.
	Engine *kernels.Engine
	// Eta is η. A step closes the share η/(η + 1) of the way to the pair's target, in 1/D. Zero means 1.
	Eta float64
	// Near and Far are the squared distances that pairs of the same class and other pairs aim for.
	// If both are zero they are ρ ∓ τ/2, for the mean and deviation of the log-Euclidean squared
	// distances of the pairs so far.
	Near, Far float64
	// Prior is the Q to start from, which must be positive definite. Nil is the identity.
	Prior mat.Symmetric
}

// Online learns Q from one pair at a time, by the paper's step, and keeps no pair. It must not
// be used by two goroutines at once.
//
// For dense logarithms of order d, a pair costs 2·d³ operations, and d³ more if it moves Q. For
// two in the low-rank form, of ranks that sum to r, it costs 2·r·d², and if it moves Q another r·d²,
// plus d³ unless their multiples of the identity are equal.
type Online struct {
	opts    OnlineOptions
	w       *linalg.Workspace
	stepper *pairsum.Stepper
	q       square
	dense   *linalg.Batch
	plain   *mat.Dense

	count, mean, scatter float64 // of the log-Euclidean squared distances
}

// NewOnline returns a learner for logarithms of order d.
func NewOnline(d int, opts OnlineOptions) (*Online, error) {
	switch opts.Eta = cmp.Or(opts.Eta, 1); {
	case d < 1:
		return nil, fmt.Errorf("%w: the order must be positive, not %d", ErrOption, d)
	case !(opts.Eta > 0 && opts.Eta <= maxEta):
		return nil, fmt.Errorf("%w: eta must be positive and at most %g, not %g", ErrOption, maxEta, opts.Eta)
	case (opts.Near != 0 || opts.Far != 0) && !(0 < opts.Near && opts.Near <= opts.Far && opts.Far <= math.MaxFloat64):
		return nil, fmt.Errorf("%w: the targets must be finite with 0 < near ≤ far, not %g and %g", ErrOption, opts.Near, opts.Far)
	}
	w, err := linalg.NewWorkspace(opts.Engine)
	if err != nil {
		return nil, err
	}
	o := &Online{opts: opts, w: w, stepper: pairsum.NewStepper(w), q: identity(d, 0), plain: mat.NewDense(1, 1, nil)}
	if opts.Prior != nil {
		if opts.Prior.SymmetricDim() != d {
			panic(mat.ErrShape)
		}
		prior, err := newMetric(w, opts.Prior, opts.Engine)
		if err != nil {
			return nil, fmt.Errorf("the prior: %w", err)
		}
		w.Kernels().Copy(o.q.Matrix, kernels.ViewOfSym(prior.Q()))
	}
	return o, nil
}

// Update learns from the logarithms a and b, which are of the same class or not, and returns
// their squared distance before the step. An error, in which a has index 0 and b index 1, changes nothing.
func (o *Online) Update(a, b mat.Symmetric, same bool) (sqDistance float64, err error) {
	if d := o.q.order(); a.SymmetricDim() != d || b.SymmetricDim() != d {
		return 0, fmt.Errorf("%w: the matrices are of order %d and %d, and the metric of order %d", ErrDim, a.SymmetricDim(), b.SymmetricDim(), d)
	}
	ctx, both := context.Background(), o.collect(a, b)
	if err := o.w.Check(ctx, linalg.Exp, both); err != nil {
		return 0, err
	}
	if err := o.w.SqDistances(ctx, o.plain, both.Range(0, 1), both.Range(1, 2)); err != nil || o.plain.At(0, 0) == 0 {
		return 0, err
	}
	near, far := o.targets(o.plain.At(0, 0))
	sign, target, dual := -1.0, far, 0.0
	if same {
		sign, target = 1, near
	}
	o.stepper.Step(o.q.Matrix, both, pairsum.Pair{I: 0, J: 1}, func(d float64) float64 {
		if sqDistance = d; !(d > 0x1p-500 && d < 0x1p500) {
			return 0
		}
		return paperStep(o.opts.Eta, sign, d, &dual, &target)
	})
	return sqDistance, nil
}

func (o *Online) collect(a, b mat.Symmetric) linalg.Collection {
	x, lowA := a.(*linalg.LowRank)
	y, lowB := b.(*linalg.LowRank)
	if lowA && lowB {
		return linalg.LowRanks{x, y}
	}
	if o.dense == nil {
		o.dense = linalg.MakeBatch(2, o.q.order())
	}
	o.dense.At(0).CopySym(a)
	o.dense.At(1).CopySym(b)
	return o.dense
}

// targets counts a pair at the given log-Euclidean squared distance.
func (o *Online) targets(plain float64) (near, far float64) {
	if o.opts.Far > 0 {
		return o.opts.Near, o.opts.Far
	}
	gap := plain - o.mean
	o.count++
	o.mean += gap / o.count
	o.scatter += gap * (plain - o.mean)
	margin := math.Sqrt(o.scatter/o.count) / 2
	return max(o.mean-margin, o.mean/10), o.mean + margin
}

// Metric returns the metric as it stands. Later steps do not change it.
func (o *Online) Metric() (*Metric, error) { return newMetric(o.w, o.q.sym(), o.opts.Engine) }
