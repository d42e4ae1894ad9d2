package leml

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/spdkit/spdkit/internal/pairs"
)

var Memory = 8
var Stale = 0.0
var Keep = 0.1

const (
	// refreshEvery is the number of steps after which the distances, which are
	// otherwise updated, are computed afresh.
	refreshEvery = 50
	// patience is the number of evaluations without any progress that ends a search.
	patience = 40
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
	gradient    square // R·K·Rᵀ − I
	whiten      square // R⁻ᵀ
	step        square
	weights     []float64
	directions  []*direction
	moved       float64 // how far Q has come since the directions were whitened
	steps       int
}

// direction is a change of Q, and what it does to the distances.
type direction struct {
	ambient, white square
	dist           []float64
}

func newSearch(s *space) *search {
	d := s.op.Dim()
	return &search{space: s, q: identity(d), root: identity(d), dist: slices.Clone(s.start),
		gradient: newSquare(d), whiten: newSquare(d), step: newSquare(d), weights: make([]float64, len(s.start))}
}

// moveTo restarts the search from q, which must be positive definite.
func (s *search) moveTo(ctx context.Context, q square) error {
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
	for c, d := range s.dist {
		s.weights[c] = p.slope(c, d)
	}
	if err := s.scatter(ctx, s.gradient, s.weights); err != nil {
		return state{}, err
	}
	pairs.AddDiagonal(s.gradient.Matrix, 1)
	sandwich(s.k, s.gradient, s.root.Upper(), s.gradient, s.work)
	copy(s.work.flat, s.gradient.flat)
	pairs.AddDiagonal(s.gradient.Matrix, -1)
	loss, active := p.loss(s.dist)
	return state{s.regulariser + loss, min(divergence(s.k, s.work), s.regulariser+loss), active}, nil
}

// minimise steps until the relative gap is within tol, there is no more progress to
// make, or limit evaluations are spent. It tells observe of each.
func (s *search) minimise(ctx context.Context, p *problem, tol float64, limit int, observe func(state)) error {
	bound, least, steepest, idle := 0.0, math.Inf(1), math.Inf(1), 0
	for evaluations := 1; ; evaluations++ {
		now, err := s.evaluate(ctx, p)
		if err != nil {
			return err
		}
		// An earlier dual point may be the better one, up to the rounding of P.
		now.gap = min(now.gap, max(now.objective-bound, 1e-12*now.objective))
		bound = max(bound, now.objective-now.gap)
		observe(now)
		norm := math.Sqrt(s.k.Dot(s.gradient.flat, s.gradient.flat))
		if idle++; now.objective < least*(1-1e-12) || norm < 0.9*steepest {
			least, steepest, idle = min(least, now.objective), min(steepest, norm), 0
		}
		if now.gap <= tol*now.objective || evaluations >= limit || idle >= patience || norm == 0 {
			return nil
		}
		if err := s.advance(ctx, p, norm); err != nil {
			return err
		}
	}
}

// advance takes one step, given the norm of the gradient.
func (s *search) advance(ctx context.Context, p *problem, norm float64) error {
	k := s.k
	k.InvertLower(s.whiten.Matrix, s.root.Upper().T())
	newest := s.recycle()
	if s.moved > Stale {
		for _, d := range s.directions {
			sandwich(k, d.white, s.whiten.Lower(), d.ambient, s.work)
		}
		s.moved = 0
	}
	s.directions = append(s.directions, newest)
	k.Scale(newest.white.flat, -1/norm, s.gradient.flat)
	sandwich(k, newest.ambient, s.root.Upper().T(), newest.white, s.work)
	if err := s.sqDists(ctx, newest.dist, newest.ambient); err != nil {
		return err
	}

	// The best combination becomes the newest direction.
	alpha := s.model(p).minimum()
	last := len(alpha) - 1
	k.Scale(newest.ambient.flat, alpha[last], newest.ambient.flat)
	k.Scale(newest.dist, alpha[last], newest.dist)
	for j, d := range s.directions[:last] {
		k.AddScaled(newest.ambient.flat, alpha[j], d.ambient.flat)
		k.AddScaled(newest.dist, alpha[j], d.dist)
	}
	sandwich(k, newest.white, s.whiten.Lower(), newest.ambient, s.work)
	length := math.Sqrt(k.Dot(newest.white.flat, newest.white.flat))
	t, err := s.stepLength(p, newest, length)
	if err != nil || !(t*length > 0) {
		s.directions = s.directions[:0]
		return err
	}
	copy(s.step.flat, s.q.flat)
	k.AddScaled(s.q.flat, t, newest.ambient.flat)
	if s.factor(); math.IsInf(s.regulariser, 0) {
		// Q is as near to singular as numbers allow.
		s.directions = s.directions[:0]
		return s.moveTo(ctx, s.step)
	}
	k.AddScaled(s.dist, t, newest.dist)
	s.moved += t * length
	if s.steps++; s.steps%refreshEvery == 0 {
		return s.sqDists(ctx, s.dist, s.q)
	}
	return nil
}

// recycle returns storage for a direction: that of the oldest, if memory is full.
func (s *search) recycle() *direction {
	if len(s.directions) < Memory {
		d := s.q.order()
		return &direction{newSquare(d), newSquare(d), make([]float64, len(s.dist))}
	}
	oldest := s.directions[0]
	s.directions = slices.Delete(s.directions, 0, 1)
	return oldest
}

// model returns P over the span of the directions, with the regulariser to second order.
func (s *search) model(p *problem) *model {
	m := newModel(s.k, p, s.dist, len(s.directions))
	inverse := s.work
	s.k.Gram(inverse.Matrix, s.whiten.Lower().T())
	for i, d := range s.directions {
		m.rates[i] = d.dist
		m.linear[i] = pairs.Trace(d.ambient.Matrix) - s.k.Dot(inverse.flat, d.ambient.flat)
		for j, e := range s.directions[:i+1] {
			m.quadratic.SetSym(j, i, s.k.Dot(d.white.flat, e.white.flat))
		}
	}
	return m
}

// stepLength minimises P along d, whose whitened norm is length.
func (s *search) stepLength(p *problem, d *direction, length float64) (float64, error) {
	linear, trace := pairs.Trace(d.ambient.Matrix), pairs.Trace(d.white.Matrix)
	if length < 0.2 {
		// The log-determinant is close to its quadratic.
		return lineSearch(p, s.dist, d.dist, 2, func(t float64) (float64, float64) {
			return linear - trace + t*length*length, length * length
		}), nil
	}
	values := make([]float64, s.q.order())
	if err := s.w.Eigen(values, nil, d.white.sym()); err != nil {
		return 0, err
	}
	// No eigenvalue of Q loses more than most of itself at once: near the
	// boundary, the steps that follow would be short.
	limit := 4.0
	if least := floats.Min(values); least < 0 {
		limit = min(limit, (1-Keep)/-least)
	}
	return lineSearch(p, s.dist, d.dist, limit, func(t float64) (slope, curvature float64) {
		for _, v := range values {
			x := v / (1 + t*v)
			slope, curvature = slope-x, curvature+x*x
		}
		return linear + slope, curvature
	}), nil
}
