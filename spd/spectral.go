package spd

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/linalg"
)

// Riemann, Thompson, Stein, KL and Jeffreys are functions of the log-ratios
// ℓ = log λ(B⁻¹·A). Each has a quick formula, and falls back on log-ratios that are
// computed with care when that formula would lose digits.

const (
	// closeRatio is the |λ − 1| under which the rounding of λ shows in log λ.
	closeRatio = 1e-3
	// wideRatio is the λ_max/λ_min over which λ_min has too few digits.
	wideRatio = 1e7
)

// term returns the share of one log-ratio in the raw value.
func (m Metric) term(l float64) float64 {
	switch m {
	case Stein: // log cosh(ℓ/2)
		if l = math.Abs(l); l > 80 {
			return l/2 - math.Ln2
		}
		s := math.Sinh(l / 4)
		return math.Log1p(2 * s * s)
	case Jeffreys: // cosh ℓ − 1
		s := math.Sinh(l / 2)
		return 2 * s * s
	case KL:
		if math.Abs(l) < 1e-3 {
			return l * l / 4 * (1 + l/3*(1+l/4*(1+l/5)))
		}
		return (math.Expm1(l) - l) / 2
	}
	return l * l
}

// ofLogRatios returns the raw value for ascending or descending log-ratios.
func (m Metric) ofLogRatios(w *linalg.Workspace, logs []float64) (raw float64) {
	switch m {
	case Riemann:
		return w.Kernels().Dot(logs, logs)
	case Thompson:
		return max(m.term(logs[0]), m.term(logs[len(logs)-1]))
	}
	for _, l := range logs {
		raw += m.term(l)
	}
	return raw
}

func areClose(ratios []float64) bool {
	return ratios[0] > 1-closeRatio && ratios[len(ratios)-1] < 1+closeRatio
}

func (m Metric) areWide(ratios []float64) bool {
	least := ratios[len(ratios)-1] / wideRatio
	if m == Thompson {
		least *= 100 // λ_min may be the whole result
	}
	return !(ratios[0] > least)
}

// ofRatios returns the raw value for A and B from the ascending eigenvalues of
// B⁻¹·A, which it overwrites. It calls pair only if those are not accurate enough.
func (m Metric) ofRatios(w *linalg.Workspace, ratios []float64, pair func() (a, b *mat.SymDense)) (float64, error) {
	switch d := len(ratios); {
	case areClose(ratios):
		// The eigenvalues of B⁻¹·(A − B) are λ − 1, with all their digits.
		a, b := pair()
		gap := mat.NewSymDense(d, nil)
		gap.ScaleSym(-1, b)
		gap.AddSym(gap, a)
		if err := w.GeneralizedEigenvalues(ratios, gap, b); err != nil {
			return 0, err
		}
		for p, x := range ratios {
			ratios[p] = math.Log1p(x)
		}
	case m.areWide(ratios):
		// The small eigenvalues are the reciprocals of the large ones of A⁻¹·B.
		a, b := pair()
		inverse := make([]float64, d)
		if err := w.GeneralizedEigenvalues(inverse, b, a); err != nil {
			return 0, err
		}
		slices.Reverse(inverse)
		most := ratios[d-1]
		for p, x := range ratios {
			if ratios[p] = math.Log(x); inverse[p]/inverse[0] > x/most {
				ratios[p] = -math.Log(inverse[p])
			}
		}
	default:
		vectorKernels(w).Log(ratios)
	}
	return m.ofLogRatios(w, ratios), nil
}

// ofPair returns the raw value for A and B by way of their log-ratios.
func (m Metric) ofPair(w *linalg.Workspace, a, b *mat.SymDense) (float64, error) {
	ratios := make([]float64, a.SymmetricDim())
	if err := w.GeneralizedEigenvalues(ratios, a, b); err != nil {
		return 0, err
	}
	return m.ofRatios(w, ratios, func() (_, _ *mat.SymDense) { return a, b })
}

// spectralRow factors matrix i and solves the whole row's eigenproblems as a batch.
func (p densePairs) spectralRow(ctx context.Context, w *linalg.Workspace, s *stack, dst []float64, i, first int) (err error) {
	d, x := p.x.Dim(), p.x.At(i)
	if p.metric == KL { // not symmetric, and here for listed pairs only
		dst[0], err = KL.ofPair(w, x, p.y.At(first))
		return err
	}
	ratios := s.Take(len(dst) * d)
	err = w.GeneralizedEigenvaluesBatch(ctx, ratios, p.y.Slice(first, first+len(dst)), x)
	for k := 0; err == nil && k < len(dst); k++ {
		dst[k], err = p.metric.ofRatios(w, ratios[k*d:][:d], func() (_, _ *mat.SymDense) { return p.y.At(first + k), x })
	}
	return err
}
