package pipeline

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/spdkit/spdkit/internal/memo"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/internal/progress"
	"github.com/spdkit/spdkit/linalg"
)

const mostCandidates = 1000

var errNoJudge = fmt.Errorf("%w: a list of values is chosen by the accuracy of a classifier, or on pairs by that of a distance; end with one, or give one value", ErrOption)

// firstList returns the place of the first call with a list of values, or −1.
func firstList(calls []call) int {
	return slices.IndexFunc(calls, func(c call) bool {
		return slices.ContainsFunc(c.Options, func(o Option) bool { return len(c.given[o.Name]) > 1 })
	})
}

// candidates returns the calls with every combination of their listed values.
func candidates(calls []call) ([][]call, error) {
	all := [][]call{calls}
	for i, c := range calls {
		for _, o := range c.Options {
			values := c.given[o.Name]
			if len(values) < 2 {
				continue
			}
			if len(all)*len(values) > mostCandidates {
				return nil, fmt.Errorf("%w: the lists make more than %d combinations", ErrOption, mostCandidates)
			}
			var more [][]call
			for _, earlier := range all {
				for _, v := range values {
					next := slices.Clone(earlier)
					next[i].given = maps.Clone(next[i].given)
					next[i].given[o.Name] = []any{v}
					next[i] = next[i].declare("")
					more = append(more, next)
				}
			}
			all = more
		}
	}
	return all, nil
}

// trial is one fold of the cross-validation.
type trial struct {
	train, held []int
	learn, test Targets // by place in train and in held
}

// choose returns the candidate with the best balanced accuracy over five folds, or on pairs the best
// AUC; the first of equals. A candidate that a fold cannot support is passed over.
func choose(ctx context.Context, calls []call, in Shape, x Items, t Targets, opts Options, report *Report) ([]call, error) {
	all, err := candidates(calls)
	if err != nil || len(all) == 1 {
		return calls, err
	}
	if t.Pairs == nil && calls[len(calls)-1].To != Scores {
		return nil, errNoJudge
	}
	trials := trialsOf(x, t, opts.Seed)
	if len(trials) == 0 {
		return nil, fmt.Errorf("%w: there are too few items of each class, or pairs of each kind, to choose from a list", ErrData)
	}
	head, rest, err := split(ctx, calls, in, x, opts.Engine)
	if err == nil {
		x, err = head.run(ctx, x, head.stages)
	}
	if err != nil {
		return nil, err
	}
	merits, recalls, failures := make([]float64, len(all)), make([]partition.Recalls, len(all)), make([]error, len(all))
	for k, fold := range trials {
		train, held := x.Select(fold.train), x.Select(fold.held)
		// The steps before the first list are fitted once.
		shared, table := len(head.calls), memo.New()
		for j, candidate := range all {
			tell := progress.Func(opts.Progress).Part(k*len(all)+j, len(trials)*len(all))
			if failures[j] != nil {
				continue
			}
			f, err := (&Pipeline{candidate[shared:], rest.start}).Fit(memo.With(ctx, table), train, fold.learn, Options{Engine: opts.Engine, Seed: opts.Seed, Progress: tell})
			if err != nil {
				failures[j] = linalg.Renumber(err, func(i int) int { return fold.train[i] })
			} else if merits[j], err = f.judge(ctx, held, fold.test, merits[j], &recalls[j]); err != nil {
				failures[j] = linalg.Renumber(err, func(i int) int { return fold.held[i] })
			}
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			if f != nil { // Only its steps can serve the next candidate.
				maps.DeleteFunc(table.Steps, func(name string, _ any) bool { return !strings.HasPrefix(f.Name(), name) })
			}
		}
	}
	for j, err := range failures {
		if err != nil {
			merits[j] = math.Inf(-1)
			report.Warnings = append(report.Warnings, fmt.Sprintf("passing over %s: %v", spell(all[j]), err))
		}
	}
	best := floats.MaxIdx(merits)
	for i, c := range calls {
		chosen := map[string]float64{}
		for name, values := range c.given {
			if len(values) > 1 {
				switch v := all[best][i].given[name][0].(type) {
				case int:
					chosen[name] = float64(v)
				case float64:
					chosen[name] = v
				}
			}
		}
		report.add(c.Name, Report{Parameters: chosen})
	}
	return all[best], failures[best]
}

// judge returns the merit of f once one more fold is counted.
func (f *Fitted) judge(ctx context.Context, held Items, test Targets, before float64, recalls *partition.Recalls) (float64, error) {
	if test.Pairs != nil {
		distances, err := f.PairDistances(ctx, held, test.Pairs)
		return before + partition.AUC(distances, func(k int) bool { return !test.Pairs[k].Same }), err
	}
	predicted, _, err := f.Predict(ctx, held)
	if err != nil {
		return 0, err
	}
	if *recalls == nil {
		*recalls = partition.Recalls{}
	}
	recalls.Add(test.Labels, predicted)
	return recalls.Balanced(), nil
}

// trialsOf returns five folds of the pairs, of whole groups, or of each class; or fewer if there
// are too few of those.
func trialsOf(x Items, t Targets, seed uint64) (trials []trial) {
	const count = 5
	if t.Pairs != nil {
		folds := pairing.Deal(t.Pairs, count, seed)
		for k, test := range folds {
			if learn := slices.Concat(slices.Concat(folds[:k], folds[k+1:])...); pairing.Mixed(test) && pairing.Mixed(learn) {
				var next trial
				next.train, next.learn.Pairs = pairing.Compact(learn)
				next.held, next.test.Pairs = pairing.Compact(test)
				trials = append(trials, next)
			}
		}
		return trials
	}
	folds := partition.Folds(t.Labels, count, seed)
	if groups, _ := partition.Classes(x.Groups); len(groups) > 1 {
		folds = partition.GroupFolds(x.Groups, t.Labels, min(count, len(groups)))
	}
	for _, fold := range folds {
		classes, index := partition.Classes(partition.Pick(t.Labels, fold.Train))
		labels := partition.Pick(t.Labels, fold.Held)
		for i, label := range labels {
			var known bool
			if labels[i], known = slices.BinarySearch(classes, label); !known {
				labels[i] = -1 - label // It cannot be predicted.
			}
		}
		if len(classes) > 1 {
			trials = append(trials, trial{fold.Train, fold.Held, Targets{Labels: index}, Targets{Labels: labels}})
		}
	}
	return trials
}
