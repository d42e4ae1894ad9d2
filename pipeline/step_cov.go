package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spdkit/spdkit/spd"
)

var (
	covStep      = embeddingStep("cov", "The covariance of each set.")
	gaussianStep = embeddingStep("gaussian", "The Gaussian embedding of each set, which holds its mean too.")
)

func embeddingStep(name, help string) *step {
	return &step{
		name: name, from: []Kind{Sets}, to: SPD, help: help,
		options: []option{
			choice("estimator", "of the covariance", "ridge", "sample", "shrinkage", "ledoit-wolf", "oas", "empirical"),
			positive("amount", "", "of ridge (0.001 by default) or of shrinkage (0.1)"),
			choice("units", "auto standardises channels in unlike units for the estimator; one never does", "auto", "one"),
		},
		check: func(c call, _ Shape) error {
			switch estimator, amount := c.text("estimator"), c.number("amount"); {
			case amount != 0 && estimator != "ridge" && estimator != "shrinkage":
				return fmt.Errorf("amount goes with the estimators ridge and shrinkage, not %s", estimator)
			case amount > 1 && estimator == "shrinkage":
				return fmt.Errorf("a shrinkage can be at most 1, not %g", amount)
			}
			return nil
		},
		new: func(s setting) learner { return &embedding{s} },
	}
}

// embeddingCall returns the step that embeds as opts say.
func embeddingCall(opts spd.EmbedOptions) (call, error) {
	var given []string
	if opts.Estimator != spd.Ridge {
		given = append(given, "estimator="+opts.Estimator.String())
	}
	if opts.Amount != 0 {
		given = append(given, fmt.Sprint("amount=", opts.Amount))
	}
	name := gaussianStep.name
	if opts.Plain {
		name = covStep.name
	}
	return parseCall(name + "(" + strings.Join(given, ",") + ")")
}

// unitRule returns the options by which spd.Units judges the channels for calls without lists. It
// returns false if those treat all channels alike in any case.
func unitRule(calls []call) (rule spd.EmbedOptions, ok bool) {
	rule.Estimator = spd.OAS // The scale of xdawn's filters follows the rule of the shrinkages.
	filters := slices.ContainsFunc(calls, func(c call) bool { return c.step == xdawnStep })
	i := slices.IndexFunc(calls, func(c call) bool { return c.step == covStep || c.step == gaussianStep })
	if i < 0 {
		return rule, filters
	}
	switch c := calls[i]; {
	case c.text("units") == "one":
		return rule, false
	case c.text("estimator") == "ridge":
		return spd.EmbedOptions{Plain: c.step == covStep}, true
	case c.text("estimator") == "sample" || c.text("estimator") == "empirical":
		return rule, filters
	}
	return rule, true
}

// measureUnits sets the units of in, if any candidate among the calls takes them to be unlike.
// They are those of the channels as they were recorded, before steps stack or filter them.
func measureUnits(in *Shape, calls []call, sets spd.Sets, opts Options) error {
	all, err := candidates(calls)
	if err != nil {
		return err
	}
	measured := map[spd.Estimator]bool{}
	for _, candidate := range all {
		rule, ok := unitRule(candidate)
		if !ok || measured[rule.Estimator] {
			continue
		}
		measured[rule.Estimator] = true
		rule.Engine, rule.Units = opts.Engine, opts.Embedding.Units
		units, err := spd.Units(sets, rule)
		if err != nil {
			return err
		}
		if len(units) > 1 {
			in.Units, in.unlikeFor = units, append(in.unlikeFor, rule.Estimator)
		}
	}
	return nil
}

// unitsFor returns s without its units, unless calls without lists take them to be unlike.
func (s Shape) unitsFor(calls []call) Shape {
	if rule, ok := unitRule(calls); !ok || !slices.Contains(s.unlikeFor, rule.Estimator) {
		s.Units = nil
	}
	return s
}

type embedding struct{ setting }

func (s *embedding) transform(ctx context.Context, x Items) (out Items, err error) {
	opts := spd.EmbedOptions{Engine: s.engine, Amount: s.number("amount"), Units: s.in.Units, Plain: s.name == "cov", Log: s.fused}
	if opts.Estimator, _ = spd.ParseEstimator(s.text("estimator")); opts.Units == nil {
		opts.Units = []float64{1}
	}
	out.SPD, err = spd.Embed(ctx, x.Sets, opts)
	return out, err
}

func (s *embedding) reshape(out *Shape) {
	if s.name != "cov" {
		out.Dim++
	}
}
