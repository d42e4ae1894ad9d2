package spd

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/linalg"
)

var stein = geometry{
	name: "stein", domain: single.Definite, ratios: &ratios{term: logCoshOfHalf, fast: steinInLanes, quick: steinOfFactors},
	pair: &ratioPair, gradient: &steinGradient, prepare: withLogDets, table: steinCells.table,
	// The term is concave in ℓ², so the sum is least with one log-ratio.
	bound: &bound{images: whitenedLogs, least: func(gap, _ float64) float64 { return math.Sqrt(logCoshOfHalf(gap)) }},
	mean:  descentMean(steinCost), ofParts: descentOfParts(steinCost),
	listed: descentInLanes(4, func(g *lanes.Group, y lanes.Matrix) lanes.Matrix {
		return g.Shift(g.Multiple(-4, g.Apply(&inversion, g.Shift(y, 1).Narrow(wideLogs))), 2)
	}),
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

func steinInLanes(g *lanes.Group, a, b lanes.Matrix) lanes.Vector {
	raw := g.LogDet(g.Add(0.5, g.Copy(a), 0.5, b))
	ofA, ofB := g.LogDet(g.Admit(single.Definite, a)), g.LogDet(g.Admit(single.Definite, b))
	for lane, middle := range raw {
		if raw[lane] = steinOf(g.Order(), middle, ofA[lane], ofB[lane]); math.IsNaN(raw[lane]) {
			g.Pass(lane)
		}
	}
	return raw
}

func steinOfFactors(w *single.Workspace, a, b, factorA, factorB view) float64 {
	return steinOf(rowsOf(a), midpointLogDet(w, a, b), w.LogDetOfFactor(factorA), w.LogDetOfFactor(factorB))
}

// midpointLogDet returns logdet((A + B)/2), or NaN if rounding defeats the factorisation.
func midpointLogDet(w *single.Workspace, a, b view) float64 {
	u := copyOf(w, a)
	combine(w, 0.5, u, 0.5, b)
	if !w.Kernels().Cholesky(u, u) {
		return math.NaN()
	}
	return w.LogDetOfFactor(u)
}

var steinCells = cells{
	fast: func(g *lanes.Group, t *block, i int, a []float64, b lanes.Matrix) lanes.Vector {
		raw := g.LogDet(g.Add(0.5, g.Spread(a), 0.5, b))
		for lane, middle := range raw {
			raw[lane] = t.stein(i, t.skip+g.Index(lane), middle)
		}
		return raw
	},
	careful: func(w *single.Workspace, t *block, i, j int, a, b view) float64 {
		return t.stein(i, j, midpointLogDet(w, a, b))
	},
}

// stein is steinOf for a cell. The log-determinant of an ill-conditioned matrix differs from one method
// to the next by more than cancelled allows for, and equal matrices must still give 0.
func (t *block) stein(i, j int, middle float64) float64 {
	raw := steinOf(t.a.Dim(), middle, t.ofA[i], t.ofB[j])
	if raw < 1 && single.Equal(viewOf(t.a.(*linalg.Batch), i), viewOf(t.b.(*linalg.Batch), j)) {
		return math.NaN()
	}
	return raw
}

// steinGradient is (A + B)⁻¹ − A⁻¹/2, written as (A + B)⁻¹·(A − B)·A⁻¹/2 so that nothing cancels.
var steinGradient = lanes.Op{
	Fast: func(g *lanes.Group) {
		a, b := g.Load(0), g.Admit(single.Definite, g.Load(1))
		half := g.Product(g.Apply(&inversion, g.Add(1, g.Copy(a), 1, b)), g.Add(-0.5, b, 0.5, a))
		g.StoreFinite(0, g.SymmetricProduct(half, g.Apply(&inversion, a)))
	},
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		a, k := it.Input(0), w.Kernels()
		sum, gap, half := copyOf(w, a), copyOf(w, a), w.Temp(a.Dims())
		combine(w, 1, sum, 1, it.Input(1))
		combine(w, 0.5, gap, -0.5, it.Input(1))
		if f := w.Apply(sum, &inversion, single.Float64, sum); f != nil {
			return f
		}
		k.Mul(half, 1, sum, w.Full(gap), 0)
		if f := w.Apply(sum, &inversion, it.In[0].Precision, a); f != nil {
			return f
		}
		k.Mul(gap.Upper(), 1, half, sum, 0)
		return setResult(w, it, single.Symmetric, gap)
	},
}

// steinCost has for its downhill the mean of 2·I − 2·((I + Y)/2)⁻¹, which is 2·tanh(ℓ/2).
func steinCost(ctx context.Context, w *linalg.Workspace, p *descent, whitener *mat.Dense) (cost float64, downhill []float64, err error) {
	k, y := w.Kernels(), p.moved
	if p.wide { // Y cannot be formed, but its logarithm can.
		terms := borrow(y.Len(), y.Dim())
		defer giveBack(terms, nil)
		err = cmp.Or(p.logs(ctx, w, whitener), w.ApplyBatch(ctx, terms, linalg.Scalar(logCoshOfHalf), y),
			w.ApplyBatch(ctx, y, linalg.Scalar(func(l float64) float64 { return 2 * math.Tanh(l/2) }), y))
		return k.Dot(p.weights, traces(terms)), weightedSum(w, y, p.weights).Data(), err
	}
	if whitener == nil {
		copy(y.Data(), p.x.Data())
	} else if err := w.CongruenceBatch(ctx, y, whitener, p.x); err != nil {
		return 0, nil, err
	}
	ends, err := logDets(ctx, w, y)
	if err != nil {
		return 0, nil, err
	}
	for i := range y.Len() {
		scaleAndShift(k, viewOf(y, i), 0.5, 0.5)
	}
	middles, err := logDets(ctx, w, y)
	if err == nil {
		err = w.ApplyBatch(ctx, y, linalg.Inv, y)
	}
	if err != nil {
		return 0, nil, err
	}
	sum := weightedSum(w, y, p.weights)
	scaleAndShift(k, viewOf(sum, 0), -2, 2)
	k.Mirror(viewOf(sum, 0))
	return k.Dot(p.weights, middles) - k.Dot(p.weights, ends)/2, sum.Data(), nil
}
