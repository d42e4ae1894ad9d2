package fixedrank

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// point is an immutable iterate of a batch fit. Its tangent vectors are slices
// of coordinates, which carry over unchanged from one iterate to the next.
type point interface {
	factor() *mat.Dense
	// gradient returns the gradient of a function with the given derivative by
	// the factor.
	gradient(derivative *mat.Dense) []float64
	// moved returns the retraction of t·direction, or nil if that is too far.
	moved(direction []float64, t float64) point
}

type flatPoint struct{ f *mat.Dense }

func (p flatPoint) factor() *mat.Dense { return p.f }

func (p flatPoint) gradient(derivative *mat.Dense) []float64 { return derivative.RawMatrix().Data }

func (p flatPoint) moved(direction []float64, t float64) point {
	f := mat.DenseCopyOf(p.f)
	floats.AddScaled(f.RawMatrix().Data, t, direction)
	return flatPoint{f}
}

// polarPoint is the factor RᵀUᵀ. A tangent vector holds an r×d matrix A and a
// symmetric r×r matrix S. It leads to R·exp(√(1 − λ)·S/2), and to the
// orthonormal polar factor of U + √λ·(I − U·Uᵀ)·Aᵀ·K.
//
// K ≈ R⁻¹ is a preconditioner: the curvature along each column of U grows with
// its weight in R, and without K the light ones hardly move. The polar factor
// takes the place of qf, which would turn U against R.
type polarPoint struct {
	w          *linalg.Workspace
	lambda     float64
	u, r, f, k *mat.Dense // u holds Uᵀ
}

func newPolarPoint(w *linalg.Workspace, u, r *mat.Dense, lambda float64) polarPoint {
	// K = (RᵀR + δ·I)⁻¹·Rᵀ stays bounded if the fit drives R towards singular.
	kw, rt := w.Kernels(), kernels.ViewOf(r).T()
	damped, k := mats.Product(kw, rt, rt.T()), copyOf(kw, rt)
	delta := 1e-6 * damped.Trace()
	for i := range r.RawMatrix().Rows {
		damped.RawRowView(i)[i] += delta
	}
	c := kernels.ViewOf(damped)
	kw.Cholesky(c, c)
	kw.Solve(kernels.ViewOf(k), c.Upper().T())
	kw.Solve(kernels.ViewOf(k), c.Upper())
	return polarPoint{w, lambda, u, r, mats.Product(kw, rt, kernels.ViewOf(u)), k}
}

func (p polarPoint) factor() *mat.Dense { return p.f }

func (p polarPoint) split(tangent []float64) (a, s kernels.Matrix) {
	r, d := p.u.Dims()
	return kernels.View(r, d, d, tangent[:r*d]), kernels.View(r, r, r, tangent[r*d:])
}

// project removes from the rows of a what lies in the subspace.
func (p polarPoint) project(a kernels.Matrix) {
	w, u := p.w.Kernels(), kernels.ViewOf(p.u)
	w.Mul(a, -1, kernels.ViewOf(mats.Product(w, a, u.T())), u, 1)
}

func (p polarPoint) gradient(derivative *mat.Dense) []float64 {
	r, d := p.u.Dims()
	w, e, g := p.w.Kernels(), kernels.ViewOf(derivative), make([]float64, r*d+r*r)
	a, s := p.split(g)
	kr := mats.Product(w, kernels.ViewOf(p.k), kernels.ViewOf(p.r))
	w.Mul(a, math.Sqrt(p.lambda), kernels.ViewOf(kr), e, 0)
	p.project(a)
	w.SymRank2K(s, math.Sqrt(1-p.lambda)/4, e, kernels.ViewOf(p.f), 0)
	w.Mirror(s)
	return g
}

func (p polarPoint) moved(direction []float64, t float64) point {
	w := p.w.Kernels()
	rank, _ := p.u.Dims()
	a, s := p.split(direction)

	exponent := copyOf(w, s).RawMatrix().Data
	w.Scale(exponent, t*math.Sqrt(1-p.lambda)/2, exponent)
	exp := mat.NewSymDense(rank, exponent)
	if !(floats.Norm(exponent, 2) <= maxExponent) || p.w.Apply(exp, linalg.Exp, exp) != nil {
		return nil
	}
	r := mats.Product(w, kernels.ViewOf(p.r), kernels.View(rank, rank, rank, exponent))

	y := kernels.ViewOf(mats.Product(w, kernels.ViewOf(p.k).T(), a))
	p.project(y)
	addTo(w, y, kernels.ViewOf(p.u), t*math.Sqrt(p.lambda))
	root := mat.NewSymDense(rank, nil)
	view := kernels.View(rank, rank, rank, root.RawSymmetric().Data)
	w.Gram(view, y)
	if !(root.Trace() <= maxMove) || p.w.Apply(root, linalg.InvSqrt, root) != nil {
		return nil
	}
	u := mats.Product(w, view, y)
	orthonormalise(w, kernels.ViewOf(u), view) // removes rounding errors only
	return newPolarPoint(p.w, u, r, p.lambda)
}
