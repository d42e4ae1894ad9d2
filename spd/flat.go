package spd

import (
	"cmp"
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// flatMap makes a metric the Frobenius distance between images of the matrices. Means and
// geodesics are then those of the images, mapped back.
type flatMap struct {
	f linalg.Func // the map, if it is a function of matrices; …
	// … or else this, which may have dst as its source. Without either it is the identity.
	batch func(ctx context.Context, w *linalg.Workspace, dst, src *linalg.Batch) error
	// back sets dst to the matrix with the given image, which it may overwrite.
	back        func(w *linalg.Workspace, dst, image *mat.SymDense) error
	logarithmic bool // so that a step between images is a relative one
}

func flatGeometry(name string, m flatMap, tangent *tangentMaps) geometry {
	return geometry{
		name: name, singular: m.f == nil && m.batch == nil, flat: &m, prepare: flatten, pair: flatPair,
		bound: &bound{least: func(gap, _ float64) float64 { return gap }, cheapTable: true},
		mean:  flatMean, median: flatMedian, geodesic: flatGeodesic, tangent: tangent,
	}
}

// backBy returns the way back that is the function f.
func backBy(f linalg.Func) func(w *linalg.Workspace, dst, image *mat.SymDense) error {
	return func(w *linalg.Workspace, dst, image *mat.SymDense) error {
		if err := w.Apply(image, f, image); err != nil {
			return named("the result", err)
		}
		return store(w, dst, image)
	}
}

// flatten checks the matrices of c and returns their images. The result may be c itself.
func flatten(ctx context.Context, w *linalg.Workspace, g *geometry, c linalg.Collection) (_ linalg.Collection, _ []float64, err error) {
	switch {
	case g.flat.f != nil:
		c, err = applyAll(ctx, w, g.flat.f, c)
		return c, nil, err
	case g.flat.batch == nil:
		return c, nil, validate(ctx, w, g, c)
	}
	x, err := w.Dense(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	images := borrow(c.Len(), c.Dim())
	return images, nil, g.flat.batch(ctx, w, images, x)
}

func flatPair(w *Workspace, g *geometry) float64 {
	var err error
	switch ctx := context.Background(); {
	case g.flat.f != nil:
		err = w.w.ApplyBatch(ctx, w.pair, g.flat.f, w.pair)
	case g.flat.batch != nil:
		err = g.flat.batch(ctx, w.w, w.pair, w.pair)
	default:
		err = validate(ctx, w.w, g, w.pair)
	}
	k, gap := w.w.Kernels(), item(w.pair, 0)
	k.AddScaled(gap, -1, item(w.pair, 1))
	if raw := sqNormUpper(k, viewOf(w.pair, 0)); err == nil && inRange(raw) {
		return raw
	}
	return math.NaN()
}

func flatMean(ctx context.Context, w *linalg.Workspace, g *geometry, dst *mat.SymDense, a linalg.Collection, it *iteration) error {
	images, _, err := flatten(ctx, w, g, a)
	if err != nil {
		return err
	}
	defer giveBack(images, a)
	return g.flat.back(w, dst, weightedSum(w, images, it.weights).At(0))
}

func flatGeodesic(ctx context.Context, w *linalg.Workspace, g *geometry, dst *mat.SymDense, ends linalg.Collection, t float64) error {
	images, _, err := flatten(ctx, w, g, ends)
	if err != nil {
		return err
	}
	point := weightedSum(w, images, []float64{1 - t, t})
	if g.singular && (t < 0 || t > 1) {
		if err := validate(ctx, w, g, point); err != nil {
			return named("the result", unindexed(err))
		}
	}
	return g.flat.back(w, dst, point.At(0))
}

// flatDistances sets dst to the distances between the images, or to their squares.
func (o *operands) flatDistances(ctx context.Context, w *linalg.Workspace, dst *mat.Dense, squared bool) error {
	err := w.SqDistances(ctx, dst, o.a, o.second())
	if err != nil && !errors.Is(err, linalg.ErrOverflow) {
		return err
	}
	w.Progress = nil
	rows := ceilDiv(1<<13, o.b.Len()) // in a piece of work
	err = each(ctx, w, ceilDiv(o.a.Len(), rows), func(w *linalg.Workspace, s *stack, piece int) error {
		for i := piece * rows; i < min((piece+1)*rows, o.a.Len()); i++ {
			row, first := dst.RawRowView(i), 0
			if o.same {
				row[i], first = 0, i+1
			}
			for j := first; j < len(row); j++ {
				if !inRange(row[j]) {
					if row[j] = o.flatDistance(ctx, w, s, i, j); squared {
						row[j] *= row[j]
					}
				} else if !squared {
					row[j] = math.Sqrt(row[j])
				}
			}
		}
		return nil
	})
	if o.same {
		w.Kernels().Mirror(kernels.ViewOf(dst))
	}
	return cmp.Or(err, w.Each(ctx, o.a.Len(), func(w *linalg.Workspace, i int) error { return overflowIn(w, dst.RawRowView(i)) }))
}

// flatDistance returns the distance between two images without forming its square.
func (o *operands) flatDistance(ctx context.Context, w *linalg.Workspace, s *stack, i, j int) float64 {
	defer s.Release(s.Mark())
	a, errA := w.Dense(ctx, o.a.Range(i, i+1))
	b, errB := w.Dense(ctx, o.b.Range(j, j+1))
	if errA != nil || errB != nil { // only if ctx has ended, which the caller reports
		return math.NaN()
	}
	k, gap := w.Kernels(), s.Take(len(a.Data()))
	copy(gap, a.Data())
	k.AddScaled(gap, -1, b.Data())
	k.Mirror(square(a.Dim(), gap))
	return norm(k, gap)
}
