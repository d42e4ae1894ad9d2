package classify

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/progress"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

const (
	newtonSteps     = 200
	newtonTolerance = 1e-13 // of the decrease that a step promises, relative to the objective
)

// LogisticOptions configure FitLogistic. The zero value is the default.
type LogisticOptions struct {
	// Engine does the work, of predictions too. Nil means the default.
	Engine *kernels.Engine
	// C weighs the loss against the penalty. Zero means 1.
	C float64
	// L1, from 0 to 1, is the share of the penalty that is ‖W‖₁. The rest is ½‖W‖².
	L1 float64
	// Balanced weighs the items so that every class counts alike.
	Balanced bool
	// Progress, if set, is told how far the fit has come, in arbitrary units.
	Progress func(done, total int)
}

// FitLogistic minimises the penalty plus C·Σᵢ −log p(labelᵢ | xᵢ) over the rows of x. The model
// is that of scikit-learn's LogisticRegression: p is softmax(W·x + b), or for two classes the
// logistic function with one vector of weights, and b is not penalised.
func FitLogistic(ctx context.Context, x *mat.Dense, labels []int, opts LogisticOptions) (c *Linear, err error) {
	if err := checkCost(opts.C); err != nil {
		return nil, err
	}
	if !(opts.L1 >= 0 && opts.L1 <= 1) {
		return nil, fmt.Errorf("%w: the share of the L1 penalty is %g, but must be from 0 to 1", ErrOption, opts.L1)
	}
	err = withLabelled(x, labels, opts.Balanced, opts.Engine, func(w *linalg.Workspace, t labelled) (err error) {
		// It holds two values for each item and class, and about ten for each feature and class.
		what := fmt.Sprintf("logistic regression of %d items in %d classes", len(labels), len(t.classes))
		if err := memory.Check(what, len(t.classes), 2*len(labels)+10*len(t.mean)); err != nil {
			return err
		}
		var weights *mat.Dense
		var intercepts []float64
		if opts.L1 > 0 {
			weights, intercepts, err = t.elasticNet(ctx, w.Kernels(), cmp.Or(opts.C, 1), opts.L1, opts.Progress)
		} else {
			weights, intercepts, err = t.newton(ctx, w, cmp.Or(opts.C, 1), opts.Progress)
		}
		if err == nil {
			c = t.linear(w, opts.Engine, weights, intercepts)
		}
		return err
	})
	return c, err
}

// newton returns the weights W (classes × features) and intercepts for the penalty ½‖W‖², to
// rounding accuracy.
//
// For two classes scikit-learn fits the single vector w₁ − w₀, whose squared norm
// is twice ‖W‖². Halving c gives the same model.
func (t labelled) newton(ctx context.Context, w *linalg.Workspace, c float64, tell progress.Func) (weights *mat.Dense, intercepts []float64, err error) {
	kw, x, classes := w.Kernels(), t.x, len(t.classes)
	if classes == 2 {
		c /= 2
	}
	n, features := x.Dims()

	// The weights lie in the span of the rows, so with fewer rows than features
	// the coordinates Rᵀ of Xᵀ = QR serve as well.
	var q, r mat.Dense
	coordinates := kernels.ViewOf(x)
	if n < features {
		if err := w.QR(&q, &r, x.T()); err != nil {
			return nil, nil, err
		}
		coordinates = kernels.ViewOf(&r).T()
	}
	k := min(n, features)
	p := &logistic{kw: kw, index: t.index, weights: t.weights, classes: classes, cols: k + 1, penalty: 1 / c}
	p.x = kernels.View(n, k+1, k+1, make([]float64, n*(k+1)))
	kw.Copy(p.x.Slice(0, n, 0, k), coordinates)
	for i := range n {
		p.x.Row(i)[k] = 1
	}
	theta, err := p.minimise(ctx, tell)
	if err != nil {
		return nil, nil, err
	}

	weights, intercepts = mat.NewDense(classes, features, nil), make([]float64, classes)
	if found := p.view(theta).Slice(0, classes, 0, k); n < features {
		kw.Mul(kernels.ViewOf(weights), 1, found, kernels.ViewOf(&q).T(), 0)
	} else {
		kw.Copy(kernels.ViewOf(weights), found)
	}
	for class := range intercepts {
		intercepts[class] = p.view(theta).Row(class)[k]
	}
	return weights, intercepts, nil
}

// logistic is the objective ½·penalty·‖W‖² − Σᵢ weightᵢ·log pᵢ[indexᵢ] in θ = [W b], which
// is classes × cols. Adding one vector to all of θ's rows changes no probability,
// so the columns of θ, and of every step, are kept summing to 0.
type logistic struct {
	kw            *kernels.Workspace
	x             kernels.Matrix // a row for each item, ending in 1
	index         []int
	weights       []float64
	classes, cols int
	penalty       float64
	probs, work   kernels.Matrix // items × classes
}

func (p *logistic) view(theta []float64) kernels.Matrix {
	return kernels.View(p.classes, p.cols, p.cols, theta)
}

