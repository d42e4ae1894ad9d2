package spd

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

var riemann = geometry{
	name: "riemann", ratios: &ratios{term: squared},
	prepare: checked, table: (*operands).riemannTable, row: densePairs.spectralRow, pair: riemannPair,
	bound: &bound{images: whitenedLogs, least: func(gap, _ float64) float64 { return gap }},
	mean:  descentMean(riemannCost), ofParts: descentOfParts(riemannCost), median: riemannMedian, geodesic: checkedGeodesic(riemannGeodesic),
	tangent: &tangentMaps{start: riemannStart, log: riemannLog, exp: riemannExp, transport: riemannTransport},
}

// riemannTable needs no eigenvalues, but for the pairs that are very close or far apart.
func (o *operands) riemannTable(ctx context.Context, w *linalg.Workspace, dst *mat.Dense, progress func(done, total int)) error {
	if o.reductionPays() || vectorKernels(w).Library != nil {
		return o.byRows(ctx, w, dst, progress)
	} else if o.a.Len() > o.b.Len() {
		return o.turned(ctx, w, dst, progress)
	}
	p, err := o.dense(ctx, w)
	if err == nil {
		w.Progress = progress
		err = w.SqLogRatios(ctx, micro.Access{}, kernels.ViewOf(dst), o.same, p.x, p.y)
	}
	if w.Progress = nil; err == nil {
		err = each(ctx, w, o.a.Len(), func(w *linalg.Workspace, s *stack, i int) (err error) {
			row, j := dst.RawRowView(i), 0
			if o.same {
				row[i], j = 0, i+1
			}
			for ; j < len(row) && err == nil; j++ {
				end := j
				for end < len(row) && math.IsNaN(row[end]) {
					end++
				}
				if s.Release(0); end > j {
					err, j = p.spectralRow(ctx, w, s, row[j:end], i, j), end
				}
			}
			return unindexed(err)
		})
	}
	if o.same {
		w.Kernels().Mirror(kernels.ViewOf(dst))
	}
	return named("a pair", unindexed(err))
}

func riemannPair(w *Workspace, _ *geometry) float64 {
	ctx, raw := context.Background(), w.s.Take(1)
	if w.w.Check(ctx, linalg.Log, w.halves[1]) != nil || w.w.SqLogRatios(ctx, micro.Access{}, square(1, raw), false, w.halves[0], w.halves[1]) != nil {
		return math.NaN()
	}
	return raw[0]
}

// riemannCost has for its downhill the mean of log Y.
func riemannCost(ctx context.Context, w *linalg.Workspace, p *descent, y *linalg.Batch) (cost float64, downhill []float64, err error) {
	if err := w.ApplyBatch(ctx, p.moved, linalg.Log, y); err != nil {
		return 0, nil, err
	}
	for i, weight := range p.weights {
		cost += weight * w.Kernels().Dot(item(p.moved, i), item(p.moved, i))
	}
	return cost, weightedSum(w, p.moved, p.weights).Data(), nil
}

// riemannGeodesic returns Uᵀ·Q·Λᵗ·Qᵀ·U, where A = UᵀU and U⁻ᵀ·B·U⁻¹ = Q·Λ·Qᵀ.
func riemannGeodesic(w *linalg.Workspace, a, b mat.Symmetric, t float64) (*mat.SymDense, error) {
	u, whitener, err := whitening(w, a)
	if err != nil {
		return nil, err
	}
	var ratio mat.SymDense
	var q mat.Dense
	values, exponent := make([]float64, a.SymmetricDim()), t/2
	if err := w.Congruence(&ratio, whitener, b); err != nil {
		return nil, err
	}
	if isNarrow(w, &ratio, make([]float64, len(values)*len(values))) {
		if err := w.Apply(&ratio, linalg.Pow(exponent), &ratio); err != nil {
			return nil, err
		}
		return gramOf(w, product(w, symView(&ratio), kernels.ViewOf(u).Upper())), nil
	}
	if err := w.Eigen(values, &q, &ratio); err != nil {
		return nil, err
	}
	if areWide(values, false) {
		// With B = VᵀV, the singular values of V·U⁻¹ are √Λ, and span half the digits.
		v, err := choleskyOf(w, b)
		if err != nil {
			return nil, err
		}
		var svd mat.SVD
		if !svd.Factorize(product(w, kernels.ViewOf(v), kernels.ViewOf(whitener).T()), mat.SVDThinV) {
			return nil, fault(linalg.ErrNoConvergence, "")
		}
		svd.VTo(&q)
		values, exponent = svd.Values(values), t
	}
	z := product(w, kernels.ViewOf(&q).T(), kernels.ViewOf(u))
	for p, value := range values {
		w.Kernels().Scale(z.RawRowView(p), math.Pow(value, exponent), z.RawRowView(p))
	}
	return gramOf(w, z), nil
}

// isNarrow reports whether the least eigenvalue is above the trace over wideRatio.
func isNarrow(w *linalg.Workspace, a *mat.SymDense, work []float64) bool {
	k, d := w.Kernels(), a.SymmetricDim()
	lowered := square(d, work)
	k.Copy(lowered, symView(a))
	scaleAndShift(k, lowered, 1, -a.Trace()/wideRatio)
	return k.Cholesky(lowered, lowered)
}

func riemannStart(w *linalg.Workspace, t *TangentSpace) (err error) {
	t.root, t.inverseRoot, err = roots(w, t.base.At(0))
	return err
}

// roots returns C^½ and C^−½.
func roots(w *linalg.Workspace, c mat.Symmetric) (root, inverseRoot *mat.SymDense, err error) {
	if inverseRoot, err = apply(w, linalg.InvSqrt, c); err == nil {
		root, err = apply(w, linalg.Sqrt, c)
	}
	return root, inverseRoot, err
}

func riemannLog(ctx context.Context, w *linalg.Workspace, t *TangentSpace, failed *failures, dst, x *linalg.Batch) bool {
	return failed.add(w.CongruenceBatch(ctx, dst, t.inverseRoot, x)) &&
		failed.add(relative(basePoint, w.ApplyBatch(ctx, dst, linalg.Log, dst)))
}

func riemannExp(ctx context.Context, w *linalg.Workspace, t *TangentSpace, step func(error) bool, v *linalg.Batch) {
	if step(w.ApplyBatch(ctx, v, linalg.Exp, v)) {
		step(w.CongruenceBatch(ctx, v, t.root, v))
	}
}

// riemannTransport is V ↦ E·V·Eᵀ with E = C^½·(C^−½·B·C^−½)^½·C^−½, for the other base point B.
func riemannTransport(ctx context.Context, w *linalg.Workspace, from, to *TangentSpace, dst, v *linalg.Batch) error {
	middle := &mat.SymDense{}
	err := w.Congruence(middle, from.inverseRoot, to.base.At(0))
	if err == nil {
		middle, _, err = roots(w, middle)
	}
	if err != nil {
		return named("the ratio of the base points", err)
	}
	left := product(w, symView(from.root), symView(middle))
	return w.CongruenceBatch(ctx, dst, product(w, kernels.ViewOf(left), symView(from.inverseRoot)), v)
}
