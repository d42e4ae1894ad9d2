package spd

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

var euclid = flatGeometry("euclid", flatMap{}, &tangentMaps{
	start: func(*linalg.Workspace, *TangentSpace) error { return nil },
	log: func(_ context.Context, w *linalg.Workspace, t *TangentSpace, _ *failures, dst, x *linalg.Batch) bool {
		copy(dst.Data(), x.Data())
		addToEach(w, dst, -1, t.base.Data())
		mirrorEach(w, dst)
		return true
	},
	exp: func(_ context.Context, w *linalg.Workspace, t *TangentSpace, _ func(error) bool, v *linalg.Batch) {
		addToEach(w, v, 1, t.base.Data())
		mirrorEach(w, v)
	},
	transport: func(_ context.Context, w *linalg.Workspace, _, _ *TangentSpace, dst, v *linalg.Batch) error {
		copy(dst.Data(), v.Data())
		mirrorEach(w, dst)
		_, err := linalg.NewBatch(dst.Len(), dst.Dim(), dst.Data()) // refuses NaN
		return err
	},
})

// wholeUpTo is the largest order at which a pass over whole matrices beats one over the rows of a triangle.
// A distance gains less from it.
const wholeUpTo = 96

// together returns count if that many items of both inputs lie in one piece, and otherwise 1.
func together(first lanes.Item, count int) int {
	if first.In[0].Run(first.Index, count) == nil || first.In[1].Run(first.Index, count) == nil {
		return 1
	}
	return count
}

var euclidPair = lanes.Op{
	Bulk: func(w *single.Workspace, first lanes.Item, count int) (left uint) {
		d := first.In[0].Cols
		if d > wholeUpTo/4 || first.In[0].Run(0, 1) == nil || first.In[1].Run(0, 1) == nil {
			return 1<<count - 1
		}
		squares, shares, sums := w.Floats(count*d*d), w.Floats(d*d), w.Floats(count)
		for i, step := 0, together(first, count); i < count; i += step {
			w.Set().Combine(squares[i*d*d:][:step*d*d], 1, first.In[0].Run(first.Index+i, step), -1, first.In[1].Run(first.Index+i, step))
		}
		clear(shares)
		for i := range d {
			fill(shares[i*d:][i:d], 2)
			shares[i*d+i] = 1
		}
		w.Set().Times(squares, squares)
		w.Set().DotRows(sums, squares, d*d, shares)
		for i, sum := range sums {
			if inRange(sum) {
				lanes.Item{Args: first.Args, Index: first.Index + i}.Set(0, math.Sqrt(sum))
			} else {
				left |= 1 << i
			}
		}
		return left
	},
	Careful: flatPair.Careful,
}

var euclidGeodesic = lanes.Op{
	Bulk: func(w *single.Workspace, first lanes.Item, count int) (left uint) {
		a, b, t, dst := &first.In[0], &first.In[1], &first.In[2], &first.Out[0]
		d, step := a.Cols, 1
		if t.Step == 0 && d <= wholeUpTo {
			step = min(together(first, count), 1+2048/(d*d)) // which stay in the cache until they are mirrored
		}
		// An input, or a single result, must outlive a failure. So it is written only after a dry run.
		precious := dst.Step == 0 || &dst.Data[0] == &a.Data[0] || &dst.Data[0] == &b.Data[0]
		for i := 0; i < count; i += step {
			it, n := lanes.Item{Args: first.Args, Index: first.Index + i}, min(step, count-i)
			if precious && !blend(w, it, n, true) || !blend(w, it, n, false) {
				left |= (1<<n - 1) << i
			} else if run := dst.Run(it.Index, n); run != nil {
				mirrorAll(w.Kernels(), d, run)
			} else {
				w.Kernels().Mirror(it.Output(0))
			}
		}
		return left
	},
	Careful: flatGeodesic.Careful,
}

// blend finds at least the upper triangles of (1 − t)·A + t·B for n items, and stores them unless
// the run is dry. It reports whether they are finite.
func blend(w *single.Workspace, it lanes.Item, n int, dry bool) bool {
	d, t, flaws := it.In[0].Cols, it.In[2].Data[it.Index*it.In[2].Step], 0.0
	x, y, z := it.In[0].Run(it.Index, n), it.In[1].Run(it.Index, n), it.Out[0].Run(it.Index, n)
	defer w.Release(w.Mark())
	if d <= wholeUpTo && x != nil && y != nil && z != nil {
		if dry {
			z = w.Floats(len(z))
		}
		return w.Set().Combine(z, 1-t, x, t, y) == 0
	}
	a, b, dst, spare := it.Input(0), it.Input(1), it.Output(0), w.Floats(d)
	for i := range d {
		row := dst.Row(i)
		if dry {
			row = spare
		}
		flaws += w.Set().Combine(row[i:], 1-t, a.Row(i)[i:], t, b.Row(i)[i:])
	}
	return flaws == 0
}

// plainMean sets dst to the weighted sum, and reports whether it has. A finite sum shows that every matrix is.
func plainMean(w *single.Workspace, dst *mat.SymDense, b *linalg.Batch, weights []float64) bool {
	defer w.Release(w.Mark())
	d := b.Dim()
	sum := w.Floats(d * d)
	if d <= 64 {
		w.Kernels().MulVec(sum, kernels.View(b.Len(), d*d, d*d, b.Data()).T(), weights)
	} else { // Long rows repay a call each, which spares the lower triangle.
		for i := range d {
			at := i*d + i
			w.Kernels().MulVec(sum[at:][:d-i], kernels.View(b.Len(), d-i, d*d, b.Data()[at:]).T(), weights)
		}
	}
	return storeTriangle(w, dst, square(d, sum))
}

var harmonic = flatGeometry("harmonic", flatMap{f: linalg.Inv, forth: mappingOf(&inversion), back: mappingOf(&inversion)}, nil)

func mirrorEach(w *linalg.Workspace, b *linalg.Batch) { mirrorAll(w.Kernels(), b.Dim(), b.Data()) }

// mirrorAll completes some matrices of order d from their upper triangles. Small ones go an entry of all at a time.
func mirrorAll(k *kernels.Workspace, d int, data []float64) {
	for some := range slices.Chunk(data, max(1, 2048/(d*d))*d*d) {
		if d >= 12 {
			for a := range slices.Chunk(some, d*d) {
				k.Mirror(square(d, a))
			}
			continue
		}
		for p := range d {
			for q := range p {
				below := some[p*d+q:]
				above := some[q*d+p:][:len(below)]
				for at := uint(0); at < uint(len(below)); at += uint(d * d) {
					below[at] = above[at]
				}
			}
		}
	}
}
