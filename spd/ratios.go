package spd

import (
	"math"

	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/single"
)

// Riemann, Thompson, Stein, KL and Jeffreys are functions of the log-ratios
// ℓ = log λ(B⁻¹·A). Each has a quick formula, and falls back on log-ratios that are
// computed with care when that formula would lose digits.

// ratios is how a metric is such a function.
type ratios struct {
	term     func(l float64) float64 // the share of one log-ratio in the raw value
	largest  bool                    // the raw value is the largest share, not their sum
	directed bool                    // it changes if A and B are swapped

	// The quick formula, from the matrices and then from their Cholesky factors too. The first passes
	// the lanes in which it has lost digits, and the second returns NaN.
	fast  func(g *lanes.Group, a, b lanes.Matrix) lanes.Vector
	quick func(w *single.Workspace, a, b, factorA, factorB view) float64
}

func squared(l float64) float64 { return l * l }

// add returns a raw value with count more log-ratios of l.
func (r *ratios) add(raw, l float64, count int) float64 {
	if r.largest {
		return max(raw, r.term(l))
	}
	return raw + float64(count)*r.term(l)
}

// ofLogs returns the raw value of the log-ratios logs[0], logs[step], …
func (r *ratios) ofLogs(logs []float64, step int) (raw float64) {
	for i := 0; i < len(logs); i += step {
		raw = r.add(raw, logs[i], 1)
	}
	return raw
}

func (r *ratios) ofLanes(g *lanes.Group, logs lanes.Vector) lanes.Vector {
	raw := g.NewVector(1)
	for lane := range raw {
		raw[lane] = r.ofLogs(logs[lane:], g.Lanes())
	}
	return raw
}

// wide returns the span of the ratios up to which an ordinary eigenproblem serves.
func (r *ratios) wide() float64 {
	if r.largest {
		return single.WideRatio / 100 // λ_min may be the whole result
	}
	return single.WideRatio
}

var ratioPair = lanes.Op{
	Fast: func(g *lanes.Group) {
		r := g.With.(*geometry).ratios
		storeDistances(g, r.fast(g, g.Load(0), g.Load(1)))
		if g.Retry() {
			storeDistances(g, r.ofLanes(g, closeLogRatios(g)))
		}
		if g.Order() <= 2*g.Workspace().Limits().RotateMax && g.Retry() { // Wide ratios take several rounds of peeling.
			storeDistances(g, r.ofLanes(g, wideLogRatios(g)))
		}
	},
	Careful: func(w *single.Workspace, it lanes.Item) *single.Flaw {
		g := it.With.(*geometry)
		u, v, f := ofBoth(w, it, (*single.Workspace).Cholesky)
		if f != nil {
			return f
		}
		raw, f := g.ratios.careful(w, it.Input(0), it.Input(1), u, v)
		return setDistance(w, it, g.distance(raw), f)
	},
}

// distance returns that of a raw value.
func (g *geometry) distance(raw float64) float64 {
	if g.divergence {
		return raw
	}
	return math.Sqrt(raw)
}

// careful returns the raw value of any two definite matrices, given their Cholesky factors.
func (r *ratios) careful(w *single.Workspace, a, b, factorA, factorB view) (float64, *single.Flaw) {
	if single.Equal(a, b) {
		return 0, nil
	}
	if r.quick != nil {
		if raw := r.quick(w, a, b, factorA, factorB); !math.IsNaN(raw) {
			return raw, nil
		}
	}
	logs, f := w.LogRatios(whitenerOf(w, factorB), b, a, r.wide())
	return r.ofLogs(logs, 1), f
}

// whitenerOf borrows U⁻ᵀ.
func whitenerOf(w *single.Workspace, u view) view {
	whiten := w.Temp(u.Dims())
	w.Kernels().InvertLower(whiten, u.T())
	return whiten.Lower()
}

// whitenerRow is the row of a table that whitens by its matrix.
func whitenerRow(w *single.Workspace, dst view, p single.Precision, a view) *single.Flaw {
	defer w.Release(w.Mark())
	u, f := w.Cholesky(p, a)
	if f == nil {
		w.Kernels().InvertLower(dst, u.T())
	}
	return f
}

// ratioMatrix returns one whose eigenvalues are the ratios of A to B, and overwrites both.
func ratioMatrix(g *lanes.Group, a, b lanes.Matrix) lanes.Matrix {
	return g.Gram(g.Divide(g.Cholesky(a), g.Cholesky(b)))
}

// closeLogRatios serves the lanes whose ratios are near 1, and passes the others. The eigenvalues of
// B⁻¹·(A − B) are λ − 1, with all their digits.
func closeLogRatios(g *lanes.Group) lanes.Vector {
	a, b := g.Load(0), g.Load(1)
	logs := g.Diagonal(a)
	for i, entry := range g.Diagonal(b) {
		if !(math.Abs(logs[i]-entry) < entry/2) {
			g.Pass(i % g.Lanes())
		}
	}
	if g.Idle() {
		return logs
	}
	gap := g.Add(1, a, -1, b)
	logs, _ = g.Eigen(single.Normwise, g.Congruence(g.Inverse(g.Cholesky(b)).T(), gap), false)
	for i, x := range logs {
		if !(math.Abs(x) < 0.5) {
			g.Pass(i % g.Lanes())
		}
		logs[i] = math.Log1p(x)
	}
	return logs
}

// wideLogRatios serves ratios of any spread. They are the squared singular values of U·V⁻¹, for the factors
// U and V of A and B. With the variables sorted by aᵢᵢ/bᵢᵢ, the rows of that product fall in size.
func wideLogRatios(g *lanes.Group) lanes.Vector {
	a, b := g.Load(0), g.Load(1)
	keys := g.Diagonal(a)
	for i, entry := range g.Diagonal(b) {
		keys[i] /= entry
	}
	const floor = 0x1p-150
	order := g.Falling(keys)
	z := g.Divide(g.Cholesky(g.Permuted(a, order)), g.Cholesky(g.Permuted(b, order)))
	norms, logs := g.Inner(z, z), g.SingularValues(z, floor)
	for i, value := range logs {
		if lane := i % g.Lanes(); !(value > 2*floor*math.Sqrt(norms[lane])) {
			g.Refuse(lane)
		}
		logs[i] = 2 * math.Log(value)
	}
	return logs
}

// cancelled reports whether a divergence that was taken as a difference of the given
// log-determinants, of order d, has lost too many digits to keep.
func cancelled(divergence float64, d int, a, b float64) bool {
	return !(divergence > 1e-5*(float64(d)+math.Abs(a)+math.Abs(b)))
}
