package pipeline

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/fixedrank"
)

var (
	pcaStep = linearStep("pca", "Projects on the leading principal directions.", fromItems,
		[]option{count("rank", "", "how many; all that the items span by default")},
		func(ctx context.Context, s setting, x *mat.Dense, _ *training) (*fixedrank.Metric, error) {
			return fixedrank.PCA(ctx, x, s.whole("rank"), s.engine)
		})
	itmlStep = linearStep("itml", "Information-theoretic metric learning.", fromLabelsOrPairs,
		[]option{count("rank", "", "the principal directions to keep first; all by default"), count("sweeps", "100", "the most passes over the pairs")},
		fitITML)
	fixedRankStep = linearStep("fixedrank", "Learns a metric of fixed rank.", fromLabelsOrPairs,
		[]option{choice("geometry", "of the search", "flat", "polar"), count("rank", "", "10 by default, or what the items span if that is less"), count("sweeps", "60", "the most iterations")},
		fitFixedRank)
)

func fitITML(ctx context.Context, s setting, x *mat.Dense, t *training) (m *fixedrank.Metric, err error) {
	opts := fixedrank.ITMLOptions{Engine: s.engine, Rank: s.whole("rank"), Sweeps: s.whole("sweeps"), Seed: t.seed, Progress: t.progress}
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

func fitFixedRank(ctx context.Context, s setting, x *mat.Dense, t *training) (*fixedrank.Metric, error) {
	opts := fixedrank.Options{Engine: s.engine, Rank: s.whole("rank"), MaxIterations: s.whole("sweeps"), Seed: t.seed, Progress: t.progress}
	if s.text("geometry") == "polar" {
		opts.Geometry = fixedrank.Polar
	}
	if t.Pairs != nil {
		return fixedrank.FitPairs(ctx, x, t.Pairs, opts)
	}
	return fixedrank.Fit(ctx, x, t.Labels, opts)
}

type fitLinear func(ctx context.Context, s setting, x *mat.Dense, t *training) (*fixedrank.Metric, error)

// linearStep declares a step that learns factor·(x − centre).
func linearStep(name, help string, learns learning, options []option, fit fitLinear) *step {
	return &step{name: name, help: help, from: []Kind{Vectors}, to: Vectors, learns: learns, options: options,
		new: func(s setting) learner { return &linear{setting: s, learn: fit} }}
}

type linear struct {
	setting
	learn fitLinear
	*fixedrank.Metric
}

func (s *linear) fit(ctx context.Context, x Items, t *training) (err error) {
	if s.Metric, err = s.learn(ctx, s.setting, x.Vectors, t); err == nil {
		rank, _ := s.Dims()
		t.Parameters["rank"] = float64(rank)
	}
	return err
}

func (s *linear) arrays(a *archive) {
	var centre []float64
	var factor *mat.Dense
	var err error
	if !a.loading {
		centre, factor = s.Center(), s.Factor()
	}
	a.vector("centre", &centre, s.in.Dim)
	if a.matrix("factor", &factor, anySize, s.in.Dim); a.loading {
		s.Metric, err = fixedrank.NewMetric(centre, factor, s.engine)
		a.check("factor", err)
	}
}

func (s *linear) transform(ctx context.Context, x Items) (Items, error) {
	vectors := &mat.Dense{}
	return Items{Vectors: vectors}, s.Transform(ctx, vectors, x.Vectors)
}

func (s *linear) reshape(out *Shape) { out.Dim, _ = s.Dims() }
