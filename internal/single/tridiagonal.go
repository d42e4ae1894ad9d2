package single

import (
	"math"

	"github.com/spdkit/spdkit/internal/micro"
)

// Binade returns the power of two p with p ≤ x < 2p, but at least the smallest
// normal number. Dividing by it is exact.
func Binade(x float64) float64 {
	return math.Float64frombits(max(math.Float64bits(x)&(0x7ff<<52), 1<<52))
}

// reduced is A = scale·Q·T·Qᵀ, in borrowed scratch, for a T with entries up to about 1.
type reduced struct {
	n, width int       // the order, and the off-diagonals of T
	scale    float64   // NaN, with nothing else set, if A is not finite
	d, e     []float64 // T, if its width is 1; …
	band     []float64 // … or its rows from the diagonal on
	v        view      // Q = H₀·H₁···: the vectors, over the last columns, as applyReflectors takes them
}

// reduceFor reduces A for a job that needs no eigenvectors: to a band, if it is large.
func (w *Workspace) reduceFor(a view) reduced { return w.reduce(a, order(a) >= w.limits.BandFrom) }

// reduceForSum is reduceFor where Q is then applied to a sum of shifted inverses. That is
// cheaper for a tridiagonal matrix, so the band takes over only at one and a half times the order.
func (w *Workspace) reduceForSum(a view) reduced {
	return w.reduce(a, 2*order(a) >= 3*w.limits.BandFrom)
}

// reduce first scales A to a norm near 1, so that no later step needs to guard against overflow.
func (w *Workspace) reduce(a view, toBand bool) reduced {
	switch most := w.Largest(a, true); {
	case math.IsNaN(most):
		return reduced{scale: most}
	case toBand && order(a) > w.set.Band+1:
		return w.reduceToBand(a, Binade(most))
	default:
		return w.tridiagonalize(a, Binade(most))
	}
}

// tridiagonalize takes a reflector u for each row. A step needs p = A·u, and then subtracts
// u·wᵀ + w·uᵀ. Only the next row of that update is needed at once, so the rest is put off:
// for a panel of steps and one product while the matrix is large, and then for one step, to
// share a pass with the next A·u.
func (w *Workspace) tridiagonalize(src view, scale float64) reduced {
	s, n := w.set, order(src)
	d, e := w.floats.Take(n), w.floats.Take(n)
	padded := roundUp(n, s.Block)
	ld := StrideFor(padded)
	a := w.floats.Take(padded * ld)
	for i := range n {
		s.Flush(a[i*ld:][i:n], 1/scale, src.Row(i)[i:])
		clear(a[i*ld:][n:padded])
	}
	clear(a[n*ld:])

	defer w.Release(w.Mark())
	t := &w.sweeping
	t.start(w, a, padded, ld)
	t.mirrorBlocks(0)
	// The updates put off are the pairs of rows (i, depth + i) of pending, which repeats its top
	// half at the bottom, so that they are one product.
	depth, waiting := s.Band, 0
	pending := w.floats.Zeros(3 * depth * ld)
	pair := func(i int) (v, p []float64) { return pending[i*ld:][:padded], pending[(depth+i)*ld:][:padded] }
	for k := range n {
		u, start := a[k*ld:][:padded], k&^(s.Block-1)
		for i := range waiting {
			v, p := pair(i)
			s.Axpy2(u[start:], -v[k], p[start:], -p[k], v[start:])
			v[k], p[k] = 0, 0 // which keeps a sweep from touching finished rows
		}
		if d[k], e[k] = u[k], 0; k == n-1 {
			break
		}
		var tau float64
		e[k], tau = micro.Reflector(u[k+1:n], s.Dot, s.Flush)
		clear(u[k-k%w.limits.Reflectors : k+1])
		if tau == 0 {
			u[k+1] = 0
		}

		next, inPanel := (k+1)&^(s.Block-1), n-k/depth*depth > w.limits.PanelsFrom
		var product []float64
		var form float64 // uᵀ·A·u
		if inPanel || waiting == 0 {
			product, _ = t.sweep(w, k+1, nil, nil, u)
			for i := range waiting {
				v, p := pair(i)
				s.Axpy2(product, -s.Dot(p[next:], u[next:]), v[next:], -s.Dot(v[next:], u[next:]), p[next:])
			}
			form = s.Dot(product, u[next:])
		} else {
			v, p := pair(0)
			product, form = t.sweep(w, k+1, v, p, u)
			waiting = 0
		}
		// w = τ·A·u − ½τ²·(uᵀ·A·u)·u
		v, p := pair(waiting)
		s.Axpy(product, -tau/2*form, u[next:])
		s.Flush(p[next:], tau, product)
		clear(p[start : k+1])
		copy(v[start:], u[start:])
		if waiting++; waiting == depth {
			pairs, rest := matrix(3*depth, padded, ld, pending), matrix(n, n, ld, a).Slice(k+1, n, k+1, n)
			w.k.Copy(pairs.Slice(2*depth, 3*depth, k+1, n), pairs.Slice(0, depth, k+1, n))
			w.k.Mul(rest.Upper(), -1, pairs.Slice(0, 2*depth, k+1, n).T(), pairs.Slice(depth, 3*depth, k+1, n), 1)
			t.mirrorBlocks(k + 1)
			waiting = 0
		}
	}
	return reduced{n: n, width: 1, scale: scale, d: d, e: e, v: matrix(max(n-2, 0), n, ld, a)}
}
