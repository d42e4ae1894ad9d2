package spd

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Median sets dst to the geometric median of a: the matrix that minimises the
// weighted sum of distances, which outliers sway less than they do the mean. The
// metric is Riemann, LogEuclid, LogChol, Euclid or Harmonic. The rest is as in Mean.
func Median(ctx context.Context, dst *mat.SymDense, m Metric, a linalg.Collection, opts MeanOptions) (Convergence, error) {
	g, err := m.geometryWith("median", func(g *geometry) bool { return g.median != nil })
	if err != nil {
		return Convergence{}, err
	}
	return iterate(m, a, "median", opts, func(w *linalg.Workspace, it *iteration) error { return g.median(ctx, w, g, dst, a, it) })
}

func flatMedian(ctx context.Context, w *linalg.Workspace, g *geometry, dst *mat.SymDense, a linalg.Collection, it *iteration) error {
	images, _, err := flatten(ctx, w, g, a)
	if err != nil {
		return err
	}
	k, c := w.Kernels(), cloud{w.Kernels(), &mat.Dense{}, it.weights}
	if err := w.Pack(ctx, c.points, images); err != nil {
		return err
	}
	y := make([]float64, c.points.RawMatrix().Cols)
	k.MulVec(y, kernels.ViewOf(c.points).T(), it.weights)
	for {
		before := slices.Clone(y)
		if err := c.approachMedian(ctx, y); err != nil {
			return err
		}
		size := norm(k, y)
		if g.flat.logarithmic {
			size = max(size, 1) // a step in a logarithm is relative already
		}
		if k.AddScaled(before, -1, y); it.done(norm(k, before) / max(size, math.SmallestNonzeroFloat64)) {
			break
		}
	}
	image := linalg.MakeBatch(1, a.Dim())
	w.Unpack(image, mat.NewDense(1, len(y), y))
	return g.flat.restore(w, dst, image.At(0))
}

// riemannMedian steps towards the Euclidean median of the tangent vectors, which is
// zero just at the Riemann median.
func riemannMedian(ctx context.Context, w *linalg.Workspace, _ *geometry, dst *mat.SymDense, a linalg.Collection, it *iteration) error {
	k := w.Kernels()
	p, err := newDescent(ctx, w, riemannCost, a, it)
	if err != nil {
		return err
	}
	here, err := p.origin(ctx, w)
	if err != nil {
		return err
	}
	var last []float64
	for share := 1.0; ; {
		c := cloud{k, mat.NewDense(a.Len(), a.Dim()*a.Dim(), p.moved.Data()), it.weights}
		step := make([]float64, a.Dim()*a.Dim())
		if err := c.approachMedian(ctx, step); err != nil {
			return err
		}
		if it.done(math.Sqrt(k.Dot(step, step))) {
			return p.finish(w, dst, here)
		}
		// Curvature makes a whole step overshoot. How much of the last step is
		// left, or has to be undone, tells by how much.
		if last != nil {
			if left := k.Dot(step, last) / k.Dot(last, last); left < 1 {
				share = min(1, share/(1-left))
			}
		}
		last = slices.Clone(step)
		k.Scale(step, share, step)
		if here, err = p.move(ctx, w, here, step); err != nil {
			return relative("the median", err)
		}
	}
}

// cloud is weighted points of a Euclidean space, one to a row.
type cloud struct {
	k       *kernels.Workspace
	points  *mat.Dense
	weights []float64
}

// pull is what the points of a cloud do to a place y, at distances dᵢ.
type pull struct {
	force     []float64 // Σ wᵢ·(xᵢ − y)/dᵢ over the points elsewhere
	strength  float64   // its length
	stiffness float64   // Σ wᵢ/dᵢ over the same
	resting   float64   // the weight of the points at y
	nearest   int
}

func (c cloud) pullOn(y []float64) pull {
	p, gap, least := pull{force: make([]float64, len(y))}, make([]float64, len(y)), math.Inf(1)
	for i, weight := range c.weights {
		copy(gap, c.points.RawRowView(i))
		c.k.AddScaled(gap, -1, y)
		d := norm(c.k, gap)
		if d == 0 {
			p.resting += weight
			continue
		}
		if weight > 0 && d < least {
			p.nearest, least = i, d
		}
		c.k.AddScaled(p.force, weight/d, gap)
		p.stiffness += weight / d
	}
	p.strength = math.Sqrt(c.k.Dot(p.force, p.force))
	return p
}

// approachMedian moves y towards the median by Weiszfeld's steps, as Vardi and
// Zhang amended them for a y that is one of the points.
func (c cloud) approachMedian(ctx context.Context, y []float64) error {
	const steps, balanced = 40, 1e-13
	tested, further := -1, make([]float64, len(y))
	for range steps {
		p := c.pullOn(y)
		if p.strength <= p.resting+balanced || ctx.Err() != nil {
			break
		}
		// The steps would never quite reach a median that is one of the points.
		if p.nearest != tested {
			tested = p.nearest
			if there := c.pullOn(c.points.RawRowView(tested)); there.strength < there.resting*(1-1e-9) {
				copy(y, c.points.RawRowView(tested))
				break
			}
		}
		length := (1 - p.resting/p.strength) / p.stiffness
		c.k.AddScaled(y, length, p.force)
		// They are also too short near a point or a line of points, so they are
		// doubled for as long as that leads downhill.
		for ; ; length *= 2 {
			copy(further, y)
			c.k.AddScaled(further, length, p.force)
			if !(c.k.Dot(c.pullOn(further).force, p.force) > balanced*p.strength) {
				break
			}
			copy(y, further)
		}
	}
	return ctx.Err()
}
