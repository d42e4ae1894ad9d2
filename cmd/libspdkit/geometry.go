package main

// #include "const.h"
import "C"

import (
	"cmp"
	"errors"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/spd"
)

func metricOf(name *C.text) spd.Metric { return must(spd.ParseMetric(C.GoString(name))) }

// check returns the error for the matrices of a, or else of b, that m does not take.
func (c call) check(m spd.Metric, a, b *linalg.Batch) error {
	return cmp.Or(m.Check(c, a, c.engine), inSecond(m.Check(c, b, c.engine)))
}

//export spdkit_distances
func spdkit_distances(state *C.spdkit_call, out *C.double, metric *C.text, a, b *C.matrices) C.int {
	return run(state, func(c call) error {
		m, opts := metricOf(metric), spd.Options{Engine: c.engine}
		if b == nil {
			x := must(c.batch(a))
			return spd.Distances(c, table(out, x.Len(), x.Len()), m, x, nil, opts)
		}
		x, y := c.batches(a, b)
		err := spd.Distances(c, table(out, x.Len(), y.Len()), m, x, y, opts)
		if err != nil {
			err = cmp.Or(c.check(m, x, y), err)
		}
		return err
	})
}

// workspaces holds a pool of them for each engine.
var workspaces sync.Map

// eachPair calls f for matrix i of a and of b, for i below n. One matrix alone serves every i.
func (c call) eachPair(m spd.Metric, a, b *linalg.Batch, n int, f func(w *spd.Workspace, i int, a, b mat.Symmetric) error) error {
	require((a.Len() == n || a.Len() == 1) && (b.Len() == n || b.Len() == 1), "%d and %d matrices do not make %d pairs", a.Len(), b.Len(), n)
	if err := c.check(m, a, b); err != nil {
		return err
	}
	engine := c.engine
	if n > 1 {
		engine = must(engineOf(1))
	}
	pool, _ := workspaces.LoadOrStore(engine, &sync.Pool{New: func() any { return must(spd.NewWorkspace(engine)) }})
	err := c.with(func(w *linalg.Workspace) error {
		return w.Each(c, n, func(_ *linalg.Workspace, i int) error {
			own := pool.(*sync.Pool).Get().(*spd.Workspace)
			err := f(own, i, a.At(i%a.Len()), b.At(i%b.Len()))
			pool.(*sync.Pool).Put(own)
			if bad, ok := errors.AsType[*linalg.MatrixError](err); ok {
				return &linalg.MatrixError{Index: -1, Err: bad.Err, Detail: bad.Detail} // Each gives it the pair's index.
			}
			return err
		})
	})
	if bad, ok := err.(*linalg.MatrixError); ok {
		bad.Noun = "the result for pair"
	}
	return err
}

//export spdkit_paired_distances
func spdkit_paired_distances(state *C.spdkit_call, out *C.double, metric *C.text, a, b *C.matrices) C.int {
	return run(state, func(c call) error {
		m := metricOf(metric)
		x, y := c.batches(a, b)
		dst := doubles(out, max(x.Len(), y.Len()))
		return c.eachPair(m, x, y, len(dst), func(w *spd.Workspace, i int, a, b mat.Symmetric) (err error) {
			dst[i], err = w.Distance(m, a, b)
			return err
		})
	})
}

//export spdkit_geodesics
func spdkit_geodesics(state *C.spdkit_call, out *C.double, metric *C.text, a, b *C.matrices, t *C.numbers, n C.int64_t) C.int {
	return run(state, func(c call) error {
		m := metricOf(metric)
		x, y := c.batches(a, b)
		dst, at := destination(out, int(n), x.Dim()), doubles(t, int(n))
		return c.eachPair(m, x, y, len(at), func(w *spd.Workspace, i int, a, b mat.Symmetric) error { return w.Geodesic(dst.At(i), m, a, b, at[i]) })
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

//export spdkit_mean
func spdkit_mean(state *C.spdkit_call, out *C.double, metric *C.text, x *C.matrices, weights *C.numbers) C.int {
	return run(state, func(c call) error {
		a, opts := must(c.batch(x)), spd.MeanOptions{Engine: c.engine}
		if weights != nil {
			opts.Weights = doubles(weights, a.Len())
		}
		_, err := spd.Mean(c, destination(out, 1, a.Dim()).At(0), metricOf(metric), a, opts)
		return err
	})
}

//export spdkit_mean_pass
func spdkit_mean_pass(state *C.spdkit_call, out *C.double, length *C.int64_t, metric *C.text, part *C.matrices, earlier *C.numbers, lengths *C.integers, passes C.int64_t) C.int {
	return run(state, func(c call) error {
		a, total := must(c.batch(part)), 0
		averages := make([][]float64, passes)
		for i := range averages {
			n := integers(lengths, len(averages))[i]
			averages[i], total = doubles(earlier, total+n)[total:], total+n
		}
		own, err := spd.MeanPass(c, destination(out, 1, a.Dim()).At(0), metricOf(metric), a, averages, spd.MeanOptions{Engine: c.engine})
		storeIntegers(length, []int{copy(doubles(out, 2*a.Dim()*a.Dim()+1), own)})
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
	return run(state, func(c call) error {
		space, a := c.tangentSpace(metric, base), must(c.batch(x))
		require(x.d == base.d, "the matrices are of order %d, and the base of %d", x.d, base.d)
		return space.Vectors(c, table(out, a.Len(), a.Dim()*(a.Dim()+1)/2), a)
	})
}

//export spdkit_untangent
func spdkit_untangent(state *C.spdkit_call, out *C.double, metric *C.text, x *C.vectors, base *C.matrices) C.int {
	return run(state, func(c call) error {
		space, v := c.tangentSpace(metric, base), vectorsOf(x)
		require(x.d == base.d*(base.d+1)/2, "the vectors have %d numbers, and a base of order %d needs %d", x.d, base.d, base.d*(base.d+1)/2)
		return space.Matrices(c, destination(out, int(x.n), int(base.d)), v)
	})
}
