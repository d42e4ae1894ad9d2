package pipeline

import (
	"cmp"
	"slices"

	"github.com/spdkit/spdkit/spd"
)

// unitRule is how a step judges whether the channels of sets are in unlike units. The last step
// that has a rule decides for the whole pipeline.
type unitRule uint8

const (
	unitsNever unitRule = 1 << iota
	unitsAsRidge
	unitsAsPlainRidge
	unitsAsShrinkage
)

func ruleOf(calls []call) (rule unitRule) {
	for _, c := range calls {
		rule = cmp.Or(c.units, rule)
	}
	return rule
}

// measureUnits sets the units of in, if any candidate among the calls takes them to be unlike.
// They are those of the channels as they were recorded, before steps stack or filter them.
func measureUnits(in *Shape, calls []call, sets spd.Sets, opts Options) error {
	all, err := candidates(calls)
	done := unitsNever
	for _, candidate := range all {
		rule := ruleOf(candidate)
		if rule&^done == 0 {
			continue
		}
		done |= rule
		by := spd.EmbedOptions{Engine: opts.Engine, Units: opts.Embedding.Units, Plain: rule == unitsAsPlainRidge}
		if rule == unitsAsShrinkage {
			by.Estimator = spd.OAS
		}
		units, err := spd.Units(sets, by)
		if err != nil {
			return err
		}
		if len(units) > 1 {
			in.Units, in.unlikeBy = units, in.unlikeBy|rule
		}
	}
	return err
}

// repeatChannels gives out the channels of in, so many times over.
func repeatChannels(out *Shape, in Shape, times int) {
	if out.Dim = in.Dim * times; in.Units != nil {
		out.Units, out.unlikeBy = slices.Repeat(in.Units, times), in.unlikeBy
	}
}
