package kernels

import (
	"math"

	"github.com/spdkit/spdkit/internal/micro"
)

// The kernels that sum shifted inverses.

func pivotsGo(n int, d, e, s, w, l, g, on, beside []float64) {
	count := len(s)
	clear(g[:count])
	for i := range n {
		for p, pole := range s {
			at := i*count + p
			g[at] = 1 / (d[i] + pole - g[at])
			l[at] = -e[i] * g[at]
			g[at+count] = -e[i] * l[at]
		}
	}
	for i := n - 1; i >= 0; i-- {
		on[i], beside[i] = 0, 0
		for p, weight := range w[:count] {
			at := i*count + p
			right := l[at] * g[at+count]
			g[at] = weight*g[at] + right*l[at]
			on[i] += g[at]
			beside[i] += right
		}
	}
}

func chainGo(rows int, x, l, out, by, sums []float64, step int) {
	for i := rows - 1; i >= 0; i-- {
		row, ratios := out[i*len(x):][:len(x)], l[i*len(x):][:len(x)]
		for p, v := range x {
			row[p] = flushed(v * ratios[p])
		}
		sums[i*step], x = dotGo(row, by), row
	}
}

func climbGo(rows int, l, g, sum []float64) {
	for i := rows - 1; i >= 0; i-- {
		row := g[i*goBand:][:goBand]
		clear(row)
		for k := 0; k < goBand; k += 2 {
			axpy2Go(row, l[i*goBand+k], g[(i+1+k)*goBand:], l[i*goBand+k+1], g[(i+2+k)*goBand:])
		}
		flushGo(row, 1, row)
		axpyGo(sum[i*goBand:][:goBand], 1, row)
	}
}

func laneBoundsGo(n int, d, e, r, scale, lo, y []float64) {
	most, before := 1.0, 0.0
	for i := range n {
		most, before = max(most, before+math.Abs(e[i])+d[i]), math.Abs(e[i])
	}
	unit := math.Float64frombits(math.Float64bits(most*math.Sqrt2) & (0x7ff << 52))
	scale[0] *= unit
	scaleGo(d[:n], 1/unit, d)
	scaleGo(e[:n], 1/unit, e)
	var off, inverse, x float64
	for i := range n {
		pivot := d[i] - off*off*inverse
		if !(pivot > 0) {
			lo[0] = 0
			return
		}
		x = 1 + off*inverse*x
		off, inverse = math.Abs(e[i]), 1/pivot
		y[i], r[i] = x, inverse
	}
	norm := 1.0
	for i := n - 1; i >= 0; i-- {
		x = r[i] * (y[i] + math.Abs(e[i])*x)
		norm = max(norm, x)
	}
	lo[0] = 1 / norm
}

// laneResolveGo takes pivots where the assembly takes determinants: with one lane, a
// division costs little.
func laneResolveGo(n, count int, z, d, e, _, s, w, work []float64) {
	const poles = micro.PoleStep
	for i := range n {
		clear(z[i*n:][:i+1])
	}
	l, g, on, beside := work, work[n*poles:], work[(2*n+1)*poles:], work[(2*n+1)*poles+n:]
	for k := 0; k < count; k += poles {
		pivotsGo(n, d, e, s[k:][:poles], w[k:], l, g, on, beside)
		for i := range n {
			x, row := (*[poles]float64)(g[i*poles:]), z[i*n:][:i+1]
			x0, x1, x2, x3 := x[0], x[1], x[2], x[3]
			row[i] += on[i]
			for j := i - 1; j >= 0; j-- {
				ratio := (*[poles]float64)(l[j*poles:])
				x0, x1, x2, x3 = x0*ratio[0], x1*ratio[1], x2*ratio[2], x3*ratio[3]
				sum := (x0 + x1) + (x2 + x3) // of one sign
				if math.Abs(sum) <= micro.Negligible {
					break
				}
				row[j] += sum
			}
		}
	}
	for i := range n {
		row, after := z[i*n:][:i+1], 0.0
		if i+1 < n {
			after = e[i] * z[(i+1)*n+i]
		}
		for j := i; j > 0; j-- {
			row[j], after = after+row[j]*(d[j]-1)+row[j-1]*e[j-1], row[j]*e[j-1]
		}
		row[0] = after + row[0]*(d[0]-1)
	}
}

func laneLogSquaresGo(n, count int, d, e, s, w, sum, logDet, _ []float64) {
	// determinant returns that of (T + s·I)/(1 + s).
	determinant := func(s float64) float64 {
		x, before, off, shrink := 1.0, 0.0, 0.0, 1/(1+s)
		for i, di := range d[:n] {
			x, before, off = (di+s)*shrink*x-off*off*before, x, e[i]*shrink
		}
		return x
	}
	whole := determinant(0)
	if logDet[0], sum[0] = math.Log(whole), 0; !(whole > 0x1p-900) {
		sum[0] = math.NaN()
	}
	for p, pole := range s[:count] {
		sum[0] += 2 * w[p] * (1 + pole) / pole * (math.Log(determinant(pole)) - logDet[0]/(1+pole))
	}
}

// laneDeriveGo factors T + s·I = L·Δ·Lᵀ, where L has −lᵢ under its unit diagonal. Both K = L⁻¹·H·L⁻ᵀ and
// L⁻ᵀ·Δ⁻¹·K·Δ⁻¹·L⁻¹ are a running sum along the rows and one along the columns, and are symmetric.
func laneDeriveGo(n, count int, z, h, d, e, s, w, work []float64) {
	l, r, k := work[:n+1], work[n+1:][:n], work[2*n+1:]
	for i := range n {
		clear(z[i*n:][:i+1])
	}
	for p, pole := range s[:count] {
		l[0] = 0
		for i := range n {
			r[i] = 1 / (d[i] + pole + l[i]*e[max(i-1, 0)])
			l[i+1] = -e[i] * r[i]
			row, along := k[i*n:][:i+1], 0.0
			for j := range i {
				along = h[i*n+j] + l[j]*along
				row[j] = along + l[i]*k[(i-1)*n+j]
			}
			row[i] = h[i*n+i]
			if i > 0 {
				row[i] += l[i] * (along + row[i-1])
			}
		}
		corner := 0.0 // the entry of the result under the diagonal, in the row before
		for i := n - 1; i >= 0; i-- {
			row, below, along, weight := k[i*n:][:i+1], k[min(i+1, n-1)*n:], corner, w[p]*(1+pole)*r[i]
			for j := i; j >= 0; j-- {
				row[j] = weight*row[j] + l[i+1]*below[j]
				along = r[j]*row[j] + l[j+1]*along
				z[i*n+j] += along
				if j == i-1 {
					corner = along
				}
			}
		}
	}
}

func laneLogSlopesGo(n int, a, d []float64) {
	for i, x := range d[:n] {
		for j := i; j < n; j++ {
			most := max(x, d[j])
			switch u := min(x, d[j]) / most; {
			case u == 1:
				a[i*n+j] /= most
			case u > 0x1p-1022:
				a[i*n+j] = a[i*n+j] * (math.Log(u) / (u - 1)) / most
			default:
				a[i*n+j] = math.NaN()
			}
		}
	}
}
