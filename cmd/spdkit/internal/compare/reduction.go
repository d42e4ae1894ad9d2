package compare

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/spdkit/spdkit/internal/mats"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// divergence is D(A, B) = Σ φ(λ) over the eigenvalues of M = F·B·Fᵀ, where
// F·A·Fᵀ = I. Then ∂D/∂A = −Fᵀ·ψ(M)·F, with ψ(λ) = λ·φ′(λ).
type divergence struct{ phi, psi linalg.Scalar }

var (
	squaredAIM = divergence{
		phi: func(x float64) float64 { l := math.Log(x); return l * l },
		psi: func(x float64) float64 { return 2 * math.Log(x) },
	}
	steinDivergence = divergence{
		phi: func(x float64) float64 { return math.Log((1 + x) / (2 * math.Sqrt(x))) },
		psi: func(x float64) float64 { return x/(1+x) - 0.5 },
	}
)

// reduction is the cost that SPDML minimises over W: the sum of
// ±D(W·Xᵢ·Wᵀ, W·Xⱼ·Wᵀ) over some pairs, with + for those of one class.
type reduction struct {
	ctx context.Context
	divergence
	x linalg.Collection
	// Every pair is in both its items' lists of all links, and in just one's of own.
	all, own []links
}

type links struct {
	items []int
	signs []float64
}

func (l *links) add(item int, same bool) {
	l.items, l.signs = append(l.items, item), append(l.signs, plusIf(same))
}

// plusIf returns 1 or −1.
func plusIf(plus bool) float64 {
	if plus {
		return 1
	}
	return -1
}

func newReduction(ctx context.Context, d divergence, x linalg.Collection, pairs []pair) *reduction {
	r := &reduction{ctx, d, x, make([]links, x.Len()), make([]links, x.Len())}
	for _, p := range pairs {
		r.own[p.I].add(p.J, p.Same)
		r.all[p.I].add(p.J, p.Same)
		r.all[p.J].add(p.I, p.Same)
	}
	return r
}

func (r *reduction) value(w *linalg.Workspace, at matrix) (float64, error) {
	y, err := reduceAll(r.ctx, w, at, r.x)
	if err != nil {
		return 0, err
	}
	m, sums := y.Dim(), make([]float64, y.Len())
	err = r.eachWhitened(w, y, r.own, func(w *linalg.Workspace, i int, _ matrix, others *linalg.Batch) error {
		values := make([]float64, others.Len()*m)
		err := w.EigenBatch(r.ctx, values, nil, others)
		for k, x := range values {
			sums[i] += r.own[i].signs[k/m] * r.phi(x)
		}
		return err
	})
	return floats.Sum(sums), err
}

// gradient returns 2·Σ Cᵢ·W·Xᵢ, where Cᵢ is the derivative with respect to W·Xᵢ·Wᵀ.
func (r *reduction) gradient(w *linalg.Workspace, at matrix) (matrix, error) {
	y, err := reduceAll(r.ctx, w, at, r.x)
	if err != nil {
		return matrix{}, err
	}
	m := y.Dim()
	c := linalg.MakeBatch(y.Len(), m)
	err = r.eachWhitened(w, y, r.all, func(w *linalg.Workspace, i int, f matrix, others *linalg.Batch) error {
		if err := w.ApplyBatch(r.ctx, others, r.psi, others); err != nil {
			return err
		}
		sum := make([]float64, m*m)
		for k, sign := range r.all[i].signs {
			w.Kernels().AddScaled(sum, sign, others.Data()[k*m*m:][:m*m])
		}
		w.Kernels().Mul(member(c, i), -1, f.T(), product(w, kernels.View(m, m, m, sum), f), 0)
		return nil
	})
	if err != nil {
		return matrix{}, err
	}
	gradient := mats.Zeros(at.Dims())
	for i := range y.Len() {
		switch x := r.x.(type) {
		case *linalg.Batch:
			w.Kernels().Mul(gradient, 2, product(w, member(c, i), at), symmetric(w, member(x, i)), 1)
		case linalg.LowRanks:
			scalar, _, weighted, basis := onBasis(w, at, x[i])
			w.Kernels().Mul(gradient, 2, product(w, member(c, i), weighted), basis, 1)
			w.Kernels().Mul(gradient, 2*scalar, member(c, i), at, 1)
		}
	}
	return gradient, nil
}

// eachWhitened calls f for every item with links, giving it the F of F·Yᵢ·Fᵀ = I
// and the F·Yⱼ·Fᵀ of the items linked.
func (r *reduction) eachWhitened(w *linalg.Workspace, y *linalg.Batch, linked []links, f func(*linalg.Workspace, int, matrix, *linalg.Batch) error) error {
	return w.Each(r.ctx, y.Len(), func(w *linalg.Workspace, i int) error {
		if linked[i].items == nil {
			return nil
		}
		inverse, err := inverseFactor(w, member(y, i))
		if err != nil {
			return err
		}
		others := linalg.Select(y, linked[i].items)
		if err := w.CongruenceBatch(r.ctx, others, inverse, others); err != nil {
			return err
		}
		return f(w, i, kernels.ViewOf(inverse), others)
	})
}

// reduceAll returns W·Xᵢ·Wᵀ for every matrix of x.
func reduceAll(ctx context.Context, w *linalg.Workspace, at matrix, x linalg.Collection) (*linalg.Batch, error) {
	y := linalg.MakeBatch(x.Len(), height(at))
	lows, ok := x.(linalg.LowRanks)
	if !ok {
		return y, w.CongruenceBatch(ctx, y, dense(w, at), x.(*linalg.Batch))
	}
	square := product(w, at, at.T())
	return y, w.Each(ctx, y.Len(), func(w *linalg.Workspace, i int) error {
		scalar, plain, weighted, _ := onBasis(w, at, lows[i])
		w.Kernels().Copy(member(y, i), square)
		w.Kernels().Mul(member(y, i).Upper(), 1, weighted, plain.T(), scalar)
		w.Kernels().Mirror(member(y, i))
		return nil
	})
}

// onBasis returns a, W·Uᵀ, W·Uᵀ·diag(s) and U, for x = a·I + Uᵀ·diag(s)·U.
func onBasis(w *linalg.Workspace, at matrix, x *linalg.LowRank) (scalar float64, plain, weighted, basis matrix) {
	scalar, weights, u := x.Parts()
	basis = kernels.ViewOf(u)
	plain = product(w, at, basis.T())
	weighted = mats.Zeros(plain.Dims())
	for i := range height(plain) {
		floats.MulTo(weighted.Row(i), plain.Row(i), weights)
	}
	return scalar, plain, weighted, basis
}

// symmetric returns a copy of the symmetric matrix in the upper triangle of a.
func symmetric(w *linalg.Workspace, a matrix) matrix {
	s := clone(w, a)
	w.Kernels().Mirror(s)
	return s
}
