package pairsum

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/internal/scratch"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// Factors is a positive definite Q as scalar·I + Bᵀ·diag(weights)·B. It gives the distances between
// items in the low-rank form without any d×d matrix of its own, and is immutable.
type Factors struct {
	scalar   float64
	weights  []float64
	rows     kernels.Matrix // B
	trace    float64
	cholesky bool
	dense    kernels.Matrix // Q itself, if B is its Cholesky factor
}

// CholeskyFactors returns those of Q = Rᵀ·R, given both triangles of Q and the Upper view R. It keeps them.
func CholeskyFactors(q, root kernels.Matrix) *Factors {
	d, _ := root.Dims()
	return &Factors{weights: slices.Repeat([]float64{1}, d), rows: root, trace: mats.Trace(q), cholesky: true, dense: q}
}

// LowRankFactors returns those of q.
func LowRankFactors(q *linalg.LowRank) *Factors {
	f := &Factors{trace: float64(q.SymmetricDim()) * meanEigenvalue(linalg.LowRanks{q}, 0)}
	f.scalar, f.weights, f.rows = factors(q)
	return f
}

// Expand returns the Q of LowRankFactors, with both triangles stored.
func (f *Factors) Expand(k *kernels.Workspace) *mat.SymDense {
	r, d := f.rows.Dims()
	dense, weighted := mat.NewSymDense(d, nil), mats.Zeros(r, d)
	q := kernels.ViewOfSym(dense)
	scaleRows(k, weighted, f.weights, f.rows)
	k.Mul(q.Upper(), 1, f.rows.T(), weighted, 0)
	mats.AddDiagonal(q, f.scalar)
	k.Mirror(q)
	return dense
}

// packedOrder is the largest order at which a gallery in the low-rank form may be expanded.
const packedOrder = 2048

// Suit reports whether a gallery of the items is measured from the factors. With a rank of r that takes
// 2·r²·d multiply-adds a pair. Packed triangles take d²/2, and r·d²/2 to expand each probe.
func (f *Factors) Suit(items linalg.Collection) bool {
	low, ok := items.(linalg.LowRanks)
	if !ok {
		return false
	}
	n, d, r := float64(len(low)), float64(low.Dim()), 0.0
	for _, item := range low {
		r += float64(item.Rank()) / n
	}
	return !f.cholesky || d > packedOrder || 4*r*r < d*(1+r/n)
}

// image is an item a·I + X with X = Uᵀ·S·U, and what its distances need of Q.
type image struct {
	item           *linalg.LowRank
	turned         kernels.Matrix // B·Uᵀ
	linear, square float64        // tr(Q·X) and tr(Q·X²)
	size           float64        // of the terms of square
	forms          []float64      // uₖᵀ·Q·uₖ
}

func (f *Factors) imageOf(k *kernels.Workspace, item *linalg.LowRank) image {
	_, s, u := factors(item)
	x := image{item: item, turned: mats.Zeros(len(f.weights), len(s)), forms: slices.Repeat([]float64{f.scalar}, len(s))}
	k.Mul(x.turned, 1, f.rows, u.T(), 0)
	for row, weight := range f.weights {
		for j, v := range x.turned.Row(row) {
			x.forms[j] += weight * v * v
		}
	}
	for j, form := range x.forms {
		x.linear += s[j] * form
		x.square += s[j] * s[j] * form
		x.size += s[j] * s[j] * max(form, f.scalar)
	}
	return x
}

func (f *Factors) imagesOf(ctx context.Context, w *linalg.Workspace, items linalg.LowRanks) ([]image, error) {
	images := make([]image, len(items))
	return images, w.Each(ctx, len(items), func(w *linalg.Workspace, i int) error {
		images[i] = f.imageOf(w.Kernels(), items[i])
		if a, _, _ := items[i].Parts(); math.IsNaN(0 * (images[i].size + a*a*f.trace)) {
			return &linalg.MatrixError{Index: -1, Err: linalg.ErrNotFinite}
		}
		return nil
	})
}

// sqDistance returns tr(Q·Δ²). With Δ = g·I + X − Y, its only term of both items is
// tr(Q·X·Y) = Σ sₚ·t_q·(uₚᵀ·v_q)·(uₚᵀ·Q·v_q).
func (f *Factors) sqDistance(w *linalg.Workspace, x, y image) (float64, error) {
	k := w.Kernels()
	a, s, u := factors(x.item)
	b, t, v := factors(y.item)
	var cross float64
	_ = withBuffer(func(buf *scratch.Stack[float64]) error {
		cosines, forms, weighted := borrow(buf, len(s), len(t)), borrow(buf, len(s), len(t)), y.turned
		k.Mul(cosines, 1, u, v.T(), 0)
		if !f.cholesky {
			weighted = borrow(buf, len(f.weights), len(t))
			scaleRows(k, weighted, f.weights, y.turned)
		}
		k.Copy(forms, cosines)
		k.Mul(forms, 1, x.turned.T(), weighted, f.scalar)
		for p, sp := range s {
			for q, tq := range t {
				cross += sp * tq * cosines.Row(p)[q] * forms.Row(p)[q]
			}
		}
		return nil
	})
	g := a - b
	sum := g*g*f.trace + 2*g*(x.linear-y.linear) + x.square + y.square - 2*cross
	if sum > cancellation*(g*g*f.trace+x.size+y.size) {
		return sum, nil
	}
	return f.closeSqDistance(w, x.item, y.item)
}

// closeSqDistance is for items whose terms cancel. It finds the eigenpairs of Δ itself.
func (f *Factors) closeSqDistance(w *linalg.Workspace, x, y *linalg.LowRank) (float64, error) {
	a, s, u := x.Parts()
	b, t, v := y.Parts()
	if a == b && slices.Equal(s, t) && (u == v || mat.Equal(u, v)) {
		return 0, nil
	}
	var both mat.Dense
	both.Stack(u, v)
	weights := slices.Concat(s, t)
	w.Kernels().Scale(weights[len(s):], -1, t)
	delta, err := w.Compress(a-b, weights, &both)
	if err != nil {
		return 0, err
	}
	g, values, _ := delta.Parts()
	sum, beyond := 0.0, f.trace
	for j, form := range f.imageOf(w.Kernels(), delta).forms {
		sum += (g + values[j]) * (g + values[j]) * max(form, 0)
		beyond -= form
	}
	if delta.Rank() < delta.SymmetricDim() {
		sum += g * g * max(beyond, 0)
	}
	return sum, nil
}

// PairSqDistances stores tr(Q·Δ²) of every listed pair in dst.
func (f *Factors) PairSqDistances(ctx context.Context, w *linalg.Workspace, dst []float64, items linalg.LowRanks, list []Pair) error {
	g := newGraph(len(items), list)
	images, err := f.imagesOf(ctx, w, linalg.Select(items, g.items))
	if err != nil {
		return linalg.Renumber(err, func(i int) int { return g.items[i] })
	}
	err = w.Each(ctx, len(list), func(w *linalg.Workspace, c int) (err error) {
		dst[c], err = f.sqDistance(w, images[g.pairs[c].I], images[g.pairs[c].J])
		return err
	})
	return linalg.Renumber(err, func(c int) int { return list[c].I })
}
