package fixedrank

import (
	"fmt"
	"math"
	"slices"

	"github.com/spdkit/spdkit/kernels"
)

// LMS is the least-mean-squares filter ŷ = wᵀx, with the steps
// w −= s·(ŷ − y)·x. A normalised step is divided by ‖x‖², or by its mean so far
// if that is greater.
type LMS struct{ l linear }

// NewLMS returns a filter of dim weights, all zero.
func NewLMS(dim int, opts OnlineOptions) (*LMS, error) {
	l, err := newLinear(dim, opts)
	if err != nil {
		return nil, err
	}
	return &LMS{l}, nil
}

// Update learns that x gives y, and returns ŷ from before the step.
func (f *LMS) Update(x []float64, y float64) (float64, error) {
	return f.l.update(x, y, func(t float64) (value, slope float64) { return t, 1 })
}

// Predict returns wᵀx.
func (f *LMS) Predict(x []float64) (float64, error) {
	t, _, err := f.l.read(x)
	return t, err
}

// Weights returns a copy of w.
func (f *LMS) Weights() []float64 { return f.l.weights() }

// Perceptron is the classifier ŷ = tanh(wᵀx), with the steps
// w −= s·(ŷ − y)·(1 − ŷ²)·x, normalised as in [LMS]. For an intercept, give
// every x a constant entry.
type Perceptron struct{ l linear }

// NewPerceptron returns a perceptron of dim weights, all zero.
func NewPerceptron(dim int, opts OnlineOptions) (*Perceptron, error) {
	l, err := newLinear(dim, opts)
	if err != nil {
		return nil, err
	}
	return &Perceptron{l}, nil
}

// Update learns that x has the label y, which is −1 or 1, and returns ŷ from
// before the step.
func (p *Perceptron) Update(x []float64, y float64) (float64, error) {
	if math.Abs(y) != 1 {
		return 0, fmt.Errorf("%w: a perceptron's label must be -1 or 1, not %g", ErrLabels, y)
	}
	return p.l.update(x, y, func(t float64) (value, slope float64) {
		value = math.Tanh(t)
		return value, 1 - value*value
	})
}

// Predict returns tanh(wᵀx), whose sign is the label.
func (p *Perceptron) Predict(x []float64) (float64, error) {
	t, _, err := p.l.read(x)
	return math.Tanh(t), err
}

// Weights returns a copy of w.
func (p *Perceptron) Weights() []float64 { return p.l.weights() }

var one = []float64{1}

// linear learns ŷ = σ(wᵀx).
type linear struct {
	w      *stream
	steps  schedule
	reach  reach
	sqNorm float64 // ‖w‖²
	power  float64 // the mean of ‖x‖²
}

func newLinear(dim int, opts OnlineOptions) (linear, error) {
	if dim < 1 {
		return linear{}, fmt.Errorf("%w: the dimension must be at least 1, not %d", ErrOption, dim)
	}
	steps, err := newSchedule(opts, 0.1)
	if err != nil {
		return linear{}, err
	}
	w, err := kernels.NewWorkspace(opts.Engine)
	if err != nil {
		return linear{}, err
	}
	return linear{w: newStream(w, alignedRows(1, dim)), steps: steps}, nil
}

// read returns wᵀx and ‖x‖².
func (l *linear) read(x []float64) (t, sqNorm float64, err error) {
	sqNorm = l.w.read(x, nil)
	if t = l.w.product[0]; !finite(t + sqNorm) {
		return 0, 0, errObservation
	}
	return t, sqNorm, nil
}

func (l *linear) update(x []float64, y float64, sigma func(float64) (value, slope float64)) (float64, error) {
	t, sqNorm, err := l.read(x)
	if err != nil || !finite(y) {
		return 0, errObservation
	}
	prediction, slope := sigma(t)
	power := l.steps.average(l.power, sqNorm)
	if sqNorm > 0 {
		c := -l.steps.size(max(power, sqNorm)) * (prediction - y) * slope
		next := max(l.sqNorm+c*(2*t+c*sqNorm), 0)
		if !l.reach.allows(math.Sqrt(next), math.Abs(y)/math.Sqrt(sqNorm)) {
			return 0, errStep
		}
		l.w.update(c, one)
		l.sqNorm = next
	}
	l.power = power
	l.steps.seen++
	return prediction, nil
}

func (l *linear) weights() []float64 { return slices.Clone(l.w.current().Row(0)) }
