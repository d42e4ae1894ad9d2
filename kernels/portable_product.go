package kernels

import (
	"math"

	"github.com/spdkit/spdkit/internal/micro"
)

// The Lane kernels for products and factors, with one lane.

func laneRowGo(n, k int, c, f, a []float64, as int, b []float64, bs int) {
	scaleGo(c[:n], f[0]*a[0], b)
	for p := 1; p < k; p++ {
		axpyGo(c[:n], f[p]*a[p*as], b[p*bs:])
	}
}

func laneCongruenceGo(k, n, side int, c, m, a, work []float64) {
	row := func(i int) []float64 {
		if side == micro.Lower {
			return m[i*n:][:i+1]
		}
		return m[i*n:][:n]
	}
	for i := range k {
		for j := range row(i) {
			work[i*n+j] = dotGo(row(i), a[j*n:])
		}
	}
	for i := range k {
		for j := i; j < k; j++ {
			c[i*k+j] = dotGo(row(i), work[j*n:])
		}
	}
}

func laneCholeskyGo(n int, u, a, inverse []float64, stretch float64) {
	for i := range n {
		row := u[i*n:][i:n]
		copy(row, a[i*n+i:])
		row[0] *= stretch
		p := 0
		for ; p+1 < i; p += 2 {
			axpy2Go(row, -u[p*n+i], u[p*n+i:], -u[(p+1)*n+i], u[(p+1)*n+i:])
		}
		if p < i {
			axpyGo(row, -u[p*n+i], u[p*n+i:])
		}
		root := math.Sqrt(row[0])
		row[0], inverse[i] = root, root*(1/row[0])
		scaleGo(row[1:], inverse[i], row[1:])
	}
}

func laneProductGo(n, skip int, c, a []float64, ars, acs int, b []float64, brs, bcs int) {
	for i := range n {
		row, first, lo, hi := c[i*n:][:n], 0, 0, n
		if skip&micro.ResultUpper != 0 {
			first = i
		}
		if skip&micro.LeftUpper != 0 {
			lo = i
		} else if skip&micro.LeftLower != 0 {
			hi = i + 1
		}
		clear(row[first:])
		for p := lo; p < hi; p++ {
			from, to, factor := first, n, a[i*ars+p*acs]
			if skip&micro.RightUpper != 0 {
				from = max(from, p)
			} else if skip&micro.RightLower != 0 {
				to = p + 1
			}
			for j := from; j < to; j++ {
				row[j] += factor * b[p*brs+j*bcs]
			}
		}
	}
}

func laneSolveGo(n, rows, side int, x, u, inverse []float64) {
	for i := range rows {
		row, first := x[i*n:][:n], 0
		if side == micro.Upper {
			first = i
		}
		for j := first; j < n && side != micro.Lower; j++ {
			row[j] *= inverse[j]
			axpyGo(row[j+1:], -row[j], u[j*n+j+1:])
		}
		for j := n - 1; j >= 0 && side == micro.Lower; j-- {
			row[j] = (row[j] - dotGo(row[j+1:], u[j*n+j+1:])) * inverse[j]
		}
	}
}

func laneFinishGo(n int, u, a, inverse, ratio []float64) {
	ratio[0] = 1
	for i, r := range inverse[:n] {
		clear(u[i*n:][:i])
		ratio[0] *= r * a[i*n+i] * r
	}
}

func laneDotGo(sum, x, y []float64) { sum[0] = dotGo(x, y) }
