package leml

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/spdkit/spdkit/linalg"
)

const (
	// directionElements is the numbers that the directions of a fit may take, or those of all its folds: 512 MB.
	directionElements = 1 << 26
	// staleAfter is the length of the path after which they are whitened again.
	// Until then only the curvature of the model is out of date, never its slope.
	staleAfter = 1.5
)

// direction is a change S of Q, and what it does to the distances.
type direction struct {
	ambient, white packed // S and R⁻ᵀ·S·R⁻¹
	dist           []float64
	overlaps       []float64 // inner products of white with itself and those before it
}

// directionsFor returns how many directions a search keeps, given its share of their memory. More of
// them save evaluations, but it keeps no more than Q has unknowns.
func directionsFor(s *space, share int) int {
	r := s.op.Dim()
	unknowns := r*(r+1)/2 + min(s.outside, 1)
	most := 32
	if float64(len(s.list))*64*64 < math.Pow(float64(r), 3) {
		most = 64 // Combining n directions takes n² operations a pair, which is still little beside a step.
	}
	return min(max(directionElements/share/(2*unknowns), 8), most, unknowns)
}

// advance takes one step, given the norm of the gradient, which it overwrites.
func (s *search) advance(ctx context.Context, p *problem, norm float64) error {
	k, step, white := s.k, s.step, s.gradient
	whiten := s.root.upper().transposed().invertInto(k, s.inverse)
	newest := s.recycle()
	if s.moved > staleAfter {
		for _, d := range s.directions {
			step.unpack(k, d.ambient)
			sandwich(k, step, whiten, step, s.work)
			step.pack(k, d.white)
			d.overlaps = nil
		}
		s.moved = 0
	}
	s.directions = append(s.directions, newest)
	k.Scale(white.flat, -1/norm, s.gradient.flat)
	sandwich(k, step, s.root.upper().transposed(), white, s.work)
	white.pack(k, newest.white)
	step.pack(k, newest.ambient)
	if err := s.sqDists(ctx, newest.dist, step); err != nil {
		return err
	}

	// The best combination becomes the newest direction.
	model, err := s.subspace(ctx, p, whiten)
	if err != nil {
		return err
	}
	alpha := model.minimum()
	last := len(alpha) - 1
	k.Scale(newest.ambient, alpha[last], newest.ambient)
	k.Scale(newest.dist, alpha[last], newest.dist)
	for j, d := range s.directions[:last] {
		k.AddScaled(newest.ambient, alpha[j], d.ambient)
		k.AddScaled(newest.dist, alpha[j], d.dist)
	}
	step.unpack(k, newest.ambient)
	if last == 0 {
		k.Scale(white.flat, alpha[0], white.flat)
	} else {
		sandwich(k, white, whiten, step, s.work)
	}
	white.pack(k, newest.white)
	newest.overlaps = nil
	length := math.Sqrt(k.Dot(newest.white, newest.white))
	t, err := s.stepLength(p, newest.dist, step.trace(), white, length)
	if err != nil || !(t*length > 0) {
		s.forget()
		return err
	}
	before := s.work
	copy(before.flat, s.q.flat)
	k.AddScaled(s.q.flat, t, step.flat)
	if s.factor(); math.IsInf(s.regulariser, 0) {
		// Q is as near to singular as numbers allow.
		s.forget()
		return s.moveTo(ctx, before, s.reached)
	}
	k.AddScaled(s.dist, t, newest.dist)
	s.moved += t * length
	return nil
}

// recycle returns storage for a direction: that of the oldest, if memory is full.
func (s *search) recycle() (d *direction) {
	switch {
	case len(s.directions) == s.capacity:
		d = s.directions[0]
		s.directions = slices.Delete(s.directions, 0, 1)
	case len(s.unused) > 0:
		d, s.unused = s.unused[0], s.unused[1:]
	default:
		d = &direction{ambient: s.q.newPacked(), white: s.q.newPacked(), dist: make([]float64, len(s.dist))}
	}
	d.overlaps = nil
	return d
}

// forget drops the directions, and keeps their storage.
func (s *search) forget() {
	s.unused, s.directions = append(s.unused, s.directions...), nil
}

// subspace returns P over the span of the directions, with the regulariser to second order.
func (s *search) subspace(ctx context.Context, p *problem, whiten triangle) (*subspace, error) {
	// The regulariser's gradient is I − Q⁻¹.
	s.k.SymRankK(s.work.Matrix, -1, whiten.m.T(), 0)
	s.work.setRest(-whiten.rest * whiten.rest)
	s.work.addIdentity(1)
	slope := s.bench.packed[:len(s.directions[0].ambient)]
	s.work.pack(s.k, slope)

	m, known := newSubspace(s.k, p, s.dist, len(s.directions)), make([]int, len(s.directions))
	for i, d := range s.directions {
		m.rates[i], known[i] = d.dist, len(d.overlaps)
		d.overlaps = append(d.overlaps, make([]float64, max(0, i+1-known[i]))...)
	}
	// These products wait on memory, so each direction is read once for all that it lacks.
	err := s.w.Each(ctx, len(s.directions), func(w *linalg.Workspace, j int) error {
		older := s.directions[j]
		m.linear[j] = w.Kernels().Dot(slope, older.ambient)
		for back, d := range s.directions[j:] {
			if back >= known[j+back] {
				d.overlaps[back] = w.Kernels().Dot(d.white, older.white)
			}
			m.quadratic.SetSym(j, j+back, d.overlaps[back])
		}
		return nil
	})
	return m, err
}

// stepLength minimises P along a direction, given what it does to the distances, its trace, and its
// whitened form, whose norm is length. It overwrites that.
func (s *search) stepLength(p *problem, change []float64, linear float64, white square, length float64) (float64, error) {
	trace, rest := white.trace(), 0.0
	if s.outside > 0 {
		rest = white.rest()
	}
	if length < 0.2 {
		// The log-determinant is close to its quadratic.
		return lineSearch(p, s.dist, change, 2, func(t float64) (float64, float64) {
			return linear - trace + t*length*length, length * length
		}), nil
	}
	// The shift evens out the diagonal. Eigen would otherwise take slow care of the digits of tiny eigenvalues.
	values := make([]float64, white.order())
	white.addIdentity(2 * length)
	if err := s.w.Eigen(values, nil, white.sym()); err != nil {
		return 0, err
	}
	floats.AddConst(-2*length, values)
	// No eigenvalue of Q loses more than half of itself at once: near the
	// boundary, the steps that follow would be short.
	limit, outside := 4.0, float64(s.outside)
	if least := min(floats.Min(values), rest); least < 0 {
		limit = min(limit, 0.5/-least)
	}
	return lineSearch(p, s.dist, change, limit, func(t float64) (slope, curvature float64) {
		for _, v := range values {
			x := v / (1 + t*v)
			slope, curvature = slope-x, curvature+x*x
		}
		x := rest / (1 + t*rest)
		return linear + slope - outside*x, curvature + outside*x*x
	}), nil
}
