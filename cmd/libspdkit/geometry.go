package main

// #include "const.h"
import "C"

import (
	"cmp"
	"errors"

	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

func metricOf(name *C.text) spd.Metric { return must(spd.ParseMetric(C.GoString(name))) }

// check returns the error for the matrices of a, or else of b, that m does not take.
func (c call) check(m spd.Metric, a, b *linalg.Batch) error {
	return cmp.Or(m.Check(c, a, c.engine), inSecond(m.Check(c, b, c.engine)))
}

// blamed returns, for an error about pairs, that about the matrices which cause it, if any do.
func (c call) blamed(err error, m spd.Metric, a, b *linalg.Batch) error {
	if err == nil || c.keepsGoing() {
		return err
	}
	return cmp.Or(c.check(m, a, b), err)
}

//export spdkit_distances
func spdkit_distances(state *C.spdkit_call, out *C.double, metric *C.text, a, b *C.matrices) C.int {
	return runItems(state, func(c *itemCall) error {
		m, x := metricOf(metric), must(c.input(a))
		y, second := x, linalg.Collection(nil)
		if b != nil {
			var err error
			y, err = c.input(b)
			second = must(y, inSecond(err))
			require(x.Dim() == y.Dim(), "the matrices are of unlike orders, %d and %d", x.Dim(), y.Dim())
		}
		if min(x.Len(), y.Len()) > 256 && !c.keepsGoing() { // A large table is refused before it is made.
			must(x, c.check(m, x, y))
		}
		return c.blamed(spd.Distances(c, table(out, x.Len(), y.Len()), m, x, second, spd.Options{Engine: c.engine}), m, x, y)
	})
}

//export spdkit_paired_distances
func spdkit_paired_distances(state *C.spdkit_call, out *C.double, metric *C.text, a, b *C.matrices) C.int {
	return runItems(state, func(c *itemCall) error {
		m := metricOf(metric)
		x, y, n := c.pairs(a, b)
		requirePairs(x.Len(), y.Len(), n)
		return c.blamed(spd.ItemDistances(c, doubles(out, n), m, x, y, spd.Options{Engine: c.engine}), m, x, y)
	})
}

//export spdkit_geodesics
func spdkit_geodesics(state *C.spdkit_call, out *C.double, metric *C.text, a, b *C.matrices, t *C.numbers, n C.int64_t) C.int {
	return runItems(state, func(c *itemCall) error { return c.geodesics(out, metricOf(metric), a, b, doubles(t, int(n))) })
}

//export spdkit_geodesics_at
func spdkit_geodesics_at(state *C.spdkit_call, out *C.double, metric *C.text, a, b *C.matrices, t C.double) C.int {
	return runItems(state, func(c *itemCall) error { return c.geodesics(out, metricOf(metric), a, b, []float64{float64(t)}) })
}

func (c *itemCall) geodesics(out *C.double, m spd.Metric, a, b *C.matrices, t []float64) error {
	x, y, n := c.pairs(a, b)
	if len(t) > 1 {
		n = len(t)
	}
	requirePairs(x.Len(), y.Len(), n)
	return c.blamed(spd.Geodesics(c, destination(out, n, x.Dim()), m, x, y, t, spd.Options{Engine: c.engine}), m, x, y)
}

//export spdkit_gradients
func spdkit_gradients(state *C.spdkit_call, out, ofA, ofB *C.double, metric *C.text, a, b *C.matrices) C.int {
	return runItems(state, func(c *itemCall) error {
		m := metricOf(metric)
		x, y, n := c.pairs(a, b)
		requirePairs(x.Len(), y.Len(), n)
		var gradients [2]*linalg.Batch
		for k, p := range [...]*C.double{ofA, ofB} {
			if p != nil {
				gradients[k] = destination(p, n, x.Dim())
			}
		}
		return c.blamed(spd.SqDistanceGradients(c, doubles(out, n), gradients[0], gradients[1], m, x, y, spd.Options{Engine: c.engine}), m, x, y)
	})
}

//export spdkit_frechet
func spdkit_frechet(state *C.spdkit_call, out *C.double, x, y *C.vectors) C.int {
	return run(state, func(c call) (err error) {
		doubles(out, 1)[0], err = spd.FrechetDistance(c, vectorsOf(x), vectorsOf(y), spd.Options{Engine: c.engine})
		if bad, ok := errors.AsType[*linalg.MatrixError](err); ok && bad.Index == 1 {
			return inSecond(err)
		}
		return err
	})
}

//export spdkit_nearest
func spdkit_nearest(state *C.spdkit_call, ids *C.int64_t, distances *C.double, metric *C.text, queries, x *C.matrices, k C.int64_t) C.int {
	return run(state, func(c call) error {
		q, gallery := c.batches(queries, x)
		require(k >= 1 && int(k) <= gallery.Len(), "%w: the number of neighbours is %d; it must be from 1 to %d", spd.ErrOption, k, gallery.Len())
		index, err := spd.NewIndex(c, metricOf(metric), gallery, spd.Options{Engine: c.engine})
		if err != nil {
			return inSecond(err)
		}
		memory.Must("the neighbours", q.Len(), int(k))
		found := make([]int, q.Len()*int(k))
		err = index.NearestAll(c, found, doubles(distances, len(found)), q)
		storeIntegers(ids, found)
		return err
	})
}

func (c call) tangentSpace(metric *C.text, base *C.matrices) *spd.TangentSpace {
	m := metricOf(metric)
	b, err := c.batch(base)
	require(b.Len() == 1, "the base is %d matrices; it must be one", b.Len())
	must(b, inSecond(cmp.Or(err, m.Check(c, b, c.engine))))
	return must(spd.NewTangentSpace(m, b.At(0), c.engine))
}

//export spdkit_tangent
func spdkit_tangent(state *C.spdkit_call, out *C.double, metric *C.text, x, base *C.matrices) C.int {
	return runItems(state, func(c *itemCall) error {
		space, a := c.tangentSpace(metric, base), must(c.input(x))
		require(x.d == base.d, "the matrices are of order %d, and the base of %d", x.d, base.d)
		return space.Vectors(c, table(out, a.Len(), a.Dim()*(a.Dim()+1)/2), a)
	})
}

//export spdkit_untangent
func spdkit_untangent(state *C.spdkit_call, out *C.double, metric *C.text, x *C.vectors, base *C.matrices) C.int {
	return runItems(state, func(c *itemCall) error {
		space, v := c.tangentSpace(metric, base), vectorsOf(x)
		require(x.d == base.d*(base.d+1)/2, "the vectors have %d numbers, and a base of order %d needs %d", x.d, base.d, base.d*(base.d+1)/2)
		return space.Matrices(c, destination(out, int(x.n), int(base.d)), v)
	})
}
