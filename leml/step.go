package leml

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/spdkit/spdkit/internal/mats"
)

const (
	// memoryElements/d² directions are kept, but from 8 to 32, and no more than Q
	// has unknowns.
	memoryElements = 5_200_000
	// staleAfter is the length of the path after which they are whitened again.
	// Until then only the curvature of the model is out of date, never its slope.
	staleAfter = 1.5
)

// direction is a change S of Q, and what it does to the distances.
type direction struct {
	ambient, white square // S and R⁻ᵀ·S·R⁻¹
	dist           []float64
	overlaps       []float64 // inner products of white with itself and those before it
}

// advance takes one step, given the norm of the gradient.
func (s *search) advance(ctx context.Context, p *problem, norm float64) error {
	k := s.k
	k.InvertLower(s.whiten.Matrix, s.root.Upper().T())
	newest := s.recycle()
	if s.moved > staleAfter {
		for _, d := range s.directions {
			sandwich(k, d.white, s.whiten.Lower(), d.ambient, s.work)
			d.overlaps = nil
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
	alpha := s.subspace(p).minimum()
	last := len(alpha) - 1
	k.Scale(newest.ambient.flat, alpha[last], newest.ambient.flat)
	k.Scale(newest.dist, alpha[last], newest.dist)
	for j, d := range s.directions[:last] {
		k.AddScaled(newest.ambient.flat, alpha[j], d.ambient.flat)
		k.AddScaled(newest.dist, alpha[j], d.dist)
	}
	sandwich(k, newest.white, s.whiten.Lower(), newest.ambient, s.work)
	newest.overlaps = nil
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
		return s.moveTo(ctx, s.step, s.reached)
	}
	k.AddScaled(s.dist, t, newest.dist)
	s.moved += t * length
	return nil
}

// recycle returns storage for a direction: that of the oldest, if memory is full.
func (s *search) recycle() *direction {
	if d := s.q.order(); len(s.directions) < min(max(memoryElements/(d*d), 8), 32, d*(d+1)/2) {
		return &direction{ambient: newSquare(d), white: newSquare(d), dist: make([]float64, len(s.dist))}
	}
	oldest := s.directions[0]
	s.directions, oldest.overlaps = slices.Delete(s.directions, 0, 1), nil
	return oldest
}

// subspace returns P over the span of the directions, with the regulariser to second order.
func (s *search) subspace(p *problem) *subspace {
	m := newSubspace(s.k, p, s.dist, len(s.directions))
	inverse := s.work
	s.k.Gram(inverse.Matrix, s.whiten.Lower().T())
	for i, d := range s.directions {
		m.rates[i] = d.dist
		m.linear[i] = mats.Trace(d.ambient.Matrix) - s.k.Dot(inverse.flat, d.ambient.flat)
		for back := range i + 1 {
			if back == len(d.overlaps) {
				d.overlaps = append(d.overlaps, s.k.Dot(d.white.flat, s.directions[i-back].white.flat))
			}
			m.quadratic.SetSym(i-back, i, d.overlaps[back])
		}
	}
	return m
}

// stepLength minimises P along d, whose whitened norm is length.
func (s *search) stepLength(p *problem, d *direction, length float64) (float64, error) {
	linear, trace := mats.Trace(d.ambient.Matrix), mats.Trace(d.white.Matrix)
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
	// No eigenvalue of Q loses more than half of itself at once: near the
	// boundary, the steps that follow would be short.
	limit := 4.0
	if least := floats.Min(values); least < 0 {
		limit = min(limit, 0.5/-least)
	}
	return lineSearch(p, s.dist, d.dist, limit, func(t float64) (slope, curvature float64) {
		for _, v := range values {
			x := v / (1 + t*v)
			slope, curvature = slope-x, curvature+x*x
		}
		return linear + slope, curvature
	}), nil
}
