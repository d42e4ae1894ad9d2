package single

import (
	"math"

	"github.com/spdkit/spdkit/internal/micro"
)

// secular is the eigenproblem of D + ρ·z·zᵀ for ρ > 0, ascending distinct d and
// no zero in z. Its eigenvalues are the roots of
//
//	f(λ) = 1/ρ + Σ zⱼ²/(dⱼ − λ),
//
// one after each pole dⱼ. A root is held as its nearer pole plus an offset τ, so
// that every dⱼ − λ has full relative accuracy.
type secular struct {
	poles, zz   []float64
	rho         float64
	origin, tau []float64
	weights     view // a row of partial products for each piece of work

	placedPoles, placedZ []float64
	vectors              view
}

// solveSecular stores the eigenvalues in values and borrows the eigenvectors, as
// rows in which the element of pole j is at place[j].
//
// The vectors zⱼ/(dⱼ − λ) are orthogonal only for exact roots. So, after Gu and
// Eisenstat, z is replaced by the vector for which the computed roots are exact:
// ẑⱼ² ∝ (λⱼ − dⱼ)·Π_{i≠j} (λᵢ − dⱼ)/(dᵢ − dⱼ).
func (w *Workspace) solveSecular(s *secular, values, poles, z []float64, rho float64, place []int) view {
	k := len(poles)
	pieces := ceilDiv(k, w.limits.Roots)
	*s = secular{
		poles: poles, zz: w.floats.Take(k), rho: rho,
		origin: w.floats.Take(k), tau: w.floats.Take(k), weights: w.Temp(pieces, k),
		placedPoles: w.floats.Take(k), placedZ: w.floats.Take(k), vectors: w.Temp(k, k),
	}
	for j, zj := range z {
		s.zz[j] = zj * zj
	}
	w.parallelIf(k >= threadedOrder, pieces, (*secularRoots)(s))
	product := s.weights.Row(0)
	for piece := 1; piece < pieces; piece++ {
		for j, x := range s.weights.Row(piece) {
			product[j] *= x
		}
	}
	for j, at := range place {
		values[j] = s.origin[j] + s.tau[j]
		s.placedPoles[at], s.placedZ[at] = poles[j], math.Copysign(math.Sqrt(product[j]), z[j])
	}
	w.parallelIf(k >= threadedOrder, pieces, (*secularVectors)(s))
	return s.vectors
}

type secularRoots secular

func (s *secularRoots) run(w *Workspace, piece int) {
	product := s.weights.Row(piece)
	for j := range product {
		product[j] = 1
	}
	for i := piece * w.limits.Roots; i < min((piece+1)*w.limits.Roots, len(s.poles)); i++ {
		origin, tau := (*secular)(s).root(w.set, i)
		s.origin[i], s.tau[i] = origin, tau
		// The kernel divides by zero at j = i, where the factor is λᵢ − dᵢ alone.
		own := product[i] * ((origin - s.poles[i]) + tau)
		w.set.SecularWeights(s.poles, product, origin, tau, s.poles[i])
		product[i] = own
	}
}

type secularVectors secular

func (s *secularVectors) run(w *Workspace, piece int) {
	for i := piece * w.limits.Roots; i < min((piece+1)*w.limits.Roots, len(s.poles)); i++ {
		x := s.vectors.Row(i)
		square := w.set.SecularVector(s.placedPoles, s.placedZ, x, s.origin[i], s.tau[i])
		w.set.Scale(x, 1/math.Sqrt(square), x)
	}
}

// rationalSteps is how many interpolation steps a root gets before plain
// bisection takes over, which always ends.
const rationalSteps = 40

