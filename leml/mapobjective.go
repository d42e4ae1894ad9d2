package leml

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/scratch"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// mapObjective is the objective of FitMap as a function of M = Wᵀ, row by row.
//
// An item a·I + Uᵀ·S·U maps to Y = a·M·Mᵀ + Pᵀ·S·P with P = U·Mᵀ, and a dense one is the case U = I,
// with the matrix itself for S. If Z is the derivative by Y, that by M is 2·a·Z·M + 2·(S·P·Z)ᵀ·U.
type mapObjective struct {
	w     *linalg.Workspace
	logs  linalg.Collection
	terms []term
	k, d  int
	start []float64
	shift float64 // The mean a, which changes no difference and is left out against cancellation.
	space scratch.Stack[float64]
}

// parts returns the a, S and U of item i. A dense item has only S, which is its upper triangle.
func (f *mapObjective) parts(i int) (a float64, s []float64, u kernels.Matrix) {
	if low, ok := f.logs.(linalg.LowRanks); ok {
		a, s, basis := low[i].Parts()
		return a - f.shift, s, kernels.ViewOf(basis)
	}
	return 0, nil, kernels.ViewOfSym(f.logs.(*linalg.Batch).At(i))
}

// expand sets both triangles of dst to item i, less the shift.
func (f *mapObjective) expand(k *kernels.Workspace, dst kernels.Matrix, i int) {
	_, _, t := f.parts(i)
	k.Copy(dst, t)
	k.Mirror(dst)
	mats.AddDiagonal(dst, -f.shift)
}

func newMapObjective(ctx context.Context, w *linalg.Workspace, logs linalg.Collection, terms []term, rank int) (*mapObjective, error) {
	f := &mapObjective{w: w, logs: logs, terms: terms, k: rank, d: logs.Dim()}
	var items []int
	largest := 0
	for _, t := range terms {
		items, largest = append(items, t.items...), max(largest, len(t.items))
	}
	if err := memory.Check(fmt.Sprintf("learning a map from order %d", f.d), 6*float64(f.d*f.d)+2*float64(largest*rank*rank)); err != nil {
		return nil, err
	}
	share := 1 / float64(len(items))
	for _, i := range items {
		trace := 0.0
		if a, s, u := f.parts(i); s == nil {
			trace = mats.Trace(u)
		} else {
			trace = (a + f.shift) * float64(f.d)
		}
		if trace-trace != 0 {
			return nil, &linalg.MatrixError{Index: i, Indices: []int{i}, Err: linalg.ErrNotFinite}
		}
		f.shift += share * trace / float64(f.d)
	}
	// The mean of (T − T̄)² is that of T², less T̄².
	k, mean, squares, t := w.Kernels(), newSquare(f.d, 0), newSquare(f.d, 0), newSquare(f.d, 0)
	for _, i := range items {
		a, s, u := f.parts(i)
		if err := ctx.Err(); err != nil {
			return nil, err
		} else if s == nil {
			f.expand(k, t.Matrix, i)
			k.AddScaled(mean.flat, share, t.flat)
			k.SymRankK(squares.Matrix, share, t.Matrix, 1)
			continue
		}
		scaled := t.Slice(0, len(s), 0, f.d)
		add := func(sum square, weight func(v float64) float64) {
			for r, v := range s {
				k.Scale(scaled.Row(r), weight(v), u.Row(r))
			}
			k.Mul(sum.Upper(), share, u.T(), scaled, 1)
		}
		add(mean, func(v float64) float64 { return v })
		add(squares, func(v float64) float64 { return v * (2*a + v) })
		mats.AddDiagonal(mean.Matrix, share*a)
		mats.AddDiagonal(squares.Matrix, share*a*a)
	}
	k.Mirror(mean.Matrix)
	k.SymRankK(squares.Matrix, -1, mean.Matrix, 1)
	// A shift evens out the diagonal, which would otherwise ask for slow care of the digits of tiny eigenvalues.
	largestDiagonal := 0.0
	for i := range f.d {
		largestDiagonal = max(largestDiagonal, squares.Row(i)[i])
	}
	squares.addIdentity(largestDiagonal)
	var vectors mat.Dense
	if err := w.EigenLargest(make([]float64, rank), &vectors, squares.sym()); err != nil {
		return nil, fmt.Errorf("the spread of the items: %w", err)
	}
	f.start = mat.DenseCopyOf(vectors.T()).RawMatrix().Data
	return f, nil
}

