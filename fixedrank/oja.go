package fixedrank

import (
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/linalg"
)

// Oja tracks the principal subspace of a stream of centred vectors, by the
// steps V ← qf(V + s·(I − V·Vᵀ)·x·xᵀ·V), where qf is the Q of a QR
// factorisation. A normalised step is divided by the mean of ‖x‖² so far.
type Oja struct {
	frame *frame
	steps schedule
	power float64 // the mean of ‖x‖²
	a     []float64
}

// NewOja returns a tracker that starts at the span of the r independent rows of
// start, such as a [RandomFactor].
func NewOja(start mat.Matrix, opts OnlineOptions) (*Oja, error) {
	steps, err := newSchedule(opts, 0.1)
	if err != nil {
		return nil, err
	}
	w, err := linalg.NewWorkspace(opts.Engine)
	if err != nil {
		return nil, err
	}
	u, _, err := decompose(w, start)
	if err != nil {
		return nil, err
	}
	r, _ := u.Dims()
	return &Oja{frame: newFrame(w.Kernels(), u), steps: steps, a: make([]float64, r)}, nil
}

// Update learns from x, and returns ‖x − V·Vᵀx‖² from before the step.
func (o *Oja) Update(x []float64) (sqResidual float64, err error) {
	f := o.frame
	if !finite(f.read(x, nil)) {
		return 0, errObservation
	}
	power := o.steps.average(o.power, f.sqNorm)
	f.w.Scale(o.a, o.steps.size(power), f.coords)
	if !f.turn(o.a) {
		return 0, errStep
	}
	o.power = power
	o.steps.seen++
	return f.outside, nil
}

// Basis returns a copy of Vᵀ: r orthonormal rows that span the subspace.
func (o *Oja) Basis() *mat.Dense { return copyOf(o.frame.w, o.frame.current()) }
