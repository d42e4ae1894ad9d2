// Package pairsum does the arithmetic of a learned log-Euclidean metric. With
// Δ = Tᵢ − Tⱼ for symmetric matrices T, it computes the distances tr(Q·Δ²) and
// their adjoint, the scatter Σ w·Δ², on dense or on low-rank matrices.
package pairsum

import (
	"context"
	"math"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

const (
	// cancellation is the share of its terms under which a distance taken from
	// inner products has lost too many digits, and is taken from Δ itself.
	cancellation = 1e-6
	// sameness is the share of ‖Tᵢ‖² + ‖Tⱼ‖² under which ‖Δ‖² is the rounding
	// error of the logarithms.
	sameness = 1e-22
	// roomy is the memory, in numbers, from which the smaller route is
	// preferred to the quicker one: 2 GB.
	roomy = 1 << 28
)

// Pair is the indices of two items.
type Pair struct{ I, J int }

// Operator is the linear map from a symmetric Q to tr(Q·Δ²) over a list of pairs.
// It is for one goroutine, and uses all the workers of its workspace.
type Operator struct {
	w       *linalg.Workspace
	items   linalg.Collection
	list    []Pair
	route   route
	plain   []float64 // ‖Δ‖²
	sizes   []float64 // of the terms that made those
	close   []int     // the pairs that the route cannot resolve
	equal   []int     // the pairs whose Δ is rounding error
	weights []float64
	direct  *difference
}

// route computes both maps from inner products of items.
type route interface {
	// plain stores ‖Δ‖² of each pair, and the size of the terms that made it.
	plain(ctx context.Context, dst, sizes []float64) error
	sqDists(ctx context.Context, dst []float64, q kernels.Matrix) error
	scatter(ctx context.Context, dst kernels.Matrix, weights []float64) error
}

// New prepares the operator for the listed pairs of items, and keeps both.
func New(ctx context.Context, w *linalg.Workspace, items linalg.Collection, list []Pair) (*Operator, error) {
	g := newGraph(items.Len(), list)
	low, ok := items.(linalg.LowRanks)
	return newOperator(ctx, w, items, list, g, ok && factorsAreBetter(low, g))
}

func newOperator(ctx context.Context, w *linalg.Workspace, items linalg.Collection, list []Pair, g *graph, factored bool) (*Operator, error) {
	m := len(list)
	o := &Operator{w: w, items: items, list: list, plain: make([]float64, m), weights: make([]float64, m), direct: newDifference(w), sizes: make([]float64, m)}
	norms := make([]float64, items.Len())
	for _, i := range g.items {
		if norms[i] = sqNorm(w.Kernels(), items, i); math.IsNaN(norms[i] * 0) {
			return nil, &linalg.MatrixError{Index: i, Indices: []int{i}, Err: linalg.ErrNotFinite}
		}
	}
	var err error
	if factored {
		o.route = newFactored(w, items.(linalg.LowRanks), g)
	} else if o.route, err = newDense(ctx, w, items, g); err != nil {
		return nil, err
	}
	if err := o.route.plain(ctx, o.plain, o.sizes); err != nil {
		return nil, err
	}
	for c, p := range list {
		norm := norms[p.I] + norms[p.J]
		if o.plain[c] > max(cancellation*o.sizes[c], cancellation*cancellation*norm) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if o.plain[c] = o.direct.set(items, p.I, items, p.J).sqNorm(); o.plain[c] > sameness*norm {
			o.close = append(o.close, c)
		} else {
			o.plain[c], o.equal = 0, append(o.equal, c)
		}
	}
	return o, nil
}

// factorsAreBetter compares the multiply-adds of one distance pass and one scatter
// on each route, and their memory.
func factorsAreBetter(items linalg.LowRanks, g *graph) bool {
	d, n := float64(items.Dim()), float64(len(g.items))
	var ranks, crossed float64
	for _, i := range g.items {
		ranks += float64(items[i].Rank())
	}
	for _, p := range g.pairs {
		crossed += float64(items[g.items[p.I]].Rank()) * float64(roundUp(items[g.items[p.J]].Rank(), 8))
	}
	if max(crossed, n*d*d) > roomy {
		return crossed < n*d*d
	}
	mixing := min(n*n, 2*streamCost*float64(len(g.pairs)))
	return 2*ranks*d+2*crossed < n*d*d+1.5*mixing*d
}

// Dim returns the order of the matrices.
func (o *Operator) Dim() int { return o.items.Dim() }

// Plain returns ‖Δ‖² of every pair, which must not be modified. It is exactly 0
// for items that are equal but for rounding, and both maps take their Δ as 0.
func (o *Operator) Plain() []float64 { return o.plain }

// SqDistances stores tr(Q·Δ²) of every pair in dst. Both triangles of q must be set;
// it need not be positive definite.
func (o *Operator) SqDistances(ctx context.Context, dst []float64, q kernels.Matrix) error {
	if err := o.route.sqDists(ctx, dst, q); err != nil {
		return err
	}
	for _, c := range o.equal {
		dst[c] = 0
	}
	for _, c := range o.close {
		if err := ctx.Err(); err != nil {
			return err
		}
		dst[c] = o.direct.set(o.items, o.list[c].I, o.items, o.list[c].J).sqDist(q)
	}
	return nil
}

// Refine recomputes those distances from SqDistances that a positive definite but
// ill-conditioned q has made small beside their terms.
func (o *Operator) Refine(ctx context.Context, dist []float64, q kernels.Matrix) error {
	var largest float64
	for i := range o.Dim() {
		largest = max(largest, q.Row(i)[i])
	}
	for c, p := range o.list {
		if o.plain[c] > 0 && !(dist[c] > cancellation*largest*o.sizes[c]) {
			if err := ctx.Err(); err != nil {
				return err
			}
			dist[c] = max(0, o.direct.set(o.items, p.I, o.items, p.J).sqDist(q))
		}
	}
	return nil
}

// Scatter sets both triangles of dst to Σ w·Δ² over the pairs.
func (o *Operator) Scatter(ctx context.Context, dst kernels.Matrix, weights []float64) error {
	copy(o.weights, weights)
	for _, special := range [][]int{o.equal, o.close} {
		for _, c := range special {
			o.weights[c] = 0
		}
	}
	if err := o.route.scatter(ctx, dst, o.weights); err != nil {
		return err
	}
	for _, c := range o.close {
		if err := ctx.Err(); err != nil {
			return err
		}
		if weights[c] != 0 {
			o.direct.set(o.items, o.list[c].I, o.items, o.list[c].J).addSquare(dst, weights[c])
		}
	}
	o.w.Kernels().Mirror(dst)
	return nil
}
