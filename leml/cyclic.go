package leml

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/spdkit/spdkit/leml/internal/pairsum"
	"github.com/spdkit/spdkit/linalg"
)

// sweep runs the paper's rule, and moves s to its Q after every pass over the pairs.
// For a pair at distance D, with dual λ and slack ξ:
//
//	α = min(λ, δ·η/(η+1)·(1/D − 1/ξ));  λ −= α;  ξ ← η·ξ/(η + δ·α·ξ);
//	Q += δ·α/(1 − δ·α·D)·Q·Δ²·Q.
func (s *search) sweep(ctx context.Context, p *problem, logs linalg.Collection, sweeps int, rng *rand.Rand, observe func(state)) error {
	var order []int
	duals, slacks := make([]float64, len(p.sign)), make([]float64, len(p.sign))
	for c, sign := range p.sign {
		if sign != 0 {
			order, slacks[c] = append(order, c), p.target(c)
		}
	}
	q, stepper := newSquare(logs.Dim()), pairsum.NewStepper(s.w)
	copy(q.flat, s.ambient(s.q).flat)
	if s.hasPrior {
		s.k.InvertLower(s.whiten.Matrix, s.prior.T())
	}
	for pass := 0; ; pass++ {
		now, err := s.evaluate(ctx, p)
		if err != nil {
			return err
		}
		if observe(now); pass == sweeps {
			return nil
		}
		rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		for _, c := range order {
			if err := ctx.Err(); err != nil {
				return err
			}
			stepper.Step(q.Matrix, logs, pairsum.Pair{I: s.list[c].I, J: s.list[c].J}, func(d float64) float64 {
				return paperStep(p.eta, p.sign[c], d, &duals[c], &slacks[c])
			})
		}
		if copy(s.step.flat, q.flat); s.hasPrior {
			sandwich(s.k, s.step, s.whiten.Lower(), q, s.work)
		}
		if err := s.moveTo(ctx, s.step, p.eta); err != nil {
			return err
		}
	}
}

// paperStep moves a pair's dual and slack, and returns the weight of Q·Δ²·Q.
func paperStep(eta, sign, sqDist float64, dual, slack *float64) float64 {
	alpha := min(*dual, sign*eta/(eta+1)*(1/sqDist - 1 / *slack))
	*dual -= alpha
	alpha *= sign
	*slack *= eta / (eta + alpha**slack)
	return alpha / (1 - alpha*sqDist)
}

// tightenGap replaces the gap at the cyclic solver's Q, which can be very loose, by one
// from the lower bounds that the exact solver proves. That is the quicker of the two.
func (f *fitting) tightenGap(ctx context.Context) error {
	r, q := &f.report, slices.Clone(f.q.flat)
	err := f.minimise(ctx, f.problem, farGap/10, f.opts.MaxEvaluations, func(now state) {
		r.Gap = min(r.Gap, 1-(now.objective-now.gap)/r.Objective)
	})
	copy(f.q.flat, q)
	return err
}
