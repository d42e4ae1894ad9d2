package spd

import (
	"context"
	"math"
	"slices"

	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/micro"
	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/linalg"
)

// The Wasserstein geometry is the Euclidean one of factors. For C = UᵀU, let Z be
// the factor of X = ZᵀZ that is nearest to U, and call it aligned. The distance is
// ‖Z − U‖, and the geodesic is the straight line from U to Z. For any factor V of X, the squared
// distance is also ‖U‖² + ‖V‖², less twice the sum of the singular values of U·Vᵀ.

var wasserstein = geometry{
	name: "wasserstein", domain: single.Semidefinite, reduces: true,
	pair: buresPair((*lanes.Group).LoadFactor, (*single.Workspace).Factor), geodesic: &wassersteinGeodesic, gradient: &wassersteinGradient,
	prepare: withTraces, table: wassersteinCells.table,
	prepared: buresPair((*lanes.Group).LoadGeneral, func(w *single.Workspace, _ single.Precision, u view) (view, *single.Flaw) {
		return trimmed(w, u), nil
	}),
	bound: &bound{images: rootImages, least: func(gap, _ float64) float64 { return gap / math.Sqrt2 }},
	mean:  wassersteinMean, ofParts: wassersteinOfParts, listed: barycentreInLanes, tangent: &wassersteinTangent,
}

// factorsOf checks the matrices, and borrows a factor of each, which ends with rows of zeros if it is singular.
func factorsOf(ctx context.Context, w *linalg.Workspace, c linalg.Collection) (*linalg.Batch, error) {
	x, err := w.Dense(ctx, c)
	if err != nil {
		return nil, err
	}
	factors := borrow(x.Len(), x.Dim())
	return factors, lanes.Map(ctx, core(w), &factoring, x.Len(), &lanes.Args{In: arrays{arrayOf(x)}, Out: arrays{arrayOf(factors)}})
}

var factoring = lanes.Op{
	Fast: func(g *lanes.Group) {
		a := g.Load(0)
		// Aligned factors keep small units apart only if the large ones come first, as the careful side has them.
		for diagonal, lane := g.Diagonal(a), 0; lane < g.Lanes(); lane++ {
			if single.ScalesOf(diagonal[lane:], g.Lanes()).Floor() > 0 {
				g.Refuse(lane)
			}
		}
		g.Store(0, g.Cholesky(a))
	},
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		u, f := w.Factor(it.In[0].Precision, it.Input(0))
		if f == nil {
			pad(w, it.Output(0), u)
		}
		return f
	},
}

// pad copies u to the top of dst, and makes the rest zero.
func pad(w *single.Workspace, dst, u view) view {
	rank, d := u.Dims()
	w.Kernels().Copy(dst.Slice(0, rank, 0, d), u)
	for i := rank; i < rowsOf(dst); i++ {
		clear(dst.Row(i))
	}
	return dst
}

// trimmed undoes pad, and sees whether u is triangular.
func trimmed(w *single.Workspace, u view) view {
	rank, d := u.Dims()
	for rank > 0 && w.Set().MaxAbs(u.Row(rank-1)) == 0 {
		rank--
	}
	for i := range rank {
		if w.Set().MaxAbs(u.Row(i)[:i]) != 0 {
			return u.Slice(0, rank, 0, d)
		}
	}
	return u.Slice(0, rank, 0, d).Upper()
}

// withTraces prepares the factors.
func withTraces(ctx context.Context, w *linalg.Workspace, _ *geometry, c linalg.Collection) (linalg.Collection, []float64, error) {
	factors, err := factorsOf(ctx, w, c)
	if err != nil {
		return nil, nil, err
	}
	sizes := make([]float64, c.Len())
	for i := range sizes {
		sizes[i] = w.Kernels().Dot(item(factors, i), item(factors, i))
	}
	return factors, sizes, nil
}

// rootImages bound the distance, which is at least ‖A^½ − B^½‖/√2. They are given the factors.
func rootImages(context.Context, *linalg.Workspace, *linalg.Batch) (imageFunc, error) {
	return func(ctx context.Context, w *linalg.Workspace, dst, factors *linalg.Batch) (blur float64, err error) {
		for i := range dst.Len() {
			w.Kernels().Gram(viewOf(dst, i), viewOf(factors, i).T())
		}
		return 4 * math.Sqrt(float64(dst.Dim())*epsilon*slices.Max(traces(dst))), w.ApplyBatch(ctx, dst, linalg.Sqrt, dst)
	}, nil
}

// buresOf returns the raw value from the sum of the traces and that of the singular values, or NaN if
// it has cancelled, or if the noise of the second sum would show in its ninth digit.
func buresOf(traces, roots, noise float64) float64 {
	if raw := traces - 2*roots; raw > 1e-5*traces && raw > 1e9*noise {
		return raw
	}
	return math.NaN()
}

