package spd

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/linalg"
)

// flatMap makes a metric the Frobenius distance between images of the matrices. Means and
// geodesics are then those of the images, mapped back.
type flatMap struct {
	forth, back *mapping    // nil for the identity
	f           linalg.Func // forth, if it is a function of matrices
	logarithmic bool        // so that a step between images is a relative one
}

// mapping is a map of symmetric matrices.
type mapping struct {
	fast    func(g *lanes.Group, a lanes.Matrix) lanes.Matrix // which overwrites a
	careful func(w *single.Workspace, dst view, p single.Precision, a view) *single.Flaw
	f       *single.Func // if it is a function of matrices
}

func mappingOf(f *single.Func) *mapping {
	return &mapping{f: f,
		fast: func(g *lanes.Group, a lanes.Matrix) lanes.Matrix { return g.Apply(f, a) },
		careful: func(w *single.Workspace, dst view, p single.Precision, a view) *single.Flaw {
			return w.Apply(dst, f, p, a)
		},
	}
}

// of borrows the image of a, or returns a itself.
func (m *mapping) of(w *single.Workspace, p single.Precision, a view) (view, *single.Flaw) {
	if m == nil {
		return a, nil
	}
	image := w.Temp(a.Dims())
	return image, m.careful(w, image, p, a)
}

var mapEach = lanes.Op{
	Fast: func(g *lanes.Group) { g.Store(0, g.With.(*mapping).fast(g, g.Load(0))) },
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		return it.With.(*mapping).careful(w, it.Output(0), it.In[0].Precision, it.Input(0))
	},
}

func flatGeometry(name string, m flatMap, tangent *tangentMaps) geometry {
	g := geometry{
		name: name, flat: &m, reduces: m.logarithmic && m.f != nil, pair: &flatPair, geodesic: &flatGeodesic, prepare: flatten, table: (*operands).flatTable,
		bound: &bound{least: func(gap, _ float64) float64 { return gap }, cheapTable: true},
		mean:  flatMean, median: flatMedian, tangent: tangent,
		listed: func(g *lanes.Group, s *slots) { m.store(g, s.sum(g, func(k int) lanes.Matrix { return s.load(g, k) })) },
	}
	if m.forth != nil {
		g.domain = single.Definite
	} else {
		g.pair, g.geodesic = &euclidPair, &euclidGeodesic
	}
	if m.forth == nil || m.forth.f != nil {
		g.gradient = &flatGradient
	}
	return g
}

// store stores the matrices with the given images.
func (m *flatMap) store(g *lanes.Group, image lanes.Matrix) {
	if m.back == nil {
		g.StoreFinite(0, image)
	} else {
		g.Store(0, g.Admit(single.Definite, m.back.fast(g, image)))
	}
}

// set is store for one item. It may overwrite the image.
func (m *flatMap) set(w *single.Workspace, it lanes.Item, image view) *single.Flaw {
	if m.back == nil {
		return setResult(w, it, single.Symmetric, image)
	}
	if f := m.back.careful(w, image, single.Float64, image); f != nil {
		return f
	}
	return setResult(w, it, single.Definite, image)
}

// restore sets dst to the matrix with the given image, which it may overwrite.
func (m *flatMap) restore(w *linalg.Workspace, dst, image *mat.SymDense) error {
	if m.back == nil {
		return storeFinite(w, dst, image)
	}
	args := lanes.Args{In: arrays{lanes.Shared(symView(image))}, Out: arrays{lanes.Shared(symView(image))}, With: m.back}
	if f := lanes.One(core(w), &mapEach, &args); f != nil {
		return named("the result", f.Err())
	}
	return store(w, dst, image)
}

