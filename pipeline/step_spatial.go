package pipeline

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spatial"
	"github.com/spdkit/spdkit/spd"
)

// CSP gives log-variances along common spatial patterns, as [spatial.FitCSP] finds them.
type CSP struct{ Filters int }

// Declare implements [Step].
func (c *CSP) Declare(Kind) Declaration {
	return Declaration{
		Name: "csp", From: []Kind{SPD}, To: Vectors, Learns: FromLabels, Traits: TakesSingular, New: c.learner,
		Help: "Log-variances along common spatial patterns.", Options: []Option{Count(&c.Filters, "filters", 4, "in all")},
	}
}

func (c *CSP) learner(s Setting) Learner {
	csp := &spatial.CSP{Engine: s.Engine}
	return &wrapper{
		fit: func(ctx context.Context, x Items, t *Training) (err error) {
			csp, err = spatial.FitCSP(ctx, x.SPD, t.Labels, c.Filters, s.Engine)
			return err
		},
		arrays:    func(a *Archive) { a.Matrix("filters", &csp.Filters, AnySize, s.In.Dim) },
		transform: func(ctx context.Context, x Items) (Items, error) { return asVectors(csp.Transform(ctx, x.SPD)) },
		reshape:   func(out *Shape) { out.Dim, _ = csp.Filters.Dims() },
	}
}

// FGDA is geodesic filtering, as [spatial.FitFGDA] finds it.
type FGDA struct{ Metric spd.Metric }

// Declare implements [Step].
func (f *FGDA) Declare(Kind) Declaration {
	return Declaration{
		Name: "fgda", From: []Kind{SPD}, To: SPD, Learns: FromLabels, Traits: (TakesSingular | GivesSingular).when(f.Metric == spd.Euclid),
		Help:    "Geodesic filtering: keeps what a shrunk discriminant analysis of the tangent vectors finds.",
		Options: metricOption(&f.Metric, spd.Metric.HasTangentSpace), New: f.learner,
	}
}

func (f *FGDA) learner(s Setting) Learner {
	fgda := &spatial.FGDA{Engine: s.Engine}
	return &wrapper{
		fit: func(ctx context.Context, x Items, t *Training) (err error) {
			fgda, err = spatial.FitFGDA(ctx, x.SPD, t.Labels, f.Metric, s.Engine)
			return err
		},
		arrays: func(a *Archive) {
			a.tangentSpace(s, f.Metric, &fgda.Space)
			a.Matrix("directions", &fgda.Directions, AnySize, s.In.Dim*(s.In.Dim+1)/2)
		},
		transform: func(ctx context.Context, x Items) (Items, error) { return asMatrices(fgda.Transform(ctx, x.SPD)) },
	}
}

// Recenter is [spatial.Recenter]. It whitens items without groups by the training mean.
type Recenter struct{ Metric spd.Metric }

// Declare implements [Step].
func (r *Recenter) Declare(Kind) Declaration {
	return Declaration{
		Name: "recenter", From: []Kind{SPD}, To: SPD, Learns: FromItems, Traits: UsesGroups,
		Help:    "Whitens each group by its own mean, in training and in use; without groups, by the training mean.",
		Options: metricOption(&r.Metric, spd.Metric.HasMean), New: r.learner,
	}
}

func (r *Recenter) learner(s Setting) Learner {
	mean := &mat.SymDense{}
	return &wrapper{
		fit: func(ctx context.Context, x Items, t *Training) (err error) {
			if groups, _ := partition.Classes(x.Groups); len(groups) > 0 {
				t.Parameters["recentered_groups"] = float64(len(groups))
			}
			_, err = spd.Mean(ctx, mean, r.Metric, x.SPD, spd.MeanOptions{Engine: s.Engine, Progress: t.Progress})
			return err
		},
		arrays: func(a *Archive) { a.Symmetric("mean", &mean, s.In.Dim) },
		transform: func(ctx context.Context, x Items) (Items, error) {
			if x.Groups != nil {
				return asMatrices(spatial.Recenter(ctx, x.SPD, x.Groups, r.Metric, s.Engine))
			}
			whitened := linalg.MakeBatch(x.Len(), s.In.Dim)
			return Items{SPD: whitened}, spd.Recenter(ctx, whitened, x.SPD, mean, nil, spd.Options{Engine: s.Engine})
		},
	}
}

// Tangent gives the vectors of [spd.TangentSpaceAtMean].
type Tangent struct{ Metric spd.Metric }

// Declare implements [Step].
func (t *Tangent) Declare(Kind) Declaration {
	return Declaration{
		Name: "tangent", From: []Kind{SPD}, To: Vectors, Learns: FromItems, Traits: TakesSingular.when(t.Metric == spd.Euclid), metric: &t.Metric,
		Help: "Tangent vectors at the training mean.", Options: metricOption(&t.Metric, spd.Metric.HasTangentSpace), New: t.learner,
	}
}

func (t *Tangent) learner(s Setting) Learner {
	var space *spd.TangentSpace
	return &wrapper{
		fit: func(ctx context.Context, x Items, _ *Training) (err error) {
			space, err = spd.TangentSpaceAtMean(ctx, t.Metric, x.SPD, s.Engine)
			return err
		},
		arrays: func(a *Archive) { a.tangentSpace(s, t.Metric, &space) },
		transform: func(ctx context.Context, x Items) (Items, error) {
			vectors := &mat.Dense{}
			mats.Resize(vectors, x.Len(), s.In.Dim*(s.In.Dim+1)/2)
			return Items{Vectors: vectors}, space.Vectors(ctx, vectors, x.SPD)
		},
		reshape: func(out *Shape) { out.Dim = out.Dim * (out.Dim + 1) / 2 },
	}
}
