package spd

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/lanes"
	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/linalg"
)

var kl = geometry{
	name: "kl", domain: single.Definite, divergence: true, ratios: divergenceRatios(klTerm, true),
	pair: &ratioPair, prepare: withLogDets, table: (*operands).divergences,
	// The term is less for a negative ℓ, and there concave in ℓ².
	bound: &bound{images: whitenedLogs, least: func(gap, _ float64) float64 { return klTerm(-gap) }, cheapTable: true},
	mean:  klMean,
	listed: func(g *lanes.Group, s *slots) {
		g.StoreFinite(0, s.sum(g, func(k int) lanes.Matrix { return g.Admit(single.Definite, s.load(g, k)) }))
	},
}

var jeffreys = geometry{
	name: "jeffreys", domain: single.Definite, divergence: true, ratios: divergenceRatios(jeffreysTerm, false),
	pair: &ratioPair, prepare: withLogDets, table: (*operands).divergences,
	// The term is convex in ℓ², so the sum is least with equal log-ratios.
	bound: &bound{images: whitenedLogs, least: func(gap, d float64) float64 { return d * jeffreysTerm(gap/math.Sqrt(d)) }, cheapTable: true},
	mean:  jeffreysMean, ofParts: jeffreysOfParts,
	listed: func(g *lanes.Group, s *slots) {
		harmonic := g.Apply(&inversion, s.sum(g, func(k int) lanes.Matrix { return g.Apply(&inversion, s.load(g, k)) }))
		g.Store(0, riemannPoint(g, harmonic, s.sum(g, func(k int) lanes.Matrix { return s.load(g, k) }), func(y lanes.Matrix) lanes.Matrix {
			return g.Apply(&single.Func{Kind: single.Pow, Power: 0.25}, y)
		}))
	},
}

func klTerm(l float64) float64 {
	if math.Abs(l) < 1e-3 {
		return l * l / 4 * (1 + l/3*(1+l/4*(1+l/5)))
	}
	return (math.Expm1(l) - l) / 2
}

// jeffreysTerm is cosh ℓ − 1.
func jeffreysTerm(l float64) float64 {
	s := math.Sinh(l / 2)
	return 2 * s * s
}

// divergenceRatios takes the Cholesky factors A = UᵀU and B = VᵀV. For the triangular Z = U·V⁻¹,
// twice KL is ‖Z‖² − d − Σ log zᵢᵢ². Unless it is directed, it adds that with the two swapped.
func divergenceRatios(term func(float64) float64, directed bool) *ratios {
	return &ratios{term: term, directed: directed,
		fast: func(g *lanes.Group, a, b lanes.Matrix) lanes.Vector {
			u, v := g.Cholesky(a), g.Cholesky(b)
			z, d := g.Divide(g.Copy(u), v), float64(g.Order())
			raw := g.Inner(z, z)
			var rest lanes.Vector
			if directed {
				logs := g.Diagonal(z)
				g.Workspace().Set().Log(logs)
				rest = g.Sum(logs)
			} else {
				z = g.Divide(v, u)
				rest = g.Inner(z, z)
			}
			for lane, x := range rest {
				if directed {
					raw[lane] = (raw[lane]-d)/2 - x
				} else {
					raw[lane] = (raw[lane]+x)/2 - d
				}
				if cancelled(raw[lane], g.Order(), 0, 0) {
					g.Pass(lane)
				}
			}
			return raw
		},
		quick: func(w *single.Workspace, _, _, u, v view) float64 {
			raw := klOfFactors(w, u, v)
			if !directed {
				raw += klOfFactors(w, v, u)
			}
			if cancelled(raw, rowsOf(u), 0, 0) {
				return math.NaN()
			}
			return raw
		},
	}
}

func klOfFactors(w *single.Workspace, u, v view) float64 {
	z := copyOf(w, u.T())
	w.Kernels().Solve(z.Lower(), v.T())
	return (w.SumSquares(z) - float64(rowsOf(z)) - w.LogDetOfFactor(z)) / 2
}

// quotients holds tr(Bⱼ⁻¹·Aᵢ) for all pairs, which one matrix product gives.
type quotients struct {
	values           *mat.Dense
	a, inverses      linalg.Collection
	traces, inverted []float64 // tr Aᵢ and tr Bⱼ⁻¹
}

func newQuotients(ctx context.Context, w *linalg.Workspace, values *mat.Dense, a, b linalg.Collection) (quotients, error) {
	progress := w.Progress
	w.Progress = nil
	defer func() { w.Progress = progress }()
	inverses, err := w.ApplyAll(ctx, linalg.Inv, b)
	if err != nil {
		return quotients{}, err
	}
	return quotients{values, a, inverses, traces(a), traces(inverses)}, withoutOverflow(w.Gram(ctx, values, a, inverses))
}

