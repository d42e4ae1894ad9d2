package spd

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/linalg"
)

// Parts yields a collection that is too large to hold, a part at a time. It must yield the same
// parts, of one order and none empty, each time that it is ranged over. A part may give way to the next.
type Parts = iter.Seq2[linalg.Collection, error]

// MeanOfParts is [Mean] for matrices that come in parts. An iterative mean reads them about ten
// times. It takes no weights, and an error lists only the failed matrices of the first part that has any.
func MeanOfParts(ctx context.Context, dst *mat.SymDense, m Metric, parts Parts, opts MeanOptions) (Convergence, error) {
	return (&parted{Parts: parts}).mean(ctx, dst, m, opts)
}

// MeanPass is one pass of [MeanOfParts] over one part, for parts that lie on several machines. It
// keeps no state, so a pass that is lost can be run again anywhere.
//
// Call it on every part, average the numbers that it returns with the parts' lengths as weights, append
// that to earlier, and repeat. Once earlier settles the mean, it sets dst and returns no numbers,
// whatever the part.
func MeanPass(ctx context.Context, dst *mat.SymDense, m Metric, part linalg.Collection, earlier [][]float64, opts MeanOptions) ([]float64, error) {
	if argument.Len(part) == 0 {
		return nil, ErrEmpty
	}
	// The iteration is replayed from its start, which costs a few d³ for each earlier pass.
	p := &parted{Parts: func(yield func(linalg.Collection, error) bool) { yield(part, nil) }, dim: part.Dim(), earlier: earlier, once: true}
	if _, err := p.mean(ctx, dst, m, opts); !errors.Is(err, errPassed) {
		return nil, err
	}
	return p.passed, nil
}

var errPassed = errors.New("the pass is over")

func (p *parted) mean(ctx context.Context, dst *mat.SymDense, m Metric, opts MeanOptions) (Convergence, error) {
	g, err := m.geometryWith("mean", func(g *geometry) bool { return g.mean != nil })
	if err != nil {
		return Convergence{}, err
	}
	return overParts(m, "mean", opts, func(w *linalg.Workspace, it *iteration) error {
		if g.ofParts != nil {
			return g.ofParts(ctx, w, dst, p, it)
		}
		mean, err := p.meanImage(ctx, w, g)
		if err != nil {
			return err
		} else if g.flat == nil {
			return store(w, dst, mean)
		}
		return g.flat.restore(w, dst, mean)
	})
}

// MedianOfParts is [Median] for matrices that come in parts, as in MeanOfParts.
func MedianOfParts(ctx context.Context, dst *mat.SymDense, m Metric, parts Parts, opts MeanOptions) (Convergence, error) {
	g, err := m.geometryWith("median", func(g *geometry) bool { return g.median != nil })
	if err != nil {
		return Convergence{}, err
	}
	p := &parted{Parts: parts}
	return overParts(m, "median", opts, func(w *linalg.Workspace, it *iteration) error {
		if g.flat == nil {
			return descentOfParts(distanceCost)(ctx, w, dst, p, it)
		}
		return flatMedianOfParts(ctx, w, g, dst, p, it)
	})
}

type partsFunc func(ctx context.Context, w *linalg.Workspace, dst *mat.SymDense, p *parted, it *iteration) error

// parted is matrices in parts.
type parted struct {
	Parts
	dim int
	err error // of reading them

	// For MeanPass: the averages that are known, and the one that follows them.
	once    bool
	earlier [][]float64
	passed  []float64
}

func overParts(m Metric, what string, opts MeanOptions, f func(*linalg.Workspace, *iteration) error) (Convergence, error) {
	if opts.Weights != nil {
		return Convergence{}, badOption("matrices in parts take no weights")
	}
	return iterate(m, linalg.MakeBatch(1, 1), what, opts, f)
}

// average returns the mean over all the matrices of a vector, given its weighted mean over each part.
func (p *parted) average(w *linalg.Workspace, f func(part linalg.Collection, weights []float64) ([]float64, error)) (mean []float64, err error) {
	if len(p.earlier) > 0 {
		mean, p.earlier = slices.Clone(p.earlier[0]), p.earlier[1:]
		return mean, nil
	}
	seen := 0
	for part, err := range p.Parts {
		if p.err = err; err != nil {
			return nil, err
		}
		weights, _ := normalized(nil, part.Len())
		own, err := f(part, weights)
		if p.once {
			p.passed, p.err = slices.Clone(own), cmp.Or(err, errPassed)
			return nil, p.err
		} else if err != nil {
			return nil, linalg.Renumber(err, func(i int) int { return seen + i })
		}
		if p.dim, seen = part.Dim(), seen+part.Len(); mean == nil {
			mean = make([]float64, len(own))
		}
		share := float64(part.Len()) / float64(seen)
		w.Kernels().Scale(mean, 1-share, mean)
		w.Kernels().AddScaled(mean, share, own)
	}
	if seen == 0 {
		return nil, ErrEmpty
	}
	return mean, nil
}

