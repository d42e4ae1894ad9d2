package pipeline

import (
	"cmp"
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/pairing"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// space is a distance among items.
type space interface {
	// table sets dst, which has the right shape, to the distances from a to b, or to a if b is empty.
	table(ctx context.Context, dst *mat.Dense, a, b Items) error
	pairs(ctx context.Context, dst []float64, x Items, pairs []Pair) error
}

// spaceOf returns the distance among items of a shape. That of SPD matrices themselves is m.
func spaceOf(s Shape, m spd.Metric, e *kernels.Engine) space {
	switch {
	case s.space != nil:
		return s.space
	case s.Kind == Vectors:
		return flat{e}
	case s.Kind == Symmetric || s.logged:
		return manifold{spd.Euclid, e}
	}
	return manifold{m, e}
}

// metricTraits returns those of a step that measures by m.
func metricTraits(m spd.Metric) Trait {
	return TakesSingular.when(m == spd.Euclid || m == spd.Wasserstein) | Asymmetric.when(m == spd.KL)
}

// manifold is matrices under a metric.
type manifold struct {
	metric spd.Metric
	engine *kernels.Engine
}

func (m manifold) table(ctx context.Context, dst *mat.Dense, a, b Items) error {
	return spd.Distances(ctx, dst, m.metric, a.SPD, b.SPD, spd.Options{Engine: m.engine})
}

func (m manifold) pairs(ctx context.Context, dst []float64, x Items, pairs []Pair) error {
	return spd.PairDistances(ctx, dst, m.metric, x.SPD, pairing.Ends(pairs), spd.Options{Engine: m.engine})
}

// flat is vectors under the Euclidean distance.
type flat struct{ engine *kernels.Engine }

func (f flat) table(ctx context.Context, dst *mat.Dense, a, b Items) error {
	return linalg.With(f.engine, func(w *linalg.Workspace) error {
		w.Kernels().SqDistances(kernels.ViewOf(dst), kernels.ViewOf(a.Vectors), kernels.ViewOf(cmp.Or(b.Vectors, a.Vectors)))
		return cmp.Or(mats.Roots(dst), ctx.Err())
	})
}

func (f flat) pairs(ctx context.Context, dst []float64, x Items, pairs []Pair) error {
	return linalg.With(f.engine, func(w *linalg.Workspace) error {
		for k, p := range pairs {
			dst[k] = w.Kernels().SqDistance(x.Vectors.RawRowView(p.I), x.Vectors.RawRowView(p.J))
		}
		return cmp.Or(mats.Roots(mat.NewDense(1, len(dst), dst)), ctx.Err())
	})
}

// measure returns the distance of f, and the stages that lead to it. That is the distance of its
// classifier or of the step before that, if either has one, and otherwise that of the items between them.
func (f *Fitted) measure() (space, []stage, error) {
	for i := len(f.stages) - 1; i >= max(0, len(f.transformers())-1); i-- {
		if s := f.stages[i]; s.metric != nil && (i < len(f.stages)-1 || s.To == Scores) {
			return spaceOf(s.in, *s.metric, f.engine), f.stages[:i], nil
		}
	}
	if f.out().Kind == Sets {
		return nil, nil, fmt.Errorf("%w: the steps end in sets, which have no distance; add cov or gaussian", ErrMethod)
	}
	return spaceOf(f.out(), spd.Riemann, f.engine), f.transformers(), nil
}

// Distances sets element (i, j) of dst to the distance from item i of a to item j of b, or of a if b
// is the zero Items. An empty dst is resized, and one of the wrong shape panics.
//
// It is the distance that the classifier goes by, or the metric of a tangent space that another
// classifier follows. Otherwise it is Euclidean among the items that the classifier gets.
func (f *Fitted) Distances(ctx context.Context, dst *mat.Dense, a, b Items) (err error) {
	defer refuse(ctx, &err)
	space, stages, err := f.measure()
	prepare := func(x Items) (Items, error) {
		if err := f.accept(x); err != nil {
			return x, err
		}
		return f.run(ctx, x, stages)
	}
	if err == nil {
		a, err = prepare(a)
	}
	if err != nil {
		return err
	}
	if b.Kind() == "" {
		b = Items{}
	} else if b, err = prepare(b); err != nil {
		return fmt.Errorf("in the second collection: %w", err)
	}
	mats.Resize(dst, a.Len(), cmp.Or(b.Len(), a.Len()))
	return cmp.Or(space.table(ctx, dst, a, b), checkResult(dst))
}

// PairDistances returns the distance, as in Distances, of each of one or more pairs of x. Pair.Same is not read.
func (f *Fitted) PairDistances(ctx context.Context, x Items, pairs []Pair) (_ []float64, err error) {
	defer refuse(ctx, &err)
	space, stages, err := f.measure()
	_, bad := Targets{Pairs: pairs}.check(x.Len())
	if err = cmp.Or(err, f.accept(x), bad); err == nil {
		x, err = f.run(ctx, x, stages)
	}
	if err != nil || len(pairs) == 0 {
		return nil, err
	}
	distances := make([]float64, len(pairs))
	return distances, space.pairs(ctx, distances, x, pairs)
}
