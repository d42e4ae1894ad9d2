package kernels

import (
	"math"

	"github.com/spdkit/spdkit/internal/micro"
)

// The Lane kernels with one lane: the plain algorithms for a small matrix.

func laneScaleGo(n int, a, scale []float64) {
	const exponent = 0x7ff << 52
	most := uint64(1 << 52)
	for i := range n {
		for _, x := range a[i*n:][i:n] {
			most = max(most, math.Float64bits(x)&exponent)
		}
	}
	if most == exponent {
		scale[0] = math.NaN()
		clear(a[:n*n])
		return
	}
	scale[0] = math.Float64frombits(most)
	for i := range n {
		row := a[i*n:][i:n]
		scaleGo(row, 1/scale[0], row)
	}
}

func laneReflectorGo(m int, x, beta, tau []float64) {
	beta[0], tau[0] = micro.Reflector(x[:m], dotGo, scaleGo)
}

func laneSimilarGo(m int, a []float64, ld int, u, tau, work []float64) {
	u, w, t := u[:m], work[:m], tau[0]
	for i := m - 1; i >= 0; i-- {
		row := a[i*ld:][i:m]
		w[i] = row[0]*u[i] + dotAxpyGo(w[i+1:], u[i], row[1:], u[i+1:])
	}
	axpyGo(w, -t/2*dotGo(w, u), u)
	scaleGo(w, t, w)
	for i := range m {
		axpy2Go(a[i*ld:][i:m], -u[i], w[i:], -w[i], u[i:])
	}
}

func laneReflectGo(m int, z []float64, ld int, u, tau []float64) {
	for i := range m {
		row := z[i*ld:][:m]
		axpyGo(row, -tau[0]*dotGo(row, u), u)
	}
}

func laneRowGo(n, k int, c, f, a []float64, as int, b []float64, bs int) {
	scaleGo(c[:n], f[0]*a[0], b)
	for p := 1; p < k; p++ {
		axpyGo(c[:n], f[p]*a[p*as], b[p*bs:])
	}
}

func negligible(e, d0, d1 float64) bool {
	return !(e*e > micro.SplitRelative*math.Abs(d0*d1)+micro.SplitFloor)
}

func laneRotateGo(all, vectors []float64, p, q, rp, rq int) (rotated bool) {
	for at := 0; at < len(all); at += 9 {
		a, z := all[at:][:9], vectors[at:][:9]
		e, half := a[3*p+q], (a[4*q]-a[4*p])/2
		if a[3*p+q] = 0; negligible(e, a[4*p], a[4*q]) {
			continue
		}
		h := math.Sqrt(half*half + e*e)
		u, sign := math.Abs(half)+h, math.Copysign(1, half)
		inverse := 1 / math.Sqrt(2*h*u)
		c, s := u*inverse, sign*e*inverse
		move := sign * 2 * h * s * s
		a[4*p], a[4*q], rotated = a[4*p]-move, a[4*q]+move, true
		a[rp], a[rq] = c*a[rp]-s*a[rq], s*a[rp]+c*a[rq]
		for j := range 3 {
			x, y := z[3*p+j], z[3*q+j]
			z[3*p+j], z[3*q+j] = c*x-s*y, s*x+c*y
		}
	}
	return rotated
}

// laneQLGo steps the topmost unreduced block until none is left.
func laneQLGo(n int, d, e, z []float64) {
	for top, sweeps := 0, micro.SweepsPerValue*n; top < n-1; {
		end := top
		for end < n-1 && !negligible(e[end], d[end], d[end+1]) {
			end++
		}
		if e[end] = 0; end == top {
			top++
			continue
		}
		if sweeps--; sweeps < 0 {
			return
		}
		qlStep(n, d, e, z, top, end)
	}
}

// qlStep chases the bulge of a Wilkinson shift from row end up to row top.
func qlStep(n int, d, e, z []float64, top, end int) {
	half, ee := (d[top+1]-d[top])/2, e[top]*e[top]
	shift := d[top] - ee/(half+math.Copysign(math.Sqrt(half*half+ee), half))
	s, c, p, g := 1.0, 1.0, 0.0, d[end]-shift
	for i := end - 1; i >= top; i-- {
		f, b := s*e[i], c*e[i]
		square := f*f + g*g
		r := math.Sqrt(square)
		if s, c = 0, 1; square > micro.TinySquare {
			s, c = f/r, g/r
		}
		e[i+1] = r
		h := d[i+1] - p
		t := (d[i]-h)*s + 2*c*b
		p = s * t
		d[i+1], g = h+p, c*t-b
		if len(z) > 0 {
			above, below := z[i*n:][:n], z[(i+1)*n:][:n]
			for j, x := range above {
				above[j], below[j] = c*x-s*below[j], s*x+c*below[j]
			}
		}
	}
	d[top] -= p
	e[top], e[end] = g, 0
}
