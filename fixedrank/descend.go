package fixedrank

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/lbfgs"
)

// descend lowers l from p by L-BFGS. Its first step has length 1, as each row of the start does.
func descend(ctx context.Context, l *loss, p point, opts Options, report *Report) (*mat.Dense, error) {
	total := cmp.Or(opts.MaxIterations, 60)
	p, err := lbfgs.Problem[point]{
		Value:    func(p point) float64 { return l.at(p.factor()) },
		Gradient: func(p point) []float64 { return p.gradient(l.derivative()) },
		Move: func(p point, direction []float64, t float64) (point, bool) {
			next := p.moved(direction, t)
			return next, next != nil
		},
		Memory: 10, Iterations: total,
		Step: func(converged bool) {
			report.Converged = converged
			report.advance(opts.Progress, total)
		},
	}.Minimise(ctx, l.w, p)
	return p.factor(), err
}
