package pipeline

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/spdkit/spdkit/internal/argument"
)

// Pipeline is steps in order, with their options. It is immutable.
type Pipeline struct {
	calls []call
	// start is the shape of the input, if the steps before these have been split off.
	start *Shape
}

// New joins registered steps, which it copies. A bad value and a wrong order are errors that say what would fit.
func New(steps ...Step) (*Pipeline, error) {
	var calls []call
	for _, s := range steps {
		members := membersOf(s)
		for _, one := range members {
			switch t := reflect.TypeOf(one); {
			case t != reflect.TypeOf(members[0]):
				return nil, fmt.Errorf("%w: a grid takes steps of one type, not %T and %T", ErrMethod, members[0], one)
			case argument.Nil(one):
				return nil, fmt.Errorf("%w: a step is nil", ErrMethod)
			case len(registered(func(known call) bool { return reflect.TypeOf(known.step) == t })) == 0:
				return nil, fmt.Errorf("%w of type %T; call pipeline.Register first", ErrUnknownStep, one)
			}
		}
		calls = append(calls, callOf(s))
	}
	return join(calls)
}

const mostSteps = 64

// join returns the pipeline of calls, if each of their candidates takes some kind of data.
func join(calls []call) (*Pipeline, error) {
	if len(calls) == 0 || len(calls) > mostSteps {
		return nil, fmt.Errorf("%w: a pipeline has at least one step, and at most %d steps", ErrMethod, mostSteps)
	}
	p := &Pipeline{calls: calls}
	var first error
	for _, kind := range []Kind{SPD, Vectors, Sets} {
		if p.Takes(kind) {
			err := planAll(calls, kind)
			if err == nil {
				return p, nil
			}
			first = cmp.Or(first, err)
		}
	}
	return nil, cmp.Or(first, misplaced(nil, calls[0], SPD))
}

// Grid stands for every combination of the values that some steps of one type have for each option.
// The fit chooses one by cross-validation, as from lists in the text form.
func Grid(first Step, others ...Step) Step {
	all := slices.Clone(membersOf(first))
	for _, s := range others {
		all = append(all, membersOf(s)...)
	}
	return all
}

// membersOf returns the steps of a grid, or else s alone.
func membersOf(s Step) grid {
	if g, ok := s.(grid); ok {
		return g
	}
	return grid{s}
}

type grid []Step

func (g grid) Declare(in Kind) Declaration { return g[0].Declare(in) }

// call is a step with the values that were given for its options.
type call struct {
	Declaration
	step    Step // with the first of each list, and the defaults; nil for a hidden step
	given   map[string][]any
	fused   bool // it takes the logarithms of its results
	implied bool // the fit has put it in
}

// callOf returns the call of a step or a grid.
func callOf(s Step) call {
	steps := membersOf(s)
	c, all := call{step: steps[0], given: map[string][]any{}}, map[string][]any{}
	for _, s := range steps {
		for _, o := range s.Declare("").Options {
			if v := cmp.Or(o.get(), o.usual); !slices.Contains(all[o.Name], v) {
				all[o.Name] = append(all[o.Name], v)
			}
			if o.get() != nil || c.given[o.Name] != nil {
				c.given[o.Name] = all[o.Name]
			}
		}
	}
	return c.declare("")
}

// declare returns c with a new step of its values, and that step's declaration for a kind of input.
func (c call) declare(in Kind) call {
	c.step = reflect.New(reflect.TypeOf(c.step).Elem()).Interface().(Step)
	for _, o := range c.step.Declare(in).Options {
		v := o.usual
		if values := c.given[o.Name]; values != nil {
			v = values[0]
		}
		if v != nil {
			o.set(v)
		}
	}
	c.Declaration = c.step.Declare(in)
	return c
}

func (c call) has(t Trait) bool { return c.Traits&t != 0 }

func (c call) takes(kind Kind) bool { return slices.Contains(c.From, kind) }

func (c call) needsLabels() bool { return c.Learns > FromItems }

// String returns the text form, in its usual spelling.
func (p *Pipeline) String() string { return spell(p.calls) }

// Steps returns copies of the steps, with their defaults filled in and the first value of each list.
func (p *Pipeline) Steps() (steps []Step) {
	for _, c := range p.calls {
		steps = append(steps, c.declare("").step)
	}
	return steps
}

// Chooses reports whether p has a list of values to choose from.
func (p *Pipeline) Chooses() bool { return firstList(p.calls) >= 0 }

// Has reports whether one of those steps has any of the traits, whatever it is given.
func (p *Pipeline) Has(t Trait) bool {
	return slices.ContainsFunc(p.calls, func(c call) bool { return c.has(t) })
}

// Takes reports whether the first step takes items of a kind as they are.
func (p *Pipeline) Takes(kind Kind) bool { return p.calls[0].takes(kind) }

// Gives returns what the last step gives.
func (p *Pipeline) Gives() Kind { return p.calls[len(p.calls)-1].To }

// NeedsLabels reports whether p learns from labels, or from pairs in their place.
func (p *Pipeline) NeedsLabels() bool { return slices.ContainsFunc(p.calls, call.needsLabels) }
