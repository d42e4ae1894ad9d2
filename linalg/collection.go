package linalg

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/single"
)

// Collection is symmetric matrices of one order, in either form: a [*Batch] or
// [LowRanks].
type Collection interface {
	// Len returns the number of matrices.
	Len() int
	// Dim returns their order.
	Dim() int
	// Matrix returns matrix i, sharing its storage.
	Matrix(i int) mat.Symmetric
	// Range returns matrices i to j−1 in the same form, sharing their storage.
	Range(i, j int) Collection
	// Logged reports whether the matrices are known to be logarithms, because [Log]
	// was applied to the collection.
	Logged() bool

	pick(indices []int) Collection
	// upper returns a view, which may be borrowed, of matrix i's upper triangle.
	upper(w *Workspace, i int) view
}

// LowRanks is a collection in the scalar-plus-low-rank form. Ranks may differ.
type LowRanks []*LowRank

// Len returns the number of matrices.
func (c LowRanks) Len() int { return len(c) }

// Dim returns the order of the matrices, or 0 if there are none.
func (c LowRanks) Dim() int {
	if len(c) == 0 {
		return 0
	}
	return c[0].SymmetricDim()
}

// Matrix returns c[i].
func (c LowRanks) Matrix(i int) mat.Symmetric { return c[i] }

// Range returns c[i:j].
func (c LowRanks) Range(i, j int) Collection { return c[i:j] }

// Matrix is At, as a Collection has it.
func (b *Batch) Matrix(i int) mat.Symmetric { return b.At(i) }

// Range is Slice, as a Collection has it.
func (b *Batch) Range(i, j int) Collection { return b.Slice(i, j) }

// Logged reports whether b is the result of Log.
func (b *Batch) Logged() bool { return b.logged }

// Logged reports whether every matrix of c is the result of Log.
func (c LowRanks) Logged() bool {
	return !slices.ContainsFunc(c, func(l *LowRank) bool { return !l.logged })
}

// Select returns the matrices of c at the given indices, in c's form. Those of a
// Batch are copied.
func Select[C Collection](c C, indices []int) C { return c.pick(indices).(C) }

func (c LowRanks) pick(indices []int) Collection {
	picked := make(LowRanks, len(indices))
	for i, at := range indices {
		picked[i] = c[at]
	}
	return picked
}

func (b *Batch) pick(indices []int) Collection {
	picked := MakeBatch(len(indices), b.d)
	picked.precision, picked.logged = b.precision, b.logged
	for i, at := range indices {
		copy(picked.item(i), b.item(at))
	}
	return picked
}

func (c LowRanks) upper(w *Workspace, i int) view { return w.symmetric(c[i]) }

func (b *Batch) upper(_ *Workspace, i int) view { return b.view(i) }

// Dense returns c as a batch: c itself, if it is one.
func (w *Workspace) Dense(ctx context.Context, c Collection) (*Batch, error) {
	low, ok := c.(LowRanks)
	if !ok {
		return c.(*Batch), nil
	}
	if err := memory.Check("expanding the matrices", len(low), low.Dim(), low.Dim()); err != nil {
		return nil, err
	}
	dst := MakeBatch(len(low), low.Dim())
	dst.logged = low.Logged()
	err := w.Each(ctx, len(low), func(w *Workspace, i int) error {
		w.expand(dst.view(i), low[i])
		w.Kernels().Mirror(dst.view(i))
		return nil
	})
	if err != nil {
		return nil, err
	}
	return dst, nil
}

// ApplyAll returns f of every matrix of c, in a new collection of the same form.
// Errors are as in ApplyBatch, and come with the collection.
func (w *Workspace) ApplyAll(ctx context.Context, f Func, c Collection) (Collection, error) {
	if b, ok := c.(*Batch); ok {
		dst := MakeBatch(b.n, b.d)
		return dst, w.ApplyBatch(ctx, dst, f, b)
	}
	images := make(LowRanks, c.Len())
	return images, w.Each(ctx, len(images), func(w *Workspace, i int) (err error) {
		low := c.(LowRanks)[i]
		if images[i], err = w.ApplyLowRank(f, low); err != nil {
			images[i] = &LowRank{scalar: math.NaN(), weights: slices.Repeat([]float64{math.NaN()}, low.Rank()), basis: low.basis}
		}
		return err
	})
}

// Pack sets row i of dst, which is n × d(d+1)/2, to the upper triangle of matrix
// i by rows, with the entries off the diagonal times √2. The inner product of two
// rows is then tr(A·B).
func (w *Workspace) Pack(ctx context.Context, dst *mat.Dense, c Collection) error {
	return w.pack(ctx, denseResult(dst, c.Len(), triangle(c.Dim())), c, 0)
}

func triangle(d int) int { return d * (d + 1) / 2 }

// pack fills the rows of dst from the matrices of c that start at first.
func (w *Workspace) pack(ctx context.Context, dst view, c Collection, first int) error {
	l := new(single.Loop)
	err := l.Do(ctx, w.core(), order(dst), single.ChunkFor(c.Dim()), packing{dst, c, first})
	if m, ok := err.(*MatrixError); ok {
		return m.Renumbered(func(i int) int { return first + i })
	}
	return err
}

type packing struct {
	dst   view
	src   Collection
	first int
}

func (p packing) Span(core *single.Workspace, l *single.Loop, lo, hi int) {
	w := (*Workspace)(core)
	for i := lo; i < hi; i++ {
		mark := w.mark()
		a, packed := p.src.upper(w, p.first+i), p.dst.Row(i)
		need(order(a) == p.src.Dim())
		for j := range order(a) {
			row := a.Row(j)[j:]
			w.set().Scale(packed[:len(row)], math.Sqrt2, row)
			packed[0], packed = row[0], packed[len(row):]
		}
		if math.IsNaN(w.set().MaxAbs(p.dst.Row(i))) {
			l.Note(single.NotFinite, i)
			fill(p.dst.Row(i), math.NaN())
		}
		w.release(mark)
	}
}

// Unpack is the inverse of Pack: it sets matrix i of dst from row i of packed.
func (w *Workspace) Unpack(dst *Batch, packed *mat.Dense) {
	n, length := packed.Dims()
	need(n == dst.n && length == triangle(dst.d))
	for i := range n {
		a, rest := dst.view(i), packed.RawRowView(i)
		for j := range dst.d {
			row := a.Row(j)[j:]
			w.set().Scale(row, 1/math.Sqrt2, rest)
			row[0], rest = rest[0], rest[len(row):]
		}
		w.Kernels().Mirror(a)
	}
}
