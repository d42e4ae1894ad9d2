package linalg

import (
	"math"

	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/kernels"
)

// binade returns the power of two p with p ≤ x < 2p, but at least the smallest
// normal number. Dividing by it is exact.
func binade(x float64) float64 {
	return math.Float64frombits(max(math.Float64bits(x)&(0x7ff<<52), 1<<52))
}

// tridiagonalize reduces A/scale to H_{n−3}···H₀·A·H₀···H_{n−3}, with diagonal d
// and off-diagonal e, and returns the reflectors in borrowed scratch: row k is
// the vector of H_k, as applyReflectors takes it.
//
// A step needs p = A·u for its reflector u and then updates A −= u·wᵀ + w·uᵀ.
// Only the first row of that update is needed to find the next reflector, so the
// rest is put off and fused with the next product: one pass over the triangle
// for each step.
func (w *Workspace) tridiagonalize(d, e []float64, src view, scale float64) view {
	s, n := w.set, len(d)
	padded := roundUp(n, s.Block)
	ld := strideFor(padded)
	a := w.floats.Take(padded * ld)
	for i := range n {
		row := a[i*ld:][:padded]
		clear(row[i-i%w.limits.reflectors : i])
		s.Scale(row[i:n], 1/scale, src.Row(i)[i:])
		clear(row[n:])
		for j := i &^ (s.Block - 1); j < i; j++ {
			row[j] = a[j*ld+i]
		}
	}
	clear(a[n*ld:])

	mark := w.mark()
	v, p := w.floats.Zeros(padded), w.floats.Zeros(padded) // the update put off is v·pᵀ + p·vᵀ
	cols, rows := w.floats.Take(padded), w.floats.Take(padded)
	for k := range n {
		u, start := a[k*ld:][:padded], k&^(s.Block-1)
		s.Axpy2(u[start:], -v[k], p[start:], -p[k], v[start:])
		d[k] = u[k]
		if k == n-1 {
			e[k] = 0
			break
		}
		var tau float64
		e[k], tau = micro.Reflector(u[k+1:n], s.Dot, s.Scale)
		clear(u[start : k+1])
		if tau == 0 {
			u[k+1] = 0
		}

		// Zeros in v, p and u keep the sweep from touching finished rows.
		head := v[k]
		v[k], p[k] = 0, 0
		start = (k + 1) &^ (s.Block - 1)
		clear(cols[start:])
		s.Sweep(padded, k+1, a, ld, v, p, u, cols, rows)
		v[k] = head

		// p = τ·A·u − ½τ²·(uᵀ·A·u)·u
		clear(rows[start : k+1])
		uau := s.AxpyDot(cols[start:], 1, rows[start:], u[start:])
		s.Axpy(cols[start:], -tau/2*uau, u[start:])
		s.Scale(p[start:], tau, cols[start:])
		clear(p[k&^(s.Block-1) : k+1])
		v = u
	}
	w.release(mark)
	return kernels.View(max(n-2, 0), n, ld, a)
}
