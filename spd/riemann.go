package spd

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/linalg"
)

var riemann = geometry{
	name: "riemann", domain: single.Definite, reduces: true,
	ratios: &ratios{
		term:  squared,
		fast:  func(g *lanes.Group, a, b lanes.Matrix) lanes.Vector { return g.SumLogSquares(ratioMatrix(g, a, b)) },
		quick: func(w *single.Workspace, a, _, _, v view) float64 { return w.SumLogSquares(whitenerOf(w, v), a) },
	},
	pair: &ratioPair, geodesic: &riemannGeodesic, gradient: &riemannGradient, prepare: checked, table: riemannCells.table,
	bound: &bound{images: whitenedLogs, least: func(gap, _ float64) float64 { return gap }},
	mean:  descentMean(riemannCost), ofParts: descentOfParts(riemannCost), median: riemannMedian,
	listed:  descentInLanes(1, func(g *lanes.Group, y lanes.Matrix) lanes.Matrix { return g.Apply(&logarithm, y.Narrow(wideLogs)) }),
	tangent: &tangentMaps{start: riemannStart, log: riemannLog, exp: riemannExp, transport: riemannTransport},
}

var riemannCells = cells{
	row: whitenerRow,
	fast: func(g *lanes.Group, _ *block, _ int, whiten []float64, b lanes.Matrix) lanes.Vector {
		return g.SumLogSquares(g.CongruenceBy(whiten, g.Order(), micro.Lower, b))
	},
	careful: func(w *single.Workspace, t *block, i, j int, whiten, b view) float64 {
		if w.Set().Library != nil {
			return ofNarrowRatios(w, t, i, j, whiten, b)
		}
		return w.SumLogSquares(whiten.Lower(), b)
	},
}

// wideLogs is the span of the ratios up to which a function of the whitened matrix keeps about eight digits.
const wideLogs = 0x1p30

// riemannGeodesic is Uᵀ·Yᵗ·U, where A = UᵀU and Y = U⁻ᵀ·B·U⁻¹.
var riemannGeodesic = lanes.Op{
	Fast: func(g *lanes.Group) {
		g.Store(0, riemannPoint(g, g.Load(0), g.Load(1), func(y lanes.Matrix) lanes.Matrix {
			t := g.LoadVector(2)
			g.Workspace().Set().Scale(t, 0.5, t)
			if g.In[2].Step == 0 && g.Order() > 3 { // One exponent for all has a rule of its own.
				return g.Apply(&single.Func{Kind: single.Pow, Power: t[0]}, y)
			}
			return g.Power(y, t)
		}))
	},
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		u, _, f := ofBoth(w, it, (*single.Workspace).Cholesky)
		if f != nil {
			return f
		}
		k, whiten, b, t := w.Kernels(), whitenerOf(w, u), it.Input(1), it.Input(2).Row(0)[0]
		y, z := w.Temp(b.Dims()), w.Temp(b.Dims())
		if w.Congruence(y, whiten, b) == nil && w.ApplyNarrow(y, &single.Func{Kind: single.Pow, Power: t / 2}, y, wideLogs) {
			k.Mul(z, 1, y, u, 0)
		} else if f := wideRiemannFactor(w, z, it.Input(0), b, u, whiten, t); f != nil {
			return w.Blame(resultOfPair, f)
		}
		k.SymRankK(y, 1, z.T(), 0)
		return w.Blame(resultOfPair, setResult(w, it, single.Definite, y))
	},
}

// riemannPoint returns Uᵀ·P²·U, where P is half the power of Y.
func riemannPoint(g *lanes.Group, a, b lanes.Matrix, half func(y lanes.Matrix) lanes.Matrix) lanes.Matrix {
	u := g.Cholesky(a)
	y := g.Gram(g.Divide(g.Cholesky(b), u))
	return g.Admit(single.Definite, g.Gram(g.Product(half(y.Narrow(wideLogs)), u)))
}

