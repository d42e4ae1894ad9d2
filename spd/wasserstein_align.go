package spd

import (
	"context"
	"slices"

	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/linalg"
)

// wideSquares is the span of the eigenvalues of U·X·Uᵀ up to which its root gives an aligned factor
// to about ten digits.
const wideSquares = 0x1p30

// align sets z to the factor of X = VᵀV that is nearest to U, where V has no more rows than U. inverse is
// U⁻ᵀ, or empty if there is none.
func align(w *single.Workspace, z, u, inverse, v view) *single.Flaw {
	defer w.Release(w.Mark())
	k, rank, s := w.Kernels(), rowsOf(u), rowsOf(v)
	_, d := u.Dims()
	same := s == rank
	for i := 0; i < s && same; i++ {
		same = slices.Equal(u.Row(i), v.Row(i))
	}
	sizeU, sizeV := w.Largest(u, false), w.Largest(v, false)
	if same || sizeU == 0 || sizeV == 0 {
		pad(w, z, v)
		return nil
	}
	rows := w.Temp(s, rank+d)
	m := rows.Slice(0, s, 0, rank)
	k.Mul(m, 1/sizeU/sizeV, v, u.T(), 0)
	if rowsOf(inverse) > 0 && s == d { // Z = (U·X·Uᵀ)^½·U⁻ᵀ
		y := w.Temp(d, d)
		k.SymRankK(y, 1, m.T(), 0)
		if w.ApplyNarrow(y, &squareRoot, y, wideSquares) {
			k.Mul(z, sizeU*sizeV, y, inverse, 0)
			return nil
		}
	}
	// With V·Uᵀ = Q·Σ·Pᵀ it is P·Qᵀ·V, which does not square the condition number.
	k.Copy(rows.Slice(0, s, rank, rank+d), v)
	found, f := w.Peel(w.Floats(s), rows, rank)
	if f == nil {
		f = w.Complete(m, found)
	}
	if f == nil {
		k.Mul(z, 1, m.T(), rows.Slice(0, s, rank, rank+d), 0)
	}
	return f
}

// inverseOf borrows U⁻ᵀ, or returns an empty view if U is nearly singular.
func inverseOf(w *single.Workspace, u view) view {
	if inverse, ok := w.InverseTranspose(u); ok {
		return inverse
	}
	return view{}
}

// alignedInLanes returns Z for a Cholesky factor u and any factor v.
func alignedInLanes(g *lanes.Group, u, v lanes.Matrix) lanes.Matrix {
	return g.Divide(g.Apply(&squareRoot, g.Gram(g.Product(v, u.T())).Narrow(wideSquares)), u.T())
}

// alignAll sets each matrix of dst to the aligned factor, for the square u and the same one of factors.
func alignAll(ctx context.Context, w *linalg.Workspace, dst *linalg.Batch, u view, factors *linalg.Batch) error {
	c := core(w)
	defer c.Release(c.Mark())
	args := lanes.Args{In: arrays{arrayOf(factors), lanes.Shared(u), lanes.Shared(inverseOf(c, u))}, Out: arrays{arrayOf(dst)}}
	if args.In[2].Data == nil {
		args.Reach = -1
	}
	return lanes.Map(ctx, c, &aligning, dst.Len(), &args)
}

// aligning has the inputs V, U and U⁻ᵀ.
var aligning = lanes.Op{
	Fast: func(g *lanes.Group) {
		y := g.Gram(g.Product(g.LoadGeneral(0), g.LoadGeneral(1).T()))
		g.Store(0, g.Product(g.Apply(&squareRoot, y.Narrow(wideSquares)), g.LoadGeneral(2)))
	},
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		z := w.Temp(it.Input(1).Dims())
		f := align(w, z, it.Input(1), it.Input(2), trimmed(w, it.Input(0)))
		w.Kernels().Copy(it.Output(0), z)
		return f
	},
}

var wassersteinGeodesic = lanes.Op{
	Fast: func(g *lanes.Group) {
		point := func(a, b lanes.Matrix) lanes.Matrix {
			u := g.Cholesky(a)
			return g.Gram(g.Between(u, alignedInLanes(g, u, g.Cholesky(b)), g.LoadVector(2)))
		}
		g.StoreFinite(0, point(g.Load(0), g.Load(1)))
		// With the quiet channels last, U·X·Uᵀ has small rows for them, and its root keeps their digits.
		if g.RetryClosed() {
			a := g.Load(0)
			order := g.Falling(g.Diagonal(a))
			g.StoreFinite(0, g.Restored(point(g.Permuted(a, order), g.Permuted(g.Load(1), order)), order))
		}
	},
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		u, v, f := ofBoth(w, it, (*single.Workspace).Factor)
		if f != nil {
			return f
		}
		t, point := it.Input(2).Row(0)[0], w.Temp(it.Input(0).Dims())
		if rowsOf(v) > rowsOf(u) {
			u, v, t = v, u, 1-t
		}
		z := w.Temp(u.Dims())
		if f := align(w, z, u, inverseOf(w, u), v); f != nil {
			return w.Blame(resultOfPair, f)
		}
		for i := range rowsOf(z) {
			w.Set().Scale(z.Row(i), t, z.Row(i))
			w.Set().Axpy(z.Row(i), 1-t, u.Row(i))
		}
		w.Kernels().SymRankK(point, 1, z.T(), 0)
		return w.Blame(resultOfPair, setResult(w, it, single.Symmetric, point))
	},
}

// wassersteinGradient is I − U⁻¹·Z: the identity less the map that carries A to B.
var wassersteinGradient = lanes.Op{
	Fast: func(g *lanes.Group) {
		u := g.Cholesky(g.Load(0))
		gap := g.Add(-1, alignedInLanes(g, u, g.Cholesky(g.Load(1))), 1, u)
		g.StoreFinite(0, g.SymmetricProduct(g.Inverse(u), gap))
	},
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		if f := w.Admit(single.Definite, it.In[0].Precision, it.Input(0)); f != nil {
			return f
		}
		u, v, f := ofBoth(w, it, (*single.Workspace).Factor)
		if f != nil {
			return f
		}
		inverse, z, gradient := inverseOf(w, u), w.Temp(u.Dims()), w.Temp(u.Dims())
		if rowsOf(inverse) == 0 {
			return single.Overflow
		}
		if f := align(w, z, u, inverse, v); f != nil {
			return f
		}
		for i := range rowsOf(z) {
			w.Set().Axpy(z.Row(i), -1, u.Row(i))
		}
		w.Kernels().Mul(gradient.Upper(), -1, inverse.T(), z, 0)
		return setResult(w, it, single.Symmetric, gradient)
	},
}