// at returns the objective and its gradient. If ctx ends, they are arbitrary.
func (f *mapObjective) at(ctx context.Context, rows []float64) (value float64, gradient []float64) {
	k := f.w.Kernels()
	gradient = floats.SubTo(make([]float64, len(rows)), rows, f.start)
	value = k.Dot(gradient, gradient) / float64(f.k)
	k.Scale(gradient, 2/float64(f.k), gradient)
	for _, t := range f.terms {
		value += f.add(ctx, kernels.View(f.k, f.d, f.d, gradient), kernels.View(f.k, f.d, f.d, rows), t)
	}
	return value, gradient
}

// pieces is the parts, with a sum each, into which a term's items are cut for the workers.
const pieces = 8

// add returns a term, and adds its derivative to gradient.
func (f *mapObjective) add(ctx context.Context, gradient, m kernels.Matrix, t term) float64 {
	f.space.Release(0)
	take := func(rows, cols int) kernels.Matrix { return kernels.View(rows, cols, cols, f.space.Take(rows*cols)) }
	n, k := len(t.items), f.w.Kernels()
	y, z, gram, columns := take(n, f.k*f.k), take(n, f.k*f.k), take(f.k, f.k), take(f.d, f.k)
	k.Gram(gram, m)
	k.Copy(columns, m.T())
	weighted := make([]kernels.Matrix, n) // S·P
	for j, i := range t.items {
		_, _, u := f.parts(i)
		rank, _ := u.Dims()
		weighted[j] = take(rank, f.k)
	}
	var sums, spare, scalars [pieces]kernels.Matrix
	_, dense := f.logs.(*linalg.Batch)
	for p := range pieces {
		if sums[p], scalars[p], spare[p] = take(f.k, f.d), take(f.k, f.k), take(f.d, f.k); dense {
			spare[p] = take(f.d, f.d)
		}
	}
	each := func(body func(k *kernels.Workspace, p, j int, first bool)) {
		_ = f.w.Each(ctx, min(pieces, n), func(w *linalg.Workspace, p int) error { // Only ctx can fail it.
			for j := p; j < n; j += pieces {
				body(w.Kernels(), p, j, j == p)
			}
			return nil
		})
	}
	each(func(k *kernels.Workspace, p, j int, _ bool) {
		mapped, left := kernels.View(f.k, f.k, f.k, y.Row(j)), columns
		a, s, u := f.parts(t.items[j])
		if dense {
			f.expand(k, spare[p], t.items[j])
			k.Mul(weighted[j], 1, spare[p], columns, 0)
		} else {
			left = spare[p].Slice(0, len(s), 0, f.k)
			k.Mul(left, 1, u, columns, 0)
			for r, v := range s {
				k.Scale(weighted[j].Row(r), v, left.Row(r))
			}
		}
		k.Copy(mapped, gram)
		k.Mul(mapped, 1, left.T(), weighted[j], a)
	})
	loss := t.loss(k, z, y)
	each(func(k *kernels.Workspace, p, j int, first bool) {
		slope, beta := kernels.View(f.k, f.k, f.k, z.Row(j)), 1.0
		total, _ := scalars[p].Storage()
		if first {
			beta = 0
			clear(total)
		}
		if a, s, u := f.parts(t.items[j]); dense {
			k.Mul(sums[p], 1, slope, weighted[j].T(), beta)
		} else {
			pulled := spare[p].Slice(0, len(s), 0, f.k)
			k.Mul(pulled, 1, weighted[j], slope, 0)
			k.Mul(sums[p], 1, pulled.T(), u, beta)
			k.AddScaled(total, a, z.Row(j))
		}
	})
	for p := range min(pieces, n) {
		if !dense {
			k.Mul(sums[p], 1, scalars[p], m, 1)
		}
		for r := range f.k {
			k.AddScaled(gradient.Row(r), 2, sums[p].Row(r))
		}
	}
	return loss
}
