package linalg

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
)

// Gram sets element (i, j) of dst to tr(Aᵢ·Bⱼ). A nil b means a, at half the cost.
func (w *Workspace) Gram(ctx context.Context, dst *mat.Dense, a, b Collection) error {
	return w.frobenius(ctx, dst, a, b, false)
}

// SqDistances sets element (i, j) of dst to ‖Aᵢ − Bⱼ‖², in the Frobenius norm. A nil b
// means a, at half the cost. Near-equal matrices keep their relative accuracy,
// and equal ones give 0.
func (w *Workspace) SqDistances(ctx context.Context, dst *mat.Dense, a, b Collection) error {
	return w.frobenius(ctx, dst, a, b, true)
}

func (w *Workspace) frobenius(ctx context.Context, dst *mat.Dense, a, b Collection, distances bool) (err error) {
	p := pairing{a: a, b: b, same: b == nil, distances: distances}
	if p.same {
		p.b = a
	}
	need(a.Dim() == p.b.Dim())
	p.dst = denseResult(dst, a.Len(), p.b.Len())
	progress := w.Progress // told of the pairs, not of the packing
	if p.factorsAreCheaper() {
		err = w.Each(ctx, a.Len(), p.factoredRow)
	} else {
		w.Progress = nil
		defer func() { w.Progress = progress }()
		err = p.packed(ctx, w, progress)
	}
	if err != nil {
		return err
	}
	if p.same {
		w.Kernels().Mirror(p.dst)
	}
	var rows []int
	for i := range a.Len() {
		if math.IsNaN(w.set().MaxAbs(p.dst.Row(i))) {
			rows = append(rows, i)
		}
	}
	if rows != nil {
		return &MatrixError{Index: rows[0], Indices: rows, Err: ErrOverflow}
	}
	return nil
}

// pairing fills dst, or with same its upper triangle, from every pair of matrices.
type pairing struct {
	dst             view
	a, b            Collection
	same, distances bool
}

// factorsAreCheaper compares multiply-adds: r·r′·d for each pair of factors, with
// d²/2 for each packed pair and r·d²/2 for each expansion.
func (p *pairing) factorsAreCheaper() bool {
	a, okA := p.a.(LowRanks)
	b, okB := p.b.(LowRanks)
	if !okA || !okB {
		return false
	}
	ranks := func(c LowRanks) (sum float64) {
		for _, l := range c {
			sum += float64(8 * ceilDiv(l.Rank(), 8)) // as the tile kernel pays for it
		}
		return sum
	}
	ra, rb := ranks(a), ranks(b)
	return ra*rb < float64(a.Dim())/2*(float64(len(a))*float64(len(b))+ra+rb)
}

// packedElements bounds each of the two blocks of packed triangles: 256 MB.
const packedElements = 1 << 25

func (p *pairing) packed(ctx context.Context, w *Workspace, progress func(done, total int)) error {
	defer w.release(w.mark())
	na, nb, length := p.a.Len(), p.b.Len(), triangle(p.a.Dim())
	// The cap on rows keeps a block short enough to be cancelled promptly.
	step := min(max(1, packedElements/length), 2048)
	xs, ys := w.temp(min(step, na), length), view{}
	if !p.same || na > step {
		ys = w.temp(min(step, nb), length)
	}
	for i := 0; i < na; i += step {
		x := xs.Slice(0, min(step, na-i), 0, length)
		if err := w.pack(ctx, x, p.a, i); err != nil {
			return err
		}
		for j := 0; j < nb; j += step {
			y, diagonal := x, p.same && j == i
			if p.same && j < i {
				continue
			} else if !diagonal {
				y = ys.Slice(0, min(step, nb-j), 0, length)
				if err := w.pack(ctx, y, p.b, j); err != nil {
					return err
				}
			}
			switch block := p.dst.Slice(i, i+order(x), j, j+order(y)); {
			case p.distances:
				w.Kernels().SqDistances(block, x, y)
			case diagonal:
				w.Kernels().SymRankK(block, 1, x, 0)
			default:
				w.Kernels().Mul(block, 1, x, y.T(), 0)
			}
		}
		if progress != nil {
			progress(i+order(x), na)
		}
	}
	return nil
}

// factoredRow fills row i from the factors. For A = a·I + X and B = b·I + Y,
// tr(X·Y) = Σ sₚ·t_q·(uₚᵀ·v_q)², and the rest follows from the weights.
func (p *pairing) factoredRow(w *Workspace, i int) error {
	x, d, row := p.a.(LowRanks)[i], float64(p.a.Dim()), p.dst.Row(i)
	trX, xx := sum(x.weights), w.set().Dot(x.weights, x.weights)
	for j, y := range p.b.(LowRanks) {
		if p.same && j < i {
			continue
		}
		trY, xy := sum(y.weights), w.crossTrace(x, y)
		if !p.distances {
			row[j] = d*x.scalar*y.scalar + x.scalar*trY + y.scalar*trX + xy
			continue
		}
		gap := x.scalar - y.scalar
		size := d*gap*gap + xx + w.set().Dot(y.weights, y.weights)
		if row[j] = size + 2*gap*(trX-trY) - 2*xy; row[j] < 1e-4*size {
			row[j] = w.jointSqDist(x, y) // too many digits cancelled
		}
	}
	return nil
}

func (w *Workspace) crossTrace(x, y *LowRank) (trace float64) {
	defer w.release(w.mark())
	cosines := w.temp(x.Rank(), y.Rank())
	w.Kernels().Mul(cosines, 1, kernels.ViewOf(x.basis), kernels.ViewOf(y.basis).T(), 0)
	for p, s := range x.weights {
		var inner float64
		for q, c := range cosines.Row(p) {
			inner += y.weights[q] * c * c
		}
		trace += s * inner
	}
	return trace
}

// jointSqDist subtracts y from x before squaring. With the rows of both bases written as Rᵀ·Qᵀ, the
// low-rank parts differ by Q·R·diag(s, −t)·Rᵀ·Qᵀ, so outside the span of Q only the scalars differ.
func (w *Workspace) jointSqDist(x, y *LowRank) float64 {
	d, gap := x.SymmetricDim(), x.scalar-y.scalar
	if slices.Equal(x.weights, y.weights) && mat.Equal(x.basis, y.basis) {
		return float64(d) * gap * gap
	}
	defer w.release(w.mark())
	rx, both := x.Rank(), x.Rank()+y.Rank()
	k := min(both, d)
	bases, weights, r, difference := w.temp(both, d), w.floats(both), w.temp(k, both), w.temp(k, k)
	w.Kernels().Copy(bases.Slice(0, rx, 0, d), kernels.ViewOf(x.basis))
	w.Kernels().Copy(bases.Slice(rx, both, 0, d), kernels.ViewOf(y.basis))
	copy(weights, x.weights)
	w.set().Scale(weights[rx:], -1, y.weights)
	if w.core().QR(view{}, r, bases.T()) != nil {
		return math.NaN()
	}
	coordinates := w.temp(both, k)
	w.Kernels().Copy(coordinates, r.T())
	w.core().Compose(difference, weights, coordinates)
	square := float64(d-k) * gap * gap
	for i := range k {
		row := difference.Row(i)[i:]
		square += (row[0]+gap)*(row[0]+gap) + 2*w.set().Dot(row[1:], row[1:])
	}
	return square
}

func sum(x []float64) (total float64) {
	for _, v := range x {
		total += v
	}
	return total
}
