package poles

import (
	"math"

	"github.com/spdkit/spdkit/internal/doubled"
)

// shorten finds n poles s and weights w for which Σ w/(x + s) is the longer Σ v/(x + t) to rounding,
// for x from √2 down to 16·√2·exp(−n/2).
//
// The two sums touch at n points z. That makes s the nodes of the Gauss rule of the masses v/Π (t + z)²:
// with R(t) = Π (t − s)/(t + z) and ℓⱼ(t) = R(t)/(t − sⱼ),
//
//	Σ v·R(t)·ℓⱼ(t) = 0  and  wⱼ = Σ v·ℓⱼ(t)²/ℓⱼ(sⱼ)².
//
// Zolotarev's points make the error even, at about 8·exp(−4π²) of the sum. They are √2·dn²(K·θ) at evenly
// spaced θ, for Jacobi's elliptic function dn, and √2·cs²(K·θ) is a good start for s.
func shorten(s, w, t, v []float64) {
	var room [2][Most]float64
	n, quarter := len(s), float64(len(s))/4 // the quarter period K
	z, r := room[0][:n], room[1][:len(t)]
	// Both elliptic functions are sums of hyperbolic ones, a period apart.
	periodic := func(f func(float64) float64, theta float64) (sum float64) {
		for k := -3.0; k <= 4; k++ {
			sum += 1 / f(quarter*(theta-2*k))
		}
		return sum
	}
	for j := range n {
		theta := (float64(j) + 0.5) / float64(n)
		dn, cs := periodic(math.Cosh, theta)/periodic(math.Cosh, 0), periodic(math.Sinh, theta)
		z[j], s[j] = math.Sqrt2*dn*dn, math.Sqrt2*cs*cs
	}
	// Newton's steps, for all the poles at once, are kept short so that none passes another.
	for moved, steps := math.Inf(1), 0; ; steps++ {
		for i, x := range t {
			r[i] = ratio(x, s, z, -1)
		}
		if moved < 1e-14 || steps == 100 {
			break
		}
		moved = 0
		for j, pole := range s {
			var miss, slope float64
			for i, x := range t {
				l := r[i] / (x - pole)
				miss, slope = miss+v[i]*r[i]*l, slope+v[i]*l*l
			}
			share := min(0.1, max(-0.1, miss/slope/pole))
			s[j], moved = pole+share*pole, max(moved, math.Abs(share))
		}
	}
	for j, pole := range s {
		own := ratio(pole, s, z, j)
		w[j] = 0
		for i, x := range t {
			l := r[i] / ((x - pole) * own)
			w[j] += v[i] * l * l
		}
	}
}

// ratio returns Π (x − sₖ)/(x + zₖ), without the numerator of k = skip. It takes off what every
// operation has lost to rounding, which over so many factors would cost the weights a digit.
func ratio(x float64, s, z []float64, skip int) float64 {
	product, lost := 1.0, 0.0 // the second is a share of the first
	for k := range s {
		above, below := doubled.Sum(x, -s[k]), doubled.Sum(x, z[k])
		if k == skip {
			above = doubled.Number{High: 1}
		}
		quotient := above.High / below.High
		next := doubled.Product(product, quotient)
		lost += (above.Low+math.FMA(-quotient, below.High, above.High))/above.High - below.Low/below.High + next.Low/next.High
		product = next.High
	}
	return product + product*lost
}
