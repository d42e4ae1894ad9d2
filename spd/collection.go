package spd

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/single"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/linalg"
)

// collect returns a collection of the given matrices, in low-rank form if all are.
func collect(matrices ...mat.Symmetric) (linalg.Collection, error) {
	var lows linalg.LowRanks
	for _, a := range matrices {
		need(a.SymmetricDim() == matrices[0].SymmetricDim())
		if low, ok := a.(*linalg.LowRank); ok {
			lows = append(lows, low)
		}
	}
	if len(lows) == len(matrices) {
		return lows, nil
	}
	return linalg.BatchOf(matrices...)
}

// logDets returns the log-determinants, or the error for the matrices that are
// not positive definite.
func logDets(ctx context.Context, w *linalg.Workspace, c linalg.Collection) ([]float64, error) {
	values := make([]float64, c.Len())
	if b, ok := c.(*linalg.Batch); ok {
		return values, w.LogDetBatch(ctx, values, b)
	}
	for _, low := range c.(linalg.LowRanks) {
		need(low.SymmetricDim() == c.Dim())
	}
	return values, w.Each(ctx, c.Len(), func(w *linalg.Workspace, i int) (err error) {
		values[i], err = w.LogDet(c.Matrix(i))
		return err
	})
}

func withLogDets(ctx context.Context, w *linalg.Workspace, _ *geometry, c linalg.Collection) (linalg.Collection, []float64, error) {
	values, err := logDets(ctx, w, c)
	return c, values, err
}

func checked(ctx context.Context, w *linalg.Workspace, g *geometry, c linalg.Collection) (linalg.Collection, []float64, error) {
	return c, nil, validate(ctx, w, g, c)
}

// validate lists the matrices of c that a metric is not defined on.
func validate(ctx context.Context, w *linalg.Workspace, g *geometry, c linalg.Collection) error {
	switch g.domain {
	case single.Symmetric:
		return w.Check(ctx, linalg.Exp, c)
	case single.Semidefinite:
		return w.Check(ctx, linalg.Sqrt, c)
	}
	return w.Check(ctx, linalg.Log, c)
}

// weightedSum returns Σ weightsᵢ·Aᵢ as a batch of one.
func weightedSum(w *linalg.Workspace, c linalg.Collection, weights []float64) *linalg.Batch {
	k, d := w.Kernels(), c.Dim()
	sum := linalg.MakeBatch(1, d)
	total := viewOf(sum, 0)
	switch c := c.(type) {
	case *linalg.Batch:
		k.MulVec(sum.Data(), kernels.View(c.Len(), d*d, d*d, c.Data()).T(), weights)
	case linalg.LowRanks:
		var scaled mat.Dense
		for i, low := range c {
			scalar, s, basis := low.Parts()
			scaled.Reset()
			scaled.ReuseAs(len(s), d)
			for p := range s {
				k.Scale(scaled.RawRowView(p), s[p], basis.RawRowView(p))
			}
			k.Mul(total.Upper(), weights[i], kernels.ViewOf(basis).T(), kernels.ViewOf(&scaled), 1)
			for p := range d {
				total.Row(p)[p] += weights[i] * scalar
			}
		}
	}
	k.Mirror(total)
	return sum
}

// addToEach adds α·X to every matrix of b.
func addToEach(w *linalg.Workspace, b *linalg.Batch, alpha float64, x []float64) {
	for i := range b.Len() {
		w.Kernels().AddScaled(item(b, i), alpha, x)
	}
}
