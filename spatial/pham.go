package spatial

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// diagonalise returns the rows B that make all B·C·Bᵀ as diagonal as they can be, and replaces the
// positive definite matrices by those. This is Pham's method (2001), which lowers
// Σ log(det diag C/det C) by one transformation of two rows at a time. It stops as pyRiemann does.
func diagonalise(ctx context.Context, k *kernels.Workspace, c *linalg.Batch) (*mat.Dense, error) {
	const sweeps, tolerance = 20, 1e-6
	n, d, all := float64(c.Len()), c.Dim(), c.Data()
	b, spare := mats.Eye(d, d), make([]float64, d)
	mix := func(x, y []float64, p, q float64) { // (x, y) ← (x − p·y, y − q·x)
		copy(spare, x)
		k.AddScaled(x, -p, y)
		k.AddScaled(y, -q, spare)
	}
	for range sweeps {
		gain := 0.0
		for i := range d {
			for j := range i {
				// The step h solves [ωᵢ 1; 1 ωⱼ]·h = 2·g, in the frame where the two ω are equal.
				var gi, gj, wi, wj float64
				for m := range slices.Chunk(all, d*d) {
					ii, ij, jj := m[i*d+i], m[i*d+j], m[j*d+j]
					gi, gj, wi, wj = gi+ij/ii/n, gj+ij/jj/n, wi+jj/ii/n, wj+ii/jj/n
				}
				omega, ratio := math.Sqrt(wi*wj), math.Sqrt(wj/wi)
				sum, difference := (ratio*gi+gj)/(omega+1), (ratio*gi-gj)/max(omega-1, 1e-9)
				hi, hj := sum+difference, (sum-difference)/ratio
				gain += n * (gi*hi + gj*hj) / 2
				scale := 1 + math.Sqrt(max(0, 1-hi*hj))
				p, q := hi/scale, hj/scale
				mix(b.RawRowView(i), b.RawRowView(j), p, q)
				for m := range slices.Chunk(all, d*d) {
					x, y := m[i*d:][:d], m[j*d:][:d]
					mix(x, y, p, q)
					x[i], x[j], y[j] = x[i]-p*x[j], x[j]-q*x[i], y[j]-q*y[i]
					y[i] = x[j]
					for r := range d {
						m[r*d+i], m[r*d+j] = x[r], y[r]
					}
				}
			}
		}
		if err := ctx.Err(); err != nil || gain < tolerance*float64(d*(d-1)) {
			return b, err
		}
	}
	return b, nil
}