// buresPair returns the distance as an operation, given the ways to get a factor.
func buresPair(load func(*lanes.Group, int) lanes.Matrix, factor func(*single.Workspace, single.Precision, view) (view, *single.Flaw)) *lanes.Op {
	// attempt takes the singular values of M = U·Vᵀ from M·Mᵀ or, with rotations, from M itself.
	attempt := func(g *lanes.Group, rotations bool) {
		u, v := load(g, 0), load(g, 1)
		m, ofA, ofB := g.Product(u, v.T()), g.Inner(u, u), g.Inner(v, v)
		var raw, noise lanes.Vector
		if rotations {
			raw, noise = g.Sum(g.SingularValues(m, epsilon)), g.NewVector(1)
			clear(noise)
		} else {
			raw, noise = g.SumRoots(g.Gram(m.T()))
		}
		for lane, roots := range raw {
			raw[lane] = buresOf(ofA[lane]+ofB[lane], roots, noise[lane])
			if math.IsNaN(buresOf(ofA[lane]+ofB[lane], roots, 0)) {
				g.Refuse(lane)
			} else if math.IsNaN(raw[lane]) {
				g.Pass(lane)
			}
		}
		storeDistances(g, raw)
	}
	return &lanes.Op{
		Fast: func(g *lanes.Group) {
			attempt(g, false)
			if g.Order() <= g.Workspace().Limits().RotateMax && g.Retry() {
				attempt(g, true)
			}
		},
		Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
			u, v, f := ofBoth(w, it, factor)
			if f != nil {
				return f
			}
			raw, f := bures(w, u, v)
			return setDistance(w, it, math.Sqrt(raw), f)
		},
	}
}

var wassersteinCells = cells{
	column: func(g *lanes.Group) lanes.Matrix { return g.Gram(g.LoadGeneral(0)) },
	fast: func(g *lanes.Group, t *block, i int, u []float64, b lanes.Matrix) lanes.Vector {
		raw, noise := g.SumRoots(g.CongruenceBy(u, g.Order(), micro.Whole, b))
		for lane, roots := range raw {
			raw[lane] = buresOf(t.ofA[i]+t.ofB[t.skip+g.Index(lane)], roots, noise[lane])
		}
		return raw
	},
	careful: func(w *single.Workspace, _ *block, _, _ int, u, v view) float64 {
		raw, f := bures(w, trimmed(w, u), trimmed(w, v))
		if f != nil {
			return math.NaN()
		}
		return raw
	},
}

// bures returns the raw value from any two factors.
func bures(w *single.Workspace, u, v view) (float64, *single.Flaw) {
	if rowsOf(v) > rowsOf(u) {
		u, v = v, u
	}
	a, b := w.SumSquares(u), w.SumSquares(v)
	if a == 0 || b == 0 {
		return a + b, nil
	}
	// The eigenvalues of M·Mᵀ err by ε times the largest, and a root magnifies that in the small ones. If it
	// would show, the largest singular values are taken off, and the rest are found from what is left.
	unit, found, gone := math.Sqrt(a)*math.Sqrt(b), 0.0, 0
	m := w.Temp(rowsOf(v), rowsOf(u))
	w.Kernels().Mul(m, 1/math.Sqrt(a)/math.Sqrt(b), v, u.T(), 0)
	for raw := a + b; raw > 1e-5*(a+b); {
		gram := w.Temp(rowsOf(m), rowsOf(m))
		w.Kernels().SymRankK(gram, 1, m, 0)
		// The diagonal is less spread than the eigenvalues, so it often shows that they will not do.
		if _, noise := sumOfRoots(w.Diagonal(gram), gone); raw > 1e9*unit*noise {
			values, _, f := w.Decompose(gram, false)
			if f != nil {
				return 0, f
			}
			roots, noise := sumOfRoots(values, gone)
			if raw = buresOf(a+b, unit*(found+roots), 0); raw > 1e9*unit*noise {
				return raw, nil
			} else if math.IsNaN(raw) {
				break
			}
		}
		sum, f := takeLargest(w, &m, gram, &gone)
		if found += sum; f != nil {
			return 0, f
		}
		if last := buresOf(a+b, unit*found, 0); rowsOf(m) <= gone && !math.IsNaN(last) {
			return last, nil
		} else if rowsOf(m) <= gone {
			break
		}
	}
	z, raw := w.Temp(u.Dims()), 0.0
	f := align(w, z, u, view{}, v)
	for i := range rowsOf(u) {
		raw += w.Set().SqDist(z.Row(i), u.Row(i))
	}
	return raw, f
}

// takeLargest removes from m some singular values, all over a thousandth of the largest, and returns their sum.
// It either drops rows of m, or leaves zeros in place of those values and counts them in gone.
func takeLargest(w *single.Workspace, m *view, gram view, gone *int) (sum float64, f *single.Flaw) {
	const share = 1e-6
	k := w.Kernels()
	rows, cols := m.Dims()
	if z, ok := w.Leading(gram, share); ok {
		largest := w.Temp(rowsOf(z), cols)
		k.Mul(largest, 1, z, *m, 0)
		k.Mul(*m, -1, z.T(), largest, 1)
		for i := range rowsOf(z) {
			sum += norm(k, largest.Row(i))
		}
		*gone += rowsOf(z)
		return sum, nil
	}
	values, count := w.Floats(rows), 0
	for f = w.TurnRows(values, *m, gram); count == 0 || count < rows-*gone && values[count] > share*values[0]; count++ {
		sum += norm(k, m.Row(count))
	}
	*m = m.Slice(count, rows, 0, cols)
	return sum, f
}

// sumOfRoots returns that of some eigenvalues but for the few least, and about how much it errs. It sorts them.
func sumOfRoots(values []float64, few int) (sum, noise float64) {
	slices.Sort(values)
	blur := epsilon * values[len(values)-1]
	for _, value := range values[few:] {
		sum += math.Sqrt(max(0, value))
		noise += blur / max(value, blur, math.SmallestNonzeroFloat64)
	}
	return sum, math.Sqrt(blur * noise)
}