// root finds root i. Each step fits c + s₁/(d₁ − λ) + s₂/(d₂ − λ), on the two
// poles nearest the root, to the value and slope of f, and moves to the zero of
// that. A step that leaves the bracket lo < τ < hi is replaced by a cut of it.
func (s *secular) root(set *micro.Set, i int) (origin, tau float64) {
	d, zz, k := s.poles, s.zz, len(s.poles)
	if k == 1 {
		return d[0], s.rho * zz[0]
	}
	last := i == k-1
	p := min(i, k-2) // the two poles are p and p+1
	gap := d[p+1] - d[p]
	origin, tau = d[i], gap/2
	lo, hi := 0.0, gap
	if last {
		hi = s.rho * (1 + float64(2*k+8)*epsilon) // ‖z‖ ≤ 1, but for rounding
		tau = hi / 2
	}
	fixedWeight, previous := !last, 0.0
	for step := 0; ; step++ {
		left, leftSlope := set.SecularSums(d[:p+1], zz, origin, tau)
		right, rightSlope := set.SecularSums(d[p+1:], zz[p+1:], origin, tau)
		f, slope := 1/s.rho+left+right, leftSlope+rightSlope
		if step == 0 && !last && f < 0 {
			origin, tau, lo, hi = d[p+1], -tau, -gap, 0
		}
		if !(math.Abs(f) > epsilon*(1/s.rho+math.Abs(left)+math.Abs(right)+math.Abs(tau)*slope)) {
			return origin, tau
		}
		if f < 0 {
			lo = tau
		} else {
			hi = tau
		}
		d1, d2 := (d[p]-origin)-tau, (d[p+1]-origin)-tau

		var next float64
		if step == 0 {
			// Far from the root the slope misleads: keep the two poles' own weights.
			c := f - zz[p]/d1 - zz[p+1]/d2
			if origin == d[p] {
				next = quadraticRoot(c, c*gap+zz[p]+zz[p+1], zz[p]*gap, false)
			} else {
				next = quadraticRoot(c, zz[p]+zz[p+1]-c*gap, -zz[p+1]*gap, last)
			}
		} else {
			if !last && f*previous > 0 && math.Abs(f) > math.Abs(previous)/10 {
				fixedWeight = !fixedWeight
			}
			previous = f
			// Either the nearer pole keeps its own weight and the other takes the
			// remaining slope, or each takes the slope of the poles on its side.
			if fixedWeight && origin == d[p] {
				leftSlope = zz[p] / (d1 * d1)
				rightSlope = slope - leftSlope
			} else if fixedWeight {
				rightSlope = zz[p+1] / (d2 * d2)
				leftSlope = slope - rightSlope
			}
			move := quadraticRoot(f-d1*leftSlope-d2*rightSlope, (d1+d2)*f-d1*d2*slope, d1*d2*f, last)
			// No pole is nearer than τ, so the error left is about move²/τ.
			if next = tau + move; math.Abs(move) <= 0x1p-28*math.Abs(tau) {
				return origin, next
			}
		}
		if !(lo < next && next < hi) || step > rationalSteps {
			if next = cut(lo, hi); !(lo < next && next < hi) {
				return origin, tau
			}
		}
		tau = next
	}
}

// quadraticRoot returns (a − √(a² − 4bc))/2c, a root of c·x² − a·x + b, or the
// other root, in a form that does not cancel.
func quadraticRoot(c, a, b float64, other bool) float64 {
	root := math.Sqrt(math.Abs(a*a - 4*b*c))
	if other {
		root = -root
	}
	if a*root > 0 {
		return 2 * b / (a + root)
	}
	return (a - root) / (2 * c)
}

// cut halves a bracket on a logarithmic scale, since a root can lie many orders
// of magnitude nearer its pole, at 0, than the bracket is long.
func cut(lo, hi float64) float64 {
	if lo == 0 || hi == 0 {
		return (lo + hi) / 16
	}
	if hi < 0 {
		return -cut(-hi, -lo)
	}
	if hi > 4*lo {
		return math.Sqrt(lo) * math.Sqrt(hi)
	}
	return (lo + hi) / 2
}
