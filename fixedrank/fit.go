package fixedrank

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Options configure a fit. The zero value is the default. None depends on the
// units of the data.
type Options struct {
	// Engine is the back end and worker count; nil is the default.
	Engine *kernels.Engine
	// Rank is r. Zero means 10, or the dimensions that the data spans if fewer.
	Rank int
	// Geometry is Flat or Polar.
	Geometry Geometry
	// Lambda is the λ of the polar geometry, from 0 (the subspace stays that of
	// PCA) to 1 (only the subspace moves). Nil means 0.5.
	Lambda *float64
	// Online takes the pairs one at a time in shuffled passes, as a Regression
	// does, in place of L-BFGS with a line search on all of them.
	Online bool
	// MaxIterations is the most iterations of L-BFGS, or online passes. Stopping
	// early is the fit's only regularisation besides the rank. Zero means 60
	// iterations or 20 passes.
	MaxIterations int
	// Step is the normalised online step, which pass p divides by about p. Zero
	// means 0.5.
	Step float64
	// MaxPairs is the most pairs used. More are sampled, half of each kind if
	// there are enough. Zero means 100,000.
	MaxPairs int
	// Seed drives the sampling and shuffling.
	Seed uint64
	// Progress, if set, is told of each iteration or pass.
	Progress func(done, total int)
}

func (o Options) maxPairs() int { return cmp.Or(o.MaxPairs, 100_000) }

// Report describes a fit.
type Report struct {
	// Pairs counts the pairs used, and Iterations the iterations or passes made.
	Pairs, Iterations int
	// InitialLoss and Loss are the mean of (e/far)²/2 over the pairs before and
	// after, where far is the target for pairs of different classes.
	InitialLoss, Loss float64
	// Converged is whether the fit ended because it could not lower the loss.
	// Reaching the limit of iterations first is normal.
	Converged bool
}

// Fit is [FitPairs] on the pairs of rows of x, which belong together if their
// labels are equal.
func Fit(ctx context.Context, x mat.Matrix, labels []int, opts Options) (*Metric, error) {
	n, _ := x.Dims()
	if err := argument.Labels(n, labels); err != nil {
		return nil, err
	}
	return FitPairs(ctx, x, labelPairs(labels, max(opts.maxPairs(), 2), opts.Seed), opts)
}

// FitPairs learns a metric of fixed rank on the rows of x. It starts from the
// projection on their r principal directions, and takes the 5th and 95th
// percentiles of the pairs' squared distances there. It then asks that pairs
// that belong together be within the first, and the others beyond the second.
//
// With at least 5 items for each dimension that they span, and unless both n
// and d exceed 1024, the data is whitened first. The metric that is returned
// always applies to the data as given.
func FitPairs(ctx context.Context, x mat.Matrix, pairs []Pair, opts Options) (*Metric, error) {
	lambda, err := opts.Geometry.lambda(opts.Lambda)
	if err != nil {
		return nil, err
	}
	if opts.MaxIterations < 0 {
		return nil, fmt.Errorf("%w: the iterations must be positive, not %d", ErrOption, opts.MaxIterations)
	}
	n, d := x.Dims()
	if pairs, err = limitPairs(pairs, n, opts.maxPairs(), opts.Seed); err != nil {
		return nil, err
	}
	if most := min(n-1, d); opts.Rank < 0 || opts.Rank > most {
		return nil, fmt.Errorf("%w: %d items of %d variables allow 1 to %d, not %d", ErrRank, n, d, most, opts.Rank)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	m := &Metric{engine: opts.Engine}
	err = linalg.With(opts.Engine, func(w *linalg.Workspace) error {
		span, factor, err := principalStart(ctx, w, x, opts, exactOrder)
		if err != nil {
			return err
		}
		l, err := newLoss(w.Kernels(), span.coords, factor, pairs)
		if err != nil {
			return err
		}
		m.report = Report{Pairs: len(pairs), InitialLoss: l.at(factor)}
		switch {
		case opts.Online:
			factor, err = stochastic(ctx, l, factor, opts, &m.report)
		case opts.Geometry == Polar:
			rank, _ := factor.Dims()
			factor, err = descend(ctx, l, newPolarPoint(w, factor, mats.Eye(rank, rank), lambda), opts, &m.report)
		default:
			factor, err = descend(ctx, l, flatPoint{factor}, opts, &m.report)
		}
		if err != nil {
			return err
		}
		m.report.Loss = l.at(factor)
		m.centre, m.factor = span.centre, span.lift(w.Kernels(), factor)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

// stochastic lowers l by shuffled passes of a Regression over its pairs.
func stochastic(ctx context.Context, l *loss, start *mat.Dense, opts Options, report *Report) (*mat.Dense, error) {
	learner, err := NewRegression(start, OnlineOptions{
		Engine: opts.Engine, Step: opts.Step, Decay: float64(len(l.pairs)), Geometry: opts.Geometry, Lambda: opts.Lambda,
	})
	if err != nil {
		return nil, err
	}
	rng, passes := rand.New(rand.NewPCG(opts.Seed, 4)), cmp.Or(opts.MaxIterations, 20)
	for report.Iterations < passes && !report.Converged {
		report.Converged = true
		for i, c := range rng.Perm(len(l.pairs)) {
			if i%256 == 0 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			p := l.pairs[c]
			rel, target := l.target(p)
			sqDist, err := learner.UpdatePair(l.z.Row(p.I), l.z.Row(p.J), rel, target)
			if err != nil {
				return nil, fmt.Errorf("items %d and %d: %w", p.I, p.J, err)
			}
			report.Converged = report.Converged && rel.residual(sqDist, target) == 0
		}
		report.advance(opts.Progress, passes)
	}
	return learner.Factor(), nil
}

// advance counts an iteration out of at most total, and tells progress.
func (r *Report) advance(progress func(done, total int), total int) {
	r.Iterations++
	if r.Converged {
		total = r.Iterations
	}
	if progress != nil {
		progress(r.Iterations, total)
	}
}
