package fixedrank

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
)

const (
	memory      = 10    // steps that L-BFGS remembers
	armijo      = 1e-4  // the part of its promised decrease that a step must give
	maxHalvings = 50    // in one line search
	stall       = 1e-10 // the relative decrease at which a fit has converged
)

// descend lowers l from p by L-BFGS with a backtracking line search.
func descend(ctx context.Context, l *loss, p point, opts Options, report *Report) (*mat.Dense, error) {
	w, total := l.w, cmp.Or(opts.MaxIterations, 60)
	value := l.at(p.factor())
	g := p.gradient(l.derivative())
	var past history
	for report.Iterations < total && !report.Converged {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		direction := past.direction(w, g)
		next, nextValue, t := search(l, p, value, direction, w.Dot(g, direction))
		if next == nil {
			// Only a failure along the gradient itself is the end.
			report.Converged, past = len(past) == 0, nil
		} else {
			report.Converged = nextValue == 0 || value-nextValue <= stall*value
			nextG := next.gradient(l.derivative())
			w.Scale(direction, t, direction)
			w.Scale(g, -1, g)
			w.AddScaled(g, 1, nextG)
			past.add(w, direction, g)
			p, value, g = next, nextValue, nextG
		}
		report.advance(opts.Progress, total)
	}
	return p.factor(), nil
}

// search returns the first of the steps t = 1, ½, ¼, … that lowers l enough,
// or a nil point.
func search(l *loss, p point, value float64, direction []float64, slope float64) (next point, nextValue, t float64) {
	for i := 0; i < maxHalvings && slope < 0; i++ {
		t = math.Ldexp(1, -i)
		if next = p.moved(direction, t); next == nil {
			continue
		}
		if nextValue = l.at(next.factor()); nextValue <= value+armijo*t*slope {
			return next, nextValue, t
		}
	}
	return nil, 0, 0
}

// history holds the latest steps s and changes of gradient y, oldest first.
type history []secant

type secant struct {
	s, y []float64
	sy   float64
}

// add keeps s and y if they show positive curvature.
func (h *history) add(w *kernels.Workspace, s, y []float64) {
	if sy := w.Dot(s, y); sy > 1e-10*math.Sqrt(w.Dot(s, s)*w.Dot(y, y)) {
		*h = append((*h)[max(len(*h)-memory+1, 0):], secant{s, y, sy})
	}
}

// direction returns −H·g for the estimate H of the inverse Hessian, by the
// two-loop recursion. With no history it has length 1, as each row of the
// start does.
func (h history) direction(w *kernels.Workspace, g []float64) []float64 {
	q := slices.Clone(g)
	if len(h) == 0 {
		if norm := math.Sqrt(w.Dot(g, g)); norm > 0 {
			w.Scale(q, -1/norm, q)
		}
		return q
	}
	var alpha [memory]float64
	for i, c := range slices.Backward(h) {
		alpha[i] = w.Dot(c.s, q) / c.sy
		w.AddScaled(q, -alpha[i], c.y)
	}
	last := h[len(h)-1]
	w.Scale(q, last.sy/w.Dot(last.y, last.y), q)
	for i, c := range h {
		w.AddScaled(q, alpha[i]-w.Dot(c.y, q)/c.sy, c.s)
	}
	w.Scale(q, -1, q)
	return q
}
