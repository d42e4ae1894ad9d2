package linalg

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/spdkit/spdkit/internal/argument"
)

// CheckEntries is the check of [NewBatch], on all the workers. Its tolerance of asymmetry follows the
// batch's precision: (d + 64)·2⁻¹⁷ for Float32, which admits products that were computed in it.
func (w *Workspace) CheckEntries(ctx context.Context, b *Batch) error {
	step := ceilDiv(1<<15, b.d*b.d)
	err := w.Each(ctx, ceilDiv(b.n, step), func(w *Workspace, piece int) error {
		lo, hi := piece*step, min(b.n, (piece+1)*step)
		if w.plainlySymmetric(b.Slice(lo, hi)) {
			return nil
		}
		return b.checkEntries(lo, hi)
	})
	if _, ok := err.(*MatrixError); ok {
		return b.checkEntries(0, b.n) // which lists them all
	}
	return err
}

// checkEntries lists those of the matrices lo to hi−1 that are not finite and symmetric.
func (b *Batch) checkEntries(lo, hi int) error {
	var bad *MatrixError
	for i, d := lo, b.d; i < hi; i++ {
		a := b.item(i)
		finite, exact := inspect(a, d)
		if finite && exact {
			continue
		}
		var p, q int
		if finite {
			var found bool
			if p, q, found = argument.Asymmetry(a, d, 64>>b.precision); !found {
				continue
			}
		}
		if bad == nil && finite {
			detail := fmt.Sprintf("entry (%d, %d) is %g and entry (%d, %d) is %g", p, q, a[p*d+q], q, p, a[q*d+p])
			bad = &MatrixError{Index: i, Err: ErrNotSymmetric, Detail: detail}
		} else if bad == nil {
			at := slices.IndexFunc(a, func(x float64) bool { return math.IsNaN(0 * x) })
			bad = &MatrixError{Index: i, Err: ErrNotFinite, Detail: fmt.Sprintf("entry (%d, %d) is %g", at/d, at%d, a[at])}
		}
		bad.Indices = append(bad.Indices, i)
	}
	if bad != nil {
		return bad
	}
	return nil
}

// inspect reports whether a d×d matrix is finite, and exactly symmetric.
func inspect(a []float64, d int) (finite, exact bool) {
	// Without their sign, floats order as their bits do, with Inf and NaN on top.
	var most, gap uint64
	for i := range d {
		for j := i; j < d; j++ {
			x, y := math.Float64bits(a[i*d+j]), math.Float64bits(a[j*d+i])
			most, gap = max(most, x<<1, y<<1), gap|(x^y)
		}
	}
	return most < 0x7ff<<53, gap == 0
}

// plainlySymmetric reports whether every matrix has ‖A − Aᵀ‖² < 10⁻¹⁴·min aᵢᵢ², which is enough for
// NewBatch. A NaN or infinite entry makes that norm NaN or infinite.
func (w *Workspace) plainlySymmetric(b *Batch) bool {
	if b.d < 8 {
		return b.d > 1 && symmetricEntries(b.data, b.d)
	}
	defer w.release(w.mark())
	turned := w.floats(b.d * b.d)
	for i := range b.n {
		w.Kernels().Copy(square(b.d, turned), b.view(i).T())
		a := b.item(i)
		gap := w.Kernels().SqDistance(a, turned)
		for at := 0; at < len(a); at += b.d + 1 {
			if !negligible(gap, a[at]*a[at]) {
				return false
			}
		}
	}
	return true
}

// symmetricEntries is plainlySymmetric for small matrices, one entry of all of them at a time.
func symmetricEntries(data []float64, d int) bool {
	for p := range d {
		for q := range p {
			pp, pq, qp, qq := data[p*d+p:], data[p*d+q:], data[q*d+p:], data[q*d+q:]
			pq, qp, qq = pq[:len(pp)], qp[:len(pp)], qq[:len(pp)]
			for at := uint(0); at < uint(len(pp)); at += uint(d * d) {
				if gap := pq[at] - qp[at]; !negligible(gap*gap, math.Abs(pp[at]*qq[at])) {
					return false
				}
			}
		}
	}
	return true
}

func negligible(gap, size float64) bool { return gap < 1e-14*size && size > 1e-280 && size < 1e280 }

// Symmetrize sets each matrix of dst to (A + Aᵀ)/2, for the same matrix of a, which need not be symmetric.
// dst may be a, and keeps a's precision. It returns only ctx.Err().
func (w *Workspace) Symmetrize(ctx context.Context, dst, a *Batch) error {
	need(dst.n == a.n && dst.d == a.d)
	dst.overwrite(a).precision, dst.logged = a.precision, false
	d, step := a.d, ceilDiv(1<<15, a.d*a.d)
	return w.Each(ctx, ceilDiv(a.n, step), func(w *Workspace, piece int) error {
		defer w.release(w.mark())
		turned := w.floats(d * d)
		for k := piece * step; k < min(a.n, (piece+1)*step); k++ {
			from, to := a.item(k), dst.item(k)
			if d >= 8 {
				w.Kernels().Copy(square(d, turned), a.view(k).T())
				w.set().Combine(to, 0.5, from, 0.5, turned)
				continue
			}
			for i := range d {
				for j := range i + 1 {
					mean := from[i*d+j]/2 + from[j*d+i]/2
					to[i*d+j], to[j*d+i] = mean, mean
				}
			}
		}
		return nil
	})
}
