package spd

import (
	"context"
	"math"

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

var euclidPair = lanes.Op{
	Bulk: func(w *single.Workspace, first lanes.Item, count int) (left uint) {
		d := first.In[0].Cols
		if d > 24 { // Row by row is quicker from there.
			return 1<<count - 1
		}
		squares, ok := mixed(w, first, count, func(int) (float64, float64) { return 1, -1 }, true)
		if !ok {
			return 1<<count - 1
		}
		shares, sums := w.Floats(d*d), w.Floats(count)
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
		d, dst, t := first.In[0].Cols, first.Out[0].Run(first.Index, count), &first.In[2]
		if d > 128 || dst == nil { // From there it pays to go row by row, and skip the lower triangle.
			return 1<<count - 1
		}
		points, ok := mixed(w, first, count, func(i int) (float64, float64) { return 1 - t.Data[i*t.Step], t.Data[i*t.Step] }, t.Step == 0)
		if !ok || math.IsNaN(w.Set().MaxAbs(points)) {
			return 1<<count - 1
		}
		copy(dst, points)
		for i := 0; i < count && d >= 8; i++ {
			w.Kernels().Mirror(square(d, dst[i*d*d:]))
		}
		for p := 1; p < d && d < 8; p++ { // one entry of all the matrices at a time
			for q := range p {
				for at := 0; at < len(dst); at += d * d {
					dst[at+p*d+q] = points[at+q*d+p]
				}
			}
		}
		return 0
	},
	Careful: flatGeodesic.Careful,
}

// mixed borrows α·A + β·B for some items, with both triangles as they come. With alike, all have the same
// shares. It reports false if the rows of a matrix are not in one piece.
func mixed(w *single.Workspace, first lanes.Item, count int, shares func(item int) (alpha, beta float64), alike bool) ([]float64, bool) {
	a, b, size, step := &first.In[0], &first.In[1], first.In[0].Cols*first.In[0].Cols, 1
	if alike && a.Run(first.Index, count) != nil && b.Run(first.Index, count) != nil {
		step = count
	}
	sum := w.Floats(count * size)
	for i := 0; i < count; i += step {
		x, y := a.Run(first.Index+i, step), b.Run(first.Index+i, step)
		if x == nil || y == nil {
			return nil, false
		}
		alpha, beta := shares(first.Index + i)
		w.Set().Scale(sum[i*size:][:len(x)], alpha, x)
		w.Set().Axpy(sum[i*size:][:len(x)], beta, y)
	}
	return sum, true
}

// plainMean sets dst to the weighted sum, and reports whether it has. A finite sum shows that every matrix is.
func plainMean(w *single.Workspace, dst *mat.SymDense, b *linalg.Batch, weights []float64) bool {
	defer w.Release(w.Mark())
	d := b.Dim()
	sum := w.Floats(d * d)
	w.Kernels().MulVec(sum, kernels.View(b.Len(), d*d, d*d, b.Data()).T(), weights)
	if math.IsNaN(w.Set().MaxAbs(sum)) {
		return false
	}
	if dst.IsEmpty() {
		dst.ReuseAsSym(d)
	}
	need(dst.SymmetricDim() == d)
	w.Kernels().Copy(symView(dst), square(d, sum))
	w.Kernels().Mirror(symView(dst))
	return true
}

var harmonic = flatGeometry("harmonic", flatMap{f: linalg.Inv, forth: mappingOf(&inversion), back: mappingOf(&inversion)}, nil)

func mirrorEach(w *linalg.Workspace, b *linalg.Batch) {
	for i := range b.Len() {
		w.Kernels().Mirror(viewOf(b, i))
	}
}
