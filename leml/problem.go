package leml

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
)

// problem is the term of P that sums over pairs.
type problem struct {
	sign     []float64 // δ: +1 for the same class, −1 for another, 0 if left out
	count    int       // pairs not left out
	rho, tau float64
	eta      float64
	targets  []float64 // ξ
}

// problem takes the pairs of distinct items that use accepts. It returns nil unless
// some are of different classes.
func (s *space) problem(use func(Pair) bool) *problem {
	p := &problem{sign: make([]float64, len(s.list)), targets: make([]float64, len(s.list))}
	var used []float64
	var same int
	for c, pair := range s.list {
		if s.start[c] > 0 && use(pair) {
			if p.sign[c], used = -1, append(used, s.start[c]); pair.Same {
				p.sign[c], same = 1, same+1
			}
		}
	}
	if p.count = len(used); same == p.count {
		return nil
	}
	p.rho, p.tau = stat.PopMeanStdDev(used, nil)
	return p
}

// set fixes η and ζ, unless ζ would leave no positive target for the same class.
func (p *problem) set(eta, zeta float64) error {
	if !(p.rho-zeta*p.tau > 0) {
		unit := math.Pow(10, math.Floor(math.Log10(p.rho/p.tau))-3)
		return fmt.Errorf("%w: zeta %g makes the same-class target negative (the squared distances have mean %.4g and deviation %.4g); the largest usable zeta is %.4g",
			ErrOption, zeta, p.rho, p.tau, (math.Ceil(p.rho/p.tau/unit)-1)*unit)
	}
	p.eta = eta
	for c, sign := range p.sign {
		p.targets[c] = p.rho - sign*zeta*p.tau
	}
	return nil
}

// violated reports whether pair c falls short of its target at the squared distance d.
func (p *problem) violated(c int, d float64) bool { return p.sign[c]*(d-p.targets[c]) > 0 }

// loss returns η·Σ h(D/ξ) and the number of its terms that are not zero.
func (p *problem) loss(dist []float64) (sum float64, active int) {
	for c, d := range dist {
		if p.violated(c, d) {
			sum, active = sum+excess(d/p.targets[c]), active+1
		}
	}
	return p.eta * sum, active
}

// slope returns the derivative of the loss by the distance of pair c, which is λ·δ.
func (p *problem) slope(c int, d float64) float64 {
	if !p.violated(c, d) {
		return 0
	}
	return p.eta * (1/p.targets[c] - 1/d)
}
