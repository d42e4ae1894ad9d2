package kernels

import (
	"math"

	"github.com/spdkit/spdkit/internal/micro"
)

// The Lane kernels with one lane: the plain algorithms for a small matrix.

func laneScaleGo(n int, a, scale, diagonal []float64) {
	const exponent = 0x7ff << 52
	most := uint64(1 << 52)
	for i := range n {
		diagonal[i] = a[i*n+i]
		for _, x := range a[i*n:][i:n] {
			most = max(most, math.Float64bits(x)&exponent)
		}
	}
	if most == exponent {
		scale[0] = math.NaN()
		for i := range n {
			clear(a[i*n:][:i+1])
		}
		return
	}
	scale[0] = math.Float64frombits(most)
	inverse := 1 / scale[0]
	for i := range n {
		for j := i; j < n; j++ {
			a[j*n+i] = inverse * a[i*n+j]
		}
	}
}

func laneMirrorGo(n, side int, a, factor, shift []float64) {
	for i := range n {
		for j := range i {
			x := a[i*n+j]
			if side == micro.Upper {
				x = a[j*n+i]
			}
			a[i*n+j], a[j*n+i] = factor[0]*x, factor[0]*x
		}
		a[i*n+i] = factor[0]*a[i*n+i] + shift[0]
	}
}

func laneReduceGo(n int, a, d, e, tau, work, _ []float64) {
	e[n-1] = 0
	for i := n - 1; i > 0; i-- {
		u := a[i*n:][:i]
		flushGo(u, 1, u)
		d[i], e[i-1], tau[i], a[i*n+i] = a[i*n+i], u[i-1], 0, 0
		if square := dotGo(u[:i-1], u); square > micro.TinySquare {
			length := math.Copysign(math.Sqrt(square+u[i-1]*u[i-1]), u[i-1])
			u[i-1] += length
			e[i-1], tau[i] = -length, 1/(length*u[i-1])
			similar(a, n, u, tau[i], work[:i])
		}
	}
	d[0] = a[0]
}

// similar sets A = H·A·H on a lower triangle: with p = τ·A·u and w = p − ½τ·(pᵀu)·u,
// A −= u·wᵀ + w·uᵀ.
func similar(a []float64, ld int, u []float64, tau float64, w []float64) {
	for i, ui := range u {
		row := a[i*ld:][:i+1]
		w[i] = row[i]*ui + dotAxpyGo(w[:i], ui, row, u)
	}
	axpyGo(w, -tau/2*dotGo(w, u), u)
	flushGo(w, tau, w)
	for i, ui := range u {
		axpy2Go(a[i*ld:][:i+1], -ui, w, -w[i], u)
	}
}

func laneRestoreGo(n int, z, a, tau, work, _ []float64) {
	for i := 2; i < n; i++ {
		reflectLower(n, z, a[i*n:][:i], tau[i], work)
	}
}

func laneTurnGo(n int, z, a, tau, work, _ []float64) {
	for i := n - 1; i >= 2; i-- {
		reflectLower(n, z, a[i*n:][:i], tau[i], work)
	}
}

// reflectLower is similar for a u that is shorter than the n rows of z.
func reflectLower(n int, z, u []float64, tau float64, work []float64) {
	similar(z, n, u, tau, work[:len(u)])
	for r := len(u); r < n; r++ {
		row := z[r*n:][:len(u)]
		axpyGo(row, flushed(-tau*dotGo(row, u)), u)
	}
}

func laneReflectGo(m int, z []float64, ld int, u, tau []float64) {
	for i := range m {
		row := z[i*ld:][:m]
		axpyGo(row, -tau[0]*dotGo(row, u), u)
	}
}

func negligible(e, d0, d1 float64) bool {
	return !(e*e > micro.SplitRelative*math.Abs(d0*d1)+micro.SplitFloor)
}

func laneEigen2Go(a, d, z []float64) {
	d[0], d[1], z[0], z[1], z[2], z[3] = a[0], a[3], 1, 0, 0, 1
	laneQLGo(2, d, []float64{a[2], 0}, z)
}

// laneEigen3Go takes cyclic Jacobi rotations, which converge in about three sweeps.
func laneEigen3Go(a, d, z []float64) {
	on, off := [3]float64{a[0], a[4], a[8]}, [3]float64{a[7], a[6], a[3]} // offᵣ is not in row r
	v := [9]float64{0: 1, 4: 1, 8: 1}
	for p, q, r, idle := 0, 1, 2, 0; idle < 3; p, q, r = q, r, p {
		e, half := off[r], (on[q]-on[p])/2
		if off[r], idle = 0, idle+1; negligible(e, on[p], on[q]) {
			continue
		}
		h := math.Sqrt(half*half + e*e)
		u, sign := math.Abs(half)+h, math.Copysign(1, half)
		inverse := 1 / math.Sqrt(2*h*u)
		c, s := u*inverse, sign*e*inverse
		move := sign * 2 * h * s * s
		on[p], on[q], idle = on[p]-move, on[q]+move, 1
		off[q], off[p] = c*off[q]-s*off[p], s*off[q]+c*off[p]
		for j := range 3 {
			x, y := v[3*p+j], v[3*q+j]
			v[3*p+j], v[3*q+j] = c*x-s*y, s*x+c*y
		}
	}
	copy(d, on[:])
	copy(z, v[:])
}

func laneCompose3Go(a, d, z []float64) {
	for i := range 3 {
		for j := range i + 1 {
			a[3*i+j] = d[0]*z[i]*z[j] + d[1]*z[3+i]*z[3+j] + d[2]*z[6+i]*z[6+j]
			a[3*j+i] = a[3*i+j]
		}
	}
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

// laneJacobiGo takes the pairs in the order of the assembly.
func laneJacobiGo(n int, g, live, _ []float64, floor float64) {
	var cosines, tangents float64 // the largest squares
	for sum := 1; sum < 2*n-2 && live[0] != 0; sum++ {
		for p := max(0, sum-n+1); 2*p < sum; p++ {
			x, y := g[p*n:][:n], g[(sum-p)*n:][:n]
			a, b, inner := dotGo(x, x), dotGo(y, y), dotGo(x, y)
			if inner == 0 || !(min(a, b) > floor) {
				continue
			}
			half := (b - a) / 2
			t := inner / (half + math.Copysign(math.Hypot(half, inner), half))
			c := 1 / math.Sqrt(1+t*t)
			mixGo(y, x, c, -c*t, c*t, c)
			cosines, tangents = max(cosines, inner/a*(inner/b)), max(tangents, t*t)
		}
	}
	live[0] = 0
	if cosines*max(cosines, tangents) > micro.SettledSquare {
		live[0] = 1
	}
}
