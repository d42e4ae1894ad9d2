package classify

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/progress"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// elasticNet returns the weights W (classes × features) and intercepts for the penalty
// l1·‖W‖₁ + (1 − l1)/2·‖W‖². It takes one class at a time: coordinate descent minimises the
// quadratic model of the loss in its weights, and a line search follows. Of two classes, the
// first keeps weights of 0.
func (t labelled) elasticNet(ctx context.Context, k *kernels.Workspace, c, l1 float64, tell progress.Func) (*mat.Dense, []float64, error) {
	const rounds, tolerance = 5000, 1e-11 // of the gain of a round, relative to the objective
	n, d := t.x.Dims()
	e := &net{labelled: t, k: k, l1: l1 / c, l2: (1 - l1) / c, columns: mats.Zeros(d+1, n), logits: mats.Zeros(len(t.classes), n)}
	k.Copy(e.columns.Slice(0, d, 0, n), kernels.ViewOf(t.x).T())
	floats.AddConst(1, e.columns.Row(d))
	theta, first := mat.NewDense(len(t.classes), d+1, nil), 0
	if len(t.classes) == 2 {
		first = 1
	}
	for range rounds {
		var gain, value float64
		for class := first; class < len(t.classes); class++ {
			before, after := e.improve(theta.RawRowView(class), class)
			gain, value = gain+before-after, after
		}
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		tell.Digits(gain/value, tolerance)
		if gain <= tolerance*value {
			return theta.Slice(0, len(t.classes), 0, d).(*mat.Dense), mat.Col(nil, d, theta), nil
		}
	}
	return nil, nil, fmt.Errorf("logistic regression %w: try a smaller C", linalg.ErrNoConvergence)
}

// net is that problem, divided by C.
type net struct {
	labelled
	k       *kernels.Workspace
	l1, l2  float64
	columns kernels.Matrix // a row for each feature, then one of ones
	logits  kernels.Matrix // classes × items
}

// improve lowers the objective in one class's weights and intercept, and returns the part of it
// that depends on them, before and after.
func (e *net) improve(theta []float64, class int) (before, after float64) {
	n, d, k := len(e.index), len(theta)-1, e.k
	// The probability of the class is the logistic function of its logit less rivals.
	logits, rivals, others := e.logits.Row(class), make([]float64, n), make([]float64, 0, len(e.classes))
	slope, curvature := make([]float64, n), make([]float64, n)
	for i := range n {
		for c := range e.classes {
			if c != class {
				others = append(others, e.logits.Row(c)[i])
			}
		}
		rivals[i], others = floats.LogSumExp(others), others[:0]
		p, q := 1/(1+math.Exp(rivals[i]-logits[i])), 1/(1+math.Exp(logits[i]-rivals[i]))
		if slope[i], curvature[i] = e.weights[i]*p, e.weights[i]*max(p*q, 1e-12); e.index[i] == class {
			slope[i] = -e.weights[i] * q
		}
	}
	objective := func(theta, logits []float64) float64 {
		sum := e.l1*floats.Norm(theta[:d], 1) + e.l2/2*k.Dot(theta[:d], theta[:d])
		for i, logit := range logits {
			against := logit - rivals[i]
			if e.index[i] == class {
				against = -against
			}
			sum += e.weights[i] * (max(against, 0) + math.Log1p(math.Exp(-math.Abs(against))))
		}
		return sum
	}
	step, change := e.descend(theta, slope, curvature), make([]float64, n)
	k.MulVec(change, e.columns.T(), step)
	before = objective(theta, logits)
	for length := 1.0; length > 1e-9; length /= 2 {
		next, nextLogits := floats.AddScaledTo(make([]float64, d+1), theta, length, step), floats.AddScaledTo(slope, logits, length, change)
		if after = objective(next, nextLogits); after <= before {
			copy(theta, next)
			copy(logits, nextLogits)
			return before, after
		}
	}
	return before, before
}

// descend returns the step that minimises the penalty plus a quadratic with the given slope, which
// it overwrites, and curvature in each logit. After each full sweep it goes round the weights
// that are not 0.
func (e *net) descend(theta, slope, curvature []float64) []float64 {
	d, k := len(theta)-1, e.k
	next, heights, bent := slices.Clone(theta), make([]float64, d+1), make([][]float64, d+1)
	first := 0.0
	for sweep := range 200 {
		gain := 0.0
		for j, w := range next {
			if w == 0 && sweep%10 != 0 {
				continue
			}
			l1, l2, column := e.l1, e.l2, e.columns.Row(j)
			if j == d {
				l1, l2 = 0, 0
			}
			g := k.Dot(column, slope)
			if w == 0 && math.Abs(g) <= l1 {
				continue
			}
			if bent[j] == nil {
				bent[j] = floats.MulTo(make([]float64, len(slope)), column, curvature)
				heights[j] = k.Dot(bent[j], column)
			}
			pull := heights[j]*w - g
			next[j] = math.Copysign(max(math.Abs(pull)-l1, 0), pull) / (heights[j] + l2)
			k.AddScaled(slope, next[j]-w, bent[j])
			gain += (heights[j] + l2) * (next[j] - w) * (next[j] - w)
		}
		if first = max(first, gain); gain <= 1e-4*first && sweep%10 == 0 {
			break
		}
	}
	return floats.SubTo(next, next, theta)
}
