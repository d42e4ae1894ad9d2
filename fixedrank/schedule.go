package fixedrank

import (
	"cmp"
	"fmt"
	"math"

	"github.com/spdkit/spdkit/kernels"
)

// OnlineOptions configure an online learner. The zero value is the default.
type OnlineOptions struct {
	// Engine is the back end and worker count; nil is the default.
	Engine *kernels.Engine
	// Step is the step size. Unless Raw is set it is divided by the scale of
	// the data, and then must be less than 2; up to 1 it is roughly the part of
	// an error that one step removes. Zero means 0.5 for a Regression and 0.1
	// for the other learners.
	Step float64
	// Raw makes Step, which must then be set, the s of the learner's formula.
	Raw bool
	// Decay divides the step by 1 + t/Decay after t observations. Zero keeps it
	// constant, to track a target that moves.
	Decay float64
	// Geometry is that of a Regression.
	Geometry Geometry
	// Lambda is the λ of the polar geometry, from 0 (the subspace stays still)
	// to 1 (only the subspace moves). Nil means 0.5.
	Lambda *float64
}

// schedule gives the step sizes of one learner.
type schedule struct {
	step, decay float64
	raw         bool
	seen        float64 // observations learned from
}

func newSchedule(opts OnlineOptions, usual float64) (schedule, error) {
	switch {
	case opts.Step < 0 || !finite(opts.Step) || opts.Raw && opts.Step == 0:
		return schedule{}, fmt.Errorf("%w: the step must be positive and finite, not %g", ErrOption, opts.Step)
	case !opts.Raw && opts.Step >= 2:
		return schedule{}, fmt.Errorf("%w: a normalised step must be less than 2, not %g", ErrDiverged, opts.Step)
	case !(opts.Decay >= 0):
		return schedule{}, fmt.Errorf("%w: the decay must be positive or zero, not %g", ErrOption, opts.Decay)
	}
	return schedule{step: cmp.Or(opts.Step, usual), decay: cmp.Or(opts.Decay, math.Inf(1)), raw: opts.Raw}, nil
}

// size returns the next step, for a loss whose curvature is about scale.
func (s *schedule) size(scale float64) float64 {
	step := s.step / (1 + s.seen/s.decay)
	switch {
	case s.raw:
		return step
	case scale < 0x1p-1000:
		return 0
	}
	return step / scale
}

// average returns the running mean of a quantity after its next value.
func (s *schedule) average(mean, value float64) float64 {
	return mean + (value-mean)/(s.seen+1)
}

// reach is the greatest norm that a learner's start or any one target has
// called for. It tells divergence long before numbers overflow.
type reach float64

// allows takes in the norm that a target calls for, and reports whether a step
// may leave the learner with the given one.
func (r *reach) allows(norm, called float64) bool {
	most := max(float64(*r), called)
	if !(norm <= min(1e8*most, 1e300)) {
		return false
	}
	*r = reach(most)
	return true
}
