package fixedrank

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// maxExponent bounds the exponent in a step of R. Beyond it one step would
// scale an eigenvalue of W by about 1/ε, and so lose the rank.
const maxExponent = 16

// rescaling is the rate at which a normalised step scales all of R. Gradient
// steps alone grow each eigenvalue at a rate in proportion to itself, so from a
// start that is too small the largest would leave the others behind.
const rescaling = 0.1

// polar is W = U·R·Rᵀ·Uᵀ in the polar geometry.
type polar struct {
	ws     *linalg.Workspace
	w      *kernels.Workspace
	lambda float64
	u      *frame
	r      kernels.Matrix

	// The last observation, with M = RᵀUᵀX·U·R and N = (I − U·Uᵀ)·X·U·R·Rᵀ. For
	// X = v·vᵀ, M = z·zᵀ and N = (I − U·Uᵀ)·v·(R·z)ᵀ; otherwise M is in m and Nᵀ
	// in the scratch matrix of u's stream.
	general      bool
	z, rz        []float64
	m            kernels.Matrix
	prediction   float64
	normM, normN float64

	// The proposed step: the multiple of N that U gets, and the new R.
	alpha float64
	next  kernels.Matrix

	exp        *mat.SymDense
	tmp, ux    kernels.Matrix // r×r, and r×d made when first needed
	hasScratch bool
}

func newPolar(w *linalg.Workspace, u, r kernels.Matrix, lambda float64) *polar {
	rank, _ := u.Dims()
	return &polar{
		ws: w, w: w.Kernels(), lambda: lambda, u: newFrame(w.Kernels(), u), r: r,
		z: make([]float64, rank), rz: make([]float64, rank),
		m: square(rank), next: square(rank), tmp: square(rank), exp: mat.NewSymDense(rank, nil),
	}
}

func (p *polar) observe(plus, less []float64) observation {
	w := p.w
	norm := p.u.read(plus, less)
	w.MulVec(p.z, p.r.T(), p.u.coords)
	w.MulVec(p.rz, p.r, p.z)
	p.general, p.normM, p.normN = false, w.Dot(p.z, p.z), math.Sqrt(p.u.outside*w.Dot(p.rz, p.rz))
	return p.describe(p.normM, norm)
}

func (p *polar) observeSym(x *mat.SymDense) observation {
	w, u, n := p.w, p.u.current(), p.u.y.scratch()
	if !p.hasScratch {
		p.ux, p.hasScratch = alignedRows(u.Dims()), true
	}
	norm := mulSym(w, p.ux, u, x)
	w.Mul(p.m, 1, p.ux, u.T(), 0) // UᵀX·U
	w.Mul(p.ux, -1, p.m, u, 1)
	w.Gram(p.tmp, p.r)
	w.Mul(n, 1, p.tmp, p.ux, 0)
	prediction := mats.Inner(w, p.tmp, p.m)
	w.Mul(p.tmp, 1, p.m, p.r, 0)
	w.Mul(p.m, 1, p.r.T(), p.tmp, 0)
	p.general, p.normM, p.normN = true, math.Sqrt(mats.Inner(w, p.m, p.m)), math.Sqrt(mats.Inner(w, n, n))
	return p.describe(prediction, norm)
}

func (p *polar) describe(prediction, norm float64) observation {
	p.prediction = prediction
	return observation{
		prediction: prediction,
		norm:       norm,
		sqSlope:    4*p.lambda*p.normN*p.normN + (1-p.lambda)*p.normM*p.normM,
		bend:       2*p.lambda*norm*mats.Inner(p.w, p.r, p.r) + (1-p.lambda)*p.normM,
	}
}

func (p *polar) propose(s, e, normalised float64) float64 {
	se := s * e
	w, c := p.w, -(1-p.lambda)*se/2
	p.alpha = -2 * p.lambda * se
	if !(math.Abs(c*p.normM) <= maxExponent) {
		return math.Inf(1)
	}
	w.Copy(p.next, p.r)
	switch {
	case c*p.normM == 0:
	case p.general:
		rank := len(p.z)
		exp := kernels.View(rank, rank, rank, p.exp.RawSymmetric().Data)
		for i := range rank {
			w.Scale(exp.Row(i), c, p.m.Row(i))
		}
		if p.ws.Apply(p.exp, linalg.Exp, p.exp) != nil {
			return math.Inf(1)
		}
		w.Mul(p.next, 1, p.r, exp, 0)
	default:
		// exp(c·z·zᵀ) = I + expm1(c·zᵀz)/(zᵀz)·z·zᵀ
		addOuter(w, p.next, math.Expm1(c*p.normM)/p.normM, p.rz, p.z)
	}
	// A prediction that is small only by cancellation says little about scale.
	if size := max(math.Abs(p.prediction), p.normM); size > 0 {
		excess := p.prediction / size * e / (size + math.Abs(e))
		scale := math.Exp(-(1 - p.lambda) * rescaling * normalised * excess)
		for i := range p.z {
			w.Scale(p.next.Row(i), scale, p.next.Row(i))
		}
	}
	return mats.Inner(w, p.next, p.next)
}

func (p *polar) commit() bool {
	if move := p.alpha * p.normN; move != 0 && !(move*move <= maxMove && p.moveSubspace()) {
		return false
	}
	p.r, p.next = p.next, p.r
	return true
}

func (p *polar) moveSubspace() bool {
	if p.general {
		addTo(p.w, p.u.y.scratch(), p.u.current(), p.alpha)
		return p.u.accept()
	}
	p.w.Scale(p.rz, p.alpha, p.rz)
	return p.u.turn(p.rz)
}

func (p *polar) factor() *mat.Dense { return mats.Product(p.w, p.r.T(), p.u.current()) }
