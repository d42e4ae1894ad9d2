package linalg

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/spdkit/spdkit/internal/argument"
)

// CheckEntries is the check of [NewBatch], on all the workers. Its tolerance of asymmetry follows the
// batch's precision: (d + 64)·2⁻¹⁷ for Float32, which admits products that were computed in it.
// It also reports whether all the matrices are symmetric to the last bit.
func (w *Workspace) CheckEntries(ctx context.Context, b *Batch) (exact bool, err error) {
	var uneven atomic.Bool
	step := ceilDiv(1<<15, b.d*b.d)
	err = w.Each(ctx, ceilDiv(b.n, step), func(w *Workspace, piece int) error {
		defer w.release(w.mark())
		first := piece * step
		gaps := w.floats(min(step, b.n-first))
		w.set().Skew(gaps, b.data[first*b.d*b.d:], b.d)
		if w.set().MaxAbs(gaps) == 0 {
			return nil
		}
		uneven.Store(true)
		for k, gap := range gaps {
			if !negligible(gap, b.item(first+k), b.d) && b.checkEntries(first+k, first+k+1) != nil {
				return ErrNotSymmetric
			}
		}
		return nil
	})
	if err == ErrNotSymmetric {
		err = b.checkEntries(0, b.n) // which lists them all, with the cause
	}
	return err == nil && !uneven.Load(), err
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

// negligible reports whether all the asymmetry of a matrix is under 10⁻⁷ of each entry on its diagonal,
// which is enough for NewBatch.
func negligible(gap float64, a []float64, d int) bool {
	for at := 0; at < len(a); at += d + 1 {
		if !(gap < 1e-7*math.Abs(a[at])) {
			return false
		}
	}
	return true
}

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
				w.Kernels().Copy(square(d, turned), square(d, from).T())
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
