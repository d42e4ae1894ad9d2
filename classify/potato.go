package classify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/internal/partition"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

// PotatoOptions configure FitPotato. The zero value is the default.
type PotatoOptions struct {
	// Engine does the work, of later scores too. Nil means the default.
	Engine *kernels.Engine
	// Metric gives both the mean and the distances.
	Metric spd.Metric
	// Threshold is the z-score from which a matrix is an artefact. Zero means 3.
	Threshold float64
}

// Potato is the Riemannian potato of Barachant, Andreev and Congedo (2013): it rejects the
// matrices that lie unusually far from the mean of the clean ones. It is immutable and safe for
// concurrent use.
type Potato struct {
	opts         PotatoOptions
	centre       *linalg.Batch // of one
	mean, spread float64       // of the clean matrices' log distances
}

// FitPotato finds the mean of x and the z-scores of the logarithms of the distances from it. It
// drops the matrices that reach the threshold, and repeats until none does.
func FitPotato(ctx context.Context, x linalg.Collection, opts PotatoOptions) (*Potato, error) {
	if opts.Threshold = cmp.Or(opts.Threshold, 3); !(opts.Threshold > 0) {
		return nil, fmt.Errorf("%w: the threshold is %g, but must be positive", ErrOption, opts.Threshold)
	}
	const rounds = 100
	p, kept := &Potato{opts: opts}, partition.Range(0, argument.Len(x))
	for range rounds {
		if len(kept) < 3 {
			return nil, fmt.Errorf("%w: a potato needs at least 3 matrices under its threshold, and has %d", ErrOption, len(kept))
		}
		p.centre = linalg.MakeBatch(1, x.Dim())
		if err := meanOf(ctx, p.centre.At(0), opts.Metric, x, kept, spd.MeanOptions{Engine: opts.Engine}); err != nil {
			return nil, err
		}
		logs, err := p.logDistances(ctx, linalg.Select(x, kept))
		if err != nil {
			return nil, linalg.Renumber(err, func(i int) int { return kept[i] })
		}
		if p.mean, p.spread = stat.PopMeanStdDev(logs, nil); !(p.spread > 1e-12) {
			return nil, errors.New("the matrices have no z-scores, since one is at their mean or all are equally far from it")
		}
		var clean []int
		for j, i := range kept {
			if (logs[j]-p.mean)/p.spread < opts.Threshold {
				clean = append(clean, i)
			}
		}
		if len(clean) == len(kept) {
			break
		}
		kept = clean
	}
	return p, nil
}

func (p *Potato) logDistances(ctx context.Context, x linalg.Collection) ([]float64, error) {
	logs := make([]float64, x.Len())
	err := spd.Distances(ctx, mat.NewDense(len(logs), 1, logs), p.opts.Metric, x, p.centre, spd.Options{Engine: p.opts.Engine})
	for i, d := range logs {
		logs[i] = math.Log(d)
	}
	return logs, err
}

// Scores returns the z-score of each matrix, and whether that is under the threshold.
func (p *Potato) Scores(ctx context.Context, x linalg.Collection) (z []float64, clean []bool, err error) {
	if argument.Len(x) == 0 {
		return nil, nil, ctx.Err()
	}
	if err := (&base{dim: p.centre.Dim()}).checkDim(x.Dim()); err != nil {
		return nil, nil, err
	}
	if z, err = p.logDistances(ctx, x); err != nil {
		return nil, nil, err
	}
	for i := range z {
		z[i] = (z[i] - p.mean) / p.spread
		clean = append(clean, z[i] < p.opts.Threshold)
	}
	return z, clean, nil
}
