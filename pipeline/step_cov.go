package pipeline

import (
	"context"
	"fmt"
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