// meanImage returns the arithmetic mean of the matrices, or of their images if the metric is flat.
func (p *parted) meanImage(ctx context.Context, w *linalg.Workspace, g *geometry) (*mat.SymDense, error) {
	mean, err := p.average(w, func(part linalg.Collection, weights []float64) (_ []float64, err error) {
		images := part
		if g.flat == nil {
			err = validate(ctx, w, g, part)
		} else if images, _, err = flatten(ctx, w, g, part); err == nil {
			defer giveBack(images, part)
		}
		if err != nil {
			return nil, err
		}
		return weightedSum(w, images, weights).Data(), nil
	})
	if err != nil {
		return nil, err
	}
	return mat.NewSymDense(p.dim, mean), nil
}

func (p *parted) bothMeans(ctx context.Context, w *linalg.Workspace) (twoMeans, error) {
	return p.average(w, func(part linalg.Collection, weights []float64) ([]float64, error) {
		return bothMeans(ctx, w, part, weights)
	})
}

func jeffreysOfParts(ctx context.Context, w *linalg.Workspace, dst *mat.SymDense, p *parted, _ *iteration) error {
	both, err := p.bothMeans(ctx, w)
	if err != nil {
		return err
	}
	c, err := both.midpoint(w, p.dim)
	if err != nil {
		return err
	}
	return store(w, dst, c)
}

func descentOfParts(cost costFunc) partsFunc {
	return func(ctx context.Context, w *linalg.Workspace, dst *mat.SymDense, parts *parted, it *iteration) error {
		both, err := parts.bothMeans(ctx, w)
		if err != nil {
			return err
		}
		p, err := startDescent(w, cost, both, parts.dim, it)
		if err != nil {
			return err
		}
		p.parts = parts
		return p.mean(ctx, w, dst, it)
	}
}

// costOfParts is the cost and its downhill at a whitener, summed over the parts.
func (p *descent) costOfParts(ctx context.Context, w *linalg.Workspace, whitener *mat.Dense) (float64, []float64, error) {
	both, err := p.parts.average(w, func(part linalg.Collection, weights []float64) ([]float64, error) {
		x, err := w.Dense(ctx, part)
		if err != nil {
			return nil, err
		}
		p.x, p.moved, p.weights = x, borrow(x.Len(), x.Dim()), weights
		defer giveBack(p.moved, nil)
		cost, downhill, err := p.cost(ctx, w, p, whitener)
		return append(downhill, cost), err
	})
	if err != nil {
		return 0, nil, err
	}
	return both[len(both)-1], both[:len(both)-1], nil
}

// distanceCost is the mean Riemann distance, whose downhill is the mean of log Y/‖log Y‖.
func distanceCost(ctx context.Context, w *linalg.Workspace, p *descent, whitener *mat.Dense) (cost float64, downhill []float64, err error) {
	if err := p.logs(ctx, w, whitener); err != nil {
		return 0, nil, err
	}
	y := p.moved
	c := cloud{w.Kernels(), mat.NewDense(y.Len(), y.Dim()*y.Dim(), p.moved.Data()), p.weights}
	for i, weight := range p.weights {
		cost += weight * norm(c.k, item(p.moved, i))
	}
	pull := c.pullOn(make([]float64, y.Dim()*y.Dim()))
	return cost, pull.force, nil
}

// flatMedianOfParts takes one of Weiszfeld's steps in each pass, from the mean.
func flatMedianOfParts(ctx context.Context, w *linalg.Workspace, g *geometry, dst *mat.SymDense, p *parted, it *iteration) error {
	mean, err := p.meanImage(ctx, w, g)
	if err != nil {
		return err
	}
	k, image := w.Kernels(), linalg.MakeBatch(1, p.dim)
	var y, points mat.Dense
	image.At(0).CopySym(mean)
	if err := w.Pack(ctx, &y, image); err != nil {
		return err
	}
	for at := y.RawRowView(0); ; {
		sums, err := p.average(w, func(part linalg.Collection, weights []float64) ([]float64, error) {
			images, _, err := flatten(ctx, w, g, part)
			if points.Reset(); err == nil {
				defer giveBack(images, part)
				err = w.Pack(ctx, &points, images)
			}
			if err != nil {
				return nil, err
			}
			pull := cloud{k, &points, weights}.pullOn(at)
			return append(pull.force, pull.stiffness, pull.resting), nil
		})
		if err != nil {
			return err
		}
		force, stiffness, resting := sums[:len(at)], sums[len(at)], sums[len(at)+1]
		step, size := 0.0, norm(k, at)
		if strength := norm(k, force); strength > resting {
			step = (strength - resting) / stiffness
			k.AddScaled(at, step/strength, force)
		}
		if g.flat.logarithmic {
			size = max(size, 1)
		}
		if it.done(step / max(size, math.SmallestNonzeroFloat64)) {
			w.Unpack(image, &y)
			return g.flat.restore(w, dst, image.At(0))
		}
	}
}

func wassersteinOfParts(ctx context.Context, w *linalg.Workspace, dst *mat.SymDense, p *parted, it *iteration) error {
	average := func(f func(factors *linalg.Batch, weights []float64) ([]float64, error)) ([]float64, error) {
		return p.average(w, func(part linalg.Collection, weights []float64) ([]float64, error) {
			factors, err := factorsOf(ctx, w, part)
			if err != nil {
				return nil, err
			}
			defer giveBack(factors, nil)
			return f(factors, weights)
		})
	}
	return barycentre(ctx, w, dst, it, average)
}
