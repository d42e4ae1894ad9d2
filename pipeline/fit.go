package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/leml"
	"github.com/spdkit/spdkit/spd"
)

// Pair is two items, by index from 0, and whether they are of the same class.
type Pair = struct {
	I, J int
	Same bool
}

// Targets is what a pipeline learns from, besides the items. Steps that learn from nothing else
// need neither field.
type Targets struct {
	// Labels gives each item's class, from 0. There are two classes or more, and none is skipped.
	Labels []int
	// Pairs, if there are any, are learned from in place of the labels. Those then serve only as
	// the gallery of knn.
	Pairs []Pair
}

// Options configure a fit. The zero value is the default.
type Options struct {
	// Engine runs the fit and its result. Nil is the default engine.
	Engine *kernels.Engine
	// Embedding turns sets into matrices if the first step takes none. Its Units serve the steps cov
	// and gaussian too. Only those, Plain, Estimator and Amount are read.
	Embedding spd.EmbedOptions
	// Width is that of the images in sets, if it is known.
	Width int
	// Seed fixes the folds of cross-validation and any sampling of pairs.
	Seed uint64
	// Progress, if set, is told how far a long step has come, in arbitrary units.
	Progress func(done, total int)
	// Memo, if set, spares the fit the first steps that it has in common with an earlier one. All
	// the fits that share it must run in turn, on the same items and targets.
	Memo *Memo
}

// Memo holds fitted steps. The zero value is empty.
type Memo struct{ steps map[string]fittedStep }

type fittedStep struct {
	stage  stage
	out    Items
	report Report
	took   time.Duration
}

// Report tells how a fit went.
type Report struct {
	// Parameters holds the numbers that steps were given, chose or reached, by name.
	Parameters map[string]float64
	Warnings   []string
	History    []leml.Step   // Of LEML's solver, if there is one.
	Reused     time.Duration // What the steps that came from the Memo took.
}

// add merges the report of a step. A name that is taken gets the step's before it.
func (r *Report) add(step string, more Report) {
	for name, v := range more.Parameters {
		if old, taken := r.Parameters[name]; taken && old != v {
			name = step + "." + name
		}
		r.Parameters[name] = v
	}
	r.Warnings, r.History = append(r.Warnings, more.Warnings...), append(r.History, more.History...)
}

// training is what one step's fit may use, and where it reports.
type training struct {
	Targets
	Report
	seed     uint64
	progress func(done, total int)
}

// Fit learns every step in turn. Inputs are not modified, and may be reused once it returns.
func (p *Pipeline) Fit(ctx context.Context, x Items, t Targets, opts Options) (*Fitted, error) {
	in, calls, err := p.open(x, t.Pairs != nil, opts)
	if err != nil {
		return nil, err
	}
	f := &Fitted{engine: opts.Engine, in: in, report: Report{Parameters: map[string]float64{}}}
	if f.classes, err = t.check(x.Len()); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(calls, func(c call) bool { return c.learns > fromItems }); i >= 0 && t.Labels == nil && t.Pairs == nil {
		return nil, fmt.Errorf("%w: there are no labels, and %s learns from them", ErrData, calls[i].name)
	}
	if f.calls, err = choose(ctx, calls, in, x, t, opts, &f.report); err != nil {
		return nil, err
	}
	f.in = in.unitsFor(f.calls)
	planned, err := plan(f.calls, f.in)
	if err != nil {
		return nil, err
	}
	if _, err := f.learn(ctx, planned, x, t, opts, false); err != nil {
		return nil, err
	}
	return f, nil
}

// open checks the items, and returns their shape and the steps for them.
func (p *Pipeline) open(x Items, pairs bool, opts Options) (in Shape, calls []call, err error) {
	if in, err = x.Shape(); err != nil {
		return in, nil, err
	} else if p.start != nil {
		return *p.start, p.calls, nil
	}
	if calls, err = p.complete(in.Kind, pairs, opts.Embedding); err != nil || in.Kind != Sets {
		return in, calls, err
	}
	in.Width = opts.Width
	err = measureUnits(&in, calls, x.Sets, opts)
	return in, calls, err
}

// check returns the number of classes among n items.
func (t Targets) check(n int) (classes int, err error) {
	for k, p := range t.Pairs {
		if min(p.I, p.J) < 0 || max(p.I, p.J) >= n {
			return 0, fmt.Errorf("%w: pair %d joins items %d and %d, but they run from 0 to %d", ErrData, k, p.I, p.J, n-1)
		}
	}
	switch distinct, _ := partition.Classes(t.Labels); {
	case t.Labels == nil:
		return 0, nil
	case len(t.Labels) != n:
		return 0, fmt.Errorf("%w: there are %d labels for %d items", ErrData, len(t.Labels), n)
	case len(distinct) < 2:
		return 0, fmt.Errorf("%w: it holds a single class; at least two classes are needed", ErrData)
	case distinct[0] != 0 || distinct[len(distinct)-1] != len(distinct)-1:
		return 0, fmt.Errorf("%w: the labels must count from 0, and skip none", ErrData)
	default:
		return len(distinct), nil
	}
}

// learn fits the planned calls, and adds them to f. If through is set, it returns the items after
// the last, which must be a transformer.
func (f *Fitted) learn(ctx context.Context, planned []call, x Items, t Targets, opts Options, through bool) (Items, error) {
	for i, c := range planned {
		var done fittedStep
		var known bool
		name, goOn := key(planned[:i+1]), through || i < len(planned)-1
		if f.in.Units != nil {
			name += " in unlike units"
		}
		memo := opts.Memo != nil && goOn && c.step != logStep
		if memo {
			done, known = opts.Memo.steps[name]
		}
		if known {
			f.report.Reused += done.took
		} else {
			start, s := time.Now(), f.next(c)
			own := &training{t, Report{Parameters: map[string]float64{}}, opts.Seed, opts.Progress}
			err := cmp.Or(ctx.Err(), s.fit(ctx, x, own))
			if err == nil && goOn {
				x, err = s.apply(ctx, x)
			}
			if err != nil {
				return x, err
			}
			done = fittedStep{s, x, own.Report, time.Since(start)}
		}
		if memo && !known {
			if opts.Memo.steps == nil {
				opts.Memo.steps = map[string]fittedStep{}
			}
			opts.Memo.steps[name] = done
		}
		f.stages, x = append(f.stages, done.stage), done.out
		f.report.add(c.name, done.report)
	}
	return x, nil
}

// Split returns the first steps of p for the items x, as far as each result depends on its own
// item alone, and the rest. An experiment can then transform all of x once, and fit the rest to
// each split of the result.
func (p *Pipeline) Split(x Items, pairs bool, opts Options) (head *Fitted, rest *Pipeline, err error) {
	in, calls, err := p.open(x, pairs, opts)
	if err != nil {
		return nil, nil, err
	}
	return split(calls, in, opts.Engine)
}

func split(calls []call, in Shape, e *kernels.Engine) (head *Fitted, rest *Pipeline, err error) {
	n := 0
	for n < len(calls) && calls[n].learns == fromNothing && firstList(calls[:n+1]) < 0 {
		n++
	}
	// The logarithms that the next step takes are shared too.
	next := n
	if n < len(calls) && firstList(calls[:n+1]) < 0 {
		next++
	}
	planned, err := plan(calls[:next], in)
	if err != nil {
		return nil, nil, err
	}
	head = &Fitted{engine: e, in: in, calls: calls[:n]}
	for _, c := range planned[:len(planned)-(next-n)] {
		head.stages = append(head.stages, head.next(c))
	}
	return head, &Pipeline{calls[n:], new(head.out())}, nil
}
