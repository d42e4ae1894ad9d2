package kernels

import (
	"math"

	"github.com/spdkit/spdkit/internal/micro"
)

// Sums run in several parts, so that no addition waits for the one before.

func dotGo(x, y []float64) float64 {
	var s0, s1, s2, s3 float64
	y = y[:len(x)]
	for len(x) >= 4 && len(y) >= 4 {
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
		x, y = x[4:], y[4:]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func sqDistGo(x, y []float64) float64 {
	var s0, s1 float64
	y = y[:len(x)]
	for i, v := range x {
		d := v - y[i]
		s0, s1 = s1, s0+d*d
	}
	return s0 + s1
}

func maxAbsGo(x []float64) float64 {
	// Without their sign, floats order as their bits do, with NaN on top.
	var most uint64
	for _, v := range x {
		most = max(most, math.Float64bits(v)<<1)
	}
	m := math.Float64frombits(most >> 1)
	if math.IsInf(m, 0) {
		return math.NaN()
	}
	return m
}

func scaleGo(y []float64, alpha float64, x []float64) {
	for i, v := range x[:len(y)] {
		y[i] = alpha * v
	}
}

func flushGo(y []float64, alpha float64, x []float64) {
	for i, v := range x[:len(y)] {
		y[i] = flushed(alpha * v)
	}
}

func flushed(x float64) float64 {
	if math.Abs(x) <= micro.Negligible {
		return 0
	}
	return x
}

func axpyGo(y []float64, alpha float64, x []float64) {
	x = x[:len(y)]
	for len(x) >= 4 && len(y) >= 4 {
		y[0] += alpha * x[0]
		y[1] += alpha * x[1]
		y[2] += alpha * x[2]
		y[3] += alpha * x[3]
		x, y = x[4:], y[4:]
	}
	for i, v := range x {
		y[i] += alpha * v
	}
}

func axpy2Go(y []float64, alpha float64, x []float64, beta float64, z []float64) {
	x, z = x[:len(y)], z[:len(y)]
	for i := range y {
		y[i] += alpha*x[i] + beta*z[i]
	}
}

func axpyDotGo(y []float64, alpha float64, x, z []float64) float64 {
	var s0, s1 float64
	x, z = x[:len(y)], z[:len(y)]
	for i := range y {
		v := y[i] + alpha*x[i]
		y[i] = v
		s0, s1 = s1, s0+v*z[i]
	}
	return s0 + s1
}

func dotAxpyGo(y []float64, alpha float64, x, z []float64) float64 {
	var s0, s1 float64
	x, z = x[:len(y)], z[:len(y)]
	for i, v := range x {
		s0, s1 = s1, s0+v*z[i]
		y[i] += alpha * v
	}
	return s0 + s1
}

func mixGo(y, x []float64, a, b, c, d float64) {
	for i, u := range x[:len(y)] {
		x[i], y[i] = a*u+b*y[i], c*u+d*y[i]
	}
}

func dotRowsGo(y, a []float64, lda int, x []float64) {
	for i := range y {
		y[i] = dotGo(x, a[i*lda:])
	}
}

func addRowsGo(y, a []float64, lda int, x []float64) {
	for i, yi := range y {
		axpyGo(x, yi, a[i*lda:])
	}
}

func addOuterGo(y, a []float64, lda int, x []float64) {
	for i, yi := range y {
		axpyGo(a[i*lda:][:len(x)], yi, x)
	}
}

func logGo(x []float64) {
	for i, v := range x {
		if v < 0x1p-1022 { // math.Log is wrong for subnormal numbers on amd64
			x[i] = math.Log(v*0x1p52) - 52*math.Ln2
		} else {
			x[i] = math.Log(v)
		}
	}
}

func expGo(x []float64) {
	for i, v := range x {
		if v > 709 { // math.Exp overflows early on amd64
			x[i] = math.Exp(v-1) * math.E
		} else {
			x[i] = math.Exp(v)
		}
	}
}

func timesGo(y, x []float64) {
	for i, v := range x[:len(y)] {
		y[i] *= v
	}
}

func combineGo(y []float64, alpha float64, x []float64, beta float64, z []float64) (flaws float64) {
	x, z = x[:len(y)], z[:len(y)]
	for i := range y {
		v := alpha*x[i] + beta*z[i]
		y[i], flaws = v, flaws+(v-v)
	}
	return flaws
}

func skewGo(gaps, a []float64, n int) {
	for k := range gaps {
		matrix, sum := a[k*n*n:][:n*n], 0.0
		for i := range n {
			for j, x := range matrix[i*n:][i:n] {
				sum += math.Abs(x - matrix[(i+j)*n+i])
			}
		}
		gaps[k] = sum
	}
}
