package spd

import (
	"context"
	"math"
	"slices"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

var stein = geometry{
	name: "stein", ratios: &ratios{term: logCoshOfHalf, ofReduced: steinOfReduced},
	prepare: withLogDets, table: (*operands).byRows, row: densePairs.steinRow, pair: steinPair,
	// The term is concave in ℓ², so the sum is least with one log-ratio.
	bound: &bound{images: whitenedLogs, least: func(gap, _ float64) float64 { return math.Sqrt(logCoshOfHalf(gap)) }},
	mean:  descentMean(steinCost), ofParts: descentOfParts(steinCost),
}

func logCoshOfHalf(l float64) float64 {
	if l = math.Abs(l); l > 80 {
		return l/2 - math.Ln2
	}
	s := math.Sinh(l / 4)
	return math.Log1p(2 * s * s)
}

// steinOf returns the raw value from three log-determinants, or NaN if it has cancelled.
func steinOf(d int, middle, a, b float64) float64 {
	if raw := middle - (a+b)/2; !cancelled(raw, d, a, b) {
		return raw
	}
	return math.NaN()
}

func midpoint(k *kernels.Workspace, dst, a, b []float64) {
	k.Scale(dst, 0.5, a)
	k.AddScaled(dst, 0.5, b)
}

// midpointLogDet returns logdet((A + B)/2) for two d×d arrays, or NaN if rounding
// defeats the factorisation.
func midpointLogDet(w *linalg.Workspace, s *stack, d int, a, b []float64) (logDet float64) {
	defer s.Release(s.Mark())
	k, sum, pivots := w.Kernels(), s.Take(d*d), s.Take(d)
	midpoint(k, sum, a, b)
	if u := square(d, sum); !k.Cholesky(u, u) {
		return math.NaN()
	}
	for p := range pivots {
		pivots[p] = sum[p*d+p]
	}
	vectorKernels(w).Log(pivots)
	for _, l := range pivots {
		logDet += 2 * l
	}
	return logDet
}

// steinRow takes small midpoints as a batch.
func (p densePairs) steinRow(ctx context.Context, w *linalg.Workspace, s *stack, dst []float64, i, first int) (err error) {
	d, x := p.x.Dim(), item(p.x, i)
	if block := 1 << 14 / (d * d) &^ 7; block == 0 || len(dst) == 1 {
		err = each(ctx, w, len(dst), func(w *linalg.Workspace, s *stack, k int) error {
			dst[k] = midpointLogDet(w, s, d, x, item(p.y, first+k))
			return nil
		})
	} else {
		middles := linalg.MakeBatch(min(block, len(dst)), d)
		for lo := 0; lo < len(dst) && err == nil; lo += block {
			n := min(block, len(dst)-lo)
			for k := range n {
				midpoint(w.Kernels(), item(middles, k), x, item(p.y, first+lo+k))
			}
			if w.LogDetBatch(ctx, dst[lo:lo+n], middles.Slice(0, n)) != nil {
				err = ctx.Err() // a midpoint that fails is NaN
			}
		}
	}
	for k := 0; k < len(dst) && err == nil; k++ {
		// The log-determinant of an ill-conditioned matrix differs from one method to the
		// next by more than cancelled allows for, and equal matrices must still give 0.
		j := first + k
		if dst[k] = steinOf(d, dst[k], p.ofA[i], p.ofB[j]); math.IsNaN(dst[k]) || slices.Equal(x, item(p.y, j)) {
			dst[k], err = p.ratios.ofPair(w, s, p.x.At(i), p.y.At(j))
		}
	}
	return err
}

func steinOfReduced(o *operands, w *linalg.Workspace, s *stack, i, j int, a, b []float64) float64 {
	x, y := o.a.(linalg.LowRanks)[i], o.b.(linalg.LowRanks)[j]
	alpha, _, _ := x.Parts()
	beta, _, _ := y.Parts()
	d, n := o.a.Dim(), x.Rank()+y.Rank()
	return steinOf(d, midpointLogDet(w, s, n, a, b)+float64(d-n)*math.Log(alpha/2+beta/2), o.ofA[i], o.ofB[j])
}

func steinPair(w *Workspace, _ *geometry) float64 {
	d, a, b, logDets := w.pair.Dim(), item(w.pair, 0), item(w.pair, 1), w.s.Take(2)
	if w.w.LogDetBatch(context.Background(), logDets, w.pair) != nil || slices.Equal(a, b) {
		return math.NaN()
	}
	return steinOf(d, midpointLogDet(w.w, &w.s, d, a, b), logDets[0], logDets[1])
}

// steinCost has for its downhill the mean of 2·I − 2·((I + Y)/2)⁻¹.
func steinCost(ctx context.Context, w *linalg.Workspace, p *descent, y *linalg.Batch) (cost float64, downhill []float64, err error) {
	k := w.Kernels()
	ends, err := logDets(ctx, w, y)
	if err != nil {
		return 0, nil, err
	}
	copy(p.moved.Data(), y.Data())
	for i := range y.Len() {
		scaleAndShift(k, viewOf(p.moved, i), 0.5, 0.5)
	}
	middles, err := logDets(ctx, w, p.moved)
	if err == nil {
		err = w.ApplyBatch(ctx, p.moved, linalg.Inv, p.moved)
	}
	if err != nil {
		return 0, nil, err
	}
	sum := weightedSum(w, p.moved, p.weights)
	scaleAndShift(k, viewOf(sum, 0), -2, 2)
	k.Mirror(viewOf(sum, 0))
	return k.Dot(p.weights, middles) - k.Dot(p.weights, ends)/2, sum.Data(), nil
}
