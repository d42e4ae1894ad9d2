package pairsum

import (
	"context"
	"math"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/scratch"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// streamCost is how many times slower a multiply-add is on one pair at a time than
// in a product over all pairs.
const streamCost = 8

// slabElements is about the size of a slab: 4 MB.
var slabElements = 1 << 19

// dense is the route for full matrices. With Q = Rᵀ·R, the distances are Euclidean
// between the Tᵢ·Rᵀ, and the scatter is Σ Tᵢ·(Σ ℒᵢⱼ·Tⱼ) for the Laplacian ℒ of the
// weights. Both are sums over the rows of the items, so those are held in slabs:
// a few rows of every item, less their mean. Either map costs d³/2 for an item.
type dense struct {
	w      *linalg.Workspace
	g      *graph
	n, d   int
	slabs  [][]float64
	work   []float64      // as large as a slab
	all    bool           // whether products over all pairs beat streaming
	square kernels.Matrix // n×n if all: inner products, or ℒ
	factor kernels.Matrix
	base   []float64 // ‖Δ‖²
}

func newDense(ctx context.Context, w *linalg.Workspace, items linalg.Collection, g *graph) (*dense, error) {
	n, d := len(g.items), items.Dim()
	x := &dense{w: w, g: g, n: n, d: d, all: float64(n)*float64(n) <= 2*streamCost*float64(len(g.pairs))}
	height := min(d, max(1, slabElements/(n*d)))
	for top := 0; top < d; top += height {
		x.slabs = append(x.slabs, scratch.Aligned[float64](n*min(height, d-top)*d))
	}
	var buf scratch.Stack[float64]
	x.work, x.factor = buf.Take(len(x.slabs[0])), borrow(&buf, d, d)
	if x.all {
		x.square = borrow(&buf, n, n)
	}
	stacks := newStacks(w)
	err := w.Each(ctx, n, func(w *linalg.Workspace, i int) error {
		k := w.Kernels()
		t := expand(k, stacks.of(w), items, g.items[i], 0)
		k.Mirror(t)
		for row := range d {
			copy(x.byItem(x.slabs[row/height]).Row(i)[row%height*d:], t.Row(row))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return x, w.Each(ctx, len(x.slabs), func(w *linalg.Workspace, s int) error {
		slab := x.byItem(x.slabs[s])
		mean := stacks.of(w).Zeros(len(slab.Row(0)))
		for i := range n {
			w.Kernels().AddScaled(mean, 1/float64(n), slab.Row(i))
		}
		for i := range n {
			w.Kernels().AddScaled(slab.Row(i), -1, mean)
		}
		return nil
	})
}

// byItem views a slab with a row for each item, and byRow with d columns.
func (x *dense) byItem(slab []float64) kernels.Matrix {
	return kernels.View(x.n, len(slab)/x.n, len(slab)/x.n, slab)
}

func (x *dense) byRow(slab []float64) kernels.Matrix {
	return kernels.View(len(slab)/x.d, x.d, x.d, slab)
}

func (x *dense) plain(ctx context.Context, dst, sizes []float64) error {
	norms := make([]float64, x.n)
	err := x.euclidean(ctx, dst, func(slab []float64) []float64 {
		for i := range norms {
			row := x.byItem(slab).Row(i)
			norms[i] += x.w.Kernels().Dot(row, row)
		}
		return slab
	})
	for c, p := range x.g.pairs {
		sizes[c] = norms[p.I] + norms[p.J]
	}
	x.base = dst
	return err
}

// sqDists factors Q. One that has no factor is shifted by a multiple of I first,
// whose distances are known.
func (x *dense) sqDists(ctx context.Context, dst []float64, q kernels.Matrix) error {
	k, shift := x.w.Kernels(), 0.0
	if !k.Cholesky(x.factor, q) {
		if shift = 1.25 * math.Sqrt(upperSqNorm(k, q)); shift == 0 {
			clear(dst)
			return nil
		}
		k.Copy(x.factor, q)
		if mats.AddDiagonal(x.factor, shift); !k.Cholesky(x.factor, x.factor) {
			return &linalg.MatrixError{Index: -1, Err: linalg.ErrOverflow}
		}
	}
	k.Mirror(x.factor)
	err := x.euclidean(ctx, dst, func(slab []float64) []float64 {
		image := x.work[:len(slab)]
		k.Mul(x.byRow(image), 1, x.byRow(slab), x.factor.Lower(), 0)
		return image
	})
	k.AddScaled(dst, -shift, x.base)
	return err
}

// euclidean stores the squared distances between the items' images, slab by slab.
func (x *dense) euclidean(ctx context.Context, dst []float64, image func(slab []float64) []float64) error {
	clear(dst)
	for s, slab := range x.slabs {
		y, err := x.byItem(image(slab)), ctx.Err()
		if x.all {
			x.w.Kernels().SymRankK(x.square, 1, y, float64(min(s, 1)))
		} else {
			err = x.w.Each(ctx, x.n, func(w *linalg.Workspace, i int) error {
				for _, c := range x.g.later[i] {
					dst[c] += w.Kernels().SqDistance(y.Row(i), y.Row(x.g.pairs[c].J))
				}
				return nil
			})
		}
		if err != nil {
			return err
		}
	}
	for i := 0; i < x.n && x.all; i++ {
		row := x.square.Row(i)
		for _, c := range x.g.later[i] {
			j := x.g.pairs[c].J
			dst[c] = row[i] + x.square.Row(j)[j] - 2*row[j]
		}
	}
	return nil
}

func (x *dense) scatter(ctx context.Context, dst kernels.Matrix, weights []float64) error {
	k, active := x.w.Kernels(), 0
	for _, w := range weights {
		if w != 0 {
			active++
		}
	}
	all := x.all && x.n*x.n <= streamCost*active
	if all {
		x.laplacian(weights)
	}
	for s, slab := range x.slabs {
		t, mixed, err := x.byItem(slab), x.byItem(x.work[:len(slab)]), ctx.Err()
		if all {
			k.Mul(mixed, 1, x.square, t, 0)
		} else {
			err = x.w.Each(ctx, x.n, func(w *linalg.Workspace, i int) error {
				x.mix(w.Kernels(), mixed.Row(i), t, i, weights)
				return nil
			})
		}
		if err != nil {
			return err
		}
		k.Mul(dst.Upper(), 1, x.byRow(slab).T(), x.byRow(x.work[:len(slab)]), float64(min(s, 1)))
	}
	return nil
}

func (x *dense) laplacian(weights []float64) {
	degrees := make([]float64, x.n)
	for i := range x.n {
		row := x.square.Row(i)
		clear(row)
		for _, c := range x.g.later[i] {
			j := x.g.pairs[c].J
			row[j] -= weights[c]
			degrees[i] += weights[c]
			degrees[j] += weights[c]
		}
		row[i] = degrees[i]
	}
	x.w.Kernels().Mirror(x.square)
}

// mix sets dst = Σ w·(Tᵢ − Tⱼ) over the pairs of i.
func (x *dense) mix(k *kernels.Workspace, dst []float64, t kernels.Matrix, i int, weights []float64) {
	clear(dst)
	var degree float64
	for _, edges := range [...][]int{x.g.earlier[i], x.g.later[i]} {
		for _, c := range edges {
			if p, w := x.g.pairs[c], weights[c]; w != 0 {
				k.AddScaled(dst, -w, t.Row(p.I+p.J-i))
				degree += w
			}
		}
	}
	k.AddScaled(dst, degree, t.Row(i))
}
