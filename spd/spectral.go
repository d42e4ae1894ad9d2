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

// ratios is how a metric is such a function.
type ratios struct {
	term     func(l float64) float64 // the share of one log-ratio in the raw value
	largest  bool                    // the raw value is the largest share, not their sum
	directed bool                    // it changes if A and B are swapped
	// ofReduced, if set, is a quick formula for a pair from reduce. It may return NaN.
	ofReduced func(o *operands, w *linalg.Workspace, s *stack, i, j int, a, b []float64) float64
}

func squared(l float64) float64 { return l * l }

// add returns a raw value with count more log-ratios of l.
func (r *ratios) add(raw, l float64, count int) float64 {
	if r.largest {
		return max(raw, r.term(l))
	}
	return raw + float64(count)*r.term(l)
}

func areClose(ratios []float64) bool {
	return ratios[0] > 1-closeRatio && ratios[len(ratios)-1] < 1+closeRatio
}

func areWide(ratios []float64, largest bool) bool {
	least := ratios[len(ratios)-1] / wideRatio
	if largest {
		least *= 100 // λ_min may be the whole result
	}
	return !(ratios[0] > least)
}

// ofValues returns the raw value for A and B from the ascending eigenvalues of
// B⁻¹·A, which it overwrites. It calls pair only if those are not accurate enough.
func (r *ratios) ofValues(w *linalg.Workspace, ratios []float64, pair func() (a, b *mat.SymDense)) (raw float64, _ error) {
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
	case areWide(ratios, r.largest):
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
	for p, l := range ratios {
		if !r.largest || p == 0 || p == len(ratios)-1 {
			raw = r.add(raw, l, 1)
		}
	}
	return raw, nil
}

// ofPair returns the raw value for A and B by way of their log-ratios.
func (r *ratios) ofPair(w *linalg.Workspace, s *stack, a, b *mat.SymDense) (float64, error) {
	defer s.Release(s.Mark())
	ratios := s.Take(a.SymmetricDim())
	if err := w.GeneralizedEigenvalues(ratios, a, b); err != nil {
		return 0, err
	}
	return r.ofValues(w, ratios, func() (_, _ *mat.SymDense) { return a, b })
}

// spectralRow factors matrix i and solves the whole row's eigenproblems as a batch.
func (p densePairs) spectralRow(ctx context.Context, w *linalg.Workspace, s *stack, dst []float64, i, first int) (err error) {
	d, x := p.x.Dim(), p.x.At(i)
	if p.ratios.directed { // and so here for listed pairs only
		dst[0], err = p.ratios.ofPair(w, s, x, p.y.At(first))
		return err
	}
	ratios := s.Take(len(dst) * d)
	err = w.GeneralizedEigenvaluesBatch(ctx, ratios, p.y.Slice(first, first+len(dst)), x)
	for k := 0; err == nil && k < len(dst); k++ {
		dst[k], err = p.ratios.ofValues(w, ratios[k*d:][:d], func() (_, _ *mat.SymDense) { return p.y.At(first + k), x })
	}
	return err
}

// whitenedLogs gives log(W·A·Wᵀ), where W whitens the mean of the matrices. The distance between
// two of those is at most ‖ℓ‖, and near it for matrices near that mean.
func whitenedLogs(ctx context.Context, w *linalg.Workspace, all *linalg.Batch) (imageFunc, error) {
	some := linalg.Select(all, spreadOver(all.Len(), 1024))
	centre, err := midpointOfMeans(ctx, w, some, slices.Repeat([]float64{1 / float64(some.Len())}, some.Len()))
	if err != nil {
		return nil, err
	}
	_, whitener, err := whitening(w, centre)
	return func(ctx context.Context, w *linalg.Workspace, dst, x *linalg.Batch) (blur float64, err error) {
		if err := w.CongruenceBatch(ctx, dst, whitener, x); err != nil {
			return 0, err
		}
		// A logarithm errs by ε times the condition number, which is at most tr C·tr C⁻¹.
		inverses, err := w.ApplyAll(ctx, linalg.Inv, dst)
		if err != nil {
			return 0, err
		}
		inverted := traces(inverses)
		for i, trace := range traces(dst) {
			blur = max(blur, 4*epsilon*trace*inverted[i])
		}
		return blur, w.ApplyBatch(ctx, dst, linalg.Log, dst)
	}, err
}
