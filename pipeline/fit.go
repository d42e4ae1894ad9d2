package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spdkit/spdkit/internal/memo"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/progress"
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
	// the gallery of nearest neighbours.
	Pairs []Pair
}

// Options configure a fit. The zero value is the default.
type Options struct {
	// Engine runs the fit and its result. Nil is the default engine.
	Engine *kernels.Engine
	// Embedding turns sets into matrices if the first step takes none. Its Units serve an
	// embedding step too. Only those, Plain, Estimator and Amount are read.
	Embedding spd.EmbedOptions
	// Width is that of the images in sets, if it is known.
	Width int
	// Seed fixes the folds of cross-validation and any sampling of pairs.
	Seed uint64
	// Progress, if set, is told how far the fit has come, in arbitrary units.
	Progress func(done, total int)
}

// fittedStep is an entry of a memo.Table.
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
	History    []leml.Step // Of LEML's solver, if there is one.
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

// Fit learns every step in turn. Inputs are not modified, and may be reused once it returns.
//
// If the matrices that reach a step share a null space which it does not take, the fit works in
// their common range, and its Report warns of that.
func (p *Pipeline) Fit(ctx context.Context, x Items, t Targets, opts Options) (_ *Fitted, err error) {
	defer refuse(ctx, &err)
	ctx, table := memo.Take(ctx)
	in, calls, err := p.open(x, t.Pairs != nil, opts)
	if err != nil {
		return nil, err
	}
	f := &Fitted{engine: opts.Engine, in: in, report: Report{Parameters: map[string]float64{}}}
	if f.classes, err = t.check(x.Len()); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(calls, call.needsLabels); i >= 0 && t.Labels == nil && t.Pairs == nil {
		return nil, fmt.Errorf("%w: there are no labels, and %s learns from them", ErrData, calls[i].Name)
	}
	tell, parts := progress.Func(opts.Progress), 1
	if firstList(calls) >= 0 {
		parts, opts.Progress = 2, tell.Part(0, 2)
	}
	if calls, err = choose(ctx, calls, in, x, t, opts, &f.report); err != nil {
		return nil, err
	}
	f.calls, opts.Progress = calls, tell.Part(parts-1, parts)
	if in.unlikeBy&ruleOf(calls) == 0 {
		f.in.Units = nil
	}
	i := exposed(calls, in)
	if i >= 0 {
		if x, err = f.learn(ctx, 0, i, x, t, opts, table); err != nil {
			return nil, err
		}
		f.calls = slices.Concat(calls[:i], remedy(ctx, x, f.out(), opts.Engine), calls[i:])
	}
	if _, err := f.learn(ctx, max(i, 0), len(f.calls), x, t, opts, table); err != nil {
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
	in.singular = in.Kind == SPD
	if calls, err = p.complete(in.Kind, pairs, opts.Embedding); err != nil || in.Kind != Sets {
		return in, calls, err
	}
	in.Width, in.rounding = opts.Width, roundingOf(x.Sets)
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

// learn fits f's calls from lo to hi − 1. Unless they are the last, it returns the items after them.
func (f *Fitted) learn(ctx context.Context, lo, hi int, x Items, t Targets, opts Options, table *memo.Table) (Items, error) {
	planned, err := plan(f.calls[lo:hi], f.out())
	if err != nil {
		return x, err
	}
	written := lo
	for _, c := range planned {
		own := &Training{t, Report{Parameters: map[string]float64{}}, opts.Seed, progress.Func(opts.Progress).Part(written, len(f.calls))}
		if c.step != nil {
			written++
		}
		start, s, goOn := time.Now(), f.next(c), written < len(f.calls)
		f.stages = append(f.stages, s)
		keep := table != nil && goOn && !c.has(idle)
		var done fittedStep
		if keep && table.Steps[f.Name()] != nil {
			done = table.Steps[f.Name()].(fittedStep)
			table.Saved += done.took
		} else {
			if err = cmp.Or(ctx.Err(), s.Fit(ctx, x, own)); err != nil {
				return x, err
			}
			if s.settle(); goOn {
				if x, err = s.apply(ctx, x); err != nil {
					return x, err
				}
			}
			done = fittedStep{s, x, own.Report, time.Since(start)}
		}
		if keep {
			table.Steps[f.Name()] = done
		}
		f.stages[len(f.stages)-1], x = done.stage, done.out
		f.report.add(c.Name, done.report)
	}
	return x, nil
}

// Split returns the first steps of p for the items x, as far as each result depends on its own
// item alone, and the rest. A cross-validation can then transform all of x once, with
// TransformOptions.Log set, and fit the rest to each fold of the result.
func (p *Pipeline) Split(ctx context.Context, x Items, pairs bool, opts Options) (head *Fitted, rest *Pipeline, err error) {
	defer refuse(ctx, &err)
	in, calls, err := p.open(x, pairs, opts)
	if err != nil {
		return nil, nil, err
	}
	return split(ctx, calls, in, x, opts.Engine)
}

func split(ctx context.Context, calls []call, in Shape, x Items, e *kernels.Engine) (head *Fitted, rest *Pipeline, err error) {
	n := 0
	for n < len(calls) && calls[n].Learns == FromNothing && firstList(calls[:n+1]) < 0 {
		n++
	}
	// The head must not take logarithms of singular matrices. A few items show whether they share a null space.
	if i := exposed(calls, in); i >= 0 && i <= n {
		if head, err = unfitted(calls[:i], 0, in, e); err != nil {
			return nil, nil, err
		}
		if few, err := head.run(ctx, x.Range(0, min(16, x.Len())), head.stages); err == nil {
			if first := remedy(ctx, few, head.out(), e); first != nil {
				return head, &Pipeline{slices.Concat(first, calls[i:]), new(head.out())}, nil
			}
		}
	}
	// The logarithms that the next step takes are shared too.
	ahead := 0
	if n < len(calls) && firstList(calls[:n+1]) < 0 {
		ahead = 1
	}
	if head, err = unfitted(calls[:n+ahead], ahead, in, e); err != nil {
		return nil, nil, err
	}
	return head, &Pipeline{calls[n:], new(head.out())}, nil
}

// unfitted returns the stages of calls that learn nothing, less so many calls at the end, which only say what they take.
func unfitted(calls []call, ahead int, in Shape, e *kernels.Engine) (*Fitted, error) {
	planned, err := plan(calls, in)
	if err != nil {
		return nil, err
	}
	f := &Fitted{engine: e, in: in, calls: calls[:len(calls)-ahead]}
	for _, c := range planned[:len(planned)-ahead] {
		s := f.next(c)
		s.settle()
		f.stages = append(f.stages, s)
	}
	return f, nil
}
