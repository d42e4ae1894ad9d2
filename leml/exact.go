package leml

import (
	"context"
	"math"
)

const (
	// patience is the number of evaluations without any progress that ends a search.
	patience = 40
	// The first stage has η·pairs up to coldWeight. Each multiplies η by stageFactor,
	// and ends at the relative gap stageTol.
	coldWeight, stageFactor, stageTol = 1e5, 10, 0.05
)

// search is the exact solver. Distances are linear in Q, so one pass over the pairs
// gives them along a whole line. Each step adds the gradient to a few earlier
// directions, and minimises P over their span without touching the data again.
//
// Gradients and lengths are taken in the frame where Q = Rᵀ·R is the identity. There
// the Hessian of the log-determinant is the identity too.
type search struct {
	*space
	q, root     square
	dist        []float64
	regulariser float64
	weights     []float64
	directions  []*direction
	unused      []*direction // storage for more
	capacity    int          // the most directions
	moved       float64      // how far Q has come since the directions were whitened
	rounding    float64      // the mismatch of fresh distances
	reached     float64      // the η that Q was last fitted for
}

// newSearch returns a search at the prior, which is one of so many that are held at once.
func newSearch(s *space, searches int) *search {
	x := &search{space: s, q: s.newSquare(), root: s.newSquare(), capacity: directionsFor(s, searches),
		dist: make([]float64, len(s.start)), weights: make([]float64, len(s.start))}
	x.reset()
	return x
}

// reset takes the search back to the prior.
func (s *search) reset() {
	s.forget()
	clear(s.q.flat)
	s.q.addIdentity(1)
	copy(s.root.flat, s.q.flat)
	copy(s.dist, s.start)
	s.regulariser, s.moved, s.rounding, s.reached = 0, 0, 0, 0
}

// moveTo restarts the search from a positive definite q that was fitted for eta.
func (s *search) moveTo(ctx context.Context, q square, eta float64) error {
	s.claim()
	s.reached = eta
	copy(s.q.flat, q.flat)
	s.factor()
	s.moved = math.Inf(1)
	return s.sqDists(ctx, s.dist, s.q)
}

func (s *search) factor() {
	copy(s.root.flat, s.q.flat)
	s.regulariser = divergence(s.k, s.root)
}

// state is what one evaluation finds.
type state struct {
	objective, gap float64
	active         int
}

// evaluate returns P and the duality gap, and sets the gradient. The dual point
// λ·δ = ∂P/∂D gives K = I + Σ λ·δ·Δ², and leaves the gap tr(Q·K) − logdet(Q·K) − d.
// The dual point λ = 0 leaves P.
func (s *search) evaluate(ctx context.Context, p *problem) (state, error) {
	mismatch, err := s.scatterSlopes(ctx, p)
	if err == nil && mismatch > max(1e-12, 100*s.rounding) {
		// Combinations of near-parallel directions have amplified rounding error.
		s.forget()
		if err = s.sqDists(ctx, s.dist, s.q); err == nil {
			s.rounding, err = s.scatterSlopes(ctx, p)
		}
	}
	if err != nil {
		return state{}, err
	}
	s.gradient.addIdentity(1)
	sandwich(s.k, s.gradient, s.root.upper(), s.gradient, s.work)
	copy(s.work.flat, s.gradient.flat)
	s.gradient.addIdentity(-1)
	loss, active := p.loss(s.dist)
	return state{s.regulariser + loss, min(divergence(s.k, s.work), s.regulariser+loss), active}, nil
}

// scatterSlopes sets the gradient to Σ λ·δ·Δ². Its inner product with Q must be Σ λ·δ·D,
// which checks the distances, since they are only ever updated. It returns the
// relative mismatch.
func (s *search) scatterSlopes(ctx context.Context, p *problem) (float64, error) {
	var sum, size float64
	for c, d := range s.dist {
		s.weights[c] = p.slope(c, d)
		sum, size = sum+s.weights[c]*d, size+math.Abs(s.weights[c]*d)
	}
	if err := s.scatter(ctx, s.gradient, s.weights); err != nil || size == 0 {
		return 0, err
	}
	return math.Abs(s.k.Dot(s.gradient.flat, s.q.flat)-sum) / size, nil
}

// minimise steps until the relative gap is within tol, there is no more progress to
// make, or limit evaluations are spent. It tells observe of each. With a nil observe,
// the last of them is followed by its step.
//
// A large η is approached in stages, as in an interior-point method: from afar, its
// steps would drive Q against the boundary of the cone, where they become short.
func (s *search) minimise(ctx context.Context, p *problem, tol float64, limit int, observe func(state)) error {
	s.claim()
	stage := *p
	for stage.eta > max(stageFactor*s.reached, coldWeight/float64(p.count)) {
		stage.eta /= stageFactor
	}
	var bound float64 // on the optimum, which grows with η
	for {
		last := stage.eta*math.Sqrt(stageFactor) > p.eta
		if last {
			stage.eta = p.eta
		}
		s.reached = stage.eta
		for least, steepest, idle := math.Inf(1), math.Inf(1), 0; ; idle++ {
			now, err := s.evaluate(ctx, &stage)
			if err != nil {
				return err
			}
			bound = max(bound, now.objective-now.gap)
			seen := now
			if !last {
				seen.objective = s.regulariser + (now.objective-s.regulariser)*p.eta/stage.eta
				seen.gap = seen.objective
			}
			// An earlier dual point may be the better one, up to the rounding of P.
			seen.gap = min(seen.gap, max(seen.objective-bound, 1e-9*seen.objective))
			if observe != nil {
				observe(seen)
			}
			norm := math.Sqrt(s.k.Dot(s.gradient.flat, s.gradient.flat))
			if now.objective < least*(1-1e-12) || norm < 0.9*steepest {
				least, steepest, idle = min(least, now.objective), min(steepest, norm), 0
			}
			stuck := idle >= patience || norm == 0
			if limit--; limit == 0 && (observe != nil || stuck) || seen.gap <= tol*seen.objective || last && stuck {
				return nil
			}
			if limit > 0 && !last && (stuck || now.gap <= stageTol*now.objective) {
				break
			}
			if err := s.advance(ctx, &stage, norm); err != nil || limit == 0 {
				return err
			}
		}
		stage.eta *= stageFactor
	}
}
