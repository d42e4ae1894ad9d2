package pipeline

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/fixedrank"
	"github.com/spdkit/spdkit/kernels"
)

// PCA is [fixedrank.PCA].
type PCA struct{ Rank int }

// Declare implements [Step].
func (p *PCA) Declare(Kind) Declaration {
	return factorStep("pca", "Projects on the leading principal directions.", FromItems,
		func(ctx context.Context, e *kernels.Engine, x *mat.Dense, _ *Training) (*fixedrank.Metric, error) {
			return fixedrank.PCA(ctx, x, p.Rank, e)
		},
		Count(&p.Rank, "rank", 0, "how many; all that the items span by default"))
}

// ITML is [fixedrank.FitITML].
type ITML struct{ Rank, Sweeps int }

// Declare implements [Step].
func (i *ITML) Declare(Kind) Declaration {
	return factorStep("itml", "Information-theoretic metric learning.", FromLabelsOrPairs, i.fit,
		Count(&i.Rank, "rank", 0, "the principal directions to keep first; all by default"), Count(&i.Sweeps, "sweeps", 100, "the most passes over the pairs"))
}

func (i *ITML) fit(ctx context.Context, e *kernels.Engine, x *mat.Dense, t *Training) (m *fixedrank.Metric, err error) {
	opts := fixedrank.ITMLOptions{Engine: e, Rank: i.Rank, Sweeps: i.Sweeps, Seed: t.Seed, Progress: t.Progress}
	if t.Pairs != nil {
		m, err = fixedrank.FitITMLPairs(ctx, x, t.Pairs, opts)
	} else {
		m, err = fixedrank.FitITML(ctx, x, t.Labels, opts)
	}
	if err == nil && !m.Report().Converged {
		t.Warnings = []string{fmt.Sprintf("ITML had not converged after %d sweeps; allow more sweeps", m.Report().Iterations)}
	}
	return m, err
}

// FixedRank is [fixedrank.Fit].
type FixedRank struct {
	Geometry     string // "flat" or "polar"
	Rank, Sweeps int
}

// Declare implements [Step].
func (f *FixedRank) Declare(Kind) Declaration {
	return factorStep("fixedrank", "Learns a metric of fixed rank.", FromLabelsOrPairs, f.fit, Choice(&f.Geometry, "geometry", "of the search", "flat", "polar"),
		Count(&f.Rank, "rank", 0, "10 by default, or what the items span if that is less"), Count(&f.Sweeps, "sweeps", 60, "the most iterations"))
}

func (f *FixedRank) fit(ctx context.Context, e *kernels.Engine, x *mat.Dense, t *Training) (*fixedrank.Metric, error) {
	opts := fixedrank.Options{Engine: e, Rank: f.Rank, MaxIterations: f.Sweeps, Seed: t.Seed, Progress: t.Progress}
	if f.Geometry == "polar" {
		opts.Geometry = fixedrank.Polar
	}
	if t.Pairs != nil {
		return fixedrank.FitPairs(ctx, x, t.Pairs, opts)
	}
	return fixedrank.Fit(ctx, x, t.Labels, opts)
}

type fitFactor func(ctx context.Context, e *kernels.Engine, x *mat.Dense, t *Training) (*fixedrank.Metric, error)

// factorStep declares a step that learns factor·(x − centre).
func factorStep(name, help string, learns Learning, fit fitFactor, options ...Option) Declaration {
	return Declaration{Name: name, Help: help, From: []Kind{Vectors}, To: Vectors, Learns: learns, Options: options,
		New: fit.learner}
}

func (fit fitFactor) learner(s Setting) Learner {
	var metric *fixedrank.Metric
	return &wrapper{
		fit: func(ctx context.Context, x Items, t *Training) (err error) {
			if metric, err = fit(ctx, s.Engine, x.Vectors, t); err == nil {
				rank, _ := metric.Dims()
				t.Parameters["rank"] = float64(rank)
			}
			return err
		},
		arrays: func(a *Archive) {
			centre, factor := held(a, metric.Center), held(a, metric.Factor)
			a.Vector("centre", &centre, s.In.Dim)
			if a.Matrix("factor", &factor, AnySize, s.In.Dim); a.Loading() {
				var err error
				metric, err = fixedrank.NewMetric(centre, factor, s.Engine)
				a.check("factor", err)
			}
		},
		transform: func(ctx context.Context, x Items) (Items, error) {
			vectors := &mat.Dense{}
			return Items{Vectors: vectors}, metric.Transform(ctx, vectors, x.Vectors)
		},
		reshape: func(out *Shape) { out.Dim, _ = metric.Dims() },
	}
}
