package kernels

import "math"

// The kernels of the exponential, with one lane.

func laneExtentGo(n int, d, e, gap, lo, hi []float64) {
	// end bounds the largest eigenvalue of sign·T, which lies between the largest entry of the
	// diagonal and Gershgorin's bound. It is under x just if x·I − sign·T has positive pivots.
	end := func(sign, gap float64) float64 {
		inner, outer, before := math.Inf(-1), math.Inf(-1), 0.0
		for i := range n {
			inner, outer, before = max(inner, sign*d[i]), max(outer, sign*d[i]+before+math.Abs(e[i])), math.Abs(e[i])
		}
		for outer-inner > gap {
			x, lost, above := (inner+outer)/2, 0.0, true
			for i := 0; i < n && above; i++ {
				pivot := x - sign*d[i] - lost
				lost, above = e[i]*e[i]/pivot, pivot > 0
			}
			if above {
				outer = x
			} else {
				inner = x
			}
		}
		return sign * outer
	}
	lo[0], hi[0] = end(-1, 4*gap[0]), end(1, gap[0])
}

func laneClenshawGo(n, width, ld int, y, x, d, e, c []float64) {
	before := 0.0
	for i := range n {
		above, own, below, out := x[max(i-1, 0)*ld:], x[i*ld:], x[min(i+1, n-1)*ld:], y[i*ld:]
		for j := max(0, i-width); j < i; j++ {
			out[j] = before*above[j] + d[i]*own[j] + e[i]*below[j] - out[j]
		}
		out[i] = c[0] + before*own[max(i-1, 0)] + d[i]*own[i] + e[i]*below[i] - out[i]
		before = e[i]
	}
}
