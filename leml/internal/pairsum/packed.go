package pairsum

import (
	"context"
	"math"
	"sync"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/scratch"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// packedElements bounds a block of packed probes: 64 MB.
var packedElements = 1 << 23

// fewProbes is the count under which a dot product for each beats a matrix product.
const fewProbes = 4

// buffers keeps scratch memory between calls, which may come from many goroutines.
var buffers = sync.Pool{New: func() any { return new(scratch.Stack[float64]) }}

func withBuffer(f func(buf *scratch.Stack[float64]) error) error {
	buf := buffers.Get().(*scratch.Stack[float64])
	defer buffers.Put(buf)
	defer buf.Release(0)
	return f(buf)
}

// packedGallery holds items B as the packed triangles of Q·B + B·Q, so that the distances
// from a probe A to all of them, tr(Q·A²) + tr(Q·B²) − tr((Q·B + B·Q)·A), cost one
// pass over those. It is immutable.
type packedGallery struct {
	q, root kernels.Matrix
	items   linalg.Collection
	shift   float64 // taken off every eigenvalue, so that less cancels
	packed  kernels.Matrix
	squares []total
}

// total is a sum, and the size of its terms, which sets its rounding error.
type total struct{ sum, size float64 }

// newPacked prepares items for Q = Rᵀ·R, with R the upper triangle of root. It
// keeps all three.
func newPacked(ctx context.Context, w *linalg.Workspace, q, root kernels.Matrix, items linalg.Collection) (*packedGallery, error) {
	n, length := items.Len(), items.Dim()*(items.Dim()+1)/2
	stride := roundUp(length, 8)
	g := &packedGallery{q: q, root: root.Upper(), items: items, squares: make([]total, n),
		packed: kernels.View(n, length, stride, scratch.Aligned[float64](n*stride))}
	for i := range n {
		mean := meanEigenvalue(items, i)
		if math.IsNaN(0 * mean) {
			return nil, &linalg.MatrixError{Index: i, Indices: []int{i}, Err: linalg.ErrNotFinite}
		}
		g.shift += mean / float64(n)
	}
	return g, w.Each(ctx, n, func(w *linalg.Workspace, i int) error {
		return withBuffer(func(buf *scratch.Stack[float64]) (err error) {
			pack(w.Kernels(), g.packed.Row(i), g.symmetricProduct(w.Kernels(), buf, i), 2)
			g.squares[i], err = g.square(w.Kernels(), buf, items, i)
			return err
		})
	})
}

// pack stores the upper triangle of a by rows, times off outside the diagonal.
func pack(k *kernels.Workspace, dst []float64, a kernels.Matrix, off float64) {
	d, _ := a.Dims()
	for i := range d {
		row := a.Row(i)[i:]
		k.Scale(dst[:len(row)], off, row)
		dst[0], dst = row[0], dst[len(row):]
	}
}

// symmetricProduct borrows the upper triangle of Q·B + B·Q for shifted item i.
func (g *packedGallery) symmetricProduct(k *kernels.Workspace, buf *scratch.Stack[float64], i int) kernels.Matrix {
	d := g.items.Dim()
	sum := borrow(buf, d, d)
	defer buf.Release(buf.Mark())
	low, ok := g.items.(linalg.LowRanks)
	if !ok {
		b, product := expand(k, buf, g.items, i, g.shift), borrow(buf, d, d)
		k.Mirror(b)
		k.Mul(product, 1, g.q, b, 0)
		addTranspose(k, sum, product)
		return sum
	}
	a, s, u := factors(low[i])
	p := borrow(buf, len(s), d)
	k.Mul(p, 1, u, g.q, 0)
	scaleRows(k, p, s, p)
	k.Copy(sum, g.q)
	k.SymRank2K(sum, 1, u.T(), p.T(), 2*(a-g.shift))
	return sum
}

// square returns tr(Q·A²) for shifted item i.
func (g *packedGallery) square(k *kernels.Workspace, buf *scratch.Stack[float64], items linalg.Collection, i int) (t total, err error) {
	d := items.Dim()
	if low, ok := items.(linalg.LowRanks); ok {
		a, s, u := factors(low[i])
		a -= g.shift
		p := borrow(buf, len(s), d)
		k.Mul(p, 1, u, g.root.T(), 0)
		t.sum = a * a * mats.Trace(g.q)
		t.size = t.sum
		for row, x := range s {
			form := k.Dot(p.Row(row), p.Row(row))
			t.sum, t.size = t.sum+x*(x+2*a)*form, t.size+x*x*form
		}
	} else {
		a, p := expand(k, buf, items, i, g.shift), borrow(buf, d, d)
		k.Mirror(a)
		k.Mul(p, 1, g.root, a, 0)
		t.sum = mats.Inner(k, p, p)
		t.size = t.sum
	}
	if math.IsNaN(0 * t.size) {
		err = &linalg.MatrixError{Index: i, Indices: []int{i}, Err: linalg.ErrNotFinite}
	}
	return t, err
}

// sqDistances sets element (i, j) of dst to tr(Q·Δ²) between probe i and item j.
func (g *packedGallery) sqDistances(ctx context.Context, w *linalg.Workspace, dst kernels.Matrix, probes linalg.Collection) error {
	n, length := g.packed.Dims()
	step := min(probes.Len(), max(1, packedElements/max(length, n)))
	return withBuffer(func(buf *scratch.Stack[float64]) error {
		block, squares := borrow(buf, step, length), make([]total, step)
		for lo := 0; lo < probes.Len(); lo += step {
			count := min(step, probes.Len()-lo)
			x, out := block.Slice(0, count, 0, length), dst.Slice(lo, lo+count, 0, n)
			// The two halves of a probe's preparation are separate pieces, so
			// that a single probe has work for two threads.
			err := w.Each(ctx, 2*count, func(w *linalg.Workspace, piece int) error {
				return withBuffer(func(buf *scratch.Stack[float64]) (err error) {
					if k, i := w.Kernels(), piece/2; piece%2 == 0 {
						pack(k, x.Row(i), expand(k, buf, probes, lo+i, g.shift), 1)
					} else {
						squares[i], err = g.square(k, buf, probes, lo+i)
					}
					return err
				})
			})
			if err == nil {
				err = g.innerProducts(ctx, w, out, x)
			}
			if err == nil {
				err = w.Each(ctx, count, func(w *linalg.Workspace, i int) error {
					return withBuffer(func(buf *scratch.Stack[float64]) error {
						return g.finish(ctx, &difference{k: w.Kernels(), buf: buf}, out.Row(i), squares[i], probes, lo+i)
					})
				})
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (g *packedGallery) innerProducts(ctx context.Context, w *linalg.Workspace, dst, x kernels.Matrix) error {
	count, n := dst.Dims()
	if count >= fewProbes {
		w.Kernels().Mul(dst, 1, x, g.packed.T(), 0)
		return nil
	}
	_, length := x.Dims()
	step := 1 + 1<<16/length // items that repay their hand-over
	return w.Each(ctx, (n+step-1)/step, func(w *linalg.Workspace, piece int) error {
		for j := piece * step; j < min(n, (piece+1)*step); j++ {
			for i := range count {
				dst.Row(i)[j] = w.Kernels().Dot(x.Row(i), g.packed.Row(j))
			}
		}
		return nil
	})
}

// finish turns probe i's inner products into distances.
func (g *packedGallery) finish(ctx context.Context, direct *difference, row []float64, square total, probes linalg.Collection, i int) error {
	for j, cross := range row {
		if row[j] = square.sum + g.squares[j].sum - cross; row[j] > cancellation*(square.size+g.squares[j].size) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if row[j] = 0; direct.set(probes, i, g.items, j).sqNorm() > 0 {
			row[j] = max(0, direct.sqDist(g.q))
		}
	}
	return nil
}
