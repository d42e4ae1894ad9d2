package spd

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

var kl = geometry{
	name: "kl", divergence: true, ratios: &ratios{term: klTerm, directed: true},
	prepare: withLogDets, table: (*operands).divergences, row: densePairs.spectralRow, pair: divergencePair,
	// The term is less for a negative ℓ, and there concave in ℓ².
	bound: &bound{images: whitenedLogs, least: func(gap, _ float64) float64 { return klTerm(-gap) }, cheapTable: true},
	mean:  klMean,
}

var jeffreys = geometry{
	name: "jeffreys", divergence: true, ratios: &ratios{term: jeffreysTerm},
	prepare: withLogDets, table: (*operands).divergences, row: densePairs.spectralRow, pair: divergencePair,
	// The term is convex in ℓ², so the sum is least with equal log-ratios.
	bound: &bound{images: whitenedLogs, least: func(gap, d float64) float64 { return d * jeffreysTerm(gap/math.Sqrt(d)) }, cheapTable: true},
	mean:  jeffreysMean, ofParts: jeffreysOfParts,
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

// divergencePair takes the Cholesky factors A = UᵀU and B = VᵀV. For the triangular
// Z = V⁻ᵀ·Uᵀ, twice KL is ‖Z‖² − d − Σ log zᵢᵢ², and Jeffreys adds that with the two swapped.
func divergencePair(w *Workspace, g *geometry) (raw float64) {
	if w.w.CholeskyBatch(context.Background(), w.pair, w.pair) != nil {
		return math.NaN()
	}
	k, d := w.w.Kernels(), w.pair.Dim()
	z, logs := square(d, w.s.Take(d*d)), w.s.Take(d)
	for i := 0; i == 0 || i == 1 && !g.ratios.directed; i++ {
		k.Copy(z, viewOf(w.pair, i).T())
		k.Solve(z.Lower(), viewOf(w.pair, 1-i).Upper().T())
		for p := range logs {
			logs[p] = z.Row(p)[p]
		}
		vectorKernels(w.w).Log(logs)
		for p, l := range logs {
			row := z.Row(p)
			raw += (k.Dot(row[:p], row[:p])+(row[p]-1)*(row[p]+1))/2 - l
		}
	}
	if !(raw > float64(d)*closeRatio*closeRatio) {
		return math.NaN()
	}
	return raw
}

// quotients holds tr(Bⱼ⁻¹·Aᵢ) for all pairs, which one matrix product gives.
type quotients struct {
	values           *mat.Dense
	traces, inverted []float64 // tr Aᵢ and tr Bⱼ⁻¹
}

func newQuotients(ctx context.Context, w *linalg.Workspace, values *mat.Dense, a, b linalg.Collection) (quotients, error) {
	inverses, err := w.ApplyAll(ctx, linalg.Inv, b)
	if err != nil {
		return quotients{}, err
	}
	return quotients{values, traces(a), traces(inverses)}, w.Gram(ctx, values, a, inverses)
}

// at returns a quotient and a bound on its rounding error.
func (q quotients) at(i, j int) (value, noise float64) {
	return q.values.At(i, j), epsilon * q.traces[i] * q.inverted[j]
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

// divergences fills dst for KL or Jeffreys.
func (o *operands) divergences(ctx context.Context, w *linalg.Workspace, dst *mat.Dense, progress func(done, total int)) error {
	forward, err := newQuotients(ctx, w, dst, o.a, o.b)
	backward := forward
	both := !o.ratios.directed
	if err == nil && both && !o.same {
		backward, err = newQuotients(ctx, w, &mat.Dense{}, o.b, o.a)
	}
	if err != nil {
		return err
	}
	exact, err := o.rowFunc(ctx, w)
	if err != nil {
		return err
	}
	d, symmetric := float64(o.a.Dim()), o.same && both
	w.Progress = progress
	err = each(ctx, w, o.a.Len(), func(w *linalg.Workspace, s *stack, i int) error {
		row := dst.RawRowView(i)
		for j := range row {
			if o.same && j == i {
				row[j] = 0
				continue
			} else if symmetric && j < i {
				continue // an earlier row reads this quotient
			}
			quotient, noise := forward.at(i, j)
			if row[j] = (quotient - d + o.ofB[j] - o.ofA[i]) / 2; both {
				reverse, more := backward.at(j, i)
				row[j], noise = (quotient+reverse)/2-d, noise+more
			}
			if cancelled(row[j], o.a.Dim(), o.ofA[i], o.ofB[j]) || noise > 1e-9*row[j] {
				s.Release(0)
				if err := exact(ctx, w, s, row[j:j+1], i, j); err != nil {
					return unindexed(err)
				}
			}
		}
		return nil
	})
	if symmetric {
		w.Kernels().Mirror(kernels.ViewOf(dst))
	}
	return err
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
	return jeffreysPoint(w, a.Dim(), both)
}

// bothMeans returns H and then M.
func bothMeans(ctx context.Context, w *linalg.Workspace, a linalg.Collection, weights []float64) ([]float64, error) {
	inverses, err := applyAll(ctx, w, linalg.Inv, a)
	defer giveBack(inverses, a)
	if err != nil {
		return nil, err
	}
	return append(weightedSum(w, inverses, weights).Data(), weightedSum(w, a, weights).Data()...), nil
}

func jeffreysPoint(w *linalg.Workspace, d int, both []float64) (*mat.SymDense, error) {
	harmonic := mat.NewSymDense(d, both[:d*d])
	if err := w.Apply(harmonic, linalg.Inv, harmonic); err != nil {
		return nil, named("the harmonic mean", err)
	}
	c, err := riemannGeodesic(w, harmonic, mat.NewSymDense(d, both[d*d:]), 0.5)
	return c, named("the result", err)
}
