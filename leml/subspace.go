package leml

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
)

// subspace is P over a few directions: the convex function of a few coefficients α
//
//	linearᵀ·α + ½·αᵀ·quadratic·α + the loss at the distances dist + Σ αⱼ·ratesⱼ.
type subspace struct {
	k         *kernels.Workspace
	p         *problem
	dist      []float64
	rates     [][]float64
	linear    []float64
	quadratic *mat.SymDense
}

func newSubspace(k *kernels.Workspace, p *problem, dist []float64, n int) *subspace {
	return &subspace{k, p, slices.Clone(dist), make([][]float64, n), make([]float64, n), mat.NewSymDense(n, nil)}
}

// minimum returns the best α, by Newton's method.
func (m *subspace) minimum() []float64 {
	n := len(m.rates)
	alpha, step, change := make([]float64, n), mat.NewVecDense(n, nil), make([]float64, len(m.dist))
	var gained float64
	for range 20 {
		gradient, hessian := m.derivatives()
		var factor mat.Cholesky
		if !factor.Factorize(hessian) {
			break
		}
		_ = factor.SolveVecTo(step, mat.NewVecDense(n, gradient)) // ill-conditioning only slows the search
		step.ScaleVec(-1, step)
		x := step.RawVector().Data
		clear(change)
		for j, rate := range m.rates {
			m.k.AddScaled(change, x[j], rate)
		}
		slope, curvature := m.k.Dot(m.linear, x), mat.Inner(step, m.quadratic, step)
		t := lineSearch(m.p, m.dist, change, math.Inf(1), func(t float64) (float64, float64) { return slope + t*curvature, curvature })
		m.k.AddScaled(alpha, t, x)
		m.k.AddScaled(m.dist, t, change)
		for i := range m.linear {
			m.linear[i] += t * mat.Dot(mat.NewVecDense(n, mat.Row(nil, i, m.quadratic)), step)
		}
		promised := -m.k.Dot(gradient, x)
		if gained += t * promised; !(promised > 1e-3*gained) {
			break
		}
	}
	return alpha
}

// derivatives returns the gradient and Hessian at the present distances. A violated
// pair has curvature η/D².
func (m *subspace) derivatives() ([]float64, *mat.SymDense) {
	const batch = 512
	n := len(m.rates)
	gradient, data := slices.Clone(m.linear), make([]float64, n*n)
	hessian := mat.NewSymDense(n, data)
	hessian.CopySym(m.quadratic)
	// A batch of violated pairs gives a row of rates/D for each direction.
	var pairs [batch]int
	var inverses, pulls [batch]float64
	rows, filled := make([]float64, n*batch), 0
	flush := func() {
		for at, c := range pairs[:filled] {
			inverses[at], pulls[at] = 1/m.dist[c], m.p.eta*(m.dist[c]/m.p.targets[c]-1)
		}
		for j, rate := range m.rates {
			row := rows[j*batch:][:filled]
			for at, c := range pairs[:filled] {
				row[at] = rate[c] * inverses[at]
			}
			gradient[j] += m.k.Dot(row, pulls[:filled])
		}
		m.k.SymRankK(kernels.View(n, n, n, data), m.p.eta, kernels.View(n, filled, batch, rows), 1)
		filled = 0
	}
	for c, d := range m.dist {
		// The pair is stored whether or not it counts, which spares a branch that cannot be predicted.
		pairs[filled] = c
		if m.p.violated(c, d) {
			filled++
		}
		if filled == batch {
			flush()
		}
	}
	flush()
	for i := range n {
		data[i*n+i] *= 1 + 1e-10 // directions can be parallel
	}
	return gradient, hessian
}

// lineSearch returns a t from 0 to limit that about minimises the loss at the
// distances dist + t·change plus a convex function, of which smooth returns the first
// two derivatives. It starts from t = 1, and compares slopes, not values, which stay
// meaningful far closer to the optimum.
func lineSearch(p *problem, dist, change []float64, limit float64, smooth func(t float64) (slope, curvature float64)) float64 {
	derivatives := func(t float64) (slope, curvature float64) {
		slope, curvature = smooth(t)
		for c, x := range change {
			if d := dist[c] + t*x; p.violated(c, d) {
				if d <= 0 {
					return math.Inf(1), math.NaN()
				}
				r := x / d
				slope, curvature = slope+p.eta*(x/p.targets[c]-r), curvature+p.eta*r*r
			}
		}
		return slope, curvature
	}
	first, _ := derivatives(0)
	lo, hi, t := 0.0, math.Inf(1), min(1, limit)
	for i := 0; i < 60 && first < 0; i++ {
		slope, curvature := derivatives(t)
		if math.Abs(slope) <= -0.01*first || slope < 0 && t == limit {
			return t
		}
		if slope < 0 {
			lo = t
		} else {
			hi = t
		}
		if t = min(t-slope/curvature, limit); !(t > lo && t < hi) {
			t = (lo + hi) / 2
		}
	}
	return lo
}
