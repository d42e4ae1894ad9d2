// Package lbfgs is the limited-memory quasi-Newton method of every learner that needs one.
package lbfgs

import (
	"context"
	"math"
	"slices"

	"github.com/spdkit/spdkit/kernels"
)

// History holds the latest steps and their changes of gradient, oldest first.
type History struct {
	Memory  int
	secants []secant
}

type secant struct {
	step, change []float64
	curvature    float64 // their inner product
}

// Add keeps a step and its change of gradient, if they show positive curvature.
func (h *History) Add(k *kernels.Workspace, step, change []float64) {
	if curvature := k.Dot(step, change); curvature > 1e-10*math.Sqrt(k.Dot(step, step)*k.Dot(change, change)) {
		h.secants = append(h.secants[max(len(h.secants)-h.Memory+1, 0):], secant{step, change, curvature})
	}
}

// Times returns H·g for the estimate H of the inverse Hessian, which starts as I, by the two-loop recursion.
func (h *History) Times(k *kernels.Workspace, g []float64) []float64 {
	q, shares := slices.Clone(g), make([]float64, len(h.secants))
	for i, s := range slices.Backward(h.secants) {
		shares[i] = k.Dot(s.step, q) / s.curvature
		k.AddScaled(q, -shares[i], s.change)
	}
	if n := len(h.secants); n > 0 {
		last := h.secants[n-1]
		k.Scale(q, last.curvature/k.Dot(last.change, last.change), q)
	}
	for i, s := range h.secants {
		k.AddScaled(q, shares[i]-k.Dot(s.change, q)/s.curvature, s.step)
	}
	return q
}

// Problem is a function to minimise over points P.
type Problem[P any] struct {
	Value func(p P) float64
	// Gradient is only asked for at the point that Value was last given. The caller keeps the result.
	Gradient func(p P) []float64
	// Move returns the point t·direction from p, if there is one.
	Move func(p P, direction []float64, t float64) (next P, ok bool)
	// Memory is the steps that are remembered, and Iterations the most that are taken.
	Memory, Iterations int
	// Step is told of each iteration, and whether the value can be lowered no more.
	Step func(converged bool)
}

const (
	armijo      = 1e-4  // the part of its promised decrease that a step must give
	maxHalvings = 50    // in one line search
	stall       = 1e-10 // the relative decrease at which a search has converged
)

// Minimise lowers the value from p with a backtracking line search. Its first step has length 1.
func (f Problem[P]) Minimise(ctx context.Context, k *kernels.Workspace, p P) (P, error) {
	value := f.Value(p)
	g, past, converged := f.Gradient(p), History{Memory: f.Memory}, false
	for i := 0; i < f.Iterations && !converged && ctx.Err() == nil; i++ {
		direction, length := past.Times(k, g), 1.0
		if norm := math.Sqrt(k.Dot(g, g)); past.secants == nil && norm > 0 {
			length = norm
		}
		k.Scale(direction, -1/length, direction)
		if next, nextValue, t := f.search(ctx, p, value, direction, k.Dot(g, direction)); t == 0 {
			// Only a failure along the gradient itself is the end.
			converged, past.secants = past.secants == nil, nil
		} else {
			converged = nextValue == 0 || value-nextValue <= stall*value
			nextG := f.Gradient(next)
			k.Scale(direction, t, direction)
			k.Scale(g, -1, g)
			k.AddScaled(g, 1, nextG)
			past.Add(k, direction, g)
			p, value, g = next, nextValue, nextG
		}
		f.Step(converged)
	}
	return p, ctx.Err()
}

// search returns the first of the steps t = 1, ½, ¼, … that lowers the value enough, or a t of 0.
func (f Problem[P]) search(ctx context.Context, p P, value float64, direction []float64, slope float64) (next P, nextValue, t float64) {
	for i := 0; i < maxHalvings && slope < 0 && ctx.Err() == nil; i++ {
		t = math.Ldexp(1, -i)
		if next, ok := f.Move(p, direction, t); ok {
			if nextValue = f.Value(next); nextValue <= value+armijo*t*slope {
				return next, nextValue, t
			}
		}
	}
	return p, value, 0
}
