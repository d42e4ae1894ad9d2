package svm

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/progress"
	"github.com/spdkit/spdkit/kernels"
)

// Linear returns the weights and the bias that minimise ½‖w‖² + Σ costᵢ·max(0, 1 − yᵢ·(w·xᵢ + b))
// over the rows of x, whose labels y are ±1.
//
// For n rows of d features the dual problem takes O(n²·d) steps, and an interior-point method a few
// dozen times n·d². The first serves few rows, and the second many.
func Linear(ctx context.Context, k *kernels.Workspace, x kernels.Matrix, y, cost []float64, tell progress.Func) (w []float64, bias float64, err error) {
	n, d := x.Dims()
	if n > max(1000, 4*d) {
		return interiorPoint(ctx, k, x, y, cost, tell)
	}
	c, bias, err := OnRows(k, x, 0, y, cost).Solve(ctx, k, tell)
	if err != nil {
		return nil, 0, err
	}
	w = make([]float64, d)
	k.MulVec(w, x.T(), c)
	return w, bias, nil
}

// point is the variables of the interior-point method, or a step in them. With A for the rows
// yᵢ·(xᵢ, 1) and θ = (w, b), the optimum has
//
//	(w, 0) = Aᵀ·α,  A·θ + loss − 1 = slack,  α + room = cost,  α·slack = room·loss = 0
//
// and none of α, room, slack and loss is negative.
type point struct{ theta, alpha, room, slack, loss []float64 }

func newPoint(n, d int) point {
	return point{make([]float64, d+1), make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)}
}

// gap returns Σ α·slack + room·loss after a move by t times step. It bounds the objective's excess.
func (p point) gap(t float64, step point) (sum float64) {
	for i := range p.alpha {
		sum += (p.alpha[i]+t*step.alpha[i])*(p.slack[i]+t*step.slack[i]) + (p.room[i]+t*step.room[i])*(p.loss[i]+t*step.loss[i])
	}
	return sum
}

func (p point) parts() [][]float64 { return [][]float64{p.alpha, p.room, p.slack, p.loss, p.theta} }

// reach returns the longest move along step, up to 1, that stays inside the bounds by a margin.
func (p point) reach(step point) float64 {
	steepest := 0.0
	for j, values := range p.parts()[:4] {
		for i, change := range step.parts()[j] {
			steepest = max(steepest, -change/values[i])
		}
	}
	return min(1, 0.995/steepest)
}

// interiorPoint follows the path on which all the products α·slack and room·loss are equal, down to 0, by
// the predictor and corrector of Mehrotra. Eliminating all but θ leaves a system of order d + 1.
func interiorPoint(ctx context.Context, k *kernels.Workspace, x kernels.Matrix, y, cost []float64, tell progress.Func) (w []float64, bias float64, err error) {
	const tol = 1e-12 // of the gap, relative to the objective
	n, d := x.Dims()
	a, scaled, normal := mats.Zeros(n, d+1), mats.Zeros(n, d+1), mats.Zeros(d+1, d+1)
	p, step := newPoint(n, d), newPoint(n, d)
	for i := range n {
		k.Scale(a.Row(i)[:d], y[i], x.Row(i))
		a.Row(i)[d], p.alpha[i], p.room[i], p.slack[i], p.loss[i] = y[i], cost[i]/2, cost[i]/2, 1, 2
	}
	weights, margins, pull, forSlack, forLoss := make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)

	// newton sets step to that which makes every product equal to target. The products of the
	// changes in the step before stand in for its own.
	newton := func(target float64) {
		for i := range n {
			forSlack[i] = (target-step.alpha[i]*step.slack[i])/p.alpha[i] - p.slack[i]
			forLoss[i] = (target-step.room[i]*step.loss[i])/p.room[i] - p.loss[i]
			step.alpha[i] = weights[i] * (1 + p.slack[i] - p.loss[i] - margins[i] + forSlack[i] - forLoss[i])
			pull[i] = p.alpha[i] + step.alpha[i]
		}
		k.MulVec(step.theta, a.T(), pull)
		floats.Sub(step.theta[:d], p.theta[:d])
		k.SolveVec(step.theta, normal.Upper().T())
		k.SolveVec(step.theta, normal.Upper())
		k.MulVec(pull, a, step.theta)
		for i := range n {
			change := step.alpha[i] - weights[i]*pull[i]
			step.alpha[i], step.room[i] = change, -change
			step.slack[i], step.loss[i] = forSlack[i]-change*p.slack[i]/p.alpha[i], forLoss[i]+change*p.loss[i]/p.room[i]
		}
	}
	unmet := 1.0 // the share that is left of the start's error in (w, 0) = Aᵀ·α
	for range 500 {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		w = p.theta[:d]
		gap := p.gap(0, step)
		excess := max(unmet, gap/(k.Dot(w, w)/2+k.Dot(cost, p.loss)))
		if excess <= tol {
			k.MulVec(margins, x, w)
			return w, bestBias(margins, y, cost), nil
		}
		tell.Digits(excess, tol)

		k.MulVec(margins, a, p.theta)
		for i := range n {
			weights[i] = 1 / (p.loss[i]/p.room[i] + p.slack[i]/p.alpha[i])
			k.Scale(scaled.Row(i), math.Sqrt(weights[i]), a.Row(i))
		}
		k.SymRankK(normal, 1, scaled.T(), 0)
		for j := range d + 1 {
			// The weights end far apart, and rounding must not make the matrix indefinite.
			normal.Row(j)[j] *= 1 + float64(d+16)*0x1p-50
		}
		mats.AddDiagonal(normal.Slice(0, d, 0, d), 1)
		if !k.Cholesky(normal, normal) {
			break
		}
		clear(step.alpha)
		clear(step.room)
		newton(0)
		newton(math.Pow(p.gap(p.reach(step), step)/gap, 3) * gap / float64(2*n))
		t := p.reach(step)
		for j, values := range p.parts() {
			k.AddScaled(values, t, step.parts()[j])
		}
		unmet *= 1 - t
	}
	return nil, 0, errNoConvergence
}

// bestBias returns the bias with the least loss, given each w·xᵢ. The loss has a kink at each
// yᵢ − w·xᵢ, where its slope rises by costᵢ. If it is flat between two, the bias is their midpoint.
func bestBias(values, y, cost []float64) float64 {
	kinks, order, slope := floats.SubTo(make([]float64, len(y)), y, values), partition.Range(0, len(y)), 0.0
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(kinks[i], kinks[j]) })
	for i := range y {
		slope -= cost[i] * max(0, y[i])
	}
	flat, at := 1e-6*slices.Min(cost), 0
	for slope += cost[order[0]]; slope < -flat; slope += cost[order[at]] {
		at++
	}
	if slope <= flat {
		return (kinks[order[at]] + kinks[order[at+1]]) / 2
	}
	return kinks[order[at]]
}
