package linalg

import (
	"context"
	"math"

	"github.com/spdkit/spdkit/internal/micro"
)

// UncheckedBatch is for the C interface. It is [NewBatch] without the check.
func UncheckedBatch(_ micro.Access, n, d int, data []float64) *Batch {
	need(n >= 0 && d > 0 && len(data) == n*d*d)
	return &Batch{n: n, d: d, data: data}
}

// CheckBatch is for the C interface, which checks at every call. It is the check of [NewBatch],
// on all the workers and their kernels.
func (w *Workspace) CheckBatch(ctx context.Context, _ micro.Access, b *Batch) error {
	w.ready()
	step := ceilDiv(1<<15, b.d*b.d)
	err := w.Each(ctx, ceilDiv(b.n, step), func(w *Workspace, piece int) (err error) {
		if part := b.Slice(piece*step, min(b.n, (piece+1)*step)); !w.plainlySymmetric(part) {
			_, err = NewBatch(part.n, b.d, part.data)
		}
		return err
	})
	if _, ok := err.(*MatrixError); ok {
		_, err = NewBatch(b.n, b.d, b.data) // which lists them all
	}
	return err
}

// plainlySymmetric reports whether every matrix has ‖A − Aᵀ‖² < 10⁻¹⁴·min aᵢᵢ², which is enough for
// NewBatch. A NaN or infinite entry makes that norm NaN or infinite.
func (w *Workspace) plainlySymmetric(b *Batch) bool {
	if b.d < 8 {
		return b.d > 1 && symmetricEntries(b.data, b.d)
	}
	defer w.release(w.mark())
	turned := w.floats.Take(b.d * b.d)
	for i := range b.n {
		w.k.Copy(matrix(b.d, b.d, b.d, turned), b.view(i).T())
		a := b.item(i)
		gap := w.k.SqDistance(a, turned)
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