// noisy reports whether the rounding error of a quotient may pass the limit. The traces bound it, and
// in unlike units the diagonals do so far more closely.
func (q quotients) noisy(i, j int, limit float64) bool {
	x, denseA := q.a.(*linalg.Batch)
	y, denseB := q.inverses.(*linalg.Batch)
	noise := epsilon * q.traces[i] * q.inverted[j]
	if noise > limit && denseA && denseB {
		a, inverse, d := item(x, i), item(y, j), x.Dim()
		noise = 0
		for p := 0; p < len(a); p += d + 1 {
			noise += epsilon * float64(d) * a[p] * inverse[p]
		}
	}
	return !(noise <= limit)
}

func traces(c linalg.Collection) []float64 {
	values := make([]float64, c.Len())
	for i := range values {
		switch a := c.Matrix(i).(type) {
		case *mat.SymDense:
			values[i] = a.Trace()
		case *linalg.LowRank:
			scalar, weights, _ := a.Parts()
			values[i] = scalar * float64(c.Dim())
			for _, s := range weights {
				values[i] += s
			}
		}
	}
	return values
}

// divergences is the table of KL or Jeffreys.
func (o *operands) divergences(ctx context.Context, w *linalg.Workspace, dst *mat.Dense) error {
	forward, err := newQuotients(ctx, w, dst, o.a, o.b)
	backward, both, d := forward, !o.directed(), o.a.Dim()
	if err == nil && both && !o.same {
		backward, err = newQuotients(ctx, w, &mat.Dense{}, o.b, o.a)
	}
	if err != nil {
		return err
	}
	return w.Each(ctx, o.a.Len(), func(_ *linalg.Workspace, i int) error {
		row, first := dst.RawRowView(i), 0
		if both && o.same {
			first = i + 1 // An earlier row reads the quotients before that.
		}
		for j := first; j < len(row); j++ {
			if both {
				row[j] = (row[j]+backward.values.At(j, i))/2 - float64(d)
			} else {
				row[j] = (row[j] - float64(d) + o.ofB[j] - o.ofA[i]) / 2
			}
			if limit := 1e-9 * row[j]; cancelled(row[j], d, o.ofA[i], o.ofB[j]) || forward.noisy(i, j, limit) || both && backward.noisy(j, i, limit) {
				row[j] = math.NaN()
			}
		}
		return nil
	})
}

func klMean(ctx context.Context, w *linalg.Workspace, g *geometry, dst *mat.SymDense, a linalg.Collection, it *iteration) error {
	if err := validate(ctx, w, g, a); err != nil {
		return err
	}
	return store(w, dst, weightedSum(w, a, it.weights).At(0))
}

func jeffreysMean(ctx context.Context, w *linalg.Workspace, _ *geometry, dst *mat.SymDense, a linalg.Collection, it *iteration) error {
	c, err := midpointOfMeans(ctx, w, a, it.weights)
	if err != nil {
		return err
	}
	return store(w, dst, c)
}

// midpointOfMeans returns the C with C·H·C = M, for the mean M of the matrices and the
// mean H of their inverses. It also checks the matrices.
func midpointOfMeans(ctx context.Context, w *linalg.Workspace, a linalg.Collection, weights []float64) (*mat.SymDense, error) {
	both, err := bothMeans(ctx, w, a, weights)
	if err != nil {
		return nil, err
	}
	return both.midpoint(w, a.Dim())
}

// twoMeans is H, then M, and then the mean of Σⱼ aⱼⱼ·(A⁻¹)ⱼⱼ, which is about the condition number of
// a matrix scaled to a unit diagonal.
type twoMeans []float64

func bothMeans(ctx context.Context, w *linalg.Workspace, a linalg.Collection, weights []float64) (twoMeans, error) {
	inverses, err := applyAll(ctx, w, linalg.Inv, a)
	defer giveBack(inverses, a)
	if err != nil {
		return nil, err
	}
	condition := 0.0
	if x, ok := a.(*linalg.Batch); ok {
		for i, weight := range weights {
			given, inverse := item(x, i), item(inverses.(*linalg.Batch), i)
			for p := 0; p < len(given); p += x.Dim() + 1 {
				condition += weight * given[p] * inverse[p]
			}
		}
	} else {
		condition = floats.Dot(weights, floats.MulTo(make([]float64, len(weights)), traces(a), traces(inverses))) / float64(a.Dim())
	}
	return slices.Concat(weightedSum(w, inverses, weights).Data(), weightedSum(w, a, weights).Data(), []float64{condition}), nil
}

func (m twoMeans) midpoint(w *linalg.Workspace, d int) (*mat.SymDense, error) {
	c, err := apply(w, linalg.Inv, mat.NewSymDense(d, m[:d*d]))
	if err != nil {
		return nil, named("the harmonic mean", err)
	}
	c, err = riemannMidpoint(w, c, mat.NewSymDense(d, m[d*d:2*d*d]))
	return c, named("the result", err)
}
