package fixedrank

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// ITMLOptions configure FitITML. The zero value is the default.
type ITMLOptions struct {
	Engine *kernels.Engine
	// Rank, if not zero, reduces the data to that many principal directions
	// first.
	Rank int
	// Gamma weighs the pairs against staying near the Euclidean distance. Zero
	// means 1.
	Gamma float64
	// Sweeps is the most passes over the pairs. Zero means 100.
	Sweeps int
	// MaxPairs is the most pairs used; more are sampled. Zero means 10,000.
	MaxPairs int
	// Seed drives that sampling.
	Seed uint64
	// Progress, if set, is told of each sweep.
	Progress func(done, total int)
}

func (o ITMLOptions) maxPairs() int { return cmp.Or(o.MaxPairs, 10_000) }

// FitITML learns a Mahalanobis distance from the rows of x and their labels, by
// information-theoretic metric learning. With no more items than variables, its map drops what lies
// outside their span, which adds the same to a probe's distance from each of them.
func FitITML(ctx context.Context, x mat.Matrix, labels []int, opts ITMLOptions) (*Metric, error) {
	n, _ := x.Dims()
	if err := argument.Labels(n, labels); err != nil {
		return nil, err
	}
	return FitITMLPairs(ctx, x, labelPairs(labels, max(opts.maxPairs(), 2), opts.Seed), opts)
}

// FitITMLPairs is FitITML for pairs of rows of x, visited in the order given.
func FitITMLPairs(ctx context.Context, x mat.Matrix, pairs []Pair, opts ITMLOptions) (*Metric, error) {
	if !(opts.Gamma >= 0) || math.IsInf(opts.Gamma, 0) {
		return nil, fmt.Errorf("%w: gamma must be positive and finite, not %g", ErrOption, opts.Gamma)
	}
	if opts.Sweeps < 0 {
		return nil, fmt.Errorf("%w: sweeps must be positive, not %d", ErrOption, opts.Sweeps)
	}
	n, d := x.Dims()
	if opts.Rank == 0 && min(n, d) > maxOrder {
		return nil, fmt.Errorf("ITML is limited to %d items or %d variables; the data is %d×%d", maxOrder, maxOrder, n, d)
	}
	pairs, err := limitPairs(pairs, n, opts.maxPairs(), opts.Seed)
	if err != nil {
		return nil, err
	}
	result := &Metric{engine: opts.Engine, report: Report{Pairs: len(pairs)}}
	err = linalg.With(opts.Engine, func(w *linalg.Workspace) error {
		k := w.Kernels()
		s, err := centredSpan(k, x)
		if err == nil && (opts.Rank != 0 || n <= d) {
			s, err = s.principal(w, opts.Rank)
		}
		if err != nil {
			return err
		}
		a, err := result.report.project(ctx, k, s.coords, pairs, opts)
		if err != nil {
			return err
		}
		values, factor, err := mats.Spectrum(w, a)
		if err != nil {
			return fmt.Errorf("ITML diverged; lower gamma: %w", err)
		}
		for i, v := range values {
			k.Scale(factor.RawRowView(i), math.Sqrt(max(v, 0)), factor.RawRowView(i))
		}
		result.centre, result.factor = s.centre, s.lift(k, factor)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// project runs cyclic Bregman projections from A = I on the rows of z, and
// returns A in an upper triangle.
func (r *Report) project(ctx context.Context, k *kernels.Workspace, z *mat.Dense, pairs []Pair, opts ITMLOptions) (*mat.Dense, error) {
	target := make([]float64, len(pairs))
	for c, p := range pairs {
		target[c] = k.SqDistance(z.RawRowView(p.I), z.RawRowView(p.J))
	}
	near, far, err := targets(target)
	if err != nil {
		return nil, err
	}
	for c, p := range pairs {
		target[c] = far
		if p.Same {
			target[c] = near
		}
	}
	_, d := z.Dims()
	gamma, sweeps := cmp.Or(opts.Gamma, 1), cmp.Or(opts.Sweeps, 100)
	metric, dual := mats.Eye(d, d), make([]float64, len(pairs))
	a, v, av := kernels.ViewOf(metric), make([]float64, d), make([]float64, d)
	for r.Iterations < sweeps && !r.Converged {
		before, change := math.Sqrt(k.Dot(dual, dual)), 0.0
		for c, pair := range pairs {
			if c%64 == 0 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			copy(v, z.RawRowView(pair.I))
			k.AddScaled(v, -1, z.RawRowView(pair.J))
			k.SymMulVec(av, a, v)
			p := k.Dot(v, av)
			if p <= 0x1p-80*near {
				continue // no metric can move items that coincide
			}
			sign := -1.0
			if pair.Same {
				sign = 1
			}
			alpha := min(dual[c], sign*gamma/(gamma+1)*(1/p-1/target[c]))
			if alpha == 0 {
				continue
			}
			dual[c] -= alpha
			change += math.Abs(alpha)
			target[c] = 1 / (1/target[c] + sign*alpha/gamma)
			k.SymRank1(a, sign*alpha/(1-sign*alpha*p), av)
		}
		r.Converged = change <= 1e-3*(before+math.Sqrt(k.Dot(dual, dual)))
		r.advance(opts.Progress, sweeps)
	}
	return metric, nil
}