// minimise runs Newton's method with backtracking.
func (p *logistic) minimise(ctx context.Context, tell progress.Func) ([]float64, error) {
	n, size := len(p.index), p.classes*p.cols
	p.probs = kernels.ViewOf(mat.NewDense(n, p.classes, nil))
	p.work = kernels.ViewOf(mat.NewDense(n, p.classes, nil))
	theta, trial, gradient := make([]float64, size), make([]float64, size), make([]float64, size)
	value := p.value(theta)
	accuracy := 0.1
	for range newtonSteps {
		p.gradient(gradient, theta)
		step, err := p.newtonStep(ctx, gradient, accuracy)
		if err != nil {
			return nil, err
		}
		promise := -p.kw.Dot(gradient, step)
		if math.IsNaN(promise) {
			break
		}
		if promise <= newtonTolerance*value {
			return floats.AddTo(theta, theta, step), nil
		}
		tell.Digits(promise/value, newtonTolerance)
		accuracy = min(0.1, math.Sqrt(promise/value))
		for length := 1.0; length > 1e-12; length /= 2 {
			// The slack admits a step whose gain is lost in the value's rounding.
			if next := p.value(floats.AddScaledTo(trial, theta, length, step)); next <= value*(1+1e-12)-1e-4*length*promise {
				theta, trial, value = trial, theta, next
				break
			}
		}
	}
	return nil, fmt.Errorf("logistic regression %w: try a smaller C", linalg.ErrNoConvergence)
}

// value returns the objective, and leaves the probabilities at θ in probs.
func (p *logistic) value(theta []float64) (sum float64) {
	p.kw.Mul(p.probs, 1, p.x, p.view(theta).T(), 0)
	for i, class := range p.index {
		row := p.probs.Row(i)
		below := floats.Max(row) - row[class]
		sum += p.weights[i] * (below - softmax(row))
	}
	for class := range p.classes {
		weights := p.view(theta).Row(class)[:p.cols-1]
		sum += p.penalty / 2 * p.kw.Dot(weights, weights)
	}
	return sum
}

// gradient sets dst to the gradient at the θ last given to value.
func (p *logistic) gradient(dst, theta []float64) {
	for i, class := range p.index {
		row := p.work.Row(i)
		copy(row, p.probs.Row(i))
		row[class] = 0
		row[class] = -floats.Sum(row) // p − 1, without cancellation
	}
	p.pullBack(dst, theta)
}

// hessianTimes sets dst = H·v.
func (p *logistic) hessianTimes(dst, v []float64) {
	p.kw.Mul(p.work, 1, p.x, p.view(v).T(), 0)
	for i := range p.index {
		row, probs := p.work.Row(i), p.probs.Row(i)
		floats.AddConst(-row[floats.MaxIdx(probs)], row) // against cancellation when one is near 1
		floats.AddConst(-floats.Dot(row, probs), row)
		floats.Mul(row, probs)
	}
	p.pullBack(dst, v)
}

// pullBack sets dst = workᵀ·diag(weights)·X plus the penalty's gradient at v.
func (p *logistic) pullBack(dst, v []float64) {
	for i, weight := range p.weights {
		if weight != 1 {
			floats.Scale(weight, p.work.Row(i))
		}
	}
	out, mean := p.view(dst), make([]float64, p.cols)
	p.kw.Mul(out, 1, p.work.T(), p.x, 0)
	for class := range p.classes {
		p.kw.AddScaled(out.Row(class)[:p.cols-1], p.penalty, p.view(v).Row(class)[:p.cols-1])
		p.kw.AddScaled(mean, 1/float64(p.classes), out.Row(class))
	}
	for class := range p.classes {
		p.kw.AddScaled(out.Row(class), -1, mean)
	}
}

// preconditioner returns the Cholesky factor of the Hessian's diagonal blocks,
// averaged over the classes. It makes the iteration count all but independent of
// the features' scales and correlations.
func (p *logistic) preconditioner() (kernels.Matrix, bool) {
	n := len(p.index)
	scaled := kernels.ViewOf(mat.NewDense(n, p.cols, nil))
	for i := range n {
		variance := 0.0 // Σ p(1 − p), as twice the sum over pairs, which cannot cancel
		before := 0.0
		for _, prob := range p.probs.Row(i) {
			variance += 2 * prob * before
			before += prob
		}
		p.kw.Scale(scaled.Row(i), math.Sqrt(p.weights[i]*variance/float64(p.classes-1)), p.x.Row(i))
	}
	u := kernels.ViewOf(mat.NewDense(p.cols, p.cols, nil))
	p.kw.SymRankK(u, 1, scaled.T(), 0)
	for j := range p.cols {
		u.Row(j)[j] *= 1 + 1e-10
		if j < p.cols-1 {
			u.Row(j)[j] += p.penalty
		}
	}
	return u.Upper(), p.kw.Cholesky(u, u)
}

// newtonStep solves H·step = −gradient by preconditioned conjugate gradients, to
// the given relative accuracy.
func (p *logistic) newtonStep(ctx context.Context, gradient []float64, accuracy float64) ([]float64, error) {
	u, ok := p.preconditioner()
	if !ok {
		return nil, fmt.Errorf("logistic regression %w: the vectors or C are too large", linalg.ErrNoConvergence)
	}
	size := len(gradient)
	step, residual := make([]float64, size), floats.ScaleTo(make([]float64, size), -1, gradient)
	direction, z := make([]float64, size), make([]float64, size)
	var first, last float64
	for iteration := range min(2*size, 500) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		copy(z, residual)
		for class := range p.classes {
			p.kw.SolveVec(p.view(z).Row(class), u.T())
			p.kw.SolveVec(p.view(z).Row(class), u)
		}
		now := p.kw.Dot(residual, z)
		if iteration == 0 {
			first, last = now, now
		}
		if now <= accuracy*accuracy*first {
			break
		}
		floats.AddScaledTo(direction, z, now/last, direction)
		last = now
		p.hessianTimes(z, direction)
		curvature := p.kw.Dot(direction, z)
		if curvature <= 0 {
			break
		}
		p.kw.AddScaled(step, now/curvature, direction)
		p.kw.AddScaled(residual, -now/curvature, z)
	}
	return step, nil
}