// flatten checks the matrices of c and returns their images. The result may be c itself.
func flatten(ctx context.Context, w *linalg.Workspace, g *geometry, c linalg.Collection) (_ linalg.Collection, _ []float64, err error) {
	switch {
	case g.flat.f != nil:
		c, err = applyAll(ctx, w, g.flat.f, c)
		return c, nil, err
	case g.flat.forth == nil:
		return c, nil, validate(ctx, w, g, c)
	}
	x, err := w.Dense(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	images := borrow(c.Len(), c.Dim())
	args := lanes.Args{In: arrays{arrayOf(x)}, Out: arrays{arrayOf(images)}, With: g.flat.forth}
	return images, nil, lanes.Map(ctx, core(w), &mapEach, x.Len(), &args)
}

func (o *operands) flatTable(ctx context.Context, w *linalg.Workspace, dst *mat.Dense) error {
	return withoutOverflow(w.SqDistances(ctx, dst, o.a, o.second()))
}

// imagesInLanes returns the images of A and of B.
func imagesInLanes(g *lanes.Group) (a, b lanes.Matrix) {
	if forth := g.With.(*geometry).flat.forth; forth != nil {
		return g.LoadMapped(forth.fast)
	}
	return g.Load(0), g.Load(1)
}

// imagesOf is imagesInLanes for one item. Without a map, it does not see whether they are finite.
func imagesOf(w *single.Workspace, it lanes.Item) (a, b view, f *single.Flaw) {
	return ofBoth(w, it, it.With.(*geometry).flat.forth.of)
}

var flatPair = lanes.Op{
	Fast: func(g *lanes.Group) {
		a, b := imagesInLanes(g)
		gap := g.Filled(g.Add(1, a, -1, b))
		raw := g.Inner(gap, gap)
		for lane, x := range raw {
			if !inRange(x) {
				g.Refuse(lane)
			}
		}
		storeDistances(g, raw)
	},
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		a, b, f := imagesOf(w, it)
		if f != nil {
			return f
		}
		raw := 0.0
		for i := range rowsOf(a) {
			x, y := a.Row(i)[i:], b.Row(i)[i:]
			raw += (x[0]-y[0])*(x[0]-y[0]) + 2*w.Set().SqDist(x[1:], y[1:])
		}
		if inRange(raw) {
			return setDistance(w, it, math.Sqrt(raw), nil)
		}
		if f := admitPair(w, single.Symmetric, it); f != nil {
			return f
		}
		// The square is out of range, though the distance may not be.
		gap, distance := copyOf(w, a), 0.0
		combine(w, 1, gap, -1, b)
		w.Kernels().Mirror(gap)
		for i := range rowsOf(gap) {
			distance = math.Hypot(distance, norm(w.Kernels(), gap.Row(i)))
		}
		return setDistance(w, it, distance, nil)
	},
}

var flatGeodesic = lanes.Op{
	Fast: func(g *lanes.Group) {
		a, b := imagesInLanes(g)
		g.With.(*geometry).flat.store(g, g.Between(a, b, g.LoadVector(2)))
	},
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		a, b, f := imagesOf(w, it)
		if f != nil {
			return f
		}
		t, point := it.Input(2).Row(0)[0], w.Temp(a.Dims())
		for i := range rowsOf(a) {
			w.Set().Combine(point.Row(i)[i:], 1-t, a.Row(i)[i:], t, b.Row(i)[i:])
		}
		if f = it.With.(*geometry).flat.set(w, it, point); f == nil {
			return nil
		}
		if bad := admitPair(w, single.Symmetric, it); bad != nil {
			return bad
		}
		return w.Blame(resultOfPair, f)
	},
}

// flatGradient is twice the derivative of the map at A, in the direction of the gap between the images.
var flatGradient = lanes.Op{
	Fast: func(g *lanes.Group) {
		a, b := imagesInLanes(g)
		gap := g.Add(2, a, -2, b)
		if forth := g.With.(*geometry).flat.forth; forth != nil {
			gap = g.Derivative(forth.f, g.Load(0), gap)
		}
		g.StoreFinite(0, gap)
	},
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		a, b, f := imagesOf(w, it)
		if f != nil {
			return f
		}
		gap := copyOf(w, a)
		combine(w, 2, gap, -2, b)
		if forth := it.With.(*geometry).flat.forth; forth != nil {
			return w.Derivative(it.Output(0), forth.f, it.In[0].Precision, it.Input(0), gap)
		}
		return setResult(w, it, single.Symmetric, gap)
	},
}

func flatMean(ctx context.Context, w *linalg.Workspace, g *geometry, dst *mat.SymDense, a linalg.Collection, it *iteration) error {
	if b, ok := a.(*linalg.Batch); ok && g.flat.forth == nil && plainMean(core(w), dst, b, it.weights) {
		return ctx.Err()
	}
	images, _, err := flatten(ctx, w, g, a)
	if err != nil {
		return err
	}
	defer giveBack(images, a)
	return g.flat.restore(w, dst, weightedSum(w, images, it.weights).At(0))
}
