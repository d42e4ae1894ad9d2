package leml

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/spdkit/spdkit/leml/internal/pairsum"
)

// sweep runs the paper's rule, and moves s to its Q after every pass over the pairs.
// For a pair at distance D, with dual λ and slack ξ:
//
//	α = min(λ, δ·η/(η+1)·(1/D − 1/ξ));  λ −= α;  ξ ← η·ξ/(η + δ·α·ξ);
//	Q += δ·α/(1 − δ·α·D)·Q·Δ²·Q.
func (s *search) sweep(ctx context.Context, p *problem, sweeps int, rng *rand.Rand, observe func(state)) error {
	s.claim()
	var order []int
	duals, slacks := make([]float64, len(p.sign)), make([]float64, len(p.sign))
	for c, sign := range p.sign {
		if sign != 0 {
			order, slacks[c] = append(order, c), p.targets[c]
		}
	}
	q, stepper := s.newSquare(), pairsum.NewStepper(s.w)
	copy(q.flat, s.ambient(s.q).flat)
	var whiten triangle
	if s.prior != nil {
		whiten = s.priorRoot.transposed().invertInto(s.k, s.inverse)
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
			stepper.Step(q.Matrix, s.logs, pairsum.Pair{I: s.list[c].I, J: s.list[c].J}, func(d float64) float64 {
				// Outside the span Q is rest·I, and Δ² is gap·I.
				rest, gap := q.rest(), s.gaps[c]
				beta := paperStep(p.eta, p.sign[c], d+float64(s.outside)*rest*gap, &duals[c], &slacks[c])
				q.setRest(rest + beta*rest*gap*rest)
				return beta
			})
		}
		x := q
		if s.prior != nil {
			x = s.gradient
			sandwich(s.k, x, whiten, q, s.work)
		}
		if err := s.moveTo(ctx, x, p.eta); err != nil {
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
