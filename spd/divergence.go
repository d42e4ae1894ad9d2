package spd

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// cancelled reports whether a divergence that was taken as a difference of
// log-determinants has lost too many digits to keep.
func (o *operands) cancelled(divergence float64, i, j int) bool {
	return !(divergence > 1e-5*(float64(o.a.Dim())+math.Abs(o.logDetsA[i])+math.Abs(o.logDetsB[j])))
}

// midpointLogDet returns logdet((A + B)/2) for two d×d arrays, or NaN if rounding
// defeats the factorisation.
func midpointLogDet(w *linalg.Workspace, s *stack, d int, a, b []float64) (logDet float64) {
	k, sum, pivots := w.Kernels(), s.Take(d*d), s.Take(d)
	k.Scale(sum, 0.5, a)
	k.AddScaled(sum, 0.5, b)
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

func (p densePairs) stein(w *linalg.Workspace, s *stack, i, j int) (float64, error) {
	raw := midpointLogDet(w, s, p.x.Dim(), item(p.x, i), item(p.y, j)) - (p.logDetsA[i]+p.logDetsB[j])/2
	// The log-determinant of an ill-conditioned matrix differs from one method to the
	// next by more than cancelled allows for, and equal matrices must still give 0.
	if p.cancelled(raw, i, j) || slices.Equal(item(p.x, i), item(p.y, j)) {
		return Stein.ofPair(w, p.x.At(i), p.y.At(j))
	}
	return raw, nil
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
	if err == nil && o.metric == Jeffreys && !o.same {
		backward, err = newQuotients(ctx, w, &mat.Dense{}, o.b, o.a)
	}
	if err != nil {
		return err
	}
	exact, err := o.rowFunc(ctx, w)
	if err != nil {
		return err
	}
	d, symmetric := float64(o.a.Dim()), o.same && o.metric == Jeffreys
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
			if row[j] = (quotient - d + o.logDetsB[j] - o.logDetsA[i]) / 2; o.metric == Jeffreys {
				reverse, more := backward.at(j, i)
				row[j], noise = (quotient+reverse)/2-d, noise+more
			}
			if o.cancelled(row[j], i, j) || noise > 1e-9*row[j] {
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
