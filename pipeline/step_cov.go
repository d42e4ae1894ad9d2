package pipeline

import (
	"context"
	"fmt"

	"github.com/spdkit/spdkit/spd"
)

// Cov is the covariance of each set, as [spd.Embed] gives it.
type Cov struct {
	Estimator spd.Estimator
	Amount    float64
	Units     string // "auto" or "one"
}

// Gaussian is the Gaussian embedding of each set.
type Gaussian Cov

// Embedding returns the step that embeds sets as the Plain, Estimator and Amount of opts say.
func Embedding(opts spd.EmbedOptions) Step {
	if opts.Plain {
		return &Cov{Estimator: opts.Estimator, Amount: opts.Amount}
	}
	return &Gaussian{Estimator: opts.Estimator, Amount: opts.Amount}
}

// Declare implements [Step].
func (c *Cov) Declare(Kind) Declaration {
	return c.declare("cov", "The covariance of each set.", DropsMean, unitsAsPlainRidge)
}

// Declare implements [Step].
func (g *Gaussian) Declare(Kind) Declaration {
	return (*Cov)(g).declare("gaussian", "The Gaussian embedding of each set, which holds its mean too.", KeepsMean, unitsAsRidge)
}

func (c *Cov) declare(name, help string, mean Trait, ridgeRule unitRule) Declaration {
	bare := c.Estimator == spd.Sample || c.Estimator == spd.Empirical
	d := Declaration{
		Name: name, Help: help, From: []Kind{Sets}, To: SPD, Traits: mean | fusesLogs | GivesSingular.when(bare && mean == DropsMean),
		Options: []Option{
			Choice(&c.Estimator, "estimator", "of the covariance", spd.Ridge, spd.Sample, spd.Shrinkage, spd.LedoitWolf, spd.OAS, spd.Empirical),
			positive(&c.Amount, "amount", 0, "of ridge (0.001 by default) or of shrinkage (0.1)"),
			Choice(&c.Units, "units", "auto standardises channels in unlike units for the estimator; one never does", "auto", "one"),
		},
		New: func(s Setting) Learner {
			return embedder(s, spd.EmbedOptions{Engine: s.Engine, Estimator: c.Estimator, Amount: c.Amount, Plain: mean == DropsMean, Log: s.fused})
		},
	}
	switch {
	case c.Units == "one":
		d.units = unitsNever
	case c.Estimator == spd.Ridge:
		d.units = ridgeRule
	case !bare:
		d.units = unitsAsShrinkage
	}
	if c.Amount != 0 && c.Estimator != spd.Ridge && c.Estimator != spd.Shrinkage {
		d.Err = fmt.Errorf("amount goes with the estimators ridge and shrinkage, not %s", c.Estimator)
	} else if c.Amount > 1 && c.Estimator == spd.Shrinkage {
		d.Err = fmt.Errorf("a shrinkage can be at most 1, not %g", c.Amount)
	}
	return d
}

func embedder(s Setting, opts spd.EmbedOptions) Learner {
	if opts.Units = s.In.Units; opts.Units == nil {
		opts.Units = []float64{1}
	}
	w := &wrapper{transform: func(ctx context.Context, x Items) (Items, error) { return asMatrices(spd.Embed(ctx, x.Sets, opts)) }}
	if !opts.Plain {
		w.reshape = func(out *Shape) { out.Dim++ }
	}
	return w
}
