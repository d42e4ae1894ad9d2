package leml

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/spdkit/spdkit/internal/argument"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/leml/internal/pairsum"
	"github.com/spdkit/spdkit/linalg"
)

// space is the pairs of a fit, seen from the prior: with Q₀ = R₀ᵀ·R₀, its matrices X
// stand for Q = R₀ᵀ·X·R₀, so that the solver's prior is always I.
type space struct {
	w          *linalg.Workspace
	k          *kernels.Workspace
	op         *pairsum.Operator
	list       []Pair
	start      []float64      // the distances under the prior; 0 for identical items
	prior      kernels.Matrix // R₀
	hasPrior   bool
	temp, work square
}

func newSpace(ctx context.Context, w *linalg.Workspace, logs linalg.Collection, list []Pair, prior mat.Symmetric) (*space, error) {
	bare, err := indices(list, argument.Len(logs))
	if err != nil {
		return nil, err
	}
	d := logs.Dim()
	s := &space{w: w, k: w.Kernels(), list: list, hasPrior: prior != nil, work: newSquare(d)}
	if s.hasPrior {
		if prior.SymmetricDim() != d {
			panic(mat.ErrShape)
		}
		if s.prior, err = choleskyFactor(w, prior); err != nil {
			return nil, fmt.Errorf("the prior: %w", err)
		}
		s.temp = newSquare(d)
	}
	if s.op, err = pairsum.New(ctx, w, logs, bare); err != nil {
		return nil, err
	}
	if s.start = s.op.Plain(); s.hasPrior {
		s.start = make([]float64, len(list))
		err = s.sqDists(ctx, s.start, identity(d))
	}
	return s, err
}

func choleskyFactor(w *linalg.Workspace, a mat.Symmetric) (kernels.Matrix, error) {
	d := a.SymmetricDim()
	data := make([]float64, d*d)
	err := w.Cholesky(mat.NewTriDense(d, mat.Upper, data), a)
	return kernels.View(d, d, d, data).Upper(), err
}

// ambient returns the Q that x stands for, until the next call on s.
func (s *space) ambient(x square) square {
	if !s.hasPrior {
		return x
	}
	sandwich(s.k, s.temp, s.prior.T(), x, s.work)
	return s.temp
}

func (s *space) sqDists(ctx context.Context, dst []float64, x square) error {
	return s.op.SqDistances(ctx, dst, s.ambient(x).Matrix)
}

// scatter is the adjoint of sqDists.
func (s *space) scatter(ctx context.Context, dst square, weights []float64) error {
	err := s.op.Scatter(ctx, dst.Matrix, weights)
	if s.hasPrior {
		sandwich(s.k, dst, s.prior, dst, s.work)
	}
	return err
}

// problem is the term of P that sums over pairs.
type problem struct {
	sign     []float64 // δ: +1 for the same class, −1 for another, 0 if left out
	count    int       // pairs not left out
	rho, tau float64
	eta      float64
	near     float64 // ξ of the same class
	far      float64 // ξ of the others
}

// problem takes the pairs of distinct items that use accepts. It returns nil unless
// some are of different classes.
func (s *space) problem(use func(Pair) bool) *problem {
	p := &problem{sign: make([]float64, len(s.list))}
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
	p.eta, p.near, p.far = eta, p.rho-zeta*p.tau, p.rho+zeta*p.tau
	return nil
}

func (p *problem) target(c int) float64 {
	if p.sign[c] > 0 {
		return p.near
	}
	return p.far
}

// violated reports whether pair c falls short of its target at the squared distance d.
func (p *problem) violated(c int, d float64) bool { return p.sign[c]*(d-p.target(c)) > 0 }

// loss returns η·Σ h(D/ξ) and the number of its terms that are not zero.
func (p *problem) loss(dist []float64) (sum float64, active int) {
	for c, d := range dist {
		if p.violated(c, d) {
			sum, active = sum+excess(d/p.target(c)), active+1
		}
	}
	return p.eta * sum, active
}

// slope returns the derivative of the loss by the distance of pair c, which is λ·δ.
func (p *problem) slope(c int, d float64) float64 {
	if !p.violated(c, d) {
		return 0
	}
	return p.eta * (1/p.target(c) - 1/d)
}