// wideRiemannFactor sets z to a factor of the point at t, for ratios of any spread. With B = VᵀV and
// U⁻ᵀ·Vᵀ = Q·Σ·Pᵀ, that is Σᵗ·Qᵀ·U, and also Σᵗ⁻¹·Pᵀ·V. Each entry is taken from the one whose terms are smaller.
func wideRiemannFactor(w *single.Workspace, z, a, b, u, whiten view, t float64) *single.Flaw {
	n := rowsOf(a)
	logs, rows, v, f := w.PeelRatios(whiten, b, u)
	if f != nil {
		return f
	}
	w.Kernels().Mul(z, 1, rows.Slice(0, n, 0, n), v, 0)
	crossing := w.Floats(n)
	for j := range crossing {
		crossing[j] = math.Log(b.Row(j)[j]) - math.Log(a.Row(j)[j])
	}
	for i, l := range logs {
		row, fromA, fromB := z.Row(i), math.Exp(t*l/2), math.Exp((t-1)*l/2)
		for j, x := range rows.Row(i)[n:] {
			if l < crossing[j] {
				row[j] = fromA * x
			} else {
				row[j] *= fromB
			}
		}
	}
	return nil
}

func riemannMidpoint(w *linalg.Workspace, a, b *mat.SymDense) (*mat.SymDense, error) {
	middle := mat.NewSymDense(a.SymmetricDim(), nil)
	args := lanes.Args{In: arrays{lanes.Shared(symView(a)), lanes.Shared(symView(b)), lanes.Numbers([]float64{0.5})}}
	args.Out[0] = lanes.Shared(symView(middle))
	return middle, unindexed(lanes.One(core(w), &riemannGeodesic, &args).Err())
}

// logsFrom sets each matrix of dst to log(W·X·Wᵀ), for a whitener W and the same definite matrix of x.
func logsFrom(ctx context.Context, w *linalg.Workspace, dst *linalg.Batch, whitener []float64, x *linalg.Batch) error {
	args := lanes.Args{In: arrays{arrayOf(x), lanes.Of(x.Dim(), x.Dim(), whitener)}, Out: arrays{arrayOf(dst)}, Reach: x.Dim()}
	return lanes.Map(ctx, core(w), &whitenedLog, x.Len(), &args)
}

var whitenedLog = lanes.Op{
	Fast: func(g *lanes.Group) {
		g.Store(0, g.Apply(&logarithm, g.CongruenceBy(g.In[1].Data, g.Order(), micro.Whole, g.Load(0)).Narrow(wideLogs)))
	},
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		return logFrom(w, it.Output(0), it.Input(1), it.Input(0))
	},
}

// logFrom sets dst = log(W·X·Wᵀ), unless it fails.
func logFrom(w *single.Workspace, dst, whiten, x view) *single.Flaw {
	n, y := rowsOf(x), w.Temp(x.Dims())
	if w.Congruence(y, whiten, x) == nil && w.ApplyNarrow(dst, &logarithm, y, wideLogs) {
		return nil
	}
	w.Complete(y, 0) // the identity
	logs, rows, _, f := w.PeelRatios(whiten, x, y)
	if f == nil {
		w.Compose(dst, logs, rows.Slice(0, n, n, 2*n))
		w.Kernels().Mirror(dst)
	}
	return f
}

// riemannGradient is −2·Wᵀ·log(W·B·Wᵀ)·W, for the whitener W of A.
var riemannGradient = lanes.Op{
	Fast: func(g *lanes.Group) {
		u := g.Cholesky(g.Load(0))
		log := g.Apply(&logarithm, g.Gram(g.Divide(g.Cholesky(g.Load(1)), u)).Narrow(wideLogs))
		g.StoreFinite(0, g.Congruence(g.Inverse(u), g.Multiple(-2, log)))
	},
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		whiten, f := w.Whitener(it.In[0].Precision, it.Input(0))
		log := w.Temp(whiten.Dims())
		if f == nil {
			f = logFrom(w, log, whiten, it.Input(1))
		}
		if f != nil {
			return f
		}
		scaleAndShift(w.Kernels(), log, -2, 0)
		return w.Congruence(it.Output(0), whiten.T(), log)
	},
}

// riemannCost has for its downhill the mean of log Y.
func riemannCost(ctx context.Context, w *linalg.Workspace, p *descent, whitener *mat.Dense) (cost float64, downhill []float64, err error) {
	if err := p.logs(ctx, w, whitener); err != nil {
		return 0, nil, err
	}
	for i, weight := range p.weights {
		cost += weight * w.Kernels().Dot(item(p.moved, i), item(p.moved, i))
	}
	return cost, weightedSum(w, p.moved, p.weights).Data(), nil
}
